package service

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"gavel/judge/contest"
	"gavel/store"
)

// LookUpQuery asks which problem is meant.
type LookUpQuery struct {
	// Name is a problem's id, or its label in a contest, in any letter case.
	Name string `json:"name"`
	// Contest confines the search to one contest.
	Contest uint64 `json:"contest"`
}

// Destination is a problem, and where the caller's work on it belongs. With no contest and no assignment, that is practice.
type Destination struct {
	Problem    string `json:"problem"`
	Title      string `json:"title"`
	Contest    uint64 `json:"contest,omitempty"`
	Label      string `json:"label,omitempty"`
	Assignment uint64 `json:"assignment,omitempty"`
	// Event is the name of that contest or assignment.
	Event string `json:"event,omitempty"`
}

// LookUp finds what a name means to the caller: a problem of a contest in which the caller is at work,
// else a problem by its id, else a label in the caller's contest that is nearest in time.
func (s *Service) LookUp(ctx context.Context, c Caller, q LookUpQuery) (Destination, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return Destination{}, err
	}
	if q.Contest != 0 {
		v, err := s.enter(c, q.Contest, anyRole)
		if err != nil {
			return Destination{}, err
		}
		return v.destination(ctx, q.Name)
	}
	var present, others []visit
	for _, v := range s.visits(c) {
		switch column, err := v.problem(q.Name); {
		case err != nil:
		case v.competing() || v.virtualPhase() == contest.Running:
			present = append(present, v)
		case (v.team != nil || v.role.Judges()) && strings.EqualFold(column.Label, q.Name): // an id would tell a team what is to come
			others = append(others, v)
		}
	}
	if len(present) > 1 {
		ids := mapped(present, func(v visit) string { return strconv.FormatUint(v.ID, 10) + " (" + v.Name + ")" })
		return Destination{}, Errorf(Conflict, "%.100q is a problem of several running contests. Choose among %s.", q.Name, strings.Join(ids, ", "))
	}
	if len(present) == 1 {
		return present[0].destination(ctx, q.Name)
	}
	found, err := s.byID(ctx, c, q.Name)
	// A label sent just after the end must be told so, and not go to a problem of that name.
	if len(others) > 0 {
		nearest := slices.MinFunc(others, func(a, b visit) int { return cmp.Compare(a.distance(), b.distance()) })
		if err != nil || nearest.team != nil && nearest.distance() < criticalLead && found.Assignment == 0 {
			return nearest.destination(ctx, q.Name)
		}
	}
	return found, err
}

// distance is how far the visit is from the contest's time.
func (v visit) distance() time.Duration {
	if v.Clock.Start.IsZero() {
		return maxContestLength
	}
	elapsed := v.Clock.Elapsed(v.now)
	return max(-elapsed, elapsed-v.Clock.Length-v.extraTime(), 0)
}

func (v visit) destination(ctx context.Context, name string) (Destination, error) {
	column, p, err := v.room.service.ContestProblem(ctx, v.caller, v.ID, name)
	return Destination{Problem: p.ID, Title: p.Title, Contest: v.ID, Label: column.Label, Event: v.Name}, err
}

// byID takes another letter case only where the caller can read no problem with the very id.
func (s *Service) byID(ctx context.Context, c Caller, id string) (Destination, error) {
	access := s.access(c)
	if p, known := s.store.Problem(id); !known || !access.reads(&p) {
		all := s.store.Problems()
		if at := slices.IndexFunc(all, func(p store.Problem) bool { return strings.EqualFold(p.ID, id) && access.reads(&p) }); at >= 0 {
			id = all[at].ID
		}
	}
	p, _, err := access.openProblem(ctx, id)
	if err != nil {
		return Destination{}, err
	}
	found := Destination{Problem: p.ID, Title: p.Title}
	if a := s.assignmentOf(s.dueEvent(c.User.ID, p.ID, access.now)); a != nil {
		found.Assignment, found.Event = a.ID, a.Title
	}
	return found, nil
}

// urgentEvent is a contest or an assignment for which the caller's work is critical now, or empty.
// It stands in for the event of a request that comes before the caller knows which to name.
func (s *Service) urgentEvent(c Caller, now time.Time) string {
	var events []string
	for p := range s.plans {
		if p.members[c.User.ID] != nil {
			events = append(events, p.Event())
		}
	}
	for a := range s.assigned(c.User.ID, now) {
		events = append(events, a.Event())
	}
	for _, event := range events {
		steward, id := s.stewardOf(event)
		if _, critical := steward.terms(c, id, now); critical {
			return event
		}
	}
	return ""
}
