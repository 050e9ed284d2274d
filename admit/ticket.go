package admit

import (
	"context"
	"slices"
	"sync"
	"time"
)

// admission is one request's way through the door.
type admission struct {
	// Quota is what the caller has left, for the RateLimit headers.
	Quota Quota

	gate     *Gate
	request  Request
	config   *config
	tally    *tally
	arrived  time.Duration
	enforced bool
	spent    bool // tokens were taken
	queued   bool
	tab      tab
}

// Ticket is an admitted request. It holds the request's permits until Done.
type Ticket struct {
	admission

	mu            sync.Mutex
	entry, needed permit
	held          []*permit
	place         *pendingKey // in the backlog, until the work itself takes it
	// parked is how long the request had taken when it became a live connection.
	parked         time.Duration
	isParked, done bool
}

type ticketKey struct{}

// WithTicket lets the request's class and deadline travel with its work.
func WithTicket(ctx context.Context, t *Ticket) context.Context {
	return context.WithValue(ctx, ticketKey{}, t)
}

// ticket finds the request behind ctx. Work without one, such as a local
// command, is the operator's.
func (g *Gate) ticket(ctx context.Context) *Ticket {
	if t, _ := ctx.Value(ticketKey{}).(*Ticket); t != nil {
		return t
	}
	return &Ticket{admission: admission{
		gate: g, request: Request{Class: Control}, config: g.config.Load(),
		tally: g.tallies.of("local", Control), arrived: g.now(), enforced: true,
	}}
}

// Done ends the request and frees all that it holds. useful says that the caller
// got what it came for. Defer it, so that it runs on a panic too; only the first
// call counts.
func (t *Ticket) Done(useful bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.done {
		return
	}
	t.done = true
	now := t.gate.now()
	took := now - t.arrived
	if t.isParked {
		took = t.parked
	} else if t.isBrief() {
		t.gate.latency.add(now - t.entry.since)
	}
	t.tally.finish(useful, took)
	t.releaseAll(now)
}

// isBrief picks the requests whose latency says how the server is doing.
func (t *Ticket) isBrief() bool {
	r := &t.request
	return (r.Class == Critical || r.Class == Interactive) && r.Kind != Run && r.Needs != Uploads && r.Needs != Jobs
}

func (t *Ticket) releaseAll(now time.Duration) {
	t.entry.release(now)
	t.needed.release(now)
	for _, p := range t.held {
		p.release(now)
	}
	if t.place != nil {
		t.gate.scheduler.unreserve(*t.place)
		t.place = nil
	}
}

// ForProblem applies the rules that depend on the problem, once the request's
// body has named it. A refusal gives back all that the request has spent.
func (g *Gate) ForProblem(ctx context.Context, problem string) error {
	t := g.ticket(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	before, after := t.request.Subject, t.request.Subject
	after.Problem = problem
	var rules []*rule
	for _, r := range t.rules() {
		if !r.applies(&before) && r.applies(&after) {
			rules = append(rules, r)
		}
	}
	if len(rules) == 0 || !t.spent {
		return nil
	}
	now := g.now()
	quota, ok := g.spendAll(now, rules, &after, 0, &t.tab)
	if ok {
		t.request.Problem = problem
		return nil
	}
	return t.refuseLate(now, quota)
}

// refuseLate refuses an admitted request for its quota.
func (t *Ticket) refuseLate(now time.Duration, quota Quota) error {
	if refusal := t.enforce(now, overQuota(quota)); refusal != nil {
		t.refund(now)
		return t.refuse(now, refusal)
	}
	return nil
}

// storePatience is how long admitted work waits for a store that has stopped.
const storePatience = time.Minute

// Hold takes a permit of a bulkhead for one step of a request. It lasts until
// release is called or the ticket is done. A Live, Writes or Hashing permit takes
// the place of the request's own, so that those who wait there crowd out nobody.
func (g *Gate) Hold(ctx context.Context, r Resource, cost int) (release func(), err error) {
	t := g.ticket(ctx)
	return t.hold(ctx, r, cost, t.request.caller())
}

func (t *Ticket) hold(ctx context.Context, r Resource, cost int, caller string) (release func(), err error) {
	g := t.gate
	if r == t.request.Needs {
		return func() {}, nil
	}
	now := g.now()
	t.mu.Lock()
	a := t.admission
	want := a.claim(now, r, cost)
	want.caller = fold(0, caller)
	if r == Writes {
		want.deadline = a.startBy(now, storePatience)
	}
	if r == Writes || r == Hashing {
		t.entry.release(now)
	}
	t.mu.Unlock()

	got, refusal := a.acquire(ctx, now, r, want)
	if refusal != nil {
		return nil, a.refuse(now, refusal)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	// An import holds one permit after another, thousands of times.
	t.held = append(slices.DeleteFunc(t.held, func(p *permit) bool { return p.pool == nil }), &got)
	if r == Live && !t.isParked {
		t.isParked, t.parked = true, got.since-t.arrived
		t.entry.release(got.since)
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		got.release(g.now())
	}, nil
}
