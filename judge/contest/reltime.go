package contest

import (
	"fmt"
	"regexp"
	"strconv"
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
func (r RelTime) MarshalText() ([]byte, error) { return r.Append(nil), nil }

func (r RelTime) String() string { return string(r.Append(nil)) }

// Append adds r's String to text.
func (r RelTime) Append(text []byte) []byte {
	if r < 0 {
		text = append(text, '-')
	}
	ms := time.Duration(r).Abs().Milliseconds()
	digit := func(unit, base int64) byte { return '0' + byte(ms/unit%base) }
	return append(strconv.AppendInt(text, ms/3600_000, 10),
		':', digit(600_000, 6), digit(60_000, 10), ':', digit(10_000, 6), digit(1000, 10), '.', digit(100, 10), digit(10, 10), digit(1, 10))
}
