package config

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"regexp"
)

// Log is the [log] table.
type Log struct {
	// Level is the least that is logged. At "debug", every request is.
	Level string `toml:"level"`
	// Format is "text", for key=value lines, or "json".
	Format string `toml:"format"`
}

const defaultLevel, defaultFormat = "info", "text"

var levels = map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}

// Validate returns an error that starts with the key at fault.
func (l Log) Validate() error {
	if _, known := levels[cmp.Or(l.Level, defaultLevel)]; !known {
		return fmt.Errorf("log.level: %q is not one of debug, info, warn, error", l.Level)
	}
	if l.Format != "" && l.Format != defaultFormat && l.Format != "json" {
		return fmt.Errorf("log.format: %q is not one of text, json", l.Format)
	}
	return nil
}

// level is shared by all loggers, so that a reload reaches those that were handed out.
var level slog.LevelVar

func (l Log) setLevel() { level.Set(levels[cmp.Or(l.Level, defaultLevel)]) }

// Start sends the process's log to standard error, one line for each event.
func (l Log) Start() {
	l.setLevel()
	slog.SetDefault(slog.New(l.handler(os.Stderr)))
}

func (l Log) handler(w io.Writer) slog.Handler {
	options := &slog.HandlerOptions{Level: &level, ReplaceAttr: hideSecrets}
	if l.Format == "json" {
		return slog.NewJSONHandler(w, options)
	}
	return slog.NewTextHandler(w, options)
}

var (
	// Libraries put whole URLs in their errors, with credentials and query.
	urlSecrets = regexp.MustCompile(`(://)(?:[^/\s"]*(@))?([^\s"?]*)(?:(\?)[^\s"]*)?`)
	// A checker that fails may repeat a test, or the source that it was given. From
	// another node that error comes as text, so no type can mark it.
	juryWords = regexp.MustCompile(`(?s)( failed on test .*?): .*`)
)

func hideSecrets(_ []string, a slog.Attr) slog.Attr {
	if _, isError := a.Value.Any().(error); !isError && a.Value.Kind() != slog.KindString {
		return a
	}
	text := urlSecrets.ReplaceAllString(a.Value.String(), "$1$2$3$4")
	return slog.String(a.Key, juryWords.ReplaceAllString(text, "$1; the submission's result says how"))
}
