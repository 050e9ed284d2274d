package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/contest"
	"gavel/judge/problem"
	"gavel/store"
	"gavel/store/backup"
)

// OpMaintain backs up, checks or reclaims the store. Overload and a full disk are when it is needed most.
var OpMaintain = &Operation{Name: "maintain", Timeout: 24 * time.Hour, Lingers: true, class: admit.Control, kind: admit.Read, staff: true}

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
		var extra time.Duration
		for _, team := range c.Roster.Teams {
			extra = max(extra, team.Extra)
		}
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
	audit(s.store, c.did("backup.start", "", ""))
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
		audit(st, c.did("storage.reclaim", "", asJSON(freed)))
	}
	return freed, err
}

// DeleteProblem removes a hidden problem that nothing refers to, for its owner or an admin.
func (s *Service) DeleteProblem(ctx context.Context, c Caller, id string) error {
	p, err := s.managedProblem(c, id)
	if err != nil {
		return err
	}
	if p.Published {
		return Errorf(Conflict, "Hide the problem before you delete it.")
	}
	defer s.gate.ForgetViews()
	err = s.change(ctx, c, "problem.delete", id, p.Title, func(st *store.Store) error {
		s.filing.Lock()
		defer s.filing.Unlock()
		return st.RemoveProblem(id)
	})
	if errors.Is(err, store.ErrReferred) {
		return Errorf(Conflict, "The problem has submissions, or belongs to homework, a contest or collected folders, so it can only be hidden.")
	}
	return orMissing(err, "problem", id)
}

var errFilesChanged = fmt.Errorf("%w: the problem's files changed while they were in use", judge.ErrTransient)

// withSoundFiles runs work that reads a problem's files, and fails unless they were intact throughout.
func (s *Service) withSoundFiles(content *problem.Problem, work func() error) error {
	unchanged, err := s.store.Verify(content.Files())
	if err != nil {
		return err
	}
	if err = work(); !unchanged() {
		return errFilesChanged
	}
	return err
}
