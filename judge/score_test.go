package judge

import (
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"gavel/judge/check"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// countingTurns counts the turns that work takes, and lends no others unless told to.
type countingTurns struct {
	Turns
	taken int
	lend  bool
}

func (c *countingTurns) Take(ctx context.Context, memory int64) error {
	c.taken++
	return c.Turns.Take(ctx, memory)
}

func (c *countingTurns) Borrow(memory int64) (func(), bool) {
	if !c.lend {
		return nil, false
	}
	return c.Turns.Borrow(memory)
}

// group makes a test worth 10 points of each letter, which is its verdict's first.
func group(g problem.Group, letters string, groups ...problem.Member) problem.Member {
	for _, letter := range letters {
		g.Members = append(g.Members, problem.Member{Test: &problem.Test{Name: string(letter), Points: 10}})
	}
	g.Members = append(g.Members, groups...)
	return problem.Member{Group: &g}
}

func TestScoring(t *testing.T) {
	type g = problem.Group
	subtask := func(name, letters string, requires ...string) problem.Member {
		return group(g{Name: name, Aggregation: problem.Min, StopAtFailure: true, Requires: requires}, letters)
	}
	for _, test := range []struct {
		scoring problem.Scoring
		root    problem.Member
		want    string // verdict, score, tests that ran
	}{
		{problem.PassFail, group(g{StopAtFailure: true}, "AAA"), "AC 30 AAA"},
		{problem.PassFail, group(g{StopAtFailure: true}, "AWT"), "WA 0 AW"},
		{problem.PassFail, group(g{VerdictRule: problem.WorstError}, "WTA"), "TLE 0 WTA"},
		{problem.PerTest, group(g{}, "ATW"), "TLE 10 ATW"},
		{problem.Subtasks, group(g{}, "", subtask("a", "AA"), subtask("b", "WA"), subtask("c", "AA", "a")), "PARTIAL 20 AAWAA"},
		{problem.Subtasks, group(g{}, "", subtask("a", "TA"), subtask("b", "A", "a"), subtask("c", "A", "b")), "TLE 0 T"},
		{problem.Subtasks, group(g{}, "", group(g{Name: "sample", Ignored: true}, "W"), group(g{}, "AAA")), "AC 30 WAAA"},
		{problem.Subtasks, group(g{}, "", group(g{Name: "sample", Ignored: true}, "W"), subtask("a", "A", "sample")), "WA 0 W"},
		{problem.Subtasks, group(g{AcceptIfAny: true}, "AWA"), "PARTIAL 20 AWA"},
		{problem.Subtasks, group(g{VerdictRule: problem.AlwaysAccept}, "WT"), "WA 0 WT"},
		{problem.Subtasks, group(g{Aggregation: problem.Average}, "AW"), "PARTIAL 5 AW"},
		{problem.Subtasks, group(g{Aggregation: problem.Max}, "WA"), "PARTIAL 10 WA"},
		{problem.Subtasks, group(g{Aggregation: problem.AllOrNothing, Points: 30}, "AA"), "AC 30 AA"},
		{problem.Subtasks, group(g{Aggregation: problem.AllOrNothing, Points: 30}, "AW"), "WA 0 AW"},
	} {
		ran := ""
		s := scorer{problem: &problem.Problem{Tests: *test.root.Group, Scoring: test.scoring, MaxScore: 30}, outcome: func(t *problem.Test) (outcome, error) {
			ran += t.Name
			return outcome{Ruling: check.Ruling{Verdict: map[string]verdict.Verdict{"A": verdict.AC, "W": verdict.WA, "T": verdict.TLE}[t.Name]}}, nil
		}}
		r, err := s.score(t.Context())
		if got := fmt.Sprint(r.Verdict, " ", r.Score, " ", ran); err != nil || got != test.want {
			t.Errorf("got %s, %v; want %s", got, err, test.want)
		}
	}
}

func TestRunningAheadChangesNothing(t *testing.T) {
	j, random := open(t, Settings{Slots: 4}), rand.New(rand.NewPCG(3, 4))
	// An input is a pause in microseconds, and an exit status.
	solution := c(`int pause, status; scanf("%d %d", &pause, &status); usleep(pause); return status;`)
	for range 12 {
		contents := files{}
		for i := range 12 {
			contents[fmt.Sprint(i, ".in")], contents[fmt.Sprint(i, ".out")] = fmt.Sprint(random.IntN(9000), random.IntN(6)/5), ""
		}
		p := read(t, contents)
		tests := p.Tests.Members
		p.Scoring, p.Tests = problem.Subtasks, problem.Group{StopAtFailure: random.IntN(3) == 0}
		for i := range 3 {
			g := &problem.Group{Name: fmt.Sprint(i), Members: tests[4*i : 4*i+4], StopAtFailure: random.IntN(2) == 0}
			if i > 0 && random.IntN(2) == 0 {
				g.Requires = []string{"0"}
			}
			p.Tests.Members = append(p.Tests.Members, problem.Member{Group: g})
		}
		var results [2]verdict.Result
		for i := range results {
			var told []verdict.Test
			r, err := j.Judge(t.Context(), Job{Problem: p, Source: solution, Turns: &countingTurns{Turns: j.newWork(nil).turns, lend: i == 1},
				OnTest: func(t verdict.Test) { told = append(told, t) }})
			if must(t, err); !reflect.DeepEqual(told, r.Tests) {
				t.Fatalf("told of %v, and listed %v", told, r.Tests)
			}
			for k := range r.Tests {
				r.Tests[k].TimeMS, r.Tests[k].MemoryKB, r.Tests[k].Rerun = 0, 0, ""
			}
			r.TimeMS, r.MemoryKB = 0, 0
			results[i] = r
		}
		if !reflect.DeepEqual(results[0], results[1]) {
			t.Fatalf("in order: %v\nahead: %v", results[0], results[1])
		}
	}
}

func TestIdleSlotsAreUsed(t *testing.T) {
	p := prepared(t, files{"1.in": "", "1.out": "", "2.in": "", "2.out": ""})
	p.Limits.Time = time.Minute
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		for idle := 1; idle > 0 && ctx.Err() == nil; time.Sleep(time.Millisecond) {
			shared.slots.mu.Lock()
			idle = len(shared.slots.idle)
			shared.slots.mu.Unlock()
		}
		cancel()
	}()
	_, err := shared.Judge(ctx, Job{Problem: p, Source: c("sleep(30);")})
	wantError(t, err, "canceled")
}
