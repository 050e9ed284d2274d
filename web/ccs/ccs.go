// Package ccs is the door of the ICPC Contest API, version 2023-06, and of the
// few requests beyond it that DOMjudge's submit client makes. docs/contest-api.md describes it.
package ccs

import (
	"net/http"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"gavel/judge/contest/clics"
	"gavel/systemd/version"
	"gavel/web/app"
	"gavel/web/route"
	"gavel/web/service"
)

// base is where DOMjudge's client looks, given the site's address.
const (
	base       = "/api"
	oneContest = base + "/contests/:contest"
)

type door struct{ app.App }

var dialect = &route.Dialect{Fail: fail}

// Routes lists the Contest API's routes.
func Routes(s app.App) []route.Route {
	d := door{s}
	routes := []route.Route{
		get(base, service.OpStatic, information),
		get(base+"/contests", service.OpLookUp, d.contests),
		get(oneContest, service.OpRead, d.reading(single(clics.TheContest))),
		get(oneContest+"/state", service.OpRead, d.reading(single(clics.TheState))),
		get(oneContest+"/access", service.OpRead, d.reading(access)),
		get(oneContest+"/account", service.OpRead, d.reading(account)),
		get(oneContest+"/scoreboard", service.OpList, inContest(d.scoreboard)),
		get(oneContest+"/event-feed", service.OpFollow, inContest(d.eventFeed)),
		get(oneContest+"/runs", service.OpContestExport, d.reading(runs)),
		get(oneContest+"/runs/:id", service.OpRead, d.reading(run)),
		get(oneContest+"/submissions/:id/files", service.OpRead, inContest(d.files)),
		post(oneContest+"/submissions", service.OpSubmit, inContest(d.submit)),
		post(oneContest+"/clarifications", service.OpContestWrite, inContest(d.clarify)),
		post(base+"/printing/team", service.OpPrint, d.print),
		get("/team/submission/:id", service.OpStatic, toSubmissionPage),
	}
	for _, kind := range clics.Collections {
		op := service.OpRead
		if kind == clics.Submissions || kind == clics.Judgements { // too large for the critical class
			op = service.OpList
		}
		path := oneContest + "/" + string(kind)
		routes = append(routes, get(path, op, d.reading(collection(kind))), get(path+"/:id", service.OpRead, d.reading(single(kind))))
	}
	return append(routes, get(base+"/contests/*", service.OpStatic, func(*route.Request) error {
		return service.Errorf(service.NotFound, "There is no such endpoint. A contest's /access lists those that there are.")
	}))
}

// get is open to all, and to any site's pages, which a browser then sends no cookie for.
func get(path string, op *service.Operation, handle func(*route.Request) error) route.Route {
	return route.Route{Method: http.MethodGet, Path: path, Operation: op, Public: true, Dialect: dialect, Handle: func(r *route.Request) error {
		r.Set(fiber.HeaderAccessControlAllowOrigin, "*")
		return handle(r)
	}}
}

func post(path string, op *service.Operation, handle func(*route.Request) error) route.Route {
	return route.Route{Method: http.MethodPost, Path: path, Operation: op, Dialect: dialect, Handle: handle}
}

func fail(r *route.Request, f *route.Failure) error {
	if f.Status == http.StatusUnauthorized {
		r.Set(fiber.HeaderWWWAuthenticate, `Basic realm="gavel", charset="UTF-8"`)
	}
	return r.JSON(fiber.Map{"code": f.Status, "message": f.Detail})
}

func inContest(handle func(*route.Request, uint64) error) func(*route.Request) error {
	return func(r *route.Request) error {
		id, err := route.Number("contest", r.Params("contest"))
		if err != nil {
			return err
		}
		return handle(r, id)
	}
}

func information(r *route.Request) error {
	return r.JSON(fiber.Map{
		"version": "2023-06", "version_url": "https://ccs-specs.icpc.io/2023-06/contest_api",
		"provider": fiber.Map{"name": "gavel", "version": version.String()},
	})
}

// toSubmissionPage serves the link that DOMjudge's client prints.
func toSubmissionPage(r *route.Request) error {
	id, err := route.Number("submission", r.Params("id"))
	if err != nil {
		return err
	}
	return r.Redirect("/submissions/" + strconv.FormatUint(id, 10))
}
