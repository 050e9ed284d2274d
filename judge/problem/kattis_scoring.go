package problem

import (
	"cmp"
	"math"
	"slices"
	"strconv"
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
	var tops []float64
	for _, m := range f.members {
		if m.test != nil {
			g.addTest(m.test)
			tops = append(tops, k.legacyPoints(m.test, f))
			continue
		}
		child, top := k.legacyGroup(m.folder)
		g.addGroup(child)
		if m.name == "sample" && len(f.members) > 1 && k.ignoresSample(f, m.folder, g) {
			// A failed sample that stops the judging still gives the verdict.
			child.Ignored = !g.StopAtFailure && slices.Contains(f.GraderFlags, "ignore_sample")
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

// ignoresSample reports whether the samples add nothing to the score. DOMjudge
// gives them no points unless the package does.
func (k *kattis) ignoresSample(root, sample *kattisFolder, g *Group) bool {
	forDOMjudge := len(k.ini) > 0 || k.root.Find(".timelimit") != nil
	return g.Aggregation != Custom && slices.Contains(root.GraderFlags, "ignore_sample") ||
		g.Aggregation == Sum && k.scoring && forDOMjudge && sample.AcceptScore == nil && !g.AcceptIfAny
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
