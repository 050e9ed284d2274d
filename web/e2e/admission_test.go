package e2e

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"gavel/web/servertest"
)

const hourly = "admit.rules.judging = {rate = 2, per = '1h'}\n"

// begin sends the start of a request over a connection of its own.
func begin(t *testing.T, s *servertest.Server, c *servertest.Client, path string, length int, body string) net.Conn {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.Address)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: gavel\r\nAuthorization: %s\r\nContent-Length: %d\r\n\r\n%s", path, c.Authorization, length, body)
	check(t, err)
	return conn
}

func statusOn(t *testing.T, conn net.Conn) int {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check(t, err)
	check(t, response.Body.Close())
	return response.StatusCode
}

type admissionState struct {
	Slots     int
	SlotsBusy int `json:"slots_busy"`
	State     string
	Resources []struct {
		Used int
	}
}

func admission(s *servertest.Server) (state admissionState) {
	s.Admin.Get("/api/v1/admission").Want(http.StatusOK).Decode(&state)
	return state
}

func TestAQuotaRefusesBeforeTheBodyAndSurvivesAKill(t *testing.T) {
	s, ada := start(t, hourly)
	first := ada.Send("sum", "python", adder).Want(http.StatusAccepted)
	equal(t, "policy", first.Header.Get("RateLimit-Policy"), `"judging";q=2;w=3600`)
	ada.Submit("sum", "python", adder)
	refused := ada.Send("sum", "python", adder, "X-Attempt", "2").Want(http.StatusTooManyRequests, `"rule":"judging"`, `"retry":true`, `"reason":"quota"`)
	equal(t, "RateLimit", strings.HasPrefix(refused.Header.Get("RateLimit"), `"judging";r=0;t=`), true)
	equal(t, "Retry-After", refused.Header.Get("Retry-After") != "", true)
	equal(t, "with the body unsent", statusOn(t, begin(t, s, ada, submissions, 500<<10, "{")), http.StatusTooManyRequests)
	s.Admin.Submit("sum", "python", adder)
	bulk := s.NewUser("bulk", "service")
	for range 3 {
		bulk.Submit("sum", "python", adder)
	}
	s.Admin.Get("/api/v1/admission").Want(http.StatusOK, `"ada"`)
	s.Admin.Get("/metrics").Want(http.StatusOK, "# TYPE gavel_", `"submit"`)

	time.Sleep(2 * time.Second) // a kill may forget the last second of spending
	s.NewUser("after-the-flush", "student")
	s.Kill()
	s.Start()
	ada.Send("sum", "python", adder).Want(http.StatusTooManyRequests)

	s.Admin.Do(http.MethodPut, "/api/v1/admission", object{"mode": "sometimes"}).Want(http.StatusUnprocessableEntity, "sometimes")
	s.Admin.Do(http.MethodPut, "/api/v1/admission", object{"mode": "observe"}).Want(http.StatusOK, `"mode":"observe"`)
	ada.Submit("sum", "python", adder)
}

func TestRulesKeyOnProblemsTenantsAndProxiedAddresses(t *testing.T) {
	const rules = unlimited + `admit.rules.each-problem = {on = ["judging"], key = ["user", "problem"], rate = 1, per = "1h"}
admit.rules.each-tenant = {on = ["read"], key = ["tenant"], only = {route = ["list"]}, rate = 1, per = "1h"}
admit.rules.each-address = {on = ["read"], key = ["address"], only = {route = ["read"]}, rate = 1, per = "1h"}
`
	s, ada := start(t, rules)
	s.AddProblem("other", sumTests)
	ada.Submit("sum", "python", adder)
	ada.Send("sum", "python", adder).Want(http.StatusTooManyRequests, "each-problem")
	ada.Submit("other", "python", adder)

	s.Admin.Get(problems).Want(http.StatusOK)
	ada.Get(problems).Want(http.StatusTooManyRequests, "each-tenant")
	s.Admin.Do(patch, "/api/v1/users/ada", object{"own_tenant": true}).Want(http.StatusOK)
	ada.Get(problems).Want(http.StatusOK)

	from := func(address string) servertest.Reply { return ada.Get("/api/v1/me", "X-Forwarded-For", address) }
	from("192.0.2.1").Want(http.StatusOK)
	from("192.0.2.2").Want(http.StatusTooManyRequests, "each-address")
	equal(t, "warnings", strings.Count(s.Log(), "add it to admit.proxies"), 1)
	s.Configure(rules + "admit.proxies = ['127.0.0.1']\n")
	servertest.Eventually(t, "the proxy is believed", func() bool { return from("192.0.2.2").Status == http.StatusOK })
	from("192.0.2.3, 192.0.2.2").Want(http.StatusTooManyRequests)
}

func TestTheBacklogIsBoundedAndDeadlinesAreKept(t *testing.T) {
	s, ada := start(t, unlimited+"admit.max_pending = 2\nadmit.paused = true\n")
	ada.Send("sum", "python", adder, "Request-Timeout", "0").Want(http.StatusServiceUnavailable, "expired")
	ada.Submit("sum", "python", adder)
	last := ada.Submit("sum", "python", adder)
	refused := ada.Send("sum", "python", adder).Want(http.StatusServiceUnavailable, "max_pending", `"retry":true`)
	equal(t, "Retry-After", refused.Header.Get("Retry-After") != "", true)
	s.Admin.Send("sum", "python", adder).Want(http.StatusAccepted, `"position":2`)
	servertest.Eventually(t, "a poll is answered by its deadline", func() bool {
		began := time.Now()
		return ada.Get(submission(last)+"?wait=60s", "Request-Timeout", "0.5").Has(`"queued"`) && time.Since(began) < 30*time.Second
	})
	pause(s, false)
	ada.Wait(last)
	servertest.Eventually(t, "a place is free", func() bool { return ada.Send("sum", "python", adder).Status == http.StatusAccepted })
}

func TestABadReloadKeepsTheOldSettings(t *testing.T) {
	s, ada := start(t, hourly)
	policy := func() string { return ada.Send("sum", "python", "").Header.Get("RateLimit-Policy") }
	s.Configure("admit.rules.judging.rat = 9\n")
	check(t, syscall.Kill(s.PID(), syscall.SIGHUP))
	servertest.Eventually(t, "the mistake is logged", func() bool { return strings.Contains(s.Log(), "line 4: admit.rules.judging.rat") })
	equal(t, "policy", policy(), `"judging";q=2;w=3600`)
	run(t, s.Command("serve"), 2, "line 4", "unknown key")
	s.Configure("admit.rules.judging.rate = 9\n")
	servertest.Eventually(t, "the new rate holds", func() bool { return policy() == `"judging";q=9;w=1` })
}

func TestACustomRunEndsWithItsCaller(t *testing.T) {
	s, ada := start(t, unlimited)
	ada.Do(post, "/api/v1/runs", object{"language": "python", "source": adder, "input": "4 5"}).Want(http.StatusOK, `"stdout":"9\n"`, `"verdict":"AC"`)
	// Left alone, this run would outlast the wait for its slot below.
	s.AddProblem("long", map[string]string{"problem.yaml": "name: Long\n", ".timelimit": "60", "data/secret/1.in": "", "data/secret/1.ans": ""})
	body := `{"problem": "long", "language": "python", "source": "import time; time.sleep(999)"}`
	conn := begin(t, s, ada, "/api/v1/runs", len(body), body)
	servertest.Eventually(t, "the run starts", func() bool { return admission(s).SlotsBusy == 1 })
	left := time.Now()
	check(t, conn.Close())
	servertest.Eventually(t, "its slot is free", func() bool { return admission(s).SlotsBusy == 0 })
	equal(t, "it ran on to its limit", time.Since(left) > time.Minute, false)
}

func TestABrokenOffBodyFreesItsPermitsAndItsKey(t *testing.T) {
	s, ada := start(t, unlimited)
	held := func() (permits int) {
		for _, r := range admission(s).Resources {
			permits += r.Used
		}
		return permits - 1 // the asking request's own
	}
	start := `{"problem": "sum", "language": "python", "source": "print(3)"}` + strings.Repeat(" ", 9<<10)
	conns := []net.Conn{begin(t, s, ada, submissions+"?key=k", 2<<20, start), begin(t, s, s.Admin, problems, 2<<20, start)}
	servertest.Eventually(t, "both are admitted", func() bool { return held() == 2+2+32 })
	for _, conn := range conns {
		check(t, conn.Close())
	}
	servertest.Eventually(t, "all is given back", func() bool { return held() == 0 })
	ada.Send("sum", "python", adder, "Idempotency-Key", "k").Want(http.StatusAccepted, `"id":1,`)
	equal(t, "files", storedFiles(t, s), len(sumTests))
}

func TestUnderPressureListsStateTheirAge(t *testing.T) {
	s, ada := start(t, unlimited)
	s.AddProblem("secret", sumTests)
	s.Admin.Do(post, contestsPath, object{"name": "Final", "length": "1h"}).Want(http.StatusCreated)
	s.NewUser("red", "student")
	s.Admin.Do(put, contestsPath+"/1/members/red", object{"role": "team"}).Want(http.StatusNoContent)
	// No disk commits this fast, so any write is overload.
	s.Configure("[admit]\nview_max_age = '1m'\nrules.read.off = true\n" +
		"overload = {commit_latency = '1ms', enter_after = '1ms', exit_after = '1h', cpu_delay = '1h', turn_wait = '1ms'}\n")
	bulk := s.NewUser("bulk", "service")
	servertest.Eventually(t, "the server is overloaded", func() bool {
		bulk.Send("sum", "python", sleeper)
		return admission(s).State != "normal"
	})
	ada.Get(problems).Want(http.StatusOK)
	cached := ada.Get(problems).Want(http.StatusOK, "secret", "as_of")
	equal(t, "Age", cached.Header.Get("Age") != "", true)
	equal(t, "Age on demand for fresh data", ada.Get(problems, "Cache-Control", "no-cache").Header.Get("Age"), "")
	s.Admin.Do(patch, problems+"/secret", object{"published": false}).Want(http.StatusOK)
	s.Admin.Get(problems).Want(http.StatusOK, "secret")
	ada.Get(problems).Want(http.StatusOK, `"total":1`)
	equal(t, "the service's list", len(listed(bulk, "")) > 0, true)
	equal(t, "another's cached list", len(listed(ada, "")), 0)
	s.Admin.Do(post, problems, servertest.Zip(t, sumTests)).Want(http.StatusServiceUnavailable, "overload")
	// A team's lost password is no batch work.
	s.Admin.Do(post, contestsPath+"/1/passwords?name=red", nil, "Request-Timeout", "30").Want(http.StatusOK, `"sets_password":true`)
}

func TestARejudgePausesAndResumesAcrossAKill(t *testing.T) {
	const count = 6
	s, ada := start(t, unlimited+"judge.slots = 1\n")
	for range count {
		equal(t, "version", ada.Wait(ada.Submit("sum", "python", adder)).Version, 1)
	}
	s.AddProblem("sum", map[string]string{"1.in": "1 2\n", "1.out": "4\n"})
	pause(s, true)
	s.Admin.Do(post, problems+"/sum/rejudge", nil).Want(http.StatusAccepted, `"total":6`, `"status":"running"`)
	servertest.Eventually(t, "the job has filled its window", func() bool {
		return strings.Contains(string(ada.Get(submission(count-1)).Want(http.StatusOK, `"verdict":"AC"`).Body), `"rejudging":true`)
	})
	s.Admin.Do(patch, "/api/v1/jobs/1", object{"paused": true}).Want(http.StatusOK, `"status":"paused"`)
	s.Kill()
	s.Start()
	ada.Get(submission(count-1)+"?wait=60s").Want(http.StatusOK, `"verdict":"WA"`, `"version":2`)
	ada.Wait(ada.Submit("sum", "python", adder))
	s.Admin.Get("/api/v1/jobs/1").Want(http.StatusOK, `"done":2`, `"status":"paused"`)
	s.Admin.Do(patch, "/api/v1/jobs/1", object{"paused": false}).Want(http.StatusOK)
	servertest.Eventually(t, "the job is done", func() bool { return strings.Contains(string(s.Admin.Get("/api/v1/jobs").Body), `"status":"done"`) })
	s.Admin.Get("/api/v1/jobs/1").Want(http.StatusOK, `"done":6`, `"changed":6`)
	equal(t, "wrong answers", len(listed(ada, "?verdict=WA")), count+1)
	equal(t, "right answers", len(listed(ada, "?verdict=AC")), 0)
}

func TestAWaitForAdmissionMakesNobodyLateAndGivesNobodyTime(t *testing.T) {
	s, _ := start(t, unlimited)
	r := newRound(t, s, nil)
	path := r.path + "/submissions?key=k"
	body := `{"problem": "A", "language": "python", "source": "print(3)"` + strings.Repeat(" ", 400<<10)
	// A request that never ends holds its key, and so keeps the next one with that key at the door.
	holders := []net.Conn{begin(t, s, r.red, path, 2<<20, body), begin(t, s, r.blue, path, 2<<20, body)}
	servertest.Eventually(t, "both are admitted", func() bool {
		permits := 0
		for _, resource := range admission(s).Resources {
			permits += resource.Used
		}
		return permits == 1+2*(1+2)
	})
	prompt, slow := begin(t, s, r.red, path, len(body)+1, body+"}"), begin(t, s, r.blue, path, len(body)+1, body)
	time.Sleep(2 * time.Second)
	r.act("end").Want(http.StatusOK)
	time.Sleep(500 * time.Millisecond) // the kernel tells a byte's age only in ticks
	_, err := fmt.Fprint(slow, "}")
	check(t, err)
	time.Sleep(200 * time.Millisecond)
	for _, holder := range holders {
		check(t, holder.Close())
	}
	equal(t, "sent in time", statusOn(t, prompt), http.StatusAccepted)
	equal(t, "finished after the end", statusOn(t, slow), http.StatusConflict)
}
