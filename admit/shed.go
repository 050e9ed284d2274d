package admit

import (
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// When the server is short of CPU, requests queue where no permit sees them: in
// their sockets, and for a core. The kernel knows how long each has lain there, its
// lag. While that queue stands, a request that has lagged too long is refused, which
// costs little and so shortens the queue. Nothing has to be tuned: exactly as many are
// refused as keep the lag of the others short.
const (
	// leastQueue requests in a sample make a queue. Fewer that lag have met a stall, which refusing would not shorten.
	leastQueue = 100
	// A queue stands once it has been seen in standsAfter samples running.
	// It is watched for standsFor samples after it was last seen.
	standsAfter, standsFor = 2, 8
	// Until then it is a burst, which gets burstPatience times the patience. Refusing it
	// outright would bring it back larger, from clients that retry in step.
	burstPatience = 4
	// shedThreshold is the part of requests shed for their lag that counts as pressure 1.
	shedThreshold = 0.01
)

// Lag tells how long ago a request reached the machine.
type Lag interface{ Lag() time.Duration }

// lagMeter sums up the requests between two samples.
type lagMeter struct {
	lags              mean
	critical, refused atomic.Int64
	// The gate's lock guards these.
	seen, watch int
}

// lagReading is what a lagMeter makes of one sample.
type lagReading struct {
	// mean is 0 if there was no queue.
	mean     time.Duration
	standing bool
	// These are parts of all the requests.
	critical, refused float64
}

func (m *lagMeter) read(patience time.Duration) (r lagReading) {
	n, lag := m.lags.drain()
	part := func(count *atomic.Int64) float64 { return min(1, float64(count.Swap(0))/float64(max(n, 1))) }
	if r.critical, r.refused = part(&m.critical), part(&m.refused); n >= leastQueue {
		r.mean = lag
	}
	if m.seen++; r.mean < patience {
		m.seen = 0
	}
	if m.watch--; m.seen >= standsAfter || m.watch > 0 && (m.seen > 0 || r.refused >= shedThreshold) {
		m.watch = standsFor
	}
	r.standing = m.watch > 0
	return r
}

// shedder says which requests are refused for want of CPU. The zero value refuses none.
type shedder struct {
	// patience is the lag that an ordinary interactive request may have, or 0 for any.
	patience time.Duration
	// grace is what a cheap one may lag beyond that. Refusing it saves nothing if it is tried again.
	grace time.Duration
	// critical says that the critical class is beyond its reserve, and so has its reads shed too.
	critical bool
	// outright is the part of interactive requests that the server behind this one would refuse.
	outright float64

	// Requests are counted by a hash of their caller: in this interval, and in the last.
	now, before *callerCounts
	// usual is how many requests a caller made in the last interval, on average.
	usual float64
}

type callerCounts [4096]atomic.Uint32

// countAfter carries on the counting of callers, for as long as there is something to shed.
func (s *shedder) countAfter(last *shedder) {
	if s.patience == 0 && s.outright == 0 {
		return
	}
	s.now, s.before = new(callerCounts), last.now
	if s.before == nil {
		s.before = new(callerCounts)
	}
	var requests, callers float64
	for i := range s.before {
		if n := s.before[i].Load(); n > 0 {
			requests, callers = requests+float64(n), callers+1
		}
	}
	s.usual = requests / max(callers, 1)
}

// refuses gives way in this order: the busiest callers, other interactive requests, cheap
// ones, and reads of a critical class that is beyond its reserve.
func (s *shedder) refuses(r *Request, lag time.Duration) bool {
	if s.now == nil {
		return false
	}
	if r.Class != Interactive {
		return r.Class == Critical && r.Kind == Read && s.critical && lag > 4*s.patience
	}
	i := fold(0, r.caller()) >> 1 % uint64(len(s.now))
	rate := float64(max(s.now[i].Add(1), s.before[i].Load()))
	if s.outright > 0 && s.usual > 0 && r.Kind != View && rand.Float64()*rate > (1-s.outright)*s.usual {
		return true
	}
	patience := s.patience
	if r.Cheap {
		patience += s.grace
	}
	const busy = 4
	if s.usual > 0 && rate > busy*s.usual {
		patience = s.patience / 2
	}
	return patience > 0 && lag > patience
}

// shedForLag measures a request's lag, and refuses it if the shedder says so.
func (g *Gate) shedForLag(r *Request, c *condition) *Refusal {
	var lag time.Duration
	if r.Lag != nil {
		lag = r.Lag.Lag()
		if g.lag.lags.add(lag); r.Class == Critical {
			g.lag.critical.Add(1)
		}
	}
	if !c.shedder.refuses(r, lag) {
		return nil
	}
	g.lag.refused.Add(1)
	return unavailable(Overloaded, "cpu", c.calmIn)
}
