package web

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// lingerTime is how long a refused sender may go on sending.
	lingerTime = 3 * time.Second
	// stallTime is how long a peer may take in nothing of what is sent to it.
	stallTime = 30 * time.Second
)

// socket is what TCP and Unix connections have in common.
type socket interface {
	net.Conn
	syscall.Conn
	CloseWrite() error
}

type listener struct {
	net.Listener
	stall time.Duration
	tls   *tls.Config // for TCP, if it is not nil
}

func (l listener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	s, ok := c.(socket)
	if !ok {
		return c, err
	}
	onTCP(s, func(fd int) {
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(l.stall.Milliseconds())) // writeTimeout holds in any case
	})
	if _, tcp := s.(*net.TCPConn); tcp && l.tls != nil {
		return secureConn{tls.Server(&conn{socket: s}, l.tls)}, nil
	}
	return &conn{socket: s}, nil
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

func lingerOnClose(c net.Conn) {
	if own, ok := beneathTLS(c).(*conn); ok {
		own.linger.Store(true)
	}
}

// cutOff ends a connection at once, and with it any write that is waiting.
func cutOff(c net.Conn) {
	if own, ok := beneathTLS(c).(*conn); ok {
		_ = own.socket.Close() // it may have ended already
	}
}

// whenGone calls gone if the peer hangs up before stop is called. fasthttp does
// not notice, since it reads nothing while a handler runs.
func whenGone(c net.Conn, gone func()) (stop func()) {
	s, ok := beneathTLS(c).(socket)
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

// onTCP calls use with a TCP connection's descriptor. Any other connection is left alone.
func onTCP(c net.Conn, use func(fd int)) {
	s, ok := beneathTLS(c).(socket)
	if _, tcp := c.LocalAddr().(*net.TCPAddr); !ok || !tcp {
		return
	}
	if raw, err := s.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) }) // fails only on a closed connection
	}
}

// makeRoom has the kernel take in that many bytes while nobody reads. Raising the low-water
// mark grows the receive buffer, and unlike SO_RCVBUF leaves its automatic tuning on.
func makeRoom(c net.Conn, size int) {
	onTCP(c, func(fd int) {
		if unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVLOWAT, 2*size) == nil { // packets take more room than their bytes
			_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVLOWAT, 1) // as sure as the first
		}
	})
}

// silence is how long ago the kernel last received data, however much later that was read.
func silence(c net.Conn) (since time.Duration) {
	const tick = 10 * time.Millisecond // the kernel's count may be this much too high
	onTCP(c, func(fd int) {
		if info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			since = max(0, time.Duration(info.Last_data_recv)*time.Millisecond-tick)
		}
	})
	return since
}
