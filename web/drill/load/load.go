// Package load sends HTTP requests open-loop: each has a time at which it is due,
// is sent then whatever became of the others, and has its latency counted from then.
//
// It shares its cores with the server that it loads, so it does little: requests
// are ready-made bytes, and most replies are skipped unread.
package load

import (
	"context"
	"time"
)

// beat is how often due requests are sent. Waking for each would cost more than sending it.
const beat = 2 * time.Millisecond

// Stream is something that happens at an even rate.
type Stream struct {
	PerSecond float64
	// After is the time of its first firing.
	After time.Duration
	// Fire must not wait.
	Fire func(due time.Time)
}

// Once is a stream that fires one time.
func Once(after time.Duration, fire func(due time.Time)) Stream {
	const yearly = 1.0 / (365 * 24 * 60 * 60)
	return Stream{PerSecond: yearly, After: after, Fire: fire}
}

// Play fires the streams from start, for that long or until ctx ends. If it falls
// behind it catches up, and leaves nothing out.
func Play(ctx context.Context, start time.Time, length time.Duration, streams ...Stream) {
	fired := make([]int, len(streams))
	for ; ctx.Err() == nil; time.Sleep(beat) {
		elapsed := min(time.Since(start), length)
		for i, s := range streams {
			for ; float64(fired[i]) < (elapsed-s.After).Seconds()*s.PerSecond; fired[i]++ {
				s.Fire(start.Add(s.After + time.Duration(float64(fired[i])/s.PerSecond*float64(time.Second))))
			}
		}
		if elapsed == length {
			return
		}
	}
}
