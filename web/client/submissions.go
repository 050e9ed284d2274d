package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"gavel/admit/timing"
	"gavel/judge/verdict"
)

const (
	submissionsPath = "/api/v1/submissions"
	// A poll waits this long for a test to end; less while there is a position to update.
	judgingPoll = 30 * time.Second
	queuedPoll  = 3 * time.Second
	// leastPoll spaces polls out, since a busy server may answer without waiting.
	leastPoll, leastIdlePoll = 40 * time.Millisecond, time.Second
)

// File is one file of a submission. Its bytes arrive unchanged, whatever their encoding.
type File struct {
	Name    string `json:"name"`
	Content []byte `json:"content_base64"`
}

// Draft is what to submit.
type Draft struct {
	Problem string `json:"problem"`
	// Language may be left to the server to tell from the files' names.
	Language string `json:"language,omitempty"`
	Files    []File `json:"files"`
	Entry    string `json:"entry,omitempty"`
	// Contest or Assignment, if set, is the one that it is for.
	Contest    uint64 `json:"-"`
	Assignment uint64 `json:"-"`
	// Key makes a repeat harmless. A random one is used if it is empty.
	Key string `json:"-"`
}

func (d Draft) path() string {
	switch {
	case d.Contest != 0:
		return fmt.Sprintf("/api/v1/contests/%d/submissions", d.Contest)
	case d.Assignment != 0:
		return fmt.Sprintf("/api/v1/assignments/%d/submissions", d.Assignment)
	}
	return submissionsPath
}

// Submission is the server's record of one.
type Submission struct {
	ID uint64 `json:"id"`
	// Status is "queued", "judging" or "done".
	Status         string `json:"status"`
	Position       int    `json:"position,omitempty"`
	ExpectedWaitMS int64  `json:"expected_wait_ms,omitempty"`
	// Withheld means that it is done, but its result is secret for now.
	Withheld bool `json:"withheld,omitempty"`
	// Result is whole once it is done. Until then it has only the tests so far.
	verdict.Result
}

// Done says whether the submission has its result.
func (s *Submission) Done() bool { return s.Status == "done" }

// UnclearError says that a submission may or may not have been stored. Submitting
// again under Key is safe.
type UnclearError struct {
	Key   string
	Cause error
}

func (e *UnclearError) Error() string {
	return fmt.Sprintf("the submission may have arrived, under the key %s: %v", e.Key, e.Cause)
}

func (e *UnclearError) Unwrap() error { return e.Cause }

// Submit stores a submission exactly once. After an attempt whose fate is unknown
// it looks the key up before it sends the source again.
func (c *Client) Submit(ctx context.Context, d Draft) (Submission, error) {
	body, err := json.Marshal(d)
	if err != nil {
		return Submission{}, err
	}
	key := cmp.Or(d.Key, rand.Text())
	post := request{method: http.MethodPost, path: d.path(), body: body, key: key}
	lookUp := request{method: http.MethodGet, path: submissionsPath + "/by-key?key=" + url.QueryEscape(key)}
	var s Submission
	unclear := false
	err = c.retry(ctx, 0, func(ctx context.Context, attempt int) error {
		if unclear {
			err := c.send(ctx, lookUp, attempt, &s)
			if refused, ok := errors.AsType[*Error](err); !ok || refused.Status != http.StatusNotFound {
				return err
			}
		}
		err := c.send(ctx, post, attempt, &s)
		// An earlier attempt may still be under way, unless this one was answered for good.
		_, again := worthRetrying(err)
		unclear = mayHaveActed(err) || unclear && again
		return err
	})
	if err != nil && unclear {
		err = &UnclearError{key, err}
	}
	return s, err
}

// mayHaveActed is false only for a failure that certainly left nothing behind.
func mayHaveActed(err error) bool {
	if refused, ok := errors.AsType[*Error](err); ok {
		if refused.Status == http.StatusServiceUnavailable {
			// A joined node says these also when it has passed the request on, and then heard nothing.
			return refused.Reason == "unavailable" || refused.Reason == "expired"
		}
		return refused.Status >= http.StatusInternalServerError
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return false
	}
	_, lost := errors.AsType[*linkError](err)
	return lost
}

// Follow waits for a submission's result. It gives onChange, which may be nil,
// every state that it sees, from the one passed in to the last.
func (c *Client) Follow(ctx context.Context, s Submission, onChange func(Submission)) (Submission, error) {
	for notBefore := time.Now(); ; {
		if onChange != nil {
			onChange(s)
		}
		if s.Done() {
			return s, nil
		}
		if err := timing.Sleep(ctx, time.Until(notBefore)); err != nil {
			return s, err
		}
		poll := request{method: http.MethodGet, wait: judgingPoll}
		if s.Status == "queued" {
			poll.wait = queuedPoll
		}
		poll.path = fmt.Sprintf("%s/%d?wait=%s", submissionsPath, s.ID, poll.wait)
		if onChange != nil {
			poll.path += fmt.Sprintf("&seen=%d", len(s.Tests))
		}
		var next Submission
		asked := time.Now()
		if err := c.get(ctx, poll, &next); err != nil {
			return s, err
		}
		notBefore = asked.Add(leastPoll)
		if next.Status == s.Status && len(next.Tests) == len(s.Tests) {
			notBefore = asked.Add(leastIdlePoll)
		}
		s = next
	}
}
