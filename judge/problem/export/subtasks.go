package export

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gavel/judge/problem"
)

// subtask is a group as the format has them: tests alone, all worth the same.
type subtask struct {
	name        string
	tests       []*problem.Test
	aggregation string
	points      float64 // infinite where the checker's score has no bound
	// within and requires name groups of the source.
	within, requires []string
}

const (
	roundingError = 1e-6

	unevenScoring = "scoring that is more than a sum of subtasks with equal tests"
	fractions     = "fractions of points"
)

// addSubtasks flattens the source's groups into the one level that the format has.
func (b *builder) addSubtasks(secret []*problem.Test, placed placedTests) {
	b.extended = true // the format gives a scoring problem no verdict
	b.checkerSetsScale = b.source.MaxScore == 0 || b.source.Tests.Best() < b.source.MaxScore-roundingError
	subtasks := slices.DeleteFunc(b.flatten(&b.source.Tests, subtask{}), func(s subtask) bool {
		return s.points == 0 && !slices.ContainsFunc(s.tests, func(t *problem.Test) bool { return !t.Sample })
	})
	switch len(subtasks) {
	case 0:
		b.addFolder("secret", secret, groupSettings{MaxScore: 0, Aggregation: "pass-fail"}, placed)
		return
	case 1:
		only := subtasks[0]
		if only.aggregation == "min" && b.source.MaxScore > 0 {
			only.points = min(only.points, b.source.MaxScore)
		}
		b.addFolder("secret", only.tests, groupSettings{
			MaxScore: b.maxScore(only.points), Aggregation: only.aggregation, RequirePass: b.requirePass(only, nil),
		}, placed)
		return
	}

	var names []string
	for i, s := range subtasks {
		names = append(names, cmp.Or(s.name, "group"+strconv.Itoa(i+1)))
	}
	total := 0.0
	for i, name := range orderedNames("secret", names) {
		s := &subtasks[i]
		s.name = name
		points := s.points
		b.missIf(math.Abs(points-math.Round(points)) > roundingError, fractions)
		if !math.IsInf(total, 0) { // rounding the running total keeps the sum
			points = math.Round(total+points) - math.Round(total)
		}
		total += s.points
		b.addFolder(name, s.tests, groupSettings{
			MaxScore: b.maxScore(points), Aggregation: s.aggregation, RequirePass: b.requirePass(*s, subtasks[:i]),
		}, placed)
	}
	b.addSettings("data/secret/test_group.yaml", groupSettings{MaxScore: b.maxScore(total), Aggregation: "sum"})
}

func (b *builder) maxScore(points float64) any {
	if math.IsInf(points, 0) {
		return "unbounded"
	}
	b.missIf(math.Abs(points-math.Round(points)) > roundingError, fractions)
	return int64(math.Round(points))
}

// flatten returns the subtasks that add up to a group. Outer holds what its parents pass down.
func (b *builder) flatten(g *problem.Group, outer subtask) []subtask {
	own := subtask{
		name: g.Name, within: append(slices.Clone(outer.within), g.Name), requires: slices.Concat(outer.requires, g.Requires),
	}
	nested := slices.ContainsFunc(g.Members, func(m problem.Member) bool { return m.Group != nil })
	additive := g.Aggregation == problem.Sum || g.Aggregation == problem.Custom && nested ||
		g.Aggregation != problem.AllOrNothing && nested && len(g.Members) == 1
	if g.Ignored || !additive {
		return []subtask{b.whole(g, own)}
	}
	var subtasks []subtask
	var previous *problem.Test
	for _, m := range g.Members {
		t := m.Test
		if t == nil {
			subtasks, previous = append(subtasks, b.flatten(m.Group, own)...), nil
			continue
		}
		if previous == nil || b.worth(previous) != b.worth(t) {
			own.aggregation = "sum"
			subtasks = append(subtasks, own)
		}
		last := &subtasks[len(subtasks)-1]
		last.tests, last.points, previous = append(last.tests, t), last.points+b.worth(t), t
		b.missIf(t.FailPoints != 0 || t.Points < 0 || g.StopAtFailure && t.Points > 0 && len(g.Members) > 1, unevenScoring)
	}
	return subtasks
}

// worth is the most that a test can score.
func (b *builder) worth(t *problem.Test) float64 {
	if t.CheckerScore == problem.ScoreRequired || t.CheckerScore == problem.ScoreReplaces && b.checkerSetsScale {
		return math.Inf(1)
	}
	return max(t.Points, 0)
}

// whole makes one subtask of a group.
func (b *builder) whole(g *problem.Group, s subtask) subtask {
	s.tests, s.aggregation = slices.Collect(g.All()), "pass-fail"
	s.within = append(s.within, innerNames(g)...)
	if g.Ignored || len(s.tests) == 0 {
		return s
	}
	if s.points = max(g.Best(), 0); g.Aggregation == problem.AllOrNothing {
		return s
	}
	first := s.tests[0]
	uneven := slices.ContainsFunc(s.tests, func(t *problem.Test) bool { return t.FailPoints != 0 || b.worth(t) != b.worth(first) })
	givenScores := first.CheckerScore == problem.ScoreRequired || first.CheckerScore == problem.ScoreReplaces
	b.missIf(uneven || g.Aggregation == problem.Max || g.Aggregation == problem.Average && givenScores, unevenScoring)
	switch {
	case g.Aggregation == problem.Average:
		s.aggregation = "sum"
	case b.checkerScores(first, g.Name):
		s.aggregation = "min"
	}
	if s.aggregation != "pass-fail" && math.IsInf(b.worth(first), 0) {
		s.points = b.worth(first)
	}
	return s
}

func innerNames(g *problem.Group) (names []string) {
	for _, m := range g.Members {
		if m.Group != nil {
			names = append(append(names, m.Group.Name), innerNames(m.Group)...)
		}
	}
	return names
}

// checkerScores reports whether a group must allow for partial scores. An adapted
// checker does without them in a required group, which has to be pass-fail.
func (b *builder) checkerScores(t *problem.Test, group string) bool {
	p := b.source
	if p.Checker == nil && p.Interactor == nil {
		return false
	}
	if b.adapted {
		return !isRequired(&p.Tests, group)
	}
	return t.CheckerScore != problem.ScoreIgnored && t.CheckerScore != problem.ScoreForbidden
}

func isRequired(g *problem.Group, name string) bool {
	return slices.Contains(g.Requires, name) ||
		slices.ContainsFunc(g.Members, func(m problem.Member) bool { return m.Group != nil && isRequired(m.Group, name) })
}

// requirePass names the earlier subtasks that must pass. A required group that
// became none of them held only samples.
func (b *builder) requirePass(s subtask, earlier []subtask) (names []string) {
	for _, required := range s.requires {
		found := false
		for _, other := range earlier {
			if !slices.Contains(other.within, required) {
				continue
			}
			found = true
			b.missIf(other.aggregation != "pass-fail", "dependencies on groups that give partial scores")
			if other.aggregation == "pass-fail" {
				names = append(names, other.name)
			}
		}
		if !found && !slices.Contains(s.within, required) {
			names = append(names, "sample")
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
