package drill

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"gavel/web/client"
	"gavel/web/drill/load"
)

// probes are what two small groups of clients find out during a storm.
type probes struct {
	// calls and attempts are those of gavel's own client.
	calls, attempts int
	// Of the lists that were read, stale ones lacked an acknowledged submission, at worst one acknowledged that long ago.
	lists, stale, unmarked int
	stalest                time.Duration
}

// readLists tells a cached reply by its content, so that its marking can be checked.
func (s *stage) readLists() load.Stream {
	const perSecond = 10
	newest := call{by: &person{token: s.server.Admin}, path: "/api/v1/submissions?limit=1"}
	return load.Stream{PerSecond: perSecond, Fire: func(due time.Time) {
		s.sender.Send(load.Request{Bytes: newest.bytes(), Due: due, KeepBody: true, Done: func(r load.Reply) {
			var list struct{ Submissions []struct{ ID uint64 } }
			if json.Unmarshal(r.Body, &list) != nil || len(list.Submissions) == 0 {
				return
			}
			missing := s.ledger.firstAfter(list.Submissions[0].ID)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.probes.noteList(due, missing, r.Age >= 0)
		}})
	}}
}

// noteList takes when the first submission that a list lacks was acknowledged, or zero.
func (p *probes) noteList(asked, missing time.Time, marked bool) {
	if p.lists++; missing.IsZero() || missing.After(asked) {
		return
	}
	p.stale, p.stalest = p.stale+1, max(p.stalest, asked.Sub(missing))
	if !marked {
		p.unmarked++
	}
}

// countingTransport counts what gavel's client puts on the wire.
type countingTransport struct {
	http.Transport
	stage *stage
}

func (t *countingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	t.stage.mu.Lock()
	if t.stage.probes.attempts++; r.Header.Get("X-Attempt") == "1" {
		t.stage.probes.calls++
	}
	t.stage.mu.Unlock()
	return t.Transport.RoundTrip(r)
}

// politeClients is one program that works for the practising authors through gavel's own
// client. A fifth of its calls are submissions, which a storm mostly refuses. Call stop to end its calls.
func (s *stage) politeClients(ctx context.Context) (_ load.Stream, stop func(), err error) {
	const perSecond, submitOdds, deadline = 50, 5, 10 * second
	ctx, cancel := context.WithCancel(ctx)
	transport, budget := &countingTransport{stage: s}, new(client.Budget)
	transport.MaxIdleConnsPerHost = perSecond
	var calls sync.WaitGroup
	stop = func() {
		cancel()
		calls.Wait()
		transport.CloseIdleConnections()
	}
	authors, clients := deckOf(s.cast.practice.authors), map[*person]*client.Client{}
	for _, p := range s.cast.practice.authors {
		clients[p], err = client.New(client.Options{Server: s.server.Address, Token: p.token, Deadline: deadline, Budget: budget, Transport: transport})
		if err != nil {
			return load.Stream{}, stop, err
		}
	}
	programs := s.programs.deck(dearness)
	return load.Stream{PerSecond: perSecond, Fire: func(time.Time) {
		p := authors.deal()
		if authors.dealt%submitOdds != 0 {
			// A call that fails has been counted, which is all that it is for.
			calls.Go(func() { _ = clients[p].Get(ctx, poll.path(p, ""), new(client.Submission)) })
			return
		}
		subject := programs.deal()
		serial := s.ledger.enter(p.tenant, subject)
		draft := client.Draft{
			Problem: p.problemFor(subject, serial), Language: "c", Key: fmt.Sprint(serial),
			Files: []client.File{{Name: "main.c", Content: []byte(subject.source(serial))}},
		}
		calls.Go(func() {
			if stored, err := clients[p].Submit(ctx, draft); err == nil {
				s.ledger.acknowledge(serial, stored.ID)
				_, _ = clients[p].Follow(ctx, stored, nil) // the audit has the verdict
			}
		})
	}}, stop, nil
}
