package admit

import (
	"math"
	"math/rand/v2"
	"sync/atomic"
)

const (
	mostShed = 0.9
	// shedStep is how far one sample moves the part that is shed, for each unit of pressure.
	shedStep = 0.05
)

// shedder refuses interactive requests outright while the server is short of CPU.
// Permits cannot do that, since a request that waits for a core has not yet asked
// for one. What is kept is split evenly, so the busiest callers lose the most.
type shedder struct {
	part float64
	// allowance is how many requests of one caller pass between two samples.
	allowance float64
	// Requests are counted by a hash of their caller: in this interval, and in the last.
	now, before *callerCounts
}

type callerCounts [4096]atomic.Uint32

// next follows the pressure on the CPU. It gives nil once nothing is to be shed.
func (s *shedder) next(pressure float64) *shedder {
	if s == nil {
		if pressure <= 1 {
			return nil
		}
		s = &shedder{now: new(callerCounts)}
	}
	return s.shedding(min(s.part+shedStep*(min(pressure, 3)-1), mostShed))
}

// shedding is the shedder for the next interval, which refuses that part.
func (s *shedder) shedding(part float64) *shedder {
	if part <= 0 {
		return nil
	}
	if s == nil {
		s = &shedder{now: new(callerCounts)}
	}
	var requests, callers float64
	for i := range s.now {
		if n := s.now[i].Load(); n > 0 {
			requests, callers = requests+float64(n), callers+1
		}
	}
	allowance := math.Inf(1) // until there is a count to go by
	if callers > 0 {
		allowance = (1 - part) * requests / callers
	}
	return &shedder{part: part, allowance: allowance, now: new(callerCounts), before: s.now}
}

func (s *shedder) refuses(caller string) bool {
	if s == nil {
		return false
	}
	i := fold(0, caller) >> 1 % uint64(len(s.now))
	rate := max(s.now[i].Add(1), s.before[i].Load())
	return rand.Float64()*float64(rate) > s.allowance
}
