package redis

import (
	"context"
	"crypto/rand"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	// senders is how many round trips are under way at once: while Redis works on
	// one, the next is being gathered.
	senders = 2
	// mostWaiting is the bulkhead. A call that finds it full fails open.
	mostWaiting = 1024
	// mostSteps keeps one script from holding Redis up for much over a millisecond.
	mostSteps = 256
	// leastTimeout lets a round trip outlast its callers, so that a short stall costs no connection.
	leastTimeout = 250 * time.Millisecond
)

// pipe gathers the calls of many requests into few round trips. Callers wait for
// it and never for Redis, so their deadlines hold whatever a connection does.
type pipe struct {
	client  goredis.UniversalClient
	waiting chan *call
	breaker *breaker
	wait    atomic.Int64 // a time.Duration
	clock   atomic.Pointer[func() time.Duration]
	passed  struct{ breaker, failed, slow, full atomic.Uint64 }
}

type call struct {
	steps []step
	reply chan []time.Duration
}

func newPipe(client goredis.UniversalClient) *pipe {
	return &pipe{client: client, waiting: make(chan *call, mostWaiting), breaker: newBreaker()}
}

// ask gives the debt that each step found, or nil if there is no answer by the deadline.
func (p *pipe) ask(deadline time.Time, steps ...step) []time.Duration {
	c := &call{steps: steps, reply: make(chan []time.Duration, 1)}
	select {
	case p.waiting <- c:
	default:
		p.passed.full.Add(1)
		return nil
	}
	debts, inTime := await(c.reply, deadline)
	if !inTime {
		p.passed.slow.Add(1)
	} else if debts == nil {
		p.passed.failed.Add(1)
	}
	return debts
}

func await[T any](reply <-chan T, deadline time.Time) (value T, inTime bool) {
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	select {
	case value = <-reply:
		return value, true
	case <-timer.C:
		return value, false
	}
}

// post sends steps whose answers are not needed, if there is room.
func (p *pipe) post(steps []step) {
	for some := range slices.Chunk(steps, mostSteps) {
		select {
		case p.waiting <- &call{steps: some, reply: make(chan []time.Duration, 1)}:
		default:
		}
	}
}

func (p *pipe) run(ctx context.Context) {
	for {
		select {
		case first := <-p.waiting:
			p.send(ctx, p.gather(first))
		case <-ctx.Done():
			return
		}
	}
}

// gather adds what else is waiting. It never waits for more, so a lone call leaves at once.
func (p *pipe) gather(first *call) []*call {
	calls := []*call{first}
	for steps := len(first.steps); steps < mostSteps; {
		select {
		case c := <-p.waiting:
			calls, steps = append(calls, c), steps+len(c.steps)
		default:
			return calls
		}
	}
	return calls
}

func (p *pipe) send(ctx context.Context, calls []*call) {
	var steps []step
	for _, c := range calls {
		steps = append(steps, c.steps...)
	}
	var debts []time.Duration
	if !p.breaker.down() {
		debts = p.roundTrip(ctx, steps, leastTimeout)
	}
	for _, c := range calls {
		if debts != nil {
			c.reply <- debts[:len(c.steps)]
			debts = debts[len(c.steps):]
		}
		close(c.reply)
	}
}

// probe tries a write when no request has lately shown Redis to be well. Its key is
// new each time, so that every master of a cluster gets its turn.
func (p *pipe) probe(ctx context.Context) {
	if configured := p.wait.Load() > 0; configured && p.breaker.wantsProbe() {
		// It has the time to open a connection, which the next one will find.
		p.roundTrip(ctx, []step{{key: keyPrefix + "probe:" + rand.Text(), cost: 1}}, 2*stepTimeout)
	}
}

var errSlow = errors.New("it answers too slowly")

// roundTrip runs the steps and tells the breaker how it went. It gives nil on an error.
func (p *pipe) roundTrip(ctx context.Context, steps []step, timeout time.Duration) []time.Duration {
	wait, began := time.Duration(p.wait.Load()), time.Now()
	ctx, cancel := context.WithTimeout(ctx, max(timeout, wait))
	defer cancel()
	// On a node that is short of CPU a timer is as late as the reading of a reply, and Redis is not to blame.
	rang := make(chan time.Duration, 1)
	defer time.AfterFunc(wait, func() {
		runtime.Gosched() // to queue for a core, as the reader does
		rang <- time.Since(began)
	}).Stop()
	debts, err := runScript(ctx, p.client, steps, p.clock.Load())
	took := time.Since(began)
	if err == nil && len(rang) > 0 && took-wait > 2*(<-rang-wait) {
		err = errSlow
	}
	p.breaker.record(took, err)
	return debts
}
