package web

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/utils"

	"gavel/admit"
	"gavel/web/api"
	"gavel/web/relay"
	"gavel/web/route"
	"gavel/web/service"
)

type door struct {
	running   context.Context // ends when the server stops
	service   *service.Service
	errorPage func(*route.Request, *route.Failure) error
	prefix    route.Prefix
	outbox    outbox
	joined    *Joined // nil except on a joined node

	unlistedProxy sync.Once // warns of the first
}

// visit is one request on its way through the door.
type visit struct {
	route.Request
	route  *route.Route
	body   body
	effort *effort
	note   *relay.Note // nil unless a joined node sent it
}

func (d *door) handler(r route.Route) fiber.Handler {
	page := !api.Owns(r.Path) && r.Dialect == nil
	effort := new(effort)
	return func(c *fiber.Ctx) error {
		v := &visit{Request: route.Request{Ctx: c, Prefix: d.prefix, Dialect: r.Dialect}, route: &r, effort: effort, note: noteOf(c)}
		v.body.open(c, r.Operation)
		defer v.body.close()
		defer d.seeOff(v)
		setSafetyHeaders(c, page, r.Operation)
		if r.Dialect.TakesOnlyTokens() {
			c.Set(fiber.HeaderAccessControlAllowOrigin, "*")
		}
		err := safely(func() error { return d.serve(v) })
		if err == nil {
			return nil
		}
		if page {
			v.body.keepTyped()
		}
		return safely(func() error { return d.fail(&v.Request, err) })
	}
}

// unrouted answers a request that matched no route, or could not be parsed.
func (d *door) unrouted(c *fiber.Ctx, cause error) error {
	return d.handler(route.Route{Path: c.Path(), Operation: service.OpStatic, Handle: func(r *route.Request) error {
		d.identifySession(r)
		return cause
	}})(c)
}

// setHeader is Set for a name in canonical form. It takes half the time, which counts in a refusal.
func setHeader(c *fiber.Ctx, name, value string) {
	c.Response().Header.SetCanonical(utils.UnsafeBytes(name), utils.UnsafeBytes(value)) // which copies both
}

func setSafetyHeaders(c *fiber.Ctx, page bool, op *service.Operation) {
	setHeader(c, fiber.HeaderXContentTypeOptions, "nosniff")
	if page {
		setHeader(c, fiber.HeaderContentSecurityPolicy, route.ContentPolicy)
		setHeader(c, fiber.HeaderReferrerPolicy, "same-origin")
	}
	if op != service.OpStatic {
		setHeader(c, fiber.HeaderCacheControl, "private, no-cache")
	}
}

// safely turns a panic into an error, after the deferred releases have run.
func safely(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return step()
}

func (d *door) serve(v *visit) error {
	if d.joined != nil {
		return d.serveJoined(v)
	}
	if v.route.Operation == service.OpStatic {
		return v.route.Handle(&v.Request)
	}
	if err := checkOrigin(v.Ctx); err != nil && !v.Dialect.TakesOnlyTokens() {
		return err
	}
	if err := d.identify(v); err != nil {
		return err
	}
	arrival, err := readArrival(v)
	if err != nil {
		return err
	}
	if v.note != nil {
		return d.serveRelayed(v, arrival)
	}
	return d.admit(v, arrival)
}

// admit asks admission, and serves the request if it may.
func (d *door) admit(v *visit, arrival service.Arrival) error {
	op := v.route.Operation
	if v.body.size < 0 && v.body.limit <= smallBody {
		// A small body in chunks, too, must not trickle in while it holds a permit.
		if err := v.body.readAll(); err != nil {
			return err
		}
	}
	if op == service.OpSubmit && v.Caller.Arrived.IsZero() {
		makeRoom(v.Context().Conn(), maxWaiting)
	}
	ctx, pass, err := d.service.Admit(d.running, &v.Caller, arrival)
	if err != nil {
		setQuotaHeaders(v.Ctx, err, nil)
		return err
	}
	return run(ctx, v, pass, arrival.Deadline)
}

// run serves an admitted request. The pass is given back however that ends.
func run(ctx context.Context, v *visit, pass service.Pass, deadline time.Time) (err error) {
	op := v.route.Operation
	if own := time.Now().Add(op.Timeout); deadline.IsZero() || own.Before(deadline) {
		deadline = own
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	v.SetUserContext(ctx)
	done := func(ok bool) { // a stream outlives its handler, and keeps the context
		pass.Done(ok)
		cancel()
	}
	served, handedOver := false, false
	defer func() {
		setQuotaHeaders(v.Ctx, err, pass.Ticket)
		if !handedOver {
			done(served)
		}
	}()

	v.body.deadline = deadline
	if op.Streams {
		v.Stream = &v.body
	} else if err := v.body.readAll(); err != nil {
		return err
	}
	if op == service.OpSubmit && v.Caller.Arrived.IsZero() {
		v.Caller.Arrived = time.Now().Add(-silence(v.Context().Conn()))
	}
	if op.Lingers {
		defer whenGone(v.Context().Conn(), cancel)()
	}
	began := time.Now()
	err = v.route.Handle(&v.Request)
	v.effort.note(time.Since(began))
	_, callersFault := errors.AsType[*service.Error](err)
	if served = err == nil || callersFault; err != nil || v.Writer == nil {
		return err
	}
	handedOver = true
	return stream(v, deadline, done)
}

// stream sends what the request's Writer writes, and calls done when that ends.
// A failure before the first byte is an ordinary error. A later one breaks the
// connection, so that half a file is never taken for the whole.
func stream(v *visit, deadline time.Time, done func(ok bool)) error {
	reader, writer := io.Pipe()
	write := v.Writer
	go func() {
		err := safely(func() error { return write(writer) })
		done(err == nil)
		writer.CloseWithError(err)
	}()
	buffered := bufio.NewReaderSize(reader, 64<<10)
	if _, err := buffered.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	v.Set("X-Accel-Buffering", "no") // or nginx would hold events back
	v.Context().SetBodyStream(&paced{Reader: buffered, Closer: reader, conn: v.Context().Conn(), deadline: deadline, credit: stallTime}, -1)
	return v.Context().SetWriteDeadline(deadline)
}

func setQuotaHeaders(c *fiber.Ctx, err error, ticket *admit.Ticket) {
	var quota admit.Quota
	if refusal, ok := errors.AsType[*admit.Refusal](err); ok {
		quota = refusal.Quota
	} else if ticket != nil {
		quota = ticket.Quota
	}
	if state := quota.State(); state != "" {
		setHeader(c, "Ratelimit-Policy", quota.Policy())
		setHeader(c, "Ratelimit", state)
	}
}
