package problem

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type polygonTestset struct {
	Name          string        `xml:"name,attr"`
	TimeMS        float64       `xml:"time-limit"`
	Memory        float64       `xml:"memory-limit"`
	Count         int           `xml:"test-count"`
	InputPattern  string        `xml:"input-path-pattern"`
	AnswerPattern string        `xml:"answer-path-pattern"`
	Tests         []polygonTest `xml:"tests>test"`
	Groups        []struct {
		Name         string `xml:"name,attr"`
		Points       string `xml:"points,attr"`
		Policy       string `xml:"points-policy,attr"`
		Dependencies []struct {
			Group string `xml:"group,attr"`
		} `xml:"dependencies>dependency"`
	} `xml:"groups>group"`
}

type polygonTest struct {
	Command  string `xml:"cmd,attr"`
	FromFile string `xml:"from-file,attr"`
	Sample   bool   `xml:"sample,attr"`
	Group    string `xml:"group,attr"`
	Points   string `xml:"points,attr"`
}

var pathPattern = regexp.MustCompile(`^[^%]*%(0\d)?d[^%]*$`)

func (p *polygon) readTests(set polygonTestset) {
	p.Limits.Time, p.Limits.Memory = p.timeLimit(set.TimeMS/1000), p.sizeLimit("memory", set.Memory)
	set.InputPattern = strings.TrimSpace(set.InputPattern)
	set.AnswerPattern = cmp.Or(strings.TrimSpace(set.AnswerPattern), set.InputPattern+".a")
	if !pathPattern.MatchString(set.InputPattern) || !pathPattern.MatchString(set.AnswerPattern) {
		p.fail("problem.xml: the path patterns of the tests must each hold one %%d")
	}
	if len(set.Tests) == 0 && set.Count > 0 {
		set.Tests = make([]polygonTest, min(set.Count, maxTests+1))
	}
	for i, listed := range set.Tests {
		if p.err != nil {
			return
		}
		p.Tests.addTest(p.test(set, listed, i+1))
	}
	scored := p.Tests.Best() > 0 || len(set.Tests) > 0 && set.Tests[0].Points != "" && p.checkerGivesPoints()
	for _, g := range set.Groups {
		scored = scored || p.points(g.Points) > 0
	}
	switch {
	case !scored:
		p.Scoring, p.MaxScore, p.Tests.StopAtFailure = PassFail, fullScore, true
	case slices.ContainsFunc(set.Tests, func(t polygonTest) bool { return t.Group != "" }):
		p.groupTests(set)
		p.Scoring, p.MaxScore = Subtasks, p.Tests.Best()
	default:
		p.Scoring, p.MaxScore = PerTest, p.Tests.Best()
	}
}

// checkerGivesPoints tells tests of no stated worth, which the checker scores, from unscored ones.
func (p *polygon) checkerGivesPoints() bool {
	return p.Checker != nil && strings.Contains(string(p.bytes(p.root.Find(p.xml.Checker.Source.Path))), "quitp")
}

func (p *polygon) points(text string) float64 {
	points, err := parseNumber(cmp.Or(text, "0"))
	p.check("problem.xml: points", err)
	return points
}

func (p *polygon) test(set polygonTestset, listed polygonTest, index int) *Test {
	input, answer := fmt.Sprintf(set.InputPattern, index), fmt.Sprintf(set.AnswerPattern, index)
	t := &Test{
		Name: strconv.Itoa(index), Sample: listed.Sample, Points: p.points(listed.Points), Comparison: p.comparison,
		Input: p.data(p.root.Find(input)), Answer: p.data(p.root.Find(answer)),
		ValidatorArgs: map[string][]string{"": {"--testset", set.Name}},
	}
	if listed.Group != "" {
		t.ValidatorArgs[""] = append(t.ValidatorArgs[""], "--group", listed.Group)
	}
	if t.Input.IsZero() {
		if t.Generate = splitCommand(listed.Command); len(t.Generate) == 0 {
			p.fail("%s is missing, and no generator makes it", input)
		} else {
			p.readGenerator(t.Generate[0], input)
		}
		t.GeneratedFile = listed.FromFile
	}
	if t.Answer.IsZero() && !slices.ContainsFunc(p.Solutions, func(s Solution) bool { return s.Main }) {
		p.fail("%s is missing, and there is no main solution to make it", answer)
	}
	return t
}

var commandWord = regexp.MustCompile(`(?:"[^"]*"|\S)+`)

// splitCommand splits on blanks outside double quotes.
func splitCommand(command string) []string {
	args := commandWord.FindAllString(command, -1)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], `"`, "")
	}
	return args
}

// groupTests moves the root's tests into their groups.
func (p *polygon) groupTests(set polygonTestset) {
	tests := p.Tests.Members
	p.Tests.Members = nil
	var groups []*Group
	byName := map[string]*Group{}
	for i, m := range tests {
		name := set.Tests[i].Group
		if name == "" {
			p.Tests.addTest(m.Test)
			continue
		}
		if byName[name] == nil {
			byName[name] = &Group{Name: name}
			groups = append(groups, byName[name])
		}
		byName[name].addTest(m.Test)
	}
	for _, listed := range set.Groups {
		g := byName[listed.Name]
		if g == nil {
			continue
		}
		for _, d := range listed.Dependencies {
			if byName[d.Group] != nil { // a group without tests is passed
				g.Requires = append(g.Requires, d.Group)
			}
		}
		switch listed.Policy {
		case "each-test", "":
		case "complete-group":
			// Each test is worth the whole group, so that a checker's partial points carry over.
			points := cmp.Or(g.Best(), p.points(listed.Points))
			g.Aggregation, g.StopAtFailure = Min, true
			for t := range g.All() {
				t.Points = points
			}
		default:
			p.fail("problem.xml: the points policy %q is not supported", listed.Policy)
		}
	}
	p.addSubtasks(groups)
}
