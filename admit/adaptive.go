package admit

import "time"

const (
	adaptEvery = time.Second
	// With fewer than leastSamples a second for fallBackAfter, nothing is known,
	// and the static limit holds.
	leastSamples  = 10
	fallBackAfter = 30 * time.Second
)

// adaptiveLimit cuts the limit on requests in proportion when they slow down, and
// raises it gently while they are quick and the limit is what holds them back.
type adaptiveLimit struct {
	limit   float64 // 0 stands for the static limit
	latency float64 // smoothed, in units of the target
	unknown time.Duration
}

func (l *adaptiveLimit) value(a Adaptive, static int) int {
	if !a.On {
		*l = adaptiveLimit{}
	}
	if l.limit == 0 {
		return static
	}
	return min(max(int(l.limit), a.Min), a.Max)
}

// observe takes in one second: how many requests finished, and their mean latency.
func (l *adaptiveLimit) observe(a Adaptive, static int, finished int64, latency time.Duration) {
	if finished < leastSamples {
		if l.unknown += adaptEvery; l.unknown >= fallBackAfter {
			*l = adaptiveLimit{}
		}
		return
	}
	limit, sample := float64(l.value(a, static)), float64(latency)/float64(a.Target)
	if l.limit == 0 {
		l.latency = min(sample, 1)
	}
	l.latency += a.Smoothing * (sample - l.latency)
	inFlight := float64(finished) * latency.Seconds() / adaptEvery.Seconds()
	switch {
	// The newest sample must agree, or the average's lag would go on cutting.
	case min(l.latency, sample) > 1+a.Hysteresis:
		limit *= max(0.5, 1/min(l.latency, sample))
	case l.latency < 1-a.Hysteresis && (inFlight > limit/4 || limit < float64(static)):
		limit += max(1, limit/20)
	}
	l.limit, l.unknown = min(max(limit, float64(a.Min)), float64(a.Max)), 0
}
