package e2e

import (
	"net/http"
	"net/url"
	"testing"
	"time"
)

func TestAnEarlierContestTellsNothingOfItsProblemInALaterOne(t *testing.T) {
	s, _ := start(t, unlimited)
	r := newRound(t, s, nil)
	r.act("end").Want(http.StatusOK)
	s.Admin.Do(post, contestsPath, object{"name": "Final", "rules": "oi", "start": time.Now(), "length": "1h", "problems": []object{{"id": "sum"}}}).Want(http.StatusCreated)
	final := *r
	final.path, final.jury = contestsPath+"/2", s.Admin
	for _, name := range []string{"red", "jury"} {
		s.Admin.Do(put, final.path+"/members/"+name, object{"role": "team"}).Want(http.StatusNoContent)
	}
	final.try(r.red, adder)

	lacks(t, r.red.Get(r.path+"/problems").Want(http.StatusOK), "solved")
	r.red.Do(post, r.path+"/virtual", nil).Want(http.StatusCreated)
	equal(t, "a virtual try", r.send(r.red, adder).Status, http.StatusForbidden)
	equal(t, "a try by its jury", r.send(r.jury, adder).Status, http.StatusForbidden)
}

func TestATeachersProgressPageKeepsTheFreeze(t *testing.T) {
	c := newClassroom(t)
	r := newRound(t, c.Server, nil)
	c.Admin.Do(post, "/api/v1/courses/1/members", object{"names": []string{"red"}}).Want(http.StatusOK)
	r.freeze()
	r.try(r.red, adder)
	r.act("end").Want(http.StatusOK)
	const progress = "/api/v1/users/red/progress"
	c.teacher.Get(progress).Want(http.StatusOK, `"solved_count":0`, `"unsolved_count":0`)
	r.red.Get(progress).Want(http.StatusOK, `"solved_count":1`)
	r.act("thaw").Want(http.StatusOK)
	c.teacher.Get(progress).Want(http.StatusOK, `"solved_count":1`)
}

func TestAVirtualRunTakesNothingFromAContestThatGoesOn(t *testing.T) {
	s, _ := start(t, unlimited)
	r := newRound(t, s, object{"start": in(-24 * time.Hour)}) // a slip in the date
	r.red.Do(post, r.path+"/virtual", nil).Want(http.StatusCreated)
	r.change(object{"start": in(-time.Hour)})
	r.try(r.red, adder)
	r.want(r.jury, "1 red +1", "2 blue -0")
	r.act("end").Want(http.StatusOK)
	r.want(r.red, "1 red +1", "2 blue -0")
}

func TestAContestAndHomeworkDoNotShareAProblemAtOneTime(t *testing.T) {
	c := newClassroom(t)
	c.assign(paper("set", 1, object{"deadline": in(time.Hour)}))
	settings := object{"name": "Final", "start": in(48 * time.Hour), "length": "1h", "problems": []object{{"id": "set"}}}
	c.Admin.Do(post, contestsPath, settings).Want(http.StatusConflict, "homework")
	judged(c.ada, adder)

	c.reschedule(object{"deadline": time.Now()})
	c.Admin.Do(post, contestsPath, settings).Want(http.StatusCreated)
	c.teacher.Do(post, "/api/v1/assignments", paper("set", 1, object{"deadline": in(time.Hour)})).Want(http.StatusConflict, "contest")
	c.teacher.Do(patch, "/api/v1/assignments/1", object{"schedule": object{"start": in(-time.Hour), "deadline": in(time.Hour)}}).Want(http.StatusConflict, "contest")
	c.assign(paper("set", 1, object{"start": in(50 * time.Hour), "deadline": in(60 * time.Hour)}))
}

func TestAnExamHidesTheCodeOfAContestThatAPupilStaffed(t *testing.T) {
	c := newClassroom(t)
	r := newRound(t, c.Server, nil)
	r.try(r.red, adder)
	r.red.Do(post, r.path+"/prints", []byte(adder)).Want(http.StatusCreated)
	r.act("end").Want(http.StatusOK)
	c.Admin.Do(post, "/api/v1/courses/1/members", object{"names": []string{"jury", "runner"}}).Want(http.StatusOK)
	exam := paper("set", 1, object{"deadline": in(time.Hour)})
	exam["exam"], exam["hide_earlier"] = true, true
	c.assign(exam)
	for _, status := range []int{http.StatusForbidden, http.StatusOK} {
		equal(t, "the sources", r.jury.Get(r.path+"/sources").Status, status)
		equal(t, "a print", r.runner.Get(r.path+"/prints/1").Status, status)
		c.reschedule(object{"deadline": time.Now()})
	}
}

func TestARunOnTheSamplesHasTheContestsFlags(t *testing.T) {
	s, _ := start(t, unlimited)
	s.AddProblem("tool", map[string]string{
		"problem.yaml": "name: Tool\n", "problem_statement/problem.en.md": "Add.", ".timelimit": "2",
		"data/sample/1.in": "1 2\n", "data/sample/1.ans": "3\n", "data/secret/1.in": "20 22\n", "data/secret/1.ans": "42\n",
	})
	r := newRound(t, s, object{"problems": []object{{"id": "tool"}}, "languages": []object{{"id": "c", "flags": []string{"-DSUM=3"}}}})
	form := url.Values{"language": {"c"}, "code": {"#include <stdio.h>\nint main(){printf(\"%d\",SUM);}"}}
	r.red.Do(post, "/problems/tool/run?samples=1", []byte(form.Encode()), "Content-Type", "application/x-www-form-urlencoded").Want(http.StatusOK, "Sample 1", "Accepted")
}

func TestATrainingRoundTellsNoMoreThanAContestBesideIt(t *testing.T) {
	s, _ := start(t, unlimited)
	r := newRound(t, s, object{"rules": "ioi"})
	s.Admin.Do(post, contestsPath, object{"name": "Final", "rules": "oi", "length": "1h", "problems": []object{{"id": "sum"}}}).Want(http.StatusCreated)
	final := *r
	final.path, final.jury = contestsPath+"/2", s.Admin
	s.Admin.Do(put, final.path+"/members/red", object{"role": "team"}).Want(http.StatusNoContent)
	r.send(r.red, adder).Want(http.StatusAccepted)

	final.act("start").Want(http.StatusOK)
	r.send(r.red, adder).Want(http.StatusForbidden)
	r.send(r.blue, adder).Want(http.StatusAccepted)
	final.send(r.red, adder).Want(http.StatusAccepted)
	final.act("end").Want(http.StatusOK)
	r.send(r.red, adder).Want(http.StatusAccepted)
}

func TestAPupilsPasswordIsNoWayIntoAnothersContest(t *testing.T) {
	c := newClassroom(t)
	r := newRound(t, c.Server, nil)
	c.Admin.Do(post, "/api/v1/courses/1/members", object{"names": []string{"jury", "red"}}).Want(http.StatusOK)
	c.teacher.Do(post, contestsPath, object{"name": "Own", "length": "1h"}).Want(http.StatusCreated)
	for _, name := range []string{"jury", "red"} {
		c.teacher.Do(post, "/api/v1/users/"+name+"/reset-password", nil).Want(http.StatusForbidden, "unfinished contest")
		c.teacher.Do(patch, "/api/v1/users/"+name, object{"password": "known"}).Want(http.StatusForbidden, "unfinished contest")
		c.teacher.Do(put, contestsPath+"/2/members/"+name, object{"role": "team"}).Want(http.StatusNoContent)
		c.teacher.Do(post, contestsPath+"/2/passwords?name="+name, nil).Want(http.StatusForbidden, "unfinished contest")
	}
	c.Admin.Do(post, "/api/v1/users/red/reset-password", nil).Want(http.StatusOK)
	r.act("end").Want(http.StatusOK)
	c.teacher.Do(post, "/api/v1/users/jury/reset-password", nil).Want(http.StatusOK)
}

func TestAnOIContestStaysOverOnceItsResultsHaveShown(t *testing.T) {
	s, _ := start(t, unlimited)
	r := newRound(t, s, object{"rules": "oi"})
	r.act("extend", "0:10:00").Want(http.StatusOK)
	r.act("end").Want(http.StatusOK)
	r.act("extend", "0:10:00").Want(http.StatusConflict, "shown their results")
	r.jury.Do(patch, r.path+"/teams/1", object{"extra": "0:10:00"}).Want(http.StatusConflict, "shown their results")
	for field, value := range map[string]string{"length": "5:00:00", "freeze": "0:10:00"} {
		var settings object
		s.Admin.Get(r.path + "/settings").Want(http.StatusOK).Decode(&settings)
		settings[field] = value
		s.Admin.Do(put, r.path+"/settings", settings).Want(http.StatusConflict, "shown their results")
	}
	r.change(object{"name": "Renamed"})
}

func TestAContestDoesNotMoveOntoHomework(t *testing.T) {
	c := newClassroom(t)
	settings := object{"name": "Final", "start": in(time.Hour), "length": "1h", "problems": []object{{"id": "set"}}}
	c.Admin.Do(post, contestsPath, settings).Want(http.StatusCreated)
	c.assign(paper("set", 1, object{"start": in(3 * time.Hour), "deadline": in(9 * time.Hour)}))
	c.Admin.Do(post, contestsPath+"/1/actions", object{"action": "extend", "by": "0:30:00"}).Want(http.StatusOK)
	c.Admin.Do(post, contestsPath+"/1/actions", object{"action": "extend", "by": "1:00:00"}).Want(http.StatusConflict, "homework")
	settings["start"] = in(4 * time.Hour)
	c.Admin.Do(put, contestsPath+"/1/settings", settings).Want(http.StatusConflict, "homework")
}

func TestAnArchivedCourseStartsNothing(t *testing.T) {
	c := newClassroom(t)
	archive := func(archived bool) {
		c.teacher.Do(patch, "/api/v1/courses/1", object{"archived": archived}).Want(http.StatusOK)
	}
	c.assign(paper("set", 1, object{"start": in(time.Hour), "deadline": in(2 * time.Hour)}))
	var begins time.Time
	for lead := 500 * time.Millisecond; time.Now().After(begins); lead *= 2 { // until it is archived in time
		archive(false)
		begins = time.Now().Add(lead)
		c.teacher.Do(patch, "/api/v1/assignments/1", object{"schedule": object{"start": begins, "deadline": in(time.Hour)}}).Want(http.StatusOK)
		archive(true)
	}
	time.Sleep(time.Until(begins))
	c.ada.Get(problems + "/set").Want(http.StatusNotFound)
	c.ada.Get("/api/v1/assignments/1").Want(http.StatusOK, `"problems":[]`)
	archive(false)
	c.ada.Get(problems + "/set").Want(http.StatusOK)
}
