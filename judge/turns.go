package judge

import (
	"context"
	"time"
)

// Turns decides when one piece of work may use a slot. A turn is one compilation
// or one test. All Turns together must not hand out more than Judge.Slots turns
// at once.
type Turns interface {
	// Take ends the work's current turn, if it has one, and waits for its next.
	// The two are one step, so work that is still first in line keeps its slot.
	// memory is the most that the turn may use, in bytes.
	Take(ctx context.Context, memory int64) error
	// Release ends the current turn, if there is one.
	Release()
	// Borrow lends a further slot for one turn, if nobody is waiting for it.
	// It never blocks, and is safe to call from several goroutines.
	Borrow(memory int64) (giveBack func(), ok bool)
	// Charge reports CPU time that a turn used, before that turn ends.
	// It is safe to call from several goroutines.
	Charge(cpu time.Duration)
}
