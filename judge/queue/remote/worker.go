package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"gavel/admit"
	"gavel/admit/timing"
	"gavel/judge/queue"
)

const (
	// drainLimit is how long a stopping node goes on with its work, before it gives that back.
	drainLimit = 30 * time.Second
	// homePatience bounds a report.
	homePatience = mostSilent * beatEvery
)

// Worker is a joined node's side. Fill in its exported fields, and call Run once.
type Worker struct {
	// Home reaches the Hub's Handler.
	Home  http.RoundTripper
	Redis redis.UniversalClient
	// Gate hands out this machine's slots, and is kept to home's rules and overload state.
	Gate *admit.Gate
	// Own is this node's configuration, of which only what describes the machine counts.
	Own   admit.Settings
	Judge queue.Judge
	Cache *Cache
	Log   *slog.Logger
	// Machine is reported until Warm, which readies the node for work, returns all of it.
	Machine Machine
	Warm    func(context.Context) Machine

	id      string
	changed chan struct{} // brings the next report forward
	jobs    sync.WaitGroup

	mu       sync.Mutex
	state    State
	warmUp   time.Duration
	homeErr  error
	held     map[string]*holding
	followed admit.Settings
}

// Run works for home until ctx ends, and then drains.
func (w *Worker) Run(ctx context.Context) {
	started := time.Now()
	w.id, w.changed = rand.Text(), make(chan struct{}, 1)
	w.locked(func() { w.held = map[string]*holding{} })
	w.enter(Warming)
	working, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	var tasks sync.WaitGroup
	tasks.Go(func() { w.keepReporting(working) })

	machine := w.Warm(ctx)
	w.locked(func() { w.Machine, w.warmUp = machine, time.Since(started) })
	tasks.Go(func() {
		latest := machine
		timing.Every(ctx, probeEvery, func() {
			latest = latest.retried()
			w.locked(func() { w.Machine = latest })
		})
	})
	defer context.AfterFunc(ctx, func() { w.enter(Draining) })()
	w.listen(ctx, working, machine.Slots)

	w.enter(Draining)
	defer time.AfterFunc(drainLimit, abandon).Stop()
	w.jobs.Wait()
	abandon()
	tasks.Wait()
	w.enter(Left)
	_ = w.report(context.WithoutCancel(ctx)) // otherwise home notices the silence
}

func (w *Worker) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

// enter changes the state. There is no way back from Draining.
func (w *Worker) enter(state State) (changed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.state == state || w.state == Left || w.state == Draining && state != Left {
		return false
	}
	w.state = state
	select {
	case w.changed <- struct{}{}:
	default:
	}
	return true
}

// State is the node's own, with the reason why home does not answer, if it does not.
func (w *Worker) State() (State, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return cmp.Or(w.state, Warming), w.homeErr
}

// listen takes tickets until ctx ends. Their work goes on until working does.
func (w *Worker) listen(ctx, working context.Context, slots int) {
	tickets := stream{w.Redis, w.id}
	for ctx.Err() == nil {
		err := tickets.create(ctx)
		for err == nil && ctx.Err() == nil {
			w.enter(Ready)
			err = tickets.receive(ctx, slots, func(ticket string) { w.take(working, ticket) })
		}
		if ctx.Err() == nil && w.enter(CutOff) {
			w.Log.Warn("this node cannot take work from Redis, and keeps trying", "error", err)
		}
		_ = timing.Sleep(ctx, beatEvery)
	}
}

func (w *Worker) keepReporting(ctx context.Context) {
	for first := true; ; first = false {
		err := w.report(ctx)
		if ctx.Err() != nil {
			return
		}
		w.locked(func() {
			if err != nil && (w.homeErr == nil || w.homeErr.Error() != err.Error()) {
				w.Log.Warn("the home node cannot be reached, and this node keeps trying", "error", err)
			} else if err == nil && (first || w.homeErr != nil) {
				w.Log.Info("joined the home node")
			}
			w.homeErr = err
		})
		select {
		case <-time.After(beatEvery):
		case <-w.changed:
		case <-ctx.Done():
		}
	}
}

func (w *Worker) report(ctx context.Context) error {
	r := report{Node: w.id, Held: map[string]progress{}}
	w.locked(func() {
		r.Machine, r.State, r.WarmUp = w.Machine, w.state, w.warmUp
		for ticket, h := range w.held {
			r.Held[ticket] = progress{Judging: h.judging, From: h.reported, Tests: slices.Clone(h.tests[h.reported:])}
		}
	})
	ctx, cancel := context.WithTimeout(ctx, homePatience)
	defer cancel()
	var o orders
	answer, err := w.ask(ctx, reportPath, r)
	if err = cmp.Or(err, json.Unmarshal(answer, &o)); err != nil {
		return err
	}
	w.Gate.Follow(o.Strain)
	w.mu.Lock()
	defer w.mu.Unlock()
	for ticket, h := range w.held {
		h.reported += len(r.Held[ticket].Tests)
		if h.judging && slices.Contains(o.Void, ticket) {
			h.cancel()
		}
	}
	if reflect.DeepEqual(o.Policy, w.followed) {
		return nil
	}
	w.followed = o.Policy
	return w.Gate.Reload(w.policyLocked())
}

// Reload replaces Own.
func (w *Worker) Reload(own admit.Settings) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.Own = own
	return w.Gate.Reload(w.policyLocked())
}

// policyLocked is home's rules of admission, with what describes this machine left as it was configured.
func (w *Worker) policyLocked() admit.Settings {
	p := w.followed
	p.Limits, p.Overload, p.Adaptive, p.Webhook = w.Own.Limits, w.Own.Overload, w.Own.Adaptive, w.Own.Webhook
	p.Proxies = slices.Concat(p.Proxies, w.Own.Proxies)
	return p
}
