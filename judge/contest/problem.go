package contest

import (
	"slices"

	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// StopAtFirstFailure makes a copy of a problem judge as ICPC rules ask. Groups that can
// be accepted despite a failure keep their own rules, so no verdict turns from right to wrong.
func StopAtFirstFailure(p *problem.Problem) {
	var strict bool
	if p.Tests, strict = stopping(p.Tests); strict {
		p.Scoring = problem.PassFail
	}
}

func stopping(g problem.Group) (_ problem.Group, strict bool) {
	if g.AcceptIfAny || g.VerdictRule == problem.AlwaysAccept || g.Aggregation == problem.Max || g.Aggregation == problem.Custom {
		return g, false
	}
	g.StopAtFailure, g.Members, strict = true, slices.Clone(g.Members), true
	for i, m := range g.Members {
		if m.Group != nil {
			inner, innerStrict := stopping(*m.Group)
			g.Members[i].Group, strict = &inner, strict && innerStrict
		}
	}
	return g, strict
}

// Subtasks splits a result into the parts whose best is taken apart under IOI rules: the
// innermost groups whose scores add up to the whole. It is nil if there are none.
func Subtasks(p *problem.Problem, results []verdict.Group) map[string]float64 {
	if len(results) == 0 || !addsGroups(&p.Tests) {
		return nil
	}
	scores, parts := map[string]float64{}, map[string]float64{}
	for _, g := range results {
		scores[g.Name] = g.Score
	}
	var walk func(*problem.Group)
	walk = func(g *problem.Group) {
		for _, m := range g.Members {
			switch sub := m.Group; {
			case sub == nil || sub.Ignored:
			case addsGroups(sub):
				walk(sub)
			default:
				parts[sub.Name] = scores[sub.Name]
			}
		}
	}
	walk(&p.Tests)
	return parts
}

// addsGroups reports whether a group's score is the sum of its subgroups' alone.
func addsGroups(g *problem.Group) bool {
	return g.Aggregation == problem.Sum &&
		slices.ContainsFunc(g.Members, func(m problem.Member) bool { return m.Group != nil }) &&
		!slices.ContainsFunc(g.Members, func(m problem.Member) bool { return m.Test != nil && m.Test.Points != 0 })
}
