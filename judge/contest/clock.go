package contest

import "time"

// Phase is where a contest stands.
type Phase string

// The phases.
const (
	Before  Phase = "before"
	Running Phase = "running"
	Paused  Phase = "paused"
	Ended   Phase = "ended"
)

// Pause is a stretch in which the clock stood still. To is zero while it lasts.
type Pause struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to,omitzero"`
}

// Clock turns instants into contest time.
type Clock struct {
	// Start is zero until the contest is scheduled.
	Start  time.Time     `json:"start,omitzero"`
	Length time.Duration `json:"length"`
	// Freeze is the last part of Length, in which the standings are frozen.
	Freeze time.Duration `json:"freeze,omitempty"`
	// Pauses are in order, and come after Start.
	Pauses []Pause `json:"pauses,omitempty"`
}

// Elapsed is the contest time at an instant. It is negative before the start.
func (c Clock) Elapsed(at time.Time) time.Duration {
	if c.Start.IsZero() {
		return -1
	}
	elapsed := at.Sub(c.Start)
	for _, p := range c.Pauses {
		if p.holds(at) {
			return elapsed - at.Sub(p.From)
		}
		if at.After(p.From) {
			elapsed -= p.To.Sub(p.From)
		}
	}
	return elapsed
}

func (p Pause) holds(at time.Time) bool {
	return !at.Before(p.From) && (p.To.IsZero() || at.Before(p.To))
}

// Instant is when the clock shows a contest time. It is zero while that is unknown:
// with no start, or behind a pause that has not ended.
func (c Clock) Instant(elapsed time.Duration) time.Time {
	if c.Start.IsZero() {
		return time.Time{}
	}
	at := c.Start.Add(elapsed)
	for _, p := range c.Pauses {
		if !at.After(p.From) {
			break
		}
		if p.To.IsZero() {
			return time.Time{}
		}
		at = at.Add(p.To.Sub(p.From))
	}
	return at
}

// Phase is the phase at an instant, for a team with that much extra time.
func (c Clock) Phase(at time.Time, extra time.Duration) Phase {
	switch elapsed := c.Elapsed(at); {
	case elapsed < 0:
		return Before
	case elapsed >= c.Length+extra:
		return Ended
	}
	for _, p := range c.Pauses {
		if p.holds(at) {
			return Paused
		}
	}
	return Running
}

// FrozenAt reports whether the freeze has begun at an instant.
func (c Clock) FrozenAt(at time.Time) bool {
	elapsed := c.Elapsed(at)
	return c.Freeze > 0 && elapsed >= 0 && elapsed >= c.Length-c.Freeze
}

// WithLength changes the length at an instant. A freeze that has begun keeps its
// start, since moving that would reveal verdicts.
func (c Clock) WithLength(length time.Duration, at time.Time) Clock {
	if c.FrozenAt(at) {
		c.Freeze += length - c.Length
	}
	c.Length, c.Freeze = length, min(max(c.Freeze, 0), length)
	return c
}
