package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"gavel/judge/verdict"
	"gavel/web/servertest"
	"gavel/web/service/authoring"
)

const edited = problems + "/p1"

func testsOf(c *servertest.Client) (list authoring.TestList) {
	c.Get(edited + "/tests").Want(http.StatusOK).Decode(&list)
	return list
}

func putFile(c *servertest.Client, name, content string) servertest.Reply {
	return c.Do(post, edited+"/tests?name="+url.QueryEscape(name), []byte(content))
}

func TestAProblemFromNothingToARejudge(t *testing.T) {
	s, teacher := startSchool(t)
	pupil := s.NewUser("bob", "student")
	teacher.Do(post, "/api/v1/drafts", object{"title": "Add", "starters": object{"python": "# here"}}).Want(http.StatusCreated, `"id":"p1"`, `"published":false`)
	teacher.Do(patch, edited, object{"published": true}).Want(http.StatusConflict, "no tests")
	teacher.Send("p1", "python", adder).Want(http.StatusConflict, "no tests")

	putFile(teacher, "a#1.in", "1 2\r\n").Want(http.StatusUnprocessableEntity, "a#1 has no answer")
	teacher.Do(post, edited+"/check", object{"language": "python", "source": adder}).Want(http.StatusOK, `"kept":true`)
	putFile(teacher, "a#1.in", "1 2\r\n").Want(http.StatusOK)
	equal(t, "the answer that was made", string(teacher.Get(edited+"/tests/answer?name=a%231").Want(http.StatusOK).Body), "3\n")
	putFile(teacher, "\xff\xfe?.in", "5 5\n").Want(http.StatusOK)
	putFile(teacher, "t.zip", string(servertest.Zip(t, map[string]string{"t/2.in": "2 2", "t/2.out": "5", "t/readme": ""}))).Want(http.StatusOK, `"ignored":["t/readme"]`)
	odd := "?name=" + url.QueryEscape(testsOf(teacher).Tests[2].Name)
	teacher.Get(edited+"/tests/input"+odd).Want(http.StatusOK, "5 5")
	teacher.Do(http.MethodDelete, edited+"/tests"+odd, nil).Want(http.StatusOK)
	teacher.Do(post, edited+"/check", object{"language": "python", "source": adder}).Want(http.StatusOK, `"verdict":"WA"`, `"kept":false`)

	pupil.Get(edited).Want(http.StatusNotFound)
	teacher.Do(patch, edited, object{"published": true}).Want(http.StatusOK)
	id := pupil.Submit("p1", "python", adder)
	equal(t, "the score by a wrong test", pupil.Wait(id).Score, 50)
	teacher.Do(patch, edited+"/draft", object{"statements": []object{{"text": "Add."}}}).Want(http.StatusOK)
	equal(t, "stale after a new statement", testsOf(teacher).Stale, false)
	putFile(teacher, "2.ans", "4").Want(http.StatusOK)
	equal(t, "stale after a new answer", testsOf(teacher).Stale, true)
	teacher.Do(post, edited+"/rejudge", nil)
	servertest.Eventually(t, "the offer is gone", func() bool { return !testsOf(teacher).Stale })
	equal(t, "the verdict", pupil.Wait(id).Verdict, verdict.AC)
}

func TestEditsChangeTheJudging(t *testing.T) {
	_, teacher := startSchool(t)
	teacher.Do(post, "/api/v1/drafts", object{"title": "Third", "comparison": object{"rule": "tokens", "absolute_tolerance": 0.01}}).Want(http.StatusCreated)
	edit := func(change object) servertest.Reply { return teacher.Do(patch, edited+"/draft", change) }
	judged := func() verdict.Verdict { return teacher.Wait(teacher.Submit("p1", "python", "print(1 / 3)")).Verdict }
	edit(object{"samples": []object{{"input": "3", "output": "0.33"}}}).Want(http.StatusOK, `"version":2`)
	equal(t, "within the tolerance", judged(), verdict.AC)
	edit(object{"comparison": object{"rule": "lines"}}).Want(http.StatusOK)
	equal(t, "by lines", judged(), verdict.WA)
	edit(object{"checker": object{"language": "python", "source": "import sys\nsys.exit(open(sys.argv[2]).read()[:3] != '0.3')"}}).Want(http.StatusOK, `"version":4`)
	equal(t, "by the checker", judged(), verdict.AC)

	for want, change := range map[string]object{
		"needs a title": {"title": " "}, "time limit": {"time_limit_ms": 0}, "memory limit": {"memory_limit_kb": 1},
		"none of lines": {"comparison": object{"rule": "vibes"}}, "Starter code": {"starters": object{"cobol": "x"}},
		"last test": {"samples": []object{}}, "error": {"checker": object{"language": "c", "source": "int main( {"}},
	} {
		edit(change).Want(http.StatusUnprocessableEntity, want)
	}
	edit(object{"version": 3, "title": "Late"}).Want(http.StatusConflict)
	teacher.Do(post, "/api/v1/drafts", object{"id": "sum", "title": "Mine"}).Want(http.StatusConflict)
	equal(t, "the version", testsOf(teacher).Problem.Version, 4)
}

func TestSavingAnUnchangedDraftChangesNothing(t *testing.T) {
	s, _ := start(t, unlimited)
	s.AddProblem("p1", map[string]string{
		"problem.yaml": "name: Sum\nvalidator_flags: float_tolerance 1e-4\n", "problem_statement/problem.en.tex": `\problemname{Sum} Add.`, ".timelimit": "2",
		"data/sample/1.in": "1 2", "data/sample/1.ans": "3\r\n\r\n", "data/secret/1.in": "2 2\n", "data/secret/1.ans": "4\n",
	})
	draft := s.Admin.Get(edited + "/draft").Want(http.StatusOK).Body
	s.Admin.Do(patch, edited+"/draft", draft).Want(http.StatusOK, `"version":1`)
	putFile(s.Admin, "1.ans", "5").Want(http.StatusUnprocessableEntity, "may mean")
	putFile(s.Admin, "t.zip", string(servertest.Zip(t, map[string]string{"secret/1.ans": "5"}))).Want(http.StatusOK)
	putFile(s.Admin, "t.zip", string(servertest.Zip(t, sumTests))).Want(http.StatusUnprocessableEntity, "may mean")
	equal(t, "the tests", fmt.Sprint(testsOf(s.Admin).Total), "2")
}
