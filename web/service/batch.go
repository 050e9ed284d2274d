package service

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"gavel/admit"
	"gavel/admit/timing"
)

// InBatch runs one step of background work in the batch class, holding a permit
// of one bulkhead. It waits out an overload, and gives up only when ctx ends.
func (s *Core) InBatch(ctx context.Context, route string, needs admit.Resource, step func() error) error {
	request := admit.Request{
		Subject: admit.Subject{Role: admit.ServiceRole, Route: route},
		Class:   admit.Batch, Kind: admit.Write, Needs: needs, Cost: 1,
	}
	for ctx.Err() == nil {
		if ticket, refusal := s.gate.Enter(ctx, request); refusal == nil {
			err := step()
			ticket.Done(err == nil)
			return err
		}
		_ = timing.Sleep(ctx, JobRetry)
	}
	return ctx.Err()
}

// HashAll hashes passwords on every core, and calls onEach after each. It asks
// anew for each permit, so whoever signs in meanwhile waits for one hash at most.
func (s *Core) HashAll(ctx context.Context, passwords []string, onEach func()) ([]string, error) {
	hashes := make([]string, len(passwords))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, password := range passwords {
		workers.Go(func() error {
			return s.InBatch(ctx, "hash", admit.Hashing, func() error {
				hashes[i] = hashPassword(password)
				onEach()
				return nil
			})
		})
	}
	return hashes, workers.Wait()
}
