package link

import (
	"context"
	"net"
	"net/http"
)

// Serve answers requests on one link, until that or ctx ends.
func (c *Conn) Serve(ctx context.Context, handler http.Handler) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	server := &http.Server{Handler: handler, IdleTimeout: 2 * idleLinkLife, ConnState: func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			end()
		}
	}}
	defer server.Close()
	_ = server.Serve(&lone{conn: c, ctx: ctx}) // it ends with ctx's error
}

// lone is a listener that has one connection to give.
type lone struct {
	conn  *Conn
	ctx   context.Context
	given bool
}

func (l *lone) Accept() (net.Conn, error) {
	if !l.given {
		l.given = true
		return l.conn, nil
	}
	<-l.ctx.Done()
	return nil, net.ErrClosed
}

func (l *lone) Close() error   { return nil }
func (l *lone) Addr() net.Addr { return l.conn.LocalAddr() }
