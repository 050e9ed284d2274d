package redis_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gavel/admit"
	"gavel/admit/redis"
	"gavel/admit/redis/redistest"
)

// node is the admission of one node of a cluster.
type node struct {
	*admit.Gate
	backend *redis.Backend
}

// patient makes a busy machine slow, but not wrong.
var patient = admit.Sharing{Wait: 20 * time.Second}

func startNode(tb testing.TB, url string, s admit.Settings) *node {
	tb.Helper()
	backend, err := redis.NewBackend(url)
	if err != nil {
		tb.Fatal(err)
	}
	gate, err := admit.New(s, admit.Options{Host: admit.NewHost(tb.TempDir()), Slots: 1, Shared: backend})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _, _ = gate.Close(), backend.Close() })
	return &node{gate, backend}
}

// daily gives each user and everyone together so many reads, which do not come back during a test.
func daily(each, all float64, sharing admit.Sharing) admit.Settings {
	const day = 24 * time.Hour
	return admit.Settings{Shared: sharing, Limits: admit.Limits{Requests: 100_000}, Rules: map[string]admit.Rule{
		"read":   {Rate: each, Per: day},
		"all":    {On: []string{"read"}, Rate: all, Per: day},
		"tenant": {Off: true},
	}}
}

func (n *node) try(user string, kind admit.Kind) bool {
	ticket, refusal := n.Enter(context.Background(), admit.Request{Subject: admit.Subject{User: user, Role: "user"}, Kind: kind})
	if refusal == nil {
		ticket.Done(true)
	}
	return refusal == nil
}

// reads counts how many of a user's tries are admitted.
func (n *node) reads(user string, tries int) (admitted int) {
	for range tries {
		if n.try(user, admit.Read) {
			admitted++
		}
	}
	return admitted
}

// together sums what so many goroutines count.
func together(n int, count func(i int) int) int {
	var sum atomic.Int64
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { sum.Add(int64(count(i))) })
	}
	all.Wait()
	return int(sum.Load())
}

func (n *node) await(tb testing.TB, what string, holds func(admit.SharedHealth) bool) {
	tb.Helper()
	redistest.Eventually(tb, what, func() bool { return holds(n.backend.Health()) })
}

func down(h admit.SharedHealth) bool      { return h.Share == 0 }
func recovered(h admit.SharedHealth) bool { return h.Share == 1 && h.Error == "" && h.RoundTrips > 0 }

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
