// Package route is what a door onto the service declares and is given: its
// routes, the admitted request, and failures in a form that any door can show.
package route

import (
	"cmp"
	"context"
	"io"
	"mime"
	"strconv"
	"time"

	"github.com/gofiber/fiber/v2"

	"gavel/web/service"
)

// The cookies. The device cookie outlives sessions, and lets sign-in tell a
// classroom's browsers apart behind their one address.
const (
	SessionCookie = "gavel_session"
	DeviceCookie  = "gavel_device"

	deviceLifetime = 400 * 24 * time.Hour
)

// Route is one method and path.
type Route struct {
	Method string
	Path   string // in Fiber's syntax
	// Operation settles the class, the quota, the body limit and the timeout.
	Operation *service.Operation
	// Public lets in callers who are not signed in.
	Public bool
	Handle func(*Request) error
	// Contract describes a route of the API. It is nil for a page.
	Contract *Contract
	// Dialect is nil for gavel's own pages and API.
	Dialect *Dialect
}

// Request is a request that has been let in. Its body has been read, unless its
// operation streams. Like its fiber.Ctx, it is valid until the handler returns.
type Request struct {
	*fiber.Ctx
	Caller service.Caller
	Prefix Prefix
	// Dialect is the route's.
	Dialect *Dialect
	// Stream is the body of an operation that streams, within its limit.
	Stream io.Reader
	// Writer, if the handler sets it, writes the response's body after the handler
	// has returned, while the request's permits are still held. It must not use the Request.
	Writer func(io.Writer) error
}

// Scope is the context for the service: it carries the request's class and deadline.
func (r *Request) Scope() context.Context { return r.UserContext() }

// Download names the response as a file to save, never one to show.
func (r *Request) Download(name string) {
	r.Set(fiber.HeaderContentType, fiber.MIMEOctetStream)
	r.Set(fiber.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// MarkAge states the age of a list that came from the cache. A zero time does nothing.
func (r *Request) MarkAge(asOf time.Time) {
	if !asOf.IsZero() {
		r.Set(fiber.HeaderAge, strconv.Itoa(max(0, int(time.Since(asOf).Seconds()))))
	}
}

// SetSession signs the browser in.
func (r *Request) SetSession(session service.Session) {
	r.SetCookie(SessionCookie, session.Secret, time.Time{})
	r.SetDevice(session.Device)
}

// ClearSession makes the browser forget its session.
func (r *Request) ClearSession() { r.SetCookie(SessionCookie, "", time.Unix(1, 0)) }

// SetDevice sets the device cookie.
func (r *Request) SetDevice(device string) {
	r.SetCookie(DeviceCookie, device, time.Now().Add(deviceLifetime))
}

// SetCookie with a zero time lasts until the browser closes, as suits a shared computer.
func (r *Request) SetCookie(name, value string, expires time.Time) {
	r.Cookie(&fiber.Cookie{
		Name: name, Value: value, Path: cmp.Or(string(r.Prefix), "/"), Expires: expires,
		HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode, Secure: r.Protocol() == "https",
	})
}

// Number reads the id of a thing from a parameter of the path. What is no number is not found.
func Number(what, text string) (uint64, error) {
	id, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, NotFound(what, text)
	}
	return id, nil
}

// NotFound is an API's answer for a thing that does not exist.
func NotFound(what, id string) error {
	return service.Errorf(service.NotFound, "There is no %s %.40q.", what, id)
}
