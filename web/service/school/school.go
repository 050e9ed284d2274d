// Package school holds the use cases of teaching, each with its permission check: courses,
// rosters, homework and exams, gradebooks, comments and the search for copied code.
package school

import (
	"context"
	"sync"

	"gavel/admit"
	"gavel/store"
	"gavel/web/service"
)

// Service has the use cases. It is safe for concurrent use.
type Service struct {
	core  *service.Core
	store *store.Store
	gate  *admit.Gate

	rosters rosterTasks
}

// New also returns the steward that the core needs.
func New(core *service.Core) (*Service, service.HomeworkSteward) {
	s := &Service{core: core, store: core.Store, gate: core.Gate, rosters: rosterTasks{started: make(chan *rosterTask)}}
	return s, steward{s}
}

// Run imports rosters and searches for copied code until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { s.runRosters(ctx) })
	tasks.Go(func() { s.runComparisons(ctx) })
	tasks.Wait()
}
