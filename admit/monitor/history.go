package monitor

import (
	"math"
	"time"

	"gavel/admit"
)

// reading is admit.Stats summed over operations, small enough to keep hundreds of.
type reading struct {
	Point // with the gauges filled in

	overloaded bool
	// Totals since the start.
	completed, refused, degraded, judged uint64
	critical, missed, stepBacks          uint64
	latency                              admit.Histogram
	refusing                             time.Duration
	added                                [len(admit.Stats{}.Classes)]uint64
}

func read(s *admit.Stats) reading {
	r := reading{
		Point:      Point{Time: s.Time, Open: s.Open, SlotsBusy: s.SlotsBusy},
		overloaded: s.State != admit.Normal, stepBacks: s.StepBacks, refusing: s.Refusing,
	}
	for _, signal := range s.Signals {
		r.Pressure = max(r.Pressure, signal.Pressure)
	}
	for i, c := range s.Classes {
		r.InFlight += c.InFlight
		r.Backlog += c.Backlog
		r.OldestSeconds = max(r.OldestSeconds, oldest(c).Seconds())
		r.judged += c.Finished
		r.added[i] = c.Added
	}
	for _, op := range s.Operations {
		r.completed += op.Events[admit.Completed]
		r.degraded += op.Events[admit.Degraded]
		r.missed += op.Events[admit.Missed]
		if op.Class == admit.Critical || op.Class == admit.SignIn {
			r.critical += op.Events[admit.Admitted]
		}
		for _, n := range op.Refused {
			r.refused += n
		}
		if op.Class == admit.Batch {
			continue // one long import would dwarf every other request
		}
		r.latency.Sum += op.Latency.Sum
		for i, n := range op.Latency.Counts {
			r.latency.Counts[i] += n
		}
	}
	return r
}

func oldest(c admit.ClassStats) time.Duration { return max(c.OldestQueued, c.OldestWaiter) }

// history is a reading for each second, oldest first.
type history []reading

// window gives the latest reading and the one that many seconds before, or the oldest.
func (h history) window(seconds int) (then, now *reading) {
	return &h[max(0, len(h)-1-seconds)], &h[len(h)-1]
}

// Point is one second of history.
type Point struct {
	Time time.Time `json:"time"`
	// These four are per second.
	Completed float64 `json:"completed"`
	Refused   float64 `json:"refused"`
	Degraded  float64 `json:"degraded"`
	Judged    float64 `json:"judged"`
	// LatencyMS is the 99th percentile of useful completions, batch work aside.
	LatencyMS     float64 `json:"latency_ms"`
	OldestSeconds float64 `json:"oldest_seconds"`
	Pressure      float64 `json:"pressure"`
	Open          float64 `json:"open"`
	InFlight      int     `json:"in_flight"`
	Backlog       int     `json:"backlog"`
	SlotsBusy     int     `json:"slots_busy"`
}

func (h history) points() []Point {
	points := make([]Point, 0, len(h))
	for i := 1; i < len(h); i++ {
		then, now := &h[i-1], &h[i]
		p, seconds := now.Point, max(now.Time.Sub(then.Time).Seconds(), 1e-3)
		p.Completed = float64(now.completed-then.completed) / seconds
		p.Refused = float64(now.refused-then.refused) / seconds
		p.Degraded = float64(now.degraded-then.degraded) / seconds
		p.Judged = float64(now.judged-then.judged) / seconds
		p.LatencyMS = 1000 * percentile(0.99, then.latency, now.latency)
		points = append(points, p)
	}
	return points
}

// percentile interpolates, in seconds, among what was counted between two readings.
func percentile(q float64, then, now admit.Histogram) float64 {
	var rank, lower float64
	for i := range now.Counts {
		now.Counts[i] -= then.Counts[i]
		rank += q * float64(now.Counts[i])
	}
	for i, bound := range admit.Bounds {
		n := float64(now.Counts[i])
		if rank <= n {
			return lower + (bound.Seconds()-lower)*rank/max(n, 1)
		}
		rank, lower = rank-n, bound.Seconds()
	}
	return lower
}

// slotsWanted is the number of slots that would keep up with the last minute's
// arrivals at 80% use, and clear the backlog in a minute. Batch work can wait.
func (h history) slotsWanted(s *admit.Stats) int {
	if len(h) == 0 {
		return 0
	}
	then, now := h.window(60)
	seconds := max(now.Time.Sub(then.Time).Seconds(), 1)
	var slots float64
	for i, c := range s.Classes {
		if admit.Class(i) != admit.Batch {
			arrivals := float64(now.added[i]-then.added[i]) / seconds
			slots += c.JobCost.Seconds() * (arrivals/0.8 + float64(c.Backlog)/60)
		}
	}
	return int(math.Ceil(slots))
}
