package browser

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"gavel/web/servertest"
)

// asTeacher signs a teacher in at a path. The teacher's course has the id 1.
func asTeacher(t *testing.T, path string, scripts bool) (*servertest.Server, *browser) {
	t.Helper()
	s := servertest.Start(t, servertest.Options{SkipExamples: true})
	s.Admin.Do(http.MethodPost, "/api/v1/users", servertest.Object{"name": "teacher", "password": "secret", "role": "teacher"}).Want(http.StatusCreated)
	s.Admin.TokenFor("teacher").Do(http.MethodPost, "/api/v1/courses", servertest.Object{"name": "7A"}).Want(http.StatusCreated)
	b := newBrowser(t, s)
	if b.expected = regexp.MustCompile("status of 422"); !scripts {
		b.scriptsOff()
	}
	b.open(path)
	b.signIn("teacher", "secret")
	return s, b
}

func TestARosterBecomesSlipsWithoutScripts(t *testing.T) {
	s, b := asTeacher(t, "/roster?course=1", false)
	b.fill("#roster textarea", "Student number,Name\n007,Ann\n007,Ben")
	b.follow("#roster button")
	b.see("#faults", "Row 3")
	b.attach("class.csv", "\xd1\xa7\xba\xc5;\xd0\xd5\xc3\xfb\r\n007;\xd5\xc5\xc8\xfd<b>\r\n")
	b.follow("#roster button")
	b.see("#pupils", "张三<b>")
	b.follow("#confirm button")
	b.see("#imported", "1 new account")
	b.follow("#print")
	b.see(".slip", b.site)
	s.WithPassword("007", b.see(".slip .password", "")).Get("/api/v1/courses/1").Want(http.StatusOK)
}

func TestATeacherSetsAndMendsAProblem(t *testing.T) {
	for _, scripts := range []bool{true, false} {
		t.Run(fmt.Sprint("scripts=", scripts), func(t *testing.T) {
			s, b := asTeacher(t, "/editor", scripts)
			// With scripts, the page stays where a form without them leads to another.
			press := b.follow
			if scripts {
				press = b.click
			}
			b.fill("[name=title]", "Add <two>")
			b.fill("[name=statement]", "Print **$a+b$**.")
			b.fill("[name=sample-input]", "1 2")
			b.fill("[name=sample-output]", "3")
			press("#add-sample")
			b.see("#preview strong .math", "b")
			b.see("#preview .sample", "1 2")
			b.follow("#save")

			b.attach("a#1.in", "2 2\r\n", "a#1.out", "5\r\n", "spare.in", "0 0", "spare.out", "0")
			press("#upload button")
			b.see("#uploaded", "2 tests")
			b.until(`(window.confirm = () => true)`, "true")
			b.follow(`#tests [action$="spare"] button`)
			b.typePython(rightCode)
			b.follow("#model button")
			b.see("#checked", "a#1")
			b.follow("[name=published]")

			pupil := s.NewUser("ann", "student")
			s.Admin.Do(http.MethodPost, "/api/v1/courses/1/members", servertest.Object{"names": []string{"ann"}})
			pupil.Wait(pupil.Submit("p1", "python", rightCode))
			b.attach("a#1.out", "4")
			press("#upload button")
			b.see("#offer", "rejudge")
			b.follow("#offer button")
			b.see("#changes", "ann\tWrong answer 0\tAccepted 100")

			b.open("/problems/p1/edit")
			b.follow("#save")
			b.see("aside", "4")
		})
	}
}
