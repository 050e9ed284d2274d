package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"gavel/judge/contest"
	"gavel/judge/verdict"
	"gavel/store"
	"gavel/web/servertest"
)

const largeTeams, largeProblems, largeSubmissions = 2000, 13, 100_000

// fillContest stores the teams of contest 1 with their judged submissions, none to problem A, and returns their tokens.
func fillContest(b *testing.B, dir string, teams, triesEach, tests int) []string {
	b.Helper()
	st, err := store.Open(dir)
	check(b, err)
	users, tokens := make([]*store.User, teams), make([]string, teams)
	for i := range users {
		users[i] = &store.User{Name: fmt.Sprint("team", i), Role: store.Student}
	}
	check(b, st.SaveContestUsers(users, 1, func(c *store.Contest) error {
		for _, u := range users {
			c.Roster.Teams = append(c.Roster.Teams, contest.Team{ID: u.Name, Name: "The " + u.Name, Organization: "A University of Technology"})
			c.Roster.Members = append(c.Roster.Members, store.Member{User: u.ID, Role: "team", Team: u.Name})
		}
		return nil
	}))
	var writers errgroup.Group
	start := st.Contests.Get(1).Clock.Start
	for i, u := range users {
		writers.Go(func() (err error) {
			random := rand.New(rand.NewPCG(1, uint64(i)))
			tokens[i], err = st.AddCredential(store.Credential{User: u.ID})
			for range triesEach {
				sub := store.Submission{
					User: u.ID, Problem: fmt.Sprint("p", 1+random.IntN(largeProblems-1)), Language: "python", Event: "contest:1",
					Time: start.Add(time.Duration(random.Int64N(int64(3 * time.Hour)))),
				}
				result := verdict.Result{Verdict: []verdict.Verdict{verdict.AC, verdict.WA, verdict.WA, verdict.TLE}[random.IntN(4)]}
				result.Tests = slices.Repeat([]verdict.Test{{Name: "secret/1", Verdict: result.Verdict}}, tests)
				err = errors.Join(err, st.AddSubmission(&sub, store.Source{}, &store.Entry{User: u.ID}, nil))
				err = errors.Join(err, st.Finish(sub.ID, 0, result, 1, sub.Time))
			}
			return err
		})
	}
	check(b, errors.Join(writers.Wait(), st.Close()))
	return tokens
}

// BenchmarkLargeContest has 2,000 teams, 13 problems and 100,000 stored submissions. The targets are
// 100 ms from a verdict to the standings, 200 ms for a recomputation, 10,000 pages of 100 rows
// a second while verdicts arrive, and 100 MB for 2,000 waiting readers, who may not slow judging.
func BenchmarkLargeContest(b *testing.B) {
	r, tokens := startLargeContest(b)
	s, metrics := r.Server, map[string]float64{}
	team := func(i int) *servertest.Client {
		c := s.Anonymous()
		c.Authorization = "Bearer " + tokens[i%largeTeams]
		return c
	}
	page := func(path string, n int, encoding string) []byte {
		return fmt.Appendf(nil, "GET %s%s HTTP/1.1\r\nHost: gavel\r\nAccept-Encoding: %s\r\nAuthorization: Bearer %s\r\n\r\n", r.path, path, encoding, tokens[n%largeTeams])
	}
	metrics["first-page-after-restart-ms"] = timed(func() { r.standings(team(0)) })

	var recomputing []float64
	for i := range 5 {
		s.Admin.Do(patch, r.path+"/submissions/1", object{"ignored": i%2 == 0}).Want(http.StatusNoContent)
		recomputing = append(recomputing, timed(func() { r.standings(team(0)) }))
	}
	metrics["recompute-both-boards-ms"] = median(recomputing)

	// solve has the next team solve A. It times the verdict, and then until the standings count it.
	solved := 0
	solve := func() (judging, showing float64) {
		c := team(solved)
		solved++
		judging = timed(func() { c.Wait(r.send(c, adder).Want(http.StatusAccepted).Submission().ID) })
		return judging, timed(func() {
			servertest.Eventually(b, "the standings show it", func() bool { return r.standings(c).Problems[0].Solved == solved })
		})
	}
	sample := func() (judging, showing []float64) {
		for range 20 {
			j, s := solve()
			judging, showing = append(judging, j), append(showing, s)
		}
		return judging, showing
	}
	judging, showing := sample()
	metrics["judging-ms"], metrics["verdict-to-standings-worst-ms"] = median(judging), slices.Max(showing)

	// Each reader asks for pages and reads none, and then waits for news that never comes.
	pid := strconv.Itoa(s.PID())
	var news struct{ Version uint64 }
	team(0).Get(r.path + "/news").Decode(&news)
	before, version := megabytes(b, pid, "status", "RssAnon"), r.standings(team(0)).Version
	var readers []net.Conn
	for n := range largeTeams {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		check(b, err)
		_, err = conn.Write(slices.Concat(page(fmt.Sprint("/standings/next?seen=", version), n, "identity"), page(fmt.Sprint("/news?seen=", news.Version), n, "identity")))
		check(b, err)
		readers = append(readers, conn)
	}
	time.Sleep(time.Second)
	waiting := megabytes(b, pid, "status", "RssAnon")
	judging, _ = sample()
	metrics["2000-readers-MB"] = max(waiting, megabytes(b, pid, "status", "RssAnon")) - before
	metrics["judging-beside-readers-ms"] = median(judging)
	for _, conn := range readers {
		check(b, conn.Close())
	}

	solvedBefore, stop := solved, repeatedly(b, func() { solve() })
	metrics["pages/s"], _ = flood(b, s.URL, 60_000, http.StatusOK, func(n int) []byte { return page("/standings", n, "gzip") })
	metrics["plain-pages/s"], _ = flood(b, s.URL, 20_000, http.StatusOK, func(n int) []byte { return page("/standings", n, "identity") })
	stop()
	metrics["verdicts-meanwhile"] = float64(solved - solvedBefore)
	empty, _ := flood(b, startBaseline(b), 60_000, http.StatusOK, func(int) []byte { return rawPost("/empty", "", "", "") })
	metrics["empty-handler/s"], metrics["pages/empty"] = empty, metrics["pages/s"]/empty
	report(b, metrics)
}
