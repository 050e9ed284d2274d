package browser

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"gavel/web/servertest"
	"gavel/web/sheet"
)

// term is a teacher and two pupils, each in a browser, on a server whose zone is not theirs.
type term struct {
	*servertest.Server
	t                 *testing.T
	teacher, ada, bob *browser
	zone              *time.Location
}

const homework = "/assignments/1"

// field is a time from now, as the class's clocks show it.
func (m *term) field(fromNow time.Duration) string {
	return time.Now().Add(fromNow).In(m.zone).Format("2006-01-02T15:04")
}

func newTerm(t *testing.T) *term {
	t.Helper()
	m := &term{t: t, Server: servertest.Start(t, servertest.Options{SkipExamples: true, Wrap: []string{"env", "TZ=America/Chicago"}})}
	m.Admin.Do(http.MethodPost, "/api/v1/users", servertest.Object{"name": "wang", "password": "secret", "role": "teacher"}).Want(http.StatusCreated)
	m.teacher, m.ada, m.bob = newBrowser(t, m.Server), newBrowser(t, m.Server), newBrowser(t, m.Server)
	var err error
	m.zone, err = time.LoadLocation("Asia/Shanghai")
	m.teacher.must(err)
	_, err = chromedp.Call(m.teacher.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: m.zone.String()})
	m.teacher.must(err)
	m.bob.scriptsOff()
	m.teacher.open("/")
	m.teacher.signIn("wang", "secret")
	return m
}

func TestATerm(t *testing.T) {
	t.Parallel()
	m := newTerm(t)
	m.importRoster()
	m.writeProblem()
	m.setHomework()
	m.workOnTime()
	m.workLate()
	m.rejudge()
	m.commentAndOverride()
	m.export()
	m.beginNextTerm()
}

func (m *term) importRoster() {
	b := m.teacher
	b.follow(`.steps [href="/courses"]`)
	b.fill("#new-course [name=name]", "7A")
	b.follow("#new-course button")
	b.follow(".notice a")
	b.follow("#roster")
	b.choose("#roster textarea", "学号\t姓名\n007\t李华\n008\t王明\n")
	b.follow("#roster button")
	b.follow("#confirm button")
	b.see("#imported", "")
	b.follow("#print")
	for i, pupil := range []*browser{m.ada, m.bob} {
		slip := fmt.Sprintf(".slip:nth-child(%d) ", i+1)
		pupil.open("/")
		pupil.signIn(b.see(slip+".login", "00"), b.see(slip+".password", ""))
	}
	m.ada.see("h1", "李华")
}

func (m *term) writeProblem() {
	b := m.teacher
	b.open("/editor")
	b.fill("[name=title]", "Add two")
	b.fill("[name=problem]", "add")
	b.choose("[name=statement]", "Print $a+b$.")
	b.choose("[name=sample-input]", "1 2")
	b.choose("[name=sample-output]", "3")
	b.follow("#save")
	// The teacher's slip, which the rejudge is to mend.
	m.putTest("20 22\n", "41\n")
}

func (m *term) putTest(input, answer string) {
	b := m.teacher
	b.open("/problems/add/tests")
	b.attach("big.in", input, "big.out", answer, "small.in", "2 2\n", "small.out", "4\n")
	b.click("#upload .primary")
	b.see("#uploaded", "")
}

func (m *term) setHomework() {
	b := m.teacher
	b.expected = regexp.MustCompile("status of 422")
	b.open("/courses/1")
	b.follow("#set-homework")
	b.fill("[name=title]", "Week 1")
	b.fill("[name=search]", "two")
	b.follow("#find")
	b.click("[name=problem]")
	b.choose("[name=start-1]", m.field(-48*time.Hour))
	b.choose("[name=late-1]", m.field(48*time.Hour))
	b.choose("[name=penalty]", "20")
	b.follow("[name=save]")
	b.see(".notice", "Give a deadline")

	deadline := m.field(2 * time.Hour)
	b.choose("[name=deadline-1]", deadline)
	b.follow("[name=save]")
	b.see(".heading", strings.Replace(deadline, "T", " ", 1)+" UTC+8")
	var stored struct{ Deadline time.Time }
	m.Admin.Get("/api/v1" + homework).Want(http.StatusOK).Decode(&stored)
	if got := stored.Deadline.In(m.zone).Format("2006-01-02T15:04"); got != deadline {
		m.t.Errorf("the teacher typed %s, and it is due at %s", deadline, got)
	}
	b.follow(`.tabs [href$=gradebook]`)
}

// wantRow waits for a row of the gradebook that the teacher has open.
func (m *term) wantRow(row int, cells string) {
	m.t.Helper()
	m.teacher.until(fmt.Sprintf(`Array.from(document.querySelectorAll(".book tbody tr:nth-child(%d) td"), cell => cell.textContent).join("|") + "$"`, row), cells+"$")
}

func (m *term) workOnTime() {
	b := m.ada
	b.open("/")
	b.follow(`[href="` + homework + `"]`)
	b.follow("tbody a")
	b.typePython("print(sum(map(int, input().split())) + 1)")
	b.click(submitButton)
	b.see("#verdict", "Wrong answer")
	b.see(".advice", `line 1: expected "3", found "4"`)
	m.wantRow(1, "0|0")

	b.follow("#take-up")
	b.wantCode("+ 1)")
	b.typePython(rightCode)
	b.click(submitButton)
	b.see(".heading", "Submission 2")
	b.see("#verdict", "")
	m.wantRow(1, "50×2|50")
}

func (m *term) workLate() {
	b := m.teacher
	b.open(homework + "/edit")
	b.choose("[name=deadline-1]", m.field(-time.Hour))
	b.follow("[name=save]")
	// Ada's work is on time again by her extension.
	b.open(homework + "/pupils/007")
	b.choose("[name=deadline]", m.field(time.Hour))
	b.follow("#extension button")

	m.bob.open(homework + "/problems/add")
	m.bob.see("main", "Late work loses 20%")
	m.bob.typePython(rightCode)
	m.bob.follow(submitButton)
	m.bob.see("#verdict", "")
	m.bob.see("#mark", "came after the deadline")
}

func (m *term) rejudge() {
	b := m.teacher
	m.putTest("20 22\n", "42\n")
	b.follow("#offer button")
	b.see("main", "Accepted")
	b.open(homework + "/gradebook")
	m.wantRow(1, "100×2|100")
	m.wantRow(2, "80late|80")
	m.ada.open(homework)
	m.ada.see("#total", "100 / 100")
}

func (m *term) commentAndOverride() {
	b := m.teacher
	b.follow(".book tbody tr:nth-child(2) .cell")
	b.see(".source", "print(a + b)")
	b.fill("#comment textarea", "<Neat>")
	b.follow("#comment button")
	b.fill(".override [name=score]", "90")
	b.fill(".override [name=note]", "Was ill")
	b.follow(".override button")

	m.bob.open("/submissions/3")
	m.bob.see("#comments", "<Neat>")
	m.bob.see("#mark", "90 of 100")
	m.bob.see("#mark", "Was ill")
}

func (m *term) export() {
	b := m.teacher
	b.open("/courses/1/gradebook")
	m.wantRow(2, "90|90")
	b.open(homework + "/gradebook")
	for _, button := range []string{"#xlsx", "#csv"} {
		path := b.until(`document.querySelector("`+button+`").getAttribute("href")`, "export")
		table, err := sheet.Read(m.Admin.TokenFor("wang").Get(path).Want(http.StatusOK).Body, "")
		b.must(err)
		for i, want := range [][]string{{"007", "李华", "100", "100"}, {"008", "王明", "90", "90"}} {
			if got := table.Rows[i+1].Cells; !slices.Equal(got, want) {
				m.t.Errorf("%s has the row %q, want %q", button, got, want)
			}
		}
	}
}

func (m *term) beginNextTerm() {
	b := m.teacher
	b.open("/courses/1/settings")
	b.follow("#copy button")
	b.see("tbody", "Not started")
	b.open("/courses/1/settings")
	b.follow("#archive button")
	b.open("/courses/2/members")
	b.choose("[name=from]", "1")
	b.follow("#enrol button")

	m.ada.open("/")
	m.ada.follow(`[href="/assignments/2"]`)
	m.ada.see("#live", "The problems appear here at the start")
}
