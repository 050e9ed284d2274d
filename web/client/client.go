// Package client talks to a gavel server, and stays polite while that is in trouble.
//
// It is the one layer that retries. It does so only where a repeat is harmless,
// after a capped, jittered backoff that is never shorter than Retry-After, within
// the caller's deadline, and out of a budget that all of a Client's calls share.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// longestReply bounds what is read from a server.
const longestReply = 64 << 20

// Options configure a Client. Only Server is required.
type Options struct {
	// Server is the judge's address, such as http://localhost:8080.
	Server string
	// Token is used if it is set, and otherwise User and Password.
	Token, User, Password string
	// Deadline bounds one call with its retries, and Timeout one attempt.
	// They default to a minute and 15 s, and a long poll's wait is added to both.
	Deadline, Timeout time.Duration
	// Budget lets several Clients share their retries.
	Budget *Budget
	// Transport replaces http.DefaultTransport.
	Transport http.RoundTripper
	// OnRetry is told of each wait before a retry.
	OnRetry func(cause error, wait time.Duration)
}

// Client is safe for concurrent use.
type Client struct {
	options Options
	http    http.Client
}

// Address spells out a server's address, so that two spellings of one compare equal.
func Address(server string) (string, error) {
	if !strings.Contains(server, "://") {
		server = "http://" + server
	}
	u, err := url.Parse(server)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery+u.Fragment != "" {
		return "", errors.New("a server's address looks like http://localhost:8080, with no name, password or query in it")
	}
	u.Host = strings.ToLower(u.Host)
	return strings.TrimRight(u.String(), "/"), nil
}

// New checks the server's address and makes a Client.
func New(o Options) (_ *Client, err error) {
	if o.Server, err = Address(o.Server); err != nil {
		return nil, err
	}
	o.Deadline, o.Timeout = cmp.Or(o.Deadline, time.Minute), cmp.Or(o.Timeout, 15*time.Second)
	o.Budget = cmp.Or(o.Budget, new(Budget))
	return &Client{options: o, http: http.Client{
		Transport: o.Transport,
		// A redirect would turn a POST into a GET, so it is reported instead.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Error is a server's answer other than success.
type Error struct {
	Status int    `json:"-"`
	Detail string `json:"detail"`
	Reason string `json:"reason"`
	// Retry says whether the same request may succeed later.
	Retry      bool          `json:"retry"`
	RetryAfter time.Duration `json:"-"`
}

func (e *Error) Error() string {
	return cmp.Or(e.Detail, fmt.Sprintf("the server answered %d %s", e.Status, http.StatusText(e.Status)))
}

// request is one logical call.
type request struct {
	method, path string
	body         []byte
	key          string        // for idempotency
	wait         time.Duration // that the server may hold a long poll for
}

// Get reads any path of the API into out. A *[]byte takes the reply as it is.
func (c *Client) Get(ctx context.Context, path string, out any) error {
	return c.get(ctx, request{method: http.MethodGet, path: path}, out)
}

// runWait is how long a server may work on a request with a body, such as a custom run.
const runWait = 2 * time.Minute

// Do makes any request that is harmless to repeat. in and out are JSON, and may be nil.
func (c *Client) Do(ctx context.Context, method, path string, in, out any) (err error) {
	r := request{method: method, path: path}
	if in != nil {
		r.wait = runWait
		if r.body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	return c.get(ctx, r, out)
}

func (c *Client) get(ctx context.Context, r request, out any) error {
	return c.retry(ctx, r.wait, func(ctx context.Context, attempt int) error { return c.send(ctx, r, attempt, out) })
}

// send makes one attempt.
func (c *Client) send(ctx context.Context, r request, attempt int, out any) error {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout+r.wait)
	defer cancel()
	// net/http silently resends a request that has an Idempotency-Key, if it can
	// rewind the body. Hiding the reader's type keeps retries at this layer.
	var body io.Reader
	if r.body != nil {
		body = io.NopCloser(bytes.NewReader(r.body))
	}
	req, err := http.NewRequestWithContext(ctx, r.method, c.options.Server+r.path, body)
	if err != nil {
		return err
	}
	req.ContentLength = int64(len(r.body))
	c.setHeaders(req, r, attempt)
	reply, err := c.http.Do(req)
	if err != nil {
		return &linkError{err}
	}
	defer func() { _ = reply.Body.Close() }()
	text, err := io.ReadAll(io.LimitReader(reply.Body, longestReply))
	switch {
	case err != nil:
		return &linkError{err}
	case reply.StatusCode >= http.StatusMultipleChoices:
		return replyError(reply, text)
	case out == nil:
		return nil
	}
	if raw, ok := out.(*[]byte); ok {
		*raw = text
		return nil
	}
	if err := json.Unmarshal(text, out); err != nil {
		return fmt.Errorf("%s did not answer like a gavel server: %w", req.URL.Host, err)
	}
	return nil
}

func (c *Client) setHeaders(req *http.Request, r request, attempt int) {
	if c.options.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.options.Token)
	} else if c.options.User != "" {
		req.SetBasicAuth(c.options.User, c.options.Password)
	}
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("Idempotency-Key", r.key)
	}
	deadline, _ := req.Context().Deadline()
	req.Header.Set("Request-Timeout", strconv.FormatFloat(max(0, time.Until(deadline).Seconds()), 'f', 3, 64))
	req.Header.Set("X-Attempt", strconv.Itoa(attempt))
}

func replyError(reply *http.Response, text []byte) *Error {
	e := &Error{Status: reply.StatusCode}
	// A proxy's answer is no problem document, and then the status has to do.
	switch e.Status {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		e.Retry = true
	}
	_ = json.Unmarshal(text, e)
	if to := reply.Header.Get("Location"); to != "" && e.Detail == "" {
		e.Detail = "the server redirects to " + to + "; use its address from there"
	}
	after := reply.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
		e.RetryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(after); err == nil {
		e.RetryAfter = time.Until(at)
	}
	return e
}

// linkError is a failure to hear from the server, which may have acted all the same.
type linkError struct{ cause error }

func (e *linkError) Unwrap() error { return e.cause }

func (e *linkError) Error() string {
	cause := e.cause
	if withURL, ok := errors.AsType[*url.Error](cause); ok {
		cause = withURL.Err
	}
	return "no answer from the server: " + cause.Error()
}
