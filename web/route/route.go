// Package route is what a door onto the service declares and is given: its
// routes, the admitted request, and failures in a form that any door can show.
package route

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"mime/multipart"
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

// Uploads yields the files of a streaming operation, with their names if known. The body
// is one file, or a multipart form, whose other fields are added to the query as they are met.
func (r *Request) Uploads(yield func(service.Upload, error) bool) {
	kind, params, _ := mime.ParseMediaType(r.Get(fiber.HeaderContentType))
	if kind != fiber.MIMEMultipartForm {
		yield(service.Upload{Name: r.Query("name"), Body: r.Stream}, nil)
		return
	}
	const maxFields, maxField = 16, 1 << 10
	form, files := multipart.NewReader(r.Stream, params["boundary"]), 0
	for fields := 0; fields < maxFields; {
		part, err := form.NextPart()
		if err == io.EOF && files > 0 { //nolint:errorlint // A form that is cut short gives a wrapped EOF.
			return
		}
		if err != nil {
			break
		}
		if part.FileName() != "" {
			if files++; !yield(service.Upload{Name: part.FileName(), Body: formFile{part}}, nil) {
				return
			}
			continue
		}
		value, err := io.ReadAll(io.LimitReader(part, maxField))
		if fields++; err != nil {
			break
		}
		r.Context().QueryArgs().SetBytesV(part.FormName(), value)
	}
	yield(service.Upload{}, service.Errorf(service.Malformed, "The form holds no file."))
}

// Upload returns the first of the Uploads.
func (r *Request) Upload() (name string, file io.Reader, err error) {
	r.Uploads(func(first service.Upload, failure error) bool {
		name, file, err = first.Name, first.Body, failure
		return false
	})
	return name, file, err
}

// FormBytes returns the name and content of a form's file, in a body that has been read. Without one, data is nil.
func (r *Request) FormBytes(field string) (name string, data []byte, err error) {
	header, absent := r.FormFile(field)
	if absent != nil || header.Filename == "" {
		return "", nil, nil
	}
	file, err := header.Open()
	if err != nil {
		return "", nil, err
	}
	data, err = io.ReadAll(file)
	return header.Filename, data, errors.Join(err, file.Close())
}

// formFile blames the sender for a form that breaks off.
type formFile struct{ io.Reader }

func (f formFile) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = service.Errorf(service.Malformed, "The form ends in the middle of its file.")
	}
	return n, err
}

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
