package doctor

import (
	"context"
	"time"

	"golang.org/x/sys/unix"

	"gavel/systemd/version"
)

func (e exam) clock(context.Context) []Finding {
	state, err := unix.Adjtimex(&unix.Timex{})
	return []Finding{timeOfDay(time.Now(), version.Time(), err == nil && state != unix.TIME_ERROR)}
}

// timeOfDay judges the clock, on which deadlines and contests' starts depend.
func timeOfDay(now, built time.Time, synchronised bool) Finding {
	const (
		advice  = "Switch on network time. With no network, set it by hand with timedatectl set-time."
		command = "sudo timedatectl set-ntp true"
	)
	shown := now.Format("2006-01-02 15:04:05 MST")
	switch {
	case synchronised:
		return found("Clock", OK, "It is %s, by network time.", shown)
	case now.Before(built.Add(-24 * time.Hour)):
		return found("Clock", Failed, "It says %s, which is before this gavel was written.", shown).fix(advice, command)
	}
	return found("Clock", Warning, "It says %s, and nothing keeps it right.", shown).fix(advice, command)
}
