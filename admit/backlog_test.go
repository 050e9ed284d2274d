package admit

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// queue admits a submission and adds it to the backlog.
func (r *rig) queue(request Request) *Job {
	r.t.Helper()
	request.Kind = Submit
	ctx, ticket := r.enter(request)
	defer ticket.Done(true)
	return r.scheduler.Add(ctx, 0, request.Class, request.Subject, time.Now())
}

func TestThePendingCount(t *testing.T) {
	withRig(t, Settings{Rules: noQuotas()}, func(t *testing.T, r *rig) {
		for range 19 {
			r.queue(by("ann", Submit))
		}
		_, uncommitted := r.enter(by("ann", Submit))
		r.refuses(by("ann", Submit), TooManyPending, "max_pending")
		uncommitted.Done(false)
		r.queue(by("ann", Submit))
		r.refuses(by("ann", Run), TooManyPending, "max_pending")
		for range 20 {
			r.queue(in(Critical, by("ann", Submit)))
		}
		r.refuses(in(Critical, by("ann", Submit)), TooManyPending, "max_pending")
	})
}

func TestAFloodersBacklogTurnsAwayOnlyTheFlooder(t *testing.T) {
	withRig(t, Settings{MaxWait: time.Minute}, func(t *testing.T, r *rig) {
		bulk := by("grader", Submit)
		bulk.Role = ServiceRole
		var last *Job
		for r.try(bulk) == nil {
			last = r.queue(bulk)
		}
		r.refuses(bulk, WaitTooLong, "max_wait")
		equal(t, "the flooder's place", fmt.Sprint(last.Place()), "401 1m0s")
		equal(t, "a newcomer's place", fmt.Sprint(r.queue(by("ann", Submit)).Place()), "1 0s")
	})
}

func TestTheExpectedWaitComesTrue(t *testing.T) {
	err := simulate(t, &roomy, 2, func(w *world) error {
		w.flood(3, by("warm-up", Submit), ordinary)
		for i := range 90 {
			w.submit(named("u", i), ordinary)
		}
		time.Sleep(5 * time.Second)
		probe := w.submit(by("probe", Submit), ordinary)
		job := w.scheduler.classes[Interactive].queue.last
		for i := range 20 {
			w.submit(named("later", i), ordinary)
		}
		for range 3 {
			position, wait := job.Place()
			defer func(at time.Time) {
				if actual := probe.began.Sub(at); (wait - actual).Abs() > actual/10+400*ms {
					t.Errorf("at position %d, expected %v and waited %v", position, wait, actual)
				}
			}(time.Now())
			time.Sleep(4 * time.Second)
		}
		probe.latency()
		return nil
	})
	equal(t, "error", err, nil)
}

func TestARuleAtTheConsumerHoldsBackOnlyItsKey(t *testing.T) {
	s := Settings{Rules: map[string]Rule{"judging": {Rate: 1, At: "consumer"}}}
	err := simulate(t, &s, 2, func(w *world) error {
		quick := turns(ms, 0, 0)
		w.flood(9, by("ann", Submit), quick)
		last := w.submit(by("ann", Submit), quick)
		if bob := w.submit(by("bob", Submit), quick); bob.latency() != ms || last.latency() != 9*time.Second+ms {
			return fmt.Errorf("bob took %v, and ann's last %v", bob.latency(), last.latency())
		}
		return nil
	})
	equal(t, "error", err, nil)
}

func TestOnlyIdleSlotsAreLent(t *testing.T) {
	withRig(t, Settings{}, func(t *testing.T, r *rig) {
		begin := func(user string) *Job {
			ctx, _ := r.enter(by(user, Run))
			return r.scheduler.Begin(ctx)
		}
		ann, bob := begin("ann"), begin("bob")
		equal(t, "Take", ann.Take(t.Context(), 0), nil)
		giveBack, ok := ann.Borrow(0)
		equal(t, "an idle slot", ok, true)
		go func() { _ = bob.Take(t.Context(), 0) }()
		synctest.Wait()
		giveBack()
		_, ok = ann.Borrow(0)
		equal(t, "a slot that bob was waiting for", ok, false)
	})
}

func TestACustomRunExpiresOrLeavesWithItsCaller(t *testing.T) {
	withRig(t, Settings{}, func(t *testing.T, r *rig) {
		for range 2 {
			equal(t, "Take", r.scheduler.Begin(t.Context()).Take(t.Context(), 0), nil)
		}
		hurried := by("ann", Run)
		hurried.Deadline = time.Now().Add(10 * ms)
		r.refuses(hurried, WaitTooLong, "max_run_wait")
		hurried.Deadline = time.Now().Add(time.Second)
		ctx, _ := r.enter(hurried)
		equal(t, "past its deadline", reasonOf(r.scheduler.Begin(ctx).Take(ctx, 0)), Expired)

		ctx, _ = r.enter(by("bob", Run))
		ctx, leave := context.WithCancel(ctx)
		time.AfterFunc(time.Second, leave)
		equal(t, "left", r.scheduler.Begin(ctx).Take(ctx, 0), context.Canceled)
		equal(t, "waiting", r.scheduler.classes[Interactive].line.Len(), 0)
	})
}

func TestEveryJobEndsAndTheSchedulerIsLeftEmpty(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		seeds := rapid.SliceOfN(rapid.IntRange(0, 1<<20), 1, 60).Draw(rt, "jobs")
		synctest.Test(t, func(t *testing.T) {
			r := startRig(t, Settings{Limits: Limits{JudgeMemoryMB: 5}, Rules: map[string]Rule{"pace": {Rate: 9}}}, Options{Slots: 3})
			var all sync.WaitGroup
			all.Add(len(seeds))
			r.scheduler.Consume(func(j *Job) { go func() { defer all.Done(); erraticJob(r, j, int(j.ID)) }() })
			for _, seed := range seeds {
				who := Subject{User: fmt.Sprint(seed % 5), Tenant: fmt.Sprint(seed % 3)}
				r.scheduler.Add(t.Context(), uint64(seed), Class(seed%7)%classCount, who, time.Now()).Place()
				time.Sleep(time.Duration(seed%50) * ms)
			}
			all.Wait()
			s := r.scheduler
			equal(t, "left", fmt.Sprint(s.busy, s.memory, len(s.pending)), "0 0 0")
			for i := range s.classes {
				c := &s.classes[i]
				equal(t, "left in a class", c.jobs+c.turns+c.begun+c.line.Len()+c.queue.length+len(c.children)+c.quietWaiting+c.atLeast[0], 0)
			}
		})
	})
}

// erraticJob uses its turns in every way that the judge may, and is cancelled at some point.
func erraticJob(r *rig, j *Job, seed int) {
	defer j.Close()
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Duration(seed%2000)*ms)
	defer cancel()
	for i := range seed % 6 {
		if j.Take(ctx, int64(seed>>i%4)*mebibyte) != nil {
			return
		}
		giveBack, borrowed := j.Borrow(mebibyte)
		if stats := r.Stats(); stats.SlotsBusy > 3 || stats.Resources[resourceCount+1].Used > 5 {
			r.t.Errorf("too much is in use: %+v", stats.Resources)
		}
		cost := time.Duration(seed>>i%300) * ms
		time.Sleep(cost)
		if j.Charge(cost); borrowed {
			giveBack()
		}
		if seed>>i%5 == 0 {
			j.Release()
		}
	}
}

func TestDearFloodersDoNotMakeAQuietUsersWaitLookLong(t *testing.T) {
	err := simulate(t, &Settings{MaxWait: 1000 * time.Hour, Rules: noQuotas()}, 2, func(w *world) error {
		for i := range 200 {
			w.submit(named("flooder", i%10), infiniteLoop)
		}
		time.Sleep(10 * time.Minute)
		if refusal := w.try(by("quiet", Run)); refusal != nil {
			return refusal
		}
		w.submit(by("quiet", Submit), ordinary)
		if _, wait := w.scheduler.classes[Interactive].queue.last.Place(); wait > time.Second {
			return fmt.Errorf("the expected wait is %v", wait)
		}
		return nil
	})
	equal(t, "error", err, nil)
}
