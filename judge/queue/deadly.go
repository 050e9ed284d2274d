package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gavel/judge"
	"gavel/judge/verdict"
)

// ErrDeadly says that servers keep dying on a submission, so that none should try it again.
var ErrDeadly = errors.New("a server died again and again while judging this submission")

const (
	// mostDeaths leaves room for power cuts, which look the same.
	mostDeaths = 4
	// deadlyFor is how long the operator is told of such a submission.
	deadlyFor = time.Hour
)

// judgeHere judges on this machine, and keeps one submission from killing it at every start.
// Work from before the start is counted as a death in advance, so new work pays for no write.
// Submissions that have a death to their name are judged one at a time, which clears the bystanders.
func (w *worker) judgeHere(ctx context.Context, job judge.Job) (result verdict.Result, err error) {
	id := w.job.ID
	w.mu.Lock()
	deaths := w.items[id].deaths
	w.mu.Unlock()
	if deaths == nil {
		return w.judge.Judge(ctx, job)
	}
	if *deaths >= mostDeaths {
		fault := fmt.Sprint("submission ", id)
		w.gate.SetFault(fault, fmt.Errorf("%w, so it has JE: find the cause, then rejudge it", ErrDeadly))
		time.AfterFunc(deadlyFor, func() { w.gate.SetFault(fault, nil) })
		return result, ErrDeadly
	}
	if *deaths > 0 {
		w.job.Release() // the one before it may need the slot
		select {
		case w.suspect <- struct{}{}:
			defer func() { <-w.suspect }()
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
	// A disk that takes no count is no reason to hold up judging.
	_ = w.store.SetDeaths(id, *deaths+1)
	if result, err = w.judge.Judge(ctx, job); err != nil { // as when the server is stopped
		_ = w.store.SetDeaths(id, *deaths)
	}
	return result, err
}
