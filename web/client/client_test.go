package client

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// answer is a scripted server's reply. Status 0 never answers, and -1 refuses the connection.
type answer struct {
	status           int
	body, retryAfter string
}

var (
	silence  = answer{}
	down     = answer{status: -1}
	accepted = answer{status: 202, body: `{"id":7,"status":"queued"}`}
	busy     = answer{status: 503, body: `{"detail":"too busy","retry":true}`}
)

// scripted gives its answers in order, and repeats the last.
type scripted struct {
	answers  []answer
	requests []*http.Request
	times    []time.Time
}

func (s *scripted) RoundTrip(r *http.Request) (*http.Response, error) {
	a := s.answers[min(len(s.requests), len(s.answers)-1)]
	s.requests, s.times = append(s.requests, r), append(s.times, time.Now())
	switch a {
	case down:
		return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	case silence:
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	return &http.Response{StatusCode: a.status, Header: http.Header{"Retry-After": {a.retryAfter}}, Body: io.NopCloser(strings.NewReader(a.body))}, nil
}

func (s *scripted) calls() string {
	var calls []string
	for _, r := range s.requests {
		calls = append(calls, r.Method+r.Header.Get("X-Attempt"))
	}
	return strings.Join(calls, " ")
}

func against(t *testing.T, answers []answer, test func(*testing.T, *Client, *scripted)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server := &scripted{answers: answers}
		c, err := New(Options{Server: "judge.test", Transport: server})
		if err != nil {
			t.Fatal(err)
		}
		test(t, c, server)
	})
}

func TestSubmit(t *testing.T) {
	notFound, tooLong := answer{status: 404}, answer{503, busy.body, "3600"}
	for name, c := range map[string]struct {
		answers      []answer
		calls, fails string
	}{
		"a refusal is retried":             {[]answer{busy, down, accepted}, "POST1 POST2 POST3", ""},
		"a timeout after it was stored":    {[]answer{silence, accepted}, "POST1 GET2", ""},
		"a timeout before it was stored":   {[]answer{silence, notFound, accepted}, "POST1 GET2 POST2", ""},
		"a proxy's timeout, a busy lookup": {[]answer{{status: 504, body: "<html>"}, busy, accepted}, "POST1 GET2 GET3", ""},
		"bad input is not retried":         {[]answer{{status: 422, body: `{"detail":"no such language"}`}}, "POST1", "no such language"},
		"the document's word counts":       {[]answer{{status: 503, body: `{"retry":false}`}}, "POST1", "the server answered 503"},
		"a wait past the deadline":         {[]answer{tooLong}, "POST1", "too busy (no time is left"},
		"never an answer":                  {[]answer{silence}, "POST1 GET2 GET3 GET4", "the submission may have arrived"},
		"a node has lost its home":         {[]answer{{503, `{"reason":"unavailable"}`, "3600"}}, "POST1", "the submission may have arrived"},
		"a timeout, then a refusal":        {[]answer{silence, notFound, tooLong}, "POST1 GET2 POST2", "the submission may have arrived"},
		"not a judge":                      {[]answer{{status: 200, body: "<html>"}}, "POST1", "judge.test did not answer like"},
	} {
		against(t, c.answers, func(t *testing.T, client *Client, server *scripted) {
			s, err := client.Submit(t.Context(), Draft{Problem: "a"})
			if server.calls() != c.calls || (err == nil) != (c.fails == "") || err == nil && s.ID != 7 || err != nil && !strings.HasPrefix(err.Error(), c.fails) {
				t.Errorf("%s: got %s, %+v, %v", name, server.calls(), s, err)
			}
			key := server.requests[0].Header.Get("Idempotency-Key")
			for _, r := range server.requests {
				if key == "" || r.Header.Get("Idempotency-Key")+r.URL.Query().Get("key") != key {
					t.Errorf("%s: %s does not carry the key %q", name, r.URL, key)
				}
			}
		})
	}
}

func TestBackoffIsCappedJitteredAndWithinTheDeadline(t *testing.T) {
	var firstWaits []time.Duration
	for range 20 {
		against(t, []answer{{429, "", "3"}, busy}, func(t *testing.T, c *Client, server *scripted) {
			began := time.Now()
			if err := c.Get(t.Context(), "/", nil); err == nil || time.Since(began) > time.Minute || len(server.times) < 9 {
				t.Fatalf("got %v after %v and %s", err, time.Since(began), server.calls())
			}
			firstWaits = append(firstWaits, server.times[1].Sub(began))
			for i, most := range []float64{1, 2, 4, 8, 10, 10, 10} {
				if wait := server.times[i+2].Sub(server.times[i+1]); wait.Seconds() > most || wait.Seconds() < most/2 {
					t.Errorf("retry %d waited %v", i+2, wait)
				}
			}
		})
	}
	if least := slices.Min(firstWaits); least < 3*time.Second || least == slices.Max(firstWaits) {
		t.Errorf("after Retry-After: 3, the waits were %v", firstWaits)
	}
}

func TestRetriesStayWithinTheBudget(t *testing.T) {
	against(t, []answer{busy}, func(t *testing.T, c *Client, server *scripted) {
		for range 2000 {
			_ = c.Get(t.Context(), "/", nil)
		}
		if retries := len(server.requests) - 2000; retries < 95 || retries > 100+spareRetries {
			t.Errorf("2,000 calls made %d retries", retries)
		}
	})
}

func TestFollow(t *testing.T) {
	ok := func(body string) answer { return answer{status: 200, body: body} }
	first := ok(`{"id":7,"status":"judging","tests":[{"name":"1"}]}`)
	answers := []answer{first, first, down, ok(`{"id":7,"status":"done","verdict":"WA","tests":[{},{}]}`)}
	against(t, answers, func(t *testing.T, c *Client, server *scripted) {
		var seen []int
		s, err := c.Follow(t.Context(), Submission{ID: 7, Status: "queued"}, func(s Submission) { seen = append(seen, len(s.Tests)) })
		if err != nil || s.Verdict != "WA" || fmt.Sprint(seen) != "[0 1 1 2]" || server.requests[1].URL.RawQuery != "wait=30s&seen=1" {
			t.Errorf("got %+v, %v after seeing %v", s, err, seen)
		}
		if gap := server.times[2].Sub(server.times[1]); gap < time.Second {
			t.Errorf("an answer with no news was followed by a poll after %v", gap)
		}
	})
}

func TestOnlyThisLayerResendsASubmission(t *testing.T) {
	var posts atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posts.Add(1)
			_, _ = io.Copy(io.Discard, r.Body)
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(w, accepted.body)
	}))
	defer server.Close()
	c, err := New(Options{Server: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	// net/http resends only on a connection that has been used before.
	if err := c.Get(t.Context(), "/", new(Submission)); err != nil {
		t.Fatal(err)
	}
	if s, err := c.Submit(t.Context(), Draft{}); err != nil || s.ID != 7 || posts.Load() != 1 {
		t.Errorf("got %+v, %v after %d POSTs", s, err, posts.Load())
	}
}
