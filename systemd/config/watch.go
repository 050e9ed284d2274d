package config

import (
	"context"
	"log/slog"
	"os"
	"strings"
	"time"

	"gavel/admit"
)

const pollInterval = 500 * time.Millisecond

// Watch takes up log.level, and hands [admit] to apply, whenever the file has changed
// or a signal arrives on reload, until ctx ends. started is what the server started
// with. A file with a mistake is logged, and changes nothing.
func (f File) Watch(ctx context.Context, started Settings, reload <-chan os.Signal, apply func(admit.Settings) error) {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	handled, _ := f.read() // the start has just read it
	previous := handled
	for {
		select {
		case <-ctx.Done():
			return
		case <-reload:
			text, err := f.read()
			handled = text
			f.reload(text, err, started, apply)
		case <-poll.C:
			// An editor's half-saved file does not look the same twice.
			text, err := f.read()
			if err == nil && text == previous && text != handled {
				handled = text
				f.reload(text, nil, started, apply)
			}
			previous = text
		}
	}
}

func (f File) reload(text string, err error, started Settings, apply func(admit.Settings) error) {
	var s Settings
	if err == nil {
		s, err = f.parse(text)
	}
	if err == nil {
		err = apply(s.Admit)
	}
	if err != nil {
		slog.Error("the config file was not reloaded, and the old settings stay", "error", err)
		return
	}
	s.Log.setLevel()
	s.Log.Level, s.Admit = started.Log.Level, started.Admit
	if waiting := differences(started, s); len(waiting) > 0 {
		slog.Warn("these changes take effect at the next start", "keys", strings.Join(waiting, " "))
	}
	slog.Info("reloaded the config file", "path", f.Path())
}
