package browser

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"gavel/web/servertest"
)

func postForm(c *servertest.Client, path, query string) servertest.Reply {
	fields, _ := url.ParseQuery(query)
	return c.Do(http.MethodPost, path, []byte(fields.Encode()), "Content-Type", "application/x-www-form-urlencoded")
}

func crowd(teams int) (yaml []byte) {
	for i := range teams {
		yaml = fmt.Appendf(yaml, "- {id: t%d, name: Team %[1]d}\n", i)
	}
	return yaml
}

// These are the requests of a browser with scripts off.
func TestScoredContestsByPlainForms(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{SkipExamples: true, Config: "admit.rules.read.off = true\n"})
	s.AddProblem("add", map[string]string{"1.in": "1 2\n", "1.out": "3\n", "2.in": "2 2\n", "2.out": "4\n"})
	ann := s.NewUser("ann", "student")
	const paper = "&name=Cup&problem=add&label=&color=&rgb=%23ff0000&language=python&factor-python=2&start=2099-03-01T09:00&zone=Asia/Shanghai"
	postForm(s.Admin, "/contests/new", "rules=ioi&length=long"+paper).Want(http.StatusUnprocessableEntity, "length of time", `value="long"`, `value="add"`)

	for i, rules := range []string{"ioi", "oi"} {
		path := fmt.Sprint("/contests/", i+1)
		change := func(tab, query string) { postForm(s.Admin, path+tab, query).Want(http.StatusSeeOther) }
		postForm(s.Admin, "/contests/new", "rules="+rules+"&length=3:00"+paper).Want(http.StatusSeeOther)
		change("/members", "account=ann&role=team")
		ann.Get(path+"/languages").Want(http.StatusOK, "time × 2", "Python 3.")
		ann.Get("/api/v1"+path).Want(http.StatusOK, "2099-03-01T09:00:00+08:00")
		change("/control", "do=start")
		change("/teams/1", "name=Ann&categories=Girls%3B+Year+9&extra=10m")
		ann.Get(path).Want(http.StatusOK, "3:10:00")
		postForm(ann, path+"/problems/A/submit", "language=python&code=print(3)").Want(http.StatusSeeOther)
		s.Admin.Wait(uint64(i + 1))
		for _, page := range []string{path + "/problems/A", fmt.Sprint("/submissions/", i+1)} {
			ann.Get(page).Want(http.StatusOK, `<a href="/contests" aria-current="page">`, `<a href="/problems">`, `<a href="/submissions">`)
		}
		s.Admin.Get(path+"/standings?category=Year+9").Want(http.StatusOK, "<td class=part>50")
		if rules == "oi" {
			ann.Get(path+"/submissions").Want(http.StatusOK, "Received")
			ann.Get(path+"/standings").Want(http.StatusForbidden, "hidden until the end")
			ann.Get(path + "/standings/csv").Want(http.StatusForbidden)
		} else {
			ann.Get(path+"/standings").Want(http.StatusOK, `<tr class=own data-team="1">`, "<td class=part>50")
			s.Admin.Do(http.MethodPost, "/api/v1"+path+"/import?name=teams.yaml", crowd(120)).Want(http.StatusOK)
			ann.Get(path+"/standings?page=2").Want(http.StatusOK, `<tbody><tr class="own pinned"><td>1<th scope=row>Ann`, "Page 2 of 2")
			ann.Get(path+"/standings/csv").Want(http.StatusOK, `1,1,Ann,,"Girls, Year 9",50,50`)
		}
		for tab := range strings.FieldsSeq("? /standings /submissions /clarifications /balloons /prints /control /teams /teams/1 /settings /resolver") {
			s.Admin.Get(path+tab, "Accept-Language", "zh").Want(http.StatusOK, `lang="zh-Hans"`)
		}
		change(fmt.Sprintf("/submissions/%d/ignore", i+1), "ignored=true")
		s.Admin.Get(path+"/standings?category=Girls").Want(http.StatusOK, "<td>0<td></tr>")
		change("/teams/1", "name=Ann&categories=Girls&extra=0:00&disqualified=on")
		s.Admin.Get(path+"/standings?category=Girls").Want(http.StatusOK, "No team is ranked")
		postForm(ann, path+"/problems/A/submit", "language=python&code=print(4)").Want(http.StatusForbidden, "disqualified", "print(4)")
		change("/control", "do=end")
	}
}

func TestOldSettingsFormKeepsAnExtension(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{SkipExamples: true})
	const form = "name=Cup&rules=icpc&language=python&start=2099-03-01T09:00&shown-length=3:00:00&length="
	postForm(s.Admin, "/contests/new", form+"3:00:00").Want(http.StatusSeeOther)
	s.Admin.Get("/contests/1/settings").Want(http.StatusOK, `name="shown-length" value="3:00:00"`)
	postForm(s.Admin, "/contests/1/settings", form+"4:00:00").Want(http.StatusSeeOther)
	postForm(s.Admin, "/contests/1/settings", form+"3:00:00").Want(http.StatusSeeOther)
	s.Admin.Get("/contests/1/settings").Want(http.StatusOK, `name="length" value="4:00:00"`)
}

func TestAStartTypedIntoThePastIsRefused(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{SkipExamples: true})
	const form = "name=Cup&rules=icpc&language=python&length=3:00&zone=UTC&start="
	postForm(s.Admin, "/contests/new", form+"2020-03-01T09:00").Want(http.StatusUnprocessableEntity, "has passed")
	s.Admin.Do(http.MethodPost, "/api/v1/contests", servertest.Object{"name": "Old", "length": "3h", "start": "2020-03-01T09:00:30Z"}).Want(http.StatusCreated)
	postForm(s.Admin, "/contests/1/settings", form+"2020-03-01T09:00").Want(http.StatusSeeOther)
	postForm(s.Admin, "/contests/1/settings", form+"2020-03-02T09:00").Want(http.StatusUnprocessableEntity, "has passed")
}

func TestPracticeRoundAndSeatAddress(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{SkipExamples: true})
	ann := s.NewUser("ann", "student")
	postForm(s.Admin, "/contests/new", "name=Cup&rules=icpc&language=python&length=3:00").Want(http.StatusSeeOther)
	postForm(s.Admin, "/contests/1/members", "account=ann&role=team").Want(http.StatusSeeOther)
	s.Admin.Get("/contests/new?practice=1").Want(http.StatusOK, `value="Cup · Practice round"`)

	const members = "/contests/1/teams/1/members"
	s.Admin.Get("/contests/1/teams/1").Want(http.StatusOK, `action="`+members+`"`)
	postForm(s.Admin, members, "account=ann&address=10.0.0").Want(http.StatusUnprocessableEntity, "IPv4", `name="address" value="10.0.0"`)
	postForm(s.Admin, members, "account=ann&address=10.0.0.11").Want(http.StatusSeeOther)
	ann.Get("/contests/1").Want(http.StatusForbidden, "its own seat")
}

func TestStandingsLineUpOnAPhone(t *testing.T) {
	t.Parallel()
	s, b := classroom(t, "", true)
	postForm(s.Admin, "/contests/new", "name=Cup&rules=icpc&problem=add&label=&color=&rgb=%23ff0000&language=python&length=3:00").Want(http.StatusSeeOther)
	postForm(s.Admin, "/contests/1/members", "account=ann&role=team").Want(http.StatusSeeOther)
	postForm(s.Admin, "/contests/1/control", "do=start").Want(http.StatusSeeOther)
	b.do(chromedp.EmulateViewport(375, 700))
	b.open("/contests/1/standings")
	// A heading that wrapped would push the labels off their columns.
	b.until(`new Set(Array.from(document.querySelectorAll(".board tr > :nth-child(4)"), cell => cell.offsetLeft)).size === 1`, "true")
}
