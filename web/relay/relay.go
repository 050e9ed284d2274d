// Package relay passes a joined node's requests on to the home node.
//
// The node knows no accounts. It asks home for the standing of a request's
// credentials on that route, believes the answer for a moment, and admits or
// refuses by it. Home checks the credentials of all that it is sent in any case.
package relay

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/moby/locker"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"gavel/admit"
	"gavel/web/route"
	"gavel/web/service"
)

const (
	// NoteHeader carries a Note, and StandingHeader home's answer to an Ask.
	NoteHeader     = "Gavel-Relay"
	StandingHeader = "Gavel-Standing"
	// UnspentHeader marks an answer that home would not have charged for.
	UnspentHeader = "Gavel-Unspent"

	// standingLife is how long a revoked credential can still be charged for a request.
	standingLife = 1500 * time.Millisecond
	keyLife      = time.Hour
	// askPatience allows for the hashing of a password.
	askPatience = 30 * time.Second
	warmLinks   = 4
	// A user's refused keys are looked up at home this many times a second, after a burst.
	doubtRate, doubtBurst = 2, 20
)

// Note is what a node tells home of a request. It counts only on a link.
type Note struct {
	Address string
	// Ask wants the request's standing, in place of its answer.
	Ask bool `json:",omitempty"`
	// AskKey wants to know only whether its idempotency key has been used, which is answered with 204.
	AskKey bool `json:",omitempty"`
	// Prepaid means that the node has charged the quota, and admitted it in Class.
	Prepaid bool `json:",omitempty"`
	Class   admit.Class
	// Age is how long ago its last byte reached the node, since the two clocks may differ.
	Age time.Duration `json:",omitempty"`
}

// Relay is safe for concurrent use.
type Relay struct {
	home      http.RoundTripper
	down      func() bool
	asking    locker.Locker
	standings recent[service.Standing]
	keys      recent[struct{}]
	doubts    recent[*rate.Limiter] // by user
}

// New makes a Relay that sends over home, and does not try while down says so.
func New(home http.RoundTripper, down func() bool) *Relay {
	return &Relay{
		home: home, down: down,
		standings: recent[service.Standing]{life: standingLife}, keys: recent[struct{}]{life: keyLife}, doubts: recent[*rate.Limiter]{life: keyLife},
	}
}

// ErrHomeDown is what callers are told when home does not answer.
var ErrHomeDown = service.Errorf(service.Unavailable, "The judge's main server cannot be reached at present.")

// Warm opens the first links.
func (y *Relay) Warm(ctx context.Context) error {
	var opening errgroup.Group
	for range warmLinks {
		opening.Go(func() error {
			request, err := http.NewRequestWithContext(ctx, http.MethodHead, "http://home/healthz", nil)
			if err != nil {
				return err
			}
			response, err := y.home.RoundTrip(request)
			if err != nil {
				return err
			}
			return response.Body.Close()
		})
	}
	return opening.Wait()
}

// Standing learns who is behind a request, and how it is to be admitted. If home would not
// let it in, that answer is returned instead, for Answer.
func (y *Relay) Standing(ctx context.Context, r *route.Request, event string) (standing service.Standing, refusal *http.Response, err error) {
	token := ""
	if r.Dialect.TakesOnlyTokens() {
		token = r.Dialect.Token(r)
	}
	key := digest(r.Method(), r.Route().Path, event, r.Caller.Address, r.Get("Authorization"), r.Cookies(route.SessionCookie), token)
	if standing, known := y.standings.get(key, time.Now()); known {
		return standing, nil, nil
	}
	y.asking.Lock(key)
	defer func() { err = cmp.Or(err, y.asking.Unlock(key)) }()
	asked := time.Now()
	if standing, known := y.standings.get(key, asked); known {
		return standing, nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	response, err := y.send(ctx, r, Note{Ask: true}, nil, 0)
	if err != nil {
		return standing, nil, err
	}
	answer := response.Header.Get(StandingHeader)
	if _, err := buffer(response); err != nil || answer == "" {
		return standing, response, err
	}
	if err = json.Unmarshal([]byte(answer), &standing); err == nil {
		y.standings.put(key, standing, asked)
	}
	return standing, nil, err
}

// HasSent reports whether a user's idempotency key has gone to home through this node.
func (y *Relay) HasSent(user, key string) bool {
	_, sent := y.keys.get(digest(user, key), time.Now())
	return sent
}

// IsRepeat asks home whether a request's idempotency key has been used through another node.
// It says no without asking for a user who floods.
func (y *Relay) IsRepeat(ctx context.Context, r *route.Request, user string) bool {
	limiter, known := y.doubts.get(digest(user), time.Now())
	if !known {
		limiter = rate.NewLimiter(doubtRate, doubtBurst)
		y.doubts.put(digest(user), limiter, time.Now())
	}
	if !limiter.Allow() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	response, err := y.send(ctx, r, Note{AskKey: true}, nil, 0)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusNoContent
}

// NoteSent is for HasSent.
func (y *Relay) NoteSent(user, key string) { y.keys.put(digest(user, key), struct{}{}, time.Now()) }

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return string(sum[:])
}

// buffer reads a response's body, and leaves it to be read again.
func buffer(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(response.Body)
	if errors.Join(err, response.Body.Close()) != nil {
		return nil, ErrHomeDown
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return body, nil
}
