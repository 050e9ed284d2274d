package queue

import (
	"slices"
	"time"

	"gavel/judge/verdict"
)

// Progress is how far a submission has come.
type Progress struct {
	Judging bool
	// Position, from 1, and Wait are estimates for one that is still queued.
	Position int
	Wait     time.Duration
	// Tests have ended so far. They start over if the judge has to try again.
	Tests []verdict.Test
}

// Progress reports on a submission. If it is not ok, the Store has the result:
// a submission leaves the queue only after that is committed.
func (q *Queue) Progress(id uint64) (p Progress, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	it := q.items[id]
	if it == nil {
		return Progress{}, false
	}
	return it.progress(), true
}

// Watch is Progress, with a channel that is closed when the submission next
// starts, ends a test or gets its result.
func (q *Queue) Watch(id uint64) (p Progress, changed <-chan struct{}, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	it := q.items[id]
	if it == nil {
		return Progress{}, nil, false
	}
	if it.changed == nil {
		it.changed = make(chan struct{})
	}
	return it.progress(), it.changed, true
}

func (it *item) progress() (p Progress) {
	if it.run != nil {
		return Progress{Judging: true, Tests: slices.Clone(it.tests)}
	}
	p.Position, p.Wait = it.job.Place()
	p.Judging = p.Position == 0
	return p
}

// update changes an item and wakes its watchers.
func (q *Queue) update(id uint64, change func(*item)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	it := q.items[id]
	change(it)
	if it.changed != nil {
		close(it.changed)
		it.changed = nil
	}
}
