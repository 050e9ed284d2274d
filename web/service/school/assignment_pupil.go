package school

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

// changeFor changes what an assignment holds about one pupil, for the course's teachers.
func (s *Service) changeFor(ctx context.Context, c service.Caller, id uint64, name, action, detail string, change func(a *store.Assignment, pupil uint64) error) error {
	a, course, err := s.taughtAssignment(c, id)
	if err != nil {
		return err
	}
	pupil, err := s.member(course, name)
	if err := cmp.Or(err, mustBeCurrent(course)); err != nil {
		return err
	}
	defer s.courseChanged(course.ID)
	return s.core.Change(ctx, c, action, pupil.Name+" in "+subjectOf(a), detail, func(st *store.Store) error {
		_, err := st.Assignments.Update(id, func(a *store.Assignment) error { return change(a, pupil.ID) })
		return service.OrMissing(err, "assignment", id)
	})
}

// Extend gives a pupil a later deadline, or with a zero time takes it back.
func (s *Service) Extend(ctx context.Context, c service.Caller, id uint64, name string, deadline time.Time) error {
	detail := "withdrawn"
	if !deadline.IsZero() {
		detail = deadline.Format(time.RFC3339)
	}
	return s.changeFor(ctx, c, id, name, "assignment.extend", detail, func(a *store.Assignment, pupil uint64) error {
		switch {
		case deadline.IsZero():
			delete(a.Extensions, pupil)
		case !deadline.After(a.Deadline) || !plausible(deadline):
			return service.Errorf(service.Invalid, "An extension must end after the class's deadline, and before the year %d.", lastYear)
		default:
			a.Extensions = service.With(a.Extensions, pupil, deadline)
		}
		return s.core.MustBeWorkable(a, s.store.Assignments.Get(id))
	})
}

// Override puts a teacher's score in place of a pupil's mark for a problem, or with nil takes it back.
// It stands through later submissions and rejudges, and the pupil sees its note.
func (s *Service) Override(ctx context.Context, c service.Caller, id uint64, name, problem string, override *store.Override) error {
	return s.changeFor(ctx, c, id, name, "assignment.override", problem+": "+service.AsJSON(override), func(a *store.Assignment, pupil uint64) error {
		i := slices.Index(a.ProblemIDs(), problem)
		switch {
		case i < 0:
			return service.Missing("problem", problem)
		case override == nil:
			if delete(a.Overrides[pupil], problem); len(a.Overrides[pupil]) == 0 {
				delete(a.Overrides, pupil)
			}
			return nil
		case !within(override.Score, a.Problems[i].Points):
			return service.Errorf(service.Invalid, "The score must be from 0 to %g.", a.Problems[i].Points)
		}
		rounded := store.Override{Score: contest.RoundScore(override.Score), Note: override.Note}
		a.Overrides = service.With(a.Overrides, pupil, service.With(a.Overrides[pupil], problem, rounded))
		return service.CheckLine("A note", override.Note, maxTitleLength)
	})
}

// FreeSeat signs a pupil out everywhere, so that an exam with one sign-in lets the pupil in at another computer.
func (s *Service) FreeSeat(ctx context.Context, c service.Caller, id uint64, name string) error {
	_, course, err := s.taughtAssignment(c, id)
	if err != nil {
		return err
	}
	pupil, err := s.member(course, name)
	if err != nil {
		return err
	}
	// First, or a page left open would take the seat again.
	if err := s.core.EndSessions(ctx, s.store, pupil.ID, ""); err != nil {
		return err
	}
	return s.changeFor(ctx, c, id, name, "assignment.free-seat", "", func(a *store.Assignment, pupil uint64) error {
		delete(a.Seats, pupil)
		return nil
	})
}

// TakeSeat holds a pupil to one browser in each running exam that asks for it: the
// first that shows up. device is empty for a token or a password, which are no browser's.
func (s steward) TakeSeat(user *store.User, device string) error {
	for a, phase := range s.assigned(user.ID, time.Now()) {
		if !a.OneSignIn || phase != contest.HomeworkOpen {
			continue
		}
		if device == "" {
			return service.Errorf(service.Forbidden, "During the exam %q this account works in one browser only.", a.Title)
		}
		if a.Seats[user.ID] == "" {
			seated, err := s.store.Assignments.Update(a.ID, func(a *store.Assignment) error {
				a.Seats = service.With(a.Seats, user.ID, cmp.Or(a.Seats[user.ID], device))
				return nil
			})
			if err != nil {
				return fmt.Errorf("take a seat: %w", err)
			}
			a = seated
			s.core.Announce(courseTopic(a.Course))
		}
		if a.Seats[user.ID] != device {
			return service.Errorf(service.Forbidden, "This account is signed in to the exam %q on another computer. Your teacher can free it.", a.Title)
		}
	}
	return nil
}
