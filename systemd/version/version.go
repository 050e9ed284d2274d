// Package version names this build of gavel.
package version

import (
	"runtime/debug"
	"strings"
	"time"
)

// String is the version that Go stamps into a binary built in a checkout: the
// tag, such as 1.2.0, or else the commit's time and hash, with +dirty after
// uncommitted changes. Any other build, a test's too, is "devel".
func String() string {
	info, ok := debug.ReadBuildInfo()
	if !ok || !strings.HasPrefix(info.Main.Version, "v") {
		return "devel"
	}
	return info.Main.Version[1:]
}

// Time is when the build's commit was made, or zero if that is unknown.
func Time() (committed time.Time) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.time" {
				committed, _ = time.Parse(time.RFC3339, setting.Value)
			}
		}
	}
	return committed
}
