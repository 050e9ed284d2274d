package browser

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"gavel/web/servertest"
)

const (
	regionalYAML = `
name: The Regional
duration: 5:00:00
penalty_time: 20
public: true
medals: {gold: 1, silver: 1, bronze: 0}
problems:
  - {id: add, label: A, color: red, rgb: "#e00"}
  - {id: twice, label: B, color: blue, rgb: "#00e"}
`
	regionalTeams = "team id,team,organisation,category,seat,login\n1,<b>Ants,North,Junior,A1,ants\n2,Bees,South,,A2,bees\n3,蟋蟀,East,Junior,A3,crickets\n"
	regional      = "/contests/1"
)

// addSecret imports a problem without publishing it.
func addSecret(t *testing.T, s *servertest.Server, id, input, answer string) {
	t.Helper()
	files := map[string]string{"problem.md": "Work it out.", "1.in": input, "1.out": answer, "sample1.in": input, "sample1.out": answer}
	s.Admin.Do(http.MethodPost, "/api/v1/problems?problem="+id, servertest.Zip(t, files)).Want(http.StatusCreated)
}

// runScript runs a script in every page that the browser opens from now on, before the page's own.
func (b *browser) runScript(source string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source})
	b.must(err)
}

// board waits for the standings to hold a text. Rows are joined by |, and what a row shows by spaces.
func (b *browser) board(want string) {
	b.t.Helper()
	b.until(`Array.from(document.querySelectorAll(".board tbody tr"), row => row.innerText.trim().replace(/\s+/g, " ")).join("|")`, want)
}

// contestDay is a contest with its director and the team Ants at their browsers. The team Bees uses the API.
type contestDay struct {
	*servertest.Server
	t              *testing.T
	director, ants *browser
	bees           *servertest.Client
}

func TestAContestFromImportToResolver(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{SkipExamples: true, SamePort: true})
	addSecret(t, s, "add", "1 2\n", "3\n")
	addSecret(t, s, "twice", "4\n", "9\n") // a wrong answer, for the jury to repair
	day := contestDay{Server: s, t: t, director: newBrowser(t, s), ants: newBrowser(t, s)}
	for _, b := range []*browser{day.director, day.ants} {
		b.expected = regexp.MustCompile(`net::ERR_(CONNECTION_REFUSED|CONNECTION_RESET|EMPTY_RESPONSE) \S+/(news|live)\?`) // during the kill
		b.runScript("confirm = () => true")
	}
	day.ants.runScript("{const now = Date.now; Date.now = () => now() + 7 * 3600e3}")
	day.prepare()
	day.start()
	day.askAndPrint()
	day.crash()
	day.repair()
	day.freeze()
	day.resolve()
	day.publish()
}

func (d *contestDay) prepare() {
	b := d.director
	b.open("/contests/new")
	b.signIn("admin", servertest.AdminPassword)
	b.attach("contest.yaml", regionalYAML)
	b.follow("#import button")
	b.follow("#onward")
	b.see("#checklist", "There are no teams")
	b.open(regional + "/teams")
	b.attach("teams.csv", regionalTeams)
	b.follow("#import button")
	b.see("#teams", "蟋蟀")
	b.follow("#confirm .primary")
	b.see(".slip", "<b>Ants")
	ants, bees := b.see(".slip:nth-child(1) .password", ""), b.see(".slip:nth-child(2) .password", "")
	d.bees = d.WithPassword("bees", bees).TokenFor("bees")
	b.open(regional + "/control")
	b.see("#checklist h2", "Ready")

	d.ants.open("/")
	d.ants.signIn("ants", ants)
	d.ants.follow("#contests a")
	d.ants.see("main", "will appear here at the start")
	d.bees.Get(regional + "/problems/A").Want(http.StatusForbidden)
}

func (d *contestDay) start() {
	d.director.follow("#control [value=start]")
	d.ants.see("#problems", "twice")
	d.ants.see(".countdown", "04:5")
	// The team's clock jumps while its tab is in the background. On its return, the server's word holds.
	d.ants.until(`(now => (Date.now = () => now() + 3600e3, document.dispatchEvent(new Event("visibilitychange"))))(Date.now)`, "true")
	d.ants.until(`(shown => (window.ticked ??= performance.now() + 600) < performance.now() && shown)(document.querySelector(".countdown").innerText)`, "04:5")
	d.ants.follow("#problems a")
	d.bees.Get(d.ants.until(`document.querySelector(".sample a").pathname`, "/files/")).Want(http.StatusOK, "1 2")
	d.submit("A", "print(0)", "Wrong answer")
	if shown := d.ants.see("main", ""); strings.Contains(shown, " ms") {
		d.t.Errorf("a team sees more than its verdict:\n%s", shown)
	}
	d.submit("A", rightCode, "Accepted")
	d.submit("B", "print(2 * int(input()))", "Wrong answer")

	d.director.open(regional + "/balloons")
	d.director.see(".rows", "First to solve")
	d.director.follow("[name=done]")
	d.director.see(".rows h2", "Waiting: 0")
}

func (d *contestDay) submit(label, code, verdict string) {
	d.t.Helper()
	d.ants.open(regional + "/problems/" + label)
	d.ants.typePython(code)
	d.ants.click("#submit .primary")
	d.ants.see("#verdict", verdict)
}

func (d *contestDay) beesSubmit(label, code string) uint64 {
	d.t.Helper()
	body := servertest.Object{"problem": label, "language": "python", "source": code}
	return d.bees.Do(http.MethodPost, "/api/v1"+regional+"/submissions", body).Want(http.StatusAccepted).Submission().ID
}

func (d *contestDay) askAndPrint() {
	d.director.open(regional + "/clarifications")
	d.ants.open(regional + "/clarifications")
	d.ants.fill("#clarify textarea", "Is <B> right?")
	d.ants.follow("#clarify button")
	d.ants.open(regional + "/prints")
	d.ants.attach("notes.py", "print('on paper')")
	d.ants.follow("#print button")
	d.director.see(".clarification", "Is <B> right?")
	d.director.fill(".clarification textarea", "We are looking.")
	d.director.follow(".clarification .primary")
	d.ants.see(".flash", "We are looking.")
	d.ants.click(".flash button")
	if private := d.bees.Get(regional + "/clarifications").Want(http.StatusOK); strings.Contains(string(private.Body), "right?") {
		d.t.Error("another team reads a private question")
	}
	d.director.open(regional + "/prints")
	d.director.follow(".rows a")
	d.director.see(".paper", "print('on paper')")
	d.director.follow("[name=done]")
	d.ants.open(regional + "/prints")
	d.ants.see("#fresh", "Printed")
}

// crash kills the server with a submission waiting and two pages open, neither of which is reloaded.
func (d *contestDay) crash() {
	d.director.open(regional + "/control")
	d.director.follow("#holds [name=held]")
	d.ants.open(regional + "/standings")
	d.beesSubmit("A", rightCode)
	d.ants.board("Bees South 0 0 ? 0+1")
	d.Kill()
	d.Start()
	d.director.see("#holds", "Judging is held")
	d.director.follow("#holds [name=held]")
	d.ants.board("Bees South 1 ")
	d.ants.see(".board .own", "★+1")
	d.director.open(regional + "/clarifications")
	d.director.see(".clarification", "We are looking.")
	d.director.open(regional + "/balloons")
	d.director.see(".rows h2", "Waiting: 1")
}

func (d *contestDay) repair() {
	b := d.director
	b.open(regional + "/submissions?problem=B")
	b.open(b.until(`document.querySelector("#submissions a.button").pathname`, "/output"))
	b.see("#difference", "line 1")
	b.see(".sample", "8")
	addSecret(d.t, d.Server, "twice", "4\n", "8\n")
	b.open(regional + "/submissions?problem=B")
	b.follow("#rejudge button")
	b.see("#status", "Ready")
	b.see("#changes", "Accepted")
	d.bees.Get(regional+"/standings").Want(http.StatusOK, "−1")
	b.follow("[name=apply][value=true]")
	d.ants.board("1 <b>Ants North 2 ")

	d.ants.open(regional)
	b.open(regional + "/control")
	b.follow("#control [value=pause]")
	d.ants.see("#news", "Paused")
	b.fill("#extend input", "1h")
	b.follow("#extend button")
	b.follow("#control [value=resume]")
	b.see(".countdown", "05:5")
}

func (d *contestDay) freeze() {
	var c struct {
		Clock struct {
			Frozen      bool
			RemainingMS int64 `json:"remaining_ms"`
		}
	}
	d.Admin.Get("/api/v1" + regional).Decode(&c)
	d.director.open(regional + "/settings")
	d.director.choose("[name=freeze]", fmt.Sprint(time.Duration(c.Clock.RemainingMS)*time.Millisecond))
	d.director.follow("#settings .primary")
	d.director.see("#news", "Frozen")
	d.bees.Wait(d.beesSubmit("B", "print(8)"))
	d.ants.open(regional + "/standings")
	d.ants.board("? 0+1|3 蟋蟀")
	d.Anonymous().Get(regional+"/standings").Want(http.StatusOK, "<td class=wait>")
	d.director.open(regional + "/standings")
	d.director.board("? 0+1|3 蟋蟀")
	d.Admin.Get(regional+"/standings/live").Want(http.StatusOK, "<td class=wait>") // as a page that was opened before the freeze asks
	d.director.follow("#audience a")
	d.director.board("Bees South 2 ")
	d.director.open(regional + "/control")
	d.director.follow("#control [value=end]")
	d.Anonymous().Get(regional + "/resolver").Want(http.StatusForbidden)
}

func (d *contestDay) resolve() {
	b := d.director
	press := func(keys string) { b.do(chromedp.KeyEvent(keys)) }
	b.follow("#control a")
	b.see(".current", "蟋蟀")
	press(" ")
	b.see(".next", "?")
	press(kb.ArrowRight)
	b.board("1 Bees South 2 ") // with no rejection, it passes Ants
	press(kb.ArrowLeft)
	b.board("2 Bees South 1 ")
	press("n")
	b.see(".award.silver-medal", "<b>Ants")
	b.do(chromedp.Reload())
	b.see(".award", "First to solve A")
	press("p")
	b.see(".award.gold-medal", "Bees")
	d.ants.board("2 Bees South 1 ")
}

func (d *contestDay) publish() {
	d.director.open(regional + "/control")
	d.director.follow("#control [value=finalize]")
	d.director.follow("#control [value=thaw]")
	d.ants.board("1 Bees South 2 ")
	d.Admin.Get(regional+"/standings/csv").Want(http.StatusOK, "1,2,Bees,South,,2,", "3,3,蟋蟀,East,Junior,0,0,,0,,0")
	d.Admin.Get(regional+"/standings/xlsx").Want(http.StatusOK, "PK")
	static := d.Admin.Get(regional+"/standings/html").Want(http.StatusOK, "&lt;b&gt;Ants", ".board")
	if outside := regexp.MustCompile(`<(a|link|img|script)\b|url\(`).Find(static.Body); outside != nil {
		d.t.Errorf("the static board needs another file: %s", outside)
	}
	for _, export := range []string{"zip", "ndjson", "json"} {
		d.Admin.Get(d.director.until(fmt.Sprintf(`Array.from(document.querySelectorAll("#exports a")).find(a => a.text === %q).pathname`, export), "/")).Want(http.StatusOK)
	}
	d.submit("B", "print(8)", "Accepted")
	wantSubmissions(d.t, d.Server, 6)

	d.Admin.Do(http.MethodPost, "/api/v1/users", servertest.Object{"name": "late", "password": "secret"}).Want(http.StatusCreated)
	d.ants.follow("#sign-out button")
	d.ants.open("/sign-in?next=" + regional)
	d.ants.signIn("late", "secret")
	d.ants.follow("aside button")
	d.ants.see("#news", "Virtual")
	d.submit("A", rightCode, "Accepted")
	d.ants.open(regional + "/standings")
	d.ants.board("late 1 ")
}
