// Package web serves the pages and the API over HTTP. Every route passes through
// one door, which identifies the caller, asks admission and only then reads the body.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"gavel/web/api"
	"gavel/web/app"
	"gavel/web/ccs"
	"gavel/web/judge0"
	"gavel/web/link"
	"gavel/web/pages"
	"gavel/web/route"
	"gavel/web/service"
)

const (
	headerLimit = 8 << 10
	// headerTimeout also covers what is read ahead of a body.
	headerTimeout  = 10 * time.Second
	writeTimeout   = 5 * time.Minute
	idleTimeout    = 2 * time.Minute
	stopTimeout    = 500 * time.Millisecond
	maxConnections = 16384
)

// Site is how the server is reached. The zero value is plain HTTP, at the root.
type Site struct {
	Prefix route.Prefix
	TLS    *tls.Config
	// In a cluster, one of these is set.
	Home   *Home
	Joined *Joined
	// Judge0, if it is not nil, is a further listener that has the Judge0 API at its root.
	Judge0 net.Listener
}

// URL is the address of the site's root, on a listener at address.
func (s Site) URL(address net.Addr) string {
	root := url.URL{Scheme: "http", Host: address.String(), Path: string(s.Prefix)}
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		host, _ := os.Hostname()
		root.Host = net.JoinHostPort(cmp.Or(host, "localhost"), strconv.Itoa(tcp.Port))
	}
	if s.TLS != nil {
		root.Scheme = "https"
	}
	return root.String()
}

// Serve answers on the listeners until ctx ends. Whoever reaches a Unix socket
// among them is taken for the data folder's owner.
func (s Site) Serve(ctx context.Context, svc app.App, listeners ...net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := newRouter(ctx, svc, s).Server()
	if s.Judge0 != nil {
		server.Handler, listeners = judge0.AtRoot(s.Judge0, server.Handler), append(listeners, s.Judge0)
	}
	ended := make(chan error, len(listeners))
	for _, l := range listeners {
		go func() { ended <- server.Serve(listener{l, stallTime, s.TLS}) }()
	}
	var err error
	select {
	case err = <-ended:
		stop()
	case <-ctx.Done():
	}
	slog.Info("stopping; unfinished submissions stay in the queue")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if stopErr := server.ShutdownWithContext(grace); !errors.Is(stopErr, context.DeadlineExceeded) {
		err = errors.Join(err, stopErr)
	}
	return err
}

func routes(svc app.App, site *pages.Pages) []route.Route {
	return slices.Concat(
		api.Routes(svc),
		ccs.Routes(svc),
		judge0.Routes(svc.Service),
		site.Routes(),
	)
}

func newRouter(ctx context.Context, svc app.App, s Site) *fiber.App {
	site := pages.New(svc)
	d := &door{running: ctx, service: svc.Service, errorPage: site.Error, prefix: s.Prefix, joined: s.Joined}
	d.outbox.room, d.outbox.readers = outboxRoom, map[string]*readerReplies{}
	router := fiber.New(fiber.Config{
		Immutable:                    true,
		UnescapePath:                 true,
		CaseSensitive:                true,
		StreamRequestBody:            true,
		DisablePreParseMultipartForm: true,
		ReadBufferSize:               headerLimit,
		WriteBufferSize:              smallReply,
		ReduceMemoryUsage:            true, // an idle connection keeps no reply's buffers
		ReadTimeout:                  headerTimeout,
		WriteTimeout:                 writeTimeout,
		IdleTimeout:                  idleTimeout,
		Concurrency:                  maxConnections,
		ErrorHandler:                 d.unrouted,
	})
	for _, r := range routes(svc, site) {
		router.Add(r.Method, r.Path, d.handler(r))
		if r.Method == fiber.MethodGet && r.Operation != service.OpExport {
			router.Head(r.Path, d.handler(r))
		}
	}
	if s.Home != nil {
		router.Get(link.Path, d.acceptLinks(s.Home))
	}
	router.Server().MaxIdleWorkerDuration = time.Second // a burst leaves thousands, each with a deep stack
	router.Server().HeaderReceived = readAhead
	router.Server().Handler = underPrefix(s.Prefix, router.Handler()) // Handler builds the routing tree, as Listen would
	return router
}

// fail answers with an error: a page for a browser, else a problem document.
func (d *door) fail(r *route.Request, err error) error {
	f := route.Explain(err)
	r.Status(f.Status)
	header := &r.Response().Header
	header.Del(fiber.HeaderContentDisposition)
	if f.Retry {
		header.Set(fiber.HeaderRetryAfter, strconv.Itoa(f.RetryAfter))
	}
	if r.Dialect != nil {
		return r.Dialect.Fail(r, f)
	}
	if !api.Owns(r.Path()) {
		return d.errorPage(r, f)
	}
	if f.Status == fiber.StatusUnauthorized {
		header.Add(fiber.HeaderWWWAuthenticate, `Bearer realm="gavel"`)
		// A browser would answer this challenge with a dialog of its own.
		if !strings.Contains(r.Get(fiber.HeaderCookie), route.DeviceCookie) {
			header.Add(fiber.HeaderWWWAuthenticate, `Basic realm="gavel", charset="UTF-8"`)
		}
	}
	header.SetContentType("application/problem+json")
	r.Response().SetBodyRaw(f.Document())
	return nil
}
