package service

import (
	"cmp"
	"slices"
	"time"

	"gavel/judge/contest"
	"gavel/store"
)

// A contest keeps its problems from the moment it has them until its end. Homework on
// one of them could not be handed in meanwhile, so whichever comes second is refused.

// blocks reports whether a contest that has a problem would keep it from an assignment's pupils while they may work.
func (s *Service) blocks(c *store.Contest, problem string, a *store.Assignment, now time.Time) bool {
	if !slices.Contains(a.ProblemIDs(), problem) || c.Clock.Phase(now, 0) == contest.Ended {
		return false
	}
	if end := c.Clock.Instant(c.Clock.Length); !end.IsZero() && !a.Start.Before(end) {
		return false
	}
	last := a.Schedule
	for _, deadline := range a.Extensions {
		last = last.Extended(deadline)
	}
	// A borrowed problem is kept only from the teams, who are their director's pupils.
	course := s.store.Courses.Get(a.Course)
	return !course.Archived && last.Phase(now) != contest.HomeworkClosed && (s.core.OwnedBy(c, problem) || slices.Contains(course.Teachers, c.Owner))
}

// MustSpareHomework refuses a change to a contest's problems or times that would block an assignment, unless it was blocked before.
func (s *Core) MustSpareHomework(after, before *store.Contest) error {
	now, all := time.Now(), s.store.Assignments.All()
	for _, p := range after.Problems {
		had := HasProblem(before, p.ID)
		taken := slices.ContainsFunc(all, func(a *store.Assignment) bool {
			return s.blocks(after, p.ID, a, now) && (!had || !s.blocks(before, p.ID, a, now))
		})
		switch {
		case taken && had:
			return Errorf(Conflict, "The problem %q is in homework or an exam that starts before the contest would end. Move that first, or end earlier.", p.ID)
		case taken:
			return Errorf(Conflict, "The problem %q is in homework or an exam that has not closed, and a contest would keep it from those pupils. Add it after that has closed.", p.ID)
		}
	}
	return nil
}

// MustBeWorkable refuses an assignment that a contest would block, unless it did before the change. before is nil for a new one.
func (s *Core) MustBeWorkable(a, before *store.Assignment) error {
	now := time.Now()
	before = cmp.Or(before, &store.Assignment{})
	for _, c := range s.store.Contests.All() {
		for _, p := range c.Problems {
			if s.blocks(c, p.ID, a, now) && !s.blocks(c, p.ID, before, now) {
				return Errorf(Conflict, "The problem %q is in a contest, which keeps it from pupils until its end. Choose another, or start after that.", p.ID)
			}
		}
	}
	return nil
}

// HasProblem reports whether a problem is in a contest.
func HasProblem(c *store.Contest, id string) bool {
	return slices.ContainsFunc(c.Problems, func(p store.ContestProblem) bool { return p.ID == id })
}

// OwnedBy reports whether a contest's director manages a problem.
func (s *Core) OwnedBy(c *store.Contest, problem string) bool {
	record, _ := s.store.Problem(problem)
	return c.Owner == 0 || record.Owner == c.Owner
}
