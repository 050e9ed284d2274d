package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"time"

	"gavel/web/servertest"
)

func init() { permissionTables = append(permissionTables, rosterRows, editorRows, similarityRows) }

func rosterRows(w *world) []row {
	w.secrets["PASSWORD-ON-A-SLIP"] = "teacher"
	w.ids["rosters"] = w.create("teacher", importRoster, []byte("login,password\nslipped,PASSWORD-ON-A-SLIP"))
	return []row{
		{route: "POST " + importRoster, who: teachers, path: importRoster + "?dry_run=true", body: []byte("1,Ann"), unaudited: true},
		{route: "POST " + importRoster, who: staff, path: importRoster + "?course={courses}", body: []byte("login\nada")},
		{route: "GET /api/v1/rosters", who: teachers},
		{route: "GET /api/v1/rosters/:id", who: "teacher"},
		{route: "GET /roster", who: teachers},
		{route: "GET /roster", who: staff, path: "/roster?course={courses}"},
		{route: "POST /roster", who: staff, path: "/roster?course={courses}", body: url.Values{"text": {"1,Ann"}}, unaudited: true},
		{route: "GET /rosters/:id", who: "teacher"},
		{route: "GET /rosters/:id/slips", who: "teacher"},
	}
}

func editorRows(w *world) []row {
	const page, api = "/problems/edited", problems + "/edited"
	tests := servertest.Zip(w.t, sumTests)
	restore := func() {
		w.create("teacher", problems+"?problem=edited", servertest.Zip(w.t, map[string]string{"1.in": "0", "1.out": "0", "3.in": "0", "3.out": "0"}))
	}
	restore()
	unrunnable := url.Values{"language": {"no-such-language"}, "code": {"1"}}
	return []row{
		{route: "POST /api/v1/drafts", who: teachers, body: object{"title": "New"}},
		{route: "GET /api/v1/problems/:id/draft", who: staff},
		{route: "PATCH /api/v1/problems/:id/draft", who: staff, path: api + "/draft", body: object{"title": "Renamed"}, before: restore},
		{route: "GET /api/v1/problems/:id/tests", who: staff},
		{route: "GET /api/v1/problems/:id/tests/:side", who: staff, path: problems + "/sum/tests/answer?name=secret/1"},
		{route: "POST /api/v1/problems/:id/tests", who: staff, path: api + "/tests", body: tests, before: restore},
		{route: "DELETE /api/v1/problems/:id/tests", who: staff, path: api + "/tests?name=3", before: restore},
		{route: "POST /api/v1/problems/:id/check", who: staff, path: api + "/check", body: object{"language": "python", "source": "print(0)"}, before: restore},

		{route: "GET /editor", who: teachers},
		{route: "POST /editor", who: teachers, mayFail: true},
		{route: "POST /editor/preview", who: teachers, mayFail: true},
		{route: "GET /problems/:id/edit", who: staff},
		{route: "POST /problems/:id/edit", who: staff, mayFail: true},
		{route: "POST /problems/:id/edit/preview", who: staff, mayFail: true},
		{route: "GET /problems/:id/tests", who: staff},
		{route: "POST /problems/:id/tests", who: staff, path: page + "/tests", body: tests, before: restore},
		{route: "POST /problems/:id/tests/remove", who: staff, path: page + "/tests/remove?name=3", before: restore},
		{route: "POST /problems/:id/package", who: staff, path: page + "/package", body: tests, before: restore},
		{route: "POST /problems/:id/check", who: staff, body: unrunnable, mayFail: true},
		{route: "GET /rejudges/:id", who: staff, path: "/rejudges/{jobs}"},
	}
}

// similarityRows gives ada and bob a homework of their own, in which they have the same code.
func similarityRows(w *world) []row {
	w.ids["copied"] = w.create("teacher", "/api/v1/assignments", paper("sum", "#courses", object{"deadline": in(72 * time.Hour)}))
	for _, pupil := range []string{"ada", "bob"} {
		w.create(pupil, "/api/v1/assignments/{copied}/submissions", object{"problem": "sum", "language": "python", "source": starterCode + ownCode})
	}
	const page = "/assignments/{copied}/similarity"
	search := func() {
		w.send("teacher", post, w.fill("/api/v1"+page), nil).Want(http.StatusAccepted)
		awaitSimilarity(w.t, w.callers["teacher"], w.fill("/api/v1"+page))
	}
	rows := []row{{route: "PATCH /api/v1/assignments/:assignment/similarity", who: staff, path: "/api/v1" + page, body: object{"paused": false}, before: search}}
	for _, prefix := range []string{"/api/v1", ""} {
		declared := fmt.Sprint(" ", prefix, "/assignments/:assignment/similarity")
		rows = append(rows,
			row{route: "POST" + declared, who: staff, path: prefix + page},
			row{route: "GET" + declared, who: staff, path: prefix + page},
			row{route: "GET" + declared + "/:rank", who: staff, path: prefix + page + "/1", before: search},
		)
	}
	return rows
}
