package admit

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Job is one submission, custom run or import, as the Scheduler sees it. Once it
// has begun, its methods are the judge's Turns.
type Job struct {
	// ID is the caller's own name for a queued job.
	ID uint64

	scheduler *Scheduler
	user      *flow
	problem   string
	needs     *Needs // nil if it must stay on this machine
	class     Class
	since     time.Duration
	// arrival numbers the class's jobs. dueAt is the count of started jobs at
	// which this one was first expected to start, if it had none of its user's ahead.
	arrival, dueAt uint64
	earlier, later *Job       // in the class's queue
	local          func(*Job) // starts it, if AddLocal queued it
	*progress                 // nil until it begins
}

// progress is what a job needs only once it has begun.
type progress struct {
	wake  chan struct{}
	wants int64 // memory, for the turn that it awaits
	own   *turn
	// unused marks the turn that came with the start, before anything has run in it.
	unused        bool
	paced, closed bool
	// ticket is the request that is waiting for this job, if one is.
	ticket                 *Ticket
	cpu, leastBill, billed time.Duration
	slotTime, longestTurn  time.Duration
}

type turn struct {
	began   time.Duration
	memory  int64
	outpost *Outpost // nil on this machine
}

// Add queues acknowledged work, which is never refused. It takes over the place
// that the request behind ctx has reserved. since is when the work was accepted.
func (s *Scheduler) Add(ctx context.Context, id uint64, class Class, who Subject, since time.Time) *Job {
	return s.AddPortable(ctx, id, class, who, since, nil)
}

// AddPortable is Add for work that an Outpost may take, unless needs is nil.
func (s *Scheduler) AddPortable(ctx context.Context, id uint64, class Class, who Subject, since time.Time, needs *Needs) *Job {
	return s.enqueue(ctx, &Job{ID: id, scheduler: s, class: class, problem: who.Problem, needs: needs}, who, since)
}

func (s *Scheduler) enqueue(ctx context.Context, j *Job, who Subject, since time.Time) *Job {
	place := takePlace(ctx)
	s.locked(func(now time.Duration) {
		j.since = now
		if !since.IsZero() {
			j.since -= max(0, s.gate.clock().Sub(since))
		}
		c := s.joinLocked(j, who, place)
		j.user.backlog = append(j.user.backlog, j)
		if j.user.jobs == 1 {
			j.dueAt = c.started + uint64(c.queuedAhead(j.user.parent, j.user, 1))
		}
		c.queue.push(j)
		c.refresh(now, j.user)
	})
	return j
}

// Begin gives turns to work whose caller is waiting for it, in the class of the
// request behind ctx. It goes ahead of its user's own backlog. Close it when done.
func (s *Scheduler) Begin(ctx context.Context) *Job {
	t := s.gate.ticket(ctx)
	r := &t.request
	j := &Job{scheduler: s, class: r.Class, progress: &progress{wake: make(chan struct{}, 1), paced: r.Kind != Run, ticket: t}}
	if r.Class == Control {
		j.class = Interactive
	}
	who := Subject{User: strings.Clone(r.User), Role: strings.Clone(r.Role), Tenant: strings.Clone(r.Tenant)}
	j.problem = r.Problem
	place := takePlace(ctx)
	s.locked(func(time.Duration) { s.joinLocked(j, who, place).begun++ })
	return j
}

// BeginBatch gives turns to background work that no request waits for. Close it when done.
func (s *Scheduler) BeginBatch(who Subject) *Job {
	ticket := s.gate.ticket(context.Background())
	j := &Job{scheduler: s, class: Batch, progress: &progress{wake: make(chan struct{}, 1), paced: true, ticket: ticket}}
	s.locked(func(time.Duration) { s.joinLocked(j, who, nil).begun++ })
	return j
}

func (s *Scheduler) joinLocked(j *Job, who Subject, place *pendingKey) *slotClass {
	c := &s.classes[j.class]
	c.added++
	j.arrival, j.user = c.added, c.child(who.Tenant).child(who.User)
	j.user.role = who.Role
	j.user.addJob()
	s.pending[pendingOf(j.class, who.User)]++
	if place != nil {
		s.unreserveLocked(*place)
	}
	return c
}

// Take ends the current turn, if there is one, and waits for the next. A custom
// run that cannot have its first turn in time gets a *Refusal.
func (j *Job) Take(ctx context.Context, memory int64) error {
	if err := ctx.Err(); err != nil {
		j.Release()
		return err
	}
	if j.paced {
		return j.take(ctx, memory)
	}
	t, g := j.ticket, j.scheduler.gate
	first := ctx
	if t.enforced {
		var cancel context.CancelFunc
		// Twice the bound on the expected wait, since that is only an estimate.
		first, cancel = context.WithTimeout(ctx, t.startBy(t.arrived, 2*t.config.MaxRunWait)-g.now())
		defer cancel()
	}
	err := j.pace(first)
	if err == nil {
		err = j.take(first, memory)
	}
	if err != nil && ctx.Err() == nil {
		return t.refuse(g.now(), unavailable(Expired, "slots", 0))
	}
	return err
}

// pace waits for the tokens that queued jobs get before they start.
func (j *Job) pace(ctx context.Context) error {
	for ctx.Err() == nil {
		var wait time.Duration
		j.scheduler.locked(func(now time.Duration) { wait, _ = j.scheduler.paceLocked(now, j) })
		if j.paced = wait == 0; j.paced {
			return nil
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (j *Job) take(ctx context.Context, memory int64) error {
	s := j.scheduler
	s.locked(func(now time.Duration) {
		if j.own != nil && j.unused && s.fitsLocked(memory) {
			j.own.memory, j.unused = memory, false
			s.memory += memory
			j.wake <- struct{}{}
			return
		}
		j.releaseLocked(now)
		j.wants = memory
		// The oldest goes first, so that a user's jobs end one by one and not all late.
		at, _ := slices.BinarySearchFunc(j.user.ready, j.arrival, byArrival)
		j.user.ready = slices.Insert(j.user.ready, at, j)
		s.classes[j.class].refresh(now, j.user)
	})
	select {
	case <-j.wake:
		return nil
	case <-ctx.Done():
	}
	s.locked(func(now time.Duration) {
		select {
		case <-j.wake:
			j.releaseLocked(now)
		default:
			j.user.ready = slices.DeleteFunc(j.user.ready, func(other *Job) bool { return other == j })
			s.classes[j.class].refresh(now, j.user)
		}
	})
	return ctx.Err()
}

func byArrival(j *Job, arrival uint64) int { return int(int64(j.arrival - arrival)) }

// Release ends the current turn, if there is one.
func (j *Job) Release() { j.scheduler.locked(j.releaseLocked) }

func (j *Job) releaseLocked(now time.Duration) {
	if j.own != nil {
		j.scheduler.endTurnLocked(now, j, j.own)
		j.own, j.unused = nil, false
	}
}

// Borrow lends a further slot for one turn, if nobody is waiting for it. Give it
// back before Close.
func (j *Job) Borrow(memory int64) (giveBack func(), ok bool) {
	s := j.scheduler
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.gate.now()
	if s.busy >= s.slots || !s.fitsLocked(memory) || j.class == Batch && s.batchPaused() {
		return nil, false
	}
	if _, waiting := s.nextLocked(now); waiting != nil {
		return nil, false
	}
	t := s.beginTurnLocked(now, j, memory, nil)
	return func() { s.locked(func(now time.Duration) { s.endTurnLocked(now, j, t) }) }, true
}

// Charge reports CPU time that a turn used.
func (j *Job) Charge(cpu time.Duration) {
	j.scheduler.mu.Lock()
	defer j.scheduler.mu.Unlock()
	j.cpu += cpu
	j.user.parent.cpu += cpu
}

// Close ends a job that has begun. Only the first call counts.
func (j *Job) Close() {
	s := j.scheduler
	s.locked(func(now time.Duration) {
		if j.closed {
			return
		}
		j.closed = true
		j.releaseLocked(now)
		c := &s.classes[j.class]
		c.begun--
		c.finished++
		c.jobCost, j.user.jobCost = smooth(c.jobCost, j.slotTime), smooth(j.user.jobCost, j.slotTime)
		if j.longestTurn > 0 || j.needs == nil {
			c.longestTurn = smooth(c.longestTurn, j.longestTurn)
		}
		if j.ticket == nil {
			s.gate.tallies.verdicts[j.class].observe(now - j.since)
		}
		s.unreserveLocked(pendingOf(j.class, j.user.name))
		j.user.removeJob()
		c.refresh(now, j.user)
	})
}

// jobList links jobs through their own fields, which costs no further memory.
type jobList struct {
	first, last *Job
	length      int
}

func (l *jobList) push(j *Job) {
	if j.earlier = l.last; l.last == nil {
		l.first = j
	} else {
		l.last.later = j
	}
	l.last = j
	l.length++
}

func (l *jobList) remove(j *Job) {
	if j.earlier == nil {
		l.first = j.later
	} else {
		j.earlier.later = j.later
	}
	if j.later == nil {
		l.last = j.earlier
	} else {
		j.later.earlier = j.earlier
	}
	j.earlier, j.later = nil, nil
	l.length--
}
