package service

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"

	"gavel/judge"
	"gavel/judge/contest"
	"gavel/judge/problem"
	"gavel/store"
	"gavel/store/backup"
)

// ScheduleBackups replaces the default settings of backups. Call it before Run.
func (s *Service) ScheduleBackups(settings backup.Settings) {
	// Backups must never be what makes the server refuse work for want of room.
	reserve := int64(max(2*s.gate.Settings().Limits.FreeDiskMB, 256)) << 20
	s.store.HealFrom(settings.Folders(s.store.Dir())...)
	s.backups = backup.NewKeeper(settings, backup.Site{
		Source: s.store, Data: s.store.Dir(), Reserve: reserve, InContest: s.nearContest, SetFault: s.gate.SetFault,
	})
}

// nearContest begins early, to copy the test data in peace, and ends late, for the last verdicts and appeals.
func (s *Service) nearContest(now time.Time) bool {
	const margin = time.Hour
	return slices.ContainsFunc(s.store.Contests.All(), func(c *store.Contest) bool {
		extra := contest.MostExtra(c.Roster.Teams)
		return c.Clock.Phase(now.Add(margin), 0) != contest.Before && c.Clock.Phase(now, extra+margin) != contest.Ended
	})
}

// Backups is the state of the scheduled backups.
type Backups struct {
	Schedules []backup.State `json:"schedules"`
}

// Backups returns the state of the scheduled backups, for an admin.
func (s *Service) Backups(c Caller) (Backups, error) {
	if err := c.mustBeAdmin(); err != nil {
		return Backups{}, err
	}
	return Backups{s.backups.States()}, nil
}

// BackUpNow starts a backup into each of the schedules' folders, for an admin.
func (s *Service) BackUpNow(c Caller) (Backups, error) {
	if err := c.mustBeAdmin(); err != nil {
		return Backups{}, err
	}
	audit(s.store, c.Did("backup.start", "", ""))
	s.backups.TakeNow()
	return s.Backups(c)
}

// Archive is a backup as one file. It holds the passwords' hashes, so even an admin gets it only on this machine.
func (s *Service) Archive(c Caller) (Package, error) {
	if c.User == nil || c.User.ID != Local().User.ID {
		return Package{}, Errorf(Forbidden, "A backup can be taken out only on the server itself, with gavel backup.")
	}
	return Package{"gavel-backup.zip", func(w io.Writer) error {
		err := backup.WriteArchive(context.Background(), s.store, w)
		if err != nil {
			slog.Error("a backup failed", "kind", backup.Manual, "error", err)
		}
		return err
	}}, nil
}

// CheckStore verifies every record and file, for an admin.
func (s *Service) CheckStore(ctx context.Context, c Caller) (store.Findings, error) {
	if err := c.mustBeAdmin(); err != nil {
		return store.Findings{}, err
	}
	return s.store.Check(ctx)
}

// Reclaim removes the files of problems' older versions and of deleted problems, for an admin.
func (s *Service) Reclaim(c Caller, dryRun bool) (store.Reclaimed, error) {
	if err := c.mustBeAdmin(); err != nil {
		return store.Reclaimed{}, err
	}
	return ReclaimIn(s.store, c, dryRun)
}

// ReclaimIn is Reclaim for the owner of a data folder that no server has open.
func ReclaimIn(st *store.Store, c Caller, dryRun bool) (store.Reclaimed, error) {
	freed, err := st.Reclaim(dryRun)
	if err == nil && !dryRun {
		audit(st, c.Did("storage.reclaim", "", AsJSON(freed)))
	}
	return freed, err
}

var errFilesChanged = fmt.Errorf("%w: the problem's files changed while they were in use", judge.ErrTransient)

// WithSoundFiles runs work that reads a problem's files, and fails unless they were intact throughout.
func (s *Core) WithSoundFiles(content *problem.Problem, work func() error) error {
	unchanged, err := s.store.Verify(content.Files())
	if err != nil {
		return err
	}
	if err = work(); !unchanged() {
		return errFilesChanged
	}
	return err
}
