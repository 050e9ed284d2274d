package backup

import (
	"cmp"
	"errors"
	"path/filepath"
	"time"
)

// Settings is the [backup] table of the config file. The zero value gives the defaults.
type Settings struct {
	// Off stops the daily backups.
	Off bool `toml:"off"`
	// Folder holds the daily backups. It must exist, unless it is the default.
	Folder string        `toml:"folder"`
	Every  time.Duration `toml:"every"`
	// Keep is how many of the newest stay, and KeepWeeks for how many weeks the last of each does.
	Keep      int `toml:"keep"`
	KeepWeeks int `toml:"keep_weeks"`
	// ContestFolder, on a second disk, turns on the backups around contests. It must exist.
	ContestFolder string        `toml:"contest_folder"`
	ContestEvery  time.Duration `toml:"contest_every"`
}

// Defaults stand in for the settings that are zero.
var Defaults = Settings{Every: 24 * time.Hour, Keep: 7, KeepWeeks: 4, ContestEvery: time.Minute}

// shortestInterval also catches a bare number, which would be nanoseconds.
const shortestInterval = 100 * time.Millisecond

// Validate returns an error that starts with the key at fault.
func (s Settings) Validate() error {
	switch {
	case s.Every != 0 && s.Every < shortestInterval:
		return errors.New(`backup.every: give a time of 100ms or more, such as "24h"`)
	case s.ContestEvery != 0 && s.ContestEvery < shortestInterval:
		return errors.New(`backup.contest_every: give a time of 100ms or more, such as "1m"`)
	case s.Keep < 0:
		return errors.New("backup.keep: it cannot be negative")
	case s.KeepWeeks < 0:
		return errors.New("backup.keep_weeks: it cannot be negative")
	}
	return nil
}

// DefaultFolder is the vault within a data folder.
func DefaultFolder(data string) string { return filepath.Join(data, "backups") }

// Folders lists the vaults that may hold backups of a data folder.
func (s Settings) Folders(data string) []string {
	folders := []string{DefaultFolder(data)}
	for _, folder := range []string{s.Folder, s.ContestFolder} {
		if folder != "" {
			folders = append(folders, folder)
		}
	}
	return folders
}

func (s Settings) plans(data string) []*plan {
	const week = 7 * 24 * time.Hour
	return []*plan{{
		State: State{Kind: Daily, On: !s.Off, Folder: cmp.Or(s.Folder, DefaultFolder(data))},
		every: cmp.Or(s.Every, Defaults.Every), keep: Retention{cmp.Or(s.Keep, Defaults.Keep), cmp.Or(s.KeepWeeks, Defaults.KeepWeeks), week},
	}, {
		State: State{Kind: Contest, On: s.ContestFolder != "", Folder: s.ContestFolder},
		every: cmp.Or(s.ContestEvery, Defaults.ContestEvery), keep: Retention{10, 12, 30 * time.Minute},
	}}
}
