// Package config reads gavel's one TOML file, and notices when it changes.
// Each area owns its table's type, whose zero value gives the defaults.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/problem/tree"
	"gavel/judge/queue/remote"
	"gavel/store/backup"
	"gavel/web"
	"gavel/web/judge0/runs"
)

const maxFileSize = 64 << 10

// pathKeys name files and folders. A relative one starts at the config file's folder.
var pathKeys = []string{"server.data", "server.certificate", "server.key", "judge.cache", "backup.folder", "backup.contest_folder"}

// Settings is the whole file.
type Settings struct {
	Server  web.Settings    `toml:"server"`
	Log     Log             `toml:"log"`
	Judge   judge.Settings  `toml:"judge"`
	Admit   admit.Settings  `toml:"admit"`
	Cluster remote.Settings `toml:"cluster"`
	Backup  backup.Settings `toml:"backup"`
	Judge0  runs.Settings   `toml:"judge0"`
}

// File is the path of the config file. Empty means gavel/gavel.toml in the
// user's config folder, which need not exist.
type File string

// Path is where the file is looked for, or empty if there is no such place.
func (f File) Path() string {
	if dir, err := os.UserConfigDir(); f == "" && err == nil {
		return filepath.Join(dir, "gavel", "gavel.toml")
	}
	return string(f)
}

// Load reads the file, lets the environment override it, and checks the result.
// An error names the line or the variable at fault.
func (f File) Load() (Settings, error) {
	text, err := f.read()
	if err != nil {
		return Settings{}, err
	}
	return f.parse(text)
}

func (f File) read() (string, error) {
	file, err := os.Open(f.Path())
	if f == "" && errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("read the config file: %w", err)
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		err = fmt.Errorf("%s: a config file may have up to %d KiB", f.Path(), maxFileSize>>10)
	}
	text, _ := tree.Text(data)
	return text, errors.Join(err, file.Close())
}

func (f File) parse(text string) (s Settings, err error) {
	meta, err := toml.Decode(text, &s)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %s", f.Path(), strings.TrimPrefix(err.Error(), "toml: "))
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return Settings{}, f.at(text, unknown[0].String(), fmt.Errorf("%s: unknown key", unknown[0]))
	}
	for key, field := range s.keys() {
		switch path := field.String(); {
		case !slices.Contains(pathKeys, key) || path == "" || filepath.IsAbs(path):
		case path[0] == '~' || path[0] == '$': // Root and the service would each mean another folder.
			return Settings{}, f.at(text, key, fmt.Errorf("%s: ~ and $ mean nothing here, so write %q out from /", key, path))
		default:
			field.SetString(filepath.Join(filepath.Dir(f.Path()), path))
		}
	}
	if err := s.readEnvironment(); err != nil {
		return Settings{}, err
	}
	if err := cmp.Or(s.Log.Validate(), s.Server.Validate(), s.Judge.Validate(), s.Admit.Validate(), s.Cluster.Validate(), s.Judge0.Validate(), s.Backup.Validate()); err != nil {
		key, _, _ := strings.Cut(err.Error(), ": ")
		if os.Getenv(variable(key)) != "" {
			return Settings{}, fmt.Errorf("%s: %w", variable(key), err)
		}
		return Settings{}, f.at(text, key, err)
	}
	return s, nil
}

// at adds to an error the place of its key.
func (f File) at(text, key string, err error) error {
	return fmt.Errorf("%s: line %d: %w", f.Path(), lineOf(text, key), err)
}

// Judging is the [judge] table, with the data folder and its backups kept from programs.
func (s Settings) Judging() judge.Settings {
	settings := s.Judge
	data, _ := s.Server.DataFolder() // with no such folder there is nothing to hide
	for _, folder := range []string{data, s.Backup.Folder, s.Backup.ContestFolder} {
		if _, err := os.Stat(folder); err == nil {
			settings.Hide = append([]string{folder}, settings.Hide...)
		}
	}
	return settings
}
