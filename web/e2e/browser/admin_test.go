package browser

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"gavel/web/servertest"
)

func TestAnAdminsFirstDay(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{NoAdmin: true, SkipExamples: true, Config: oneAnHour})
	b := newBrowser(t, s)
	b.expected = regexp.MustCompile("status of 422")
	b.open("/")
	b.see("main", "not set up yet")
	b.open(regexp.MustCompile(`/setup\?token=\S+`).FindString(s.Log()))
	for _, again := range []string{"typo", "first"} {
		b.fill("[name=password]", "first")
		b.fill("[name=again]", again)
		b.follow("main button")
	}
	b.see("main", "No problems have been published yet")

	b.open("/admin/import")
	b.attach("bank.zip", string(servertest.Zip(t, map[string]string{
		"good/problem.yaml": "title: <Good>\n", "good/testdata/1.in": "1 2\n", "good/testdata/1.out": "3\n",
		"good/problem.md":  `![far](https://example.com/a.png) <img src=x onerror="alert(1)"><script>alert(1)</script>`,
		"bad/problem.yaml": "title: Bad\n", "bad/testdata/1.in": "1 2\n",
	})))
	b.click("#import button")
	b.see("#skipped", "1.in has no answer")
	b.see("#imported", "Hidden")
	b.follow("#imported a")
	b.see("h1", "<Good>")
	b.follow("[name=published]")
	b.see("aside", "Hide")

	b.open("/admin/accounts")
	b.fill("#add [name=name]", "小明")
	b.follow("#add button")
	b.follow(`button[value="小明"]`)
	pupil := s.Anonymous()
	pupil.Authorization = "Bearer " + b.see("#secret", "")
	pupil.Wait(pupil.Submit("good", "python", rightCode))

	b.open("/admin/load")
	b.see("#live", "Nobody has been refused")
	pupil.Send("good", "python", rightCode).Want(http.StatusTooManyRequests)
	b.see("#limited", "小明\tRate limit reached\thourly")
	b.click("[value=observe]")
	b.follow("#controls button")
	b.see(".outcome", "Only observe")

	b.open("/problems/good")
	b.follow(`[action$="/rejudge"] button`)
	b.see("#live", "1 / 1")

	b.open("/tokens")
	b.follow(".heading button")
	own := s.Anonymous()
	own.Authorization = "Bearer " + b.see("#secret", "")
	own.Get("/api/v1/me").Want(http.StatusOK, "admin")
	b.follow("tbody button")
	own.Get("/api/v1/me").Want(http.StatusUnauthorized)
}

func TestStudentSeesOnlyWhatIsTheirs(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{})
	ann, bob := s.NewUser("ann", "student"), s.NewUser("bob", "student")
	ann.Submit("maze", "python", "print('mine')")
	picture := regexp.MustCompile(`/problems/maze/files/[^"]+`).Find(bob.Get("/problems/maze").Want(http.StatusOK).Body)
	bob.Get(string(picture)).Want(http.StatusOK, "<svg")
	s.Admin.Do(http.MethodPatch, "/api/v1/problems/maze", servertest.Object{"published": false}).Want(http.StatusOK)

	ann.Get("/submissions/1").Want(http.StatusOK, "mine")
	for _, path := range []string{"/problems/maze", string(picture), "/submissions/1", "/submissions/1?live=1"} {
		bob.Get(path).Want(http.StatusNotFound, "Not found")
	}
	for _, path := range []string{"/admin/load", "/admin/backups", "/admin/import", "/admin/accounts", "/admin/rejudges", "/submissions?user=ann"} {
		bob.Get(path).Want(http.StatusForbidden, "not allowed")
	}
	if list := bob.Get("/problems").Want(http.StatusOK, "Sum of Two").Body; strings.Contains(string(list), "Maze") {
		t.Error("the list shows a hidden problem")
	}
}

func TestSignInSaysWhyItFailedAndStaysOnTheSite(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{SkipExamples: true})
	signIn := func(query, password string) servertest.Reply {
		return s.Anonymous().Do(http.MethodPost, "/sign-in"+query, []byte("name=admin&password="+password),
			"Content-Type", "application/x-www-form-urlencoded")
	}
	for next, want := range map[string]string{"/tokens": "/tokens", "//example.com": "/", "/%5Cexample.com": "/", "/%09/example.com": "/", "https://example.com": "/"} {
		if got := signIn("?next="+next, servertest.AdminPassword).Want(http.StatusSeeOther).Header.Get("Location"); got != want {
			t.Errorf("next=%s leads to %s", next, got)
		}
	}
	reply := signIn("", "guess")
	for range 100 {
		if reply.Status != http.StatusUnauthorized {
			break
		}
		reply.Want(http.StatusUnauthorized, "password is wrong")
		reply = signIn("", "guess")
	}
	if reply.Want(http.StatusTooManyRequests, "Rate limit reached"); strings.Contains(string(reply.Body), "password is wrong") {
		t.Error("a rate limit passes for a wrong password")
	}
}
