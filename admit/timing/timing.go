// Package timing waits and repeats for as long as a context lasts.
package timing

import (
	"context"
	"time"
)

// Every calls do once a period, first after one period, until ctx ends. The calls that
// a slow one has missed are not made up for, except that the next follows at once.
func Every(ctx context.Context, period time.Duration, do func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			do()
		case <-ctx.Done():
			return
		}
	}
}

// Sleep waits so long, or until ctx ends, and then gives ctx's error.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return ctx.Err()
}
