package problem

import (
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gavel/judge/problem/tree"
)

type hydroSubtask struct {
	hydroLimits `yaml:",inline"`
	ID          string            `yaml:"id"`
	Score       number            `yaml:"score"`
	Type        string            `yaml:"type"`
	If          oneOrMany[string] `yaml:"if"`
	Cases       []hydroCase       `yaml:"cases"`
}

type hydroCase struct {
	hydroLimits `yaml:",inline"`
	Input       string `yaml:"input"`
	Output      string `yaml:"output"`
	Score       number `yaml:"score"`

	subtask string // as the file's name gives it
}

// readIni reads the older list of cases: a count, then input|output|seconds|score|KiB.
func (h *hydro) readIni(e *tree.Entry) {
	for line := range strings.Lines(h.text(e)) {
		f := strings.Split(strings.TrimSpace(line), "|")
		if len(f) < 4 {
			continue
		}
		c := hydroCase{Input: f[0], Output: f[1], hydroLimits: hydroLimits{Time: f[2] + "s"}}
		if h.dir.Find(c.Input) == nil {
			c.Input, c.Output = "input/"+c.Input, "output/"+c.Output
		}
		if len(f) > 4 && leadingDigits(f[4]) > 0 {
			c.Memory = f[4] + "k"
		}
		score, err := parseNumber(f[3])
		h.check(e.Path, err)
		h.config.Subtasks = append(h.config.Subtasks, &hydroSubtask{Score: number(score), Cases: []hydroCase{c}})
	}
}

func (h *hydro) readTests() {
	subtasks := slices.DeleteFunc(h.config.Subtasks, func(s *hydroSubtask) bool { return s == nil })
	if len(h.config.Cases) > 0 {
		subtasks = []*hydroSubtask{{Type: "sum", Cases: h.config.Cases}}
	}
	if !slices.ContainsFunc(subtasks, func(s *hydroSubtask) bool { return len(s.Cases) > 0 }) {
		subtasks = h.findSubtasks(subtasks)
	}
	var scores []*number
	for i, s := range subtasks {
		s.ID = cmp.Or(s.ID, strconv.Itoa(i+1))
		scores = append(scores, &s.Score)
	}
	slices.SortStableFunc(subtasks, func(a, b *hydroSubtask) int { return compareNatural(a.ID, b.ID) })
	shareRest(fullScore, scores)
	var groups []*Group
	for _, s := range subtasks {
		groups = append(groups, h.subtask(s, len(subtasks) > 1))
	}
	if len(groups) == 1 && groups[0].Aggregation == Sum {
		h.Tests.Members, h.Scoring = groups[0].Members, PerTest
	} else {
		h.addSubtasks(groups)
		h.Scoring = Subtasks
	}
	h.MaxScore = h.Tests.Best()
}

// shareRest deals what the stated scores leave of total to the others, in whole
// points, the last ones getting the remainder.
func shareRest(total number, scores []*number) {
	var open []*number
	for _, s := range scores {
		if total -= *s; *s == 0 {
			open = append(open, s)
		}
	}
	for i, s := range open {
		*s = number(math.Floor(float64(max(total, 0)) / float64(len(open)-i)))
		total -= *s
	}
}

func (h *hydro) subtask(s *hydroSubtask, several bool) *Group {
	g := &Group{Name: s.ID, Requires: s.If}
	var scores []*number
	for i := range s.Cases {
		scores = append(scores, &s.Cases[i].Score)
	}
	switch s.Type {
	case "sum":
		shareRest(s.Score, scores)
	case "min", "":
		g.Aggregation, g.StopAtFailure = Min, true
	case "max":
		g.Aggregation, g.AcceptIfAny = Max, true // or a full score could be WA
	default:
		h.fail("config.yaml: a subtask's type must be min, max or sum, not %q", s.Type)
	}
	if len(s.Cases) == 0 {
		h.fail("config.yaml: subtask %s has no cases", s.ID)
	}
	names := map[string]bool{}
	for i, c := range s.Cases {
		t := &Test{Input: h.caseFile(c.Input), Answer: h.caseFile(c.Output), Comparison: h.comparison, Points: float64(c.Score)}
		t.Limits = h.limits(hydroLimits{cmp.Or(c.Time, s.Time), cmp.Or(c.Memory, s.Memory)})
		if g.Aggregation != Sum {
			t.Points = float64(cmp.Or(c.Score, s.Score))
		}
		if g.Aggregation == Min {
			t.Points = min(t.Points, float64(s.Score))
		}
		t.Name = hydroInputEnding.ReplaceAllString(path.Base(c.Input), "")
		if c.Input == "" || names[t.Name] {
			t.Name = "case " + strconv.Itoa(i+1)
		}
		names[t.Name] = true
		if several {
			t.Name = s.ID + "/" + t.Name
		}
		g.addTest(t)
	}
	return g
}

func (h *hydro) caseFile(name string) File {
	if name == "" || name == "/dev/null" {
		return h.write("empty", "")
	}
	return h.data(h.find(name))
}

// findSubtasks sorts the files into subtasks by their names.
func (h *hydro) findSubtasks(listed []*hydroSubtask) []*hydroSubtask {
	byID := map[string]*hydroSubtask{}
	for _, s := range listed {
		byID[s.ID] = s
	}
	var subtasks []*hydroSubtask
	paired := map[string]bool{}
	for _, c := range pairHydroFiles(h.dir) {
		id := cmp.Or(c.subtask, "1")
		if byID[id] == nil {
			byID[id] = &hydroSubtask{ID: id}
			if c.subtask == "" {
				byID[id].Type = "sum"
			}
		}
		if len(byID[id].Cases) == 0 {
			subtasks = append(subtasks, byID[id])
		}
		byID[id].Cases = append(byID[id].Cases, c)
		paired[c.Input], paired[c.Output] = true, true
	}
	for _, e := range hydroFiles(h.dir) {
		switch name := relative(h.dir, e); {
		case paired[name]:
		case e.Ext() == ".in" && hydroNumbered.MatchString(e.Name):
			h.fail("%s has no answer: expected %s.out or %[2]s.ans", e.Path, e.Stem())
		case isPlainInput(e) || isPlainAnswer(e):
			h.warn("%s is not part of a test: Hydro pairs an input with an answer by a number in their names", e.Path)
		}
	}
	slices.SortFunc(subtasks, func(a, b *hydroSubtask) int { return compareNatural(a.ID, b.ID) })
	return subtasks
}

var (
	hydroInputEnding = regexp.MustCompile(`(?i)(\.in)?(\.txt)?$`)
	// The names of inputs: with a subtask and a number or a number alone, with a
	// number after the extension, and with a number in front.
	hydroNumbered = regexp.MustCompile(`(?i)^(.*?(?:(\d+)[-_])?\d+)\.(?:in|txt|in\.txt)$`)
	hydroSuffixed = regexp.MustCompile(`(?i)^(\D*)\.in(\d+)$`)
	hydroPrefixed = regexp.MustCompile(`(?i)^(\d+[-_].*)\.in$`)

	inputWord = regexp.MustCompile(`(?i)input`)
)

func hydroFiles(dir *tree.Entry) []*tree.Entry {
	return slices.DeleteFunc(slices.Concat(dir.Children(), dir.Find("input").Children()), (*tree.Entry).IsDir)
}

// pairHydroFiles finds the cases in a folder that lists none, in order of their numbers.
func pairHydroFiles(dir *tree.Entry) []hydroCase {
	var cases []hydroCase
	for _, e := range hydroFiles(dir) {
		c := hydroCase{Input: relative(dir, e)}
		var answers []string
		if m := hydroNumbered.FindStringSubmatch(c.Input); m != nil {
			answers = []string{m[1] + ".out", m[1] + ".ans", m[1] + ".out.txt", m[1] + ".ans.txt", m[1] + ".txt"}
			if m[2] != "" {
				c.subtask = cmp.Or(strings.TrimLeft(m[2], "0"), "0")
			}
		} else if m := hydroSuffixed.FindStringSubmatch(c.Input); m != nil {
			answers = []string{m[1] + ".ou" + m[2], m[1] + ".out" + m[2]}
		} else if m := hydroPrefixed.FindStringSubmatch(c.Input); m != nil {
			answers = []string{m[1] + ".out", m[1] + ".ans"}
		}
		for _, name := range answers {
			answer := dir.Find(inputWord.ReplaceAllString(name, "output"), name)
			if answer != nil && answer.Path != e.Path && (answer.Ext() != ".txt" || answer.Stem() != e.Stem() || inputWord.MatchString(name)) {
				c.Output = relative(dir, answer)
				cases = append(cases, c)
				break
			}
		}
	}
	slices.SortFunc(cases, func(a, b hydroCase) int { return compareNatural(a.Input, b.Input) })
	return cases
}
