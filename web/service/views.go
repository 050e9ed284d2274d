package service

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"gavel/admit"
)

// The topics of cached views. A change to one outdates its views.
const (
	ProblemsTopic    = "problems"
	submissionsTopic = "submissions"
)

// view computes a list, or under pressure takes it from the cache, and then
// returns the time at which it was true. audience must cover all that decides
// what the list may show.
func view[T any](ctx context.Context, s *Service, c Caller, topic, audience string, query any, compute func() (T, error)) (list T, asOf time.Time, err error) {
	key := admit.ViewKey{Name: fmt.Sprintf("%#v", query), Audience: audience, Topic: topic, Fresh: c.Fresh}
	v, err := s.gate.View(ctx, key, func() (_ []byte, err error) {
		defer func(began time.Time) { s.core.Drag(time.Since(began)) }(time.Now())
		if list, err = compute(); err != nil {
			return nil, err
		}
		return json.Marshal(list)
	})
	if err != nil || !v.Cached {
		return list, asOf, err
	}
	var cached T
	err = json.Unmarshal(v.Body, &cached)
	return cached, v.AsOf, err
}
