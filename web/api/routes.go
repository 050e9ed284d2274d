// Package api is the JSON door onto the service, as docs/api.md describes it.
package api

import (
	"net/http"
	"strings"

	"gavel/admit/monitor"
	"gavel/web/route"
	"gavel/web/service"
)

// Prefix starts the path of every versioned route.
const Prefix = "/api/v1"

type api struct{ *service.Service }

// Owns reports whether a path is for programs, and so fails with a problem document.
func Owns(path string) bool {
	return strings.HasPrefix(path, "/api/") || path == "/healthz" || path == "/readyz" || path == "/metrics"
}

// Routes lists the API's routes.
func Routes(s *service.Service) []route.Route {
	a := api{s}
	at := func(method, path string, op *service.Operation, handle func(*route.Request) error) route.Route {
		return route.Route{Method: method, Path: path, Operation: op, Handle: handle}
	}
	return []route.Route{
		at(http.MethodGet, "/healthz", service.OpStatic, alive),
		at(http.MethodGet, "/readyz", service.OpStatic, a.ready),
		at(http.MethodGet, "/metrics", service.OpOperate, a.metrics),

		at(http.MethodPost, Prefix+"/submissions", service.OpSubmit, a.submit),
		at(http.MethodGet, Prefix+"/submissions", service.OpList, a.submissions),
		at(http.MethodGet, Prefix+"/submissions/by-key", service.OpRead, a.submissionByKey),
		at(http.MethodGet, Prefix+"/submissions/:id", service.OpWatch, a.submission),
		at(http.MethodGet, Prefix+"/submissions/:id/source", service.OpRead, a.source),
		at(http.MethodPost, Prefix+"/runs", service.OpRun, a.run),
		at(http.MethodGet, Prefix+"/languages", service.OpRead, a.languages),

		at(http.MethodGet, Prefix+"/problems", service.OpList, a.problems),
		at(http.MethodPost, Prefix+"/problems", service.OpImport, a.importProblems),
		at(http.MethodGet, Prefix+"/problems/:id", service.OpRead, a.problem),
		at(http.MethodPatch, Prefix+"/problems/:id", service.OpOperate, a.publish),
		at(http.MethodGet, Prefix+"/problems/:id/export", service.OpExport, a.export),
		at(http.MethodPost, Prefix+"/problems/:id/rejudge", service.OpOperate, a.rejudge),

		at(http.MethodGet, Prefix+"/me", service.OpRead, a.me),
		at(http.MethodGet, Prefix+"/users", service.OpOperate, a.users),
		at(http.MethodPost, Prefix+"/users", service.OpOperate, a.createUser),
		at(http.MethodPatch, Prefix+"/users/:name", service.OpOperate, a.updateUser),
		at(http.MethodGet, Prefix+"/users/:name/tokens", service.OpRead, a.tokens),
		at(http.MethodPost, Prefix+"/users/:name/tokens", service.OpWrite, a.createToken),
		at(http.MethodDelete, Prefix+"/users/:name/tokens/:id", service.OpWrite, a.revokeToken),

		at(http.MethodGet, Prefix+"/jobs", service.OpOperate, a.jobs),
		at(http.MethodGet, Prefix+"/jobs/:id", service.OpOperate, a.job),
		at(http.MethodPatch, Prefix+"/jobs/:id", service.OpOperate, a.pauseJob),
		at(http.MethodGet, Prefix+"/admission", service.OpOperate, a.admission),
		at(http.MethodPut, Prefix+"/admission", service.OpOperate, a.switchAdmission),
	}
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
