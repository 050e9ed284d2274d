package admit

import (
	"testing"
	"time"
)

type fixedLag time.Duration

func (l fixedLag) Lag() time.Duration { return time.Duration(l) }

func late(lag time.Duration, r Request) Request {
	r.Lag = fixedLag(lag)
	return r
}

// crowd sends one read from each of n callers in every sample's interval, and counts those of the last that passed.
func (r *rig) crowd(samples, n int, class Class, lag time.Duration) (passed int) {
	for range samples {
		passed = 0
		for i := range n {
			passed += r.passes(1, late(lag, in(class, named("u", i))))
		}
		time.Sleep(sampleEvery)
	}
	return passed
}

func withSheddingRig(t *testing.T, s Settings, test func(*testing.T, *rig)) {
	s.Rules = noQuotas()
	withRig(t, s, func(t *testing.T, r *rig) {
		time.Sleep(ms) // so that each sample is over before the next requests
		test(t, r)
	})
}

func TestOnlyAStandingQueueIsShed(t *testing.T) {
	withSheddingRig(t, Settings{}, func(t *testing.T, r *rig) {
		equal(t, "a few who met a long stall", r.crowd(20, 20, Interactive, time.Second), 20)
		for range 5 {
			equal(t, "a burst", r.crowd(1, 1000, Interactive, 200*ms), 1000)
			r.crowd(1, 200, Interactive, 0)
		}
		equal(t, "a queue of half a second", r.crowd(3, 200, Interactive, 100*ms), 0)
		equal(t, "those who did not lag", r.crowd(1, 200, Interactive, 10*ms), 200)
		r.crowd(12, 200, Interactive, 0)
		equal(t, "a late one afterwards", r.passes(1, late(time.Second, by("ann", Read))), 1)
	})
	withSheddingRig(t, Settings{Mode: Observe}, func(t *testing.T, r *rig) {
		equal(t, "a queue that is only observed", r.crowd(20, 200, Interactive, time.Second), 200)
	})
}

func TestTheOrderOfShedding(t *testing.T) {
	withSheddingRig(t, Settings{}, func(t *testing.T, r *rig) {
		passes := func(lag time.Duration, request Request) bool { return r.passes(1, late(lag, request)) == 1 }
		r.crowd(12, 200, Interactive, 60*ms)
		equal(t, "cause", r.Stats().Cause, "cpu")
		r.passes(50, by("flooder", Read))
		equal(t, "a busy caller's read", passes(20*ms, by("flooder", Read)), false)
		equal(t, "another's", passes(20*ms, by("ann", Read)), true)
		r.refuses(late(60*ms, by("bob", Submit)), Overloaded, "cpu")
		cheap := by("cy", View)
		cheap.Cheap = true
		equal(t, "a cheap request that is late", passes(70*ms, cheap), true)
		equal(t, "a later one", passes(80*ms, cheap), false)
		equal(t, "a critical read within the reserve", passes(time.Second, in(Critical, by("ann", Read))), true)

		equal(t, "critical reads beyond it, a little late", r.crowd(4, 2000, Critical, 90*ms), 2000)
		equal(t, "and very late", r.crowd(1, 200, Critical, 200*ms), 0)
		for _, request := range []Request{in(Critical, by("ann", Submit)), in(Critical, by("ann", Write)), in(SignIn, by("", Write)), in(Control, by("admin", Write))} {
			equal(t, "a change in the class "+request.Class.String(), passes(time.Second, request), true)
		}
	})
}

func TestSheddingIsNotTakenForRecovery(t *testing.T) {
	withSheddingRig(t, Settings{}, func(t *testing.T, r *rig) {
		r.crowd(12, 200, Interactive, 60*ms)
		for range 100 {
			r.passes(10, late(60*ms, by("ann", Read)))
			r.crowd(1, 200, Interactive, 5*ms)
		}
		equal(t, "state", r.Stats().State, Overload)
		equal(t, "what other nodes are told", r.Strain().Shed, 10.0/210)
	})
}
