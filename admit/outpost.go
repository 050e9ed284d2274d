package admit

import (
	"context"
	"slices"
	"time"
)

// lookAhead is how many tenants, and users of each, are searched for a job that an outpost takes.
const lookAhead = 16

// Needs is what a job asks of another machine.
type Needs struct {
	// Language is empty if the job may turn out to be in any.
	Language string
	// Graded work counts in a contest or for homework.
	Graded bool
}

// Outpost is the slots of another machine. It is given whole jobs, in the same order
// and at the same pace as this machine's slots, and each is billed as one long turn.
type Outpost struct {
	Name string

	scheduler   *Scheduler
	slots, busy int
	accepts     func(Needs) bool
	moved       *Job // that has its turn here, if one has
}

// NewOutpost adds a machine that has no slots until it offers some.
func (s *Scheduler) NewOutpost(name string) *Outpost { return &Outpost{Name: name, scheduler: s} }

// Offer says how many jobs the outpost takes at once, and which. accepts is called
// with the scheduler locked. An outpost that offers no slots need not be closed.
func (o *Outpost) Offer(slots int, accepts func(Needs) bool) {
	s := o.scheduler
	s.locked(func(time.Duration) {
		s.outposts = slices.DeleteFunc(s.outposts, func(other *Outpost) bool { return other == o })
		s.awaySlots += slots - o.slots
		if o.slots, o.accepts = slots, accepts; slots > 0 {
			s.outposts = append(s.outposts, o)
		}
	})
}

// Slots counts the slots of this machine and of its outposts.
func (s *Scheduler) Slots() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.slots + s.awaySlots
}

// Outpost is where the job's current turn is, or nil for this machine.
func (j *Job) Outpost() *Outpost {
	j.scheduler.mu.Lock()
	defer j.scheduler.mu.Unlock()
	if j.own == nil {
		return nil
	}
	return j.own.outpost
}

// Move ends the current turn and waits, ahead of all queued jobs, for a slot at an
// outpost. The job is left without a turn if none would take it, or if ctx ends.
// Jobs that move never share an outpost, in case one of them is why the last one died.
func (j *Job) Move(ctx context.Context) {
	s := j.scheduler
	s.locked(func(now time.Duration) {
		j.releaseLocked(now)
		s.moving = append(s.moving, j)
	})
	select {
	case <-j.wake:
	case <-ctx.Done():
		s.locked(func(now time.Duration) {
			s.moving = slices.DeleteFunc(s.moving, func(other *Job) bool { return other == j })
			select {
			case <-j.wake:
				j.releaseLocked(now)
			default:
			}
		})
	}
}

func (s *Scheduler) dispatchAwayLocked(now time.Duration) {
	s.moving = slices.DeleteFunc(s.moving, func(j *Job) bool {
		if o := s.outpostForLocked(j); o != nil {
			o.moved = j
			s.grantLocked(now, j, 0, o)
		} else if slices.ContainsFunc(s.outposts, j.suits) {
			return false
		}
		j.wake <- struct{}{}
		return true
	})
	for slices.ContainsFunc(s.outposts, (*Outpost).hasRoom) && s.mayStartLocked(now) {
		class, user := s.leastServedLocked(func(c *slotClass) *flow {
			if c.begun-c.away >= s.slots+mostBegun {
				return nil // what outposts give back piles up here
			}
			return c.firstToStart(func(user *flow) bool { return s.outpostForLocked(user.backlog[0]) != nil })
		})
		if user == nil {
			return
		}
		s.startLocked(now, class, user, s.outpostForLocked(user.backlog[0]))
	}
}

func (o *Outpost) release(j *Job) {
	if o.busy--; o.moved == j {
		o.moved = nil
	}
}

func (o *Outpost) hasRoom() bool { return o.busy < o.slots }

func (j *Job) suits(o *Outpost) bool { return j.needs != nil && o.accepts(*j.needs) }

// outpostForLocked finds the least loaded outpost that can take a job now.
func (s *Scheduler) outpostForLocked(j *Job) (best *Outpost) {
	moves := j.progress != nil
	for _, o := range s.outposts {
		if o.hasRoom() && (!moves || o.moved == nil) && (best == nil || o.busy*best.slots < best.busy*o.slots) && j.suits(o) {
			best = o
		}
	}
	return best
}

// firstToStart is the user whose turn it is to start a job or, if that one does not
// fit, one from near the top of the heaps.
func (f *flow) firstToStart(fits func(user *flow) bool) *flow {
	if f.group == nil {
		if fits(f) {
			return f
		}
		return nil
	}
	waiting := f.waiting[toStart].flows
	for _, child := range waiting[:min(len(waiting), lookAhead)] {
		if user := child.firstToStart(fits); user != nil {
			return user
		}
	}
	return nil
}

// hoardsLocked reports whether starting a user's job here would keep it from the outposts:
// a job that has begun cannot move, and taking turns would in time begin the whole
// backlog. A quiet user still need not wait for flooders' jobs to end.
func (s *Scheduler) hoardsLocked(c *slotClass, user *flow) bool {
	const fewWaiting = 2
	return len(user.ready) == 0 && c.begun-c.away > s.slots && slices.ContainsFunc(s.outposts, user.backlog[0].suits) &&
		(!user.quiet() || user.parent.quietWaiting > fewWaiting)
}
