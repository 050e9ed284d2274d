package store

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sync/singleflight"
)

// health is what the store has learnt of its own damage.
type health struct {
	// sound maps the hashes of the files that were read in full to their sighting.
	sound   sync.Map
	reading singleflight.Group
	healing singleflight.Group

	mu      sync.Mutex
	vaults  []string
	lost    map[string]bool // files, by hash
	records error           // the first damage met in the database
	report  func(error)
}

// OnDamage has the store report what is damaged whenever that changes, and nil once nothing is.
func (s *Store) OnDamage(report func(error)) {
	s.health.change(func() { s.health.report = report })
}

// HealFrom names the folders of backups in which to look for a copy of a damaged file.
func (s *Store) HealFrom(vaults ...string) { s.health.change(func() { s.health.vaults = vaults }) }

func (h *health) change(apply func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	apply()
	switch {
	case h.report == nil:
	case h.records != nil:
		h.report(fmt.Errorf("%w; run gavel check", h.records))
	case len(h.lost) > 0:
		h.report(fmt.Errorf("%d of the stored files are missing or altered; run gavel check", len(h.lost)))
	default:
		h.report(nil)
	}
}

func (h *health) setLost(hash string, lost bool) {
	h.mu.Lock()
	same := h.lost[hash] == lost
	h.mu.Unlock()
	if same {
		return
	}
	h.change(func() {
		if h.lost == nil {
			h.lost = map[string]bool{}
		}
		if h.lost[hash] = true; !lost {
			delete(h.lost, hash)
		}
	})
}

func (h *health) expire(now time.Time) {
	for hash, seen := range h.sound.Range {
		if now.Sub(seen.(sighting).at) > trustedFor {
			h.sound.Delete(hash)
		}
	}
}

func (s *Store) view(read func(*bolt.Tx) error) error {
	return s.guard(func() error { return s.db.View(read) })
}

// guard runs what touches the database. On a damaged page bbolt panics, or reads
// outside its file, and either would otherwise end the server.
func (s *Store) guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			slog.Debug("the database cannot be read", "stack", string(debug.Stack()))
			err = fmt.Errorf("%w: the database cannot be read (%.200v)", ErrDamaged, cause)
		}
		if errors.Is(err, ErrDamaged) {
			s.health.change(func() { s.health.records = cmp.Or(s.health.records, err) })
		}
	}()
	return use()
}
