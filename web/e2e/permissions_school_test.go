package e2e

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"gavel/web/servertest"
)

const (
	// staff teach the course of ada and bob, and own its problems. rival teaches eve.
	staff    = "admin teacher"
	teachers = "admin teacher rival"
	class    = "admin teacher ada bob"
	// readers may see ada's submission.
	readers = "admin teacher ada"
)

func in(d time.Duration) time.Time { return time.Now().Add(d).Truncate(time.Second) }

// paper is the body that sets a problem to a course.
func paper(problem string, course any, dates object) object {
	dates["course"] = course
	return object{"title": "Week 1", "problems": []object{{"id": problem}}, "classes": []object{dates}}
}

// newWorld has the published problem "sum", the homework problem "set", which only the class may
// read, and the hidden "draft". ada has a wrong submission to the homework, with a comment.
func newWorld(t testing.TB) *world {
	t.Helper()
	s := servertest.Start(t, servertest.Options{Config: underPrefix + unlimited, SkipExamples: true})
	w := &world{
		Server: s, t: t, callers: map[string]*servertest.Client{"anonymous": s.Anonymous(), "admin": s.Admin}, replies: map[string]*jsonschema.Resolved{},
		ids: map[string]string{"problems": "set", "overrides": "set", "users": "ada", "pupils": "ada", "members": "cat"},
		secrets: map[string]string{
			"HIDDEN-TEST": staff, "UNPUBLISHED-TITLE": staff, "HOMEWORK-TITLE": class, "CODE-OF-ADA": readers, "COMMENT-FOR-ADA": readers, "MARK-OF-ADA": readers,
		},
	}
	for name, role := range map[string]string{"teacher": "teacher", "rival": "teacher", "ada": "student", "bob": "student", "eve": "student", "robot": "service"} {
		w.add(name, role)
	}
	s.NewUser("cat", "student")
	for id, title := range map[string]string{"sum": "Sum", "set": "HOMEWORK-TITLE", "draft": "UNPUBLISHED-TITLE"} {
		w.create("teacher", problems+"?problem="+id+"&publish="+strconv.FormatBool(id == "sum"), servertest.Zip(t, map[string]string{
			"problem.yaml": "name: " + title + "\n", "problem_statement/problem.en.md": "Add.", ".timelimit": "2",
			"data/sample/1.in": "1 2\n", "data/sample/1.ans": "3\n", "data/secret/1.in": "20 22\n", "data/secret/1.ans": "HIDDEN-TEST\n",
		}))
	}
	w.ids["courses"] = w.create("teacher", "/api/v1/courses", object{"name": "7A"})
	w.ids["other"] = w.create("rival", "/api/v1/courses", object{"name": "7B"})
	w.create("admin", "/api/v1/courses/{courses}/members", object{"names": []string{"ada", "bob", "cat"}})
	w.create("admin", "/api/v1/courses/{other}/members", object{"names": []string{"eve"}})
	w.ids["assignments"] = w.create("teacher", "/api/v1/assignments", paper("set", "#courses", object{"deadline": in(48 * time.Hour)}))
	w.ids["submissions"] = w.create("ada", "/api/v1/assignments/{assignments}/submissions", object{"problem": "set", "language": "python", "source": adder + " # CODE-OF-ADA"})
	id, _ := strconv.ParseUint(w.ids["submissions"], 10, 64)
	s.Admin.Wait(id)
	s.Admin.Get(submission(id)).Want(http.StatusOK, "HIDDEN-TEST")
	w.create("teacher", submission(id)+"/comments", object{"text": "COMMENT-FOR-ADA"})
	w.send("teacher", http.MethodPut, w.fill("/api/v1/assignments/{assignments}/pupils/ada/overrides/set"), object{"score": 5, "note": "MARK-OF-ADA"}).Want(http.StatusNoContent)
	w.ids["jobs"] = w.create("teacher", problems+"/draft/rejudge", nil)
	return w
}

// Makers of what a route uses up.

func (w *world) enrolCat() {
	w.create("admin", "/api/v1/courses/{courses}/members", object{"names": []string{"cat"}})
}

func (w *world) spareAssignment() {
	w.ids["spare"] = w.create("teacher", "/api/v1/assignments", paper("draft", "#courses", object{"start": in(time.Hour), "deadline": in(2 * time.Hour)}))
}

func (w *world) spareComment() {
	var review struct{ Comments []struct{ ID int } }
	w.send("teacher", post, w.fill(submissions+"/{submissions}/comments"), object{"text": "Good"}).Want(http.StatusCreated).Decode(&review)
	w.ids["comments"] = strconv.Itoa(review.Comments[len(review.Comments)-1].ID)
}

func (w *world) spareToken() { w.ids["tokens"] = w.create("ada", "/api/v1/users/ada/tokens", nil) }

func (w *world) spareSession() {
	w.enrolCat()
	w.Admin.Do(patch, "/api/v1/users/cat", object{"password": "secret"}).Want(http.StatusOK)
	signIn(w.Server, "cat", "secret", "").Want(http.StatusSeeOther)
	var list struct{ Sessions []struct{ ID string } }
	w.Admin.Get("/api/v1/users/cat/sessions").Want(http.StatusOK).Decode(&list)
	w.ids["sessions"] = list.Sessions[0].ID
}

func (w *world) spareName() { w.ids["new"] = "new" + strconv.FormatInt(time.Now().UnixNano(), 36) }

func init() { permissionTables = append(permissionTables, judgeRows, accountRows, courseRows) }

// unrunnable is a submission that is refused after the check of permissions, to spare the judge.
func unrunnable(problem string) object {
	return object{"problem": problem, "language": "no-such-language", "source": "1"}
}

func judgeRows(w *world) []row {
	return []row{
		{route: "GET /healthz", who: "anyone"},
		{route: "GET /readyz", who: "anyone", before: w.WaitReady},
		{route: "GET /metrics", who: "admin"},
		{route: "GET /api/v1/openapi.json", who: "anyone"},
		{route: "GET /api/v1/languages", who: "all"},
		{route: "GET /api/v1/tags", who: "all"},
		{route: "GET /api/v1/problems", who: "all"},
		{route: "GET /api/v1/problems", who: "all", path: problems + "?search=title"},
		{route: "GET /api/v1/problems/:id", who: "all", path: problems + "/sum"},
		{route: "GET /api/v1/problems/:id", who: class},
		{route: "GET /api/v1/problems/:id", who: staff, path: problems + "/draft"},
		{route: "POST /api/v1/problems", who: teachers, body: []byte("no package"), mayFail: true},
		{route: "POST /api/v1/problems", who: staff, path: problems + "?problem=sum", body: []byte("no package"), mayFail: true},
		{route: "PATCH /api/v1/problems/:id", who: staff, path: problems + "/sum", body: object{"published": true}},
		{route: "GET /api/v1/problems/:id/export", who: staff, path: problems + "/sum/export"},
		{route: "POST /api/v1/problems/:id/rejudge", who: staff, path: problems + "/draft/rejudge"},
		{route: "GET /api/v1/jobs", who: teachers},
		{route: "GET /api/v1/jobs/:id", who: staff},
		{route: "PATCH /api/v1/jobs/:id", who: staff, body: object{"paused": false}},
		{route: "GET /api/v1/admission", who: "admin"},
		{route: "PUT /api/v1/admission", who: "admin", body: object{"paused": false}},
		{route: "GET /api/v1/audit", who: "admin"},

		{route: "POST /api/v1/submissions", who: "all", body: unrunnable("sum"), mayFail: true},
		{route: "POST /api/v1/submissions", who: staff, body: unrunnable("draft"), mayFail: true},
		{route: "POST /api/v1/runs", who: class, body: unrunnable("set"), mayFail: true},
		{route: "POST /api/v1/runs/samples", who: class, body: unrunnable("set"), mayFail: true},
		{route: "GET /api/v1/submissions", who: "all"},
		{route: "GET /api/v1/submissions", who: readers, path: submissions + "?user=ada"},
		{route: "GET /api/v1/submissions/by-key", who: "ada", path: submissions + "/by-key?key=k", before: func() {
			w.create("ada", submissions+"?key=k", object{"problem": "sum", "language": "python", "source": adder})
		}},
		{route: "GET /api/v1/submissions/:id", who: readers},
		{route: "GET /api/v1/submissions/:id/source", who: readers},
		{route: "GET /api/v1/submissions/:id/comments", who: readers},
		{route: "POST /api/v1/submissions/:id/comments", who: staff, body: object{"text": "Look again"}},
		{route: "DELETE /api/v1/submissions/:id/comments/:comment", who: staff, before: w.spareComment},
	}
}

func accountRows(w *world) []row {
	const cat = "/api/v1/users/cat"
	return []row{
		{route: "GET /api/v1/me", who: "all"},
		{route: "PUT /api/v1/me/password", who: "all", body: object{"new": "short"}, mayFail: true},
		{route: "POST /api/v1/registrations", who: "anyone", body: object{"code": "wrong"}, mayFail: true},
		{route: "GET /api/v1/users", who: teachers},
		{route: "POST /api/v1/users", who: teachers, body: object{"name": "{new}"}, before: w.spareName},
		{route: "POST /api/v1/users", who: "admin", body: object{"name": "{new}", "role": "teacher"}, before: w.spareName},
		{route: "PATCH /api/v1/users/:name", who: staff, body: object{"display_name": "Ada"}},
		{route: "PATCH /api/v1/users/:name", who: "admin", body: object{"role": "student"}},
		{route: "PATCH /api/v1/users/:name", who: "admin", path: "/api/v1/users/rival", body: object{"display_name": "Rival"}},
		{route: "POST /api/v1/users/:name/reset-password", who: staff, path: cat + "/reset-password", before: w.enrolCat},
		{route: "GET /api/v1/users/:name/progress", who: readers},
		{route: "GET /api/v1/users/:name/sessions", who: readers},
		{route: "DELETE /api/v1/users/:name/sessions", who: readers},
		{route: "DELETE /api/v1/users/:name/sessions/:id", who: staff, path: cat + "/sessions/{sessions}", before: w.spareSession},
		{route: "GET /api/v1/users/:name/tokens", who: "admin ada"},
		{route: "POST /api/v1/users/:name/tokens", who: "admin ada"},
		{route: "DELETE /api/v1/users/:name/tokens/:id", who: "admin ada", before: w.spareToken},
	}
}

func courseRows(w *world) []row {
	const course, one = " /api/v1/courses/:course", " /api/v1/assignments/:assignment"
	const pupil, bob = one + "/pupils/:name", "/api/v1/assignments/{assignments}/pupils/bob"
	return []row{
		{route: "GET /api/v1/courses", who: "all"},
		{route: "POST /api/v1/courses", who: teachers, body: object{"name": "8A"}},
		{route: "POST /api/v1/courses", who: staff, body: object{"name": "8A", "copy_of": "#courses", "shift_days": 140}},
		{route: "POST /api/v1/courses/join", who: "students", body: object{"code": "wrong"}, mayFail: true},
		{route: "GET" + course, who: class},
		{route: "PATCH" + course, who: staff, body: object{"term": "Spring"}},
		{route: "GET" + course + "/members", who: staff},
		{route: "POST" + course + "/members", who: staff, body: object{"names": []string{"cat"}}},
		{route: "POST" + course + "/members", who: "admin", path: "/api/v1/courses/{other}/members", body: object{"from_course": "#courses", "names": []string{"nobody"}}, mayFail: true},
		{route: "DELETE" + course + "/members/:name", who: staff, before: w.enrolCat},
		{route: "GET" + course + "/gradebook", who: staff},
		{route: "GET" + course + "/gradebook/export", who: staff},

		{route: "GET /api/v1/assignments", who: "all"},
		{route: "GET /api/v1/assignments", who: class, path: "/api/v1/assignments?course={courses}", before: w.spareAssignment},
		{route: "GET /api/v1/assignments", who: readers, path: "/api/v1/assignments?user=ada"},
		{route: "POST /api/v1/assignments", who: staff, body: paper("sum", "#courses", object{"start": in(time.Hour), "deadline": in(2 * time.Hour)})},
		{route: "GET" + one, who: class},
		{route: "GET" + one, who: class, path: "/api/v1/assignments/{spare}"},
		{route: "PATCH" + one, who: staff, body: object{"schedule": object{"deadline": in(48 * time.Hour)}}},
		{route: "DELETE" + one, who: staff, path: "/api/v1/assignments/{spare}", before: w.spareAssignment},
		{route: "POST" + one + "/copies", who: staff, body: object{"course": "#courses", "shift_days": 7}},
		{route: "POST" + one + "/copies", who: "admin", body: object{"course": "#other", "shift_days": -7}, mayFail: true},
		{route: "GET" + one + "/problems/:id", who: class},
		{route: "POST" + one + "/submissions", who: class, body: unrunnable("set"), mayFail: true},
		{route: "GET" + one + "/gradebook", who: staff},
		{route: "GET" + one + "/gradebook/export", who: staff},
		{route: "PUT" + pupil + "/extension", who: staff, body: object{"deadline": in(72 * time.Hour)}},
		{route: "DELETE" + pupil + "/extension", who: staff},
		{route: "PUT" + pupil + "/overrides/:problem", who: staff, path: bob + "/overrides/set", body: object{"score": 1}},
		{route: "DELETE" + pupil + "/overrides/:problem", who: staff, path: bob + "/overrides/set"},
		{route: "DELETE" + pupil + "/seat", who: staff},
	}
}
