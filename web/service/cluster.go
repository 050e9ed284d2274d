package service

import (
	"context"
	"log/slog"
	"sync"

	"github.com/redis/go-redis/v9"

	"gavel/admit"
	"gavel/judge/queue/remote"
	"gavel/store"
)

// Cluster is what a node shares with others. The zero value is a single node.
type Cluster struct {
	Quotas admit.Shared
	// Leases is set on the home node.
	Leases   redis.UniversalClient
	Settings remote.Settings
}

// Hub shares the judging with other nodes. It is nil except on a home node, and the caller runs it.
func (s *Service) Hub() *remote.Hub { return s.hub }

// Nodes describes the cluster, for an admin. A single node lists none.
func (s *Service) Nodes(c Caller) (remote.Status, error) {
	if err := c.mustBeAdmin(); err != nil || s.hub == nil {
		return remote.Status{Nodes: []remote.Node{}, Deadly: []remote.Deadly{}}, err
	}
	return s.hub.Status(), nil
}

// needs is what a queued submission asks of another node, if there can be one.
func (s *Service) needs(e store.Entry) *admit.Needs {
	if s.cluster.Leases == nil {
		return nil
	}
	sub, err := s.store.Summary(e.Submission)
	if err != nil {
		return nil // its lease will tell what is wrong
	}
	return &admit.Needs{Language: sub.Language, Graded: sub.Event != ""}
}

// Machine describes this node's judge. With tools set it also tries them, which takes a while.
func (s *Service) Machine(name, version string, tools bool) remote.Machine {
	m := remote.Machine{Name: name, Version: version, Slots: s.judge.Slots()}
	if tools {
		m = m.Tried(s.judge.Languages())
	}
	return m
}

// RunJoined takes the place of Run on a joined node, whose store holds only its buckets.
// It returns when the worker has drained.
func (s *Service) RunJoined(ctx context.Context, worker *remote.Worker) {
	admitting, stop := context.WithCancel(context.WithoutCancel(ctx))
	var tasks sync.WaitGroup
	tasks.Go(func() { s.gate.Run(admitting) })
	tasks.Go(func() { s.monitor.Run(admitting) })
	worker.Run(ctx)
	stop()
	tasks.Wait()
}

// Worker returns a worker that has this node's judge and admission.
func (s *Service) Worker(own admit.Settings) *remote.Worker {
	return &remote.Worker{Gate: s.gate, Judge: s.judge, Own: own, Log: slog.Default()}
}

// Park counts the request behind ctx as a live connection from now on, if there is room for one.
func (s *Service) Park(ctx context.Context) {
	_, _ = s.gate.Hold(ctx, admit.Live, 1) // it lasts as long as the request, which otherwise keeps its own permit
}

// Refund gives back the quota of the request behind ctx.
func (s *Service) Refund(ctx context.Context) { s.gate.Refund(ctx) }

// HasUsedKey reports whether the caller's idempotency key is that of a submission.
func (s *Service) HasUsedKey(ctx context.Context, c Caller) bool {
	err := s.claimKey(ctx, &c)
	c.claim.Release()
	return err == nil && c.Repeats()
}

// Repeats reports whether Admit has found the caller's idempotency key in use.
func (c Caller) Repeats() bool { return c.claim != nil && c.claim.First != 0 }
