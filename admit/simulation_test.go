package admit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"
	"time"
)

const ms = time.Millisecond

var (
	ordinary     = turns(300*ms, 20, 5*ms)
	infiniteLoop = turns(300*ms, 10, time.Second)
	// roomy lets floods in, so that only the order of service is tested.
	roomy = Settings{MaxPending: 1e6, MaxWait: 1000 * time.Hour}
)

func named(prefix string, i int) Request { return by(prefix+strconv.Itoa(i), Read) }

func of(tenant string, r Request) Request {
	r.Tenant = tenant
	return r
}

func near(got []float64, tolerance float64, want ...float64) error {
	for i := range want {
		if math.Abs(got[i]-want[i]) > tolerance {
			return fmt.Errorf("the shares are %.3f, want %.3f", got, want)
		}
	}
	return nil
}

func TestSlotsAreSharedByWeight(t *testing.T) {
	promise(t, roomy, 4, func(w *world) error {
		for range 200 {
			w.submit(in(Batch, by("rejudge", Submit)), turns(300*ms, 5, 700*ms))
			w.submit(in(Interactive, by("pupil", Submit)), infiniteLoop)
			w.flood(5, in(Critical, by("team", Submit)), ordinary)
		}
		return near(w.shares(2*time.Minute, "critical", "interactive", "batch"), 0.02, 0.70, 0.25, 0.05)
	})
}

func TestAnUnusedShareIsLentAndTakenBackAtTheNextTurn(t *testing.T) {
	promise(t, roomy, 4, func(w *world) error {
		w.flood(500, in(Batch, by("rejudge", Submit)), infiniteLoop)
		time.Sleep(time.Minute)
		var lent time.Duration
		if w.locked(func() { lent = w.cpu["batch"] }); lent < 4*59*time.Second {
			return fmt.Errorf("batch work got only %v of four idle slots", lent)
		}
		first := w.submit(in(Critical, by("team", Submit)), ordinary)
		w.flood(1000, in(Critical, by("team", Submit)), ordinary)
		if first.latency(); first.began.Sub(first.accepted) > time.Second {
			return fmt.Errorf("graded work waited %v", first.began.Sub(first.accepted))
		}
		// Neither class has saved anything up from the minute before.
		return near(w.shares(90*time.Second, "critical", "batch"), 0.02, 70.0/75, 5.0/75)
	})
}

func TestTenantsAndThenUsersGetEqualCPUTime(t *testing.T) {
	promise(t, roomy, 2, func(w *world) error {
		for i := range 600 {
			w.submit(of("big", named("b", i%30)), infiniteLoop)
			w.submit(of("small", by("cheap", Submit)), ordinary)
			w.submit(of("small", by("dear", Submit)), turns(time.Second, 3, 2*time.Second))
		}
		if err := near(w.shares(2*time.Minute, "big", "small"), 0.03, 0.5, 0.5); err != nil {
			return err
		}
		if w.rig != nil && w.Stats().Classes[Interactive].Fairness < 0.95 {
			return fmt.Errorf("the reported fairness is %v", w.Stats().Classes[Interactive].Fairness)
		}
		return near(w.shares(2*time.Minute, "cheap", "dear"), 0.03, 0.5, 0.5)
	})
}

func TestAQuietUserWaitsOneTurnOfEachFlooder(t *testing.T) {
	floods := map[string]program{
		"infinite loops": infiniteLoop,
		"ordinary":       ordinary,
		"tiny turns":     turns(ms, 50, ms),
		"sleepers":       {turns: infiniteLoop.turns, sleeps: true},
	}
	quiet := turns(300*ms, 20, 100*ms)
	const alone = 2300 * ms
	for name, flood := range floods {
		for _, c := range []struct{ flooders, backlog, slots int }{{1, 20, 1}, {10, 20, 1}, {10, 300, 2}} {
			t.Run(fmt.Sprintf("%s/%+v", name, c), func(t *testing.T) {
				promise(t, roomy, c.slots, func(w *world) error {
					for i := range c.flooders * c.backlog {
						w.submit(named("flooder", i%c.flooders), flood)
					}
					// The promise is one turn of each; with like flooders it is one turn in all.
					bound := slices.Max(flood.turns)
					for i, pause := range []time.Duration{0, 177 * ms, 431 * ms} {
						time.Sleep(pause)
						if delay := w.submit(named("quiet", i), quiet).latency() - alone; delay > bound {
							return fmt.Errorf("quiet user %d was delayed by %v, want at most %v", i, delay, bound)
						}
					}
					return nil
				})
			})
		}
	}
}

// A turn that a stalled machine draws out is billed like one that sleeps.
func TestAQuietUserWhoComesStraightBackWaitsForOthersToCatchUp(t *testing.T) {
	const flooders, slots, stalled = 10, 2, 4 * time.Second
	s := roomy
	s.Rules = noQuotas()
	err := simulate(t, &s, slots, func(w *world) error {
		for i := range flooders * 300 {
			w.submit(named("flooder", i%flooders), turns(200*ms, 0, 0))
		}
		w.submit(by("quiet", Submit), program{turns: []time.Duration{stalled}, sleeps: true}).latency()
		const catchingUp = flooders * stalled / 2 / slots
		if wait := w.submit(by("quiet", Submit), turns(10*ms, 0, 0)).latency(); wait < catchingUp/4 || wait > catchingUp {
			return fmt.Errorf("it waited %v, and the others need %v for as much time as it had", wait, catchingUp)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestOneLongSubmissionYieldsToAClassmate(t *testing.T) {
	promise(t, roomy, 1, func(w *world) error {
		w.submit(by("looper", Submit), turns(300*ms, 100, time.Second))
		time.Sleep(2 * time.Second)
		s := w.submit(by("classmate", Submit), ordinary)
		if delay := s.latency() - 400*ms; delay > time.Second {
			return fmt.Errorf("the classmate was delayed by %v", delay)
		}
		return nil
	})
}

func TestAStreamOfNewcomersStarvesNobody(t *testing.T) {
	promise(t, roomy, 1, func(w *world) error {
		// More newcomers arrive than the slot can take, so some are always waiting.
		for i := range 600 {
			if w.submit(named("newcomer", i), ordinary); i == 20 {
				w.flood(20, by("busy", Submit), ordinary)
				w.flood(300, by("flooder", Submit), ordinary)
			}
			time.Sleep(390 * ms)
		}
		var busy, newcomer time.Duration
		if w.locked(func() { busy, newcomer = w.cpu["busy"], w.cpu["newcomer400"] }); busy < 4*time.Second || newcomer == 0 {
			return fmt.Errorf("the busy user got %v, and a late newcomer %v", busy, newcomer)
		}
		return nil
	})
}

func TestSlotsAreAdmittedByMemory(t *testing.T) {
	s := roomy
	s.Limits.JudgeMemoryMB = 2048
	promise(t, s, 8, func(w *world) error {
		var last *submission
		for i := range 60 {
			last = w.submit(named("u", i%12), program{turns: ordinary.turns, memory: int64(256+i%4*512) * mebibyte})
		}
		last.latency()
		var peak int64
		if w.locked(func() { peak = w.peakMemory / mebibyte }); peak > 2048 || peak < 1793 {
			return fmt.Errorf("turns held %d MiB at once", peak)
		}
		w.submit(by("huge", Submit), program{turns: ordinary.turns, memory: 4 << 30}).latency() // runs alone, but runs
		return nil
	})
}

func TestABurstIsAcceptedAndStartsAtThePace(t *testing.T) {
	promise(t, Settings{Rules: map[string]Rule{"pace": {Rate: 2}}}, 4, func(w *world) error {
		var all []*submission
		for i := range 20 {
			all = append(all, w.submit(named("u", i), turns(10*ms, 3, ms)))
		}
		if slices.Contains(all, nil) {
			return fmt.Errorf("some were refused: %v", all)
		}
		for i, s := range all {
			want := time.Duration(max(0, i-1)) * 500 * ms
			if s.latency(); s.began.Sub(s.accepted) != want {
				return fmt.Errorf("submission %d began after %v, want %v", i, s.began.Sub(s.accepted), want)
			}
		}
		return nil
	})
}

func TestTheBacklogIsBoundedByTheWaitButTakesGradedWork(t *testing.T) {
	promise(t, Settings{MaxWait: time.Minute}, 2, func(w *world) error {
		var accepted []*submission
		for i := range 1500 { // three times what the slots can take
			if s := w.submit(named("u", i), ordinary); s != nil {
				accepted = append(accepted, s)
			}
			time.Sleep(66 * ms)
		}
		for i := range 10 {
			if w.submit(in(Critical, named("team", i)), ordinary) == nil {
				return fmt.Errorf("graded submission %d was turned away", i)
			}
		}
		for _, s := range accepted {
			if s.latency() > 70*time.Second {
				return fmt.Errorf("an accepted submission took %v", s.latency())
			}
		}
		if len(accepted) < 495 {
			return fmt.Errorf("only %d were accepted, so slots stood idle", len(accepted))
		}
		return nil
	})
}

// The simulated machine serves 400 requests a second, at 20 ms each.
const (
	requestCost = 20 * ms
	capacity    = 400
)

var sized = Settings{Limits: Limits{Requests: 60}}

func pupils(i int) Request { return named("pupil", i%500) }
func teams(i int) Request  { return in(Critical, named("team", i%50)) }
func health(int) Request   { return Request{Class: Control} }

func TestOverloadKeepsUsefulWorkAndTheCriticalShare(t *testing.T) {
	promise(t, sized, 2, func(w *world) error {
		const seconds = 20
		flood := w.offer(capacity*267/100-100, seconds*time.Second, requestCost, pupils)
		graded := w.offer(100, seconds*time.Second, requestCost, teams)
		checks := w.offer(5, seconds*time.Second, 0, health)
		time.Sleep((seconds + 1) * time.Second)
		useful, late := flood.within(350 * ms)
		gradedInTime, _ := graded.within(250 * ms)
		answered, _ := checks.within(250 * ms)
		var peak int
		w.locked(func() { peak = w.peakInside })
		if useful+gradedInTime < capacity*seconds*95/100 || late > 0 || gradedInTime < graded.offered || answered < checks.offered || peak > 200 {
			return fmt.Errorf("%d useful and %d late; %d of %d graded; %d of %d health checks; %d requests inside at once",
				useful, late, gradedInTime, graded.offered, answered, checks.offered, peak)
		}
		return nil
	})
}

func TestTheSameRateOverloadsWhenWorkGetsDearer(t *testing.T) {
	promise(t, sized, 2, func(w *world) error {
		cheap := w.offer(300, 10*time.Second, requestCost, pupils)
		time.Sleep(11 * time.Second)
		if served, _ := cheap.within(requestCost); served < cheap.offered || w.rig != nil && w.Stats().InOverload > 0 {
			return fmt.Errorf("only %d cheap requests were served at once", served)
		}
		dear := w.offer(300, 10*time.Second, 5*requestCost, pupils)
		time.Sleep(10 * time.Second)
		if _, late := dear.within(time.Second); late > 0 || w.rig != nil && w.Stats().State != Overload {
			return fmt.Errorf("%d dear requests took over a second", late)
		}
		return nil
	})
}

func TestTheCriticalClassHasACapToo(t *testing.T) {
	promise(t, sized, 2, func(w *world) error {
		w.offer(3*capacity, 10*time.Second, requestCost, teams)
		practice := w.offer(20, 10*time.Second, requestCost, pupils)
		time.Sleep(11 * time.Second)
		if served, _ := practice.within(250 * ms); served < practice.offered*9/10 {
			return fmt.Errorf("%d of %d practice requests were served in time", served, practice.offered)
		}
		return nil
	})
}

func TestOneCallerCannotHoldEveryPermit(t *testing.T) {
	promise(t, sized, 2, func(w *world) error {
		w.offer(3*capacity, 10*time.Second, requestCost, func(int) Request { return by("script", Read) })
		others := w.offer(20, 10*time.Second, requestCost, pupils)
		time.Sleep(11 * time.Second)
		if served, _ := others.within(100 * ms); served < others.offered {
			return fmt.Errorf("%d of %d other requests were served in time", served, others.offered)
		}
		return nil
	})
}

func TestRecoveryIsStagedAndBatchWorkResumes(t *testing.T) {
	s := sized
	s.MaxPending, s.MaxWait = 1e6, time.Hour
	promise(t, s, 2, func(w *world) error {
		var rejudged *submission
		for range 200 {
			rejudged = w.submit(in(Batch, by("rejudge", Submit)), ordinary)
		}
		w.offer(3*capacity, 20*time.Second, requestCost, pupils)
		time.Sleep(5 * time.Second)
		batch := w.shares(15*time.Second, "batch")[0]

		after := w.offer(capacity*3/4, 30*time.Second, requestCost, pupils)
		var stages []float64
		for range 30 {
			if time.Sleep(time.Second); w.rig != nil {
				stages = append(stages, w.Stats().Open)
			}
		}
		if served, _ := after.within(100 * ms); served < after.offered*95/100 || batch > 0 {
			return fmt.Errorf("%d of %d were served in time after the overload; batch work ran during it: %v", served, after.offered, batch > 0)
		}
		if stages = slices.Compact(stages); w.rig != nil && !slices.Equal(stages, []float64{0.25, 0.45, 0.65, 0.85, 1}) {
			return fmt.Errorf("the stages were %v", stages)
		}
		rejudged.latency()
		return nil
	})
}
