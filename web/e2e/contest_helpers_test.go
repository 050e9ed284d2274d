package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"gavel/judge/contest"
	"gavel/web/servertest"
	"gavel/web/service/contests"
)

const (
	contestsPath = "/api/v1/contests"

	misadder = "print(0)"
	garbage  = "print("
)

// round is a contest with the problem "sum" as A, the teams red and blue, and a member of each staff role.
type round struct {
	*servertest.Server
	tb                              testing.TB
	path                            string
	red, blue, jury, runner, feeder *servertest.Client
}

// newRound began an hour ago and lasts five, unless settings say otherwise.
func newRound(tb testing.TB, s *servertest.Server, settings object) *round {
	tb.Helper()
	all := object{"name": "Regional", "start": time.Now().Add(-time.Hour), "length": "5:00:00", "public": true, "problems": []object{{"id": "sum"}}}
	maps.Copy(all, settings)
	var created contests.Contest
	s.Admin.Do(post, contestsPath, all).Want(http.StatusCreated).Decode(&created)
	r := &round{Server: s, tb: tb, path: fmt.Sprint(contestsPath, "/", created.ID)}
	member := func(name, role string) *servertest.Client {
		client := s.NewUser(name, "student")
		s.Admin.Do(put, r.path+"/members/"+name, object{"role": role}).Want(http.StatusNoContent)
		return client
	}
	r.red, r.blue = member("red", "team"), member("blue", "team")
	r.jury, r.runner, r.feeder = member("jury", "jury"), member("runner", "balloon"), member("feeder", "feed")
	return r
}

func (r *round) send(team *servertest.Client, source string, headers ...string) servertest.Reply {
	r.tb.Helper()
	return team.Do(post, r.path+"/submissions", object{"problem": "A", "language": "python", "source": source}, headers...)
}

// try submits, and returns once the standings have the verdict.
func (r *round) try(team *servertest.Client, source string) uint64 {
	r.tb.Helper()
	id := r.send(team, source).Want(http.StatusAccepted).Submission().ID
	r.settle()
	return id
}

func (r *round) settle() {
	r.tb.Helper()
	servertest.Eventually(r.tb, "every submission is judged", func() bool {
		return strings.Contains(string(r.jury.Get(r.path+"/submissions?verdict=pending").Want(http.StatusOK).Body), `"total":0`)
	})
}

func (r *round) act(action string, more ...string) servertest.Reply {
	r.tb.Helper()
	body := object{"action": action}
	if len(more) > 0 {
		body["by"] = more[0]
	}
	return r.jury.Do(post, r.path+"/actions", body)
}

func (r *round) change(settings object) {
	r.tb.Helper()
	var all object
	r.Admin.Get(r.path + "/settings").Want(http.StatusOK).Decode(&all)
	maps.Copy(all, settings)
	r.Admin.Do(put, r.path+"/settings", all).Want(http.StatusOK)
}

func (r *round) clock(c *servertest.Client) contests.ContestClock {
	r.tb.Helper()
	var view contests.Contest
	c.Get(r.path).Want(http.StatusOK).Decode(&view)
	return view.Clock
}

// freeze makes the freeze begin now.
func (r *round) freeze() {
	r.tb.Helper()
	r.change(object{"freeze": contest.RelTime(time.Duration(r.clock(r.red).RemainingMS) * time.Millisecond)})
}

func (r *round) standings(c *servertest.Client) (standings contests.Standings) {
	r.tb.Helper()
	c.Get(r.path + "/standings").Want(http.StatusOK).Decode(&standings)
	return standings
}

// want compares a caller's standings with rows of rank, name and the first cell: + if solved, its tries, a ? for each pending one, and any score.
func (r *round) want(c *servertest.Client, rows ...string) {
	r.tb.Helper()
	var got []string
	standings := r.standings(c)
	for _, row := range standings.Rows {
		cell := row.Cells[0]
		line := fmt.Sprintf("%d %s %s%d%s", row.Rank, row.Name, map[bool]string{true: "+", false: "-"}[cell.Solved], cell.Tries, strings.Repeat("?", cell.Pending))
		if standings.Rules != contest.ICPC {
			line += fmt.Sprint(" ", row.Score)
		}
		got = append(got, line)
	}
	equal(r.tb, "standings", strings.Join(got, ", "), strings.Join(rows, ", "))
}

// lacks fails the test if a reply has any of the texts.
func lacks(tb testing.TB, reply servertest.Reply, texts ...string) {
	tb.Helper()
	for _, text := range texts {
		if strings.Contains(string(reply.Body), text) {
			tb.Errorf("the reply shows %s: %.600s", text, reply.Body)
		}
	}
}
