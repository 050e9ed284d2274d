// Package redis keeps a cluster's quotas in Redis, and opens its clients.
//
// A request asks its own node's buckets first, so the Backend sees only what one
// node would admit. It sends what is waiting in one round trip to one Lua script.
// Redis is never needed: when it is down, slow or too busy the answer is yes, and
// a circuit breaker stops asking until probes find it well.
package redis

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"gavel/admit"
	"gavel/admit/timing"
)

const (
	keyPrefix = "gavel:quota:"
	// leastPart is the fewest tokens in a part of a split bucket. Smaller parts
	// would often overflow while others are empty.
	leastPart = 10
	// mostRounds bounds the search for a part that has a token, which others may take first.
	mostRounds = 3
	tick       = 250 * time.Millisecond
)

// Backend is an admit.Shared. It is safe for concurrent use.
type Backend struct {
	address string
	keys    atomic.Int64
	pipe    *pipe
	spares  spares

	surveys, stockUps singleflight.Group

	stop    context.CancelFunc
	running sync.WaitGroup
}

// NewBackend starts a Backend for a URL that Open takes. Redis need not be up.
func NewBackend(url string) (*Backend, error) {
	client, err := Open(url)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	b := &Backend{address: Address(url), pipe: newPipe(client), stop: stop}
	for range senders {
		b.running.Go(func() { b.pipe.run(ctx) })
	}
	b.running.Go(func() { timing.Every(ctx, tick, func() { b.pipe.probe(ctx) }) })
	b.running.Go(func() { timing.Every(ctx, tick, func() { b.pipe.post(b.spares.sweep()) }) })
	return b, nil
}

// Close ends the Backend's work and connections.
func (b *Backend) Close() error {
	b.stop()
	defer b.running.Wait()
	return b.pipe.client.Close()
}

// UseClock replaces Redis' clock, so that a test can replay a long load.
func (b *Backend) UseClock(now func() time.Duration) { b.pipe.clock.Store(&now) }

// Configure implements admit.Shared.
func (b *Backend) Configure(s admit.Sharing) {
	b.keys.Store(int64(s.Keys))
	b.pipe.wait.Store(int64(s.Wait))
}

// Health implements admit.Shared.
func (b *Backend) Health() admit.SharedHealth {
	health := b.pipe.breaker.health()
	passed := &b.pipe.passed
	health.Address = b.address
	health.FailedOpen = admit.FailedOpen{Breaker: passed.breaker.Load(), Error: passed.failed.Load(), Slow: passed.slow.Load(), Full: passed.full.Load()}
	return health
}

var unanswered = admit.Decision{OK: true, Unanswered: true}

// Take implements admit.Backend. It asks a part of a split bucket at random, and
// refuses only once the other parts are found empty too.
func (b *Backend) Take(_ time.Duration, bucket admit.Bucket, patience time.Duration) admit.Decision {
	if !b.pipe.breaker.allows() {
		b.pipe.passed.breaker.Add(1)
		return unanswered
	}
	s, deadline := b.split(bucket), time.Now().Add(patience)
	for more := true; more; more = s.Flooding && b.stockUp(s, deadline) {
		if d, ok := b.spares.take(s.spare()); ok {
			return d
		}
	}
	part := rand.IntN(s.parts)
	for round := 1; ; round++ {
		terms := s.Terms(part, s.parts)
		debts := b.pipe.ask(deadline, step{s.key(part), terms.Cost, terms.Room})
		if debts == nil {
			return unanswered
		}
		d := terms.Decide(debts[0])
		if d.Part = part; d.OK || s.parts == 1 || round == mostRounds {
			return d
		}
		if d = b.survey(s, deadline); !d.OK || d.Unanswered {
			return d
		}
		part = d.Part
	}
}

// stockUp takes up to half a second's tokens at once as spares, so that a flooder
// costs a few calls a second whatever its quota. Callers at one moment share one try.
func (b *Backend) stockUp(s split, deadline time.Time) (gotSome bool) {
	part := rand.IntN(s.parts)
	terms := s.Terms(part, s.parts)
	tokens := min(int(min(terms.Room+terms.Cost, time.Second)/terms.Cost/2), mostSteps/2)
	if tokens < 2 || time.Now().After(deadline) {
		return false
	}
	result, _ := await(b.stockUps.DoChan(s.name, func() (any, error) {
		got := false
		for _, debt := range b.pipe.ask(deadline, slices.Repeat([]step{{s.key(part), terms.Cost, terms.Room}}, tokens)...) {
			if d := terms.Decide(debt); d.OK {
				d.Part, got = part, true
				b.keep(s, d)
			}
		}
		return got, nil
	}), deadline)
	return result.Val == true
}

// survey looks at every part and spends nothing. It gives the answer of a part that
// has a token, or else of the first that will. Callers at one moment share one look.
func (b *Backend) survey(s split, deadline time.Time) admit.Decision {
	looked := b.surveys.DoChan(s.key(0), func() (any, error) {
		steps := make([]step, s.parts)
		for part := range steps {
			steps[part].key = s.key(part)
		}
		return b.pipe.ask(deadline, steps...), nil
	})
	result, _ := await(looked, deadline)
	debts, _ := result.Val.([]time.Duration)
	if debts == nil {
		return unanswered
	}
	refusal := admit.Decision{Wait: math.MaxInt64}
	for _, part := range rand.Perm(s.parts) {
		d := s.Terms(part, s.parts).Decide(debts[part])
		if d.Part = part; d.OK {
			return d
		}
		refusal.Wait = min(refusal.Wait, d.Wait)
	}
	return refusal
}

// Give implements admit.Backend.
func (b *Backend) Give(_ time.Duration, bucket admit.Bucket, taken admit.Decision) {
	b.keep(b.split(bucket), taken)
}

func (b *Backend) keep(s split, taken admit.Decision) {
	b.spares.keep(s.spare(), taken, step{s.key(taken.Part), -s.Terms(taken.Part, s.parts).Cost, math.MaxInt64})
}

// split is a bucket as it lies in Redis. The parts of a crowded one are keys of
// their own, which Redis Cluster spreads over its masters.
type split struct {
	admit.Bucket
	name  string
	parts int
}

func (b *Backend) split(bucket admit.Bucket) split {
	s := split{bucket, keyPrefix + bucket.Name(), 1}
	if bucket.Crowded() {
		s.parts = max(1, min(int(b.keys.Load()), bucket.Limit().Burst/leastPart))
	}
	return s
}

func (s *split) key(part int) string {
	if s.parts == 1 {
		return s.name
	}
	return s.name + ":" + strconv.Itoa(part+1) + "/" + strconv.Itoa(s.parts)
}

func (s *split) spare() spareKind { return spareKind{s.name, s.Terms(0, s.parts).Cost} }
