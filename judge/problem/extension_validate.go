package problem

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"

	"gavel/judge/problem/tree"
)

// largestScore keeps sums of scores finite.
const largestScore = 1e100

// validate checks a problem that was decoded, and so not built by a reader's rules.
func (p *Problem) validate() error {
	faults := []error{
		oneOf("scoring", p.Scoring, PassFail, PerTest, Subtasks),
		within("max_score", p.MaxScore, 0, largestScore),
		within("passes", p.Passes, 0, 1000),
		within("the memory limit", p.Limits.Memory, kib, maxMemory),
		present("an attachment", p.Attachments...),
		p.Limits.validate(),
		p.validateGroup(&p.Tests, map[string]bool{}, 0),
	}
	if p.Generators != nil {
		return errors.New("generators are not allowed; an exported package has all its tests")
	}
	for _, factors := range []map[string]float64{p.TimeFactors, p.MemoryFactors} {
		for _, family := range slices.Sorted(maps.Keys(factors)) {
			faults = append(faults, within("the factor for "+family, factors[family], 0.001, 1000))
		}
	}
	for _, s := range p.Statements {
		faults = append(faults, oneOf("markup", s.Markup, Markdown, HTML, LaTeX, PDF), present("a statement's text", s.Text), present("an image", s.Images...))
	}
	for _, include := range p.Includes {
		faults = append(faults, present("an included file", include.Files...))
	}
	checkers := []*Checker{p.Checker, p.Interactor}
	for i := range p.InputValidators {
		checkers = append(checkers, &p.InputValidators[i])
	}
	for _, c := range checkers {
		if c != nil {
			faults = append(faults, c.validate(), oneOf("protocol", c.Protocol, Kattis, Polygon, Hydro, HUSTOJ, QDUOJ, Lemon, SYZOJ))
		}
	}
	if p.Grader != nil {
		faults = append(faults, p.Grader.validate())
	}
	for _, s := range p.Solutions {
		faults = append(faults, s.validate())
	}
	return cmp.Or(faults...)
}

func (l Limits) validate() error {
	return cmp.Or(within("a time limit", l.Time, 0, maxTime), within("a memory limit", l.Memory, 0, maxMemory),
		within("an output limit", l.Output, 0, maxMemory), within("a source limit", l.Source, 0, maxMemory))
}

func (p Program) validate() error {
	if len(p.Files) == 0 || p.Entry != "" && !fs.ValidPath(p.Entry) {
		return fmt.Errorf("the program %q needs files, and an entry among them", p.Name)
	}
	return present("a file of "+p.Name, p.Files...)
}

func (p *Problem) validateGroup(g *Group, earlier map[string]bool, depth int) error {
	fault := cmp.Or(
		oneOf("aggregation", g.Aggregation, Sum, Min, Max, Average, AllOrNothing, Custom),
		oneOf("verdict_rule", g.VerdictRule, FirstError, WorstError, AlwaysAccept),
		within("points", g.Points, -largestScore, largestScore), within("the depth of groups", depth, 0, tree.MaxDepth))
	switch {
	case fault != nil:
		return fault
	case g.Aggregation == Custom && p.Grader == nil:
		return fmt.Errorf("group %q needs a grader", g.Name)
	case slices.ContainsFunc(g.Requires, func(name string) bool { return !earlier[name] }):
		return fmt.Errorf("group %q requires a group that does not come before it", g.Name)
	}
	for _, m := range g.Members {
		switch {
		case (m.Test == nil) == (m.Group == nil):
			fault = fmt.Errorf("each member of group %q must be either a test or a group", g.Name)
		case m.Test != nil:
			fault = m.Test.validate()
		default:
			fault = p.validateGroup(m.Group, earlier, depth+1)
		}
		if fault != nil {
			return fault
		}
	}
	if earlier[g.Name] {
		return fmt.Errorf("two groups are named %q", g.Name)
	}
	earlier[g.Name] = true
	return nil
}

func (t *Test) validate() error {
	fault := cmp.Or(present("input", t.Input), present("answer", t.Answer), present("a file", t.Files...), t.Limits.validate(),
		within("points", max(math.Abs(t.Points), math.Abs(t.FailPoints)), 0, largestScore),
		oneOf("checker_score", t.CheckerScore, ScoreIgnored, ScoreForbidden, ScoreOptional, ScoreReplaces, ScoreRequired))
	if rule := t.Comparison.Rule; fault == nil && !rule.IsTestlib() {
		fault = oneOf("rule", rule, Tokens, Lines, Exact)
	}
	if fault != nil {
		return fmt.Errorf("test %q: %w", t.Name, fault)
	}
	return nil
}

func oneOf[T ~string](what string, value T, known ...T) error {
	if !slices.Contains(known, value) {
		return fmt.Errorf("%s %.40q is not supported", what, value)
	}
	return nil
}

func within[T cmp.Ordered](what string, value, least, most T) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %v, which is not between %v and %v", what, value, least, most)
	}
	return nil
}

func present(what string, files ...File) error {
	if slices.ContainsFunc(files, func(f File) bool { return f.Name == "" }) {
		return fmt.Errorf("%s is missing", what)
	}
	return nil
}
