package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"
)

func init() {
	permissionTables = append(permissionTables, sitePageRows, peoplePageRows, coursePageRows)
}

// fields makes a form of names and values in turn.
func fields(pairs ...string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		values.Add(pair[0], pair[1])
	}
	return values
}

// linked returns the first address on a page that starts with prefix.
func (w *world) linked(page, prefix string) string {
	w.t.Helper()
	link := regexp.MustCompile(`"` + sitePrefix + `(` + prefix + `[^"]+)"`).FindSubmatch(w.Admin.Get(page).Want(http.StatusOK).Body)
	if link == nil {
		w.t.Fatalf("%s has no link to %s", page, prefix)
	}
	return string(link[1])
}

func sitePageRows(w *world) []row {
	w.Admin.Do(post, "/api/v1/users", object{"name": "dan", "password": "secret"}).Want(http.StatusCreated)
	code := fields("language", "no-such-language", "code", "1")
	return []row{
		{route: "GET /static/:version/*", who: "anyone", path: w.linked("/", "/static/")},
		{route: "GET /language/:tag", who: "anyone", path: "/language/en"},
		{route: "GET /setup", who: "all"}, // now that it is done, it leads to signing in,
		{route: "POST /setup", who: "anyone", body: fields(), mayFail: true},
		{route: "GET /sign-in", who: "anyone"},
		{route: "POST /sign-in", who: "anyone", body: fields("name", "dan", "password", "secret")},
		{route: "POST /sign-out", who: "all"},
		{route: "GET /tokens", who: "all"},
		{route: "POST /tokens", who: "all"},
		{route: "POST /tokens/:id/revoke", who: "ada", before: w.spareToken},

		{route: "GET /", who: "all"},
		{route: "GET /problems", who: "all"},
		{route: "GET /problems/:id", who: class},
		{route: "GET /problems/:id", who: staff, path: "/problems/draft"},
		{route: "GET /problems/:id/files/:hash/*", who: class, path: "/problems/set/files/" + hashOf("1 2\n") + "/1.in"},
		{route: "GET /problems/:id/files/:hash/*", who: "nobody", path: "/problems/set/files/" + hashOf("HIDDEN-TEST\n") + "/1.ans"},
		{route: "POST /problems/:id/submit", who: class, body: code, mayFail: true},
		{route: "POST /problems/:id/run", who: class, body: code, mayFail: true},
		{route: "GET /submissions", who: "all"},
		{route: "GET /submissions/:id", who: readers},
		{route: "POST /submissions/:id/comments", who: staff, body: fields("text", "Look again")},
		{route: "POST /submissions/:id/comments/delete", who: staff, body: fields("comment", "{comments}"), before: w.spareComment},

		{route: "POST /problems/:id/publish", who: staff, path: "/problems/sum/publish", body: fields("published", "true")},
		{route: "POST /problems/:id/rejudge", who: staff, path: "/problems/draft/rejudge"},
		{route: "GET /admin/import", who: teachers},
		{route: "POST /admin/import", who: teachers, body: []byte("no package"), mayFail: true},
		{route: "GET /admin/rejudges", who: teachers},
		{route: "POST /admin/rejudges/:id", who: staff, path: "/admin/rejudges/{jobs}", body: fields("paused", "false")},
		{route: "GET /admin/load", who: "admin"},
		{route: "POST /admin/load", who: "admin", body: fields("mode", "enforce")},
		{route: "GET /admin/audit", who: "admin"},
	}
}

func hashOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func peoplePageRows(w *world) []row {
	return []row{
		{route: "GET /register", who: "anyone"},
		{route: "POST /register", who: "anyone", body: fields("code", "wrong"), mayFail: true},
		{route: "GET /admin/accounts", who: teachers},
		{route: "POST /admin/accounts", who: teachers, body: fields("name", "{new}"), before: w.spareName},
		{route: "POST /admin/accounts", who: "admin", body: fields("name", "{new}", "role", "admin"), before: w.spareName},
		{route: "POST /admin/accounts/token", who: "admin", body: fields("for", "cat")},
		{route: "GET /users/:name", who: readers},
		{route: "GET /users/:name/account", who: readers},
		{route: "POST /users/:name/account", who: staff, body: fields("display", "Ada")},
		{route: "POST /users/:name/account", who: "admin", body: fields("display", "Ada", "role", "student")},
		{route: "POST /users/:name/password", who: readers, body: fields("new", "short", "again", "short"), mayFail: true},
		{route: "POST /users/:name/sign-out", who: readers},
		{route: "POST /users/:name/reset", who: staff, path: "/users/cat/reset", before: w.enrolCat},
	}
}

func coursePageRows(w *world) []row {
	const course, one = " /courses/:course", " /assignments/:assignment"
	const pupil, bob = one + "/pupils/:name", "/assignments/{assignments}/pupils/bob"
	local := func(d time.Duration) string { return in(d).Format("2006-01-02T15:04") }
	id := w.ids["courses"]
	homework := fields("save", "1", "title", "Week 2", "problem", "sum", "class-"+id, "1", "start-"+id, local(time.Hour), "deadline-"+id, local(48*time.Hour))
	return []row{
		{route: "GET /courses", who: "all"},
		{route: "POST /courses", who: teachers, body: fields("name", "9A")},
		{route: "POST /courses/join", who: "students", body: fields("code", "wrong"), mayFail: true},
		{route: "GET" + course, who: class},
		{route: "GET" + course + "/gradebook", who: staff},
		{route: "GET" + course + "/members", who: staff},
		{route: "POST" + course + "/members", who: staff, body: fields("names", "cat")},
		{route: "POST" + course + "/members/remove", who: staff, body: fields("name", "cat"), before: w.enrolCat},
		{route: "POST" + course + "/joinable", who: staff, body: fields("joinable", "false")},
		{route: "GET" + course + "/settings", who: staff},
		{route: "POST" + course + "/settings", who: staff, body: fields("name", "7A")},
		{route: "POST" + course + "/archive", who: staff, body: fields("archived", "false")},
		{route: "POST" + course + "/copy", who: staff, body: fields("next-name", "8A", "days", "140")},

		{route: "GET /assignments/new", who: teachers},
		{route: "POST /assignments/new", who: teachers, body: homework, mayFail: true},
		{route: "GET" + one, who: class},
		{route: "GET" + one, who: class, path: "/assignments/{spare}", before: w.spareAssignment},
		{route: "GET" + one + "/edit", who: staff},
		{route: "POST" + one + "/edit", who: staff, path: "/assignments/{spare}/edit", body: homework, before: w.spareAssignment},
		{route: "POST" + one + "/copy", who: staff, body: fields("course", id, "days", "7")},
		{route: "POST" + one + "/delete", who: staff, path: "/assignments/{spare}/delete", before: w.spareAssignment},
		{route: "GET" + one + "/problems/:id", who: class},
		{route: "GET" + one + "/problems/:id", who: staff, path: "/assignments/{spare}/problems/draft", before: w.spareAssignment},
		{route: "POST" + one + "/problems/:id/submit", who: class, body: fields("language", "no-such-language", "code", "1"), mayFail: true},
		{route: "GET" + one + "/gradebook", who: staff},
		{route: "GET" + pupil, who: staff},
		{route: "POST" + pupil + "/extension", who: staff, body: fields("deadline", local(72*time.Hour))},
		{route: "POST" + pupil + "/override", who: staff, path: bob + "/override", body: fields("problem", "set", "score", "1")},
		{route: "POST" + pupil + "/seat", who: staff},
	}
}
