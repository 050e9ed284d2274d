package problem

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"gavel/judge/problem/tree"
	"gavel/judge/verdict"
)

// kattisRule is what submissions.yaml says of the solutions that a glob matches.
type kattisRule struct {
	Language   string            `yaml:"language"`
	Entrypoint string            `yaml:"entrypoint"`
	Permitted  words             `yaml:"permitted"`
	Required   words             `yaml:"required"`
	Score      oneOrMany[number] `yaml:"score"`
	Message    string            `yaml:"message"`
	ForLimit   string            `yaml:"use_for_time_limit"`
	// Other holds credits, and rules for the tests that a glob matches.
	Other map[string]yaml.Node `yaml:",inline"`
}

var kattisLabels = map[string]kattisRule{
	"accepted":            {Permitted: words{"AC"}},
	"rejected":            {Required: words{"WA", "TLE", "RTE"}},
	"wrong_answer":        {Permitted: words{"AC", "WA"}, Required: words{"WA"}},
	"time_limit_exceeded": {Permitted: words{"AC", "TLE"}, Required: words{"TLE"}},
	"run_time_error":      {Permitted: words{"AC", "RTE"}, Required: words{"RTE"}},
	"brute_force":         {Permitted: words{"AC", "TLE", "RTE"}, Required: words{"TLE", "RTE"}},
}

// kattisVerdicts reads the words of submissions.yaml and of DOMjudge.
var kattisVerdicts = map[string][]verdict.Verdict{
	"AC": passed, "ACCEPTED": passed, "CORRECT": passed,
	"WA": wrong, "WRONG_ANSWER": wrong, "NO_OUTPUT": {verdict.WA},
	"TLE": tooSlow, "TIME_LIMIT_EXCEEDED": tooSlow, "TIMELIMIT": tooSlow,
	"RTE": crashed, "RUN_TIME_ERROR": crashed, "RUN_ERROR": crashed,
	"COMPILER_ERROR": {verdict.CE}, "OUTPUT_LIMIT": {verdict.OLE}, "MEMORY_LIMIT": {verdict.MLE},
}

// verdicts returns what the words stand for, and the first word that is none.
func verdicts(names []string) (all []verdict.Verdict, unknown string) {
	for _, name := range names {
		set := kattisVerdicts[strings.ReplaceAll(strings.ToUpper(strings.TrimSpace(name)), "-", "_")]
		if set == nil {
			return nil, name
		}
		all = union(all, set)
	}
	return all, ""
}

func (k *kattis) readSolutions() {
	dir := k.root.Find("submissions")
	rules := map[string]kattisRule{}
	k.yaml(dir.Find("submissions.yaml"), &rules)
	globs := map[string]*regexp.Regexp{}
	for pattern := range rules {
		globs[pattern] = k.glob(pattern)
	}
	patterns := slices.Sorted(maps.Keys(rules))

	for _, folder := range dir.Children() {
		for _, e := range folder.Children() {
			if k.err != nil || isProgram(e) == k.OutputOnly {
				continue
			}
			p, missing := k.program(e)
			if missing != nil {
				k.warn("%s is left out: %s: %v", e.Path, missing.Name, missing.Err)
				continue
			}
			s := Solution{Program: p, Label: folder.Name}
			s.Name = e.Path
			k.applyLabel(&s, rules)
			for _, pattern := range patterns {
				if pattern != s.Label && globs[pattern].MatchString(s.Label+"/"+e.Name) {
					k.applyRule(&s, rules[pattern])
				}
			}
			k.applyAnnotations(&s, e)
			k.Solutions = append(k.Solutions, s)
		}
	}
}

// applyLabel adds the promise of the solution's folder, which submissions.yaml may replace.
func (k *kattis) applyLabel(s *Solution, rules map[string]kattisRule) {
	rule, replaced := rules[s.Label]
	if e := k.legacyLabel(s.Label); e != nil && !replaced && (k.legacy || s.Label == "partially_accepted") {
		s.Expectations, s.SetsLimit = []Expectation{*e}, s.Label == "accepted"
		return
	}
	inheritList(&rule.Permitted, kattisLabels[s.Label].Permitted)
	inheritList(&rule.Required, kattisLabels[s.Label].Required)
	k.applyRule(s, rule)
}

// legacyLabel goes by the overall verdict where it can, as the format's own tools do.
func (k *kattis) legacyLabel(label string) *Expectation {
	switch {
	case label == "accepted":
		return &Expectation{Overall: passed}
	case label == "partially_accepted" && k.scoring && k.MaxScore > 0:
		return &Expectation{Overall: []verdict.Verdict{verdict.Partial}}
	case label == "partially_accepted" && k.scoring:
		return &Expectation{Overall: passed}
	case label == "wrong_answer" && k.scoring:
		return &Expectation{Required: wrong}
	case label == "wrong_answer":
		return &Expectation{Overall: wrong}
	case label == "time_limit_exceeded" && k.scoring:
		return &Expectation{Required: tooSlow}
	case label == "time_limit_exceeded":
		return &Expectation{Required: tooSlow, Overall: union(tooSlow, wrong)}
	case label == "run_time_error":
		return &Expectation{Required: crashed}
	}
	return nil
}

func (k *kattis) applyRule(s *Solution, rule kattisRule) {
	if rule.Language != "" {
		s.Language = family(rule.Language)
	}
	if rule.Entrypoint != "" {
		s.Entry = rule.Entrypoint
	}
	e := k.expectation(rule)
	if e.Permitted != nil || e.Required != nil || e.Message != "" || e.Score != nil {
		s.Expectations = append(s.Expectations, e)
	}
	switch strings.ToLower(rule.ForLimit) {
	case "false", "upper":
		s.SetsLimit = false
	case "lower":
		s.SetsLimit = true
	default:
		s.SetsLimit = s.SetsLimit || e.Permitted != nil && !slices.Contains(e.Permitted, verdict.TLE)
	}
	for _, pattern := range slices.Sorted(maps.Keys(rule.Other)) {
		if node := rule.Other[pattern]; node.Kind == yaml.MappingNode && pattern != "authors" {
			var part kattisRule
			k.check("submissions.yaml", node.Decode(&part))
			s.Expectations = append(s.Expectations, k.partExpectations(pattern, k.expectation(part))...)
		}
	}
}

func (k *kattis) expectation(rule kattisRule) Expectation {
	e := Expectation{Message: rule.Message}
	if _, unknown := verdicts(slices.Concat(rule.Permitted, rule.Required)); unknown != "" {
		k.fail("submissions.yaml: %q is no verdict; expected AC, WA, TLE or RTE", unknown)
	}
	e.Permitted, _ = verdicts(rule.Permitted)
	e.Required, _ = verdicts(rule.Required)
	if n := len(rule.Score); n > 0 {
		e.Score = &[2]float64{float64(rule.Score[0]), float64(rule.Score[n-1])}
	}
	return e
}

// partExpectations narrows a promise to the tests and groups that a glob matches.
func (k *kattis) partExpectations(pattern string, e Expectation) []Expectation {
	glob := k.glob(pattern)
	for t := range k.Tests.All() {
		if glob.MatchString(t.Name) {
			e.Tests = append(e.Tests, t.Name)
		}
	}
	if e.Tests == nil {
		k.warn("submissions.yaml: %s matches no test", pattern)
		return nil
	}
	var all []Expectation
	var scoreGroups func(*Group)
	scoreGroups = func(g *Group) {
		for _, m := range g.Members {
			if m.Group != nil && glob.MatchString(m.Group.Name) {
				all = append(all, Expectation{Group: m.Group.Name, Score: e.Score})
			} else if m.Group != nil {
				scoreGroups(m.Group)
			}
		}
	}
	if e.Score != nil {
		scoreGroups(&k.Tests)
		e.Score = nil
	}
	return append(all, e)
}

// glob compiles a pattern with * and {a,b}, which matches a path and all beneath it.
func (k *kattis) glob(pattern string) *regexp.Regexp {
	var b strings.Builder
	depth := 0
	for _, c := range strings.TrimSuffix(pattern, "/") {
		switch {
		case c == '*':
			b.WriteString("[^/]*")
		case c == '{':
			depth++
			b.WriteString("(?:")
		case c == '}' && depth > 0:
			depth--
			b.WriteString(")")
		case c == ',' && depth > 0:
			b.WriteString("|")
		case c != ' ' || depth == 0:
			b.WriteString(regexp.QuoteMeta(string(c)))
		}
	}
	glob, err := regexp.Compile("^" + b.String() + "(/|$)")
	if err != nil {
		k.fail("submissions.yaml: %.80q is no valid pattern", pattern)
	}
	return glob
}

var annotation = regexp.MustCompile(`(?i)@EXPECTED_(RESULTS|SCORE)@:[ \t]*([\w., \t-]*\w)`)

// applyAnnotations reads DOMjudge's promises in the sources. A standard folder's verdict wins.
func (k *kattis) applyAnnotations(s *Solution, program *tree.Entry) {
	_, standard := kattisLabels[s.Label]
	standard = standard && s.Label != "rejected" && s.Label != "brute_force"
	for _, e := range program.Files() {
		source, _ := readSmall(e)
		for _, m := range annotation.FindAllSubmatch(source, 2) {
			value := string(m[2])
			if score, err := parseNumber(value); err == nil {
				const rounding = 0.005 // DOMjudge shows scores to two places
				s.Expectations = append(s.Expectations, Expectation{Score: &[2]float64{score - rounding, score + rounding}})
			} else if set, _ := verdicts(strings.Split(value, ",")); set != nil && !standard {
				if k.scoring {
					set = union(set, []verdict.Verdict{verdict.Partial})
				}
				s.Expectations = append(s.Expectations, Expectation{Overall: set})
			}
		}
	}
}
