package load

import (
	"bufio"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	// Patience is how long after it was due a request is given up.
	Patience = 5 * time.Second
	// mostConnections bounds a Sender. A request that finds them all busy counts as unanswered.
	mostConnections = 4096
	idleFor         = 2 * time.Second
)

// Request is one attempt.
type Request struct {
	Bytes []byte
	Due   time.Time
	// KeepBody asks for the reply's body.
	KeepBody bool
	Done     func(Reply)
}

// Reply is how an attempt ended.
type Reply struct {
	// Status is 0 if there was no answer, and Latency is then Patience.
	Status  int
	Latency time.Duration
	// Age is that header's number of seconds, or -1.
	Age int
	// Body is valid until Done returns.
	Body []byte
}

// Sender gives each request a connection to itself, so that none waits for another.
type Sender struct {
	address string
	pending sync.WaitGroup

	mu   sync.Mutex
	open int
	idle []*connection // the last was used last
}

type connection struct {
	next      chan Request
	idleSince time.Time

	conn   net.Conn
	reader *bufio.Reader
	reply  fasthttp.Response
}

// NewSender takes a host and port.
func NewSender(address string) *Sender { return &Sender{address: address} }

// Send returns at once.
func (s *Sender) Send(r Request) {
	c := s.take()
	if c == nil {
		r.Done(unanswered)
		return
	}
	s.pending.Add(1)
	c.next <- r
}

var unanswered = Reply{Latency: Patience, Age: -1}

func (s *Sender) take() (c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		c, s.idle = s.idle[last], s.idle[:last]
	} else if s.open < mostConnections {
		s.open++
		c = &connection{next: make(chan Request, 1), reader: bufio.NewReaderSize(nil, 16<<10)}
		go s.serve(c)
	}
	return c
}

func (s *Sender) serve(c *connection) {
	defer c.hangUp()
	for r := range c.next {
		reply, err := c.exchange(s.address, r)
		if err != nil {
			reply = unanswered
		}
		if err != nil || c.reply.ConnectionClose() {
			c.hangUp()
		}
		r.Done(reply)
		s.mu.Lock()
		c.idleSince, s.idle = time.Now(), append(s.idle, c)
		s.mu.Unlock()
		s.pending.Done()
	}
}

func (c *connection) exchange(address string, r Request) (_ Reply, err error) {
	deadline := r.Due.Add(Patience)
	if c.conn == nil {
		if c.conn, err = (&net.Dialer{Deadline: deadline, KeepAlive: -1}).Dial("tcp", address); err != nil {
			return Reply{}, err
		}
		c.reader.Reset(c.conn)
	}
	if err := c.conn.SetDeadline(deadline); err != nil {
		return Reply{}, err
	}
	if _, err := c.conn.Write(r.Bytes); err != nil {
		return Reply{}, err
	}
	header := &c.reply.Header
	c.reply.ResetBody()
	if err := header.Read(c.reader); err != nil {
		return Reply{}, err
	}
	if size := header.ContentLength(); size >= 0 && !r.KeepBody {
		_, err = c.reader.Discard(size)
	} else {
		err = c.reply.ReadBody(c.reader, 0)
		if err == nil && size < 0 {
			err = header.ReadTrailer(c.reader)
		}
	}
	reply := Reply{Status: header.StatusCode(), Latency: time.Since(r.Due), Age: -1, Body: c.reply.Body()}
	if age := header.Peek(fasthttp.HeaderAge); age != nil && err == nil {
		reply.Age, err = fasthttp.ParseUint(age)
	}
	return reply, err
}

func (c *connection) hangUp() {
	if c.conn != nil {
		_ = c.conn.Close() // nothing is left to send
		c.conn = nil
	}
}

// Trim closes the connections that have been idle for a while, and counts the rest.
func (s *Sender) Trim() (open int) { return s.closeIdle(idleFor) }

func (s *Sender) closeIdle(longest time.Duration) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = slices.DeleteFunc(s.idle, func(c *connection) bool {
		if time.Since(c.idleSince) < longest {
			return false
		}
		close(c.next)
		s.open--
		return true
	})
	return s.open
}

// Wait returns when every request has ended. No Send may run meanwhile.
func (s *Sender) Wait() { s.pending.Wait() }

// Close waits, and then closes every connection.
func (s *Sender) Close() {
	s.Wait()
	s.closeIdle(0)
}
