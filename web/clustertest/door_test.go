package clustertest

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"gavel/admit/redis/redistest"
	"gavel/judge/verdict"
	"gavel/web/servertest"
)

func TestJoinedNodesServeTheSameJudge(t *testing.T) {
	certificate, key := trustedCertificate(t)
	t.Parallel()
	redis := redistest.StartWith(t, redistest.Options{Password: "the Redis password", TLS: true})
	// The rules are home's alone.
	const rules = steady + "admit.rules.judging = {rate = 6, per = '100h'}\n"
	home := startHome(t, redis, servertest.Options{Config: "server.prefix = '/judge'\n" + rules, Env: []string{
		"GAVEL_SERVER_CERTIFICATE=" + certificate, "GAVEL_SERVER_KEY=" + key, "SSL_CERT_FILE=" + certificate,
	}})
	node := home.Join(servertest.Options{Config: steady + "judge0.listen = '127.0.0.1:0'\n"})
	other := home.Join(servertest.Options{Config: steady})
	awaitShare(t, home, node, other)
	nodes := []*servertest.Server{node, other, home}
	step := func(name string, do func()) {
		t.Log(name)
		do()
	}

	step("one quota holds across the nodes", func() {
		ada := home.NewUser("ada", "student")
		for i := range 6 {
			reply := ada.At(nodes[i%3]).Send("sum", "python", adder, "Idempotency-Key", fmt.Sprint(i)).Want(http.StatusAccepted)
			equal(t, "what is left", strings.Contains(reply.Header.Get("RateLimit"), fmt.Sprintf(`"judging";r=%d;`, 5-i)), true)
			equal(t, "the verdict", ada.At(nodes[(i+1)%3]).Wait(reply.Submission().ID).Verdict, verdict.AC)
		}
		for _, n := range nodes {
			ada.At(n).Send("sum", "python", adder).Want(http.StatusTooManyRequests, "judging")
		}
		const refusal = `gavel_refusals_total{class="interactive",operation="submit",reason="quota"} 1` + "\n"
		for _, n := range nodes { // each refused its own, and passed nothing on
			n.Admin.Get("/metrics").Want(http.StatusOK, refusal)
		}
		first := ada.At(node).Send("sum", "python", adder, "Idempotency-Key", "0").Want(http.StatusAccepted).Submission()
		again := ada.At(other).Send("sum", "python", adder, "Idempotency-Key", "0", "X-Attempt", "2").Want(http.StatusAccepted).Submission()
		equal(t, "a repeat's id", again.ID, first.ID)
		unannounced := ada.At(other).Send("sum", "python", adder, "Idempotency-Key", "3").Want(http.StatusAccepted).Submission()
		equal(t, "the id of a repeat that this node has not seen", unannounced.ID, first.ID+3)
		ada.At(other).Send("sum", "python", adder, "Idempotency-Key", "new").Want(http.StatusTooManyRequests, "judging")
	})

	step("a revoked token stops at once", func() {
		ben := home.NewUser("ben", "student").At(node)
		var list struct{ Tokens []struct{ ID string } }
		ben.Get("/api/v1/users/ben/tokens").Want(http.StatusOK).Decode(&list)
		ben.Get("/metrics").Want(http.StatusForbidden)
		home.Admin.Do(http.MethodDelete, "/api/v1/users/ben/tokens/"+list.Tokens[0].ID, nil).Want(http.StatusNoContent)
		ben.Get("/api/v1/users/ben/tokens").Want(http.StatusUnauthorized)
		servertest.Eventually(t, "the node has dropped it", func() bool { return ben.Get("/metrics").Status == http.StatusUnauthorized })
	})

	step("only a node's note counts", func() {
		cai := home.NewUser("cai", "student")
		for i, n := range []*servertest.Server{home, node} {
			reply := cai.At(n).Send("sum", "python", adder, "Gavel-Relay", `{"Prepaid": true, "Ask": true}`).Want(http.StatusAccepted)
			equal(t, "it was charged", strings.Contains(reply.Header.Get("RateLimit"), fmt.Sprintf(";r=%d;", 5-i)), true)
		}
	})

	step("a repeat that only home knows costs nothing", func() {
		eve := home.NewUser("eve", "student")
		for _, n := range []*servertest.Server{home, node} {
			eve.At(n).Send("sum", "python", adder, "Idempotency-Key", "once").Want(http.StatusAccepted)
		}
		equal(t, "what is left", strings.Contains(eve.At(node).Send("sum", "python", adder).Header.Get("RateLimit"), ";r=4;"), true)
	})

	step("a contest keeps its class, and its feed flows", func() {
		team := home.NewUser("red", "student").At(node)
		home.AddProblem("secret", map[string]string{"1.in": "2 2", "1.out": "4"})
		round := object{"name": "Regional", "start": time.Now().Add(-time.Hour), "length": "5:00:00", "problems": []object{{"id": "secret"}}}
		node.Admin.Do(post, "/api/v1/contests", round).Want(http.StatusCreated)
		node.Admin.Do(http.MethodPut, "/api/v1/contests/1/members/red", object{"role": "team"}).Want(http.StatusNoContent)
		feed := node.Admin.Follow("/api/contests/1/event-feed")
		defer feed.Close()
		team.Do(post, "/api/v1/contests/1/submissions", object{"problem": "A", "language": "python", "source": adder}).Want(http.StatusAccepted)
		for _, n := range []*servertest.Server{node, home} {
			n.Admin.Get("/metrics").Want(http.StatusOK, `gavel_requests_total{class="critical",event="admitted",operation="submit"} 1`)
		}
		lines := bufio.NewScanner(feed)
		for lines.Scan() && !strings.Contains(lines.Text(), `"judgement_type_id":"AC"`) {
		}
		equal(t, "the feed tells the verdict", strings.Contains(lines.Text(), "judgements"), true)
	})

	step("the Contest API takes a submission, from the team's own seat alone", func() {
		team := home.NewUser("blue", "student").At(node)
		seat := func(address string) {
			home.Admin.Do(http.MethodPut, "/api/v1/contests/1/members/blue", object{"role": "team", "address": address}).Want(http.StatusNoContent)
		}
		files := []object{{"data": servertest.Zip(t, map[string]string{"a.py": adder})}}
		sent := object{"problem_id": "A", "language_id": "python3", "files": files}
		seat("127.0.0.1")
		where := team.Do(post, "/api/contests/1/submissions", sent).Want(http.StatusCreated).Header.Get("Location")
		team.Get(strings.TrimPrefix(where, "/judge")).Want(http.StatusOK, `"language_id":"python3"`)
		seat("192.0.2.1")
		team.Do(post, "/api/contests/1/submissions", sent).Want(http.StatusForbidden, "(127.0.0.1)")
	})

	step("Judge0 is at a node's own listener, and a batch is charged in full", func() {
		fay := home.NewUser("fay", "student")
		root := node.Fixed()
		root.URL = regexp.MustCompile(`also at (\S+)`).FindStringSubmatch(node.Log())[1]
		program := func(n int) object { return object{"language_id": 71, "source_code": fmt.Sprint("print(", n, " * 6)")} }
		home.Admin.At(root).Do(post, "/submissions?wait=true", program(7)).Want(http.StatusCreated, `"stdout":"42\n"`)
		var batch []object
		for n := range 10 {
			batch = append(batch, program(n))
		}
		fay.At(node).Do(post, "/judge0/submissions/batch", object{"submissions": batch}).Want(http.StatusCreated)
		fay.At(other).Do(post, "/judge0/submissions", program(1)).Want(http.StatusTooManyRequests)
	})

	step("pages", func() {
		browser := node.Anonymous()
		form := func(path string, values url.Values, headers ...string) servertest.Reply {
			return browser.Do(post, path, []byte(values.Encode()), append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
		}
		equal(t, "the way to sign in", browser.Get("/problems").Want(http.StatusSeeOther).Header.Get("Location"), "/judge/sign-in?next=%2Fproblems")
		reply := form("/sign-in", url.Values{"name": {"admin"}, "password": {servertest.AdminPassword}}, "Origin", "https://"+node.Address)
		cookies := (&http.Response{Header: reply.Want(http.StatusSeeOther).Header}).Cookies()
		equal(t, "the cookies", len(cookies), 2)
		equal(t, "they are for HTTPS only", cookies[0].Secure, true)
		session := cookies[0].Name + "=" + cookies[0].Value + "; " + cookies[1].Name + "=" + cookies[1].Value
		browser.Get("/admin/load", "Cookie", session).Want(http.StatusOK, `id="nodes"`, row(home, other).Name, "python&nbsp;3")
		typed := url.Values{"language": {"python"}, "code": {"print('my only copy')"}}
		form("/problems/sum/submit", typed).Want(http.StatusUnauthorized, "my only copy")
		form("/problems/sum/submit", typed, "Cookie", session, "Origin", "http://elsewhere.example").Want(http.StatusForbidden)
		browser.Get("/no/such/page").Want(http.StatusNotFound)
		head := browser.Do(http.MethodHead, "/problems/sum", nil, "Cookie", session).Want(http.StatusOK)
		equal(t, "a page's length", head.Header.Get("Content-Length"),
			home.Anonymous().Do(http.MethodHead, "/problems/sum", nil, "Cookie", session).Header.Get("Content-Length"))
	})

	step("uploads and downloads pass through", func() {
		noise := make([]byte, 3<<20)
		_, _ = rand.Read(noise)
		packed := servertest.Zip(t, map[string]string{"1.in": fmt.Sprintf("1 2\n%x\n", noise), "1.out": "3\n"})
		node.Admin.Do(post, "/api/v1/problems?problem=large", packed).Want(http.StatusCreated)
		node.Admin.Do(post, "/api/v1/problems?problem=chunked", io.MultiReader(bytes.NewReader(packed))).Want(http.StatusCreated)
		const input = "/api/v1/problems/chunked/tests/input?name=1"
		equal(t, "the test came whole", len(node.Admin.Get(input).Want(http.StatusOK).Body), 2*len(noise)+5)
		equal(t, "the package came whole", len(node.Admin.Get("/api/v1/problems/large/export").Want(http.StatusOK).Body) > len(noise), true)
		node.Admin.Do(post, "/api/v1/users", noise).Want(http.StatusRequestEntityTooLarge)
	})

	step("the deadline travels", func() {
		node.Admin.Get("/api/v1/problems", "Request-Timeout", "0s").Want(http.StatusServiceUnavailable, "expired")
		switchTo := func(paused bool) {
			node.Admin.Do(http.MethodPut, "/api/v1/admission", object{"paused": paused}).Want(http.StatusOK)
		}
		switchTo(true)
		defer switchTo(false)
		// Home ends the long poll in time for the answer to get back.
		poll := fmt.Sprint(submissions, "/", node.Admin.Submit("sum", "python", adder), "?wait=60s")
		servertest.Eventually(t, "a poll is answered by its deadline", func() bool { return node.Admin.Get(poll, "Request-Timeout", "1s").Has(`"queued"`) })
	})

	step("a node refuses what home has no room for", func() {
		dan := home.NewUser("dan", "service").At(node)
		home.Configure("server.prefix = '/judge'\nadmit.limits.free_disk_mb = 1000000000\n" + rules)
		servertest.Eventually(t, "the node itself refuses", func() bool {
			return dan.Send("sum", "python", adder).Status == http.StatusServiceUnavailable &&
				node.Admin.Get("/metrics").Has(`operation="submit",reason="disk"} 1`)
		})
	})

	for _, n := range nodes {
		if log := n.Log(); strings.Contains(log, servertest.ClusterSecret) || strings.Contains(log, "Redis password") {
			t.Errorf("a secret is in the log:\n%s", log)
		}
	}
}

func TestWhoMayJoin(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	home := servertest.StartHome(t, redis.URL, servertest.Options{Config: steady, SkipExamples: true})
	single := servertest.Start(t, servertest.Options{Config: steady, SkipExamples: true})

	for want, options := range map[string]servertest.Options{
		"different values of GAVEL_CLUSTER_SECRET": {Env: []string{"GAVEL_CLUSTER_SECRET=some other secret"}},
		"openssl rand":                           {Env: []string{"GAVEL_CLUSTER_SECRET="}},
		"install the same version on every node": {Binary: servertest.CopyOfBinary(t, 0)},
		"a home node runs with --redis":          {Env: []string{"GAVEL_JOIN=" + single.URL}},
		"as a browser would":                     {Env: []string{"GAVEL_JOIN=" + home.Address}},
		"--join needs --redis":                   {Env: []string{"GAVEL_REDIS="}},
	} {
		output, err := home.NewNode(options).Command("serve", "--listen", "127.0.0.1:0").CombinedOutput()
		if err == nil || !strings.Contains(string(output), want) {
			t.Errorf("want a failure with %q, got %v: %s", want, err, output)
		}
	}
	equal(t, "home logs a refusal", strings.Contains(home.Log(), "a node was refused"), true)
	equal(t, "the nodes", len(status(home).Nodes), 1)
}

func TestASingleNodeDialsNothing(t *testing.T) {
	t.Parallel()
	trace := filepath.Join(t.TempDir(), "trace")
	single := servertest.Start(t, servertest.Options{
		Config: steady, SkipExamples: true, Wrap: []string{"strace", "-Dfqq", "--seccomp-bpf", "-e", "trace=bind,connect", "-e", "signal=none", "-o", trace},
	})
	single.AddProblem("sum", sumTests)
	ada := single.NewUser("ada", "student")
	equal(t, "the verdict", ada.Wait(ada.Submit("sum", "python", adder)).Verdict, verdict.AC)
	calls, err := os.ReadFile(trace)
	check(t, err)
	equal(t, "its listening was traced", regexp.MustCompile(`bind\(.*AF_INET`).Match(calls), true)
	equal(t, "what it dialled", string(regexp.MustCompile(`connect\(.*(AF_INET|redis).*`).Find(calls)), "")
}
