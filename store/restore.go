package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"gavel/store/backup"
	"gavel/store/disk"
)

// ErrOccupied says that a restore would replace data, and was not told to.
var ErrOccupied = errors.New("the data folder already holds data")

const restoringFolder = "restoring"

// RestoreOptions permit what a restore otherwise refuses.
type RestoreOptions struct {
	// Replace sets aside the data that the folder holds.
	Replace bool
	// Partial accepts a backup that lacks some of its files.
	Partial bool
}

// Restored describes a finished restore.
type Restored struct {
	backup.Summary
	// Lacking counts the files that the backup did not have.
	Lacking int `json:"lacking"`
	// SetAside is the folder that holds the data that was replaced, if any was.
	SetAside string `json:"set_aside,omitempty"`
}

// Restore fills a data folder from a backup. It unpacks and verifies all of it
// before it touches what is there, and deletes nothing.
func Restore(ctx context.Context, dir string, from *backup.Backup, options RestoreOptions) (done Restored, err error) {
	lock, err := lockFolder(dir)
	if err != nil {
		return done, err
	}
	defer lock.Close()
	files, _ := os.ReadDir(filepath.Join(dir, disk.Files))
	occupied := len(files) > 0 || databaseSize(dir) > 0
	if occupied && !options.Replace {
		return done, ErrOccupied
	}
	staging := filepath.Join(dir, restoringFolder)
	if err := os.RemoveAll(staging); err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()
	done.Summary, err = from.Extract(ctx, staging)
	if lacking, ok := errors.AsType[*backup.Incomplete](err); ok && options.Partial {
		done.Lacking, err = len(lacking.Hashes), nil
	}
	if err == nil {
		err = inspect(ctx, staging)
	}
	if err == nil && occupied {
		done.SetAside, err = setAside(dir)
	}
	if err != nil {
		return done, err
	}
	// The database comes last. Until then, Open refuses the folder.
	for _, name := range []string{disk.Files, disk.Database} {
		_ = os.Remove(filepath.Join(dir, name)) // it is empty if it is there at all
		if err := errors.Join(os.Rename(filepath.Join(staging, name), filepath.Join(dir, name)), disk.Sync(dir)); err != nil {
			return done, err
		}
	}
	return done, disk.Sync(filepath.Dir(dir))
}

// inspect fails unless this gavel can use the database in dir.
func inspect(ctx context.Context, dir string) error {
	s := &Store{shared: &shared{dir: dir}}
	err := s.guard(func() error {
		if _, err := s.openDatabase(); err != nil {
			return err
		}
		return s.CheckRecords(ctx)
	})
	if s.db != nil {
		err = errors.Join(err, s.db.Close())
	}
	if err != nil {
		return fmt.Errorf("the backup cannot be used: %w", err)
	}
	return nil
}

// setAside moves a folder's data into a new folder within it. Judge0's runs go
// too, since they name their owners by numbers that may come to mean others.
func setAside(dir string) (string, error) {
	aside, err := os.MkdirTemp(dir, "replaced-"+time.Now().Format(time.DateOnly)+"-")
	for _, name := range []string{disk.Database, disk.Files, "runs"} {
		if err == nil {
			if err = os.Rename(filepath.Join(dir, name), filepath.Join(aside, name)); errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
		}
	}
	if err != nil {
		return aside, err
	}
	return aside, disk.Sync(aside, dir)
}
