package admit

import (
	"context"
	"time"
)

// Enter admits a request or refuses it: quota first, then capacity. It may wait
// for a permit, but no longer than the request's class and deadline allow. A
// refused request has spent nothing.
func (g *Gate) Enter(ctx context.Context, r Request) (*Ticket, *Refusal) {
	now, c := g.now(), g.config.Load()
	tally := g.tallies.of(r.Route, r.Class)
	if r.Retry {
		tally.count(Retried)
	}
	// This stays on the stack until the quota is passed, to keep a 429 cheap.
	draft := admission{gate: g, request: r, config: c, tally: tally, arrived: now, enforced: c.enforces(r.caller())}
	refusal := draft.checkDeadline(now)
	if refusal == nil {
		refusal = draft.spend(now)
	}
	if refusal != nil {
		return nil, draft.refuse(now, refusal)
	}
	t := &Ticket{admission: draft}
	if refusal = t.checkCapacity(ctx, now); refusal != nil {
		t.refund(now)
		t.releaseAll(g.now())
		return nil, t.refuse(now, refusal)
	}
	tally.count(Admitted)
	return t, nil
}

// enforce lets a refusal stand or, if the caller is only observed, notes it and gives nil.
func (a *admission) enforce(now time.Duration, refusal *Refusal) *Refusal {
	if refusal == nil || a.enforced {
		return refusal
	}
	a.tally.count(Excused)
	a.gate.limited.note(now, &a.request.Subject, refusal, false)
	return nil
}

// refuse records a refusal that stands. began is when the work of deciding began.
func (a *admission) refuse(began time.Duration, refusal *Refusal) *Refusal {
	a.tally.refuse(refusal.Reason)
	a.gate.limited.note(began, &a.request.Subject, refusal, true)
	noRoom := refusal.Reason == Busy || refusal.Reason == LowDisk || refusal.Reason == Expired && refusal.Rule != statedDeadline
	if class := a.request.Class; noRoom && (class == Critical || class == SignIn) {
		a.tally.count(Missed)
	}
	if refusal.Reason != Expired && !a.queued {
		a.gate.tallies.refusing.Add(int64(max(0, a.gate.now()-began)))
	}
	return refusal
}

// statedDeadline is the Rule of a request that had expired when it arrived.
const statedDeadline = "deadline"

func (a *admission) checkDeadline(now time.Duration) *Refusal {
	if a.startBy(now, time.Hour) > now {
		return nil
	}
	return a.enforce(now, unavailable(Expired, statedDeadline, 0))
}

// startBy is the earlier of the caller's own deadline and now plus patience.
func (a *admission) startBy(now, patience time.Duration) time.Duration {
	if a.request.Deadline.IsZero() {
		return now + patience
	}
	return min(now+patience, a.gate.steady(a.request.Deadline))
}

// rules leaves out signing in, where all that is known of a caller is an address
// that a whole room shares. CheckPassword has rules of its own.
func (a *admission) rules() []*rule {
	if r := &a.request; r.Class == Control || r.Class == SignIn || r.Role == ServiceRole {
		return nil
	}
	return a.config.door[a.request.Kind]
}

func (a *admission) spend(now time.Duration) *Refusal {
	if a.spent = a.request.Prepaid; a.spent {
		return nil
	}
	quota, ok := a.gate.spendAll(now, a.rules(), &a.request.Subject, 0, &a.tab)
	if !ok {
		return a.enforce(now, overQuota(quota))
	}
	a.Quota, a.spent = quota, true
	return nil
}

func (a *admission) refund(now time.Duration) {
	if a.spent && !a.request.Prepaid {
		a.gate.quotas.refund(now, a.rules(), &a.request.Subject, 0)
	}
	a.gate.quotas.giveBack(now, &a.tab, 0)
	a.spent = false
}

func (t *Ticket) checkCapacity(ctx context.Context, now time.Duration) *Refusal {
	r, state := &t.request, t.gate.condition.Load()
	if refusal := state.lacks(r); refusal != nil {
		return refusal
	}
	if refusal := t.enforce(now, t.gate.sheds(r, state)); refusal != nil {
		return refusal
	}
	if r.Kind == Submit || r.Kind == Run {
		if refusal := t.gate.scheduler.reserve(now, t, state.open); refusal != nil {
			return refusal
		}
	}
	// The bulkhead comes first: those who wait for it hold no request permit, so
	// a slow disk cannot take every permit from the readers.
	var refusal *Refusal
	if r.Needs != Requests {
		if t.needed, refusal = t.acquire(ctx, now, r.Needs, t.claim(now, r.Needs, r.Cost)); refusal != nil {
			return refusal
		}
		now = t.needed.since
	}
	// Work is not shed at the store, so this is the place to see that it will get there.
	if (r.Kind == Submit || r.Kind == Write) && r.Needs != Writes && r.Class != Control {
		if refusal := t.enforce(now, t.gate.pools[Writes].foresee(now, t.claim(now, Writes, 1))); refusal != nil {
			return refusal
		}
	}
	t.entry, refusal = t.acquire(ctx, now, Requests, t.claim(now, Requests, 1))
	if t.queued {
		t.tally.count(Queued)
	}
	return refusal
}

// patience is the least that work waits at a bulkhead whose permits are held for long.
var patience = [resourceCount]time.Duration{
	Hashing: 10 * time.Second,
	Uploads: 30 * time.Second,
	Views:   time.Second,
	Jobs:    time.Minute,
}

func (c *config) longestWait(class Class, r Resource) time.Duration {
	return max(c.shares[class].Wait, patience[r])
}

func (a *admission) claim(now time.Duration, r Resource, cost int) claim {
	wait := a.config.longestWait(a.request.Class, r)
	if r == Views && a.request.Class == Interactive && a.gate.Degraded() {
		wait = a.config.shares[Interactive].Wait / 2 // the other half is for computing it
	}
	return claim{
		class: a.request.Class, cost: cost, lenient: !a.enforced,
		caller: fold(0, a.request.caller()), signedIn: a.request.User != "",
		deadline: a.startBy(now, wait),
	}
}

func (a *admission) acquire(ctx context.Context, now time.Duration, r Resource, want claim) (permit, *Refusal) {
	got, refusal := a.gate.pools[r].acquire(ctx, now, want)
	if got.excused {
		_ = a.enforce(now, unavailable(Busy, r.String(), 0))
	}
	a.queued = a.queued || got.queued
	return got, refusal
}

// lacks refuses what the machine has no room for. It holds in every mode.
func (c *condition) lacks(r *Request) *Refusal {
	switch {
	case c.lowDisk && (r.Kind == Submit || r.Needs == Uploads):
		return unavailable(LowDisk, "free_disk_mb", longestRetry/2)
	case c.lowMemory && r.Class.sheddable() && r.Kind != View:
		return unavailable(LowMemory, "free_memory_mb", c.calmIn)
	}
	return nil
}

// sheds refuses the work that gives way under overload.
func (g *Gate) sheds(r *Request, c *condition) *Refusal {
	if r.Class == Batch && c.pausesBatch() {
		return unavailable(Overloaded, c.cause, c.calmIn)
	}
	return g.shedForLag(r, c)
}
