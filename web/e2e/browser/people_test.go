package browser

import (
	"net/http"
	"regexp"
	"testing"
	"time"

	"gavel/web/servertest"
)

func TestAPupilsAccount(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{SkipExamples: true})
	teacher, pupil := newBrowser(t, s), newBrowser(t, s)
	pupil.expected = regexp.MustCompile("status of (422|403)")
	s.Admin.Do(http.MethodPost, "/api/v1/courses", servertest.Object{"name": "7A"}).Want(http.StatusCreated)
	pupil.open("/register")
	pupil.see("main", "Self-registration is off")
	teacher.open("/courses/1/members")
	teacher.signIn("admin", servertest.AdminPassword)
	teacher.follow("#joining button")

	pupil.open("/language/zh-Hans?next=/sign-in")
	pupil.follow(`[href="/register"]`)
	pupil.fill("[name=name]", "小明")
	pupil.fill("[name=display]", "王小明")
	register := func(code string) {
		pupil.choose("[name=code]", code)
		pupil.fill("[name=password]", "my secret")
		pupil.fill("[name=again]", "my secret")
		pupil.follow("main button")
	}
	register("guess")
	pupil.see(".notice", "没有课程使用这个加入码")
	register(teacher.see(".code", "-"))
	pupil.see("main", "7A")

	teacher.open("/courses/1/members")
	teacher.follow(".reset")
	reset := teacher.see("#password", "")
	pupil.open("/users/小明/account")
	pupil.signIn("小明", reset)
	for name, text := range map[string]string{"old": reset, "new": "another one", "again": "another one"} {
		pupil.fill("[name="+name+"]", text)
	}
	pupil.follow("#password button")
	pupil.see(".notice", "密码已修改")

	teacher.open("/users/小明/account")
	teacher.follow("[name=session]")
	pupil.open("/")
	pupil.signIn("小明", "another one")
	teacher.open("/admin/audit")
	teacher.see("tbody", "Reset a password")

	// An exam with one sign-in lets the pupil change computers only by the teacher's leave.
	s.AddProblem("add", map[string]string{"1.in": "1 2\n", "1.out": "3\n"})
	teacher.open("/assignments/new?exam=1")
	teacher.fill("[name=title]", "Final")
	teacher.click("[name=problem]")
	teacher.click("[name=one-sign-in]")
	teacher.choose("[name=deadline-1]", time.Now().Add(time.Hour).Format("2006-01-02T15:04"))
	teacher.follow("[name=save]")
	pupil.open("/assignments/1")
	pupil.see(".countdown", "00:5")
	elsewhere := func() servertest.Reply {
		return s.Anonymous().Do(http.MethodPost, "/sign-in", []byte("name=小明&password=another+one"), "Content-Type", "application/x-www-form-urlencoded")
	}
	elsewhere().Want(http.StatusForbidden, "on another computer")
	teacher.open("/assignments/1/pupils/小明")
	teacher.follow("#seat button")
	elsewhere().Want(http.StatusSeeOther)
}
