// Package queue leases acknowledged submissions to judge slots.
//
// The Store is the record of truth, and the queue only remembers the order: a
// submission stays in the Store until one transaction replaces it with its result.
// So stopping, or a crash, loses nothing, and New picks up where the last run left
// off. Which submission goes next, and for how long, is admit.Scheduler's business.
package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// Entry is a submission that is waiting for its result.
type Entry struct {
	ID    uint64
	Class admit.Class
	// Subject needs User, Role, Tenant and Problem. The queue keeps the strings.
	Subject admit.Subject
	// Since is when it was accepted.
	Since time.Time
	// Needs is nil unless another node may judge it.
	Needs *admit.Needs
	// Deaths is what SetDeaths last stored.
	Deaths int
}

// Lease is the right to give one result for a submission.
type Lease struct {
	ID uint64
	// Attempt rises when a submission is queued again, which voids earlier leases.
	Attempt int
	// Version identifies the Problem's content.
	Version string
	Problem *problem.Problem
	Source  judge.Source
	// Unchanged reports whether the Problem's files are still as they were when it was leased.
	Unchanged func() bool
}

// ErrGone says that a submission is no longer queued, or not under that attempt.
var ErrGone = errors.New("the submission is no longer queued")

// Store is the durable side of the queue.
type Store interface {
	// Waiting calls each for every entry, oldest first.
	Waiting(each func(Entry)) error
	// Lease loads a submission's work, or returns ErrGone. If it finds the entry
	// but cannot load the work, it still fills in Attempt, so that JE can be stored.
	Lease(id uint64) (Lease, error)
	// Finish stores the result and removes the entry in one transaction, or returns ErrGone.
	Finish(Lease, verdict.Result) error
	// SetDeaths stores how many times this server has died while judging a submission.
	SetDeaths(id uint64, deaths int) error
}

// Judge turns a job into a result; *judge.Judge is one.
type Judge interface {
	Judge(context.Context, judge.Job) (verdict.Result, error)
}

// Queue is safe for concurrent use.
type Queue struct {
	gate   *admit.Gate
	judge  Judge
	remote Remote
	store  Store
	log    *slog.Logger
	// suspect is held during work that the server has died on.
	suspect chan struct{}

	mu    sync.Mutex // taken before the scheduler's
	items map[uint64]*item
	stuck int // submissions that are waiting for a fault to clear
}

type item struct {
	job *admit.Job
	// changed is made by the first watcher, and closed at the next change.
	changed chan struct{}
	kept    *kept
	// deaths is nil unless it was queued before this process started.
	deaths *int
	*run   // nil while it is queued
}

type run struct {
	cancel context.CancelFunc
	// interrupt ends the current attempt alone.
	interrupt func()
	tests     []verdict.Test
	// again is the entry that replaces this run, if one was added meanwhile.
	again *Entry
}

// New loads the stored backlog. Nothing starts before Run.
func New(gate *admit.Gate, j Judge, store Store, log *slog.Logger) (*Queue, error) {
	q := &Queue{gate: gate, judge: j, store: store, log: log, suspect: make(chan struct{}, 1), items: map[uint64]*item{}}
	err := store.Waiting(func(e Entry) {
		q.items[e.ID] = &item{job: q.schedule(context.Background(), e), deaths: new(e.Deaths)}
	})
	if err != nil {
		return nil, fmt.Errorf("load the queue: %w", err)
	}
	return q, nil
}

// Run judges until ctx ends. It then stops what is running, which stays in the
// Store for the next start, and returns. Call it once.
func (q *Queue) Run(ctx context.Context) {
	var workers sync.WaitGroup
	q.gate.Scheduler().Consume(func(job *admit.Job) { workers.Go(func() { q.work(ctx, job) }) })
	<-ctx.Done()
	q.gate.Scheduler().Consume(nil)
	workers.Wait()
}

// Add queues entries that the Store has committed. They are never refused. One
// that is queued already keeps its place, and one that is running starts over.
func (q *Queue) Add(ctx context.Context, entries ...Entry) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range entries {
		switch it := q.items[e.ID]; {
		case it == nil:
			q.items[e.ID] = &item{job: q.schedule(ctx, e)}
		case it.run != nil:
			it.again = new(e)
			it.cancel()
		}
	}
}

func (q *Queue) schedule(ctx context.Context, e Entry) *admit.Job {
	return q.gate.Scheduler().AddPortable(ctx, e.ID, e.Class, e.Subject, e.Since, e.Needs)
}

// Turns gives judge.Turns to a custom run or an import, in the class of the
// request behind ctx. Close it when the work has ended.
func (q *Queue) Turns(ctx context.Context) *admit.Job { return q.gate.Scheduler().Begin(ctx) }
