package drill

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"gavel/web/drill/load"
)

// call is one logical request.
type call struct {
	by   *person
	path string
	// body makes it a submission, which the ledger has under that serial.
	body   []byte
	serial int

	critical bool
	// expired states a deadline that has passed, and impatient retries a refusal on the next whole second.
	expired, impatient bool
	// attempts is how many have gone before.
	attempts int
}

// mostAttempts is how often an impatient client tries.
const mostAttempts = 3

func (c *call) bytes() []byte {
	method := "GET "
	if c.body != nil {
		method = "POST "
	}
	b := make([]byte, 0, 256+len(c.body))
	add := func(parts ...string) {
		for _, part := range parts {
			b = append(b, part...)
		}
	}
	add(method, c.path, " HTTP/1.1\r\nHost: gavel\r\nAccept-Encoding: gzip\r\nAccept-Language: en-GB,en;q=0.9\r\nAuthorization: Bearer ", c.by.token)
	if c.expired {
		add("\r\nRequest-Timeout: 0")
	}
	if c.body != nil {
		add("\r\nIdempotency-Key: ", strconv.Itoa(c.serial), "\r\nContent-Type: application/json\r\nContent-Length: ", strconv.Itoa(len(c.body)))
	}
	add("\r\n\r\n")
	return append(b, c.body...)
}

// send makes one attempt at a call.
func (s *stage) send(c call, due time.Time) {
	s.sender.Send(load.Request{Bytes: c.bytes(), Due: due, KeepBody: c.body != nil, Done: func(r load.Reply) {
		var stored struct{ ID uint64 }
		if r.Status == http.StatusAccepted && json.Unmarshal(r.Body, &stored) == nil {
			c.by.latest.Store(stored.ID)
			s.ledger.acknowledge(c.serial, stored.ID)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.counts.add(&c, r)
		if c.attempts++; isRefusal(r.Status) && c.impatient && c.attempts < mostAttempts {
			s.retries = append(s.retries, c)
		}
	}})
}

// retryInStep sends all the calls that have been refused since it last ran.
func (s *stage) retryInStep(due time.Time) {
	s.mu.Lock()
	calls := s.retries
	s.retries = nil
	s.mu.Unlock()
	for _, c := range calls {
		s.send(c, due)
	}
}

func isRefusal(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
}

// counts are what the load generator saw in some time.
type counts struct {
	// Each attempt is accepted, refused, or failed by an error or by silence. Offered are the first ones.
	offered, attempts         int
	accepted, refused, failed int
	// read are the accepted reads that somebody was still waiting for.
	read int
	// latencies are those of every attempt that was not refused.
	latencies []time.Duration

	// critical leaves out attempts beyond their caller's own limits, or after its deadline.
	critical, criticalMissed int
	health, healthMissed     int
	// marked replies state an age, and oldest is the greatest.
	marked int
	oldest time.Duration
}

func (n *counts) add(c *call, r load.Reply) {
	if n.attempts++; c.attempts == 0 {
		n.offered++
	}
	ok := r.Status == http.StatusOK || r.Status == http.StatusAccepted
	switch {
	case ok:
		n.accepted++
		if c.body == nil && !c.expired {
			n.read++
		}
	case isRefusal(r.Status):
		n.refused++
	default:
		n.failed++
	}
	if !isRefusal(r.Status) {
		n.latencies = append(n.latencies, r.Latency)
	}
	if c.critical && !c.expired && r.Status != http.StatusTooManyRequests && !bytes.Contains(r.Body, []byte(`"reason":"pending"`)) {
		if n.critical++; !ok {
			n.criticalMissed++
		}
	}
	if r.Age >= 0 {
		n.marked, n.oldest = n.marked+1, max(n.oldest, time.Duration(r.Age)*second)
	}
}
