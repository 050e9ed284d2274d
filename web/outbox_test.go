package web

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/valyala/fasthttp"
)

// serveReplies answers on loopback with handle, and returns a function that asks for a path and reads nothing yet.
func serveReplies(t *testing.T, stall time.Duration, handle fasthttp.RequestHandler) (ask func(path string) net.Conn) {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	server := &fasthttp.Server{Handler: handle, DisableKeepalive: true, Logger: quiet{}}
	go func() { _ = server.Serve(listener{Listener: l, stall: stall}) }()
	return func(path string) net.Conn {
		c, err := net.Dial("tcp", l.Addr().String())
		if err == nil {
			t.Cleanup(func() { _ = c.Close() })
			_, err = io.WriteString(c, "GET "+path+" HTTP/1.1\r\nHost: gavel\r\n\r\n")
		}
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
}

type quiet struct{}

func (quiet) Printf(string, ...any) {}

// large is more than the kernel takes in for a reader.
var large = make([]byte, 24<<20)

func arrivesWhole(c net.Conn) bool {
	n, _ := io.Copy(io.Discard, c)
	return n > int64(len(large))
}

func TestWhoeverHoardsRepliesLosesThem(t *testing.T) {
	o := &outbox{room: 3 * len(large), readers: map[string]*readerReplies{}}
	held := make(chan int)
	ask := serveReplies(t, time.Hour, func(c *fasthttp.RequestCtx) {
		c.Response.SetBodyRaw(large)
		o.hold(c, string(c.Path()))
		o.mu.Lock()
		size := o.size
		o.mu.Unlock()
		held <- size
	})
	var conns []net.Conn
	for _, reader := range []string{"/ada", "/bob", "/bob", "/bob", "/bob", "/cat"} {
		if conns = append(conns, ask(reader)); <-held > o.room {
			t.Error("the outbox is over its room")
		}
	}
	for i, want := range []bool{true, false, false, false, true, true} {
		if got := arrivesWhole(conns[i]); got != want {
			t.Errorf("the reply %d arrived whole: %t", i, got)
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.size != 0 || len(o.readers) != 0 {
		t.Errorf("%d bytes are still held for %d readers", o.size, len(o.readers))
	}
}

// closing is closed with the body that it ends.
type closing chan struct{}

func (c closing) Close() error {
	close(c)
	return nil
}

func TestAReaderThatStallsOrLagsIsCutOff(t *testing.T) {
	const brief = 200 * time.Millisecond
	for name, terms := range map[string]struct{ stall, credit time.Duration }{
		"stalls": {brief, time.Hour},
		// It has used up all that the bytes in the kernel's buffers will earn it.
		"lags": {time.Hour, -time.Second},
	} {
		closed := make(closing)
		ask := serveReplies(t, terms.stall, func(c *fasthttp.RequestCtx) {
			c.SetBodyStream(&paced{Reader: bytes.NewReader(large), Closer: closed, conn: c.Conn(), deadline: time.Now().Add(time.Hour), credit: terms.credit}, -1)
		})
		c := ask("/")
		select {
		case <-closed:
		case <-time.After(time.Minute):
			t.Fatalf("a reader that %s keeps its reply", name)
		}
		if arrivesWhole(c) {
			t.Errorf("a reader that %s got it all", name)
		}
	}
}

func TestAStreamsOwnPausesDoNotCountAgainstItsReader(t *testing.T) {
	near, far := net.Pipe()
	defer near.Close()
	source, events := io.Pipe()
	p := &paced{Reader: source, conn: near, deadline: time.Now().Add(time.Hour), credit: 300 * time.Millisecond}
	time.AfterFunc(time.Second, func() { _, _ = events.Write([]byte("a")) })
	if _, err := p.Read(make([]byte, 1)); err != nil || p.credit < 300*time.Millisecond {
		t.Errorf("%v of credit is left: %v", p.credit, err)
	}
	if _, err := near.Write([]byte("a")); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a write that %v never takes gives %v", far.LocalAddr(), err)
	}
}
