package contests

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gavel/store"
	"gavel/web/service"
)

// ImportContest creates a contest from a contest.yaml, with the problems, teams and accounts of any ICPC files beside it.
func (s *Service) ImportContest(ctx context.Context, c service.Caller, files []ContestFile) (ContestImport, error) {
	if err := c.MustBeTeacher(); err != nil {
		return ContestImport{}, err
	}
	read, err := readContestFiles(files)
	if err != nil {
		return ContestImport{}, err
	}
	if read.contest == nil {
		return ContestImport{}, service.Errorf(service.Invalid, "A new contest needs a contest.yaml. Import teams and accounts into a contest that exists.")
	}
	var settings ContestSettings
	if err := s.readSettings(c, read, &settings); err != nil {
		return ContestImport{}, err
	}
	created, err := s.CreateContest(ctx, c, settings)
	if err != nil {
		return ContestImport{}, err
	}
	report, err := s.plan(created.ID).visitAt(c, created.Clock.Now).enrol(ctx, &read.enrolment, false)
	if err != nil {
		_ = s.DeleteContest(context.WithoutCancel(ctx), c, created.ID) // the first error is the one to tell
	}
	return report, err
}

// ImportContestFiles adds to a contest, for its director: teams and accounts from spreadsheets or the ICPC files,
// and settings from contest.yaml and problems.yaml. Importing again updates, and never duplicates.
func (s *Service) ImportContestFiles(ctx context.Context, c service.Caller, id uint64, files []ContestFile, dryRun bool) (ContestImport, error) {
	own, err := s.enter(c, id, ContestRole.Directs)
	if err != nil {
		return ContestImport{}, err
	}
	v, err := s.enterRoster(c, id, ContestRole.Directs)
	if err != nil {
		return ContestImport{}, err
	}
	read, err := readContestFiles(files)
	if err != nil {
		return ContestImport{}, err
	}
	if read.contest != nil || read.problems != nil {
		settings := settingsOf(own.Contest)
		_, refusal := v.enrol(ctx, &read.enrolment, true)
		if err = cmp.Or(refusal, s.readSettings(c, read, &settings), s.checkSettings(c, &settings, own.Contest)); err == nil && !dryRun {
			_, err = s.UpdateContest(ctx, c, id, settings)
		}
		if err != nil {
			return ContestImport{}, err
		}
	}
	return v.enrol(ctx, &read.enrolment, dryRun)
}

// readSettings changes settings by what contest.yaml and problems.yaml state.
func (s *Service) readSettings(c service.Caller, read *contestFiles, settings *ContestSettings) error {
	problems := read.problems
	if o := read.contest; o != nil {
		start := settings.Start
		if err := o.applyTo(settings); err != nil {
			return service.Errorf(service.Invalid, "contest.yaml: %v.", err)
		}
		// Such files often keep a template's date, or last year's, which would open the problems at once.
		if !settings.Start.Equal(start) && settings.Start.Before(time.Now()) {
			settings.Start = start
			read.notes = append(read.notes, fmt.Sprintf("The start %s has passed, so it was left out. Set one under Settings.", o.Start))
		}
		if problems == nil {
			problems = o.Problems
		}
	}
	if problems == nil {
		return nil
	}
	slices.SortStableFunc(problems, func(a, b icpcObject) int { return a.Ordinal - b.Ordinal })
	settings.Problems = service.Mapped(problems[:min(len(problems), maxContestProblems+1)], func(o icpcObject) store.ContestProblem {
		id := s.problemCalled(c, cmp.Or(o.ID, o.ShortName))
		record, known := s.store.Problem(id)
		if stated, err := time.ParseDuration(o.TimeLimit + "s"); known && err == nil && stated != record.Limits.Time {
			read.notes = append(read.notes, fmt.Sprintf("The file gives %s a time limit of %s, but the problem's own %s holds. To change it, edit the problem.", id, stated, record.Limits.Time))
		}
		return store.ContestProblem{ID: id, Label: cmp.Or(o.Label, o.Letter), Color: o.Color, RGB: o.RGB}
	})
	return nil
}

// problemCalled returns name, unless it is no id and is the package's name of just one of the caller's problems.
func (s *Service) problemCalled(c service.Caller, name string) string {
	if _, known := s.store.Problem(name); known {
		return name
	}
	namesakes := slices.DeleteFunc(slices.Clone(s.store.Problems()), func(p store.Problem) bool { return !strings.EqualFold(p.Name, name) || !c.Manages(&p) })
	if len(namesakes) == 1 {
		return namesakes[0].ID
	}
	return name
}
