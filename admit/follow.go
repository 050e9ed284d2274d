package admit

import (
	"context"
	"time"
)

// Strain is how a server is coping, as it tells the nodes that pass requests on to it.
type Strain struct {
	State  State
	Cause  string
	Open   float64
	CalmIn time.Duration
	// Shed is the part of requests that was lately refused for want of CPU.
	Shed               float64
	LowDisk, LowMemory bool
}

// Strain reads the governor's last finding.
func (g *Gate) Strain() Strain {
	c := g.condition.Load()
	return Strain{State: c.state, Cause: c.cause, Open: c.open, CalmIn: c.calmIn, Shed: c.shed, LowDisk: c.lowDisk, LowMemory: c.lowMemory}
}

// Follow makes this Gate refuse early what the server behind it would refuse, from the next sample on.
func (g *Gate) Follow(behind Strain) { g.behind.Store(&behind) }

// Refund gives back the tokens of the request behind ctx, for which the server behind did no work.
func (g *Gate) Refund(ctx context.Context) {
	t := g.ticket(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refund(g.now())
}

// follow lowers c to the condition of the server behind, if there is one.
func (c *condition) follow(behind *Strain) {
	if behind == nil {
		return
	}
	// What is admitted is stored there and not here.
	c.lowDisk, c.lowMemory = behind.LowDisk, c.lowMemory || behind.LowMemory
	if behind.Open < c.open {
		c.state, c.cause, c.open, c.calmIn = behind.State, behind.Cause, behind.Open, behind.CalmIn
	}
	c.shedder.outright = behind.Shed
}
