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
	topics map[string]liveTopic
}

type liveTopic struct {
	version uint64
	changed chan struct{}
}

// topic needs the lock. Versions start at the clock, so those of an earlier process never recur.
func (l *live) topic(name string) liveTopic {
	t, ok := l.topics[name]
	if !ok {
		if l.topics == nil {
			l.topics = map[string]liveTopic{}
		}
		t = liveTopic{uint64(time.Now().UnixMicro()), make(chan struct{})}
		l.topics[name] = t
	}
	return t
}

func (l *live) current(name string) liveTopic {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.topic(name)
}

func (l *live) announce(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.topic(name)
	close(t.changed)
	l.topics[name] = liveTopic{t.version + 1, make(chan struct{})}
}

// await returns a topic's version, after waiting a while if that is the one seen.
// With no room to wait, it returns at once.
func (s *Service) await(ctx context.Context, topic string, seen uint64) uint64 {
	t := s.live.current(topic)
	if t.version != seen {
		return t.version
	}
	release, err := s.gate.Hold(ctx, admit.Live, 1)
	if err != nil {
		return t.version
	}
	defer release()
	select {
	case <-t.changed:
	case <-ctx.Done():
	case <-time.After(liveWait):
	}
	return s.live.current(topic).version
}
