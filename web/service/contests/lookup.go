package contests

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"gavel/judge/contest"
	"gavel/web/service"
)

// LookUpQuery asks which problem is meant.
type LookUpQuery struct {
	// Name is a problem's id, or its label in a contest, in any letter case.
	Name string `json:"name"`
	// Contest confines the search to one contest.
	Contest uint64 `json:"contest"`
}

// LookUp finds what a name means to the caller: a problem of a contest in which the caller is at work,
// else a problem by its id, else a label in the caller's contest that is nearest in time.
func (s *Service) LookUp(ctx context.Context, c service.Caller, q LookUpQuery) (service.Destination, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return service.Destination{}, err
	}
	if q.Contest != 0 {
		v, err := s.enter(c, q.Contest, anyRole)
		if err != nil {
			return service.Destination{}, err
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
		ids := service.Mapped(present, func(v visit) string { return strconv.FormatUint(v.ID, 10) + " (" + v.Name + ")" })
		return service.Destination{}, service.Errorf(service.Conflict, "%.100q is a problem of several running contests. Choose among %s.", q.Name, strings.Join(ids, ", "))
	}
	if len(present) == 1 {
		return present[0].destination(ctx, q.Name)
	}
	found, err := s.core.DestinationOf(ctx, c, q.Name)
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

func (v visit) destination(ctx context.Context, name string) (service.Destination, error) {
	column, p, err := v.room.service.ContestProblem(ctx, v.caller, v.ID, name)
	return service.Destination{Problem: p.ID, Title: p.Title, Contest: v.ID, Label: column.Label, Event: v.Name}, err
}
