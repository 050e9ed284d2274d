package admit

import (
	"container/list"
	"sync"
	"time"
)

const (
	// mostBegun bounds the jobs of one class that have begun and not ended, beyond
	// one for each slot, since each keeps a goroutine and a compiled program.
	mostBegun = 256
	// firstJobCost stands in for a job's slot time until one has been measured.
	firstJobCost = 300 * time.Millisecond
)

// Scheduler hands out judge slots, one turn at a time. A queued job is only an
// entry in its user's line, so the size of the backlog costs no time.
type Scheduler struct {
	gate  *Gate
	slots int

	mu      sync.Mutex
	start   func(*Job)
	classes [classCount]slotClass
	busy    int
	memory  int64 // that the running turns may use
	pending map[pendingKey]int
	held    map[*flow]*time.Timer
	// paceAt is when the global bucket has its next token; pacer dispatches then.
	paceAt time.Duration
	pacer  *time.Timer
	// spareAt is when nobody was last seen waiting for a slot.
	spareAt time.Duration

	outposts  []*Outpost // those that offer slots
	awaySlots int
	moving    []*Job
}

type slotClass struct {
	flow
	// Of the jobs that have begun, some are away at an outpost.
	begun, away int
	// queue holds the jobs that have not begun, in order of arrival.
	queue jobList
	// line holds the users who are waiting, by how long since their last turn.
	line list.List
	// The slot time of a recent job, and of its longest turn.
	jobCost, longestTurn time.Duration
	// Totals since the start.
	added, started, finished uint64
	slotTime                 time.Duration
}

func newScheduler(g *Gate, slots int) *Scheduler {
	s := &Scheduler{gate: g, slots: slots, pending: map[pendingKey]int{}, held: map[*flow]*time.Timer{}}
	for i := range s.classes {
		c := &s.classes[i]
		c.group, c.jobCost, c.longestTurn = newGroup(), firstJobCost, firstJobCost
	}
	return s
}

// Consume names the function that is given each queued job when its first turn
// comes; nil stops jobs from starting. start is called with the scheduler locked,
// so it must only hand the job to another goroutine, which in the end closes it.
func (s *Scheduler) Consume(start func(*Job)) {
	s.locked(func(time.Duration) { s.start = start })
}

// locked makes a change, and then hands out whatever it has made possible.
func (s *Scheduler) locked(change func(now time.Duration)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.gate.now()
	change(now)
	s.dispatchLocked(now)
}

// reconsider forgets what the rules said, as they or the overload state have changed.
func (s *Scheduler) reconsider() {
	s.locked(func(now time.Duration) {
		s.paceAt = 0
		for user := range s.held {
			s.unholdLocked(now, user)
		}
	})
}

func (s *Scheduler) sweep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.classes {
		s.classes[i].forgetIdle()
	}
}

func (s *Scheduler) dispatchLocked(now time.Duration) {
	defer s.dispatchAwayLocked(now)
	for s.busy < s.slots {
		class, user := s.nextLocked(now)
		switch {
		case user == nil:
			return
		case len(user.ready) == 0:
			s.startLocked(now, class, user, nil)
		case !s.fitsLocked(user.ready[0].wants):
			// Nobody overtakes, or a large turn might never find room.
			return
		default:
			j := user.ready[0]
			user.ready[0], user.ready = nil, user.ready[1:]
			s.grantLocked(now, j, j.wants, nil)
			j.wake <- struct{}{}
		}
	}
}

// fitsLocked admits by memory. A turn that would never fit runs alone.
func (s *Scheduler) fitsLocked(memory int64) bool {
	return s.memory == 0 || s.memory+memory <= int64(s.gate.config.Load().Limits.JudgeMemoryMB)*mebibyte
}

func (s *Scheduler) batchPaused() bool {
	return s.gate.condition.Load().pausesBatch() && s.gate.config.Load().Mode != Observe
}

func (s *Scheduler) mayStartLocked(now time.Duration) bool {
	return s.start != nil && !s.gate.config.Load().Paused && now >= s.paceAt
}

// nextLocked finds whose turn it is on this machine.
func (s *Scheduler) nextLocked(now time.Duration) (class *slotClass, user *flow) {
	mayStart := s.mayStartLocked(now)
	return s.leastServedLocked(func(c *slotClass) *flow {
		next := c.next(mayStart && c.begun-c.away < s.slots+mostBegun)
		if next != nil && s.hoardsLocked(c, next) {
			return c.next(false)
		}
		return next
	})
}

// leastServedLocked picks a user, in the class that has used least for its weight.
func (s *Scheduler) leastServedLocked(pick func(*slotClass) *flow) (class *slotClass, user *flow) {
	c := s.gate.config.Load()
	var least time.Duration
	for i := range s.classes {
		candidate := &s.classes[i]
		if candidate.jobs == 0 || Class(i) == Batch && s.batchPaused() {
			continue
		}
		rank := candidate.used + time.Duration(candidate.turns)*candidate.lastTurn/time.Duration(c.shares[i].Weight)
		if class != nil && rank >= least {
			continue
		}
		if next := pick(candidate); next != nil {
			class, user, least = candidate, next, rank
		}
	}
	return class, user
}

// startLocked begins a user's oldest job, if the rules at the consumer allow it.
func (s *Scheduler) startLocked(now time.Duration, class *slotClass, user *flow, at *Outpost) {
	j := user.backlog[0]
	if wait, global := s.paceLocked(now, j); global {
		s.paceAt = now + wait
		if s.pacer != nil {
			s.pacer.Stop()
		}
		s.pacer = time.AfterFunc(wait, func() { s.locked(func(time.Duration) { s.paceAt = 0 }) })
		return
	} else if wait > 0 {
		user.held = true
		s.held[user] = time.AfterFunc(wait, func() { s.locked(func(now time.Duration) { s.unholdLocked(now, user) }) })
		class.refresh(now, user)
		return
	}
	user.backlog[0], user.backlog = nil, user.backlog[1:]
	class.queue.remove(j)
	class.begun++
	class.started++
	j.progress = &progress{wake: make(chan struct{}, 1), paced: true, unused: at == nil}
	s.grantLocked(now, j, 0, at)
	if j.local != nil {
		j.local(j)
		return
	}
	s.start(j)
}

// paceLocked spends the job's tokens at the consumer, or says how long they will
// take and whether that holds for every job.
func (s *Scheduler) paceLocked(now time.Duration, j *Job) (wait time.Duration, global bool) {
	c := s.gate.config.Load()
	who := Subject{User: j.user.name, Role: j.user.role, Tenant: j.user.parent.name, Problem: j.problem}
	rules := c.consumer
	for len(rules) > 0 && !rules[0].global() && (who.Role == ServiceRole || j.class == Batch) {
		rules = rules[1:]
	}
	if !c.enforces(who.User) {
		return 0, false
	}
	// Only home schedules, so its own buckets hold the whole pace, and the lock never waits for a shared one.
	quota, ok := s.gate.quotas.spend(now, rules, &who, 0, false)
	if ok {
		return 0, false
	}
	return quota.Reset, quota.rule.global() && c.Mode == Enforce
}

func (s *Scheduler) unholdLocked(now time.Duration, user *flow) {
	if timer := s.held[user]; timer != nil {
		timer.Stop()
		delete(s.held, user)
		user.held = false
		if len(user.backlog) > 0 {
			s.classes[user.backlog[0].class].refresh(now, user)
		}
	}
}

// grantLocked gives a job its own turn, at an outpost or else here.
func (s *Scheduler) grantLocked(now time.Duration, j *Job, memory int64, at *Outpost) {
	class := &s.classes[j.class]
	// A class that is not waiting keeps up with the one that is served: its share
	// is lent, not saved.
	for i := range s.classes {
		if other := &s.classes[i]; other.line.Len() == 0 || Class(i) == Batch && s.batchPaused() {
			other.used = max(other.used, class.used)
		}
	}
	j.own = s.beginTurnLocked(now, j, memory, at)
}

func (s *Scheduler) beginTurnLocked(now time.Duration, j *Job, memory int64, at *Outpost) *turn {
	class, user := &s.classes[j.class], j.user
	if at == nil {
		s.busy++
	} else {
		at.busy++
		class.away++
	}
	s.memory += memory
	user.beginTurn()
	if user.inLine != nil {
		user.since = now
		class.line.MoveToBack(user.inLine)
	}
	class.refresh(now, user)
	return &turn{began: now, memory: memory, outpost: at}
}

// endTurnLocked bills the CPU time used, but at least half of the time for which
// the slot was held, or a program that sleeps would have it for nothing. In overload
// it is a quarter: programs then wait for a core, and compilers more than others.
func (s *Scheduler) endTurnLocked(now time.Duration, j *Job, t *turn) {
	class, held := &s.classes[j.class], max(0, now-t.began)
	if t.outpost == nil {
		s.busy--
		j.longestTurn = max(j.longestTurn, held)
	} else {
		t.outpost.release(j)
		class.away--
	}
	s.memory -= t.memory
	class.slotTime += held
	j.slotTime += held
	if s.gate.condition.Load().state == Normal {
		j.leastBill += held / 2
	} else {
		j.leastBill += held / 4
	}
	cost := max(j.cpu, j.leastBill) - j.billed
	j.billed += cost
	class.used += cost / time.Duration(s.gate.config.Load().shares[j.class].Weight)
	j.user.parent.recent += cost
	j.user.endTurn(cost)
	class.refresh(now, j.user)
}

// refresh keeps a changed user's place in the tree and in the line.
func (c *slotClass) refresh(now time.Duration, user *flow) {
	user.refresh()
	switch waits := user.waits(toResume) || user.waits(toStart); {
	case waits && user.inLine == nil:
		user.since, user.inLine = now, c.line.PushBack(user)
	case !waits && user.inLine != nil:
		c.line.Remove(user.inLine)
		user.inLine = nil
	}
}

// longestTurnWait is the longest that a user has gone without a turn while every
// slot was taken. One user's long backlog does not make it long.
func (s *Scheduler) longestTurnWait(now time.Duration) (longest time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A free slot counts as taken when the next turn has no room in memory.
	if _, next := s.nextLocked(now); next == nil {
		s.spareAt = now
	}
	for _, class := range []Class{Critical, Interactive} {
		if front := s.classes[class].line.Front(); front != nil {
			user, _ := front.Value.(*flow)
			longest = max(longest, now-max(user.since, s.spareAt))
		}
	}
	return longest
}
