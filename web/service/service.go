// Package service holds each use case of the server with its permission check.
// The pages, the API and the command line are thin doors onto it.
//
// A request meets it in three steps: Identify names the caller from memory,
// Admit lets the request in or refuses it before its body is read, and then one
// use case runs with the context that Admit returned.
//
// This package has accounts, problems, submissions and operation. Each folder
// below it is a feature, which is built on the [Core] and knows no other feature.
// One that has graded work tells the core its rules through a [Steward].
package service

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"gavel/admit"
	"gavel/admit/monitor"
	"gavel/admit/timing"
	"gavel/judge"
	"gavel/judge/queue"
	"gavel/judge/queue/remote"
	"gavel/store"
	"gavel/store/backup"
	"gavel/web/judge0/runs"
)

// expiryInterval is how often old sessions and idempotency keys are removed.
const expiryInterval = 10 * time.Minute

// Service has the use cases that belong to no feature. It is safe for concurrent use.
type Service struct {
	core    *Core
	store   *store.Store
	judge   *judge.Judge
	gate    *admit.Gate
	queue   *queue.Queue
	monitor *monitor.Monitor
	cluster Cluster
	hub     *remote.Hub
	runs    *runs.Runner // nil before OpenRuns

	backups *backup.Keeper

	homework HomeworkSteward
	contests ContestSteward
	live     live

	basic      basicMemory
	setUpToken string
	url        string
	jobChanged Bell
	// examples is closed once the example problems are in. It is nil if none are expected.
	examples chan struct{}
	warm     atomic.Bool
	slowness atomic.Int64 // see SlowDown
}

// New builds the service on an open store and judge, which the caller closes
// after Close. It needs its stewards before any use, and nothing queued is judged before Run.
func New(st *store.Store, j *judge.Judge, settings admit.Settings, cluster Cluster) (*Core, error) {
	gate, err := admit.New(settings, admit.Options{Host: admit.NewHost(st.Dir()), Slots: j.Slots(), Buckets: st, Shared: cluster.Quotas})
	if err != nil {
		return nil, err
	}
	s := &Service{
		store: st, judge: j, gate: gate, cluster: cluster, monitor: monitor.New(gate, slog.Default()),
		basic:      basicMemory{salt: rand.Text(), verified: map[basicKey]remembered{}},
		setUpToken: rand.Text(), jobChanged: NewBell(),
	}
	s.core = &Core{useCases: s, Store: st, Judge: j, Gate: gate}
	st.OnCommit(func(took time.Duration) { gate.Committed(s.core.Drag(took)) })
	st.OnDamage(func(err error) { gate.SetFault("storage", err) })
	s.ScheduleBackups(backup.Settings{})
	if s.queue, err = queue.New(gate, j, backlog{s}, slog.Default()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if cluster.Leases != nil {
		s.hub = remote.NewHub(gate, s.queue, cluster.Leases, cluster.Settings, slog.Default())
		s.monitor.Include(s.hub.Collect, s.hub.Alerts)
	}
	s.core.Queue = s.queue
	return s.core, nil
}

// Close frees what New took.
func (s *Service) Close() error { return s.gate.Close() }

// Run judges and does the background work until ctx ends. Work in progress then
// stays in the durable queue.
func (s *Service) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { s.gate.Run(ctx) })
	tasks.Go(func() { s.monitor.Run(ctx) })
	tasks.Go(func() { s.queue.Run(ctx) })
	tasks.Go(func() { s.runJobs(ctx) })
	tasks.Go(func() { s.expire(ctx) })
	tasks.Go(func() { s.backups.Run(ctx) })
	tasks.Wait()
}

// Reload applies new admission settings. After an error the old ones stay.
func (s *Service) Reload(settings admit.Settings) error { return s.gate.Reload(settings) }

// Warm builds what makes judging fast. Judging works meanwhile, and Ready waits for it.
func (s *Service) Warm(ctx context.Context) {
	if err := s.judge.Warm(ctx); err != nil && ctx.Err() == nil {
		slog.Warn("warm-up failed, so some languages will compile slowly", "error", err)
	}
	s.warm.Store(true)
}

// Ready says why the server is not yet ready, or returns nil.
func (s *Service) Ready() error {
	switch {
	case !s.core.IsWarm():
		return Errorf(Unavailable, "The server is still warming up.")
	case len(s.judge.Languages()) == 0:
		return Errorf(Unavailable, "No compiler or interpreter is installed.")
	}
	return nil
}

func (s *Service) expire(ctx context.Context) {
	for ctx.Err() == nil {
		s.basic.expire(time.Now())
		if err := s.store.Expire(time.Now()); err != nil {
			slog.Warn("cannot remove expired sessions and keys", "error", err)
		}
		_ = timing.Sleep(ctx, expiryInterval)
	}
}
