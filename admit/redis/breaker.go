package redis

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/failsafe-go/failsafe-go/circuitbreaker"

	"gavel/admit"
)

const (
	// restFor is how long an open breaker leaves Redis alone.
	restFor = time.Second
	// rampFor is how long the share of decisions takes to grow from firstShare to all.
	rampFor    = 4 * time.Second
	firstShare = 0.1
	// trustFor is how long a good round trip makes a probe needless.
	trustFor = 2 * time.Second
)

// breaker opens when five of ten round trips fail. Only probes try Redis then, and
// after three good ones in a row, requests return to it by degrees.
type breaker struct {
	circuit circuitbreaker.CircuitBreaker[any]
	// closedAt is nil while the circuit is not closed.
	closedAt atomic.Pointer[time.Time]

	mu           sync.Mutex
	seen         admit.SharedHealth
	trustedUntil time.Time
}

func newBreaker() *breaker {
	b := new(breaker)
	b.closedAt.Store(new(time.Now().Add(-rampFor)))
	b.circuit = circuitbreaker.NewBuilder[any]().
		WithFailureThresholdRatio(5, 10).
		WithDelay(restFor).WithJitterFactor(0.25).
		WithSuccessThreshold(3).
		OnOpen(func(circuitbreaker.StateChangedEvent) { b.closedAt.Store(nil) }).
		OnClose(func(circuitbreaker.StateChangedEvent) { b.closedAt.Store(new(time.Now())) }).
		Build()
	return b
}

func (b *breaker) down() bool { return b.closedAt.Load() == nil }

// share is the part of decisions that go to Redis.
func (b *breaker) share() float64 {
	since := b.closedAt.Load()
	if since == nil {
		return 0
	}
	return min(1, firstShare+(1-firstShare)*time.Since(*since).Seconds()/rampFor.Seconds())
}

func (b *breaker) allows() bool { return rand.Float64() < b.share() }

func (b *breaker) wantsProbe() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return (b.down() || time.Now().After(b.trustedUntil)) && b.circuit.TryAcquirePermit()
}

func (b *breaker) record(took time.Duration, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.seen.RoundTrips++
	b.seen.LatencyMS = 1000 * took.Seconds()
	if err != nil {
		b.seen.Failures++
		b.seen.Error, b.trustedUntil = err.Error(), time.Time{}
		b.circuit.RecordFailure()
		return
	}
	b.trustedUntil = time.Now().Add(trustFor)
	if b.circuit.RecordSuccess(); !b.down() {
		b.seen.Error = ""
	}
}

func (b *breaker) health() admit.SharedHealth {
	b.mu.Lock()
	defer b.mu.Unlock()
	health := b.seen
	health.Share = b.share()
	return health
}
