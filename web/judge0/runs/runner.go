// Package runs keeps and runs Judge0 submissions. The requests of a batch that share a
// program wait in the judge's queue as one job, which compiles once.
//
// A run's file is written before its token is given out, and the result is added to
// it. So after a restart finished runs can still be read, and the others run again.
// Sync makes a request outlive a loss of power too. A result that does not is made again.
package runs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"gavel/admit"
	"gavel/admit/timing"
	"gavel/judge"
	"gavel/web/judge0/wire"
)

// Host is what a Runner needs of the server.
type Host struct {
	// Subject tells admission who an owner is.
	Subject func(owner uint64) admit.Subject
	// Guarded runs work, or returns queue.ErrDeadly if that keeps killing the server.
	Guarded func(ctx context.Context, name string, turns *admit.Job, work func() error) error
}

// Runner is safe for concurrent use.
type Runner struct {
	*Folder
	// Rules read the requests that Add takes.
	Rules wire.Rules

	settings Settings
	judge    *judge.Judge
	gate     *admit.Gate
	host     Host
	owed     chan callback

	ctx      context.Context
	cancel   context.CancelFunc
	spawning sync.Mutex
	tasks    sync.WaitGroup
}

// Open finds the runs in a data folder, and queues those that had not finished.
func Open(data string, settings Settings, j *judge.Judge, gate *admit.Gate, host Host) (*Runner, error) {
	folder, err := openFolder(filepath.Join(data, "runs"), settings.room())
	if err != nil {
		return nil, fmt.Errorf("read the kept runs: %w", err)
	}
	r := &Runner{
		Folder: folder, Rules: wire.Rules{Bounds: settings.bounds(), Installed: j.Language, CheckCallback: settings.checkCallback},
		settings: settings, judge: j, gate: gate, host: host,
	}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	folder.again = r.resume
	r.startCallers()
	r.spawn(r.sweep)
	var unfinished []Entry
	folder.Each(Everyone, func(e *Entry) bool {
		if !e.Status.Final() {
			unfinished = append(unfinished, *e)
		}
		return true
	})
	for _, e := range slices.Backward(unfinished) {
		r.resume(e)
	}
	return r, nil
}

// resume queues a run from before the start. It may be what ended the last process.
func (r *Runner) resume(e Entry) {
	r.queue(r.ctx, e.Owner, e.Created, []string{e.Token}, func(job *admit.Job, tokens []string) error {
		return r.host.Guarded(r.ctx, "Judge0 run "+e.Token, job, func() error { return r.attempt(job, tokens) })
	})
}

// Close stops what is running, which stays unfinished for the next start.
func (r *Runner) Close() {
	r.spawning.Lock()
	r.cancel()
	r.spawning.Unlock()
	r.tasks.Wait()
}

// TakesCallbacks reports whether any host is listed for them.
func (r *Runner) TakesCallbacks() bool { return r.owed != nil }

func (r *Runner) spawn(task func()) {
	r.spawning.Lock()
	defer r.spawning.Unlock()
	if r.ctx.Err() == nil {
		r.tasks.Go(task)
	}
}

func (r *Runner) sweep() {
	keep := r.settings.keep()
	for r.ctx.Err() == nil {
		r.expire(time.Now().Add(-keep))
		_ = timing.Sleep(r.ctx, min(keep/10, time.Minute))
	}
}

// Add charges the request behind ctx for each distinct program, keeps and queues
// the runs, and returns their tokens.
func (r *Runner) Add(ctx context.Context, owner uint64, requests []*wire.Request) ([]string, error) {
	groupOf, programs := make([]int, len(requests)), map[[sha256.Size]byte]int{}
	for i, request := range requests {
		program := request.Program()
		if _, seen := programs[program]; !seen {
			programs[program] = len(programs)
		}
		groupOf[i] = programs[program]
	}
	if err := r.gate.Charge(ctx, len(programs)); err != nil {
		return nil, err
	}
	tokens, err := r.add(owner, requests)
	if err != nil {
		return nil, err
	}
	groups := make([][]string, len(programs))
	for i, token := range tokens {
		groups[groupOf[i]] = append(groups[groupOf[i]], token)
	}
	for _, group := range groups {
		r.queue(ctx, owner, time.Time{}, group, r.attempt)
	}
	return tokens, nil
}

func (r *Runner) queue(ctx context.Context, owner uint64, since time.Time, tokens []string, attempt attempter) {
	r.gate.Scheduler().AddLocal(ctx, admit.Interactive, r.host.Subject(owner), since, func(job *admit.Job) {
		r.spawn(func() { r.work(job, tokens, attempt) })
	})
}
