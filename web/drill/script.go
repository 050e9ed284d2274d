package drill

import (
	"time"

	"gavel/admit"
)

// What is offered, whatever the script.
const (
	latencyBound = 250 * time.Millisecond
	// overloadFactor times the envelope is an overload, and calmFactor times it a calm.
	overloadFactor, calmFactor = 2.67, 0.2
	slowness, dearness         = 10, 5
	referenceLow, referenceTop = 3000, 8000
)

// script is how long each part of a drill takes.
type script struct {
	// The search for the envelope tries steps rates, and slowSteps with the slow dependency, each for step.
	step             time.Duration
	steps, slowSteps int
	refusing         time.Duration
	// The unprotected server gets the same load, but not for as long: its backlog has no bound.
	protected, unprotected timeline
	// readers is how many accounts there are for each two judge slots.
	readers int

	// With their defaults, these would take ten minutes of overload to reach.
	maxPending int
	overload   admit.Thresholds
}

type timeline struct {
	calm, alone, storm time.Duration
	// join is how far into the storm the second node starts, or 0.
	join time.Duration
	// recovery is the longest wait for all to be well again, or 0 for no recovery.
	recovery                 time.Duration
	low, ramp, top, critical time.Duration
}

const second, millisecond = time.Second, time.Millisecond

var fullScript = script{
	step: 5 * second, steps: 5, slowSteps: 4, refusing: 12 * second, readers: 300,
	protected: timeline{
		calm: 3 * second, alone: 20 * second, storm: 200 * second, join: 180 * second, recovery: 90 * second,
		low: 5 * second, ramp: 4 * second, top: 15 * second, critical: 12 * second,
	},
	unprotected: timeline{
		calm: 3 * second, alone: 10 * second, storm: 20 * second,
		low: 2 * second, ramp: 2 * second, top: 6 * second, critical: 6 * second,
	},
	maxPending: 2, overload: admit.Thresholds{TurnWait: 2 * second},
}

var shortScript = script{
	step: 1250 * millisecond, steps: 3, slowSteps: 1, refusing: 2500 * millisecond, readers: 300,
	protected: timeline{
		calm: 250 * millisecond, alone: 2 * second, storm: 11 * second, join: 9 * second, recovery: 60 * second,
		low: 500 * millisecond, ramp: second, top: 4 * second, critical: second,
	},
	unprotected: timeline{
		calm: 250 * millisecond, alone: 750 * millisecond, storm: 2 * second,
		low: 250 * millisecond, ramp: 250 * millisecond, top: 750 * millisecond, critical: 500 * millisecond,
	},
	maxPending: 1,
	overload:   admit.Thresholds{TurnWait: second, EnterAfter: 500 * millisecond, ExitAfter: second, StageEvery: 500 * millisecond},
}

// phase names a stretch of load.
type phase string

const (
	searching phase = "envelope"
	calm      phase = "calm"
	alone     phase = "2.67× load"
	storm     phase = "storm"
	recovery  phase = "recovery"
	low       phase = "3,000/s"
	ramp      phase = "rising"
	top       phase = "8,000/s"
	critical  phase = "90% critical"
	rehearsal phase = "peak"
	settling  phase = "settling"
)
