package problem

import (
	"cmp"
	"slices"
	"strings"

	"gavel/judge/verdict"
)

// The verdicts that a package's word for an outcome covers. Labels know neither
// a memory nor an output verdict, and systems differ on what the latter counts as.
var (
	passed  = []verdict.Verdict{verdict.AC, verdict.Partial}
	wrong   = []verdict.Verdict{verdict.WA, verdict.OLE}
	tooSlow = []verdict.Verdict{verdict.TLE}
	crashed = []verdict.Verdict{verdict.RE, verdict.MLE, verdict.OLE}
)

func union(sets ...[]verdict.Verdict) []verdict.Verdict {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(sets...))))
}

func (g *Group) addTest(t *Test)   { g.Members = append(g.Members, Member{Test: t}) }
func (g *Group) addGroup(c *Group) { g.Members = append(g.Members, Member{Group: c}) }

// scoreByWeight makes the root's tests, whose Points are weights, share the full score.
func (p *Problem) scoreByWeight() {
	total := 0.0
	for t := range p.Tests.All() {
		total += t.Points
	}
	p.Scoring, p.MaxScore = PerTest, fullScore
	if total == 0 {
		p.Scoring = PassFail
		return
	}
	for t := range p.Tests.All() {
		t.Points *= fullScore / total
	}
}

// Best is the score of a group whose tests all earn their Points.
func (g *Group) Best() float64 {
	var scores []float64
	for _, m := range g.Members {
		if m.Test != nil {
			scores = append(scores, m.Test.Points)
		} else if !m.Group.Ignored {
			scores = append(scores, m.Group.Best())
		}
	}
	if g.Aggregation == AllOrNothing {
		return g.Points
	}
	return aggregate(g.Aggregation, scores)
}

func aggregate(how Aggregation, scores []float64) float64 {
	sum := 0.0
	for _, s := range scores {
		sum += s
	}
	switch {
	case len(scores) == 0:
		return 0
	case how == Min:
		return slices.Min(scores)
	case how == Max:
		return slices.Max(scores)
	case how == Average:
		return sum / float64(len(scores))
	}
	return sum
}

// addSubtasks adds groups to the root in their order, but each after those it requires.
func (r *reading) addSubtasks(groups []*Group) {
	byName := map[string]*Group{}
	for _, g := range groups {
		if byName[g.Name] != nil {
			r.fail("two groups are named %s", g.Name)
		}
		byName[g.Name] = g
	}
	added := map[*Group]bool{} // false while a group waits for its requirements
	var add func(*Group)
	add = func(g *Group) {
		if done, begun := added[g]; begun {
			if !done {
				r.fail("group %s depends on itself", g.Name)
			}
			return
		}
		added[g] = false
		for _, name := range g.Requires {
			if byName[name] == nil {
				r.fail("group %s depends on group %s, which does not exist", g.Name, name)
				return
			}
			add(byName[name])
		}
		added[g] = true
		r.Tests.addGroup(g)
	}
	for _, g := range groups {
		add(g)
	}
}

// compareNatural orders names with their numbers by value: 2 before 10.
func compareNatural(a, b string) int {
	x, y := strings.ToLower(a), strings.ToLower(b)
	for x != "" && y != "" {
		m, n := leadingDigits(x), leadingDigits(y)
		order := cmp.Compare(x[0], y[0])
		if m > 0 && n > 0 {
			p, q := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
			order = cmp.Or(cmp.Compare(len(p), len(q)), strings.Compare(p, q))
		} else {
			m, n = 1, 1
		}
		if order != 0 {
			return order
		}
		x, y = x[m:], y[n:]
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(a, b))
}

func leadingDigits(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
