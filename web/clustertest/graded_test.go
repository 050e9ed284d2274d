package clustertest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"gavel/admit/redis/redistest"
	"gavel/web/servertest"
)

// behindProxy is a server as it is reached through a reverse proxy that says it has ended TLS.
func behindProxy(t *testing.T, s *servertest.Server) *servertest.Server {
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: s.Address})
		r.Out.Host, r.Out.Header["X-Forwarded-For"] = r.In.Host, r.In.Header["X-Forwarded-For"]
		r.SetXForwarded()
		r.Out.Header.Set("X-Forwarded-Proto", "https")
	}})
	t.Cleanup(proxy.Close)
	front := s.Fixed()
	front.URL, front.Address = strings.Replace(s.URL, "http://"+s.Address, proxy.URL, 1), proxy.Listener.Addr().String()
	return front
}

func TestGradedWorkThroughAProxyAndAJoinedNode(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	home := startHome(t, redis, servertest.Options{Config: "server.prefix = '/judge'\nadmit.proxies = ['127.0.0.1']\nadmit.shared.wait = '1s'\njudge.slots = 1\n"})
	node := home.Join(servertest.Options{Config: steady})
	awaitShare(t, home, node)
	front := behindProxy(t, node)
	ada, bob, red := home.NewUser("ada", "student").At(front), home.NewUser("bob", "student").At(front), home.NewUser("red", "student").At(front)
	home.Admin.Do(http.MethodPatch, "/api/v1/users/ada", object{"password": "secret"}).Want(http.StatusOK)

	t.Log("a team's seat is the address that the proxy names")
	home.AddProblem("secret", sumTests)
	home.Admin.Do(post, "/api/v1/contests", object{"name": "Cup", "start": time.Now(), "length": "5h", "problems": []object{{"id": "secret"}}}).Want(http.StatusCreated)
	home.Admin.Do(http.MethodPut, "/api/v1/contests/1/members/red", object{"role": "team", "address": "192.0.2.1"}).Want(http.StatusNoContent)
	red.Get("/api/v1/contests/1", "X-Forwarded-For", "192.0.2.1").Want(http.StatusOK)
	red.Get("/api/v1/contests/1", "X-Forwarded-For", "192.0.2.1, 192.0.2.2").Want(http.StatusForbidden, "192.0.2.2")

	t.Log("an exam takes one browser, at whichever node")
	home.Admin.Do(post, "/api/v1/courses", object{"name": "7A"}).Want(http.StatusCreated)
	home.Admin.Do(post, "/api/v1/courses/1/members", object{"names": []string{"ada", "bob"}}).Want(http.StatusOK)
	start := time.Now().Add(-time.Hour)
	exam := object{"title": "Final", "problems": []object{{"id": "sum"}}, "exam": true, "one_sign_in": true}
	exam["classes"] = []object{{"course": 1, "start": start, "deadline": time.Now().Add(time.Hour)}}
	home.Admin.Do(post, "/api/v1/assignments", exam).Want(http.StatusCreated)
	form := func(at *servertest.Server, path, fields, cookies string) servertest.Reply {
		return at.Anonymous().Do(post, path, []byte(fields), "Content-Type", "application/x-www-form-urlencoded", "Origin", "https://"+at.Address, "Cookie", cookies)
	}
	signIn := func(at *servertest.Server, device string) servertest.Reply {
		return form(at, "/sign-in", "name=ada&password=secret", "gavel_device="+device)
	}
	var session string
	for _, cookie := range (&http.Response{Header: signIn(front, "first").Want(http.StatusSeeOther).Header}).Cookies() {
		equal(t, "a cookie's terms", fmt.Sprint(cookie.Secure, " ", strings.TrimSuffix(cookie.Path, "/")), "true /judge")
		session += cookie.Name + "=" + cookie.Value + "; "
	}
	signIn(front, "second").Want(http.StatusForbidden, "another computer")
	signIn(home, "second").Want(http.StatusForbidden, "another computer")
	ada.Get("/api/v1/me").Want(http.StatusForbidden, "one browser")
	const typed, path = "language=python&code=print(3)", "/assignments/1/problems/sum/submit"
	equal(t, "the way on", form(front, path, typed, session).Want(http.StatusSeeOther).Header.Get("Location"), "/judge/submissions/1")
	home.Admin.At(front).Do(http.MethodDelete, "/api/v1/assignments/1/pupils/ada/seat", nil).Want(http.StatusNoContent)
	form(front, path, typed, session).Want(http.StatusUnauthorized, "print(3)")
	signIn(front, "second").Want(http.StatusSeeOther)

	t.Log("a wait at the node makes nobody late")
	delete(exam, "classes")
	exam["one_sign_in"] = false
	home.Admin.Do(http.MethodPatch, "/api/v1/assignments/1", object{"paper": exam}).Want(http.StatusOK)
	const handIn = "/api/v1/assignments/1/submissions"
	for _, padding := range []int{0, 20 << 10} { // the door reads a small body ahead, and a large one afterwards
		servertest.Eventually(t, "Redis is in full use", func() bool { return node.Admin.Get("/metrics").Has("gavel_redis_share_ratio 1\n") })
		redis.Freeze() // which keeps the request at the node's door for a second
		var stored struct{ Time time.Time }
		sent := time.Now()
		bob.Do(post, handIn, object{"problem": "sum", "language": "python", "source": adder + strings.Repeat(" ", padding)}).Want(http.StatusAccepted).Decode(&stored)
		if stored.Time.Before(sent.Add(-time.Second/2)) || time.Since(stored.Time) < time.Second/2 {
			t.Errorf("with %d more bytes, it was sent at %v, counts from %v, and was answered at %v", padding, sent, stored.Time, time.Now())
		}
		redis.Thaw()
	}

	t.Log("a body that ends after the deadline is late")
	body, sender := io.Pipe()
	go func() {
		_, _ = fmt.Fprint(sender, `{"problem": "sum", "language": "python", "source": "print(3)"`, strings.Repeat(" ", 20<<10))
		_, err := home.Admin.Try(http.MethodPatch, "/api/v1/assignments/1", object{"schedule": object{"start": start, "deadline": time.Now()}})
		time.Sleep(500 * time.Millisecond) // the kernel tells a byte's age only in ticks
		_, _ = fmt.Fprint(sender, "}")
		sender.CloseWithError(err)
	}()
	bob.Do(post, handIn, body).Want(http.StatusConflict, "closed at")
}
