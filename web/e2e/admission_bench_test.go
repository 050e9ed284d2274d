package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"gavel/store"
	"gavel/web/servertest"
)

var kilobyteSubmission = `{"problem": "sum", "language": "python", "source": "` + adder + " #" + strings.Repeat("x", 930) + `"}`

func startWarm(b *testing.B, options servertest.Options) *servertest.Server {
	b.Helper()
	options.SkipExamples = true
	s := servertest.Start(b, options)
	s.WaitReady()
	s.AddProblem("sum", sumTests)
	return s
}

// BenchmarkRefusal sets a 429 beside an empty Fiber handler. The target is half its rate.
func BenchmarkRefusal(b *testing.B) {
	const count = 60_000
	s := startWarm(b, servertest.Options{Config: "admit.rules.judging = {rate = 1, per = '1h'}\n"})
	ada, baseline := s.NewUser("ada", "student"), startBaseline(b)
	ada.Wait(ada.Submit("sum", "python", adder))
	rate := func(url, path string, status int) float64 {
		request := rawPost(path, ada.Authorization, "", kilobyteSubmission)
		perSecond, _ := flood(b, url, count, status, func(int) []byte { return request })
		return perSecond
	}
	var refused, empty []float64
	for range 3 {
		refused = append(refused, rate(s.URL, submissions, http.StatusTooManyRequests))
		empty = append(empty, rate(baseline, "/empty", http.StatusOK))
	}
	report(b, map[string]float64{"refusals/s": median(refused), "empty/s": median(empty), "refusals/empty": median(refused) / median(empty)})
}

// BenchmarkAcknowledgement sets durable 202s for 20,000 users beside one bbolt Update
// for each request. The target is three times its rate, with a p99 under 50 ms.
func BenchmarkAcknowledgement(b *testing.B) {
	const users = 20_000
	data := b.TempDir()
	tokens := seedUsers(b, data, users)
	s := startWarm(b, servertest.Options{Data: data, Config: "[admit]\npaused = true\nmax_wait = '1000h'\nrules.tenant.off = true\n"})
	to := func(path string) func(int) []byte {
		return func(n int) []byte { return rawPost(path, tokens[n*7919%users], strconv.Itoa(n), kilobyteSubmission) }
	}
	updates, _ := flood(b, startBaseline(b), users/4, http.StatusOK, to("/update"))
	acks, p99 := flood(b, s.URL, 2*users, http.StatusAccepted, to(submissions))
	report(b, map[string]float64{"acks/s": acks, "updates/s": updates, "acks/updates": acks / updates, "p99-ms": p99.Seconds() * 1000})
}

// seedUsers makes a data folder with an admin and students, and returns the students' Authorization headers.
func seedUsers(b *testing.B, data string, count int) []string {
	b.Helper()
	first := servertest.Start(b, servertest.Options{Data: data, SkipExamples: true})
	first.Stop()
	st, err := store.Open(data)
	check(b, err)
	tokens := make([]string, count)
	var adders errgroup.Group
	adders.SetLimit(1000)
	for i := range tokens {
		adders.Go(func() error {
			user, err := st.AddUser(store.User{Name: fmt.Sprint("student", i), Role: store.Student})
			if err == nil {
				tokens[i], err = st.AddCredential(store.Credential{User: user.ID})
			}
			tokens[i] = "Bearer " + tokens[i]
			return err
		})
	}
	check(b, adders.Wait())
	check(b, st.Close())
	return tokens
}

// BenchmarkQuietUser sets a quiet user's time to verdict, while ten others keep
// the queue full of endless loops, beside that on an idle server. The target is
// a delay of at most one turn of each flooder.
func BenchmarkQuietUser(b *testing.B) {
	const flooders, backlog, turn = 10, 20, 200 * time.Millisecond
	s := startWarm(b, servertest.Options{Config: "admit.rules.judging.off = true\n"})
	s.AddProblem("short", map[string]string{
		"problem.yaml":     fmt.Sprintf("problem_format_version: 2025-09\nname: Short\nlimits: {time_limit: %v}\n", turn.Seconds()),
		"data/secret/1.in": "1 2\n", "data/secret/1.ans": "3\n",
	})
	quiet := s.NewUser("quiet", "student")
	verdictTime := func() float64 {
		return timed(func() { equal(b, "verdict", quiet.Wait(quiet.Submit("sum", "python", adder)).Verdict, "AC") })
	}
	idle := median([]float64{verdictTime(), verdictTime(), verdictTime()})
	const endless = "while True: pass"
	loop := func() { s.Admin.Wait(s.Admin.Submit("short", "python", endless)) }
	turnMS := min(timed(loop), timed(loop)) // its one test, with what it costs to start and stop
	for i := range flooders {
		flooder := s.NewUser(fmt.Sprint("flooder", i), "student")
		for range backlog {
			flooder.Submit("short", "python", endless)
		}
	}
	var worst float64
	for range 5 {
		worst = max(worst, verdictTime())
		time.Sleep(turn * 3 / 2) // to arrive at another point of the flooders' round
	}
	var state struct{ Slots float64 }
	s.Admin.Get("/api/v1/admission").Want(http.StatusOK).Decode(&state)
	allowed := flooders * turnMS / state.Slots
	report(b, map[string]float64{"idle-ms": idle, "flooded-worst-ms": worst, "one-turn-each-ms": allowed, "delay/one-turn-each": (worst - idle) / allowed})
}
