package web

import (
	"bytes"
	"container/list"
	"io"
	"net"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	// smallReply goes straight into the kernel's buffer.
	smallReply = 16 << 10
	// outboxRoom is the memory that all larger replies may take while they are sent.
	outboxRoom = 128 << 20
)

// outbox bounds the memory of replies that wait for their readers, which no permit
// covers. Past its room it cuts off the oldest reply of whoever holds the most, so
// those who hoard pay for it, and nobody else is refused.
type outbox struct {
	room int

	mu      sync.Mutex
	size    int
	readers map[string]*readerReplies
}

type readerReplies struct {
	size    int
	replies list.List // of *reply, oldest first
}

// reply is a response's body. fasthttp closes it when it is sent, or cannot be.
type reply struct {
	*bytes.Reader
	outbox *outbox
	reader string
	conn   net.Conn
	place  *list.Element // nil once it no longer counts
}

// hold takes over a large body until it is sent.
func (o *outbox) hold(c *fasthttp.RequestCtx, reader string) {
	if c.Response.IsBodyStream() || len(c.Response.Body()) <= smallReply {
		return
	}
	body := c.Response.Body()
	c.Response.SwapBody(nil) // or fasthttp would lend the buffer to another response
	c.Response.SetBodyStream(o.add(reader, c.Conn(), body), len(body))
}

func (o *outbox) add(reader string, c net.Conn, body []byte) *reply {
	added := &reply{Reader: bytes.NewReader(body), outbox: o, reader: reader, conn: c}
	o.mu.Lock()
	defer o.mu.Unlock()
	held := o.readers[reader]
	if held == nil {
		held = new(readerReplies)
		o.readers[reader] = held
	}
	added.place = held.replies.PushBack(added)
	held.size += len(body)
	for o.size += len(body); o.size > o.room; {
		victim := o.victimLocked(added)
		if victim == nil {
			break
		}
		o.removeLocked(victim)
		cutOff(victim.conn)
	}
	return added
}

// victimLocked never chooses the reply that has had no chance yet.
func (o *outbox) victimLocked(spared *reply) (victim *reply) {
	most := 0
	for _, held := range o.readers {
		if oldest, _ := held.replies.Front().Value.(*reply); oldest != spared && held.size > most {
			victim, most = oldest, held.size
		}
	}
	return victim
}

func (o *outbox) removeLocked(r *reply) {
	if r.place == nil {
		return
	}
	held := o.readers[r.reader]
	held.replies.Remove(r.place)
	r.place = nil
	held.size -= int(r.Size())
	o.size -= int(r.Size())
	if held.replies.Len() == 0 {
		delete(o.readers, r.reader)
	}
}

func (r *reply) Close() error {
	r.outbox.mu.Lock()
	defer r.outbox.mu.Unlock()
	r.outbox.removeLocked(r)
	return nil
}

// paced is a streamed reply, which holds its permits while it is sent. So its reader must
// keep up minBodyRate after a head start. Time spent waiting for the source does not count.
type paced struct {
	io.Reader
	io.Closer
	conn     net.Conn
	deadline time.Time

	credit time.Duration // how long writing may yet block
	handed time.Time     // when the last bytes were handed over
}

func (p *paced) Read(buffer []byte) (int, error) {
	if !p.handed.IsZero() {
		p.credit -= time.Since(p.handed)
	}
	n, err := p.Reader.Read(buffer)
	p.handed = time.Now()
	p.credit += time.Duration(n) * time.Second / minBodyRate
	if err := p.conn.SetWriteDeadline(p.handed.Add(min(p.credit, p.deadline.Sub(p.handed)))); err != nil {
		return 0, err
	}
	return n, err
}
