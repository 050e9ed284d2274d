package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"gavel/admit"
	"gavel/systemd/version"
	"gavel/web/drill/envelope"
	"gavel/web/drill/scratch"
)

// measure finds the envelope, healthy and with the slow dependency.
func (s *stage) measure(ctx context.Context, sc script) (e envelope.Envelope, err error) {
	e = envelope.Envelope{Measured: time.Now(), Version: version.String(), Machine: envelope.ThisMachine(s.slots)}
	if err := s.configure(admit.Settings{}); err != nil {
		return e, err
	}
	// Judging cannot have all of the cores, as the pages need some.
	guess := 0.65 * float64(s.slots) / s.programs.cost.Seconds() * mixSize
	if e.Healthy, err = s.search(ctx, guess, sc.steps, sc.step, 1); err != nil {
		return e, err
	}
	fmt.Fprintf(s.progress, "Again, with commits and computed views %d times slower\n", slowness)
	if e.Slow, err = s.search(ctx, 0.9*e.Healthy.RequestsPerSecond, sc.slowSteps, sc.step, slowness); err != nil {
		return e, err
	}
	recommend(&e)
	_, err = s.server.Ask(scratch.Order{Slowness: 1})
	return e, err
}

// recommend allows as many requests in flight as the machine finishes within the
// bound on latency, and starts submissions as fast as it was seen to judge them.
func recommend(e *envelope.Envelope) {
	const leastRequests = 64
	e.Requests = max(leastRequests, int(e.Healthy.RequestsPerSecond*latencyBound.Seconds()))
	e.Pace = int(math.Ceil(e.Healthy.RequestsPerSecond / mixSize))
}

// search returns the server's state at the highest rate that it carried.
func (s *stage) search(ctx context.Context, guess float64, steps int, length time.Duration, slow int) (best envelope.Point, err error) {
	var gaveOut string
	err = bisect(guess, steps, func(rate float64) (bool, error) {
		r, err := s.play(ctx, act{phase: searching, length: length, streams: s.streams(mixAt(rate)), order: scratch.Order{Slowness: slow}})
		if err != nil {
			return false, err
		}
		cause := shortage(r)
		fmt.Fprintf(s.progress, "  %5.0f a second: %s: %s\n", rate, r, cmp.Or(cause, "held"))
		if cause == "" {
			best = pointOf(rate, r)
		} else {
			gaveOut = cause
		}
		return cause == "", s.settle(ctx, true)
	})
	best.GaveOut = cmp.Or(gaveOut, "nothing yet")
	return best, err
}

// bisect tries that many rates, and some more until one has held and one has not.
// Each that holds is the highest so far to hold, and each that fails the lowest to fail.
func bisect(rate float64, steps int, holds func(rate float64) (bool, error)) error {
	const furtherSteps, stride = 8, 1.3
	var held, failed float64
	for i := 0; i < steps || (held == 0 || failed == 0) && i < steps+furtherSteps; i++ {
		ok, err := holds(rate)
		if err != nil {
			return err
		}
		if ok {
			held = rate
		} else {
			failed = rate
		}
		switch {
		case failed == 0:
			rate *= stride
		case held == 0:
			rate /= stride
		default:
			rate = (held + failed) / 2
		}
	}
	if held == 0 {
		return fmt.Errorf("%w, not even %.0f requests a second", errNoRate, failed)
	}
	return nil
}

var errNoRate = errors.New("this machine is too busy with other work: it carried no rate in time")

// shortage names the resource that gave out in a step, or is empty if the step held.
func shortage(r record) string {
	// The first fifth fills the queue to its usual length, which is no growth.
	early, late := r.part(0.2, 0.6), r.part(0.6, 1)
	apart := (early.length() + late.length()).Seconds() / 2
	const noise, noiseOfAge = 0.04, 0.05
	grows := mean(late, oldest)-mean(early, oldest) > noise*apart+noiseOfAge ||
		mean(late, unjudged)-mean(early, unjudged) > noise*apart*perSecond(r, judged)+float64(r[0].Slots)
	turnedAway := (sum(r, refused)+sum(r, failed))*1000 > sum(r, attempts)
	if !grows && !turnedAway && r.p99() <= latencyBound {
		return ""
	}
	worst := admit.Signal{Name: "cpu"}
	for _, t := range r {
		worst = slices.MaxFunc(append(t.Signals, worst), func(a, b admit.Signal) int { return cmp.Compare(a.Pressure, b.Pressure) })
	}
	busy := cores(late, machineCPU) / float64(runtime.NumCPU())
	switch {
	case grows && busy > 0.9:
		return "the cores, for judging"
	case grows:
		return "the judge slots"
	default:
		return cmp.Or(resources[worst.Name], worst.Name)
	}
}

// resources are what the signals of overload stand for.
var resources = map[string]string{
	"in-flight": "the permits", "queue-age": "the permits", "slots": "the judge slots",
	"commit": "the store's commits", "cpu": "the cores, for requests",
}

func pointOf(rate float64, r record) envelope.Point {
	return envelope.Point{
		RequestsPerSecond: rate, VerdictsPerSecond: perSecond(r, judged), UsefulPerCPUSecond: r.usefulPerCPUSecond(),
		P99MS:    r.p99().Seconds() * 1000,
		InFlight: inFlight(r), Unjudged: mean(r, unjudged),
		CPU: cores(r, machineCPU), ServerCPU: cores(r, serverCPU), GeneratorCPU: cores(r, generatorCPU),
		MemoryMB: most(r, megabytes), Connections: most(r, connections),
	}
}

// inFlight follows from the latencies by Little's law. Four samples a second would miss most requests.
func inFlight(r record) float64 {
	return cores(r, func(t *tick) (total time.Duration) {
		for _, latency := range t.latencies {
			total += latency
		}
		return total
	})
}
