package remote

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"gavel/admit"
	"gavel/admit/redis"
	"gavel/admit/redis/redistest"
	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/queue"
	"gavel/judge/verdict"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// judgeFunc stands in for the sandbox, so that a test decides when each job ends. It is given the submission's id.
type judgeFunc func(ctx context.Context, id uint64) (verdict.Result, error)

func (f judgeFunc) Judge(ctx context.Context, job judge.Job) (verdict.Result, error) {
	defer job.Turns.Release()
	if err := job.Turns.Take(ctx, 0); err != nil {
		return verdict.Result{}, err
	}
	return f(ctx, must(strconv.ParseUint(job.Source.Entry, 10, 64)))
}

// signs accepts at once, with its name for the message.
func signs(name string) judgeFunc {
	return func(context.Context, uint64) (verdict.Result, error) {
		return verdict.Result{Verdict: verdict.AC, Message: name}, nil
	}
}

// world is a home node with one slot, on a real Redis.
type world struct {
	t      *testing.T
	redis  *redistest.Server
	url    string // Redis'
	hub    *Hub
	queue  *queue.Queue
	server *httptest.Server
	// freeHome ends the job that holds home's slot from the start.
	freeHome func()

	mu      sync.Mutex
	results map[uint64][]verdict.Result
}

var homeMachine = Machine{Name: "home", Slots: 1, Arch: "amd64", Probe: time.Millisecond, Toolchains: map[string]Toolchain{"c": {Version: "12"}, "java": {Version: "17"}}}

func newWorld(t *testing.T, settings Settings) *world {
	t.Parallel()
	server := redistest.Start(t)
	w := newWorldOn(t, server.URL, settings)
	w.redis = server
	return w
}

func newWorldOn(t *testing.T, redisURL string, settings Settings) *world {
	w := &world{t: t, url: redisURL, results: map[uint64][]verdict.Result{}}
	gate := w.gate(1)
	blocker := gate.Scheduler().Begin(t.Context())
	if err := blocker.Take(t.Context(), 0); err != nil {
		t.Fatal(err)
	}
	w.freeHome = blocker.Close
	w.queue = must(queue.New(gate, signs("home"), w, slog.New(slog.DiscardHandler)))
	w.hub = NewHub(gate, w.queue, w.client(), settings, slog.New(slog.DiscardHandler))
	w.server = httptest.NewServer(w.hub.Handler())
	t.Cleanup(w.server.Close)
	w.run(w.queue.Run)
	w.run(func(ctx context.Context) { w.hub.Run(ctx, homeMachine) })
	return w
}

func (w *world) gate(slots int) *admit.Gate {
	gate := must(admit.New(admit.Settings{}, admit.Options{Host: admit.NewHost(w.t.TempDir()), Slots: slots}))
	w.t.Cleanup(func() { _ = gate.Close() })
	return gate
}

func (w *world) client() goredis.UniversalClient {
	client := must(redis.Open(w.url))
	w.t.Cleanup(func() { _ = client.Close() })
	return client
}

func (w *world) run(task func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { task(w.t.Context()) })
	w.t.Cleanup(running.Wait)
}

func (w *world) Waiting(func(queue.Entry)) error { return nil }

func (w *world) SetDeaths(uint64, int) error { return nil }

func (w *world) Lease(id uint64) (queue.Lease, error) {
	return queue.Lease{ID: id, Problem: &problem.Problem{}, Source: judge.Source{Entry: strconv.FormatUint(id, 10)}}, nil
}

// Finish takes every result, so that a second one would show.
func (w *world) Finish(l queue.Lease, r verdict.Result) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.results[l.ID] = append(w.results[l.ID], r)
	return nil
}

func (w *world) add(id uint64, needs admit.Needs) {
	w.queue.Add(w.t.Context(), queue.Entry{ID: id, Subject: admit.Subject{User: strconv.FormatUint(id, 10)}, Needs: &needs})
}

// result waits for a submission's only result.
func (w *world) result(id uint64) verdict.Result {
	w.t.Helper()
	redistest.Eventually(w.t, "a result is stored", func() bool { _, queued := w.queue.Progress(id); return !queued })
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.results[id]) != 1 {
		w.t.Fatalf("submission %d has the results %v", id, w.results[id])
	}
	return w.results[id][0]
}

func (w *world) row(name string) Node {
	for _, n := range w.hub.Status().Nodes {
		if n.Name == name {
			return n
		}
	}
	return Node{}
}

// cable is a node's way to home, which a test can pull out.
type cable struct {
	http.Transport
	pulled atomic.Bool
}

func (c *cable) RoundTrip(r *http.Request) (*http.Response, error) {
	if c.pulled.Load() {
		return nil, errors.New("the cable is out")
	}
	return c.Transport.RoundTrip(r)
}

// join starts a node like home, but for what change does, and waits until it has its full share.
func (w *world) join(name string, slots int, wire *cable, j judgeFunc, change func(*Machine)) {
	machine := homeMachine
	if machine.Name, machine.Slots = name, slots; change != nil {
		change(&machine)
	}
	wire.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, w.server.Listener.Addr().String())
	}
	worker := &Worker{
		Home: wire, Redis: w.client(), Gate: w.gate(slots), Judge: j, Cache: must(OpenCache(w.t.TempDir(), Settings{})),
		Log: slog.New(slog.DiscardHandler), Warm: func(context.Context) Machine { return machine },
	}
	w.run(worker.Run)
	redistest.Eventually(w.t, name+" has its share", func() bool { return w.row(name).Share == slots })
}
