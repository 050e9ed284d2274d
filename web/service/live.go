package service

import (
	"context"
	"sync"
	"time"

	"gavel/admit"
)

// liveWait is shorter than the patience of common proxies.
const liveWait = 25 * time.Second

// live wakes the pages that wait for a topic to change. Announcing never waits for a reader.
type live struct {
	mu     sync.Mutex
	topics map[string]Topic
}

// Topic is one version of something that pages wait on. Its channel is closed at the next.
type Topic struct {
	Version uint64
	Changed chan struct{}
}

// Versions start at the clock, so those of an earlier process never recur.
func (l *live) topicLocked(name string) Topic {
	t, ok := l.topics[name]
	if !ok {
		if l.topics == nil {
			l.topics = map[string]Topic{}
		}
		t = Topic{uint64(time.Now().UnixMicro()), make(chan struct{})}
		l.topics[name] = t
	}
	return t
}

// Topic returns a topic's present version.
func (s *Core) Topic(name string) Topic {
	l := &s.live
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.topicLocked(name)
}

// Announce wakes all who wait on a topic.
func (s *Core) Announce(name string) {
	l := &s.live
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.topicLocked(name)
	close(t.Changed)
	l.topics[name] = Topic{t.Version + 1, make(chan struct{})}
}

// Await returns a topic's version, after waiting a while if that is the one seen.
// With no room to wait, it returns at once.
func (s *Core) Await(ctx context.Context, topic string, seen uint64) uint64 {
	t := s.Topic(topic)
	if t.Version != seen {
		return t.Version
	}
	release, err := s.gate.Hold(ctx, admit.Live, 1)
	if err != nil {
		return t.Version
	}
	defer release()
	select {
	case <-t.Changed:
	case <-ctx.Done():
	case <-time.After(liveWait):
	}
	return s.Topic(topic).Version
}
