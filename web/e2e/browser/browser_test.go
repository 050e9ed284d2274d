package browser

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"gavel/web/servertest"
)

// host stands for a lab's server: unlike localhost, it is no secure context.
const host = "judge.test"

// patience bounds each step.
const patience = 90 * time.Second

// browser is a headless Chromium. Its test fails on any console error or outside request.
type browser struct {
	t    *testing.T
	ctx  context.Context
	site string

	mu     sync.Mutex
	faults []string
	// expected matches the console errors that the test provokes.
	expected *regexp.Regexp
}

// chromium is the one process that all tests share. TestMain stops it.
var (
	stopChromium = func() {}
	chromium     = sync.OnceValues(func() (context.Context, error) {
		options := append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.WindowSize(1200, 900), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
			chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("no-proxy-server", true), chromedp.Flag("accept-lang", "en"),
			chromedp.Flag("host-resolver-rules", "MAP "+host+" 127.0.0.1, MAP * ~NOTFOUND"))
		ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, closeFirstTab := chromedp.NewContext(ctx)
		stopChromium = func() {
			closeFirstTab()
			stop()
		}
		return ctx, chromedp.Do(ctx, chromedp.Navigate("about:blank"))
	})
)

func TestMain(m *testing.M) {
	defer func() { stopChromium() }()
	m.Run()
}

// newBrowser opens a window with cookies and storage of its own.
func newBrowser(t *testing.T, s *servertest.Server) *browser {
	t.Helper()
	shared, err := chromium()
	if err != nil {
		t.Fatalf("these tests need chromium on PATH: %v", err)
	}
	ctx, stop := context.WithTimeout(shared, 20*time.Minute)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithNewBrowserContext(), chromedp.WithNewWindow(true))
	b := &browser{t: t, ctx: ctx, site: strings.Replace(s.URL, "127.0.0.1", host, 1)}
	t.Cleanup(func() {
		closeTab()
		stop()
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, fault := range b.faults {
			if b.expected == nil || !b.expected.MatchString(fault) {
				t.Error(fault)
			}
		}
	})
	b.must(chromedp.Listen(ctx, b.watch))
	return b
}

func (b *browser) watch(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if url := e.Request.URL; !strings.HasPrefix(url, "http://"+host+":") && !strings.HasPrefix(url, "data:") {
			b.faults = append(b.faults, "an outside request: "+url)
		}
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, "an exception: "+e.ExceptionDetails.Text+" in "+e.ExceptionDetails.URL)
	case *runtime.EventConsoleAPICalled:
		b.faults = append(b.faults, fmt.Sprintf("console.%s: %s", e.Type, e.Args[0].Value))
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			b.faults = append(b.faults, "a console error: "+e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

func (b *browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	b.must(chromedp.Do(ctx, steps...))
}

func (b *browser) scriptsOff() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.must(err)
}

func (b *browser) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.site + path))
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// follow clicks, and waits for the page that this leads to.
func (b *browser) follow(selector string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	_, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector)))
	b.must(err)
}

// fill types into a field, after what it holds.
func (b *browser) fill(selector, text string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

func (b *browser) choose(selector, value string) {
	b.t.Helper()
	b.until(fmt.Sprintf("(document.querySelector(%q).value = %q)", selector, value), value)
}

// attach takes files as name, content, name, content.
func (b *browser) attach(files ...string) {
	b.t.Helper()
	dir := b.t.TempDir()
	var paths []string
	for i := 0; i+1 < len(files); i += 2 {
		paths = append(paths, filepath.Join(dir, files[i]))
		b.must(os.WriteFile(paths[len(paths)-1], []byte(files[i+1]), 0o600))
	}
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), paths))
}

// until waits for an expression to contain want, across any loading of pages, and returns its value.
func (b *browser) until(expression, want string) string {
	b.t.Helper()
	var last string
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.readyState === "complete" ? String(`+expression+`) : ""`))
		if err == nil && got != "" && strings.Contains(got, want) {
			return got
		}
		last = fmt.Sprint(got, err)
	}
	page, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	b.t.Fatalf("%s is %q, without %q, on this page:\n%s", expression, last, want, page)
	return ""
}

// see waits for an element to show a text, and returns all that it shows.
func (b *browser) see(selector, text string) string {
	b.t.Helper()
	return b.until(fmt.Sprintf("(e => e.checkVisibility() ? e.value || e.innerText : '')(document.querySelector(%q))", selector), text)
}

// signIn signs in from the page that the browser was sent to.
func (b *browser) signIn(name, password string) {
	b.t.Helper()
	b.fill("[name=name]", name)
	b.fill("[name=password]", password)
	b.follow("main button")
	b.until("document.body.dataset.user", name)
}

// rightCode solves the problem that classroom has.
const rightCode = "a, b = map(int, input().split())\nprint(a + b)"

// classroom starts a server with the problem "add", and signs the student "ann" in at it.
func classroom(t *testing.T, config string, scripts bool) (*servertest.Server, *browser) {
	t.Helper()
	s := servertest.Start(t, servertest.Options{Config: config, SkipExamples: true})
	s.AddProblem("add", map[string]string{
		"problem.md": "Add $a_1$ and $a_2$.", "sample1.in": "1 2\n", "sample1.out": "3\n", "tricky.in": "40000 2424\n", "tricky.out": "42424\n",
	})
	s.Admin.Do(http.MethodPost, "/api/v1/users", servertest.Object{"name": "ann", "password": "secret"}).Want(http.StatusCreated)
	b := newBrowser(t, s)
	if !scripts {
		b.scriptsOff()
	}
	b.open("/problems/add")
	b.signIn("ann", "secret")
	return s, b
}

// wantCode checks the form's code, which an editor may be showing in the textarea's place.
func (b *browser) wantCode(code string) {
	b.t.Helper()
	b.until(`document.querySelector("[name=code]").value`, code)
}

// typePython replaces the form's code, in the editor too.
func (b *browser) typePython(code string) {
	b.t.Helper()
	b.choose("[name=language]", "python")
	b.until(fmt.Sprintf(`(area => (area.value = %q, ["input", "change"].map(name => area.dispatchEvent(new Event(name)))))(document.querySelector("[name=code]"))`, code), "true")
}

func wantSubmissions(t *testing.T, s *servertest.Server, want int) {
	t.Helper()
	var list struct{ Submissions []servertest.Submission }
	s.Admin.Get("/api/v1/submissions").Want(http.StatusOK).Decode(&list)
	if len(list.Submissions) != want {
		t.Errorf("%d submissions are stored, want %d", len(list.Submissions), want)
	}
}

func pauseJudging(s *servertest.Server, paused bool) {
	s.Admin.Do(http.MethodPut, "/api/v1/admission", servertest.Object{"paused": paused}).Want(http.StatusOK)
}
