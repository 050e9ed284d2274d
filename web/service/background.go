package service

import (
	"context"
	"time"
)

// bell wakes a background loop. Rings that come while it is busy count as one.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// idle is a background loop's wait between rounds. retry is nil unless the last round failed.
func idle(ctx context.Context, woken <-chan struct{}, retry <-chan time.Time) {
	select {
	case <-ctx.Done():
	case <-woken:
	case <-retry:
	}
}
