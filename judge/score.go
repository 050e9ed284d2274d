package judge

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// mark is the result of a test or a group. A group that was skipped has no verdict.
type mark struct {
	verdict verdict.Verdict
	score   float64
	// clean means that every test in it was accepted, whatever its rule made of them.
	clean bool
}

// scorer walks a problem's groups in order, and asks for the tests that count.
type scorer struct {
	problem *problem.Problem
	all     bool
	outcome func(*problem.Test) (outcome, error)
	grade   func(context.Context, *problem.Group, []mark) (mark, error)
	onTest  func(verdict.Test)

	result verdict.Result
	clean  map[string]bool // by group name
}

func (s *scorer) score(ctx context.Context) (verdict.Result, error) {
	s.result.Tests, s.clean = []verdict.Test{}, map[string]bool{}
	root, err := s.group(ctx, &s.problem.Tests)
	if err != nil {
		return verdict.Result{}, err
	}
	p := s.problem
	if root.verdict == "" || root.verdict == verdict.AC && !root.clean && root.score <= 0 && p.Scoring == problem.Subtasks && p.MaxScore > 0 {
		root.verdict = s.firstFailure()
	}
	root.score = rounded(root.score)
	switch {
	case p.Scoring == problem.PassFail && root.verdict == verdict.AC:
		root.score = p.MaxScore
	case p.Scoring == problem.PassFail:
		root.score = 0
	case p.Scoring == problem.Subtasks && root.score < p.MaxScore && (root.score > 0 || root.verdict == verdict.AC):
		root.verdict = verdict.Partial
	}
	s.result.Verdict, s.result.Score = root.verdict, root.score
	return s.result, nil
}

// rounded makes three thirds of 100 add up to 100.
func rounded(score float64) float64 { return math.Round(score*1e6) / 1e6 }

func (s *scorer) firstFailure() verdict.Verdict {
	for _, t := range s.result.Tests {
		if t.Verdict != verdict.AC {
			return t.Verdict
		}
	}
	return verdict.AC
}

func (s *scorer) group(ctx context.Context, g *problem.Group) (mark, error) {
	skipped := slices.ContainsFunc(g.Requires, func(name string) bool { return !s.clean[name] })
	var counted []mark
	for stopped, i := skipped, 0; i < len(g.Members) && (!stopped || s.all); i++ {
		m, err := s.member(ctx, g.Members[i])
		if err != nil {
			return mark{}, err
		}
		if sub := g.Members[i].Group; stopped || sub != nil && sub.Ignored {
			continue
		}
		counted = append(counted, m)
		stopped = g.StopAtFailure && m.verdict != verdict.AC && (m.verdict != verdict.Partial || g.Aggregation == problem.AllOrNothing)
	}
	var m mark
	if !skipped {
		m = fold(g, counted)
	}
	if !skipped && g.Aggregation == problem.Custom && len(counted) > 0 {
		graded, err := s.grade(ctx, g, counted)
		if err != nil {
			return mark{}, err
		}
		m.verdict, m.score = graded.verdict, graded.score
	}
	s.clean[g.Name] = m.clean
	if g.Name != "" && s.problem.Scoring == problem.Subtasks {
		s.result.Groups = append(s.result.Groups, verdict.Group{Name: g.Name, Verdict: m.verdict, Score: rounded(m.score)})
	}
	return m, nil
}

func (s *scorer) member(ctx context.Context, member problem.Member) (mark, error) {
	if member.Group != nil {
		return s.group(ctx, member.Group)
	}
	test := member.Test
	o, err := s.outcome(test)
	if err != nil {
		return mark{}, err
	}
	t := verdict.Test{
		Name: test.Name, Sample: test.Sample, TimeMS: o.usage.CPU.Milliseconds(), MemoryKB: o.usage.Memory >> 10,
		Message: o.Message, Detail: o.Detail, Rerun: o.rerun,
	}
	if t.Verdict, t.Score, err = o.Score(test); err != nil {
		return mark{}, fmt.Errorf("the checker failed on test %s: %w", test.Name, err)
	}
	s.result.Tests = append(s.result.Tests, t)
	s.result.TimeMS, s.result.MemoryKB = max(s.result.TimeMS, t.TimeMS), max(s.result.MemoryKB, t.MemoryKB)
	if s.onTest != nil {
		s.onTest(t)
	}
	return mark{t.Verdict, t.Score, t.Verdict == verdict.AC}, nil
}

var worstFirst = []verdict.Verdict{verdict.RE, verdict.MLE, verdict.TLE, verdict.OLE, verdict.WA, verdict.Partial}

// fold applies a group's own rules to the marks of its members.
func fold(g *problem.Group, members []mark) mark {
	folded := mark{verdict: verdict.AC, clean: true}
	if len(members) == 0 {
		return folded
	}
	var failures []verdict.Verdict
	sum, least, most, accepted := 0.0, math.Inf(1), math.Inf(-1), 0
	for _, m := range members {
		sum, least, most, folded.clean = sum+m.score, min(least, m.score), max(most, m.score), folded.clean && m.clean
		if m.verdict == verdict.AC {
			accepted++
		} else if m.verdict != "" {
			failures = append(failures, m.verdict)
		}
	}
	switch {
	case accepted == len(members), g.VerdictRule == problem.AlwaysAccept, g.AcceptIfAny && accepted > 0:
	case len(failures) == 0:
		folded.verdict = "" // Only a skipped member keeps it from AC.
	case g.VerdictRule == problem.WorstError:
		folded.verdict = slices.MinFunc(failures, func(a, b verdict.Verdict) int { return slices.Index(worstFirst, a) - slices.Index(worstFirst, b) })
	default:
		folded.verdict = failures[0]
	}
	switch g.Aggregation {
	case problem.Sum:
		folded.score = sum
	case problem.Min:
		folded.score = least
	case problem.Max:
		folded.score = most
	case problem.Average:
		folded.score = sum / float64(len(members))
	case problem.AllOrNothing:
		if accepted == len(members) {
			folded.score = g.Points
		}
	case problem.Custom:
	}
	return folded
}

// graderInput gives each member a line, in the words of the Kattis format.
func graderInput(members []mark) (input []byte) {
	for _, m := range members {
		word := map[verdict.Verdict]string{verdict.AC: "AC", verdict.TLE: "TLE", verdict.RE: "RTE", verdict.MLE: "RTE"}[m.verdict]
		input = fmt.Appendf(input, "%s %s\n", cmp.Or(word, "WA"), strconv.FormatFloat(m.score, 'f', -1, 64))
	}
	return input
}

func graderMark(reply []byte) (m mark, err error) {
	if fields := strings.Fields(string(reply)); len(fields) == 2 {
		m.verdict = verdict.Verdict(strings.Replace(fields[0], "RTE", "RE", 1))
		m.score, err = strconv.ParseFloat(fields[1], 64)
	}
	if err != nil || math.IsNaN(m.score) || math.IsInf(m.score, 0) || m.verdict != verdict.AC && !slices.Contains(worstFirst, m.verdict) {
		return mark{}, fmt.Errorf("the grader printed %.80q, not a verdict and a score", reply)
	}
	return m, nil
}
