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
	return !course.Archived && last.Phase(now) != contest.HomeworkClosed && (s.ownedBy(c, problem) || slices.Contains(course.Teachers, c.Owner))
}

// mustSpareHomework refuses a change to a contest's problems or times that would block an assignment, unless it was blocked before.
func (s *Service) mustSpareHomework(after, before *store.Contest) error {
	now, all := time.Now(), s.store.Assignments.All()
	for _, p := range after.Problems {
		had := hasProblem(before, p.ID)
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

// mustBeWorkable refuses an assignment that a contest would block, unless it did before the change. before is nil for a new one.
func (s *Service) mustBeWorkable(a, before *store.Assignment) error {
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

// mustTellNoMore refuses a problem on which the visitor is competing in a contest that tells teams less than this one.
func (v visit) mustTellNoMore(problem string) error {
	for p := range v.room.service.plans {
		other := p.visitAt(v.caller, v.now)
		competes := other.role == AsTeam && p.labels[problem] != "" && other.phase() != contest.Before && !p.over(v.now)
		if competes && (v.role.Judges() || other.ownSight() < v.ownSight()) {
			return Errorf(Forbidden, "This problem is in the contest %q too. Submit it there until that ends.", p.Name)
		}
	}
	return nil
}

func hasProblem(c *store.Contest, id string) bool {
	return slices.ContainsFunc(c.Problems, func(p store.ContestProblem) bool { return p.ID == id })
}

// mustGainNoPlace refuses a password that would let the caller into someone else's contest before its results are out.
func (s *Service) mustGainNoPlace(c Caller, user *store.User) error {
	for p := range s.plans {
		if v := p.visitAt(c, time.Now()); p.members[user.ID] != nil && !v.role.Directs() && !p.revealed(v.now) {
			return Errorf(Forbidden, "%s is in someone else's unfinished contest. Ask an admin for the new password.", user.Name)
		}
	}
	return nil
}
