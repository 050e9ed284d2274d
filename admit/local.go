package admit

import (
	"context"
	"time"
)

// AddLocal is Add for work that is no submission, and that only this machine can do.
// When its first turn comes it goes to start, on the terms of Consume.
func (s *Scheduler) AddLocal(ctx context.Context, class Class, who Subject, since time.Time, start func(*Job)) {
	s.enqueue(ctx, &Job{scheduler: s, class: class, local: start}, who, since)
}
