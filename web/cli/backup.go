package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"gavel/store"
	"gavel/store/backup"
	"gavel/store/disk"
	"gavel/systemd/config"
)

// StorageCommands look after a data folder.
type StorageCommands struct {
	Backup  Backup  `cmd:"" help:"Save everything in a data folder to one file, while its server runs or not."`
	Restore Restore `cmd:"" help:"Fill a data folder from a backup."`
	Check   Check   `cmd:"" help:"Verify a data folder, or a backup."`
	Reclaim Reclaim `cmd:"" help:"Free the space of problems' older versions and of deleted problems."`
}

// Report is the flag of the commands that end with one report.
type Report struct {
	JSON bool `help:"Print one JSON document."`
}

func (r Report) print(document any, format string, args ...any) error {
	if r.JSON {
		return json.NewEncoder(os.Stdout).Encode(document)
	}
	_, err := fmt.Printf(format+"\n", args...)
	return err
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func describe(s backup.Summary) string {
	return fmt.Sprintf("the database and %d files, %s, as of %s", s.Files, size(s.Bytes), s.Taken.Local().Format(time.DateTime+" MST"))
}

// Backup is the command that saves a data folder to one file.
type Backup struct {
	DataFlag `embed:""`
	File     string `arg:"" type:"path" help:"The file to write, a zip."`
	Force    bool   `help:"Replace the file if it exists, once the new one is verified."`
	Report   `embed:""`
}

// Run backs up through the folder's server, or by itself if none runs.
func (c Backup) Run(ctx context.Context, loaded config.Settings) error {
	if err := c.checkTarget(); err != nil {
		return err
	}
	var summary backup.Summary
	save := func(write func(io.Writer) error) (err error) {
		summary, err = backup.SaveArchive(ctx, c.File, write)
		return err
	}
	err := c.reach(ctx, loaded, func(server *localServer) error {
		return server.call(ctx, http.MethodGet, "/storage/archive", nil, func(r *http.Response) error {
			return save(func(w io.Writer) error { return disk.Copy(w, r.Body) })
		})
	}, func(st *store.Store) error {
		return save(func(w io.Writer) error { return backup.WriteArchive(ctx, st, w) })
	})
	if _, lacking := errors.AsType[*backup.Incomplete](err); lacking {
		return fmt.Errorf("%s was written, but %w. gavel check names them", c.File, err)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the server broke off, and its log says why")
	}
	if err != nil {
		return fmt.Errorf("no backup was written: %w", err)
	}
	return c.print(summary, "Saved and verified %s: %s.", c.File, describe(summary))
}

func (c Backup) checkTarget() error {
	if _, err := os.Stat(filepath.Dir(c.File)); err != nil {
		return fmt.Errorf("find the folder for the backup: %w", err)
	}
	switch info, err := os.Stat(c.File); {
	case err != nil:
		return nil
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file: name the file to write, such as gavel-%s.zip", c.File, time.Now().Format(time.DateOnly))
	case filepath.Base(c.File) == disk.Database:
		return fmt.Errorf("%s is a database: name another file", c.File)
	case info.Size() > 0 && !c.Force:
		return fmt.Errorf("%s exists: name another file, or replace it with --force", c.File)
	}
	return nil
}

// Restore is the command that fills a data folder from a backup.
type Restore struct {
	DataFlag `embed:""`
	File     string `arg:"" type:"path" help:"A file from gavel backup, a folder of scheduled backups (for its newest), or one of the .json lists there."`
	Force    bool   `help:"Restore even if the folder holds data, which is moved aside and not deleted."`
	Partial  bool   `help:"Restore even if some of the backup's stored files are missing or damaged."`
	Report   `embed:""`
}

// Run restores into a folder that no server has open.
func (c Restore) Run(ctx context.Context, loaded config.Settings) error {
	settings, err := c.override(loaded)
	if err != nil {
		return err
	}
	data := settings.Server.Data
	from, err := backup.Open(ctx, c.File)
	if err != nil {
		return err
	}
	defer from.Close()
	done, err := store.Restore(ctx, data, from, store.RestoreOptions{Replace: c.Force, Partial: c.Partial})
	switch _, lacking := errors.AsType[*backup.Incomplete](err); {
	case lacking:
		return fmt.Errorf("nothing was restored: %w. Use another backup, or restore the rest with --partial", err)
	case errors.Is(err, store.ErrInUse):
		return fmt.Errorf("nothing was restored: %w. Stop its server first", err)
	case errors.Is(err, store.ErrOccupied):
		return fmt.Errorf("nothing was restored: %s already holds data. Give another --data, or move that data aside with --force", data)
	case err != nil:
		return fmt.Errorf("restore %s: %w", c.File, err)
	}
	text := fmt.Sprintf("Restored %s into %s.", describe(done.Summary), data)
	if done.SetAside != "" {
		text += fmt.Sprintf("\nThe earlier data is in %s. Delete it when you no longer need it.", done.SetAside)
	}
	if done.Lacking > 0 {
		text += fmt.Sprintf("\nThe backup lacked %d of the stored files. gavel check names them.", done.Lacking)
	}
	return c.print(done, "%s", text)
}
