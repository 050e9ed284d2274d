package e2e

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"gavel/web/servertest"
)

const (
	// The contest is the teacher's, and is not public.
	bench     = staff + " jury"
	desk      = bench + " runner"
	entrants  = "team1 team2"
	attending = desk + " feeder " + entrants
)

func init() { permissionTables = append(permissionTables, contestRows) }

func (w *world) contestSettings() object {
	return object{"name": "Regional", "start": w.ids["contest-start"], "length": "5:00:00", "lockdown": false, "problems": append([]object{{"id": "race"}}, w.columns...)}
}

func (w *world) spareContest() {
	w.ids["spare-contest"] = w.create("teacher", contestsPath, object{"name": "Spare", "length": "1:00:00"})
}

func (w *world) spareTeam() {
	w.send("teacher", put, w.fill(contestsPath+"/{contests}/members/cat"), object{"role": "team"}).Want(http.StatusNoContent)
	var roster struct{ Teams []struct{ ID string } }
	w.Admin.Get(w.fill(contestsPath + "/{contests}/teams")).Decode(&roster)
	w.ids["spare-team"] = roster.Teams[len(roster.Teams)-1].ID
}

func (w *world) closeRejudge() {
	w.send("admin", post, w.fill(contestsPath+"/{contests}/rejudges/{rejudges}/cancel"), nil)
}

func (w *world) spareRejudge() {
	w.closeRejudge()
	w.ids["rejudges"] = w.create("admin", contestsPath+"/{contests}/rejudges", object{"submission": "#attempt"})
}

// holdContest has team1 solve the problem "race", ask a question and print.
func (w *world) holdContest() {
	w.create("teacher", problems+"?problem=race", servertest.Zip(w.t, map[string]string{
		"problem.yaml": "name: CONTEST-TITLE\n", "problem_statement/problem.en.md": "Add.", ".timelimit": "2", "data/secret/1.in": "7001 7002\n", "data/secret/1.ans": "14003\n",
	}))
	w.ids["contest-start"] = in(-time.Hour).Format(time.RFC3339)
	w.ids["contests"] = w.create("teacher", contestsPath, w.contestSettings())
	for _, member := range []string{"team1:team", "team2:team", "jury:jury", "runner:balloon", "feeder:feed"} {
		name, role, _ := strings.Cut(member, ":")
		w.add(name, "student")
		w.send("admin", put, w.fill(contestsPath+"/{contests}/members/"+name), object{"role": role}).Want(http.StatusNoContent)
	}
	w.ids["attempt"] = w.create("team1", contestsPath+"/{contests}/submissions", object{"problem": "A", "language": "python", "source": adder + " # CODE-OF-TEAM1"})
	id, _ := strconv.ParseUint(w.ids["attempt"], 10, 64)
	w.Admin.Wait(id)
	w.ids["balloons"], w.ids["teams"] = w.ids["attempt"], "1"
	w.ids["clarifications"] = w.create("team1", contestsPath+"/{contests}/clarifications", object{"text": "QUESTION-OF-TEAM1"})
	w.ids["prints"] = w.create("team1", contestsPath+"/{contests}/prints", []byte("PRINT-OF-TEAM1"))
	w.spareRejudge()
	w.secrets["CONTEST-TITLE"], w.secrets["7001 7002"] = bench+" feeder "+entrants, bench
	w.secrets["CODE-OF-TEAM1"], w.secrets["QUESTION-OF-TEAM1"], w.secrets["PRINT-OF-TEAM1"] = bench+" team1", bench+" team1", desk+" team1"
}

func contestRows(w *world) []row {
	w.holdContest()
	const one, at = " " + contestsPath + "/:contest", contestsPath + "/{contests}"
	return []row{
		{route: "GET /api/v1/jobs/:id/changes", who: staff},
		{route: "GET /api/v1/problems/:id", who: bench + " " + entrants, path: problems + "/race"},
		{route: "GET /api/v1/submissions/:id/source", who: bench + " team1", path: submissions + "/{attempt}/source"},

		{route: "GET " + contestsPath, who: "anyone"},
		{route: "GET" + one, who: attending},
		{route: "GET" + one + "/news", who: attending},
		{route: "GET" + one + "/languages", who: attending},
		{route: "GET" + one + "/standings", who: attending},
		{route: "GET" + one + "/standings/next", who: attending},
		{route: "GET" + one + "/ceremony", who: bench + " feeder"},
		{route: "GET" + one + "/problems", who: bench + " " + entrants},
		{route: "GET" + one + "/problems/:label", who: bench + " " + entrants, path: at + "/problems/A"},
		{route: "POST" + one + "/submissions", who: bench + " " + entrants, body: unrunnable("A"), mayFail: true},
		{route: "GET" + one + "/submissions", who: attending},
		{route: "POST" + one + "/virtual", who: ""},

		{route: "GET" + one + "/clarifications", who: attending},
		{route: "POST" + one + "/clarifications", who: bench + " " + entrants, body: object{"text": "Hello"}},
		{route: "POST" + one + "/clarifications/:clarification/answers", who: bench, body: object{"text": "No"}},
		{route: "GET" + one + "/balloons", who: desk},
		{route: "PATCH" + one + "/balloons/:balloon", who: desk, body: object{"done": false}, unaudited: true},
		{route: "GET" + one + "/prints", who: desk + " " + entrants},
		{route: "POST" + one + "/prints", who: entrants, body: []byte("text")},
		{route: "GET" + one + "/prints/:print", who: desk + " team1"},
		{route: "PATCH" + one + "/prints/:print", who: desk, body: object{"done": false}, unaudited: true},

		{route: "GET" + one + "/settings", who: bench},
		{route: "GET" + one + "/checklist", who: bench},
		{route: "GET" + one + "/teams", who: bench},
		{route: "POST" + one + "/actions", who: bench, body: object{"action": "resume"}, mayFail: true},
		{route: "PATCH" + one + "/teams/:team", who: bench, body: object{"seat": "A1"}},
		{route: "PATCH" + one + "/problems/:label", who: bench, path: at + "/problems/A", body: object{"held": false}},
		{route: "PATCH" + one + "/submissions/:submission", who: bench, path: at + "/submissions/{attempt}", body: object{"ignored": false}},
		{route: "GET" + one + "/submissions/:submission/output", who: bench, path: at + "/submissions/{attempt}/output"},
		{route: "GET" + one + "/rejudges", who: bench},
		{route: "GET" + one + "/rejudges/:rejudge", who: bench},
		{route: "POST" + one + "/rejudges/:rejudge/cancel", who: bench, before: w.spareRejudge},
		{route: "POST" + one + "/rejudges/:rejudge/apply", who: bench, before: w.closeRejudge, mayFail: true},
		{route: "POST" + one + "/rejudges", who: bench, body: object{"team": "none"}, mayFail: true},
		{route: "GET" + one + "/feed", who: bench + " feeder"},
		{route: "GET" + one + "/sources", who: bench},

		{route: "POST " + contestsPath, who: teachers, body: object{"name": "Another", "length": "1:00:00"}},
		{route: "POST " + contestsPath + "/import", who: teachers, body: []byte("name: Another\nduration: 1:00:00\n")},
		{route: "PUT" + one + "/settings", who: staff, body: w.contestSettings()},
		{route: "DELETE" + one, who: staff, path: contestsPath + "/{spare-contest}", before: w.spareContest},
		{route: "POST" + one + "/import", who: staff, body: []byte(`[{"id": "g", "name": "G"}]`), path: at + "/import?name=groups.json"},
		{route: "PUT" + one + "/feed", who: staff, body: []byte("no feed"), mayFail: true},
		{route: "POST" + one + "/passwords", who: staff},
		{route: "PUT" + one + "/members/:name", who: staff, body: object{"role": "feed"}},
		{route: "DELETE" + one + "/teams/:team", who: staff, path: at + "/teams/{spare-team}", before: w.spareTeam},
		{route: "DELETE" + one + "/members/:name", who: staff, before: w.spareTeam},
	}
}
