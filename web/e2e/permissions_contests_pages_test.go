package e2e

import (
	"net/http"

	"gavel/web/servertest"
)

func init() { permissionTables = append(permissionTables, contestPageRows, collectionRows) }

// contestPageRows use the contest that contestRows holds.
func contestPageRows(w *world) []row {
	const one, at = " /contests/:contest", "/contests/{contests}"
	settings := fields("name", "Another", "rules", "icpc", "length", "1:00:00", "language", "python")
	return []row{
		{route: "GET /contests", who: "anyone"},
		{route: "GET" + one, who: attending},
		{route: "GET" + one + "/languages", who: attending},
		{route: "GET" + one + "/news", who: attending},
		{route: "GET" + one + "/standings", who: attending},
		{route: "GET" + one + "/standings/live", who: attending},
		{route: "GET" + one + "/standings/:format", who: attending, path: at + "/standings/html"},
		{route: "GET" + one + "/resolver", who: bench + " feeder"},
		{route: "GET" + one + "/problems/:label", who: bench + " " + entrants, path: at + "/problems/A"},
		{route: "POST" + one + "/problems/:label/submit", who: bench + " " + entrants, path: at + "/problems/A/submit", body: fields("language", "none", "code", "1"), mayFail: true},
		{route: "GET" + one + "/submissions", who: attending},
		{route: "POST" + one + "/virtual", who: ""},

		{route: "GET" + one + "/clarifications", who: attending},
		{route: "POST" + one + "/clarifications", who: bench + " " + entrants, body: fields("text", "Hello")},
		{route: "POST" + one + "/clarifications/:id", who: bench, body: fields("answer", "No")},
		{route: "GET" + one + "/balloons", who: desk},
		{route: "POST" + one + "/balloons/:id", who: desk, body: fields("done", "false"), unaudited: true},
		{route: "GET" + one + "/prints", who: desk + " " + entrants},
		{route: "POST" + one + "/prints", who: entrants, body: fields("text", "text")},
		{route: "GET" + one + "/prints/:id", who: desk + " team1"},
		{route: "POST" + one + "/prints/:id", who: desk, body: fields("done", "false"), unaudited: true},

		{route: "GET" + one + "/control", who: bench},
		{route: "POST" + one + "/control", who: bench, body: fields("do", "resume"), mayFail: true},
		{route: "POST" + one + "/problems/:label/hold", who: bench, path: at + "/problems/A/hold", body: fields("held", "false")},
		{route: "POST" + one + "/submissions/:id/ignore", who: bench, path: at + "/submissions/{attempt}/ignore", body: fields("ignored", "false")},
		{route: "GET" + one + "/submissions/:id/output", who: bench, path: at + "/submissions/{attempt}/output"},
		{route: "POST" + one + "/rejudges", who: bench, body: fields("team", "none"), mayFail: true},
		{route: "GET" + one + "/rejudges/:id", who: bench},
		{route: "POST" + one + "/rejudges/:id", who: bench, body: fields("apply", "false"), before: w.spareRejudge},
		{route: "GET" + one + "/teams", who: bench},
		{route: "GET" + one + "/teams/:team", who: bench},
		{route: "POST" + one + "/teams/:team", who: bench, body: fields("name", "team1")},

		{route: "GET /contests/new", who: teachers},
		{route: "POST /contests/new", who: teachers, body: settings},
		{route: "POST /contests/import", who: teachers, body: fields("text", "name: Another\nduration: 1:00:00\n")},
		{route: "GET" + one + "/settings", who: staff},
		{route: "POST" + one + "/settings", who: staff, path: "/contests/{spare-contest}/settings", body: settings, before: w.spareContest},
		{route: "POST" + one + "/remove", who: staff, path: "/contests/{spare-contest}/remove", before: w.spareContest},
		{route: "POST" + one + "/import", who: staff, body: fields("text", "team\nAnts\n"), unaudited: true},
		{route: "POST" + one + "/feed", who: staff, body: []byte("no feed"), mayFail: true},
		{route: "POST" + one + "/passwords", who: staff},
		{route: "POST" + one + "/members", who: staff, body: fields("account", "cat", "role", "feed")},
		{route: "POST" + one + "/teams/:team/members", who: staff, body: fields("account", "cat", "role", "feed")},
		{route: "POST" + one + "/teams/:team/remove", who: staff, path: at + "/teams/{spare-team}/remove", before: w.spareTeam},
	}
}

func collectionRows(w *world) []row {
	folders := servertest.Zip(w.t, map[string]string{"COLLECTED-NAME/Sum.py": ""})
	collect := func() { w.ids["collections"] = w.create("teacher", "/api/v1/collections?problems=sum", folders) }
	collect()
	servertest.Eventually(w.t, "the folders are judged", func() bool {
		return w.Admin.Get(w.fill("/collections/{collections}/results/csv")).Status == http.StatusOK
	})
	w.secrets["COLLECTED-NAME"] = staff
	return []row{
		{route: "GET /api/v1/collections", who: teachers},
		{route: "POST /api/v1/collections", who: teachers, path: "/api/v1/collections?problems=sum", body: folders},
		{route: "GET /api/v1/collections/:id", who: staff},
		{route: "GET /collections", who: teachers},
		{route: "POST /collections", who: teachers, path: "/collections?problems=sum", body: folders},
		{route: "GET /collections/:id", who: staff},
		{route: "GET /collections/:id/results/:format", who: staff, path: "/collections/{collections}/results/csv"},
		{route: "POST /collections/:id/remove", who: staff, before: collect},
	}
}
