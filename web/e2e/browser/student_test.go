package browser

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"gavel/web/servertest"
)

const submitButton = "#submit .primary"

func TestFromSignInToAccepted(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{})
	s.Admin.Get("/").Want(http.StatusOK, "/problems/sum", "/problems/guess") // the very first page
	pauseJudging(s, true)
	b := newBrowser(t, s)
	b.open("/")
	b.signIn("admin", servertest.AdminPassword)
	b.until("isSecureContext", "false")

	b.follow(`a[href="/problems/maze"]`)
	b.until(`document.querySelector(".statement img").naturalWidth`, "280")
	b.until(`!!document.querySelector(".katex") === !!window.katex`, "true")
	b.click(".sample .copy")
	b.see(".sample .copy", "Copied")
	b.follow(`.switch a:not([aria-current])`)
	b.see("h1", "树篱迷宫")

	b.open("/problems/sum")
	b.typePython(rightCode)
	b.click(submitButton)
	b.see(".outcome", "Number 1 in the queue")
	b.until(`window.sameDocument = "yes"`, "yes")
	pauseJudging(s, false)
	b.see("#verdict", "Accepted")
	b.until(`sameDocument + document.querySelectorAll(".tiles .is-AC").length`, "yes10")
	b.see(".source", "print(a + b)")

	b.follow(".brand")
	b.until(`document.querySelector(".dot").title`, "Solved")
	b.follow(`footer [lang="zh-Hans"]`)
	b.follow(`nav [href="/submissions"]`)
	b.see("#live", "答案正确")
	b.follow("#sign-out button")
	b.see("h1", "登录")
	b.until("localStorage.length", "0")
}

func TestDoubleClickSubmitsOnce(t *testing.T) {
	t.Parallel()
	s, b := classroom(t, "", true)
	b.typePython(rightCode)
	b.until(`(button => (button.click(), button.click(), "clicked"))(document.querySelector("`+submitButton+`"))`, "clicked")
	b.see("#verdict", "Accepted")
	wantSubmissions(t, s, 1)
}

// oneAnHour lets each student submit once.
const oneAnHour = `
[admit.rules.hourly]
on = ["judging"]
key = ["user"]
rate = 1
per = "1h"
`

func TestRefusalKeepsTheCode(t *testing.T) {
	t.Parallel()
	for name, scripts := range map[string]bool{"scripts on": true, "scripts off": false} {
		t.Run(name, func(t *testing.T) {
			s, b := classroom(t, oneAnHour, scripts)
			b.expected = regexp.MustCompile("status of (429|401)")
			s.Admin.TokenFor("ann").Submit("add", "python", rightCode)
			const code = "\nprint('</textarea> 你好')"
			b.typePython(code)
			b.click(submitButton)
			b.see("#submit .notice", "Rate limit reached")
			b.see("#submit .notice", "hourly")
			b.wantCode(code)
			b.see("[name=language]", "python")

			// A new password ends the session.
			s.Admin.Do(http.MethodPatch, "/api/v1/users/ann", servertest.Object{"password": "new"}).Want(http.StatusOK)
			b.click(submitButton)
			b.see("#submit .notice", "Sign in in a new tab")
			b.wantCode(code)
			wantSubmissions(t, s, 1)
			if scripts {
				b.open("/problems/add")
				b.signIn("ann", "new")
				b.wantCode(code)
			}
		})
	}
}

func TestLostReplyIsLookedUpAndRefusalRetried(t *testing.T) {
	t.Parallel()
	s, b := classroom(t, "", true)
	b.expected = regexp.MustCompile("status of 50[23]")
	target, err := url.Parse(s.URL)
	b.must(err)
	server := httputil.NewSingleHostReverseProxy(target)
	var posts atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method != http.MethodPost:
			server.ServeHTTP(w, r)
		case posts.Add(1) == 1:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			server.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer proxy.Close()
	b.site = strings.Replace(proxy.URL, "127.0.0.1", host, 1)

	b.open("/problems/add")
	b.typePython(rightCode)
	b.click(submitButton)
	b.see("#verdict", "Accepted")
	if wantSubmissions(t, s, 1); posts.Load() != 2 {
		t.Errorf("the code was sent %d times, want 2", posts.Load())
	}
}

func TestWithScriptsOff(t *testing.T) {
	t.Parallel()
	s, b := classroom(t, "", false)
	b.see(".statement", "Add a1 and a2.")
	pauseJudging(s, true)
	b.typePython("print(3)")
	b.follow(submitButton)
	b.see(".outcome", "Queued")
	pauseJudging(s, false)
	b.see("#verdict", "Wrong answer")
	if page := b.until("document.documentElement.outerHTML", "sample1"); strings.Contains(page, "42424") || strings.Contains(page, "tricky") {
		t.Errorf("the page tells of a hidden test:\n%s", page)
	}

	// A form that is sent twice counts once, unless its code has changed.
	b.open("/problems/add")
	action := b.until(`document.forms.submit.action`, "key=")
	for _, try := range [][2]string{{rightCode, "2"}, {rightCode, "2"}, {"print(0)", "3"}, {"print(0)", "3"}} {
		b.open("/problems/add")
		b.until(`document.forms.submit.action = "`+action+`"`, action)
		b.choose("textarea", try[0])
		b.follow(submitButton)
		b.see(".heading", "Submission "+try[1])
	}
	wantSubmissions(t, s, 3)
}

func TestUploads(t *testing.T) {
	t.Parallel()
	s, b := classroom(t, "", true)
	const gbk = "// \xc1\xbd\xca\xfd\xd6\xae\xba\xcd\r\nint main() { <oops> }\r\n"
	b.attach("和 #1.cpp", gbk)
	b.click(submitButton)
	b.see("#verdict", "Compile error")
	b.see("#live .listing", "oops")
	b.see(".source", "// 两数之和\nint main() { <oops> }")
	download := b.until(`document.querySelector(".source a").getAttribute("href")`, "source")
	if got := s.Admin.Get(download).Want(http.StatusOK).Body; string(got) != gbk {
		t.Errorf("downloaded %q", got)
	}

	// The menu still says C++.
	b.open("/problems/add")
	b.attach("main.py", "import solve", "solve.py", rightCode)
	b.do(chromedp.SendKeys(chromedp.CSS(submitButton), kb.Enter))
	b.see("#verdict", "Accepted")

	s.AddProblem("answers", map[string]string{
		"problem.yaml":     "problem_format_version: 2025-09\nname: Answers\ntype: submit-answer\n",
		"data/secret/1.in": "1\n", "data/secret/1.ans": "one\n", "data/secret/2.in": "2\n", "data/secret/2.ans": "two\n",
		"attachments/inputs.html": "<script>alert(1)</script>",
	})
	b.open("/problems/answers")
	attachment := b.until(`document.querySelector("aside dt a").pathname`, "inputs.html")
	if got := s.Admin.Get(attachment).Want(http.StatusOK).Header.Get("Content-Disposition"); !strings.HasPrefix(got, "attachment") {
		t.Errorf("an attachment is served as a page: %q", got)
	}
	b.attach("1.out", "one\n", "2.out", "two\n")
	b.click(submitButton)
	b.see("#verdict", "Accepted")
}
