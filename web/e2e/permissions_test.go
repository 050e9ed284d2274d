package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"gavel/web/api"
	"gavel/web/app"
	"gavel/web/ccs"
	"gavel/web/pages"
	"gavel/web/servertest"
)

// permissionTables each add their part to the world, and return the rows of their routes.
var permissionTables []func(w *world) []row

// row says who may use one route. A route may have several rows.
type row struct {
	route string // "METHOD /path", as it is declared
	// who lists the callers that are let in. "all" is everyone signed in, and "anyone" adds anonymous,
	// and "students" are all with that role.
	who string
	// path defaults to the route's, with each parameter taken from world.ids by the segment before it.
	// {name} in a path or a body stands for world.ids[name].
	path string
	// body goes as a form if it is url.Values, as it is if []byte, and else as JSON.
	body any
	// before runs ahead of the refused callers and of each one let in, to restore what the route uses up.
	before func()
	// unaudited excuses a route of staff alone from the audit log, since it changes nothing.
	unaudited bool
	// mayFail lets those who are let in get 400, 409 or 422 too.
	mayFail bool
}

// world is one server with every kind of caller.
type world struct {
	*servertest.Server
	t       testing.TB
	callers map[string]*servertest.Client
	ids     map[string]string
	// secrets maps a text to the only callers that any reply may show it to.
	secrets map[string]string
	columns []object                        // the contest's problems after its first
	replies map[string]*jsonschema.Resolved // by route, from the OpenAPI document
}

// add creates a caller.
func (w *world) add(name, role string) { w.callers[name] = w.NewUser(name, role) }

// create posts as a caller, and returns the first id in the reply.
func (w *world) create(who, path string, body any) string {
	w.t.Helper()
	reply := w.send(who, post, w.fill(path), body)
	id := regexp.MustCompile(`"id":"?([^,"}]+)`).FindSubmatch(reply.Body)
	if reply.Status >= 300 || id == nil {
		w.t.Fatalf("POST %s: %d %s", path, reply.Status, reply.Body)
	}
	return string(id[1])
}

func (w *world) fill(text string) string {
	for name, id := range w.ids {
		text = strings.NewReplacer(`"#`+name+`"`, id, "{"+name+"}", id, url.QueryEscape("{"+name+"}"), id).Replace(text)
	}
	return text
}

func (w *world) pathOf(r row) string {
	if r.path != "" {
		return w.fill(r.path)
	}
	_, path, _ := strings.Cut(r.route, " ")
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if strings.HasPrefix(segment, ":") {
			if segments[i] = w.ids[segments[i-1]]; segments[i] == "" {
				w.t.Errorf("%s: no id for %s", r.route, segment)
			}
		}
	}
	return strings.Join(segments, "/")
}

// send also replaces the JSON string "#name" by the number world.ids[name].
func (w *world) send(who, method, path string, body any, headers ...string) servertest.Reply {
	w.t.Helper()
	switch typed := body.(type) {
	case nil, []byte:
	case url.Values:
		body, headers = []byte(w.fill(typed.Encode())), append(headers, "Content-Type", "application/x-www-form-urlencoded")
	default:
		text, err := json.Marshal(body)
		check(w.t, err)
		body = []byte(w.fill(string(text)))
	}
	return w.callers[who].Do(method, path, body, headers...)
}

func includes(who, caller string) bool {
	if who == "students" {
		return !includes("anonymous admin teacher rival robot", caller)
	}
	return slices.Contains(strings.Fields(who), caller) || who == "anyone" || who == "all" && caller != "anonymous"
}

func (w *world) auditEntries() int {
	var log struct{ Total int }
	w.Admin.Get("/api/v1/audit?limit=1").Want(http.StatusOK).Decode(&log)
	return log.Total
}

// try sends a row's request as one caller, and holds the reply to the row.
func (w *world) try(r row, caller string) {
	method, _, _ := strings.Cut(r.route, " ")
	allowed := includes(r.who, caller)
	staffChange := allowed && method != http.MethodGet && !r.unaudited && r.who != "anyone" && !includes(r.who, "ada") && includes("admin teacher", caller)
	entries := 0
	if staffChange {
		entries = w.auditEntries()
	}
	path := w.pathOf(r)
	reply := w.send(caller, method, path, r.body)
	fail := func(format string, args ...any) {
		w.t.Errorf("%s %s as %s: %s (%d %.300s)", method, path, caller, fmt.Sprintf(format, args...), reply.Status, reply.Body)
	}
	refused := slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, reply.Status) ||
		caller == "anonymous" && strings.HasPrefix(reply.Header.Get("Location"), sitePrefix+"/sign-in")
	switch {
	case allowed == refused:
		fail("want it let in: %t", allowed)
	case reply.Status >= 500 || allowed && reply.Status >= 400 && !r.mayFail:
		fail("it failed")
	case staffChange && reply.Status < 400 && w.auditEntries() == entries:
		fail("the audit log has no entry")
	}
	for _, link := range strayLinks(reply) {
		fail("this leaves the site's prefix: %s", link)
	}
	for secret, who := range w.secrets {
		if bytes.Contains(reply.Body, []byte(secret)) && !includes(who, caller) {
			fail("it shows %s", secret)
		}
	}
	if schema := w.replies[r.route+" "+strconv.Itoa(reply.Status)]; schema != nil {
		var document any
		reply.Decode(&document)
		if err := schema.Validate(document); err != nil {
			fail("the OpenAPI document disagrees: %v", err)
		}
	}
}

func (w *world) walk(r row) {
	restore := func() {
		if r.before != nil {
			r.before()
		}
	}
	restore()
	callers := slices.Sorted(maps.Keys(w.callers))
	for _, caller := range callers {
		if !includes(r.who, caller) {
			w.try(r, caller)
		}
	}
	if method, _, _ := strings.Cut(r.route, " "); method != http.MethodGet {
		if reply := w.send("admin", method, w.pathOf(r), r.body, "Origin", "http://elsewhere.test"); reply.Status != http.StatusForbidden {
			w.t.Errorf("%s from another site: %d", r.route, reply.Status)
		}
	}
	for i, caller := range slices.DeleteFunc(callers, func(caller string) bool { return !includes(r.who, caller) }) {
		if i > 0 {
			restore()
		}
		w.try(r, caller)
	}
}

// readDocument takes the replies' schemas from the OpenAPI document, and returns the routes that it describes.
func (w *world) readDocument() (described []string) {
	var document struct {
		Paths map[string]map[string]struct {
			Responses map[string]struct {
				Content map[string]struct{ Schema *jsonschema.Schema }
			}
		}
	}
	w.Anonymous().Get(api.Prefix + "/openapi.json").Want(http.StatusOK).Decode(&document)
	for path, operations := range document.Paths {
		for method, operation := range operations {
			name := strings.ToUpper(method) + " " + strings.NewReplacer("{", ":", "}", "").Replace(path)
			described = append(described, name)
			for status, response := range operation.Responses {
				if schema := response.Content["application/json"].Schema; schema != nil {
					resolved, err := schema.Resolve(nil)
					check(w.t, err)
					w.replies[name+" "+status] = resolved
				}
			}
		}
	}
	return described
}

// TestPermissions walks every route as every caller. It also holds each reply to the OpenAPI
// document, each change to the check of its origin, and each change by staff to the audit log.
func TestPermissions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	described := w.readDocument()
	var rows []row
	for _, table := range permissionTables {
		rows = append(rows, table(w)...)
	}
	var routes []string
	for _, r := range slices.Concat(api.Routes(app.App{}), ccs.Routes(app.App{}), pages.New(app.App{}).Routes()) {
		name := r.Method + " " + r.Path
		routes = append(routes, name)
		if !slices.ContainsFunc(rows, func(r row) bool { return r.route == name }) {
			t.Errorf("%s has no row", name)
		}
		if strings.HasPrefix(r.Path, api.Prefix) && !slices.Contains(described, name) {
			t.Errorf("%s is not in the OpenAPI document", name)
		}
	}
	for _, r := range rows {
		if !slices.Contains(routes, r.route) {
			t.Errorf("the row %s has no route", r.route)
			continue
		}
		w.walk(r)
	}
}
