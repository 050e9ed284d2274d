package queue

import (
	"context"
	"errors"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/verdict"
)

// Remote judges on other nodes.
type Remote interface {
	// Judge has a lease judged at the outpost where its job has its turn. After an error other
	// than ctx's or ErrDeadly, the work is judged here: no node's failure becomes a verdict.
	Judge(ctx context.Context, job *admit.Job, lease Lease, onTest func(verdict.Test)) (verdict.Result, error)
}

// Share lets other nodes judge the entries that have Needs. Call it before Run.
func (q *Queue) Share(remote Remote) { q.remote = remote }

// kept is a result from a lease that was given out before this process started.
type kept struct {
	result  verdict.Result
	answers func(Lease) bool
}

// Adopt takes a result that a node kept while this one was down, in place of judging
// again. It is used only if the submission is still queued and answers approves its lease.
func (q *Queue) Adopt(id uint64, result verdict.Result, answers func(Lease) bool) (adopted bool) {
	if lease, err := q.store.Lease(id); err != nil || !answers(lease) {
		return false
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	it := q.items[id]
	if it == nil || it.kept != nil {
		return false
	}
	it.kept = &kept{result, answers}
	if it.run != nil && it.interrupt != nil {
		it.interrupt()
	}
	return true
}

// resultOf gets a lease's result from wherever it is to come.
func (w *worker) resultOf(ctx context.Context, lease Lease) (verdict.Result, error) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	if result, ok := w.adopted(lease, interrupt); ok {
		return result, nil
	}
	result, err := w.judgeAnywhere(ctx, lease)
	if err != nil {
		if result, ok := w.adopted(lease, nil); ok {
			return result, nil
		}
	}
	return result, err
}

// adopted returns the kept result, if there is one. One that comes later calls interrupt.
func (w *worker) adopted(lease Lease, interrupt func()) (_ verdict.Result, ok bool) {
	w.mu.Lock()
	it := w.items[lease.ID]
	k := it.kept
	it.interrupt = interrupt
	w.mu.Unlock()
	if k == nil || !k.answers(lease) {
		return verdict.Result{}, false
	}
	return k.result, true
}

func (w *worker) judgeAnywhere(ctx context.Context, lease Lease) (verdict.Result, error) {
	onTest := func(t verdict.Test) { w.update(w.job.ID, func(it *item) { it.tests = append(it.tests, t) }) }
	if w.remote != nil && w.job.Outpost() != nil {
		result, err := w.remote.Judge(ctx, w.job, lease, onTest)
		if err == nil || errors.Is(err, ErrDeadly) || ctx.Err() != nil {
			return result, err
		}
		w.job.Release()
		w.update(w.job.ID, func(it *item) { it.tests = nil })
	}
	return w.judgeHere(ctx, judge.Job{Problem: lease.Problem, Source: lease.Source, Turns: w.job, OnTest: onTest})
}
