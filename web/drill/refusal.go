package drill

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"gavel/admit"
	"gavel/web/drill/load"
	"gavel/web/drill/scratch"
)

// refusalCost is the server's CPU time for one kind of refusal, and for an empty handler that is sent the same bytes.
type refusalCost struct {
	kind           string
	refusal, empty time.Duration
}

func (c refusalCost) ratio() float64 { return float64(c.refusal) / float64(max(c.empty, 1)) }

// refusalCosts takes turns between the server and the empty handler, so that both meet the same machine.
func (s *stage) refusalCosts(ctx context.Context, length time.Duration) ([]refusalCost, error) {
	rounds := max(5, int(length/second)) // enough of them to even out the garbage collector
	author := s.cast.large.authors[0]
	submission, late := s.submission(author, s.programs.light), call{by: author, path: poll.path(author, ""), expired: true}
	kinds := []struct {
		name   string
		call   call
		status int
	}{
		{"a submission over quota", submission, http.StatusTooManyRequests},
		{"a page over quota", call{by: author, path: standings.path(author, "")}, http.StatusTooManyRequests},
		{"an expired poll", late, http.StatusServiceUnavailable},
	}
	// Each bucket holds one token, which goes here.
	once := admit.Rule{Rate: 1, Per: time.Hour}
	reading, err := s.server.Ask(scratch.Order{Admit: &admit.Settings{Rules: map[string]admit.Rule{"judging": once, "read": once}}})
	if err != nil {
		return nil, err
	}
	s.send(s.submission(author, s.programs.light), time.Now())
	s.send(kinds[1].call, time.Now())
	if err := s.settle(ctx, true); err != nil {
		return nil, err
	}
	empty := load.NewSender(reading.Empty)
	defer empty.Close()

	costs, turn := make([]refusalCost, len(kinds)), length/time.Duration(2*(1+rounds)*len(kinds))
	for i := range (1 + rounds) * len(kinds) {
		kind, cost := kinds[i%len(kinds)], &costs[i%len(kinds)]
		refusal, refusalErr := s.cpuForEach(ctx, s.sender, kind.call.bytes(), kind.status, turn)
		nothing, emptyErr := s.cpuForEach(ctx, empty, kind.call.bytes(), http.StatusOK, turn)
		if err := errors.Join(refusalErr, emptyErr); err != nil {
			return nil, fmt.Errorf("%s: %w", kind.name, err)
		}
		if i >= len(kinds) { // the first round opens connections and reads templates
			cost.kind, cost.refusal, cost.empty = kind.name, cost.refusal+refusal/time.Duration(rounds), cost.empty+nothing/time.Duration(rounds)
		}
	}
	return costs, nil
}

// cpuForEach sends one request at the reference case's highest rate, and divides the server's CPU time.
func (s *stage) cpuForEach(ctx context.Context, to *load.Sender, request []byte, status int, length time.Duration) (time.Duration, error) {
	before, err := s.server.Ask(scratch.Order{})
	if err != nil {
		return 0, err
	}
	var sent int64
	var other atomic.Int64
	count := func(r load.Reply) {
		if r.Status != status {
			other.Add(1)
		}
	}
	load.Play(ctx, time.Now(), length, load.Stream{PerSecond: referenceTop, Fire: func(due time.Time) {
		sent++
		to.Send(load.Request{Bytes: request, Due: due, Done: count})
	}})
	to.Wait()
	after, err := s.server.Ask(scratch.Order{})
	if other.Load() > 0 {
		err = fmt.Errorf("%d of %d requests did not get the status %d", other.Load(), sent, status)
	}
	return (after.CPU - before.CPU) / time.Duration(max(sent, 1)), errors.Join(err, ctx.Err())
}
