package web

import (
	"crypto/rand"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"

	"gavel/web/route"
	"gavel/web/service"
)

// identify names the caller, by the Authorization header or else the session cookie.
func (d *door) identify(v *visit) error {
	r := &v.Request
	if _, owner := r.Context().LocalAddr().(*net.UnixAddr); owner {
		r.Caller = service.Local()
		return nil
	}
	d.locate(v)
	if r.Dialect.TakesOnlyTokens() {
		return d.service.IdentifySecret(&r.Caller, r.Dialect.Token(r))
	}
	if authorization := r.Get(fiber.HeaderAuthorization); authorization != "" {
		return d.identifyHeader(r, authorization)
	}
	d.identifySession(r)
	if !v.route.Public {
		return r.Caller.MustBeSignedIn()
	}
	if r.Caller.Device = r.Cookies(route.DeviceCookie); r.Caller.Device == "" {
		r.SetDevice(rand.Text())
	}
	return nil
}

// locate finds the caller's address.
func (d *door) locate(v *visit) {
	if v.note != nil {
		v.Caller.Address = v.note.Address
		return
	}
	peer, _ := v.Context().RemoteAddr().(*net.TCPAddr) // nil gives the zero address
	var forwarded []string
	for _, line := range v.Request.Request().Header.PeekAll(fiber.HeaderXForwardedFor) {
		forwarded = append(forwarded, string(line))
	}
	from := peer.AddrPort().Addr().Unmap()
	v.Caller.Address = d.service.Address(from, strings.Join(forwarded, ","))
	// A listed proxy could have named any address, so any will do to find out.
	if len(forwarded) > 0 && d.service.Address(from, "0.0.0.0") != "0.0.0.0" {
		d.unlistedProxy.Do(func() {
			slog.Warn("X-Forwarded-For is ignored; if this is your proxy, add it to admit.proxies", "address", from.String())
		})
	}
}

func (d *door) identifyHeader(r *route.Request, authorization string) error {
	if scheme, secret, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
		return d.service.IdentifySecret(&r.Caller, strings.TrimSpace(secret))
	}
	name, password, ok := (&http.Request{Header: http.Header{fiber.HeaderAuthorization: {authorization}}}).BasicAuth()
	if !ok {
		return service.Errorf(service.Unauthenticated, `Authorization takes "Bearer TOKEN" or HTTP Basic credentials.`)
	}
	return d.service.IdentifyPassword(d.running, &r.Caller, name, password)
}

func (d *door) identifySession(r *route.Request) {
	if secret := r.Cookies(route.SessionCookie); secret != "" {
		_ = d.service.IdentifySecret(&r.Caller, secret) // an ended session is no session
	}
}

var crossOrigin http.CrossOriginProtection

// checkOrigin refuses a change that another site made a browser ask for.
func checkOrigin(c *fiber.Ctx) error {
	if c.Method() == fiber.MethodGet {
		return nil // as Check would say, after reading three headers
	}
	site, origin := c.Get("Sec-Fetch-Site"), c.Get(fiber.HeaderOrigin)
	if referer := c.Get(fiber.HeaderReferer); origin == "" && referer != "" {
		// Old browsers send no Origin with a form.
		origin = "null"
		if page, err := url.Parse(referer); err == nil {
			origin = page.Scheme + "://" + page.Host
		}
	}
	if site == "" && origin == "" {
		return nil
	}
	request := http.Request{
		Method: c.Method(), Host: string(c.Request().Host()), URL: &url.URL{},
		Header: http.Header{"Sec-Fetch-Site": {site}, fiber.HeaderOrigin: {origin}},
	}
	if crossOrigin.Check(&request) != nil {
		return service.Errorf(service.Forbidden, "This request came from another site's page.")
	}
	return nil
}
