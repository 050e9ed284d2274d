package judge

import (
	"errors"
	"fmt"

	"gavel/judge/language"
)

// Settings is the [judge] table of the configuration. The zero value gives the defaults.
type Settings struct {
	// Slots is how many turns run at once; by default, one for each physical core.
	Slots int `toml:"slots"`
	// Cache is the folder for compiled programs and precompiled headers.
	Cache string `toml:"cache"`
	// CacheMiB bounds the compiled programs kept there.
	CacheMiB int64 `toml:"cache_mib"`
	// Languages add to the built-in table, or change its rows.
	Languages []language.Language `toml:"languages"`
	// Hide lists folders that programs must not see, even if they lie among the system's.
	Hide []string `toml:"-"`
}

// DefaultCacheMiB is what a CacheMiB of zero stands for.
const DefaultCacheMiB = 512

const maxSlots = 1024

// Validate names the key whose value is wrong.
func (s Settings) Validate() error {
	if s.Slots < 0 || s.Slots > maxSlots {
		return fmt.Errorf("judge.slots: must be between 0 and %d", maxSlots)
	}
	if s.CacheMiB < 0 {
		return errors.New("judge.cache_mib: cannot be negative")
	}
	if len(s.Languages) > 0 {
		if _, err := language.NewSet(s.Languages); err != nil {
			return fmt.Errorf("judge.languages: %w", err)
		}
	}
	return nil
}
