package service

import (
	"strconv"
	"strings"
	"time"

	"gavel/admit"
	"gavel/judge/problem"
	"gavel/store"
)

// Steward applies the rules of one kind of event: something, such as homework or
// a contest, that graded work is for. An event is written "kind:id".
type Steward interface {
	// Events lists, from memory, those in which a user takes part.
	Events(user uint64, now time.Time) []string
	// Shape tells, from memory, what the steward's events allow and forbid a caller who is no admin.
	Shape(c Caller, now time.Time, a *Access)
	// Sight rules on a submission to one of its events.
	Sight(c Caller, id uint64, sub store.Submission, now time.Time) Sight
	// Oversees reports whether the caller may list everyone's submissions to an event.
	Oversees(c Caller, id uint64) bool
	// Terms tells admission, from memory, whose share the caller's work on an event
	// counts under, and whether it is critical. An outsider has no tenant.
	Terms(c Caller, id uint64, now time.Time) (tenant string, critical bool)
	// Adapt returns the problem as an event checks and judges it, without changing p.
	Adapt(id uint64, p *problem.Problem) *problem.Problem
	// Stored is told of a new submission, and of each of its results.
	Stored(id uint64, sub store.Submission)
}

// HomeworkSteward is the steward of homework and exams.
type HomeworkSteward interface {
	Steward
	// DueEvent is what a submission counts for when it names no event. Empty is practice.
	DueEvent(user uint64, problem string, at time.Time) string
	// TakeSeat refuses a pupil whom an exam holds to another browser.
	TakeSeat(user *store.User, device string) error
}

// ContestSteward is the steward of contests, which also guard their accounts and problems elsewhere.
type ContestSteward interface {
	Steward
	// AtWork returns the contest in which the caller is working on a problem, or nil.
	AtWork(c Caller, problem string) *store.Contest
	// KeepsSecret reports whether an event is a contest that still keeps its problems to itself.
	KeepsSecret(event string, now time.Time) bool
	// Holds reports whether a submission must wait for its problem's repair.
	Holds(sub store.Submission) bool
	// Conceal deletes from a user's tried problems those whose results the caller may not know yet.
	Conceal(c Caller, user uint64, tried map[string]bool)
	// CheckSeat refuses an account that is bound to another address.
	CheckSeat(user *store.User, address string) error
	// MustGainNoPlace refuses a new password that would let the caller into someone else's contest.
	MustGainNoPlace(c Caller, user *store.User) error
	// MustNotBeUnderWay refuses a plain rejudge of a problem whose contest has no final results yet.
	MustNotBeUnderWay(problem string) error
}

// EventID is the id of an event of one kind. For any other it is 0, which no event has.
func EventID(event, kind string) uint64 {
	actual, number, _ := strings.Cut(event, ":")
	if id, err := strconv.ParseUint(number, 10, 64); actual == kind && err == nil {
		return id
	}
	return 0
}

// stewardOf returns nil for practice.
func (s *Service) stewardOf(event string) (_ Steward, id uint64) {
	switch kind, _, _ := strings.Cut(event, ":"); kind {
	case store.AssignmentKind:
		return s.homework, EventID(event, kind)
	case store.ContestKind:
		return s.contests, EventID(event, kind)
	}
	return nil, 0
}

// AssignmentOf returns the assignment behind an event, or nil.
func (s *Core) AssignmentOf(event string) *store.Assignment {
	return s.store.Assignments.Get(EventID(event, store.AssignmentKind))
}

// terms returns the class and the tenant of an operation for an event, which may be empty.
func (s *Service) terms(c Caller, op *Operation, event string, now time.Time) (admit.Class, string) {
	if op.class == admit.Control && !c.IsAdmin() {
		return admit.Interactive, c.tenant()
	}
	if op.unplaced && c.User != nil {
		event = s.urgentEvent(c, now)
	}
	steward, id := s.stewardOf(event)
	if steward == nil || c.User == nil {
		return op.class, c.tenant()
	}
	switch tenant, critical := steward.Terms(c, id, now); {
	case tenant == "":
		return op.class, c.tenant()
	case critical && op.graded:
		return admit.Critical, tenant
	default:
		return op.class, tenant
	}
}

// urgentEvent is a contest or an assignment for which the caller's work is critical now, or empty.
// It stands in for the event of a request that comes before the caller knows which to name.
func (s *Service) urgentEvent(c Caller, now time.Time) string {
	for _, event := range append(s.contests.Events(c.User.ID, now), s.homework.Events(c.User.ID, now)...) {
		steward, id := s.stewardOf(event)
		if _, critical := steward.Terms(c, id, now); critical {
			return event
		}
	}
	return ""
}

// adapted returns a problem as an event judges it.
func (s *Service) adapted(event string, p *problem.Problem) *problem.Problem {
	if steward, id := s.stewardOf(event); steward != nil && p != nil {
		return steward.Adapt(id, p)
	}
	return p
}

// asInContest gives a custom run the flags and time factors of a running contest in which the caller has the problem.
func (s *Service) asInContest(c Caller, id string, content *problem.Problem) *problem.Problem {
	if running := s.contests.AtWork(c, id); running != nil {
		return s.contests.Adapt(running.ID, content)
	}
	return content
}

func (s *Service) tellSteward(sub store.Submission) {
	if steward, id := s.stewardOf(sub.Event); steward != nil {
		steward.Stored(id, sub)
	}
}
