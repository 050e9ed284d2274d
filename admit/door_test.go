package admit

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// fill takes permits until the next request would have to wait.
func (r *rig) fill(class Class) (tickets []*Ticket) {
	for i := 0; ; i++ {
		request := in(class, named("filler", i))
		request.Deadline = time.Now().Add(time.Nanosecond)
		ticket, refusal := r.Enter(r.t.Context(), request)
		if refusal != nil {
			return tickets
		}
		tickets = append(tickets, ticket)
	}
}

var hundred = Settings{Limits: Limits{Requests: 100}}

func TestClassesHaveCapsAndReserves(t *testing.T) {
	withRig(t, hundred, func(t *testing.T, r *rig) {
		practice := r.fill(Interactive)
		equal(t, "the interactive cap", len(practice), 60)
		equal(t, "what is left, less control's reserve", len(r.fill(Critical)), 35)
		equal(t, "control's reserve", len(r.fill(Control)), 5)

		served := make(chan Class, 2)
		for _, class := range []Class{Interactive, Critical} {
			go func() {
				if ticket, refusal := r.Enter(t.Context(), in(class, by("late", Read))); refusal == nil {
					served <- ticket.request.Class
				}
			}()
			synctest.Wait()
		}
		practice[0].Done(true)
		equal(t, "a lent permit goes to", <-served, Critical)
	})
}

func TestWorkThatCannotStartInTime(t *testing.T) {
	withRig(t, hundred, func(t *testing.T, r *rig) {
		late := by("ann", Read)
		late.Deadline = time.Now()
		r.refuses(late, Expired, "deadline")

		tickets, began := r.fill(Interactive), time.Now()
		late.Deadline = began.Add(50 * ms)
		r.refuses(late, Expired, "requests")
		equal(t, "waited for its own deadline", time.Since(began), 50*ms)
		r.refuses(by("ann", Read), Expired, "requests")
		equal(t, "waited for its class's", time.Since(began), 250*ms)

		time.Sleep(time.Minute)
		tickets[0].Done(true) // now it is known that permits are held for long
		r.fill(Interactive)
		began = time.Now()
		retries := map[int]bool{}
		for i := range 200 {
			refusal := r.refuses(named("u", i), Busy, "requests")
			equal(t, "status", refusal.Status(), 503)
			retries[refusal.RetrySeconds()] = true
		}
		equal(t, "waited", time.Since(began), 0)
		equal(t, "Retry-After is jittered", len(retries) > 1, true)
	})
}

func TestPermitsAreFreedOnEveryPath(t *testing.T) {
	withRig(t, Settings{}, func(t *testing.T, r *rig) {
		request := by("ann", Submit)
		request.Needs, request.Cost = Uploads, 70
		func() {
			defer func() { _ = recover() }()
			ctx, ticket := r.enter(request)
			defer ticket.Done(false)
			defer ticket.Done(false)
			equal(t, "weighed by cost", r.used(Uploads), 70)
			_, _ = r.View(ctx, ViewKey{}, func() ([]byte, error) {
				_, _ = r.Hold(ctx, Hashing, 1)
				panic("in a handler")
			})
		}()
		for resource := range resourceCount {
			equal(t, resource.String(), r.used(resource), 0)
		}
		equal(t, "places in the backlog", len(r.scheduler.pending), 0)
	})
}

func TestAFullBulkheadLeavesOtherWorkAlone(t *testing.T) {
	withRig(t, Settings{Limits: Limits{Requests: 20, Writes: 4, Live: 400}}, func(t *testing.T, r *rig) {
		for i := range 200 {
			write := in(Critical, named("u", i))
			write.Needs = Writes
			go func() { _, _ = r.Enter(t.Context(), write) }() // the disk is stuck, so none ends
		}
		for i := range 400 {
			ctx, _ := r.enter(named("poller", i))
			if _, err := r.Hold(ctx, Live, 1); err != nil {
				t.Fatal(err)
			}
		}
		synctest.Wait()
		ctx, _ := r.enter(by("reader", Read))
		equal(t, "request permits", r.used(Requests), 5)
		_, err := r.Hold(ctx, Live, 1)
		equal(t, "one poll too many", reasonOf(err), Expired)
	})
}

func TestAdmittedWorkIsNotDroppedAtASlowStore(t *testing.T) {
	withRig(t, Settings{Limits: Limits{Requests: 20, Writes: 4}}, func(t *testing.T, r *rig) {
		recovered := make(chan struct{})
		var all sync.WaitGroup
		admitted := 0
		for i := range 100 {
			time.Sleep(10 * ms)
			ticket, refusal := r.Enter(t.Context(), by(strconv.Itoa(i), Submit))
			if refusal != nil {
				equal(t, "refused by", refusal.Rule, "writes")
				continue
			}
			admitted++
			all.Go(func() {
				defer ticket.Done(true)
				if _, err := r.Hold(WithTicket(t.Context(), ticket), Writes, 1); err != nil {
					t.Errorf("dropped further in: %v", err)
				}
				<-recovered
			})
		}
		equal(t, "admitted: four that write, and 200 ms of waiters", admitted, 25)
		equal(t, "reads", r.passes(9, by("ann", Read)), 9)
		time.Sleep(20 * time.Second)
		close(recovered)
		all.Wait()
	})
}

func TestPoolsKeepTheirBoundsAndLeakNothing(t *testing.T) {
	type step struct{ Class, Caller, Cost, Arrive, Hold, Cancel int }
	small := rapid.IntRange(0, 40)
	steps := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
		return step{small.Draw(t, "class"), small.Draw(t, "caller"), small.Draw(t, "cost"), small.Draw(t, "arrive"), small.Draw(t, "hold"), small.Draw(t, "cancel")}
	}), 10, 80)
	rapid.Check(t, func(rt *rapid.T) {
		script := steps.Draw(rt, "steps")
		synctest.Test(t, func(t *testing.T) {
			r := startRig(t, Settings{Limits: Limits{UploadsMB: 10}}, Options{})
			var all sync.WaitGroup
			for _, s := range script {
				all.Go(func() {
					time.Sleep(time.Duration(s.Arrive) * ms)
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(s.Cancel*3)*ms)
					defer cancel()
					request := in(Class(s.Class)%classCount, named("u", s.Caller%4))
					request.Needs, request.Cost = Uploads, s.Cost%7
					if ticket, refusal := r.Enter(ctx, request); refusal == nil {
						defer ticket.Done(true)
						if used := r.used(Uploads); used > 10 {
							t.Errorf("%d permits are out", used)
						}
						time.Sleep(time.Duration(s.Hold) * ms)
					}
				})
			}
			all.Wait()
			equal(t, "left", r.Stats().Resources[Uploads], ResourceStats{Name: "uploads", Limit: 10})
			equal(t, "request permits", r.used(Requests), 0)
		})
	})
}

func TestRolloutModes(t *testing.T) {
	withRig(t, Settings{Limits: Limits{Requests: 100, Hashing: 1}}, func(t *testing.T, r *rig) {
		limitedUsers := func(mode Mode, percent int) (users []int) {
			time.Sleep(2 * time.Second)
			equal(t, "SetMode", r.SetMode(mode, percent), nil)
			for i := range 500 {
				if r.passes(6, by(strconv.Itoa(i), Submit)) < 6 {
					users = append(users, i)
				}
			}
			return users
		}
		equal(t, "observed", len(limitedUsers(Observe, 0)), 0)
		equal(t, "noted as excused", r.Stats().Operations[0].Events[Excused], 500)
		equal(t, "shown as enforced", r.Limited(1)[0].Enforced, false)
		some, more := limitedUsers(Partial, 20), limitedUsers(Partial, 60)
		equal(t, "about a fifth", len(some) > 75 && len(some) < 125, true)
		equal(t, "and still among the next", slices.ContainsFunc(some, func(i int) bool { return !slices.Contains(more, i) }), false)
		equal(t, "enforced", len(limitedUsers(Enforce, 0)), 500)

		equal(t, "SetMode", r.SetMode(Observe, 0), nil)
		_, _ = r.Hold(t.Context(), Hashing, 1)
		_, err := r.Hold(t.Context(), Hashing, 1)
		equal(t, "hashing, which guards memory", reasonOf(err), Expired)
		r.host.set(func(h *Headroom) { h.FreeMemory = mebibyte })
		time.Sleep(time.Second)
		r.refuses(by("ann", Write), LowMemory, "free_memory_mb")
		equal(t, "the ceiling on requests", len(r.fill(Critical)), 800)
	})
}

func TestOverloadPausesBatchWork(t *testing.T) {
	withRig(t, Settings{}, func(t *testing.T, r *rig) {
		r.host.set(func(h *Headroom) { h.CPUDelay = 200 * ms })
		time.Sleep(10 * time.Second)
		equal(t, "degraded", r.Degraded(), true)
		r.refuses(in(Batch, by("admin", Write)), Overloaded, "cpu")
		r.host.set(func(h *Headroom) { h.CPUDelay = 0 })
		time.Sleep(15 * time.Second)
		equal(t, "state", r.Stats().State, Normal)
		equal(t, "batch work afterwards", r.passes(1, in(Batch, by("admin", Write))), 1)
	})
}

func TestSlowCommitsAndWaitsForSlotsAreSignals(t *testing.T) {
	withRig(t, Settings{}, func(t *testing.T, r *rig) {
		for range 8 {
			time.Sleep(600 * ms)
			r.Committed(600 * ms)
		}
		equal(t, "cause", r.Stats().Cause, "commit")
		time.Sleep(30 * time.Second)
		for i := range 3 {
			go func() {
				_ = r.scheduler.Begin(WithTicket(t.Context(), r.ticket(t.Context()))).Take(t.Context(), int64(i))
			}()
		}
		time.Sleep(29 * time.Second)
		equal(t, "state", r.Stats().State, Normal)
		time.Sleep(4 * time.Second)
		equal(t, "cause", r.Stats().Cause, "slots")
	})
}

func TestLabelsAndTheTableOfTheLimitedStayBounded(t *testing.T) {
	withRig(t, Settings{}, func(t *testing.T, r *rig) {
		r.passes(99, by("flooder", Submit))
		for i := range 2000 {
			request := by(strconv.Itoa(i), Submit)
			request.Route = request.User
			r.passes(6, request)
		}
		equal(t, "operations", len(r.Stats().Operations), mostOperations+1)
		time.Sleep(3 * time.Second)
		equal(t, "rows", len(r.Limited(9999)), mostLimited/2)
		equal(t, "first", r.Limited(1)[0].Who, "flooder")
	})
}

func TestTheRealHostReadsThisMachine(t *testing.T) {
	host := NewHost(t.TempDir())
	machine, room, boot := host.Machine(), host.Sample(), host.Boot()
	if machine.Cores < 1 || machine.Memory < 64<<20 || room.FreeMemory > 1<<50 || room.FreeDisk > 1<<60 || boot.ID == "" || boot.Uptime <= 0 {
		t.Errorf("got %+v, %+v and %+v", machine, room, boot)
	}
}
