package service

import (
	"strings"
	"time"

	"gavel/admit"
	"gavel/judge/problem"
	"gavel/store"
)

// steward applies the rules of one kind of event: something, such as homework or
// a contest, that graded work is for. An event is written "kind:id".
type steward interface {
	// shape tells, from memory, what the steward's events allow and forbid a caller who is no admin.
	shape(c Caller, now time.Time, a *access)
	// sight rules on a submission to one of its events.
	sight(c Caller, id string, sub store.Submission, now time.Time) Sight
	// oversees reports whether the caller may list everyone's submissions to an event.
	oversees(c Caller, id string) bool
	// terms tells admission, from memory, whose share the caller's work on an event
	// counts under, and whether it is critical. An outsider has no tenant.
	terms(c Caller, id string, now time.Time) (tenant string, critical bool)
	// adapt returns the problem as an event checks and judges it, without changing p.
	adapt(id string, p *problem.Problem) *problem.Problem
	// stored is told of a new submission, and of each of its results.
	stored(id string, sub store.Submission)
}

// stewardOf returns nil for practice.
func (s *Service) stewardOf(event string) (_ steward, id string) {
	kind, id, _ := strings.Cut(event, ":")
	return s.stewards[kind], id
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
	switch tenant, critical := steward.terms(c, id, now); {
	case tenant == "":
		return op.class, c.tenant()
	case critical && op.graded:
		return admit.Critical, tenant
	default:
		return op.class, tenant
	}
}

// adapted returns a problem as an event judges it.
func (s *Service) adapted(event string, p *problem.Problem) *problem.Problem {
	if steward, id := s.stewardOf(event); steward != nil && p != nil {
		return steward.adapt(id, p)
	}
	return p
}

func (s *Service) tellSteward(sub store.Submission) {
	if steward, id := s.stewardOf(sub.Event); steward != nil {
		steward.stored(id, sub)
	}
}
