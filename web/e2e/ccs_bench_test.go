package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"gavel/web/servertest"
)

// BenchmarkContestAPI reads a finished contest of a world final's size, of ten times that, and of the large
// contest's. Each result has five tests. A request is timed with its transfer, and its baseline is
// encoding/json alone, writing the same scoreboard or events from maps that are already in memory.
func BenchmarkContestAPI(b *testing.B) {
	for _, size := range [][2]int{{140, 15}, {1400, 15}, {largeTeams, largeSubmissions / largeTeams}} {
		teams, triesEach := size[0], size[1]
		b.Run(fmt.Sprint(teams, "_teams"), func(b *testing.B) {
			r := startFinishedContest(b, teams, triesEach)
			public := r.Anonymous()
			timed := func(c *servertest.Client, path string) (time.Duration, []byte) {
				began := time.Now()
				body := c.Get(r.ccs() + path).Want(http.StatusOK).Body
				return time.Since(began), body
			}
			report := func(name string, took time.Duration) { b.ReportMetric(took.Seconds()*1000, name+"-ms") }
			compare := func(name, path string, times int, documents func([]byte) [][]byte) {
				_, body := timed(public, path)
				var values []any
				for _, document := range documents(body) {
					values = append(values, nil)
					check(b, json.Unmarshal(document, &values[len(values)-1]))
				}
				var ours, baseline time.Duration
				for range times {
					took, _ := timed(public, path)
					began, encoder := time.Now(), json.NewEncoder(io.Discard)
					for _, value := range values {
						check(b, encoder.Encode(value))
					}
					ours, baseline = ours+took, baseline+time.Since(began)
				}
				report(name, ours/time.Duration(times))
				report(name+"-baseline", baseline/time.Duration(times))
				b.ReportMetric(float64(baseline)/float64(ours), name+"-speedup")
			}

			public.Get(r.path + "/standings").Want(http.StatusOK)
			memory := megabytes(b, fmt.Sprint(r.PID()), "status", "RssAnon")
			took, _ := timed(public, "/state")
			report("first-read", took)
			b.ReportMetric(megabytes(b, fmt.Sprint(r.PID()), "status", "RssAnon")-memory, "log-MB")
			took, _ = timed(public, "/scoreboard")
			report("new-scoreboard", took)
			compare("scoreboard", "/scoreboard", 5, func(body []byte) [][]byte { return [][]byte{body} })
			compare("replay", "/event-feed", 1, func(body []byte) [][]byte { return bytes.Split(bytes.TrimSpace(body), []byte("\n")) })
			took, feed := timed(r.Admin, "/event-feed")
			equal(b, "runs", strings.Count(string(feed), `"type":"runs"`), teams*triesEach*5)
			report("replay-with-runs", took)
			b.ReportMetric(0, "ns/op")
		})
	}
}

func startFinishedContest(b *testing.B, teams, triesEach int) *round {
	s := servertest.Start(b, servertest.Options{Config: unlimited, SkipExamples: true})
	var columns []object
	for i := range largeProblems {
		s.AddProblem(fmt.Sprint("p", i), sumTests)
		columns = append(columns, object{"id": fmt.Sprint("p", i)})
	}
	start := time.Now().Add(-6 * time.Hour)
	s.Admin.Do(post, contestsPath, object{"name": "Final", "start": start, "length": "5h", "public": true, "problems": columns}).Want(http.StatusCreated)
	s.Stop()
	fillContest(b, s.Data, teams, triesEach, 5)
	s.Start()
	s.WaitReady()
	r := &round{Server: s, tb: b, path: contestsPath + "/1", jury: s.Admin}
	r.act("finalize").Want(http.StatusOK)
	return r
}
