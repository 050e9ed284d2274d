package service

import (
	"context"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/queue"
	"gavel/store"
)

// Core is the service as its features see it: the use cases, and the steps that
// they are made of. A step trusts its caller to have checked permission, so no
// door is given a Core, and nothing leads to one from a Service.
type Core struct {
	*useCases
	Store *store.Store
	Judge *judge.Judge
	Gate  *admit.Gate
	Queue *queue.Queue
}

// useCases hides the embedded field, so that only New can make a Core that works.
type useCases = Service

// UseCases is the part that doors may be given.
func (s *Core) UseCases() *Service { return s.useCases }

// Appoint installs the stewards.
func (s *Core) Appoint(homework HomeworkSteward, contests ContestSteward) {
	s.homework, s.contests = homework, contests
}

// Writing runs a change to the store within the bulkhead for writes.
func (s *Core) Writing(ctx context.Context, change func() error) error {
	release, err := s.gate.Hold(ctx, admit.Writes, 1)
	if err != nil {
		return err
	}
	defer release()
	return change()
}

// IsWarm reports whether Warm has ended.
func (s *Core) IsWarm() bool { return s.warm.Load() }
