package judge0_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gavel/web/judge0"
	"gavel/web/servertest"
	"gavel/web/service"
)

// TestPermissions walks every route as every kind of caller, with a run of ada's.
func TestPermissions(t *testing.T) {
	t.Parallel()
	robot := start(t, "admit.rules.judging.off = true\nadmit.rules.read.off = true")
	ada, admin := robot.add("ada", "student"), robot.as(robot.server.Admin)
	callers := map[string]caller{"ada": ada, "admin": admin, "robot": robot, "bob": robot.add("bob", "student"), "teacher": robot.add("teacher", "teacher")}
	adas := func() string { return fmt.Sprint(ada.run(program(bash, "echo SECRET"))["token"]) }
	token := adas()
	for _, r := range judge0.Routes(nil) {
		if r.Operation == service.OpStatic {
			continue
		}
		path := func() string {
			return strings.NewReplacer(":token", token, ":id", "46").Replace(r.Path) + "?per_page=99&tokens=" + token
		}
		body := program(bash, "true", object{"submissions": []object{program(bash, "true")}})
		if r.Method != http.MethodPost {
			body = nil
		}
		try := func(c caller, headers ...string) servertest.Reply {
			if body == nil {
				return c.do(r.Method, path(), nil, headers...)
			}
			return c.do(r.Method, path(), body, headers...)
		}
		stranger := robot.as(robot.server.Anonymous())
		exactly(t, try(stranger), 401, "")
		exactly(t, try(stranger, "X-Auth-Token", "wrong"), 401, "")
		// A browser would send these for any site's page.
		exactly(t, try(stranger, "Cookie", "gavel_session="+ada.token), 401, "")
		exactly(t, try(stranger, "Authorization", robot.server.WithPassword("admin", servertest.AdminPassword).Authorization), 401, "")
		for name, c := range callers {
			reply, sees := try(c), name == "ada" || name == "admin"
			hidden, readsRuns := !sees && strings.Contains(r.Path, ":token"), r.Method == http.MethodGet && strings.HasPrefix(r.Path, submissions)
			if hidden != (reply.Status == http.StatusNotFound) || !hidden && reply.Status > 201 || strings.Contains(string(reply.Body), "SECRET") != (sees && readsRuns) {
				t.Errorf("%s %s as %s: %d %.300s", r.Method, r.Path, name, reply.Status, reply.Body)
			}
			if r.Method == http.MethodDelete && sees {
				token = adas()
			}
		}
	}
	callers["bob"].get(judge0.Prefix+"/statistics").Want(http.StatusOK, `"total":2}`)
}

func TestTheSecondListenerAndBrowsers(t *testing.T) {
	t.Parallel()
	robot := start(t, "judge0.listen = '127.0.0.1:0'\nserver.prefix = '/judge'")
	robot.get(judge0.Prefix + "/about").Want(http.StatusOK)
	robot.server.URL = regexp.MustCompile(`also at (\S+)`).FindStringSubmatch(robot.server.Log())[1]
	anyone := robot.server.Anonymous()
	anyone.Get("/version?X-Auth-Token="+robot.token).Want(http.StatusOK, "1.13.1")
	for _, path := range []string{"/healthz", "/api/v1/problems", "/judge/healthz", "/../healthz", "/%2e%2e/healthz"} {
		robot.server.Admin.Get(path).Want(http.StatusNotFound)
	}
	for _, reply := range []servertest.Reply{
		anyone.Do(http.MethodOptions, "/submissions", nil, "Origin", "http://ide.test", "Access-Control-Request-Headers", "x-auth-token").Want(http.StatusOK),
		robot.do(http.MethodPost, "/submissions?wait=true", program(bash, "echo 7"), "Origin", "http://ide.test").Want(http.StatusCreated, `"7\n"`),
	} {
		if reply.Header.Get("Access-Control-Allow-Origin") != "*" {
			t.Errorf("a page cannot read this: %v", reply.Header)
		}
	}
}

func distinct(count int) (requests []object) {
	for i := range count {
		requests = append(requests, program(bash, fmt.Sprint("echo ", i)))
	}
	return requests
}

func TestQuotaAndCapacity(t *testing.T) {
	t.Parallel()
	robot := start(t, "admit.max_pending = 25\nadmit.rules.judging = {rate = 1, per = '1h', burst = 5}\nadmit.rules.read.off = true")
	robot.server.AddProblem("any", map[string]string{"1.in": "", "1.out": ""})
	robot.pause()
	ada, same := robot.add("ada", "student"), slices.Repeat(distinct(1), 20)
	ada.queue(same...)
	ada.post(batch, object{"submissions": distinct(5)}).Want(http.StatusTooManyRequests, `{"error":"too many requests`)
	servertest.Eventually(t, "the refusal's second is over", func() bool {
		return ada.post(batch, object{"submissions": distinct(3)}).Status == http.StatusCreated
	})
	// A key that is known from a submission is no way around the quota.
	robot.server.Admin.TokenFor("ada").Send("any", "bash", "true", "Idempotency-Key", "k").Want(http.StatusAccepted)
	ada.do(http.MethodPost, submissions, same[0], "Idempotency-Key", "k").Want(http.StatusTooManyRequests)
	ada.get(submissions).Want(http.StatusOK, `"total_count":23`)

	bob := robot.add("bob", "student")
	bob.queue(distinct(20)...)
	var wait int
	if _, _ = fmt.Sscan(bob.post(submissions, same[0]).Want(http.StatusTooManyRequests).Header.Get("Retry-After"), &wait); wait < 15*3600 {
		t.Errorf("after overdrawing by 15 hours' tokens, the wait is %d s", wait)
	}
	for range 3 {
		robot.queue(distinct(20)...)
	}
}

func TestAFullQueue(t *testing.T) {
	t.Parallel()
	robot := start(t, "admit.max_pending = 2\nadmit.max_wait = '2s'\njudge0.keep_mib = 1")
	robot.pause()
	ada := robot.add("ada", "student")
	ada.queue(distinct(2)...)
	exactly(t, ada.post(submissions, distinct(1)[0]), 503, `{"error":"queue is full"}`)
	robot.get(judge0.Prefix+"/config_info").Want(http.StatusOK, `"max_queue_size":64`)
	for range 4 {
		robot.queue(distinct(16)...)
	}
	exactly(t, robot.post(submissions, distinct(1)[0]), 503, `{"error":"queue is full"}`)
	robot.add("bob", "student").queue(distinct(1)...)
}
