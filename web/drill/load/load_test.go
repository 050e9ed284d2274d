package load

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestAStallLeavesNothingOutAndMovesNoDueTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var dues, once []time.Duration
		Play(t.Context(), start, time.Second,
			Stream{PerSecond: 1000, Fire: func(due time.Time) { dues = append(dues, due.Sub(start).Round(time.Microsecond)) }},
			Once(300*time.Millisecond, func(due time.Time) {
				once = append(once, due.Sub(start))
				time.Sleep(5 * time.Second)
			}))
		for i, due := range dues {
			if due != time.Duration(i)*time.Millisecond {
				t.Fatalf("request %d was due at %v", i, due)
			}
		}
		if len(dues) != 1000 || !slices.Equal(once, []time.Duration{300 * time.Millisecond}) {
			t.Errorf("%d were fired, and the single one at %v", len(dues), once)
		}
	})
}

func get(path string) []byte { return []byte("GET " + path + " HTTP/1.1\r\nHost: test\r\n\r\n") }

func TestRequestsDoNotWaitForEachOther(t *testing.T) {
	const n = 50
	var together sync.WaitGroup
	together.Add(n)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		together.Done()
		together.Wait()
	}))
	defer server.Close()
	s, replies := NewSender(server.Listener.Addr().String()), make(chan Reply, n)
	for range n {
		s.Send(Request{Bytes: get("/"), Due: time.Now().Add(-time.Second), Done: func(r Reply) { replies <- r }})
	}
	s.Close()
	for range n {
		if r := <-replies; r.Status != http.StatusOK || r.Latency < time.Second {
			t.Fatalf("got %+v for a request that was due a second before it was sent", r)
		}
	}
	if open := s.Trim(); open != 0 {
		t.Errorf("%d connections stayed open", open)
	}
}

func TestEveryKindOfReplyOnOneConnection(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/chunked":
			_, _ = io.WriteString(w, long)
		case "/aged":
			w.Header().Set("Age", "3")
			_, _ = io.WriteString(w, "old")
		case "/closing":
			w.Header().Set("Connection", "close")
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			panic(http.ErrAbortHandler)
		}
	}))
	defer server.Close()
	s := NewSender(server.Listener.Addr().String())
	defer s.Close()
	for _, want := range []struct {
		path        string
		status, age int
		body        string
	}{{"/chunked", 200, -1, long}, {"/aged", 200, 3, ""}, {"/closing", 503, -1, ""}, {"/aged", 200, 3, "old"}, {"/broken", 0, -1, ""}, {"/aged", 200, 3, ""}} {
		s.Send(Request{Bytes: get(want.path), Due: time.Now(), KeepBody: want.body != "", Done: func(r Reply) {
			if r.Status != want.status || r.Age != want.age || string(r.Body) != want.body {
				t.Errorf("%s: got %d, age %d, %.20q", want.path, r.Status, r.Age, r.Body)
			}
		}})
		s.Wait()
	}
	if open := s.Trim(); open > 1 {
		t.Errorf("it took %d connections", open)
	}
}
