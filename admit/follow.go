package admit

import "time"

// Strain is how a server is coping, as it tells the nodes that pass requests on to it.
type Strain struct {
	State  State
	Cause  string
	Open   float64
	CalmIn time.Duration
	// Shed is the part of interactive requests that is refused outright.
	Shed               float64
	LowDisk, LowMemory bool
}

// Strain reads the governor's last finding.
func (g *Gate) Strain() Strain {
	c := g.condition.Load()
	s := Strain{State: c.state, Cause: c.cause, Open: c.open, CalmIn: c.calmIn, LowDisk: c.lowDisk, LowMemory: c.lowMemory}
	if c.shedder != nil {
		s.Shed = c.shedder.part
	}
	return s
}

// Follow makes this Gate refuse early what the server behind it would refuse, from the next sample on.
func (g *Gate) Follow(behind Strain) { g.behind.Store(&behind) }

// follow lowers c to the condition of the server behind, if there is one.
func (c *condition) follow(behind *Strain, before *condition) {
	if behind == nil {
		return
	}
	// What is admitted is stored there and not here.
	c.lowDisk, c.lowMemory = behind.LowDisk, c.lowMemory || behind.LowMemory
	if behind.Open < c.open {
		c.state, c.cause, c.open, c.calmIn = behind.State, behind.Cause, behind.Open, behind.CalmIn
	}
	if behind.Shed > 0 && (c.shedder == nil || c.shedder.part < behind.Shed) {
		c.shedder = before.shedder.shedding(behind.Shed)
	}
}
