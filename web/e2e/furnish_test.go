package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"gavel/web/servertest"
)

// furnished is a server with some of everything that gavel stores, and with nothing that time still changes.
type furnished struct {
	*servertest.Server
	// paths are the API's documents that show it.
	paths []string
	// waiting is a submission that is still queued, since judging is paused. It is right.
	waiting uint64
}

func furnish(t *testing.T) furnished {
	t.Helper()
	c := newClassroom(t)
	f := furnished{Server: c.Server}
	add := func(prefix string, paths string) {
		for path := range strings.FieldsSeq(paths) {
			f.paths = append(f.paths, prefix+strings.TrimSuffix(path, "."))
		}
	}
	c.Admin.Do(patch, "/api/v1/users/ada", object{"display_name": "艾达", "password": "ada's password"}).Want(http.StatusOK)
	c.AddProblem("subtasks", map[string]string{
		"problem.yaml": "name: Two Subtasks\ntype: scoring\nkeywords: arithmetic\n", ".timelimit": "5", "problem_statement/problem.en.md": "Add $a$ and $b$.",
		"attachments/notes.txt": "Nothing to note.\n", "data/sample/1.in": "0 0\n", "data/sample/1.ans": "0\n", "submissions/accepted/add.py": adder,
		"data/secret/small/1.in": "1 2\n", "data/secret/small/1.ans": "3\n", "data/secret/small/testdata.yaml": "accept_score: 30\n",
		"data/secret/large/1.in": "200 300\n", "data/secret/large/1.ans": "500\n", "data/secret/large/testdata.yaml": "accept_score: 70\n",
	})

	c.assign(paper("set", 1, object{"start": in(-time.Hour), "deadline": in(time.Hour)}))
	judged(c.ada, halfRight)
	judged(c.ada, starterCode+ownCode)
	judged(c.bob, starterCode+ownCode)
	c.teacher.Do(post, submission(1)+"/comments", object{"text": "再想想。"}).Want(http.StatusCreated)
	c.teacher.Do(put, "/api/v1/assignments/1/pupils/bob/overrides/set", object{"score": 62.5, "note": "Copied"}).Want(http.StatusNoContent)
	c.reschedule(object{"deadline": in(-2 * time.Hour), "late_until": time.Now(), "late_penalty": 20})
	c.teacher.Do(put, "/api/v1/assignments/1/pupils/bob/extension", object{"deadline": time.Now()}).Want(http.StatusNoContent)
	c.teacher.Do(post, "/api/v1/assignments/1/similarity", nil).Want(http.StatusAccepted)
	awaitSimilarity(t, c.teacher, "/api/v1/assignments/1/similarity")
	add("/api/v1/courses/1", ". /members /gradebook /gradebook/export?format=csv")
	add("/api/v1/assignments/1", ". /gradebook /gradebook/export?format=csv /similarity")

	c.ada.Wait(c.ada.Submit("sum", "python", adder))
	c.AddProblem("sum", map[string]string{"1.in": "1 2\n", "1.out": "3\n", "2.in": "5 5\n", "2.out": "10\n"})
	c.Admin.Do(post, problems+"/sum/rejudge", nil).Want(http.StatusAccepted)
	awaitText(t, c.Admin, "/api/v1/jobs/1", `"done":1`)
	c.teacher.Do(post, "/api/v1/collections?name=Mock&problems=sum&io=standard", servertest.Zip(t, map[string]string{"ann/sum.py": adder, "ben/sum.py": misadder})).Want(http.StatusAccepted)
	awaitText(t, c.Admin, "/api/v1/collections/1", `"done":2`)

	r := newRound(t, c.Server, object{"rules": "ioi", "problems": []object{{"id": "subtasks"}, {"id": "sum"}}})
	r.try(r.red, halfRight)
	r.try(r.blue, garbage)
	solved := r.try(r.blue, adder)
	r.red.Do(post, r.path+"/clarifications", object{"text": "May the sum be negative?", "problem": "A"}).Want(http.StatusCreated)
	r.jury.Do(post, r.path+"/clarifications/1/answers", object{"text": "No."}).Want(http.StatusCreated)
	r.red.Do(post, r.path+"/prints?name=a.py", []byte(adder)).Want(http.StatusCreated)
	r.runner.Do(patch, fmt.Sprint(r.path, "/balloons/", solved), object{"done": true}).Want(http.StatusNoContent)
	r.jury.Do(patch, r.path+"/teams/1", object{"seat": "A1"}).Want(http.StatusNoContent)
	r.jury.Do(post, r.path+"/rejudges", object{"submission": solved}).Want(http.StatusAccepted)
	awaitText(t, r.jury, r.path+"/rejudges/3", `"done":1`)
	r.jury.Do(post, r.path+"/rejudges/3/apply", nil).Want(http.StatusOK)
	r.act("end").Want(http.StatusOK)
	r.act("finalize").Want(http.StatusOK)
	c.Admin.Do(post, contestsPath, object{"name": "Replay", "length": "1h", "public": true, "problems": []object{{"id": "subtasks"}, {"id": "sum"}}}).Want(http.StatusCreated)
	c.Admin.Do(put, contestsPath+"/2/feed", r.feeder.Get(r.path+"/feed").Want(http.StatusOK).Body).Want(http.StatusOK)
	c.ada.Do(post, contestsPath+"/2/virtual", nil).Want(http.StatusCreated)
	add(contestsPath+"/2", "/standings")
	add(r.path, "/settings /teams /standings /submissions /clarifications /prints /prints/2 /balloons /rejudges/3")
	for id := range solved {
		add(submission(id+1), ". /source")
	}
	add(submission(1), "/comments")
	add("/api/v1", "/users /users/ada/tokens /users/ada/progress /problems /problems/subtasks /problems/subtasks/tests /problems/subtasks/draft "+
		"/problems/subtasks/tests/answer?name=secret/large/1 /jobs/1 /collections/1 /audit?limit=200")

	pause(c.Server, true)
	f.waiting = c.bob.Send("sum", "python", adder, "Idempotency-Key", "kept").Want(http.StatusAccepted).Submission().ID
	f.paths = append(f.paths, submissions+fmt.Sprint("?before=", f.waiting))
	return f
}

func awaitText(t testing.TB, c *servertest.Client, path, text string) {
	t.Helper()
	servertest.Eventually(t, path+" has "+text, func() bool { return strings.Contains(string(c.Get(path).Want(http.StatusOK).Body), text) })
}
