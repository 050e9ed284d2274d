package web

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// lingerTime is how long a refused sender may go on sending.
const lingerTime = 3 * time.Second

// socket is what TCP and Unix connections have in common.
type socket interface {
	net.Conn
	syscall.Conn
	CloseWrite() error
}

type listener struct{ net.Listener }

func (l listener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	if s, ok := c.(socket); ok {
		return &conn{socket: s}, nil
	}
	return c, err
}

type conn struct {
	socket
	// linger is set when a body was left unread. Closing at once would then reset
	// the connection, and the sender would never see why it was refused.
	linger atomic.Bool
}

func (c *conn) Close() error {
	if c.linger.Swap(false) && errors.Join(c.CloseWrite(), c.SetReadDeadline(time.Now().Add(lingerTime))) == nil {
		_, _ = io.Copy(io.Discard, c.socket) // it ends either way
	}
	return c.socket.Close()
}

// whenGone calls gone if the peer hangs up before stop is called. fasthttp does
// not notice, since it reads nothing while a handler runs.
func whenGone(c net.Conn, gone func()) (stop func()) {
	s, ok := c.(socket)
	if !ok {
		return func() {}
	}
	// These calls fail only on a closed connection, whose request is over anyway.
	_ = c.SetReadDeadline(time.Time{})
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		raw, err := s.SyscallConn()
		if err == nil && raw.Read(hungUp) == nil {
			gone()
		}
	}()
	return func() {
		_ = c.SetReadDeadline(time.Unix(1, 0))
		<-ended
		_ = c.SetReadDeadline(time.Now().Add(headerTimeout))
	}
}

func hungUp(fd uintptr) bool {
	n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLRDHUP}}, 0)
	return err == nil && n > 0
}
