package redis

import (
	"slices"
	"sync"
	"time"

	"gavel/admit"
)

// spares are tokens that were given back or taken ahead, kept for a moment for the next request.
// A flood that is refused after its quota, as for a full backlog, then passes one
// token round and round instead of asking Redis twice each time.
//
// They are at most what Redis has granted in two sweeps.
type spares struct {
	mu     sync.Mutex
	kept   map[spareKind][]spare // oldest first
	sweeps int
}

type spareKind struct {
	bucket string
	cost   time.Duration
}

type spare struct {
	decision admit.Decision
	undo     step
	sweep    int
}

func (s *spares) keep(kind spareKind, taken admit.Decision, undo step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.kept == nil {
		s.kept = map[spareKind][]spare{}
	}
	s.kept[kind] = append(s.kept[kind], spare{taken, undo, s.sweeps})
}

func (s *spares) take(kind spareKind) (admit.Decision, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := s.kept[kind]
	if len(kept) == 0 {
		return admit.Decision{}, false
	}
	s.kept[kind] = kept[:len(kept)-1]
	return kept[len(kept)-1].decision, true
}

// sweep gives up those that have lain unused since the sweep before.
func (s *spares) sweep() (undo []step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for kind, kept := range s.kept {
		s.kept[kind] = slices.DeleteFunc(kept, func(p spare) bool {
			if p.sweep < s.sweeps {
				undo = append(undo, p.undo)
			}
			return p.sweep < s.sweeps
		})
		if len(s.kept[kind]) == 0 {
			delete(s.kept, kind)
		}
	}
	s.sweeps++
	return undo
}
