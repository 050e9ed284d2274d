package e2e

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"gavel/web/servertest"
	"gavel/web/service/contests"
)

func TestNobodySeesThroughTheFreeze(t *testing.T) {
	s, ada := start(t, unlimited)
	r := newRound(t, s, nil)
	r.try(r.red, misadder)
	r.freeze()
	r.jury.Do(patch, r.path+"/problems/A", object{"held": true}).Want(http.StatusNoContent)
	r.send(r.red, garbage).Want(http.StatusAccepted)
	right := r.send(r.red, adder).Want(http.StatusAccepted).Submission().ID
	r.send(r.blue, adder).Want(http.StatusAccepted)
	r.send(r.blue, misadder).Want(http.StatusAccepted)
	r.want(r.jury, "1 blue -0??", "1 red -1??")
	s.Admin.Get("/metrics").Want(http.StatusOK, `gavel_requests_total{class="critical",event="completed",operation="submit"}`)

	outside := func() (seen string) {
		for _, c := range []*servertest.Client{s.Anonymous(), ada, r.runner, r.blue} {
			r.want(c, "1 blue -0??", "1 red -1??")
			seen += string(c.Get(r.path + "/standings").Body)
			c.Get(r.path + "/ceremony").Want(http.StatusForbidden)
		}
		var news contests.ContestNews
		r.runner.Get(r.path + "/news").Want(http.StatusOK).Decode(&news)
		return fmt.Sprint(seen, news.Version, string(r.runner.Get(r.path+"/balloons").Want(http.StatusOK, `"total":0`).Body))
	}
	pause(s, true)
	r.jury.Do(patch, r.path+"/problems/A", object{"held": false}).Want(http.StatusNoContent)
	before := outside()
	pause(s, false)
	r.settle()
	equal(t, "what outsiders see after judging", outside(), before)
	r.want(r.jury, "1 blue +1", "2 red +2")
	r.want(r.feeder, "1 blue +1", "2 red +2")
	r.red.Get(submission(right)).Want(http.StatusOK, `"verdict":"AC"`)
	r.blue.Get(submission(right)).Want(http.StatusNotFound)
	r.blue.Get(r.path + "/feed").Want(http.StatusForbidden)

	// Neither more time, nor the end, nor a crash lifts it.
	r.act("extend", "10:00:00").Want(http.StatusOK)
	r.act("thaw").Want(http.StatusConflict)
	outside()
	r.act("end").Want(http.StatusOK)
	s.Kill()
	s.Start()
	outside()
	r.jury.Get(r.path+"/ceremony").Want(http.StatusOK, "gold-medal", `"unjudged":0`)
	r.act("thaw").Want(http.StatusOK)
	r.want(s.Anonymous(), "1 blue +1", "2 red +2")

	feed := r.feeder.Get(r.path + "/feed").Want(http.StatusOK).Body
	command := s.Command("standings", "-")
	command.Stdin = bytes.NewReader(feed)
	printed, err := command.Output()
	check(t, err)
	equal(t, "gavel standings", string(printed), "team_id\trank\tsolved\tpenalty\n2\t1\t1\t60\n1\t2\t1\t80\n")
	sources := r.jury.Get(r.path + "/sources").Want(http.StatusOK).Body
	archive, err := zip.NewReader(bytes.NewReader(sources), int64(len(sources)))
	check(t, err)
	equal(t, "sources", fmt.Sprint(len(archive.File), " ", archive.File[2].Name), "5 1/A/3-AC/3.py")

	// Another contest replays that feed, and ada runs against it.
	var replay contests.Contest
	s.Admin.Do(post, contestsPath, object{"name": "Replay", "length": "1h", "public": true, "problems": []object{{"id": "sum"}}}).Want(http.StatusCreated).Decode(&replay)
	r.path, r.jury = fmt.Sprint(contestsPath, "/", replay.ID), s.Admin
	s.Admin.Do(put, r.path+"/feed", feed[:100]).Want(http.StatusUnprocessableEntity, "line 1")
	s.Admin.Do(put, r.path+"/feed", feed).Want(http.StatusOK)
	r.send(ada, adder).Want(http.StatusForbidden, "virtual")
	ada.Do(post, r.path+"/virtual", nil).Want(http.StatusCreated, `"virtual":true`)
	ada.Do(post, r.path+"/virtual", nil).Want(http.StatusConflict)
	r.try(ada, adder)
	r.want(ada, "1 ada +1", "2 blue -0", "2 red -0")
	r.want(s.Anonymous(), "1 blue +1", "2 red +2")
}

func TestTheClockDecidesByArrival(t *testing.T) {
	s, _ := start(t, unlimited)
	r := newRound(t, s, object{"start": "2199-03-01T09:00:00+08:00"})
	equal(t, "start", r.clock(r.red).Start.UTC().String(), "2199-03-01 01:00:00 +0000 UTC")
	r.send(r.red, adder).Want(http.StatusForbidden, "not started")
	r.act("start").Want(http.StatusOK)
	r.act("pause").Want(http.StatusOK)
	left := r.clock(r.red).RemainingMS
	r.send(r.red, adder).Want(http.StatusConflict, "paused")
	equal(t, "time left in a pause", r.clock(r.red).RemainingMS, left)
	r.act("resume").Want(http.StatusOK)
	r.act("extend", "-5:00:00").Want(http.StatusUnprocessableEntity)

	pause(s, true)
	inTime := r.send(r.red, adder, "Idempotency-Key", "k").Want(http.StatusAccepted).Submission().ID
	r.jury.Do(patch, r.path+"/teams/2", object{"extra": "0:30:00"}).Want(http.StatusNoContent)
	r.act("end").Want(http.StatusOK)
	r.send(r.red, adder).Want(http.StatusConflict, "too late")
	equal(t, "a repeat after the end", r.send(r.red, adder, "Idempotency-Key", "k").Want(http.StatusAccepted).Submission().ID, inTime)
	r.red.Send("sum", "python", adder).Want(http.StatusForbidden)
	r.send(r.blue, misadder).Want(http.StatusAccepted)
	r.act("finalize").Want(http.StatusConflict)
	pause(s, false)
	r.settle()
	r.want(r.red, "1 red +1", "2 blue -1")

	r.jury.Do(patch, fmt.Sprint(r.path, "/submissions/", inTime), object{"ignored": true}).Want(http.StatusNoContent)
	r.want(r.red, "1 blue -1", "1 red -0")
	r.jury.Do(patch, fmt.Sprint(r.path, "/submissions/", inTime), object{"ignored": false}).Want(http.StatusNoContent)
	r.jury.Do(patch, r.path+"/teams/2", object{"disqualified": true}).Want(http.StatusNoContent)
	r.want(r.red, "1 red +1")
	r.send(r.blue, adder).Want(http.StatusForbidden, "disqualified")
	r.jury.Do(patch, r.path+"/teams/2", object{"extra": "0"}).Want(http.StatusConflict, "void")
	r.act("end").Want(http.StatusOK)
	r.act("finalize").Want(http.StatusOK)
	r.jury.Do(post, r.path+"/rejudges", object{}).Want(http.StatusConflict, "finalized")
	r.red.Wait(r.red.Submit("sum", "python", misadder))
	r.want(r.red, "1 red +1")
}

func TestProblemsAndEarlierCodeAreOutOfReach(t *testing.T) {
	s, ada := start(t, unlimited)
	s.AddProblem("warmup", map[string]string{"1.in": "1 1\n", "1.out": "2\n"})
	r := newRound(t, s, object{"start": nil, "lockdown": true, "languages": []object{{"id": "python", "time_factor": 3}, {"id": "c", "flags": []string{"-DSECOND=b"}}}})
	earlier := r.red.Submit("warmup", "python", adder)
	for _, c := range []*servertest.Client{r.red, ada, r.runner, r.feeder} {
		c.Get(problems + "/sum").Want(http.StatusNotFound)
		c.Get("/problems/sum").Want(http.StatusNotFound)
		c.Get(r.path + "/problems/A").Want(http.StatusForbidden)
		c.Send("sum", "python", adder).Want(http.StatusNotFound)
		c.Do(post, "/api/v1/runs", object{"problem": "sum", "language": "python", "source": adder}).Want(http.StatusNotFound)
		for _, path := range []string{problems, r.path, r.path + "/standings"} {
			lacks(t, c.Get(path).Want(http.StatusOK), `"sum"`)
		}
	}
	r.red.Get(r.path+"/languages").Want(http.StatusOK, `"version":"Python 3.`, "-DSECOND=b main.c", `"time_factor":3`)

	// The practice round has the same teams.
	var practice contests.Contest
	s.Admin.Do(post, contestsPath, object{"name": "Practice", "practice_for": 1, "start": time.Now(), "length": "1h", "problems": []object{{"id": "warmup"}}}).
		Want(http.StatusCreated).Decode(&practice)
	warmUp := *r
	warmUp.path = fmt.Sprint(contestsPath, "/", practice.ID)
	practised := warmUp.try(r.blue, adder)
	warmUp.want(r.red, "1 blue +1", "2 red -0")
	var printed contests.Print
	r.blue.Do(post, warmUp.path+"/prints", []byte(adder)).Want(http.StatusCreated).Decode(&printed)
	warmUp.act("end").Want(http.StatusOK)

	r.act("start").Want(http.StatusOK)
	r.red.Get(r.path+"/problems/a").Want(http.StatusOK, `"languages":["c","python"]`)
	r.red.Get(problems + "/warmup").Want(http.StatusNotFound)
	r.red.Get(submission(earlier) + "/source").Want(http.StatusNotFound)
	r.blue.Get(submission(practised) + "/source").Want(http.StatusNotFound)
	r.blue.Get(fmt.Sprint(warmUp.path, "/prints/", printed.ID)).Want(http.StatusForbidden)
	ada.Get(problems + "/sum").Want(http.StatusNotFound)
	r.red.Send("sum", "python", adder).Want(http.StatusForbidden)
	r.red.Do(post, r.path+"/submissions", object{"problem": "A", "language": "bash", "source": "echo 3"}).Want(http.StatusUnprocessableEntity, "python, c")
	const flagged = "#include <stdio.h>\nint main(){int a,b;scanf(\"%d%d\",&a,&b);printf(\"%d\",a+SECOND);}"
	r.red.Do(post, "/api/v1/runs", object{"problem": "sum", "language": "c", "source": flagged, "input": "4 5"}).Want(http.StatusOK, `"stdout":"9"`)
	r.red.Do(post, r.path+"/submissions", object{"problem": "A", "filename": "a.c", "source": flagged}).Want(http.StatusAccepted)
	slow := r.try(r.blue, "import time\nwhile time.process_time() < 1.2: pass\n"+misadder)
	r.jury.Get(submission(slow)).Want(http.StatusOK, `"verdict":"WA"`)
	r.want(r.red, "1 red +1", "2 blue -1")

	// Judging stopped at the first failure, and the team is told only the verdict.
	equal(t, "tests run", len(r.jury.Wait(slow).Tests), 1)
	for _, path := range []string{submission(slow) + "?seen=0", submissions, r.path + "/submissions"} {
		reply := r.blue.Get(path).Want(http.StatusOK, `"verdict":"WA"`)
		lacks(t, reply, `"tests"`, "test_count", `"time_ms":1`, `"detail"`)
	}
	r.jury.Get(fmt.Sprint(r.path, "/submissions/", slow, "/output")).Want(http.StatusOK, `"answer":{"text":"3\n"`, `"output":{"text":"0\n"`, `"line":1`)

	s.Admin.Do(put, r.path+"/members/red", object{"address": "10.0.0.17"}).Want(http.StatusNoContent)
	r.red.Get(r.path).Want(http.StatusForbidden, "its own seat")
	s.Admin.Do(put, r.path+"/members/red", object{"address": "127.0.0.1"}).Want(http.StatusNoContent)
	r.act("end").Want(http.StatusOK)
	r.red.Get(submission(earlier) + "/source").Want(http.StatusOK)

	// A later contest takes the problem back, also from this one's teams and jury.
	s.Admin.Do(post, contestsPath, object{"name": "Again", "length": "1h", "problems": []object{{"id": "sum"}}}).Want(http.StatusCreated)
	r.red.Get(problems + "/sum").Want(http.StatusNotFound)
	r.jury.Get(problems + "/sum").Want(http.StatusNotFound)
}

func TestARejudgeIsPreviewedAndAppliedAtOnce(t *testing.T) {
	s, _ := start(t, unlimited)
	r := newRound(t, s, nil)
	r.try(r.red, adder)
	r.try(r.blue, misadder)
	r.try(r.blue, misadder)
	var balloons contests.BalloonList
	r.runner.Get(r.path+"/balloons").Want(http.StatusOK, `"waiting":1`, `"first":true`).Decode(&balloons)
	r.runner.Do(patch, fmt.Sprint(r.path, "/balloons/", balloons.Balloons[0].ID), object{"done": true}).Want(http.StatusNoContent)
	r.runner.Get(r.path+"/balloons").Want(http.StatusOK, `"waiting":0`, `"total":1`)

	s.AddProblem("sum", map[string]string{"1.in": "1 2\n", "1.out": "0\n"})
	s.Admin.Do(post, problems+"/sum/rejudge", nil).Want(http.StatusConflict, "preview")
	begin := func(selection object) string {
		var rejudge contests.ContestRejudge
		r.jury.Do(post, r.path+"/rejudges", selection).Want(http.StatusAccepted).Decode(&rejudge)
		return fmt.Sprint(r.path, "/rejudges/", rejudge.ID)
	}
	ready := func(path string) (view contests.ContestRejudge) {
		servertest.Eventually(t, "the rejudge is ready", func() bool {
			r.jury.Get(path).Want(http.StatusOK).Decode(&view)
			return view.Status == contests.RejudgeReady
		})
		return view
	}
	dropped := begin(object{"verdict": "AC"})
	equal(t, "selected", ready(dropped).Total, 1)
	r.jury.Do(post, r.path+"/rejudges", object{}).Want(http.StatusConflict)
	r.jury.Do(post, dropped+"/cancel", nil).Want(http.StatusOK)
	r.jury.Do(post, dropped+"/apply", nil).Want(http.StatusConflict)

	pause(s, true)
	rejudge := begin(object{"problem": "A", "reason": "wrong answers"})
	s.Kill()
	s.Start()
	pause(s, false)
	preview := ready(rejudge)
	equal(t, "preview", fmt.Sprint(len(preview.Changes), preview.Changes[0].Verdict, preview.Changes[0].NewVerdict, preview.Moves), "3ACWA[{{1 red  false} 1 2} {{2 blue  false} 2 1}]")
	r.want(r.red, "1 red +1", "2 blue -2")
	r.red.Get(submission(1)).Want(http.StatusOK, `"verdict":"AC"`)

	r.jury.Do(post, rejudge+"/apply", nil).Want(http.StatusOK, `"status":"applied"`, `"verdict":"AC","new_verdict":"WA"`)
	r.want(r.red, "1 blue +1", "2 red -1")
	equal(t, "red's accepted submissions", len(listed(r.red, "?verdict=AC")), 0)
	live := r.standings(r.red)
	s.Stop()
	s.Start()
	afresh := r.standings(r.red)
	equal(t, "after a restart", fmt.Sprint(afresh.Rows, afresh.Problems), fmt.Sprint(live.Rows, live.Problems))

	// The problem's own rejudge changes practice, and leaves the contest as it ended.
	r.act("end").Want(http.StatusOK)
	r.red.Wait(r.red.Submit("sum", "python", adder))
	s.AddProblem("sum", sumTests)
	s.Admin.Do(post, problems+"/sum/rejudge", nil).Want(http.StatusAccepted)
	servertest.Eventually(t, "the job is done", func() bool { return bytes.Contains(s.Admin.Get("/api/v1/jobs/1").Body, []byte(`"status":"done"`)) })
	s.Admin.Get("/api/v1/jobs/1/changes").Want(http.StatusOK, `"total":1`, `"before":{"verdict":"WA"`, `"after":{"verdict":"AC"`)
	r.red.Get(submission(1)).Want(http.StatusOK, `"verdict":"WA"`)
}

func TestScoredContests(t *testing.T) {
	s, _ := start(t, unlimited)
	s.AddProblem("parts", map[string]string{
		"1.in": "1 2\n", "1.out": "3\n", "2.in": "20 22\n", "2.out": "42\n",
		"config.yaml": "subtasks:\n- {score: 30, type: min, cases: [{input: 1.in, output: 1.out}]}\n- {score: 70, type: min, cases: [{input: 2.in, output: 2.out}]}\n",
	})
	r := newRound(t, s, object{"rules": "oi", "problems": []object{{"id": "parts"}}})
	r.try(r.red, "print(42)")
	last := r.try(r.red, "print(3)")
	r.try(r.blue, adder)
	r.try(r.blue, garbage)
	for _, path := range []string{submission(last), submissions, r.path + "/submissions", r.path + "/problems", problems} {
		for _, team := range []*servertest.Client{r.red, r.blue} {
			lacks(t, team.Get(path), "verdict", `"score"`, "solved", "SyntaxError")
		}
	}
	r.blue.Get(r.path+"/submissions?verdict=AC").Want(http.StatusOK, `"total":0`)
	equal(t, "listed by verdict", len(listed(r.blue, "?verdict=AC")), 0)
	r.red.Get(r.path + "/standings").Want(http.StatusForbidden)
	r.runner.Get(r.path+"/balloons").Want(http.StatusOK, `"total":0`)
	r.act("end").Want(http.StatusOK)
	r.want(r.red, "1 red -2 30", "2 blue -2 0")
	r.red.Get(submission(last)).Want(http.StatusOK, `"score":30`)

	r.change(object{"rules": "ioi"})
	r.want(r.red, "1 blue +2 100", "1 red -2 100")
	r.change(object{"best_submission": true})
	r.want(r.red, "1 blue +2 100", "2 red -2 70")
}

func TestMessagesArriveByThemselves(t *testing.T) {
	s, ada := start(t, unlimited)
	r := newRound(t, s, nil)
	var news contests.ContestNews
	r.blue.Get(r.path + "/news").Want(http.StatusOK).Decode(&news)
	waiting := func(path string, seen uint64) <-chan []byte {
		body := make(chan []byte, 1)
		go func() {
			reply, _ := r.blue.Try(http.MethodGet, fmt.Sprint(r.path, path, "?seen=", seen), nil)
			body <- reply.Body
		}()
		return body
	}
	heard, moved := waiting("/news", news.Version), waiting("/standings/next", r.standings(r.blue).Version)

	var question contests.Clarification
	r.red.Do(post, r.path+"/clarifications", object{"problem": "A", "text": "Is N even?"}).Want(http.StatusCreated).Decode(&question)
	r.jury.Get(r.path+"/news").Want(http.StatusOK, `"unanswered":1`)
	r.jury.Do(post, r.path+"/clarifications", object{"text": "Lunch is late."}).Want(http.StatusCreated)
	equal(t, "the announcement arrives", bytes.Contains(<-heard, []byte("Lunch is late.")), true)
	answers := fmt.Sprint(r.path, "/clarifications/", question.ID, "/answers")
	r.jury.Do(post, answers, object{"text": "No comment."}).Want(http.StatusCreated)
	r.red.Get(r.path+"/clarifications").Want(http.StatusOK, "No comment.")
	lacks(t, r.blue.Get(r.path+"/clarifications").Want(http.StatusOK, "Lunch"), "even")
	r.jury.Do(post, answers, object{"text": "Yes.", "everyone": true}).Want(http.StatusCreated)
	lacks(t, r.blue.Get(r.path+"/clarifications").Want(http.StatusOK, "Is N even?", "Yes."), "No comment.", `"red"`)
	lacks(t, ada.Get(r.path+"/clarifications"), "even")
	lacks(t, s.Anonymous().Get(r.path+"/news"), "Yes.")
	r.red.Do(post, r.path+"/clarifications", object{"text": strings.Repeat("?", 2001)}).Want(http.StatusUnprocessableEntity)

	r.send(r.red, adder).Want(http.StatusAccepted)
	equal(t, "the standings move", bytes.Contains(<-moved, []byte(`"rows"`)), true)

	var job contests.Print
	r.red.Do(post, r.path+"/prints?name=a.cpp", []byte("// \xd6\xd0\n")).Want(http.StatusCreated).Decode(&job)
	r.red.Do(post, r.path+"/prints", []byte("\x7fELF\x00")).Want(http.StatusUnprocessableEntity)
	paper := fmt.Sprint(r.path, "/prints/", job.ID)
	r.blue.Get(paper).Want(http.StatusNotFound)
	r.runner.Get(paper).Want(http.StatusOK, "// \xd6\xd0\n")
	r.runner.Do(patch, paper, object{"done": true}).Want(http.StatusNoContent)
	r.red.Get(r.path+"/prints").Want(http.StatusOK, `"done":true`)
}

func TestTeamsDownloadSamplesAndAttachmentsFromTheStart(t *testing.T) {
	s, ada := start(t, unlimited)
	s.AddProblem("tool", map[string]string{
		"problem.yaml": "name: Tool\n", "problem_statement/problem.en.md": "Add.", ".timelimit": "2", "attachments/tester.py": "# a testing tool\n",
		"data/sample/1.in": "1 2\n", "data/sample/1.ans": "3\n", "data/secret/1.in": "20 22\n", "data/secret/1.ans": "42\n",
	})
	r := newRound(t, s, object{"start": nil, "lockdown": true, "problems": []object{{"id": "tool"}}})
	files := map[string]string{"1.in": "1 2\n", "tester.py": "# a testing tool\n"}
	address := func(name string) string { return "/problems/tool/files/" + hashOf(files[name]) + "/" + name }
	for name := range files {
		r.red.Get(address(name)).Want(http.StatusNotFound)
	}
	r.act("start").Want(http.StatusOK)
	for name, content := range files {
		r.red.Get("/contests/1/problems/A").Want(http.StatusOK, address(name))
		r.red.Get(address(name)).Want(http.StatusOK, content)
		ada.Get(address(name)).Want(http.StatusNotFound)
	}
}
