package web

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"

	"gavel/web/app"
	"gavel/web/pages"
	"gavel/web/route"
)

// underPrefix serves next under a path prefix. A request without the prefix is served too,
// so a proxy may strip it or not, and health checks and local commands need not know it.
func underPrefix(prefix route.Prefix, next fasthttp.RequestHandler) fasthttp.RequestHandler {
	if prefix == "" {
		return next
	}
	return func(c *fasthttp.RequestCtx) {
		if target, had := prefix.Strip(string(c.RequestURI())); had {
			c.Request.SetRequestURI(target)
		}
		next(c)
		if to := c.Response.Header.Peek(fiber.HeaderLocation); bytes.HasPrefix(to, []byte("/")) {
			c.Response.Header.Set(fiber.HeaderLocation, string(prefix)+string(to))
		}
	}
}

// checkPrefix also refuses a prefix that a path without it could be mistaken for.
func checkPrefix(prefix route.Prefix) error {
	if prefix == "" {
		return nil
	}
	if !regexp.MustCompile(`^(/[\w~-][\w.~-]*)+$`).MatchString(string(prefix)) {
		return fmt.Errorf(`%q is not a path of letters, digits and "-._~", as in "/judge"`, prefix)
	}
	first := func(path string) string { return strings.Split(path, "/")[1] }
	for _, r := range routes(app.App{}, pages.New(app.App{})) {
		if first(r.Path) == first(string(prefix)) {
			return fmt.Errorf(`gavel has addresses of its own under /%s, so choose another, such as "/judge"`, first(r.Path))
		}
	}
	return nil
}
