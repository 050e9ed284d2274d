package contest_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gavel/judge/contest"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

var icpc = contest.Rules{Kind: contest.ICPC, Penalty: contest.DefaultPenalty}

func same(t interface {
	Helper()
	Fatalf(string, ...any)
}, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// attempts reads lines of team, problem, time and verdict.
func attempts(t *testing.T, text string) (list []contest.Attempt) {
	t.Helper()
	for fields := range slices.Chunk(strings.Fields(text), 4) {
		var at contest.RelTime
		same(t, "time", at.UnmarshalText([]byte(fields[2])), nil)
		list = append(list, contest.Attempt{ID: uint64(len(list) + 1), Team: fields[0], Problem: fields[1], Time: time.Duration(at), Verdict: verdict.Verdict(fields[3])})
	}
	return list
}

func setupOf(rules contest.Rules, teams string) contest.Setup {
	setup := contest.Setup{Rules: rules, Length: 5 * time.Hour, Problems: []string{"A", "B"}}
	for name := range strings.FieldsSeq(teams) {
		setup.Teams = append(setup.Teams, contest.Team{ID: name, Name: name})
	}
	return setup
}

// drawn writes a cell as + if solved, * if first, its tries, and a ? for each pending one.
func drawn(rows []contest.Row) (lines []string) {
	for _, r := range rows {
		line := fmt.Sprint(r.Rank, " ", r.Team, " ", r.Solved, " ", r.Penalty)
		for _, c := range r.Cells {
			mark := map[bool]string{true: "+", false: "-"}[c.Solved] + map[bool]string{true: "*"}[c.First]
			line += fmt.Sprint(" ", mark, c.Tries, strings.Repeat("?", c.Pending))
		}
		lines = append(lines, line)
	}
	return lines
}

const finals = `
	red A 0:00:59.999 AC   blue A 0:05:00 CE    blue A 0:10:30 WA   blue A 0:20:59 AC   blue A 0:25:00 WA
	green A 0:40:01 AC     gold B 0:50:00 JE    blue B 1:00:10 AC   green B 1:00:50 AC  red B 1:40:00 AC
	gray A 3:59:59 AC      gray B 4:00:00 TLE   gray B 4:30:00 AC   gold A 5:00:00 AC   gold A -0:00:01 AC`

func TestICPC(t *testing.T) {
	setup, list := setupOf(icpc, "red green blue gray gold"), attempts(t, finals)
	top := []string{"1 blue 2 100 +2 +1", "1 green 2 100 +1 +1", "3 red 2 100 +*1 +1"}
	board := contest.NewBoard(setup, list)
	same(t, "jury", drawn(board.All()), append(top, "4 gray 2 529 +1 +2", "5 gold 0 0 -0 -0?"))
	same(t, "tallies", board.Tallies(), []contest.Tally{{Solved: 4, Tries: 5, First: "red"}, {Solved: 4, Tries: 5, Pending: 1}})
	list[6].Verdict = verdict.AC
	board.Put(list[6])
	same(t, "rejudged", drawn(board.All())[4], "5 gold 1 50 -0 +*1")

	setup.Freeze = time.Hour
	same(t, "frozen", drawn(contest.NewBoard(setup, list).All())[4], "5 gray 1 239 +1 -0??")

	setup.Freeze, setup.Rules.ChargeCE, list[5].Ignored = 0, true, true
	setup.Teams[0].Disqualified, setup.Teams[3].Adjustment, setup.Teams[4].Extra = true, -29, time.Second
	same(t, "the jury's rulings", drawn(contest.NewBoard(setup, list).All()),
		[]string{"1 blue 2 120 +*3 +1", "2 gold 2 350 +1 +*1", "3 gray 2 500 +1 +2", "4 green 1 60 -0 +1"})
}

func TestCategoriesAndAwards(t *testing.T) {
	setup := setupOf(icpc, "red green blue gray gold")
	for _, i := range []int{0, 3, 4} {
		setup.Teams[i].Categories = []string{"juniors"}
	}
	board := contest.NewBoard(setup, attempts(t, finals))
	rows, total := board.Rows("juniors", 1, 1)
	same(t, "page", []any{total, len(rows), rows[0].Team, rows[0].Rank, rows[0].Overall}, []any{3, 1, "gray", 2, 4})
	first := []contest.Award{{Kind: contest.Winner}, {Kind: contest.Gold}}
	same(t, "awards", board.Awards(contest.Medals{Gold: 1, Silver: 2, Bronze: 2}), map[string][]contest.Award{
		"blue": first, "green": first, "gray": {{Kind: contest.Bronze}},
		"red": {{Kind: contest.Silver}, {Kind: contest.CategoryWinner, Of: "juniors"}, {Kind: contest.FirstSolve, Of: "A"}},
	})
}

func TestScoredRules(t *testing.T) {
	var list []contest.Attempt
	for i, s := range [][3]float64{{20, 0, 50}, {0, 30, 25}, {20, 15, 20}} {
		list = append(list, contest.Attempt{
			ID: uint64(i), Team: "ada", Problem: "A", Time: time.Duration(i), Verdict: verdict.Partial,
			Score: s[0] + s[1] + s[2], Subtasks: map[string]float64{"1": s[0], "2": s[1], "3": s[2]},
		})
	}
	score := func(rules contest.Rules, more ...verdict.Verdict) float64 {
		list := slices.Clone(list)
		for _, v := range more {
			list = append(list, contest.Attempt{ID: 9, Team: "ada", Problem: "A", Time: 9, Verdict: v})
		}
		return contest.NewBoard(setupOf(rules, "ada"), list).All()[0].Score
	}
	ioi, oi := contest.Rules{Kind: contest.IOI}, contest.Rules{Kind: contest.OI}
	same(t, "scores",
		[]float64{score(ioi), score(ioi, verdict.CE), score(contest.Rules{Kind: contest.IOI, BestSubmission: true}), score(oi), score(oi, verdict.CE), score(oi, verdict.JE)},
		[]float64{100, 100, 70, 55, 0, 55})
}

func TestProblemsUnderContestRules(t *testing.T) {
	group := func(name string, g problem.Group, members ...problem.Member) problem.Member {
		g.Name, g.Members = name, slices.Concat(members, []problem.Member{{Test: &problem.Test{}}})
		return problem.Member{Group: &g}
	}
	least := problem.Group{Aggregation: problem.Min}
	p := problem.Problem{Scoring: problem.Subtasks, Tests: *group("", problem.Group{},
		group("sample", problem.Group{Ignored: true}), group("secret", problem.Group{}, group("1", least, group("1a", least)), group("2", least)),
	).Group}
	results := []verdict.Group{{Name: "sample", Score: 1}, {Name: "1a", Score: 40}, {Name: "1", Score: 40}, {Name: "2"}, {Name: "secret", Score: 40}}
	same(t, "subtasks", contest.Subtasks(&p, results), map[string]float64{"1": 40, "2": 0})

	strict := p
	contest.StopAtFirstFailure(&strict)
	same(t, "the copy stops", []any{strict.Scoring, strict.Tests.Members[1].Group.StopAtFailure}, []any{problem.PassFail, true})
	same(t, "the original does not", p.Tests.Members[1].Group.StopAtFailure, false)
}

func TestClock(t *testing.T) {
	start := time.Date(2030, 3, 1, 9, 0, 0, 0, time.FixedZone("", 8*3600))
	at := func(minutes int) time.Time { return start.Add(time.Duration(minutes) * time.Minute).UTC() }
	clock := contest.Clock{Start: start, Length: time.Hour, Freeze: 10 * time.Minute, Pauses: []contest.Pause{{From: at(10), To: at(25)}}}
	for minute, want := range map[int]string{
		-1: "-1m0s before before false", 0: "0s running running false", 10: "10m0s paused paused false", 25: "10m0s running running false",
		64: "49m0s running running false", 65: "50m0s running running true", 75: "1h0m0s ended running true", 80: "1h5m0s ended ended true",
	} {
		now := at(minute)
		same(t, fmt.Sprint("minute ", minute), fmt.Sprintf("%v %s %s %t", clock.Elapsed(now), clock.Phase(now, 0), clock.Phase(now, 5*time.Minute), clock.FrozenAt(now)), want)
	}
	same(t, "the end", clock.Instant(time.Hour).Equal(at(75)), true)
	same(t, "extended before the freeze", clock.WithLength(2*time.Hour, at(30)).Freeze, 10*time.Minute)
	same(t, "extended in the freeze", clock.WithLength(2*time.Hour, at(70)).Freeze, 70*time.Minute)
	clock.Pauses = append(clock.Pauses, contest.Pause{From: at(30)})
	same(t, "an open pause", []any{clock.Elapsed(at(999)), clock.Instant(time.Hour).IsZero()}, []any{15 * time.Minute, true})
	same(t, "no start", contest.Clock{Length: time.Hour}.Phase(start, 0), contest.Before)
}

// anyContest is small, so that ties of every kind are common.
func anyContest(t *rapid.T) (contest.Setup, []contest.Attempt) {
	setup := setupOf(icpc, "a b c d e")
	setup.Rules.Kind = rapid.SampledFrom([]contest.Kind{contest.ICPC, contest.IOI, contest.OI}).Draw(t, "kind")
	setup.Rules.ChargeCE, setup.Rules.BestSubmission = rapid.Bool().Draw(t, "charge"), rapid.Bool().Draw(t, "best")
	setup.Length, setup.Freeze = 10*time.Minute, time.Duration(rapid.IntRange(0, 10).Draw(t, "freeze"))*time.Minute
	setup.Teams[0].Extra, setup.Teams[1].Hidden = time.Minute, rapid.Bool().Draw(t, "hidden")
	list := make([]contest.Attempt, rapid.IntRange(0, 40).Draw(t, "attempts"))
	for i := range list {
		list[i] = rejudged(t, contest.Attempt{
			ID: uint64(i + 1), Team: rapid.SampledFrom(setup.Teams).Draw(t, "team").ID, Problem: rapid.SampledFrom(setup.Problems).Draw(t, "problem"),
			Time: time.Duration(rapid.IntRange(-1, 24).Draw(t, "time")) * 30 * time.Second,
		})
	}
	return setup, list
}

func rejudged(t *rapid.T, a contest.Attempt) contest.Attempt {
	a.Verdict = rapid.SampledFrom([]verdict.Verdict{"", verdict.AC, verdict.WA, verdict.CE, verdict.JE, verdict.Partial}).Draw(t, "verdict")
	x, y := float64(rapid.IntRange(0, 3).Draw(t, "x"))*100/9, float64(rapid.IntRange(0, 3).Draw(t, "y"))*0.1
	a.Score, a.Subtasks = x+y, map[string]float64{"x": x, "y": y}
	return a
}

func TestIncrementalStandingsEqualRecomputedOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup, list := anyContest(t)
		// Each attempt comes up to three times, in any order, and the last time counts.
		events := rapid.Permutation(slices.Concat(list, list[:len(list)/2], list[:len(list)/4])).Draw(t, "order")
		board, latest := contest.NewBoard(setup, nil), map[uint64]contest.Attempt{}
		for _, a := range events {
			a, before := rejudged(t, a), board.All()
			a.Ignored = rapid.IntRange(0, 9).Draw(t, "ignored") == 0
			latest[a.ID] = a
			changed := board.Put(a)
			afresh := contest.NewBoard(setup, slices.Collect(maps.Values(latest)))
			same(t, "rows", board.All(), afresh.All())
			same(t, "tallies", board.Tallies(), afresh.Tallies())
			same(t, "a change is reported", changed, !reflect.DeepEqual(before, board.All()))
		}
	})
}

func TestAFrozenBoardLearnsNothingOfFrozenVerdicts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup, list := anyContest(t)
		board := contest.NewBoard(setup, list)
		before := board.All()
		for _, a := range list {
			if setup.Freeze > 0 && a.Time >= setup.Length-setup.Freeze {
				same(t, "changed", board.Put(rejudged(t, a)), false)
			}
		}
		same(t, "rows", board.All(), before)
	})
}

func TestTheCeremonyEndsInTheFinalStandings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		setup, list := anyContest(t)
		medals := contest.Medals{Gold: 1, Silver: 1, Bronze: 1}
		ceremony, awards := contest.Resolve(setup, list, medals), map[string][]contest.Award{}
		rows, unsettled := ceremony.Rows, len(ceremony.Rows)
		for _, step := range ceremony.Steps {
			same(t, "the lowest unsettled row is next", []any{step.From, rows[step.From].Team}, []any{unsettled - 1, step.Team})
			rows = slices.Insert(slices.Delete(rows, step.From, step.From+1), step.To, step.Row)
			if step.Problem < 0 {
				unsettled--
			}
			if step.Awards != nil {
				awards[step.Team] = step.Awards
			}
		}
		setup.Freeze = 0
		final := contest.NewBoard(setup, list)
		same(t, "rows", rows, final.All())
		same(t, "awards", awards, final.Awards(medals))
	})
}

// BenchmarkStandings has 2,000 teams, 13 problems and 100,000 submissions. The
// target for a recomputation is 200 ms, and that is the baseline of one verdict.
func BenchmarkStandings(b *testing.B) {
	for _, kind := range []contest.Kind{contest.ICPC, contest.IOI} {
		b.Run(string(kind), func(b *testing.B) {
			setup := contest.Setup{Rules: icpc, Length: 5 * time.Hour, Problems: strings.Split("ABCDEFGHIJKLM", "")}
			for i := range 2000 {
				setup.Teams = append(setup.Teams, contest.Team{ID: fmt.Sprint(i), Name: fmt.Sprint("Team ", i)})
			}
			setup.Rules.Kind = kind
			random, list := rand.New(rand.NewPCG(1, 2)), make([]contest.Attempt, 100_000)
			for i := range list {
				x, y := float64(random.IntN(2)*40), float64(random.IntN(2)*60)
				list[i] = contest.Attempt{
					ID: uint64(i), Team: setup.Teams[random.IntN(2000)].ID, Problem: setup.Problems[random.IntN(13)], Time: time.Duration(i) * 180 * time.Millisecond,
					Verdict: map[bool]verdict.Verdict{true: verdict.AC, false: verdict.WA}[x+y == 100], Score: x + y, Subtasks: map[string]float64{"x": x, "y": y},
				}
			}
			started := time.Now()
			want := contest.NewBoard(setup, list).All()
			recomputing := time.Since(started).Seconds()
			board, started := contest.NewBoard(setup, nil), time.Now()
			for _, a := range list {
				board.Put(a)
			}
			verdict := time.Since(started).Seconds() / float64(len(list))
			same(b, "rows", board.All(), want)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(recomputing*1e3, "recompute-ms")
			b.ReportMetric(verdict*1e6, "verdict-µs")
			b.ReportMetric(recomputing/verdict, "recompute/verdict")
		})
	}
}
