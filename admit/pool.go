package admit

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// mostWaiting bounds the waiters of one class in one pool, whatever their deadlines.
const mostWaiting = 4096

// pool is a bulkhead: weighted permits for one resource, shared between classes.
// A class may borrow up to its cap, and a freed permit goes to the class that has
// least of its reserve. Within a class, callers take turns.
type pool struct {
	resource Resource
	now      func() time.Duration

	mu      sync.Mutex
	limit   int
	ceiling int // the bound for callers whom the limit is not enforced for
	used    int
	classes [classCount]poolClass
}

type waiter struct {
	claim
	since   time.Duration
	granted chan bool // false if it expired
}

// claim asks for a permit.
type claim struct {
	class    Class
	caller   uint64 // a hash, so that no request's strings are kept
	signedIn bool   // then the caller has a cap of its own
	cost     int
	deadline time.Duration // for starting
	lenient  bool          // the limit is only observed
}

// permit is a granted claim.
type permit struct {
	claim
	pool  *pool
	since time.Duration
	// queued says that it had to wait, and excused that it should have been refused.
	queued, excused bool
}

func newPool(r Resource, now func() time.Duration) *pool {
	p := &pool{resource: r, now: now}
	for i := range p.classes {
		p.classes[i].held, p.classes[i].lines = map[uint64]int{}, map[uint64]*list.Element{}
	}
	return p
}

// resize sets the limit, and narrows the interactive class to the fraction open.
func (p *pool) resize(limit, ceiling int, shares *[classCount]Share, open float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.limit, p.ceiling = limit, ceiling
	for i, share := range shares {
		c := &p.classes[i]
		c.reserve, c.fullCap = max(1, limit*share.Reserve/100), limit
		if p.resource == Requests {
			c.fullCap = max(1, limit*share.Cap/100)
		}
		c.cap = c.fullCap
		if Class(i) == Interactive && (p.resource == Requests || p.resource == Writes) {
			c.cap = max(1, int(float64(c.fullCap)*open))
		}
		if c.callerCap = (c.cap + 1) / 2; p.resource == Requests {
			c.callerCap = (c.cap + 3) / 4
		}
	}
	p.dispatchLocked(p.now())
}

// acquire takes a permit. It refuses at once what could not start by its deadline.
func (p *pool) acquire(ctx context.Context, now time.Duration, want claim) (permit, *Refusal) {
	p.mu.Lock()
	c := &p.classes[want.class]
	want.cost = min(max(1, want.cost), c.callerCap)
	c.offered += want.cost
	got := permit{claim: want, pool: p, since: now}
	fits := p.hasRoomLocked(want) && c.allows(want)
	wait := time.Duration(0)
	if !fits {
		wait = c.expectedWait(want)
	}
	late := now+wait > want.deadline
	if fits && c.waiters == 0 || want.lenient && p.used+want.cost <= p.ceiling {
		p.takeLocked(want)
		p.mu.Unlock()
		got.excused = late
		return got, nil
	}
	if late || !fits && c.waiters >= mostWaiting {
		p.mu.Unlock()
		return permit{}, unavailable(Busy, p.resource.String(), wait)
	}
	w := &waiter{claim: want, since: now, granted: make(chan bool, 1)}
	c.push(w)
	p.dispatchLocked(now)
	p.mu.Unlock()

	if !p.await(ctx, w) {
		return permit{}, unavailable(Expired, p.resource.String(), wait)
	}
	got.since, got.queued = p.now(), true
	return got, nil
}

// foresee refuses a claim that is yet to be made, if it would be late. It also
// looks at those who are waiting now, since a stuck resource returns no permits
// to learn from.
func (p *pool) foresee(now time.Duration, want claim) *Refusal {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := &p.classes[want.class]
	if c.waiters == 0 {
		return nil
	}
	wait := c.expectedWait(want)
	if !p.hasRoomLocked(want) || !c.allows(want) {
		wait = max(wait, now-c.moved)
	}
	if now+wait > want.deadline || c.waiters >= mostWaiting/2 {
		c.offered += want.cost
		return unavailable(Busy, p.resource.String(), wait)
	}
	return nil
}

// spared counts work that a cache has done instead, so that the demand still shows.
func (p *pool) spared(class Class) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.classes[class].offered++
}

func (p *pool) await(ctx context.Context, w *waiter) bool {
	timer := time.NewTimer(w.deadline - w.since)
	defer timer.Stop()
	select {
	case ok := <-w.granted:
		return ok
	case <-timer.C:
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case ok := <-w.granted:
		if ok {
			p.giveLocked(w.claim)
		}
	default:
		p.classes[w.class].remove(w)
	}
	p.dispatchLocked(p.now())
	return false
}

// release gives the permit back; a second call does nothing.
func (h *permit) release(now time.Duration) {
	p := h.pool
	if p == nil {
		return
	}
	h.pool = nil
	p.mu.Lock()
	defer p.mu.Unlock()
	c := &p.classes[h.class]
	c.holdTime = smooth(c.holdTime, now-h.since)
	p.giveLocked(h.claim)
	p.dispatchLocked(now)
}

// smooth moves an average towards a new sample. The first sample stands alone.
func smooth(average, sample time.Duration) time.Duration {
	if average == 0 {
		return sample
	}
	return average + (sample-average)/16
}

func (p *pool) takeLocked(want claim) {
	c := &p.classes[want.class]
	p.used += want.cost
	c.used += want.cost
	if want.signedIn {
		c.held[want.caller] += want.cost
	}
}

func (p *pool) giveLocked(had claim) {
	c := &p.classes[had.class]
	p.used -= had.cost
	c.used -= had.cost
	if had.signedIn {
		if c.held[had.caller] -= had.cost; c.held[had.caller] == 0 {
			delete(c.held, had.caller)
		}
	}
}

// hasRoomLocked looks at the pool as a whole. The control class's request permits
// are never lent, so health checks wait for nobody else. An empty pool takes anything.
func (p *pool) hasRoomLocked(want claim) bool {
	room := p.limit - p.used
	if control := &p.classes[Control]; p.resource == Requests {
		unused := max(0, control.reserve-control.used)
		if want.class == Control {
			room = max(room, unused)
		} else {
			room -= unused
		}
	}
	return want.cost <= room || p.used == 0
}

func (p *pool) dispatchLocked(now time.Duration) {
	for {
		var next *waiter
		var neediest *poolClass
		for i := range p.classes {
			c := &p.classes[i]
			if c.waiters == 0 || neediest != nil && c.used*neediest.reserve >= neediest.used*c.reserve {
				continue
			}
			if w := c.next(); w != nil {
				next, neediest = w, c
			}
		}
		if next == nil || !p.hasRoomLocked(next.claim) {
			return
		}
		neediest.turns.MoveToBack(neediest.lines[next.caller])
		neediest.remove(next)
		neediest.moved = now
		inTime := now <= next.deadline
		if inTime {
			p.takeLocked(next.claim)
		}
		next.granted <- inTime
	}
}
