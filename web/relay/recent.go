package relay

import (
	"sync"
	"time"
)

// mostRecent bounds a generation. A flood only makes values go sooner.
const mostRecent = 50_000

// recent remembers each value for its life, in two generations of which the older is dropped whole.
type recent[V any] struct {
	life time.Duration

	mu           sync.Mutex
	young, old   map[string]stamped[V]
	generationAt time.Time
}

type stamped[V any] struct {
	value V
	since time.Time
}

func (r *recent[V]) get(key string, now time.Time) (value V, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	found, ok := r.young[key]
	if !ok {
		found, ok = r.old[key]
	}
	if !ok || now.Sub(found.since) >= r.life {
		return value, false
	}
	return found.value, true
}

func (r *recent[V]) put(key string, value V, since time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.young == nil || len(r.young) >= mostRecent || since.Sub(r.generationAt) >= r.life {
		r.old, r.young, r.generationAt = r.young, map[string]stamped[V]{}, since
	}
	r.young[key] = stamped[V]{value, since}
}
