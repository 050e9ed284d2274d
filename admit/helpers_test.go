package admit

import (
	"context"
	"errors"
	"maps"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// fakeHost is a machine with two cores, whose headroom the test sets.
type fakeHost struct {
	mu   sync.Mutex
	room Headroom
	boot Boot
}

func newFakeHost() *fakeHost {
	return &fakeHost{room: Headroom{FreeMemory: 4 << 30, FreeDisk: 100 << 30}, boot: Boot{ID: "first"}}
}

func (*fakeHost) Machine() Machine { return Machine{Cores: 2, Memory: 8 << 30} }
func (h *fakeHost) Boot() Boot     { return h.boot }

func (h *fakeHost) Sample() Headroom {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.room
}

func (h *fakeHost) set(change func(*Headroom)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.room)
}

// rig is a running Gate inside a synctest bubble, where time is simulated.
type rig struct {
	*Gate
	t    *testing.T
	host *fakeHost
}

func startRig(t *testing.T, s Settings, o Options) *rig {
	t.Helper()
	host, ok := o.Host.(*fakeHost)
	if !ok {
		host = newFakeHost()
	}
	o.Host = host
	g, err := New(s, o)
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	running.Go(func() { g.Run(t.Context()) })
	t.Cleanup(func() {
		running.Wait()
		if err := g.Close(); err != nil {
			t.Error(err)
		}
		time.Sleep(2 * time.Second) // buntdb notices at its next tick
	})
	synctest.Wait()
	return &rig{g, t, host}
}

func withRig(t *testing.T, s Settings, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, startRig(t, s, Options{Slots: 2})) })
}

func by(user string, kind Kind) Request {
	return Request{Subject: Subject{User: user, Role: "user", Route: "test", Address: "10.0.0.1"}, Kind: kind}
}

func in(class Class, r Request) Request {
	r.Class = class
	return r
}

// try makes a request that takes no time.
func (r *rig) try(request Request) *Refusal {
	ticket, refusal := r.Enter(r.t.Context(), request)
	if refusal == nil {
		ticket.Done(true)
	}
	return refusal
}

// passes counts how many of n requests are admitted.
func (r *rig) passes(n int, request Request) (admitted int) {
	for range n {
		if r.try(request) == nil {
			admitted++
		}
	}
	return admitted
}

// enter admits a request and leaves it in flight.
func (r *rig) enter(request Request) (context.Context, *Ticket) {
	r.t.Helper()
	ticket, refusal := r.Enter(r.t.Context(), request)
	if refusal != nil {
		r.t.Fatalf("refused: %v", refusal)
	}
	return WithTicket(r.t.Context(), ticket), ticket
}

func (r *rig) refuses(request Request, reason Reason, rule string) Refusal {
	r.t.Helper()
	refusal := r.try(request)
	if refusal == nil || refusal.Reason != reason || refusal.Rule != rule {
		r.t.Fatalf("got %+v, want a refusal for %s by %s", refusal, reason, rule)
	}
	return *refusal
}

// overload presses on the memory signal until the state changes.
func (r *rig) overload() {
	r.host.set(func(h *Headroom) { h.MemoryStall = 1 })
	time.Sleep(3 * time.Second)
	equal(r.t, "state", r.Stats().State, Overload)
}

func (r *rig) used(resource Resource) int { return r.Stats().Resources[resource].Used }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func reasonOf(err error) Reason {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Reason
	}
	return ""
}

// noQuotas leaves only capacity to decide.
func noQuotas() map[string]Rule {
	rules := map[string]Rule{}
	for name := range defaultRules {
		rules[name] = Rule{Off: true}
	}
	return rules
}

// mapStore is a BucketStore that can be made to fail.
type mapStore struct {
	mu     sync.Mutex
	saved  map[string][]byte
	broken bool
}

func (s *mapStore) LoadBuckets(each func(string, []byte)) error {
	for key, value := range s.saved {
		each(key, value)
	}
	return nil
}

func (s *mapStore) SaveBuckets(changes map[string][]byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.broken {
		return errors.New("disk full")
	}
	if s.saved == nil {
		s.saved = map[string][]byte{}
	}
	maps.Copy(s.saved, changes)
	maps.DeleteFunc(s.saved, func(_ string, value []byte) bool { return value == nil })
	return nil
}

// afterKill is what the disk would hold if the process were killed now.
func (s *mapStore) afterKill() *mapStore {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &mapStore{saved: maps.Clone(s.saved)}
}

func (s *mapStore) setBroken(broken bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.broken = broken
}
