package route

import (
	"time"

	"gavel/web/service"
)

// Duration reads a parameter such as "30s", or a bare number of seconds.
func Duration(name, text string) (time.Duration, error) {
	for _, unit := range []string{"", "s"} {
		if d, err := time.ParseDuration(text + unit); err == nil {
			return d, nil
		}
	}
	return 0, service.Errorf(service.Malformed, "%s takes a duration such as 30s, not %.40q.", name, text)
}
