package service

import (
	"context"
	"time"
)

// ExpectExamples makes readers of problems wait until done is called, so that the very
// first page lists the examples. It must be called before the first request.
func (s *Service) ExpectExamples() (done func()) {
	s.examples = make(chan struct{})
	return func() { close(s.examples) }
}

func (s *Service) awaitExamples(ctx context.Context) {
	const patience = 10 * time.Second
	if s.examples == nil {
		return
	}
	select {
	case <-s.examples:
	case <-ctx.Done():
	case <-time.After(patience):
	}
}
