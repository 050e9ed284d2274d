// Package web serves the pages and the API over HTTP. Every route passes through
// one door, which identifies the caller, asks admission and only then reads the body.
package web

import (
	"context"
	"errors"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"gavel/web/api"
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
	stopTimeout    = time.Second
	maxConnections = 16384
)

// Serve answers on the listeners until ctx ends. Whoever reaches a Unix socket
// among them is taken for the data folder's owner.
func Serve(ctx context.Context, svc *service.Service, listeners ...net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := newApp(ctx, svc).Server()
	ended := make(chan error, len(listeners))
	for _, l := range listeners {
		go func() { ended <- server.Serve(listener{l}) }()
	}
	var err error
	select {
	case err = <-ended:
		stop()
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if stopErr := server.ShutdownWithContext(grace); !errors.Is(stopErr, context.DeadlineExceeded) {
		err = errors.Join(err, stopErr)
	}
	return err
}

func newApp(ctx context.Context, svc *service.Service) *fiber.App {
	site := pages.New(svc)
	d := &door{running: ctx, service: svc, errorPage: site.Error}
	app := fiber.New(fiber.Config{
		Immutable:                    true,
		UnescapePath:                 true,
		CaseSensitive:                true,
		StreamRequestBody:            true,
		DisablePreParseMultipartForm: true,
		ReadBufferSize:               headerLimit,
		ReadTimeout:                  headerTimeout,
		WriteTimeout:                 writeTimeout,
		IdleTimeout:                  idleTimeout,
		Concurrency:                  maxConnections,
		ErrorHandler:                 d.unrouted,
	})
	for _, r := range append(api.Routes(svc), site.Routes()...) {
		app.Add(r.Method, r.Path, d.handler(r))
		if r.Method == fiber.MethodGet && r.Operation != service.OpExport {
			app.Head(r.Path, d.handler(r))
		}
	}
	app.Server().HeaderReceived = readAhead
	app.Handler() // builds the routing tree, which Listen would otherwise do
	return app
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
	return r.JSON(f, "application/problem+json")
}
