package queue

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"gavel/admit"
	"gavel/admit/timing"
	"gavel/judge"
	"gavel/judge/verdict"
)

const (
	// mostFailures is how many times our own failure is met before it becomes JE.
	mostFailures = 3
	firstPause   = 100 * time.Millisecond
	longestPause = 10 * time.Second
	// tellAfter is how many retries it takes for a fault to be the operator's business.
	tellAfter = 3
)

// work sees one submission through, from its first turn to its stored result.
func (q *Queue) work(serving context.Context, job *admit.Job) {
	ctx, cancel := context.WithCancel(serving)
	defer cancel()
	q.update(job.ID, func(it *item) { it.run = &run{cancel: cancel} })

	w := worker{Queue: q, job: job}
	w.finish(ctx)
	w.unstick()

	if serving.Err() != nil {
		// Stopping: nothing more may start in the slot that this job frees.
		q.gate.Scheduler().Consume(nil)
	}
	q.update(job.ID, func(it *item) {
		job.Close()
		switch {
		case it.again != nil:
			it.job, it.run = q.schedule(serving, *it.again), nil
		case ctx.Err() == nil || w.stored:
			delete(q.items, job.ID)
		}
	})
}

// worker is the state of one submission's retries.
type worker struct {
	*Queue
	job               *admit.Job
	failures, retries int
	isStuck, stored   bool
}

func (w *worker) finish(ctx context.Context) {
	for ctx.Err() == nil {
		lease, result, err := w.attempt(ctx)
		switch {
		case errors.Is(err, ErrGone) || err != nil && ctx.Err() != nil:
			return
		case errors.Is(err, judge.ErrTransient):
			w.pause(ctx, err, true)
			continue
		case err != nil:
			if w.failures++; w.failures < mostFailures && !errors.Is(err, ErrDeadly) {
				w.pause(ctx, err, false)
				continue
			}
			w.log.Error("could not judge", "submission", w.job.ID, "error", err)
			result = verdict.Result{Verdict: verdict.JE, Message: err.Error(), Tests: []verdict.Test{}}
		}
		if w.stored = w.save(ctx, lease, result); w.stored {
			return
		}
		// The lease is void. The next one says whether there is work left.
		w.pause(ctx, ErrGone, false)
	}
}

func (w *worker) attempt(ctx context.Context) (lease Lease, result verdict.Result, err error) {
	defer w.job.Release()
	defer func() {
		lease.ID = w.job.ID
		if cause := recover(); cause != nil {
			w.log.Error("judging panicked", "submission", w.job.ID, "stack", string(debug.Stack()))
			err = fmt.Errorf("judging panicked: %v", cause)
		}
	}()
	if lease, err = w.store.Lease(w.job.ID); err != nil {
		return lease, result, fmt.Errorf("load the submission: %w", err)
	}
	if w.retries > 0 {
		w.update(w.job.ID, func(it *item) { it.tests = nil })
	}
	result, err = w.resultOf(ctx, lease)
	return lease, result, err
}

// save keeps a result until the Store takes it, since judging again would not mend a disk.
func (w *worker) save(ctx context.Context, lease Lease, result verdict.Result) (stored bool) {
	for {
		err := w.store.Finish(lease, result)
		if err == nil || errors.Is(err, ErrGone) || ctx.Err() != nil {
			return err == nil
		}
		w.pause(ctx, fmt.Errorf("store a result: %w", err), true)
	}
}

// pause waits before a retry, holding no slot. A lasting fault is one that is
// retried without end, so the operator is told of it.
func (w *worker) pause(ctx context.Context, cause error, lasting bool) {
	if w.retries++; w.retries <= tellAfter && ctx.Err() == nil {
		w.log.Warn("judging will be retried", "submission", w.job.ID, "error", cause)
	}
	if lasting && w.retries >= tellAfter {
		w.mu.Lock()
		if !w.isStuck {
			w.isStuck = true
			w.stuck++
		}
		w.gate.SetFault("judging", cause)
		w.mu.Unlock()
	}
	_ = timing.Sleep(ctx, min(firstPause<<min(w.retries-1, 10), longestPause))
}

func (w *worker) unstick() {
	if !w.isStuck {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stuck--; w.stuck == 0 {
		w.gate.SetFault("judging", nil)
	}
}
