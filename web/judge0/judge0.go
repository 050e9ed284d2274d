// Package judge0 is the door that speaks Judge0's API, as docs/judge0.md describes it.
// Its formats are in package wire, and package runs keeps and runs what it accepts.
package judge0

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/gofiber/fiber/v2"

	"gavel/admit"
	"gavel/web/route"
	"gavel/web/service"
)

// Prefix starts the path of every route.
const Prefix = "/judge0"

type door struct{ *service.Service }

// Routes lists the API's routes.
func Routes(s *service.Service) (routes []route.Route) {
	d, dialect := door{s}, &route.Dialect{Fail: fail, Token: token}
	add := func(method, path string, op *service.Operation, handle func(*route.Request) error) {
		routes = append(routes, route.Route{Method: method, Path: Prefix + path, Operation: op, Handle: handle, Dialect: dialect})
	}
	get := func(path string, handle func(*route.Request) error) {
		add(http.MethodGet, path, service.OpRead, handle)
	}
	add(http.MethodPost, "/submissions", service.OpQueueRuns, d.create)
	add(http.MethodPost, "/submissions/batch", service.OpQueueRuns, d.createBatch)
	get("/submissions/batch", d.showBatch)
	get("/submissions/:token", d.show)
	get("/submissions", d.list)
	add(http.MethodDelete, "/submissions/:token", service.OpWrite, d.delete)

	get("/languages", d.languages(false))
	get("/languages/all", d.languages(true))
	get("/languages/:id", d.language)
	get("/statuses", statuses)
	get("/config_info", d.config)
	get("/system_info", system)
	get("/statistics", d.statistics)
	get("/workers", d.workers)
	get("/about", about)
	for path, text := range texts() {
		get(path, func(r *route.Request) error { return r.SendString(text) })
	}
	// The door has done all that these two ask.
	for _, path := range []string{"/authenticate", "/authorize"} {
		add(http.MethodPost, path, service.OpWrite, func(*route.Request) error { return nil })
	}

	add(http.MethodOptions, "/*", service.OpStatic, preflight)
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		add(method, "/*", service.OpStatic, func(*route.Request) error { return fiber.ErrNotFound })
	}
	return routes
}

func token(r *route.Request) string {
	const name = "X-Auth-Token"
	return strings.TrimSpace(cmp.Or(r.Get(name), r.Query(name), strings.TrimPrefix(r.Get(fiber.HeaderAuthorization), "Bearer ")))
}

func preflight(r *route.Request) error {
	r.Set(fiber.HeaderAccessControlAllowMethods, "GET, POST, DELETE")
	r.Set(fiber.HeaderAccessControlAllowHeaders, r.Get(fiber.HeaderAccessControlRequestHeaders))
	r.Set(fiber.HeaderAccessControlMaxAge, "7200")
	return nil
}

func fail(r *route.Request, f *route.Failure) error {
	switch {
	case f.Status == http.StatusUnauthorized, f.Status == http.StatusForbidden:
		return r.Send(nil)
	case f.Status == http.StatusNotFound:
		return r.JSON(fiber.Map{"status": f.Status, "error": f.Title})
	case f.Reason == string(admit.TooManyPending), f.Reason == string(admit.WaitTooLong):
		return r.JSON(fiber.Map{"error": "queue is full"})
	}
	return r.JSON(fiber.Map{"error": f.Detail})
}

func badRequest(format string, args ...any) error {
	return service.Errorf(service.Malformed, format, args...)
}
