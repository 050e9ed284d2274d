package web

import (
	"bytes"
	"errors"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"

	"gavel/web/service"
)

// A body must keep up minBodyRate after a head start, and never stall for longer than that.
const (
	minBodyRate   = 16 << 10 // bytes a second
	bodyHeadStart = 10 * time.Second
	// maxTyped is the largest refused form that is read, to give its author the code back.
	maxTyped = 1 << 20
	// maxWaiting is how much of a submission may come in while it waits for admission.
	maxWaiting = 1 << 20
	// smallBody is the most that fasthttp reads ahead of the handler.
	smallBody = 8 << 10
)

// readAhead lets a small body arrive before its request holds any permit. Of a
// larger one the door waits for one byte, the least that fasthttp allows.
func readAhead(header *fasthttp.RequestHeader) (config fasthttp.RequestConfig) {
	if header.ContentLength() > smallBody {
		config.MaxRequestBodySize = 1
	}
	return config
}

// body reads a request's body within its operation's limits. It takes the stream
// away from the request, whose own accessors would read all of it, however long.
type body struct {
	ctx    *fiber.Ctx
	op     *service.Operation
	stream io.Reader // nil once it has ended
	size   int64     // as stated, or negative
	limit  int64

	read     int64
	started  time.Time
	deadline time.Time
}

func (b *body) open(c *fiber.Ctx, op *service.Operation) {
	*b = body{ctx: c, op: op, limit: op.BodyLimit}
	if b.stream = c.Context().RequestBodyStream(); b.stream != nil {
		b.size = int64(c.Request().Header.ContentLength())
		c.Request().ResetBody()
	}
	if b.size == 0 {
		b.stream = nil
	}
}

func (b *body) tooLarge() error {
	return service.Errorf(service.TooLarge, "The request's body is too large: the limit here is %s.", humanize.IBytes(uint64(b.limit)))
}

func (b *body) Read(p []byte) (int, error) {
	if b.stream == nil {
		return 0, io.EOF
	}
	now := time.Now()
	if b.started.IsZero() {
		b.started = now
	}
	earned := min(time.Duration(b.read/minBodyRate)*time.Second-now.Sub(b.started), 0)
	next := now.Add(bodyHeadStart + earned)
	if !b.deadline.IsZero() && b.deadline.Before(next) {
		next = b.deadline
	}
	if err := b.ctx.Context().SetReadDeadline(next); err != nil {
		return 0, err
	}
	n, err := b.stream.Read(p)
	b.read += int64(n)
	switch {
	case b.read > b.limit:
		return 0, b.tooLarge()
	case err == nil:
		return n, nil
	case errors.Is(err, io.EOF) && b.read >= b.size:
		b.stream = nil
		return n, io.EOF
	}
	return 0, fiber.NewError(fiber.StatusRequestTimeout, "The request's body broke off, or came too slowly.")
}

// readAll reads the body into the request.
func (b *body) readAll() error {
	if b.stream == nil {
		return nil
	}
	var data bytes.Buffer
	data.Grow(int(max(b.size, 0)) + bytes.MinRead)
	if _, err := data.ReadFrom(b); err != nil {
		return err
	}
	b.ctx.Request().SetBodyRaw(data.Bytes())
	return nil
}

// keepTyped reads a small refused submission after all, for the error page to show again.
func (b *body) keepTyped() {
	if b.op == service.OpSubmit && b.read == 0 && b.size > 0 && b.size <= maxTyped && b.ctx.Get(fiber.HeaderContentEncoding) == "" {
		_ = b.readAll() // without it the page shows only the error
	}
}

// close deals with what was not read. fasthttp skips a small rest by itself.
func (b *body) close() {
	const smallRest = 64 << 10
	if b.stream == nil || b.size >= 0 && b.size-b.read <= smallRest {
		return
	}
	b.ctx.Context().SetConnectionClose()
	lingerOnClose(b.ctx.Context().Conn())
}
