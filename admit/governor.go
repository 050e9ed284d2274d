package admit

import "time"

// State is how the server is coping.
type State string

// The states. Recovering covers the stages between the other two.
const (
	Normal     State = "normal"
	Overload   State = "overload"
	Recovering State = "recovering"
)

// openness is the part of the interactive class that is admitted, by stage.
// Stage 0 is normal and the last one is overload.
var openness = [...]float64{1, 0.85, 0.65, 0.45, 0.25}

const (
	overloadStage = len(openness) - 1
	// stepBackAfter is how long pressure must be back before a stage is given up.
	stepBackAfter = 500 * time.Millisecond
	// mostCaution bounds the doubling of the waits after repeated steps back.
	mostCaution = 2
)

// governor moves between overload and normal. Pressure between the exit threshold
// and 1 changes nothing, which is what keeps it from flapping.
type governor struct {
	stage int
	// high and calm are how long pressure has been on that side of its threshold.
	high, calm time.Duration
	// caution doubles the wait before the next stage, each time that one fails.
	caution   int
	stepBacks uint64
	spent     time.Duration // outside Normal
}

// observe takes in that the pressure has stood at this level for the time elapsed.
func (v *governor) observe(elapsed time.Duration, pressure float64, t Thresholds) {
	if v.stage > 0 {
		v.spent += elapsed
	}
	switch {
	case pressure >= 1:
		v.high, v.calm = v.high+elapsed, 0
	case pressure < t.ExitBelow:
		// A dip does not wipe out the evidence, or pulsing load would never count.
		v.high, v.calm = max(0, v.high-elapsed), v.calm+elapsed
	default:
		v.high, v.calm = max(0, v.high-elapsed), 0
	}

	switch {
	case v.stage == 0 && v.high >= t.EnterAfter:
		v.moveTo(overloadStage)
	case v.stage == overloadStage && v.high > 0:
		v.high = 0
	case v.stage > 0 && v.high >= min(stepBackAfter, t.EnterAfter):
		v.stepBacks++
		v.caution = min(v.caution+1, mostCaution)
		v.moveTo(v.stage + 1)
	case v.stage > 0 && v.calm >= v.stageLength(t):
		v.caution = max(v.caution-1, 0)
		v.moveTo(v.stage - 1)
	}
}

func (v *governor) moveTo(stage int) { v.stage, v.high, v.calm = stage, 0, 0 }

// stageLength is how long the calm must last before the next stage opens.
func (v *governor) stageLength(t Thresholds) time.Duration {
	if v.stage == overloadStage {
		return t.ExitAfter << v.caution
	}
	return t.StageEvery << v.caution
}

func (v *governor) state() State {
	switch v.stage {
	case 0:
		return Normal
	case overloadStage:
		return Overload
	default:
		return Recovering
	}
}

// condition is the governor's last finding, as the door reads it without a lock.
type condition struct {
	state   State
	cause   string
	open    float64
	shedder shedder
	// shed is the part of the last interval's requests that it refused.
	shed float64
	// calmIn is the soonest that admission could next rise.
	calmIn             time.Duration
	lowDisk, lowMemory bool
}

// pausesBatch holds until the last stage of recovery, so that batch work returns
// while it can still be stepped back from.
func (c *condition) pausesBatch() bool { return c.open < openness[1] }
