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

// Watcher follows a file from the text that the server started with.
type Watcher struct {
	file    File
	started string
	reload  <-chan os.Signal
}

// Watcher is to be called right after Load, so that a change during a long start is not missed.
func (f File) Watcher(reload <-chan os.Signal) Watcher {
	text, _ := f.read() // Load has just done so.
	return Watcher{f, text, reload}
}

// Watch takes up log.level, and hands [admit] to apply, whenever the file has changed or
// a signal arrives, until ctx ends. A file with a mistake is logged, and changes nothing.
func (w Watcher) Watch(ctx context.Context, apply func(admit.Settings) error) {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	f, handled, previous := w.file, w.started, w.started
	started, _ := f.parse(w.started) // Without what the command adds to it, which no edit has changed.
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.reload:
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
