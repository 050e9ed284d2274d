package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"gavel/web/servertest"
)

// BenchmarkStandingsPage serves the large contest's whole HTML page to its 2,000 teams, each with its
// own row. The targets are 10,000 pages a second while verdicts arrive, and 100 MB for 2,000 open
// pages, which may not slow judging.
func BenchmarkStandingsPage(b *testing.B) {
	r, tokens := startLargeContest(b)
	request := func(path string, n int) []byte {
		return fmt.Appendf(nil, "GET /contests/1%s HTTP/1.1\r\nHost: gavel\r\nAccept-Language: en\r\nAccept-Encoding: gzip\r\nAuthorization: Bearer %s\r\n\r\n", path, tokens[n%largeTeams])
	}
	solved := 0
	solve := func() float64 {
		team := r.Anonymous()
		team.Authorization = "Bearer " + tokens[solved%largeTeams]
		solved++
		return timed(func() { team.Wait(r.send(team, adder).Want(http.StatusAccepted).Submission().ID) })
	}
	judging := func() float64 {
		var times []float64
		for range 20 {
			times = append(times, solve())
		}
		return median(times)
	}
	// Any traffic lets the heap grow to the collector's goal, which is no cost of open pages.
	flood(b, r.URL, 30_000, http.StatusOK, func(n int) []byte { return request("/standings", n%200) })
	metrics := map[string]float64{"judging-ms": judging()}

	// Each reader asks for the page, for the next change, and for five more boards, and reads nothing.
	pid := strconv.Itoa(r.PID())
	before, version := megabytes(b, pid, "status", "RssAnon"), r.standings(r.Anonymous()).Version
	var readers []net.Conn
	for n := range largeTeams {
		conn, err := net.Dial("tcp", strings.TrimPrefix(r.URL, "http://"))
		check(b, err)
		_, err = conn.Write(slices.Concat(request("/standings", n), request(fmt.Sprint("/standings/live?seen=", version), n), slices.Repeat(request("/standings/live", n), 5)))
		check(b, err)
		readers = append(readers, conn)
	}
	time.Sleep(2 * time.Second)
	waiting := megabytes(b, pid, "status", "RssAnon")
	metrics["judging-beside-pages-ms"] = judging()
	metrics["2000-pages-MB"] = max(waiting, megabytes(b, pid, "status", "RssAnon")) - before
	for _, conn := range readers {
		check(b, conn.Close())
	}

	solvedBefore, stop := solved, repeatedly(b, func() { solve() })
	metrics["pages/s"], _ = flood(b, r.URL, 40_000, http.StatusOK, func(n int) []byte { return request("/standings", n) })
	stop()
	empty, _ := flood(b, startBaseline(b), 40_000, http.StatusOK, func(int) []byte { return rawPost("/empty", "", "", "") })
	metrics["verdicts-meanwhile"], metrics["empty-handler/s"], metrics["pages/empty"] = float64(solved-solvedBefore), empty, metrics["pages/s"]/empty
	report(b, metrics)
}

func startLargeContest(b *testing.B) (_ *round, tokens []string) {
	b.Helper()
	// A flood that takes all the CPU is what the server would shed.
	s := startWarm(b, servertest.Options{Config: unlimited + "admit.rules.tenant.off = true\nadmit.overload.cpu_delay = '1h'\n"})
	var columns []object
	for i := range largeProblems {
		s.AddProblem(fmt.Sprint("p", i), sumTests)
		columns = append(columns, object{"id": fmt.Sprint("p", i)})
	}
	settings := object{"name": "Large", "start": time.Now().Add(-3 * time.Hour), "length": "5:00:00", "freeze": "1:00:00", "public": true, "problems": columns}
	s.Admin.Do(post, contestsPath, settings).Want(http.StatusCreated)
	s.Stop()
	tokens = fillContest(b, s.Data, largeTeams, largeSubmissions/largeTeams, 0)
	s.Start()
	s.WaitReady()
	return &round{Server: s, tb: b, path: contestsPath + "/1"}, tokens
}

// repeatedly does some work in the background until it is stopped.
func repeatedly(b *testing.B, work func()) (stop func()) {
	working, cancel := context.WithCancel(b.Context())
	var worker sync.WaitGroup
	worker.Go(func() {
		for working.Err() == nil {
			work()
		}
	})
	return func() {
		cancel()
		worker.Wait()
	}
}
