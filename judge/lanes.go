package judge

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"gavel/judge/problem"
)

// lanes runs a submission's tests ahead of the scorer: one lane on the
// submission's own turns, and more on slots that are idle. The scorer asks for
// tests in order and sees only those, so running ahead cannot change a result.
type lanes struct {
	*submission
	memory  int64
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	entries []entry
	next    int                // the first entry that no lane has claimed
	wanted  int                // the entry that the scorer last asked for
	known   map[string]outcome // by sameRunKey; subtasks often share their tests
}

type entry struct {
	test   *problem.Test
	cancel context.CancelFunc // set once a lane has claimed it
	done   chan struct{}
	// These are set before done closes.
	outcome outcome
	err     error
}

func (s *submission) startTests(ctx context.Context) *lanes {
	l := &lanes{submission: s, known: map[string]outcome{}}
	for test := range s.Problem.Tests.All() {
		l.entries = append(l.entries, entry{test: test, done: make(chan struct{})})
		l.memory = max(l.memory, s.limits(test).Memory)
	}
	ctx, l.cancel = context.WithCancel(ctx)
	l.running.Go(func() {
		defer l.rest()
		for l.unclaimed() > 0 {
			if err := l.turn(ctx, l.memory, func(s *slot) error { l.runNext(ctx, s); return nil }); err != nil {
				l.failUnclaimed(err)
			}
		}
	})
	return l
}

// stop kills what is still running ahead.
func (l *lanes) stop() {
	l.cancel()
	l.running.Wait()
}

// await returns a test's outcome. Earlier tests that were not asked for never will be.
func (l *lanes) await(test *problem.Test) (outcome, error) {
	l.mu.Lock()
	for ; l.entries[l.wanted].test != test; l.wanted++ {
		if cancel := l.entries[l.wanted].cancel; cancel != nil {
			cancel()
		}
	}
	l.next = max(l.next, l.wanted)
	e := &l.entries[l.wanted]
	l.mu.Unlock()
	<-e.done
	return e.outcome, e.err
}

func (l *lanes) unclaimed() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.entries) - l.next
}

func (l *lanes) failUnclaimed(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for ; l.next < len(l.entries); l.next++ {
		l.entries[l.next].err = err
		close(l.entries[l.next].done)
	}
}

// runNext claims the next test and runs it.
func (l *lanes) runNext(parent context.Context, s *slot) {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	l.mu.Lock()
	if l.next == len(l.entries) {
		l.mu.Unlock()
		return
	}
	e := &l.entries[l.next]
	l.next++
	e.cancel = cancel
	key := l.sameRunKey(e.test)
	known, repeated := l.known[key]
	l.mu.Unlock()

	defer close(e.done)
	if repeated {
		e.outcome = known
		return
	}
	l.borrow(parent)
	if e.outcome, e.err = l.runTest(ctx, s, e.test); e.err == nil {
		l.mu.Lock()
		l.known[key] = e.outcome
		l.mu.Unlock()
	}
}

// borrow starts another lane if a slot is idle. That lane does the same.
func (l *lanes) borrow(ctx context.Context) {
	if l.unclaimed() == 0 {
		return
	}
	giveBack, ok := l.turns.Borrow(l.memory)
	if !ok {
		return
	}
	l.running.Go(func() {
		for ok {
			_ = l.inSlot(func(s *slot) error { l.runNext(ctx, s); return nil })
			giveBack()
			if ok = l.unclaimed() > 0 && ctx.Err() == nil; ok {
				giveBack, ok = l.turns.Borrow(l.memory)
			}
		}
	})
}

// sameRunKey is equal for tests that differ only in their name and their points.
func (l *lanes) sameRunKey(t *problem.Test) string {
	if l.Problem.Scoring != problem.Subtasks || l.Problem.OutputOnly || l.checker != nil && l.checker.Protocol == problem.Lemon {
		return t.Name // Only subtasks repeat tests, and a Lemon checker is told the points.
	}
	c := t.Comparison
	absolute, relative := cmp.Or(c.AbsoluteTolerance, new(-1.0)), cmp.Or(c.RelativeTolerance, new(-1.0))
	return fmt.Sprintf("%q %q %v %q %v %q %v", t.Input.Path, t.Answer.Path, t.Limits, t.Args, t.Files, t.CheckerArgs,
		[]any{c.Rule, c.IgnoreCase, c.StrictSpace, *absolute, *relative})
}
