package contest

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// RelTime is a duration that is written as the Contest API does: 1:22:05.034.
type RelTime time.Duration

var relTime = regexp.MustCompile(`^([-+]?)(\d{1,6}):([0-5]?\d)(?::([0-5]?\d(?:\.\d+)?))?$`)

// UnmarshalText also takes 5:00 for five hours, and forms such as 90m.
func (r *RelTime) UnmarshalText(text []byte) error {
	spelt := strings.TrimSpace(string(text))
	if m := relTime.FindStringSubmatch(spelt); m != nil {
		spelt = m[1] + m[2] + "h" + m[3] + "m0" + m[4] + "s"
	}
	d, err := time.ParseDuration(spelt)
	if err != nil {
		return fmt.Errorf("%.40q is not a length of time such as 5:00:00", text)
	}
	*r = RelTime(d)
	return nil
}

// MarshalText writes whole milliseconds.
func (r RelTime) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

func (r RelTime) String() string {
	sign, ms := "", time.Duration(r).Abs().Milliseconds()
	if r < 0 {
		sign = "-"
	}
	return fmt.Sprintf("%s%d:%02d:%02d.%03d", sign, ms/3600_000, ms/60_000%60, ms/1000%60, ms%1000)
}
