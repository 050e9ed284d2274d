// Package pages is the HTML door onto the service. Every page is rendered here and
// works without scripts; the scripts only save a reload or a retry.
package pages

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gofiber/fiber/v2"

	"gavel/web/app"
	"gavel/web/memo"
	"gavel/web/pages/splice"
	"gavel/web/route"
	"gavel/web/service"
)

// Pages serves the site.
type Pages struct {
	service    app.App
	statements statements
	refusals   memo.Memo[refusalKey, []byte]
	frames     memo.Memo[frameKey, []splice.Piece]
	boards     memo.Memo[*byte, packedBoard] // by the first byte of a shared rendering
}

// New is quick: templates and translations are read when they are first needed.
func New(s app.App) *Pages { return &Pages{service: s} }

const get, post = http.MethodGet, http.MethodPost

func at(method, path string, op *service.Operation, handle func(*route.Request) error) route.Route {
	return route.Route{Method: method, Path: path, Operation: op, Handle: handle}
}

func public(r route.Route) route.Route {
	r.Public = true
	return r
}

// Routes lists the pages' routes.
func (p *Pages) Routes() []route.Route {
	return slices.Concat(
		p.baseRoutes(),
		p.peopleRoutes(),
		p.doctorRoutes(),
		p.courseRoutes(),
		p.assignmentRoutes(),
		p.rosterRoutes(),
		p.authorRoutes(),
		p.similarityRoutes(),
		p.contestRoutes(),
		p.collectionRoutes(),
		p.storageRoutes(),
	)
}

func (p *Pages) baseRoutes() []route.Route {
	return []route.Route{
		at(get, "/static/:version/*", service.OpStatic, serveStatic),
		at(get, "/language/:tag", service.OpStatic, chooseLocale),

		public(at(get, "/setup", service.OpRead, p.setUpForm)),
		public(at(post, "/setup", service.OpSignIn, p.setUp)),
		public(at(get, "/sign-in", service.OpSignIn, p.signInForm)),
		public(at(post, "/sign-in", service.OpSignIn, p.signIn)),
		at(post, "/sign-out", service.OpWrite, p.signOut),
		at(get, "/tokens", service.OpRead, p.tokens),
		at(post, "/tokens", service.OpWrite, p.createToken),
		at(post, "/tokens/:id/revoke", service.OpWrite, p.revokeToken),

		at(get, "/", service.OpList, p.home),
		at(get, "/problems", service.OpList, p.problems),
		at(get, "/problems/:id", service.OpRead, p.problem),
		at(get, "/problems/:id/files/:hash/*", service.OpRead, p.problemFile),
		at(post, "/problems/:id"+submitEnding, service.OpSubmit, p.submit),
		at(post, "/problems/:id"+runEnding, service.OpRun, p.run),
		at(get, "/submissions", service.OpList, p.submissions),
		at(get, "/submissions/:id", service.OpWatch, shower(p.submission).page),
		at(post, "/submissions/:id/comments", service.OpManage, shower(p.submission).form(p.comment)),
		at(post, "/submissions/:id/comments/delete", service.OpManage, shower(p.submission).form(p.deleteComment)),

		at(post, "/problems/:id/publish", service.OpOperate, p.publish),
		at(post, "/problems/:id/rejudge", service.OpOperate, p.rejudge),
		at(get, "/admin/import", service.OpOperate, p.importForm),
		at(post, "/admin/import", service.OpImport, p.importProblems),
		at(get, "/admin/accounts", service.OpOperate, shower(p.accounts).page),
		at(post, "/admin/accounts", service.OpOperate, shower(p.accounts).form(p.createAccount)),
		at(post, "/admin/accounts/token", service.OpOperate, p.createAccountToken),
		at(get, "/admin/rejudges", service.OpOperate, p.rejudges),
		at(post, "/admin/rejudges/:id", service.OpOperate, p.pauseRejudge),
		at(get, "/admin/load", service.OpOperate, p.load),
		at(post, "/admin/load", service.OpOperate, p.switchAdmission),
	}
}

// seeOther ends a form's request, so that a reload does not repeat it.
func seeOther(r *route.Request, path string) error { return r.Redirect(path, http.StatusSeeOther) }

// scripted reports whether a page's script made the request.
func scripted(r *route.Request) bool { return r.Get("X-Attempt") != "" }

// nextPath is where the request asks to go afterwards, if that is on this site.
func nextPath(r *route.Request) string {
	next := r.Query("next")
	if _, err := url.Parse(next); err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}

// withQuery adds name, value, name, value to a path, and leaves out empty values.
func withQuery(path string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

func problemPath(id string) string { return "/problems/" + url.PathEscape(id) }

func numberInPath(r *route.Request) (uint64, error) { return numberNamed(r, "id") }

func numberNamed(r *route.Request, parameter string) (uint64, error) {
	id, err := strconv.ParseUint(r.Params(parameter), 10, 64)
	if err != nil {
		return 0, fiber.ErrNotFound
	}
	return id, nil
}
