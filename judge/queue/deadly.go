package queue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gavel/admit"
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

// Risk is work that is taken up again at every start, and so must not kill the server every time.
type Risk struct {
	// Name is how the operator knows it.
	Name string
	// Deaths is what SetDeaths last stored.
	Deaths    int
	SetDeaths func(int) error
	Turns     *admit.Job
}

// Guard runs work, which is counted as a death in advance. After an error it takes that back, and after
// a success the caller forgets the count. Work that has a death to its name runs one at a time, which
// clears the bystanders. With too many it is not run, and the error is ErrDeadly.
func (q *Queue) Guard(ctx context.Context, risk Risk, work func() error) error {
	if risk.Deaths >= mostDeaths {
		q.gate.SetFault(risk.Name, fmt.Errorf("%w, so it has JE: find the cause, then rejudge it", ErrDeadly))
		time.AfterFunc(deadlyFor, func() { q.gate.SetFault(risk.Name, nil) })
		return ErrDeadly
	}
	if risk.Deaths > 0 {
		risk.Turns.Release() // the one before it may need the slot
		select {
		case q.suspect <- struct{}{}:
			defer func() { <-q.suspect }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	// A disk that takes no count is no reason to hold up judging.
	_ = risk.SetDeaths(risk.Deaths + 1)
	err := work()
	if err != nil { // as when the server is stopped
		_ = risk.SetDeaths(risk.Deaths)
	}
	return err
}

// judgeHere judges on this machine. It guards only work from before the start, so new work pays for no write.
func (w *worker) judgeHere(ctx context.Context, job judge.Job) (result verdict.Result, err error) {
	id := w.job.ID
	w.mu.Lock()
	deaths := w.items[id].deaths
	w.mu.Unlock()
	if deaths == nil {
		return w.judge.Judge(ctx, job)
	}
	risk := Risk{fmt.Sprint("submission ", id), *deaths, func(n int) error { return w.store.SetDeaths(id, n) }, w.job}
	err = w.Guard(ctx, risk, func() (err error) {
		result, err = w.judge.Judge(ctx, job)
		return err
	})
	return result, err
}
