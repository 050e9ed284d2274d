package runs

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"gavel/web/judge0/wire"
)

// Settings is the [judge0] table of the config file. The zero value gives the defaults.
type Settings struct {
	// Listen is a further host and port, on which the API is at the root.
	Listen string `toml:"listen"`
	// CallbackHosts are the only places that callbacks go to: a host and a port, or a host for ports 80 and 443.
	CallbackHosts []string `toml:"callback_hosts"`
	// Keep is how long after its creation a finished run is removed.
	Keep time.Duration `toml:"keep"`
	// KeepMiB bounds all runs together.
	KeepMiB int64 `toml:"keep_mib"`
	// Default and Max change the limits of a run, by the attribute's name.
	Default map[string]float64 `toml:"default"`
	Max     map[string]float64 `toml:"max"`
}

// The defaults.
const (
	DefaultKeep    = 24 * time.Hour
	DefaultKeepMiB = 1024
)

func (s Settings) bounds() wire.Bounds { return wire.Bounds{Default: s.Default, Max: s.Max} }

func (s Settings) keep() time.Duration { return cmp.Or(s.Keep, DefaultKeep) }

func (s Settings) room() int64 { return cmp.Or(s.KeepMiB, DefaultKeepMiB) << 20 }

// Validate returns an error that starts with the key at fault.
func (s Settings) Validate() error {
	if _, _, err := net.SplitHostPort(s.Listen); s.Listen != "" && err != nil {
		return fmt.Errorf(`judge0.listen: %q is not a host and a port, as in "127.0.0.1:2358"`, s.Listen)
	}
	for _, host := range s.CallbackHosts {
		if u, err := url.Parse("//" + host); err != nil || u.Host != host || !hostName.MatchString(u.Hostname()) {
			return fmt.Errorf(`judge0.callback_hosts: %q is not a host such as "app.example" or "127.0.0.1:3000"`, host)
		}
	}
	if s.keep() < time.Second {
		return errors.New(`judge0.keep: must be a duration of at least 1s, written with its unit, such as "48h"`)
	}
	if s.KeepMiB < 0 || s.KeepMiB > 1<<20 {
		return fmt.Errorf("judge0.keep_mib: must be between 1 and %d", 1<<20)
	}
	if err := s.bounds().Validate(); err != nil {
		return fmt.Errorf("judge0.%w", err)
	}
	return nil
}
