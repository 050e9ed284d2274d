package e2e

import (
	"encoding/base64"
	"strings"

	"gavel/judge/contest/clics"
)

func init() { permissionTables = append(permissionTables, contestAPIRows, statementRows) }

// contestAPIRows use the contest of contestRows, whose file comes first.
func contestAPIRows(w *world) []row {
	const one, at, through = " /api/contests/:contest", "/api/contests/{contests}", bench + " feeder"
	rows := []row{
		{route: "GET /api", who: "anyone"},
		{route: "GET /api/contests", who: "anyone"},
		{route: "GET /api/contests/*", who: "nobody", path: at + "/commentary"},
		{route: "GET /team/submission/:id", who: "anyone", path: "/team/submission/{attempt}"},
		{route: "GET" + one, who: attending},
		{route: "GET" + one + "/state", who: attending},
		{route: "GET" + one + "/access", who: attending},
		{route: "GET" + one + "/account", who: attending},
		{route: "GET" + one + "/scoreboard", who: attending},
		{route: "GET" + one + "/event-feed", who: attending, path: at + "/event-feed?since_token=none", mayFail: true},
		{route: "GET" + one + "/runs", who: through},
		{route: "GET" + one + "/runs/:id", who: through, path: at + "/runs/{attempt}-1"},
		{route: "GET" + one + "/submissions/:id/files", who: bench + " team1", path: at + "/submissions/{attempt}/files"},
		{route: "POST" + one + "/submissions", who: entrants, body: zipped(w.t, "no-such-language", "1"), mayFail: true},
		{route: "POST" + one + "/clarifications", who: bench + " " + entrants, body: object{"text": "Hello"}},
		{route: "POST /api/printing/team", who: entrants, body: fields("original_name", "a.txt", "file_contents", base64.StdEncoding.EncodeToString([]byte("text")))},
	}
	var account struct{ ID string }
	w.callers["team1"].Get(w.fill(at + "/account")).Decode(&account)
	ids := map[clics.Kind]string{
		clics.JudgementTypes: "AC " + attending, clics.Languages: "python3 " + attending, clics.Problems: "A " + attending, clics.Teams: "1 " + attending,
		clics.Submissions: "{attempt} " + attending, clics.Judgements: "{attempt} " + attending,
		clics.Accounts: account.ID + " team1 " + bench, clics.Clarifications: "{clarifications} team1 " + bench,
		clics.Groups: "none nobody", clics.Organizations: "none nobody", clics.Awards: "winner nobody",
	}
	for _, kind := range clics.Collections {
		id, who, _ := strings.Cut(ids[kind], " ")
		rows = append(rows,
			row{route: "GET" + one + "/" + string(kind), who: attending},
			row{route: "GET" + one + "/" + string(kind) + "/:id", who: who, path: at + "/" + string(kind) + "/" + id})
	}
	return rows
}

func statementRows(*world) []row {
	const one = "GET " + problems + "/:id"
	return []row{
		{route: "GET /api/v1/lookup", who: class, path: "/api/v1/lookup?name=SET"},
		{route: "GET /api/v1/lookup", who: staff, path: "/api/v1/lookup?name=draft"},
		{route: "GET /api/v1/lookup", who: bench + " " + entrants, path: "/api/v1/lookup?name=a&contest={contests}"},
		{route: one + "/statements", who: class},
		{route: one + "/statements", who: bench + " " + entrants, path: problems + "/race/statements"},
		{route: one + "/samples", who: class},
		{route: one + "/samples", who: staff, path: problems + "/draft/samples"},
		{route: one + "/files/:hash", who: class, path: problems + "/set/files/" + hashOf("1 2\n")},
		{route: one + "/files/:hash", who: "nobody", path: problems + "/set/files/" + hashOf("HIDDEN-TEST\n")},
	}
}
