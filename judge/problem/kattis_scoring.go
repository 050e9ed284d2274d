package problem

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"gavel/judge/problem/tree"
)

// score makes the groups. The keys in use tell the two ways of scoring apart,
// because drafts of the current version still have the legacy way.
func (k *kattis) score(root *kattisFolder) {
	legacyKeys := root.any(func(f *kattisFolder) bool { return f.AcceptScore != nil || f.GraderFlags != nil || f.Range != nil })
	currentKeys := root.any(func(f *kattisFolder) bool { return f.MaxScore != "" || f.Aggregation != "" })
	k.Scoring, k.MaxScore = Subtasks, fullScore
	if k.scoring && (currentKeys || !k.legacy && !legacyKeys) {
		k.scoreCurrent(root)
		return
	}
	g, top := k.legacyGroup(root)
	// A range that the Kattis way of adding up stays within shows that way was meant.
	if limit := k.rangeTop(root); k.scoring && (math.IsInf(limit, 0) || g.Best() > limit) && k.isForDOMjudge() {
		k.pointsPerGroup = true
		g, top = k.legacyGroup(root)
	}
	k.Tests = *g
	if !k.scoring {
		k.Scoring = PassFail
	} else if k.MaxScore = max(top, 0); math.IsInf(top, 0) {
		k.MaxScore = 0
	}
}

// legacyGroup returns a folder's group and its highest score, which may be infinite.
func (k *kattis) legacyGroup(f *kattisFolder) (*Group, float64) {
	g := k.legacyRules(f)
	if k.pointsPerGroup && f.AcceptScore != nil && !k.customScore && g.Aggregation != Custom &&
		!slices.ContainsFunc(f.members, func(m kattisMember) bool { return m.folder != nil }) {
		g.Aggregation = Min
	}
	var tops []float64
	for _, m := range f.members {
		if m.test != nil {
			g.addTest(m.test)
			tops = append(tops, k.legacyPoints(m.test, f))
			continue
		}
		child, top := k.legacyGroup(m.folder)
		g.addGroup(child)
		ignored := slices.Contains(f.GraderFlags, "ignore_sample")
		if m.name == "sample" && len(f.members) > 1 && g.Aggregation != Custom && (ignored || k.pointsPerGroup) {
			child.Ignored = ignored && !g.StopAtFailure // a failed sample that stops the judging gives the verdict
			g.Aggregation, g.AcceptIfAny = Sum, false
			forgoPoints(child)
			top = 0
		}
		tops = append(tops, top)
	}
	if g.StopAtFailure && g.VerdictRule == WorstError {
		g.VerdictRule = FirstError // the same, as only one member can fail
	}
	if top := k.rangeTop(f); !math.IsInf(top, 0) && (f.name == "" || g.Aggregation == Custom || aggregate(g.Aggregation, tops) > top) {
		return g, top
	}
	if g.Aggregation == Custom {
		return g, math.Inf(1)
	}
	return g, aggregate(g.Aggregation, tops)
}

// isForDOMjudge reports whether the package has anything that only DOMjudge reads.
func (k *kattis) isForDOMjudge() bool {
	return k.root.Find("domjudge-problem.ini", ".timelimit") != nil ||
		slices.ContainsFunc(k.root.Find("submissions").Files(), func(e *tree.Entry) bool {
			source, _ := readSmall(e)
			return bytes.Contains(source, []byte("@EXPECTED_SCORE@"))
		})
}

func forgoPoints(g *Group) {
	for t := range g.All() {
		t.Points, t.FailPoints, t.CheckerScore = 0, 0, ScoreIgnored
	}
}

func (k *kattis) legacyRules(f *kattisFolder) *Group {
	g := &Group{Name: f.name, StopAtFailure: f.OnReject != "continue", VerdictRule: WorstError}
	if !slices.Contains([]string{"", "break", "continue"}, f.OnReject) {
		k.fail("data/%s: on_reject must be break or continue, not %q", f.name, f.OnReject)
	}
	if f.Grading == "custom" {
		k.readGrader()
		g.Aggregation, g.GraderArgs = Custom, f.GraderFlags
		return g
	}
	aggregations := map[string]Aggregation{"sum": Sum, "avg": Average, "min": Min, "max": Max}
	rules := map[string]VerdictRule{"worst_error": WorstError, "first_error": FirstError, "always_accept": AlwaysAccept}
	for _, flag := range f.GraderFlags {
		if a, ok := aggregations[flag]; ok {
			g.Aggregation = a
		}
		if rule, ok := rules[flag]; ok {
			g.VerdictRule = rule
		}
	}
	g.AcceptIfAny = slices.Contains(f.GraderFlags, "accept_if_any_accepted")
	return g
}

// legacyPoints scores a test and returns the most that it can give.
func (k *kattis) legacyPoints(t *Test, f *kattisFolder) float64 {
	if !k.scoring {
		return 0
	}
	t.Points, t.FailPoints = f.AcceptScore.or(1), f.RejectScore.or(0)
	switch {
	case k.customScore:
		t.CheckerScore = ScoreRequired
		return math.Inf(1)
	case k.Checker != nil || k.Interactor != nil:
		t.CheckerScore = ScoreReplaces
		if f.AcceptScore == nil && !math.IsInf(k.rangeTop(f), 0) {
			return math.Inf(1)
		}
	}
	return t.Points
}

func (k *kattis) rangeTop(f *kattisFolder) float64 {
	if len(f.Range) == 0 {
		return math.Inf(1)
	}
	top, err := strconv.ParseFloat(f.Range[len(f.Range)-1], 64)
	if err != nil || len(f.Range) != 2 || math.IsNaN(top) {
		k.fail("data/%s: range must be two numbers", f.name)
	}
	return top
}
