package service

import (
	"context"
	"slices"
	"strings"

	"gavel/store"
)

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

// DestinationOf finds where work on a problem belongs outside contests.
// It takes another letter case only where the caller can read no problem with the very id.
func (s *Core) DestinationOf(ctx context.Context, c Caller, id string) (Destination, error) {
	access := s.Access(c)
	if p, known := s.store.Problem(id); !known || !access.Reads(&p) {
		all := s.store.Problems()
		if at := slices.IndexFunc(all, func(p store.Problem) bool { return strings.EqualFold(p.ID, id) && access.Reads(&p) }); at >= 0 {
			id = all[at].ID
		}
	}
	p, _, err := access.openProblem(ctx, id)
	if err != nil {
		return Destination{}, err
	}
	found := Destination{Problem: p.ID, Title: p.Title}
	if a := s.AssignmentOf(s.homework.DueEvent(c.User.ID, p.ID, access.now)); a != nil {
		found.Assignment, found.Event = a.ID, a.Title
	}
	return found, nil
}
