package problem

import (
	"cmp"
	"math"
	"slices"
)

// scoreCurrent makes the groups of a scoring problem in the current version.
func (k *kattis) scoreCurrent(root *kattisFolder) {
	earlier := map[string]bool{}
	for _, m := range root.members {
		if m.name == "sample" {
			g := &Group{Name: m.name, Ignored: len(root.members) > 1}
			addTests(g, m.folder)
			k.Tests.addGroup(g)
			earlier[g.Name] = true
			continue
		}
		k.MaxScore = k.maxScore(m.folder, fullScore)
		k.Tests.addGroup(k.currentGroup(m.folder, k.MaxScore, "sum", earlier))
	}
	if len(k.Tests.Members) == 1 && earlier["sample"] {
		k.Scoring = PassFail
	}
	if math.IsInf(k.MaxScore, 0) {
		k.MaxScore = 0
	}
}

func addTests(g *Group, f *kattisFolder) {
	for _, m := range f.members {
		if m.test != nil {
			g.addTest(m.test)
		} else {
			addTests(g, m.folder)
		}
	}
}

func (k *kattis) maxScore(f *kattisFolder, unstated float64) float64 {
	switch f.MaxScore {
	case "":
		return unstated
	case "unbounded":
		return math.Inf(1)
	}
	score, err := parseNumber(f.MaxScore)
	if err != nil || score < 0 {
		k.fail("data/%s: max_score must be unbounded or a number of at least 0, not %q", f.name, f.MaxScore)
	}
	return score
}

// currentGroup makes a group that is worth top, which may be infinite.
func (k *kattis) currentGroup(f *kattisFolder, top float64, aggregation string, earlier map[string]bool) *Group {
	g := &Group{Name: f.name}
	for _, name := range f.RequirePass {
		if earlier["secret/"+name] {
			name = "secret/" + name
		}
		if earlier[name] {
			g.Requires = append(g.Requires, name)
		} else if name != "sample" { // there may be no samples
			k.fail("data/%s: require_pass names %s, which is not an earlier group", f.name, name)
		}
	}
	switch aggregation = cmp.Or(f.Aggregation, aggregation); aggregation {
	case "sum":
	case "min":
		g.Aggregation, g.StopAtFailure = Min, true
	case "pass-fail":
		g.Aggregation, g.StopAtFailure, g.Points = AllOrNothing, true, top
		if math.IsInf(top, 0) {
			k.fail("data/%s: a pass-fail group needs a max_score", f.name)
		}
	default:
		k.fail("data/%s: score_aggregation must be pass-fail, sum or min, not %q", f.name, aggregation)
	}
	if slices.ContainsFunc(f.members, func(m kattisMember) bool { return m.folder != nil && m.folder.configured }) {
		k.addSubgroups(g, f, top, earlier)
	} else {
		addTests(g, f)
		k.currentPoints(g, top)
	}
	earlier[g.Name] = true
	return g
}

// addSubgroups lets groups without a max_score share what is left, as the drafts did.
func (k *kattis) addSubgroups(g *Group, f *kattisFolder, top float64, earlier map[string]bool) {
	left, sharers := top, 0.0
	for _, m := range f.members {
		if m.test != nil {
			k.fail("data/%s holds both tests and groups", f.name)
			return
		}
		if m.folder.MaxScore == "" {
			sharers++
		} else if !math.IsInf(top, 0) {
			left -= k.maxScore(m.folder, 0)
		}
	}
	share := top
	if g.Aggregation == Sum {
		share = max(left, 0) / max(sharers, 1)
		if left < -1e-9 {
			k.fail("data/%s: its groups are together worth more than its max_score of %g", f.name, top)
		}
	}
	for _, m := range f.members {
		g.addGroup(k.currentGroup(m.folder, k.maxScore(m.folder, share), "pass-fail", earlier))
	}
}

func (k *kattis) currentPoints(g *Group, top float64) {
	for t := range g.All() {
		switch {
		case g.Aggregation == AllOrNothing:
			t.CheckerScore = ScoreForbidden
		case math.IsInf(top, 0):
			t.CheckerScore = ScoreRequired
			if k.Checker == nil && k.Interactor == nil {
				k.fail("data/%s: an unbounded score needs an output validator that gives it", g.Name)
			}
		case g.Aggregation == Min:
			t.Points, t.CheckerScore = top, ScoreOptional
		default:
			t.Points, t.CheckerScore = top/float64(len(g.Members)), ScoreOptional
		}
	}
}
