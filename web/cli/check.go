package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"gavel/store"
	"gavel/store/backup"
	"gavel/systemd/config"
	"gavel/web/service"
)

// post makes a request without a body, and decodes its reply.
func (s *localServer) post(ctx context.Context, path string, reply any) error {
	return s.call(ctx, http.MethodPost, path, nil, func(r *http.Response) error { return json.NewDecoder(r.Body).Decode(reply) })
}

// Check is the command that verifies a data folder or a backup.
type Check struct {
	DataFlag `embed:""`
	File     string `arg:"" optional:"" name:"backup" type:"path" help:"A backup to verify in place of the data folder, as gavel restore takes it."`
	Report   `embed:""`
}

// Help adds to the command's summary.
func (Check) Help() string {
	return "A damaged file is replaced from the scheduled backups, if they have it. The exit status is 1 if a fault remains."
}

// Run checks through the folder's server, or by itself if none runs.
func (c Check) Run(ctx context.Context, loaded config.Settings) error {
	found := store.Findings{Faults: []string{}}
	var sound string
	var err error
	if c.File != "" {
		var summary backup.Summary
		summary, err = verifyBackup(ctx, c.File)
		found.Files, sound = summary.Files, "The backup is sound: "+describe(summary)+"."
	} else {
		err = c.reach(ctx, loaded, func(server *localServer) error {
			return server.post(ctx, "/storage/check", &found)
		}, func(st *store.Store) (err error) {
			found, err = st.Check(ctx)
			return err
		})
		sound = fmt.Sprintf("The data is sound: %d submissions and %d files.", found.Submissions, found.Files)
	}
	if _, lacking := errors.AsType[*backup.Incomplete](err); lacking || errors.Is(err, store.ErrDamaged) || errors.Is(err, backup.ErrDamaged) {
		found.Faults, err = append(found.Faults, err.Error()), nil
	}
	if err != nil {
		return err
	}
	var lines []string
	if found.Repaired > 0 {
		lines = append(lines, fmt.Sprintf("Damaged files replaced from a backup: %d.", found.Repaired))
	}
	if len(found.Faults) == 0 {
		return c.print(found, "%s", strings.Join(append(lines, sound), "\n"))
	}
	return cmp.Or[error](c.print(found, "%s", strings.Join(append(lines, found.Faults...), "\n")), errSkipped{})
}

func verifyBackup(ctx context.Context, path string) (backup.Summary, error) {
	b, err := backup.Open(ctx, path)
	if err != nil {
		return backup.Summary{}, err
	}
	defer b.Close()
	return b.Verify(ctx)
}

// Reclaim is the command that frees space in a data folder.
type Reclaim struct {
	DataFlag `embed:""`
	DryRun   bool `help:"Only say how much would be freed."`
	Report   `embed:""`
}

// Help adds to the command's summary.
func (Reclaim) Help() string {
	return "Submissions, results and standings stay as they are. Older versions can no longer be exported. With the server stopped, the database is also compacted."
}

// Run reclaims through the folder's server, or by itself if none runs.
func (c Reclaim) Run(ctx context.Context, loaded config.Settings) error {
	var freed store.Reclaimed
	var stopped string
	err := c.reach(ctx, loaded, func(server *localServer) error {
		return server.post(ctx, fmt.Sprint("/storage/reclaim?dry_run=", c.DryRun), &freed)
	}, func(st *store.Store) (err error) {
		stopped = st.Dir()
		freed, err = service.ReclaimIn(st, service.Local(), c.DryRun)
		return err
	})
	if err != nil {
		return err
	}
	if c.DryRun {
		return c.print(freed, "This would remove %d files, %s. The database has %s of free room.", freed.Files, size(freed.Bytes), size(freed.Slack))
	}
	text := fmt.Sprintf("Removed %d files, %s.", freed.Files, size(freed.Bytes))
	if stopped == "" {
		return c.print(freed, "%s The database has %s of free room, which this gives back only with the server stopped.", text, size(freed.Slack))
	}
	saved, err := store.Compact(stopped)
	if err != nil {
		return fmt.Errorf("%s The database is unchanged: %w", text, err)
	}
	freed.Bytes, freed.Slack = freed.Bytes+saved, 0
	return c.print(freed, "%s The database shrank by %s.", text, size(saved))
}
