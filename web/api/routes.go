// Package api is the JSON door onto the service, as docs/api.md describes it.
package api

import (
	"net/http"
	"slices"
	"strings"

	"gavel/admit/monitor"
	"gavel/web/app"
	"gavel/web/route"
	"gavel/web/service"
)

// Prefix starts the path of every versioned route.
const Prefix = "/api/v1"

type api struct{ app.App }

// Owns reports whether a path is for programs, and so fails with a problem document.
func Owns(path string) bool {
	return strings.HasPrefix(path, "/api/") || path == "/healthz" || path == "/readyz" || path == "/metrics"
}

// Routes lists the API's routes.
func Routes(s app.App) []route.Route {
	a := api{s}
	probe := func(path string, op *service.Operation, handle func(*route.Request) error) route.Route {
		return route.Route{Method: http.MethodGet, Path: path, Operation: op, Handle: handle}
	}
	return withDocument(slices.Concat(
		[]route.Route{probe("/healthz", service.OpStatic, alive), probe("/readyz", service.OpStatic, a.ready), probe("/metrics", service.OpOperate, a.metrics)},
		a.submissionRoutes(),
		a.problemRoutes(),
		a.statementRoutes(),
		a.userRoutes(),
		a.operatorRoutes(),
		a.healthRoutes(),
		a.courseRoutes(),
		a.assignmentRoutes(),
		a.contestRoutes(),
		a.rosterRoutes(),
		a.editorRoutes(),
		a.collectionRoutes(),
		a.storageRoutes(),
	))
}

func alive(r *route.Request) error { return r.SendString("ok\n") }

func (a api) ready(r *route.Request) error {
	if err := a.Ready(); err != nil {
		return err
	}
	return alive(r)
}

func (a api) metrics(r *route.Request) error {
	r.Set("Content-Type", monitor.ContentType)
	return a.WriteMetrics(r.Caller, r)
}
