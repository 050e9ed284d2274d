package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"gavel/web/route"
	"gavel/web/servertest"
)

const (
	put    = http.MethodPut
	remove = http.MethodDelete

	// halfRight passes one of the two tests of sumTests.
	halfRight = "print(3)"
)

// classroom has the course 1, with a teacher and the pupils ada and bob, and the teacher's hidden problem "set".
type classroom struct {
	*servertest.Server
	teacher, ada, bob *servertest.Client
}

func newClassroom(t *testing.T) classroom {
	t.Helper()
	s, ada := start(t, unlimited)
	return classroomOn(t, s, ada)
}

func classroomOn(t *testing.T, s *servertest.Server, ada *servertest.Client) classroom {
	t.Helper()
	c := classroom{s, s.NewUser("teacher", "teacher"), ada, s.NewUser("bob", "student")}
	c.teacher.Do(post, problems+"?problem=set", servertest.Zip(t, sumTests)).Want(http.StatusCreated)
	c.teacher.Do(post, "/api/v1/courses", object{"name": "7A", "zone": "Asia/Shanghai"}).Want(http.StatusCreated)
	s.Admin.Do(post, "/api/v1/courses/1/members", object{"names": []string{"ada", "bob"}}).Want(http.StatusOK)
	return c
}

func (c classroom) assign(body object) {
	c.teacher.Do(post, "/api/v1/assignments", body).Want(http.StatusCreated)
}

func (c classroom) reschedule(dates object) {
	dates["start"] = in(-100 * time.Hour)
	c.teacher.Do(patch, "/api/v1/assignments/1", object{"schedule": dates}).Want(http.StatusOK)
}

func handIn(pupil *servertest.Client, source string, headers ...string) servertest.Reply {
	return pupil.Do(post, "/api/v1/assignments/1/submissions", object{"problem": "set", "language": "python", "source": source}, headers...)
}

func judged(pupil *servertest.Client, source string) uint64 {
	return pupil.Wait(handIn(pupil, source).Want(http.StatusAccepted).Submission().ID).ID
}

// wantMarks holds the export of the first assignment to rows.
func (c classroom) wantMarks(t *testing.T, rows ...string) {
	t.Helper()
	text := string(c.teacher.Get("/api/v1/assignments/1/gradebook/export?format=csv").Want(http.StatusOK).Body)
	equal(t, "the marks", strings.Join(strings.Split(strings.TrimSpace(text), "\r\n")[1:], " "), strings.Join(rows, " "))
}

// signIn posts the sign-in form from the browser with a device cookie.
func signIn(s *servertest.Server, name, password, device string) servertest.Reply {
	return s.Anonymous().Do(post, "/sign-in", []byte(url.Values{"name": {name}, "password": {password}}.Encode()),
		"Content-Type", "application/x-www-form-urlencoded", "Cookie", route.DeviceCookie+"="+device)
}

func cookiesOf(reply servertest.Reply) (cookies []string) {
	for _, cookie := range (&http.Response{Header: reply.Header}).Cookies() {
		cookies = append(cookies, cookie.Name+"="+cookie.Value)
	}
	return cookies
}

// browse reads /api/v1/me with the session that a reply has set.
func browse(s *servertest.Server, signedIn servertest.Reply) servertest.Reply {
	return s.Anonymous().Get("/api/v1/me", "Cookie", strings.Join(cookiesOf(signedIn), "; "))
}

func TestHomeworkIsMarked(t *testing.T) {
	c := newClassroom(t)
	c.assign(paper("set", 1, object{"start": in(time.Hour), "deadline": in(2 * time.Hour)}))
	c.ada.Get(problems + "/set").Want(http.StatusNotFound)
	c.ada.Get("/api/v1/assignments/1").Want(http.StatusOK, `"problems":[]`, "+08:00")
	handIn(c.ada, adder).Want(http.StatusConflict, "starts at")

	c.reschedule(object{"deadline": in(2 * time.Hour)})
	judged(c.ada, halfRight)
	judged(c.ada, "print(0)")
	c.wantMarks(t, "ada,,50,50", "bob,,,0")
	c.bob.Wait(c.bob.Submit("set", "python", halfRight)) // not through the homework's own route
	judged(c.ada, "print(1)")
	c.teacher.Get("/api/v1/assignments/1/gradebook").Want(http.StatusOK, `"stuck":[{"name":"ada","problem":"set"`, `"tried":2,"solved":0,"stuck":1,"average":50`)

	deadline := time.Now()
	c.reschedule(object{"deadline": deadline, "late_until": in(time.Hour), "late_penalty": 20})
	late := handIn(c.ada, adder, "Idempotency-Key", "k").Want(http.StatusAccepted).Submission().ID
	c.ada.Wait(late)
	c.wantMarks(t, "ada,,80,80", "bob,,50,50")
	c.teacher.Do(put, "/api/v1/assignments/1/pupils/ada/extension", object{"deadline": in(time.Hour)}).Want(http.StatusNoContent)
	c.teacher.Do(put, "/api/v1/assignments/1/pupils/bob/overrides/set", object{"score": 101}).Want(http.StatusUnprocessableEntity)
	c.teacher.Do(put, "/api/v1/assignments/1/pupils/bob/overrides/set", object{"score": 62.5}).Want(http.StatusNoContent)
	c.Kill()
	c.Start()
	c.wantMarks(t, "ada,,100,100", "bob,,62.5,62.5")
	c.teacher.Get("/api/v1/courses/1/gradebook/export?format=csv&language=zh").Want(http.StatusOK, "账号,姓名,Week 1 (100),总分", "bob,,62.5,62.5")
	c.teacher.Do(remove, "/api/v1/assignments/1/pupils/ada/extension", nil).Want(http.StatusNoContent)

	c.reschedule(object{"deadline": deadline})
	handIn(c.bob, adder).Want(http.StatusConflict, "closed at")
	equal(t, "a repeat after the end", handIn(c.ada, adder, "Idempotency-Key", "k").Submission().ID, late)
	c.teacher.Do(remove, "/api/v1/assignments/1", nil).Want(http.StatusConflict)
	equal(t, "the teacher's list", len(listed(c.teacher, "")), 5)
	equal(t, "a pupil's list of the homework", len(listed(c.bob, "?event=assignment:1")), 1)
	c.ada.Get("/api/v1/users/ada/progress").Want(http.StatusOK, `"solved_count":1`)
}

func TestArrivalCountsAndRejudgingRemarks(t *testing.T) {
	c := newClassroom(t)
	c.assign(paper("set", 1, object{"deadline": in(30 * time.Minute)}))
	pause(c.Server, true)
	id := handIn(c.ada, adder).Want(http.StatusAccepted).Submission().ID
	c.reschedule(object{"deadline": time.Now()})
	var book struct{ Version uint64 }
	c.teacher.Get("/api/v1/assignments/1/gradebook").Want(http.StatusOK, `"pending":1`).Decode(&book)
	time.AfterFunc(100*time.Millisecond, func() { _, _ = c.Admin.Try(put, "/api/v1/admission", object{"paused": false}) })
	c.teacher.Get(fmt.Sprint("/api/v1/assignments/1/gradebook?seen=", book.Version)).Want(http.StatusOK, `"verdict":"AC"`)
	c.ada.Wait(id)
	c.wantMarks(t, "ada,,100,100", "bob,,,0")
	c.Admin.Get("/metrics").Want(http.StatusOK, `class="critical",operation="submit"`)

	c.teacher.Do(post, problems+"?problem=set", servertest.Zip(t, map[string]string{"1.in": "1 2\n", "1.out": "3\n", "2.in": "2 2\n", "2.out": "5\n"})).Want(http.StatusCreated)
	c.teacher.Do(post, problems+"/set/rejudge", nil).Want(http.StatusAccepted)
	servertest.Eventually(t, "it is rejudged", func() bool { return c.ada.Wait(id).Version == 2 })
	c.wantMarks(t, "ada,,50,50", "bob,,,0")
}

func TestABodyThatEndsAfterTheDeadlineIsLate(t *testing.T) {
	c := newClassroom(t)
	c.assign(paper("set", 1, object{"deadline": in(time.Hour)}))
	conn, err := net.Dial("tcp", strings.TrimPrefix(c.URL, "http://"))
	check(t, err)
	const body = `{"problem": "set", "language": "python", "source": "print(3)"}`
	_, err = fmt.Fprintf(conn, "POST /api/v1/assignments/1/submissions HTTP/1.1\r\nHost: gavel\r\nAuthorization: %s\r\nContent-Length: %d\r\n\r\n%s",
		c.ada.Authorization, len(body), body[:len(body)-1])
	check(t, err)
	c.ada.Get("/api/v1/me").Want(http.StatusOK)
	c.reschedule(object{"deadline": time.Now()})
	_, err = fmt.Fprint(conn, "}")
	check(t, err)
	status, err := bufio.NewReader(conn).ReadString('\r')
	check(t, errors.Join(err, conn.Close()))
	equal(t, "the status", status, "HTTP/1.1 409 Conflict\r")
}

func TestExamHidesEarlierCodeAndAllowsOneBrowser(t *testing.T) {
	c := newClassroom(t)
	earlier := c.ada.Submit("sum", "python", adder)
	var run struct{ Token string }
	c.ada.Do(post, "/judge0/submissions", object{"language_id": 71, "source_code": adder}).Want(http.StatusCreated).Decode(&run)
	exam := paper("set", 1, object{"deadline": in(time.Hour)})
	exam["exam"], exam["hide_earlier"] = true, true
	c.assign(exam)
	for _, path := range []string{submission(earlier), submission(earlier) + "/source", problems + "/sum"} {
		c.ada.Get(path).Want(http.StatusNotFound)
	}
	for _, path := range []string{"", "/" + run.Token, "/batch?tokens=" + run.Token} {
		c.ada.Get("/judge0/submissions" + path).Want(http.StatusForbidden)
	}
	id := judged(c.ada, adder)
	if seen := listed(c.ada, ""); len(seen) != 1 || seen[0].ID != id {
		t.Errorf("the list during the exam: %v", seen)
	}

	c.teacher.Do(patch, "/api/v1/users/ada", object{"password": "secret"}).Want(http.StatusOK)
	home := signIn(c.Server, "ada", "secret", "home")
	delete(exam, "classes")
	exam["one_sign_in"] = true
	c.teacher.Do(patch, "/api/v1/assignments/1", object{"paper": exam}).Want(http.StatusOK)
	first := signIn(c.Server, "ada", "secret", "first")
	browse(c.Server, first).Want(http.StatusOK)
	browse(c.Server, home).Want(http.StatusUnauthorized)
	signIn(c.Server, "ada", "secret", "second").Want(http.StatusForbidden, "another computer")
	c.ada.Get("/api/v1/me").Want(http.StatusForbidden, "one browser")
	c.WithPassword("ada", "secret").Get("/api/v1/me").Want(http.StatusForbidden)
	browse(c.Server, signIn(c.Server, "ada", "secret", "first")).Want(http.StatusOK) // as after a crash

	c.teacher.Do(remove, "/api/v1/assignments/1/pupils/ada/seat", nil).Want(http.StatusNoContent)
	browse(c.Server, first).Want(http.StatusUnauthorized)
	browse(c.Server, signIn(c.Server, "ada", "secret", "second")).Want(http.StatusOK)
	c.reschedule(object{"deadline": time.Now()})
	c.ada.Get(submission(earlier)).Want(http.StatusOK)
}

func TestHomeworkGoesToSeveralClassesAndToNextTerm(t *testing.T) {
	c := newClassroom(t)
	c.teacher.Do(post, "/api/v1/courses", object{"name": "7B", "zone": "Mars/Olympus"}).Want(http.StatusUnprocessableEntity, "time zone")
	c.teacher.Do(post, "/api/v1/courses", object{"name": "7B", "zone": "Europe/Berlin"}).Want(http.StatusCreated)
	homework := paper("set", 1, object{})
	homework["classes"] = []object{{"course": 1, "deadline": "2100-01-10T12:00:00Z"}, {"course": 2, "deadline": "2000-01-11T12:00:00Z"}}
	c.teacher.Do(post, "/api/v1/assignments", homework).Want(http.StatusUnprocessableEntity)
	c.teacher.Get("/api/v1/assignments").Want(http.StatusOK, `"total":0`)
	homework["classes"] = []object{{"course": 1, "deadline": "2100-01-10T12:00:00Z"}, {"course": 2, "deadline": "2100-01-11T12:00:00Z"}}
	c.assign(homework)
	c.teacher.Do(patch, "/api/v1/assignments/1", object{"all_classes": true, "paper": object{"title": "Sums", "problems": []object{{"id": "set"}}}}).
		Want(http.StatusOK, "2100-01-10T20:00:00+08:00", `"classes":2`)
	c.teacher.Get("/api/v1/assignments/2").Want(http.StatusOK, "Sums", "2100-01-11T13:00:00+01:00")

	c.teacher.Do(post, "/api/v1/courses", object{"name": "8B", "copy_of": 2, "shift_days": 140}).Want(http.StatusCreated, `"members":0`)
	c.teacher.Get("/api/v1/assignments?course=3").Want(http.StatusOK, "Sums", "2100-05-31T13:00:00+02:00")

	c.teacher.Do(patch, "/api/v1/courses/1", object{"archived": true}).Want(http.StatusOK)
	handIn(c.ada, adder).Want(http.StatusConflict, "archived")
	c.ada.Get("/api/v1/courses").Want(http.StatusOK, `"total":0`)
	c.ada.Get("/api/v1/courses?archived=true").Want(http.StatusOK, "7A")
	c.teacher.Do(post, "/api/v1/courses/3/members", object{"from_course": 1}).Want(http.StatusOK, `"members":2`)
}

func TestRegistrationNeedsAJoinCode(t *testing.T) {
	c := newClassroom(t)
	register := func(name, code string) servertest.Reply {
		return c.Anonymous().Do(post, "/api/v1/registrations", object{"code": code, "name": name, "display_name": "王芳", "password": "secret"})
	}
	register("wang", "").Want(http.StatusUnprocessableEntity)
	var course struct {
		Code string `json:"join_code"`
	}
	c.teacher.Do(patch, "/api/v1/courses/1", object{"joinable": true}).Want(http.StatusOK).Decode(&course)
	browse(c.Server, register("wang", " "+strings.ToLower(course.Code))).Want(http.StatusOK, "王芳", "student")
	register("ADA", course.Code).Want(http.StatusConflict)

	stranger := c.NewUser("eve", "student")
	c.teacher.Do(post, "/api/v1/courses/1/members", object{"names": []string{"eve"}}).Want(http.StatusUnprocessableEntity, "no pupil of yours")
	stranger.Do(post, "/api/v1/courses/join", object{"code": course.Code}).Want(http.StatusOK)
	c.teacher.Get("/api/v1/courses/1/members?offset=2").Want(http.StatusOK, `[{"name":"wang","display_name":"王芳"},{"name":"eve"}]`)
	c.teacher.Do(patch, "/api/v1/courses/1", object{"joinable": false}).Want(http.StatusOK)
	register("li", course.Code).Want(http.StatusUnprocessableEntity)
}

func TestPasswordsAreResetAndChanged(t *testing.T) {
	c := newClassroom(t)
	var reset struct{ Password string }
	c.teacher.Do(post, "/api/v1/users/ada/reset-password", nil).Want(http.StatusOK).Decode(&reset)
	c.ada.Get("/api/v1/me").Want(http.StatusUnauthorized)
	session, ada := signIn(c.Server, "ada", reset.Password, ""), c.WithPassword("ada", reset.Password)
	ada.Do(put, "/api/v1/me/password", object{"old": "guess", "new": "my own"}).Want(http.StatusUnprocessableEntity)
	browse(c.Server, session).Want(http.StatusOK)
	ada.Do(put, "/api/v1/me/password", object{"old": reset.Password, "new": "my own"}).Want(http.StatusNoContent)
	browse(c.Server, session).Want(http.StatusUnauthorized)
	c.WithPassword("ada", "my own").Get("/api/v1/me").Want(http.StatusOK)
	if log := c.Admin.Get("/api/v1/audit").Want(http.StatusOK, `"user":"teacher"`, "user.reset-password"); strings.Contains(string(log.Body), reset.Password) {
		t.Error("the audit log holds a password")
	}

	for _, running := range []bool{true, false} {
		if !running {
			c.Stop()
		}
		password, err := c.Command("reset-password").Output()
		check(t, err)
		if !running {
			c.Start()
		}
		c.WithPassword("admin", strings.TrimSpace(string(password))).Get("/api/v1/audit?limit=1").Want(http.StatusOK, "(local)")
		c.WithPassword("admin", servertest.AdminPassword).Get("/api/v1/me").Want(http.StatusUnauthorized)
	}
}

func TestTeachersDoNotOverwriteEachOthersProblems(t *testing.T) {
	c := newClassroom(t)
	rival := c.NewUser("rival", "teacher")
	for i, teacher := range []*servertest.Client{c.teacher, rival} {
		teacher.Do(post, problems+"?name=week.zip", servertest.Zip(t, sumTests)).Want(http.StatusCreated, []string{`"week"`, `"week-2"`}[i])
	}
	rival.Get(problems+"?managed=true&search=WEEK+2").Want(http.StatusOK, `"total":1`)
}

func TestASharedPupilShowsNothingOfAnotherTeachersCourse(t *testing.T) {
	c := newClassroom(t)
	rival := c.NewUser("rival", "teacher")
	rival.Do(post, "/api/v1/courses", object{"name": "Club"}).Want(http.StatusCreated)
	c.Admin.Do(post, "/api/v1/courses/2/members", object{"names": []string{"ada"}}).Want(http.StatusOK)
	c.assign(paper("set", 1, object{"deadline": in(time.Hour)}))
	homework := judged(c.ada, adder)
	c.reschedule(object{"deadline": time.Now()})
	hidden, published := c.ada.Submit("set", "python", adder), c.ada.Submit("sum", "python", adder)
	rival.Get(submission(homework)).Want(http.StatusNotFound)
	rival.Get(submission(hidden)).Want(http.StatusNotFound)
	if seen := listed(rival, "?user=ada"); len(seen) != 1 || seen[0].ID != published {
		t.Errorf("the rival's list: %v", seen)
	}
	rival.Get("/api/v1/assignments?user=ada").Want(http.StatusOK, `"total":0`)
	equal(t, "the teacher's list", len(listed(c.teacher, "?user=ada")), 3)
}
