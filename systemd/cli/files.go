package cli

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"gavel/store/disk"
	"gavel/systemd"
	"gavel/systemd/config"
	"gavel/web"
)

// file is one that an installation holds.
type file struct {
	path, text string
	mode       os.FileMode
}

// filesOf lists what an upgrade replaces and a removal takes away, beside the binary.
func filesOf(l systemd.Layout, grammar *kong.Application) ([]file, error) {
	unit, err := l.Unit()
	return []file{
		{l.UnitPath(), unit, 0o644},
		{l.Share + "/man/man1/gavel.1", manualPage(grammar), 0o644},
		{l.Share + "/bash-completion/completions/gavel", completions["bash"], 0o644},
		{l.Share + "/zsh/site-functions/_gavel", completions["zsh"], 0o644},
		{l.Share + "/fish/vendor_completions.d/gavel.fish", completions["fish"], 0o644},
	}, err
}

// configOf is the first config file. The system's service lets the network in, and a developer's does not.
func configOf(l systemd.Layout) file {
	if !l.System {
		return file{l.ConfigPath(), config.Template, 0o600}
	}
	return file{l.ConfigPath(), strings.Replace(config.Template, "#listen = "+strconv.Quote(web.DefaultListen), `listen = ":8080"`, 1), 0o644}
}

// writeAll replaces each file in one step, as a running binary needs.
func writeAll(root string, files []file) error {
	for _, f := range files {
		path := filepath.Join(root, f.path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		err := disk.Write(path, f.mode, func(w *os.File) error {
			_, err := w.WriteString(f.text)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
