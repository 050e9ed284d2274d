package admit

import (
	"maps"
	"time"
)

// Stats is everything that a Gate measures, at one moment. Counts are since its start.
type Stats struct {
	Time  time.Time
	State State
	// Cause is the signal behind an overload, and Open the stage of admission, up to 1.
	Cause      string
	Open       float64
	InOverload time.Duration
	StepBacks  uint64
	Signals    []Signal
	Faults     map[string]string
	// Shared is nil on a single node.
	Shared *SharedHealth

	Operations []OperationStats
	// Refusing is the time spent on deciding refusals that did not wait.
	Refusing  time.Duration
	Resources []ResourceStats
	Classes   [classCount]ClassStats

	Slots, SlotsBusy int
}

// OperationStats counts the requests of one route in one class.
type OperationStats struct {
	Route   string
	Class   Class
	Events  [eventCount]uint64
	Refused [len(Reasons)]uint64
	// Latency covers useful completions, up to the start of any long poll.
	Latency Histogram
}

// ResourceStats is the use of one pool.
type ResourceStats struct {
	Name    string `json:"name"`
	Used    int    `json:"used"`
	Limit   int    `json:"limit"`
	Waiting int    `json:"waiting"`
}

// ClassStats is the work of one class.
type ClassStats struct {
	// InFlight and Reserve are request permits, and OldestWaiter waits for any permit.
	InFlight, Reserve int
	OldestWaiter      time.Duration

	// Backlog jobs have not begun, and Judging ones have.
	Backlog, Judging int
	OldestQueued     time.Duration
	Added, Finished  uint64
	// JobCost is the slot time of a recent job, and SlotTime that of all.
	JobCost, SlotTime time.Duration
	// ToVerdict is the time from a submission's acceptance to its result.
	ToVerdict Histogram
	// Fairness is Jain's index of the recent time of the tenants that have work waiting.
	Fairness float64
}

// Stats reads the Gate.
func (g *Gate) Stats() Stats {
	c := g.condition.Load()
	s := Stats{Time: g.clock(), State: c.state, Cause: c.cause, Open: c.open, Refusing: time.Duration(g.tallies.refusing.Load())}
	now := g.steady(s.Time)
	g.mu.Lock()
	s.InOverload, s.StepBacks, s.Signals, s.Faults = g.governor.spent, g.governor.stepBacks, g.sensor.signals, maps.Clone(g.faults)
	g.mu.Unlock()
	for key, t := range g.tallies.all() {
		op := OperationStats{Route: key.route, Class: key.class, Latency: t.latency.read()}
		load(op.Events[:], t.events[:])
		load(op.Refused[:], t.refused[:])
		s.Operations = append(s.Operations, op)
	}
	for _, p := range g.pools {
		p.report(now, &s)
	}
	g.scheduler.report(now, &s)
	if g.quotas.shared != nil {
		s.Shared = new(g.quotas.shared.Health())
	}
	return s
}

func (p *pool) report(now time.Duration, s *Stats) {
	p.mu.Lock()
	defer p.mu.Unlock()
	resource := ResourceStats{Name: p.resource.String(), Used: p.used, Limit: p.limit}
	for i := range p.classes {
		c, out := &p.classes[i], &s.Classes[i]
		out.OldestWaiter = max(out.OldestWaiter, c.oldest(now))
		resource.Waiting += c.waiters
		if p.resource == Requests {
			out.InFlight, out.Reserve = c.used, c.reserve
		}
	}
	s.Resources = append(s.Resources, resource)
}

func (s *Scheduler) report(now time.Duration, stats *Stats) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats.Slots, stats.SlotsBusy = s.slots, s.busy
	stats.Resources = append(stats.Resources,
		ResourceStats{Name: "slots", Used: s.busy, Limit: s.slots},
		ResourceStats{Name: "judge-memory", Used: int(s.memory / mebibyte), Limit: s.gate.config.Load().Limits.JudgeMemoryMB},
	)
	for i := range s.classes {
		c, out := &s.classes[i], &stats.Classes[i]
		out.Backlog, out.Judging, out.Added, out.Finished = c.queue.length, c.begun, c.added, c.finished
		out.JobCost, out.SlotTime, out.Fairness = c.jobCost, c.slotTime, c.fairness()
		out.ToVerdict = s.gate.tallies.verdicts[i].read()
		if c.queue.first != nil {
			out.OldestQueued = now - c.queue.first.since
		}
	}
}

func (c *slotClass) fairness() float64 {
	var n, sum, squares float64
	for _, tenant := range c.children {
		if tenant.waits(toResume) || tenant.waits(toStart) {
			used := tenant.recent.Seconds()
			n, sum, squares = n+1, sum+used, squares+used*used
		}
	}
	if squares == 0 {
		return 1
	}
	return sum * sum / (n * squares)
}

// TenantStats is one tenant's judging in one class.
type TenantStats struct {
	Name string
	// Waiting says that it has work which wants a slot.
	Waiting bool
	// CPU starts from 0 again once the tenant has been idle.
	CPU time.Duration
}

// Tenants lists those that have had work in a class lately.
func (s *Scheduler) Tenants(class Class) (tenants []TenantStats) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, t := range s.classes[class].children {
		tenants = append(tenants, TenantStats{name, t.waits(toResume) || t.waits(toStart), t.cpu})
	}
	return tenants
}
