package admit_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gavel/admit"
	"gavel/admit/redis"
	"gavel/admit/redis/redistest"
)

func init() { admit.StartRedis = startRedis }

// outside calls a real backend from outside the caller's synctest bubble. Simulated
// time stands still meanwhile, and Redis is told what it is.
type outside struct {
	*redis.Backend
	now atomic.Int64

	mu    sync.Mutex
	calls chan func()
	done  chan struct{}
}

func startRedis(t *testing.T) admit.Shared {
	backend, err := redis.NewBackend(redistest.Start(t).URL)
	if err != nil {
		t.Fatal(err)
	}
	o := &outside{Backend: backend, calls: make(chan func()), done: make(chan struct{})}
	backend.UseClock(func() time.Duration { return time.Duration(o.now.Load()) })
	o.Configure(admit.Sharing{Keys: 1})
	go func() {
		for call := range o.calls {
			call()
			o.done <- struct{}{}
		}
	}()
	t.Cleanup(func() {
		close(o.calls)
		if health := backend.Health(); health.FailedOpen != (admit.FailedOpen{}) {
			t.Errorf("Redis was passed over: %+v", health)
		}
		_ = backend.Close()
	})
	return o
}

func (o *outside) at(now time.Duration, call func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.now.Store(int64(now))
	o.calls <- call
	<-o.done
}

// Configure waits as long as a busy machine needs.
func (o *outside) Configure(s admit.Sharing) {
	s.Wait = time.Minute
	o.Backend.Configure(s)
}

func (o *outside) Take(now time.Duration, b admit.Bucket, _ time.Duration) (d admit.Decision) {
	o.at(now, func() { d = o.Backend.Take(now, b, time.Minute) })
	return d
}

func (o *outside) Give(now time.Duration, b admit.Bucket, taken admit.Decision) {
	o.at(now, func() { o.Backend.Give(now, b, taken) })
}
