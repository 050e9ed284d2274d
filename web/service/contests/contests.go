// Package contests holds the use cases of contests, each with its permission check,
// and of rounds that are judged from collected folders. The rules themselves are in judge/contest.
//
// A use case begins with enter, which gives a visit: a caller with a role, at one instant,
// in a plan. A plan is one state of the contest's record, and its room has the standings in memory.
package contests

import (
	"context"
	"sync"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/queue"
	"gavel/store"
	"gavel/web/service"
)

// Service has the use cases. It is safe for concurrent use.
type Service struct {
	core  *service.Core
	store *store.Store
	judge *judge.Judge
	gate  *admit.Gate
	queue *queue.Queue

	rooms sync.Map // by contest id, a *room
	work  service.Bell
}

// New also returns the steward that the core needs.
func New(core *service.Core) (*Service, service.ContestSteward) {
	s := &Service{core: core, store: core.Store, judge: core.Judge, gate: core.Gate, queue: core.Queue, work: service.NewBell()}
	return s, steward{s}
}

// Run does the background judging until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { s.runContests(ctx) })
	tasks.Go(func() { s.runCollections(ctx) })
	tasks.Wait()
}
