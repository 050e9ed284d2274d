package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// memory is a Store. It keeps every result, so that a second one would show.
type memory struct {
	mu                  sync.Mutex
	attempts            map[uint64]int
	results             map[uint64][]verdict.Result
	deaths              map[uint64]int
	leaseErr, finishErr error
}

func entry(id uint64) Entry {
	return Entry{ID: id, Subject: admit.Subject{User: strconv.FormatUint(id%5, 10)}}
}

func (m *memory) Waiting(each func(Entry)) error {
	for _, id := range slices.Sorted(maps.Keys(m.attempts)) {
		e := entry(id)
		e.Deaths = m.deaths[id]
		each(e)
	}
	return nil
}

func (m *memory) Lease(id uint64) (Lease, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.attempts[id] == 0 {
		return Lease{}, ErrGone
	}
	return Lease{ID: id, Attempt: m.attempts[id], Problem: &problem.Problem{MaxScore: float64(m.attempts[id])}}, m.leaseErr
}

func (m *memory) Finish(l Lease, r verdict.Result) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.finishErr != nil {
		return m.finishErr
	}
	if m.attempts[l.ID] != l.Attempt {
		return ErrGone
	}
	delete(m.attempts, l.ID)
	m.results[l.ID] = append(m.results[l.ID], r)
	return nil
}

func (m *memory) SetDeaths(id uint64, deaths int) error {
	m.with(func() { m.deaths[id] = deaths })
	return nil
}

func (m *memory) with(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

// slowJudge runs three tests of a second each, and scores the lease's attempt.
type slowJudge struct {
	mu    sync.Mutex
	calls int
	// fail gives the error, if any, with which a call ends after its first test.
	fail func(call int) error
}

func (s *slowJudge) Judge(ctx context.Context, job judge.Job) (verdict.Result, error) {
	defer job.Turns.Release()
	s.mu.Lock()
	s.calls++
	call := s.calls
	s.mu.Unlock()
	for i := range 3 {
		if err := job.Turns.Take(ctx, 0); err != nil {
			return verdict.Result{}, err
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return verdict.Result{}, ctx.Err()
		}
		job.Turns.Charge(time.Second)
		job.OnTest(verdict.Test{Name: strconv.Itoa(i)})
		if s.fail != nil {
			if err := s.fail(call); err != nil {
				return verdict.Result{}, err
			}
		}
	}
	return verdict.Result{Verdict: verdict.AC, Score: job.Problem.MaxScore}, nil
}

type rig struct {
	*Queue
	t     *testing.T
	disk  *memory
	judge *slowJudge
	stop  func()
}

// start runs a queue with one slot, as a server does after a restart.
func start(t *testing.T, disk *memory) *rig {
	t.Helper()
	gate, err := admit.New(admit.Settings{}, admit.Options{Host: admit.NewHost(t.TempDir()), Slots: 1})
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t, disk: disk, judge: new(slowJudge)}
	if r.Queue, err = New(gate, r.judge, disk, slog.New(slog.DiscardHandler)); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	r.stop = func() { cancel(); running.Wait() }
	t.Cleanup(func() {
		r.stop()
		_ = gate.Close()
		time.Sleep(2 * time.Second) // the gate's caches notice at their next tick
	})
	synctest.Wait()
	return r
}

func withRig(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		test(t, start(t, &memory{attempts: map[uint64]int{}, results: map[uint64][]verdict.Result{}, deaths: map[uint64]int{}}))
	})
}

func (r *rig) submit(id uint64) {
	r.disk.with(func() { r.disk.attempts[id]++ })
	r.Add(r.t.Context(), entry(id))
}

// expect waits for a submission, and checks that it has exactly this one result.
func (r *rig) expect(id uint64, want string) {
	r.t.Helper()
	for _, changed, ok := r.Watch(id); ok; _, changed, ok = r.Watch(id) {
		<-changed
	}
	var got string
	r.disk.with(func() {
		for _, result := range r.disk.results[id] {
			got += fmt.Sprint(result.Verdict, " ", result.Score, " ", result.Message)
		}
	})
	if got != want {
		r.t.Fatalf("submission %d: got %q, want %q", id, got, want)
	}
}

func TestWatchersSeeEachStep(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.submit(5)
		r.submit(10)
		var steps []string
		for p, changed, ok := r.Watch(10); ok; p, changed, ok = r.Watch(10) {
			steps = append(steps, fmt.Sprint(p.Judging, p.Position, len(p.Tests)))
			<-changed
			synctest.Wait()
		}
		if want := []string{"false 1 0", "true 0 0", "true 0 1", "true 0 2"}; !slices.Equal(steps, want) {
			t.Errorf("got %q, want %q", steps, want)
		}
		r.expect(10, "AC 1 ")
	})
}

func TestStoppingPutsWorkBackAndARestartFinishesIt(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		for id := range uint64(30) {
			r.submit(id)
		}
		for range 5 {
			time.Sleep(17500 * time.Millisecond)
			r.stop()
			if left, done := len(r.disk.attempts), len(r.disk.results); left+done != 30 || left == 0 || done == 0 {
				t.Fatalf("%d are left and %d done", left, done)
			}
			r = start(t, r.disk)
		}
		for id := range uint64(30) {
			r.expect(id, "AC 1 ")
		}
	})
}

func TestOurOwnFailuresAreRetriedAndThenJE(t *testing.T) {
	for want, fail := range map[string]func(int) error{
		"AC 1 ":                       func(call int) error { return map[int]error{1: errors.New("a"), 2: errors.New("b")}[call] },
		"JE 0 failure 3":              func(call int) error { return fmt.Errorf("failure %d", call) },
		"JE 0 judging panicked: oops": func(int) error { panic("oops") },
	} {
		withRig(t, func(t *testing.T, r *rig) {
			r.judge.fail = fail
			r.submit(1)
			r.expect(1, want)
			if busy := r.gate.Stats().SlotsBusy; busy != 0 {
				t.Errorf("%d slots are still taken", busy)
			}
		})
	}
	withRig(t, func(_ *testing.T, r *rig) {
		r.disk.leaseErr = errors.New("damaged")
		r.submit(1)
		r.expect(1, "JE 0 load the submission: damaged")
	})
}

func TestAFaultOfTheMachineIsRetriedUntilItClears(t *testing.T) {
	for _, inStore := range []bool{false, true} {
		withRig(t, func(t *testing.T, r *rig) {
			clears := time.Now().Add(time.Hour)
			if inStore {
				r.disk.finishErr = errors.New("disk full")
				time.AfterFunc(time.Hour, func() { r.disk.with(func() { r.disk.finishErr = nil }) })
			} else {
				r.judge.fail = func(int) error { return map[bool]error{true: judge.ErrTransient}[time.Now().Before(clears)] }
			}
			r.submit(1)
			time.Sleep(time.Minute)
			if p, _ := r.Progress(1); r.gate.Stats().Faults["judging"] == "" || len(p.Tests) > 3 {
				t.Errorf("the operator sees %v, and the author %+v", r.gate.Stats().Faults, p)
			}
			r.expect(1, "AC 1 ")
			if faults := r.gate.Stats().Faults; len(faults) > 0 || inStore && r.judge.calls != 1 {
				t.Errorf("the faults are %v, after judging %d times", faults, r.judge.calls)
			}
		})
	}
}

func TestQueueingAgainVoidsTheLease(t *testing.T) {
	withRig(t, func(_ *testing.T, r *rig) {
		r.submit(5)
		r.submit(10)
		time.Sleep(1500 * time.Millisecond)
		r.submit(5)  // running
		r.submit(10) // queued
		r.expect(5, "AC 2 ")
		r.expect(10, "AC 2 ")

		r.submit(1)
		time.Sleep(time.Second)
		r.disk.with(func() { r.disk.attempts[1]++ }) // committed, but not yet added
		r.expect(1, "AC 2 ")

		r.submit(2)
		time.Sleep(time.Second)
		r.disk.with(func() { delete(r.disk.attempts, 2) })
		r.expect(2, "")
	})
}

func TestPausingHoldsSubmissionsButNotOtherTurns(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.gate.SetPaused(true)
		r.submit(1)
		turns := r.Turns(t.Context())
		if err := turns.Take(t.Context(), 0); err != nil {
			t.Fatal(err)
		}
		turns.Close()
		time.Sleep(time.Hour)
		if p, _ := r.Progress(1); p.Judging || p.Position != 1 {
			t.Fatalf("while paused: %+v", p)
		}
		r.gate.SetPaused(false)
		r.expect(1, "AC 1 ")
	})
}
