package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"gavel/admit/timing"
)

const (
	firstBackoff   = 500 * time.Millisecond
	longestBackoff = 10 * time.Second
	// callsPerRetry calls earn one retry, and up to spareRetries are in hand, so
	// that a lone caller can outlast a server's restart.
	callsPerRetry = 20
	spareRetries  = 10
)

// Budget holds retries to a twentieth of calls and the few in hand, which is under a tenth
// from 200 calls on. So a struggling server never sees much more than the load that
// it failed under. The zero value is full.
type Budget struct {
	mu   sync.Mutex
	owed int // in calls
}

func (b *Budget) earn() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.owed = max(0, b.owed-1)
}

func (b *Budget) spend() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.owed+callsPerRetry > spareRetries*callsPerRetry {
		return false
	}
	b.owed += callsPerRetry
	return true
}

// retry repeats an idempotent call. When it gives up, the error wraps the last failure.
func (c *Client) retry(ctx context.Context, extra time.Duration, try func(ctx context.Context, attempt int) error) error {
	ctx, cancel := context.WithTimeout(ctx, c.options.Deadline+extra)
	defer cancel()
	deadline, _ := ctx.Deadline()
	c.options.Budget.earn()
	for attempt := 1; ; attempt++ {
		err := try(ctx, attempt)
		least, again := worthRetrying(err)
		if !again || ctx.Err() != nil {
			return err
		}
		wait := least + backoff(attempt)
		if wait >= time.Until(deadline) {
			return fmt.Errorf("%w (no time is left to retry)", err)
		}
		if !c.options.Budget.spend() {
			return fmt.Errorf("%w (too many retries already)", err)
		}
		if c.options.OnRetry != nil {
			c.options.OnRetry(err, wait)
		}
		if err := timing.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

func worthRetrying(err error) (after time.Duration, ok bool) {
	if refused, ok := errors.AsType[*Error](err); ok {
		return max(0, refused.RetryAfter), refused.Retry
	}
	_, lost := errors.AsType[*linkError](err)
	_, distrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return 0, lost && !distrusted
}

// backoff doubles up to its cap, and is spread over the upper half of that.
func backoff(attempt int) time.Duration {
	most := min(firstBackoff<<min(attempt-1, 16), longestBackoff)
	return most/2 + rand.N(most/2)
}
