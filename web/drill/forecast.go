package drill

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

// cost is the seconds of a core that a submission takes. Part of that, its further tests, can spread over idle cores.
type cost struct {
	total, parallel float64
	tests           int
}

// speed is the most cores that it can keep busy, on average.
func (c cost) speed(cores float64) float64 {
	return c.total / (c.total - c.parallel + c.parallel/max(1, min(cores, float64(c.tests))))
}

type arrival struct {
	at   float64
	cost cost
}

// waits gives the seconds from each arrival to its verdict, in no order. Teams take
// fair turns, so all submissions in progress share alike the cores that the pages leave.
func waits(arrivals []arrival, cores int, pageCores float64) (all []float64) {
	type job struct{ since, left, speed float64 }
	const leastCores, done = 0.1, 1e-9
	free := max(float64(cores)-pageCores, leastCores)
	var jobs []job
	for now := 0.0; len(arrivals)+len(jobs) > 0; {
		share, step := free/float64(max(len(jobs), 1)), math.Inf(1)
		for _, j := range jobs {
			step = min(step, j.left/min(share, j.speed))
		}
		arrives := len(arrivals) > 0 && arrivals[0].at-now <= step
		if arrives {
			step = arrivals[0].at - now
		}
		now += step
		for i := range jobs {
			jobs[i].left -= step * min(share, jobs[i].speed)
		}
		jobs = slices.DeleteFunc(jobs, func(j job) bool {
			if j.left <= done {
				all = append(all, now-j.since)
			}
			return j.left <= done
		})
		if arrives {
			c := arrivals[0].cost
			jobs, arrivals = append(jobs, job{now, c.total, c.speed(free)}), arrivals[1:]
		}
	}
	return all
}

func average(values []float64) (mean float64) {
	for _, v := range values {
		mean += v / float64(len(values))
	}
	return mean
}

// forecast plays the peak many times on paper, with random arrivals.
func (r *Rehearsal) forecast(solutions []solution, pageCores float64) {
	const leastArrivals, mostCores = 5000, 4096
	for _, s := range solutions {
		r.CostSeconds += s.cost.total / float64(len(solutions))
	}
	random, drafts := rand.New(rand.NewPCG(1, 2)), deckOf(solutions)
	var peaks [][]arrival
	for drafts.dealt < leastArrivals {
		var peak []arrival
		gap := func() float64 { return random.ExpFloat64() * 60 / r.PerMinute }
		for at := gap(); at < peakLength.Seconds(); at += gap() {
			peak = append(peak, arrival{at, drafts.deal().cost})
		}
		peaks = append(peaks, peak)
	}
	with := func(cores int) (all []float64) {
		for _, peak := range peaks {
			all = append(all, waits(peak, cores, pageCores)...)
		}
		return all
	}
	here := with(r.Cores)
	r.WaitSeconds, r.LongWaitSeconds = average(here), percentile(0.9, here)
	r.CoresNeeded = sort.Search(mostCores, func(cores int) bool { return cores > 0 && average(with(cores)) < wantedWait.Seconds() }) % mostCores
}
