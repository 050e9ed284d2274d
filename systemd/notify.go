package systemd

import (
	"context"
	"log/slog"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/coreos/go-systemd/v22/journal"
)

// PrintsToJournal reports whether standard output is the journal, which more people may read than the data.
func PrintsToJournal() bool {
	prints, err := journal.StdoutIsJournalStream()
	return prints || err != nil
}

// Supervise tells systemd that the server is ready, and until ctx ends feeds its watchdog
// each time that alive returns nil. alive may hang: that is what the watchdog is for.
// Without systemd it does nothing.
func Supervise(ctx context.Context, alive func(context.Context) error) {
	if !notify(daemon.SdNotifyReady) {
		return
	}
	defer notify(daemon.SdNotifyStopping)
	patience, _ := daemon.SdWatchdogEnabled(false) // 0 gives a tick that never comes.
	for tick := time.Tick(patience / 4); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		check, cancel := context.WithTimeout(ctx, patience/2)
		if err := alive(check); err == nil {
			notify(daemon.SdNotifyWatchdog)
		} else if ctx.Err() == nil {
			slog.Error("the server failed its own health check, and systemd will restart it if that lasts", "error", err)
		}
		cancel()
	}
}

func notify(state string) (heard bool) {
	heard, err := daemon.SdNotify(false, state)
	if err != nil {
		slog.Warn("systemd was not notified", "state", state, "error", err)
	}
	return heard || err != nil
}
