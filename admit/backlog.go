package admit

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// mostQueued bounds the memory of the practice backlog, in every mode.
const mostQueued = 500_000

// pendingKey counts by class, so practice cannot use up a contestant's places.
type pendingKey struct {
	class Class
	user  uint64
}

func pendingOf(class Class, user string) pendingKey { return pendingKey{class, fold(0, user)} }

// reserve checks the bounds of the backlog, and keeps a place for the ticket so
// that requests made at once cannot pass the pending count together.
func (s *Scheduler) reserve(now time.Duration, t *Ticket, open float64) *Refusal {
	r, limits := &t.request, t.config
	key := pendingOf(r.Class, r.User)
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.classes[r.Class]
	if r.Class != Critical && c.queue.length >= mostQueued {
		return unavailable(WaitTooLong, "backlog", longestRetry)
	}
	tenant, user := c.find(r.Tenant, r.User)
	expectedWait := func(round int) time.Duration {
		return s.waitLocked(r.Class, user, round, c.queuedAhead(tenant, user, round))
	}
	if r.Role != ServiceRole && s.pending[key] >= limits.MaxPending {
		next := expectedWait(1)
		if refusal := t.enforce(now, unavailable(TooManyPending, "max_pending", next)); refusal != nil {
			return refusal
		}
	}
	if !r.Patient && (r.Class != Critical || r.Kind == Run) {
		bound, setting, round := limits.MaxWait, "max_wait", 1
		if r.Kind == Run {
			bound, setting = limits.MaxRunWait, "max_run_wait"
		} else if user != nil {
			round += len(user.backlog)
		}
		if r.Class != Critical {
			bound = time.Duration(float64(bound) * open)
		}
		if r.Kind == Run {
			bound = t.startBy(now, bound) - now
		}
		if wait := expectedWait(round); wait > bound {
			if refusal := t.enforce(now, unavailable(WaitTooLong, setting, wait-bound)); refusal != nil {
				return refusal
			}
		}
	}
	s.pending[key]++
	t.place = &key
	return nil
}

// takePlace takes the reserved place, if there is one, from the ticket behind ctx.
func takePlace(ctx context.Context) (place *pendingKey) {
	if t, _ := ctx.Value(ticketKey{}).(*Ticket); t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		place, t.place = t.place, nil
	}
	return place
}

func (s *Scheduler) unreserve(key pendingKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unreserveLocked(key)
}

func (s *Scheduler) unreserveLocked(key pendingKey) {
	if s.pending[key]--; s.pending[key] == 0 {
		delete(s.pending, key)
	}
}

func (c *slotClass) find(tenantName, userName string) (tenant, user *flow) {
	if tenant = c.children[tenantName]; tenant != nil {
		user = tenant.children[userName]
	}
	return tenant, user
}

// queuedAhead counts the class's jobs that start up to a user's job of the given
// round, when users take turns within their tenant, and tenants within the class.
func (c *slotClass) queuedAhead(tenant, user *flow, round int) int {
	inTenant := round
	if tenant != nil {
		inTenant = max(round, tenant.served(round, user))
	}
	return max(round, min(c.served(inTenant, tenant), c.queue.length+1))
}

// waitLocked estimates the wait of a user's job of the given round and position.
// user is nil if it has no jobs.
func (s *Scheduler) waitLocked(class Class, user *flow, round, position int) time.Duration {
	c, config := &s.classes[class], s.gate.config.Load()
	ownCost := c.jobCost
	if user != nil {
		ownCost = cmp.Or(user.jobCost, ownCost)
	}
	work := time.Duration(round-1)*ownCost + time.Duration(position-round)*c.jobCost
	if s.busy == s.slots {
		work += c.longestTurn
	}
	// Another class takes its weight's worth meanwhile, or all that it has if that is less.
	total := work
	for i := range s.classes {
		if other := &s.classes[i]; other != c && (Class(i) != Batch || !s.batchPaused()) {
			share := float64(work) * float64(config.shares[i].Weight) / float64(config.shares[class].Weight)
			total += min(time.Duration(share), time.Duration(other.jobs)*other.jobCost)
		}
	}
	wait := total / time.Duration(s.slots+s.awaySlots)
	for _, r := range config.consumer {
		if r.global() {
			wait = max(wait, time.Duration(position-1)*r.limit.Every)
		} else if r.width() == byUser && len(r.only) == 0 && user != nil && user.held {
			wait = max(wait, time.Duration(round)*r.limit.Every)
		}
	}
	return wait
}

// Place estimates a queued job's position, counted from 1, and how long it will
// wait to begin. Both are 0 once it has begun.
func (j *Job) Place() (position int, wait time.Duration) {
	s := j.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	if j.progress != nil {
		return 0, 0
	}
	c := &s.classes[j.class]
	ahead, _ := slices.BinarySearchFunc(j.user.backlog, j.arrival, byArrival)
	round := ahead + 1
	position = min(c.queuedAhead(j.user.parent, j.user, round), c.queue.length)
	if j.dueAt > 0 {
		// Those who came later with their first job are behind this one.
		position = min(position, max(1, int(int64(j.dueAt-c.started))))
	}
	return position, s.waitLocked(j.class, j.user, round, position)
}
