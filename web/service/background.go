package service

import (
	"context"
	"time"
)

// Bell wakes a background loop. Rings that come while it is busy count as one.
type Bell chan struct{}

// NewBell has not been rung.
func NewBell() Bell { return make(Bell, 1) }

// Ring never waits.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// Idle is a background loop's wait between rounds. retry is nil unless the last round failed.
func Idle(ctx context.Context, woken <-chan struct{}, retry <-chan time.Time) {
	select {
	case <-ctx.Done():
	case <-woken:
	case <-retry:
	}
}
