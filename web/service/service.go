// Package service holds each use case of the server with its permission check.
// The pages, the API and the command line are thin doors onto it.
//
// A request meets it in three steps: Identify names the caller from memory,
// Admit lets the request in or refuses it before its body is read, and then one
// use case runs with the context that Admit returned.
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
	"gavel/judge"
	"gavel/judge/queue"
	"gavel/judge/queue/remote"
	"gavel/store"
	"gavel/store/backup"
	"gavel/web/judge0/runs"
)

// expiryInterval is how often old sessions and idempotency keys are removed.
const expiryInterval = 10 * time.Minute

// Service is the running judge. It is safe for concurrent use.
type Service struct {
	store   *store.Store
	judge   *judge.Judge
	gate    *admit.Gate
	queue   *queue.Queue
	monitor *monitor.Monitor
	cluster Cluster
	hub     *remote.Hub
	runs    *runs.Runner // nil before OpenRuns

	backups *backup.Keeper

	stewards map[string]steward // by the kind of event
	live     live
	rosters  rosterTasks

	rooms       sync.Map // by contest id, a *room
	contestWork bell

	basic      basicMemory
	setUpToken string
	url        string
	// filing is held while an imported problem is given its id and stored.
	filing     sync.Mutex
	jobChanged bell
	// examples is closed once the example problems are in. It is nil if none are expected.
	examples chan struct{}
	warm     atomic.Bool
	slowness atomic.Int64 // see SlowDown
}

// New builds the service on an open store and judge, which the caller closes
// after Close. Nothing queued is judged before Run.
func New(st *store.Store, j *judge.Judge, settings admit.Settings, cluster Cluster) (*Service, error) {
	gate, err := admit.New(settings, admit.Options{Host: admit.NewHost(st.Dir()), Slots: j.Slots(), Buckets: st, Shared: cluster.Quotas})
	if err != nil {
		return nil, err
	}
	s := &Service{
		store: st, judge: j, gate: gate, cluster: cluster, monitor: monitor.New(gate, slog.Default()),
		basic:      basicMemory{salt: rand.Text(), verified: map[basicKey]remembered{}},
		setUpToken: rand.Text(), jobChanged: newBell(), contestWork: newBell(),
	}
	st.OnCommit(func(took time.Duration) { gate.Committed(s.drag(took)) })
	s.stewards = map[string]steward{store.AssignmentKind: assignments{s}, store.ContestKind: contests{s}}
	st.OnDamage(func(err error) { gate.SetFault("storage", err) })
	s.ScheduleBackups(backup.Settings{})
	s.rosters.started = make(chan *rosterTask)
	if s.queue, err = queue.New(gate, j, backlog{s}, slog.Default()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if cluster.Leases != nil {
		s.hub = remote.NewHub(gate, s.queue, cluster.Leases, cluster.Settings, slog.Default())
		s.monitor.Include(s.hub.Collect, s.hub.Alerts)
	}
	return s, nil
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
	tasks.Go(func() { s.runContests(ctx) })
	tasks.Go(func() { s.runCollections(ctx) })
	tasks.Go(func() { s.runRosters(ctx) })
	tasks.Go(func() { s.runComparisons(ctx) })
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
	case !s.warm.Load():
		return Errorf(Unavailable, "The server is still warming up.")
	case len(s.judge.Languages()) == 0:
		return Errorf(Unavailable, "No compiler or interpreter is installed.")
	}
	return nil
}

func (s *Service) expire(ctx context.Context) {
	for {
		s.basic.expire(time.Now())
		if err := s.store.Expire(time.Now()); err != nil {
			slog.Warn("cannot remove expired sessions and keys", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(expiryInterval):
		}
	}
}

// writing runs a change to the store within the bulkhead for writes.
func (s *Service) writing(ctx context.Context, change func() error) error {
	release, err := s.gate.Hold(ctx, admit.Writes, 1)
	if err != nil {
		return err
	}
	defer release()
	return change()
}

// orMissing words the store's ErrNotFound for users.
func orMissing(err error, what string, id any) error {
	if errors.Is(err, store.ErrNotFound) {
		return missing(what, id)
	}
	return err
}
