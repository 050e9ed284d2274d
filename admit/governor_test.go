package admit

import (
	"slices"
	"testing"
	"time"
)

func TestTheGovernor(t *testing.T) {
	var v governor
	for _, step := range []struct {
		what     string
		pressure float64
		lasting  time.Duration
		stage    int
	}{
		{"a spike", 9, 1750 * ms, 0},
		{"just under the threshold", 0.99, time.Minute, 0},
		{"lasting pressure", 1, 2 * time.Second, 4},
		{"under the entry but over the exit threshold", 0.8, time.Minute, 4},
		{"too short a calm", 0.1, 4750 * ms, 4},
		{"which is broken", 0.8, 250 * ms, 4},
		{"and starts again", 0.1, 4750 * ms, 4},
		{"the first stage", 0.1, 250 * ms, 3},
		{"the second", 0.1, 3 * time.Second, 2},
		{"pressure returns", 1.5, 500 * ms, 3},
		{"the next try waits twice as long", 0.1, 5750 * ms, 3},
		{"and then goes on", 0.1, 250 * ms, 2},
		{"back to normal", 0.1, 6 * time.Second, 0},
	} {
		for range step.lasting / sampleEvery {
			v.observe(sampleEvery, step.pressure, Thresholds{}.orDefaults())
		}
		equal(t, step.what, v.stage, step.stage)
	}
	equal(t, "steps back", v.stepBacks, 1)
}

// replay runs the adaptive limit against a saturated server that finishes so many
// requests in each second, and gives the limit after each.
func replay(l *adaptiveLimit, a Adaptive, throughputs []int) (limits []int) {
	const static = 400
	a = a.orDefaults(static)
	for _, perSecond := range throughputs {
		latency := time.Duration(l.value(a, static)) * time.Second / time.Duration(max(1, perSecond))
		l.observe(a, static, int64(perSecond), latency)
		limits = append(limits, l.value(a, static))
	}
	return limits
}

func steady(perSecond, seconds int) []int { return slices.Repeat([]int{perSecond}, seconds) }

// At the default target of 100 ms, the right limit is a tenth of the throughput.
func TestTheAdaptiveLimit(t *testing.T) {
	var l adaptiveLimit
	on := Adaptive{On: true}
	noisy := replay(&l, on, slices.Repeat([]int{3500, 4600}, 30))
	equal(t, "noise moves it", slices.Min(noisy) != slices.Max(noisy), false)

	decline := replay(&l, on, steady(500, 30))
	equal(t, "four seconds after a sudden decline", decline[3] <= 60, true)
	equal(t, "it neither undershoots nor swings", slices.Min(decline) >= 40 && decline[29] == decline[4], true)

	var ramp []int
	for perSecond := 500; perSecond <= 4000; perSecond += 25 {
		ramp = append(ramp, perSecond)
	}
	recovery := replay(&l, on, ramp)
	equal(t, "a slow recovery only rises", slices.IsSorted(recovery), true)
	for i, limit := range recovery {
		if right := ramp[i] / 10; limit > right*12/10 || limit < right*7/10 {
			t.Fatalf("at %d a second the limit is %d", ramp[i], limit)
		}
	}

	equal(t, "the maximum", slices.Max(replay(&l, Adaptive{On: true, Max: 450}, steady(9000, 60))), 450)
	equal(t, "the minimum", slices.Min(replay(&l, on, steady(20, 60))), 25)
	silent := replay(&l, on, steady(0, 30))
	equal(t, "without samples", [2]int(silent[28:]), [2]int{25, 400})
}

func TestTheAdaptiveLimitIsSwitchedLive(t *testing.T) {
	s := Settings{Rules: noQuotas(), Adaptive: Adaptive{On: true}}
	err := simulate(t, &s, 2, func(w *world) error {
		w.offer(3*capacity, 12*time.Second, requestCost, pupils)
		time.Sleep(11 * time.Second)
		if limit := w.Stats().Resources[Requests].Limit; limit > 350 {
			t.Errorf("under overload the limit stayed at %d", limit)
		}
		w.SetAdaptive(false)
		if limit := w.Stats().Resources[Requests].Limit; limit != 512 {
			t.Errorf("switched off, the limit is %d", limit)
		}
		return nil
	})
	equal(t, "error", err, nil)
}
