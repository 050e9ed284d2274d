package relay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"gavel/web/route"
)

const (
	// wholeReply is the largest reply that is read before it is sent on.
	wholeReply = 1 << 20
	// longPoll is when a read is taken to be waiting for news.
	longPoll = 250 * time.Millisecond
	// wayBack is the part of a deadline that is kept for the answer to return in.
	wayBack = 100 * time.Millisecond
)

// ownHeaders belong to one hop.
var ownHeaders = map[string]bool{
	"Connection": true, "Keep-Alive": true, "Proxy-Connection": true, "Te": true, "Trailer": true, "Transfer-Encoding": true,
	"Upgrade": true, "Expect": true, "Host": true, "Content-Length": true, "Date": true,
}

// Forward has home answer a request, by the deadline of its scope. It never tries twice.
// park is called once if the request turns out to be a live connection.
func (y *Relay) Forward(running context.Context, r *route.Request, note Note, park func()) error {
	body := r.Stream
	size := int64(max(r.Request().Header.ContentLength(), -1))
	if body == nil {
		data := r.Request().Body()
		body, size = bytes.NewReader(data), int64(len(data))
	}
	if !r.Caller.Arrived.IsZero() {
		note.Age = time.Since(r.Caller.Arrived)
	}
	// A streamed reply outlives the scope, but not its deadline.
	deadline, _ := r.Scope().Deadline()
	ctx, cancel := context.WithDeadline(running, deadline)
	scope := r.Scope()
	defer context.AfterFunc(scope, func() {
		if errors.Is(scope.Err(), context.Canceled) {
			cancel()
		}
	})()

	park = sync.OnceFunc(park)
	waiting := time.AfterFunc(longPoll, park)
	if r.Method() != http.MethodGet {
		waiting.Stop()
		park = func() {}
	}
	response, err := y.send(ctx, r, note, body, size) //nolint:bodyclose // Answer does.
	if !waiting.Stop() || err == nil && response.ContentLength < 0 {
		park()
	}
	if err != nil {
		cancel()
		return err
	}
	return Answer(r, response, cancel)
}

func (y *Relay) send(ctx context.Context, r *route.Request, note Note, body io.Reader, size int64) (*http.Response, error) {
	if y.down() {
		return nil, ErrHomeDown
	}
	uri := r.Request().URI()
	request := &http.Request{
		Method: r.Method(), Host: string(r.Request().Host()), Header: http.Header{"User-Agent": nil},
		URL: &url.URL{Scheme: "http", Host: "home", Opaque: string(uri.PathOriginal()), RawQuery: string(uri.QueryString())},
	}
	for name, value := range r.Request().Header.All() {
		if name := http.CanonicalHeaderKey(string(name)); !ownHeaders[name] {
			request.Header.Add(name, string(value))
		}
	}
	note.Address = r.Caller.Address
	text, err := json.Marshal(note)
	if err != nil {
		return nil, err
	}
	request.Header.Set(NoteHeader, string(text))
	request.Header.Set("X-Forwarded-Proto", r.Protocol())
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		request.Header.Set("Request-Timeout", strconv.FormatInt((left-min(left/10, wayBack)).Milliseconds(), 10)+"ms")
	}
	// net/http repeats no request that has a body, so even a read is given an empty one.
	lent := &lentBody{reader: cmp.Or[io.Reader](body, http.NoBody)}
	if size != 0 || r.Method() == http.MethodGet {
		request.Body, request.ContentLength = io.NopCloser(lent), size
	}
	response, err := y.home.RoundTrip(request.WithContext(ctx))
	if bodyErr := lent.recall(); err != nil {
		return nil, cmp.Or(bodyErr, ctx.Err(), ErrHomeDown)
	}
	return response, nil
}

// lentBody keeps the transport, which reads in a goroutine of its own, from a request that has ended.
type lentBody struct {
	mu     sync.Mutex
	reader io.Reader
	err    error
}

func (l *lentBody) Read(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reader == nil {
		return 0, io.EOF
	}
	n, err := l.reader.Read(p)
	if !errors.Is(err, io.EOF) {
		l.err = err
	}
	return n, err
}

// recall returns what went wrong with the sender's side.
func (l *lentBody) recall() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reader = nil
	return l.err
}

// Answer gives the caller home's response, and calls done when that has been read.
func Answer(r *route.Request, response *http.Response, done func()) error {
	size := response.ContentLength
	if r.Method() != http.MethodHead && (size < 0 || size > wholeReply) {
		r.Writer = func(w io.Writer) error {
			defer done()
			_, err := io.Copy(w, response.Body)
			if errors.Join(err, response.Body.Close()) != nil {
				return ErrHomeDown // or the caller has left, and is told nothing
			}
			return nil
		}
	} else {
		defer done()
		body, err := buffer(response)
		if err != nil {
			return err
		}
		r.Response().SetBodyRaw(body)
		r.Response().Header.SetContentLength(int(size))
	}
	header := &r.Status(response.StatusCode).Response().Header
	for name, values := range response.Header {
		if ownHeaders[name] {
			continue
		}
		header.Del(name)
		for _, value := range values {
			if name == "Location" && strings.HasPrefix(value, "/") {
				value, _ = r.Prefix.Strip(value) // this server puts it on again
			}
			header.Add(name, value)
		}
	}
	return nil
}
