package problem

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// editorFormat marks a problem that came from no package.
const editorFormat = "editor"

// New returns a problem that has nothing yet, with the settings of plain tests.
func New(name string) *Problem {
	return &Problem{
		Name: name, Title: name, Format: editorFormat, Scoring: PerTest, MaxScore: fullScore,
		Limits: Limits{Time: time.Second, Memory: 256 * mib, Output: 64 * mib},
	}
}

// Clone returns a copy of a stored problem that may be changed freely.
func (p *Problem) Clone() (clone *Problem, err error) {
	encoded, err := json.Marshal(p)
	if err == nil {
		err = json.Unmarshal(encoded, &clone)
	}
	if err != nil {
		return nil, err
	}
	paths := map[string]string{}
	for f := range p.Files() {
		paths[f.Hash] = f.Path
	}
	for f := range clone.Files() {
		f.Path = paths[f.Hash]
	}
	return clone, nil
}

// JudgingDigest is equal for stored problems that give every submission the same result.
func (p *Problem) JudgingDigest() (string, error) {
	judged := *p
	judged.Name, judged.Title, judged.Source, judged.Format, judged.Tags, judged.Warnings = "", "", "", "", nil, nil
	judged.Statements, judged.Samples, judged.Attachments, judged.Starters, judged.Solutions = nil, nil, nil, nil, nil
	encoded, err := json.Marshal(judged)
	return fmt.Sprintf("%x", sha256.Sum256(encoded)), err
}

// Test returns the test with that name, or nil.
func (p *Problem) Test(name string) *Test {
	for t := range p.Tests.All() {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// homes maps each test to the group that it is a member of.
func (g *Group) homes() map[*Test]*Group {
	homes := map[*Test]*Group{}
	for _, m := range g.Members {
		if m.Test != nil {
			homes[m.Test] = g
		} else {
			maps.Copy(homes, m.Group.homes())
		}
	}
	return homes
}

func (g *Group) isFlat() bool {
	return !slices.ContainsFunc(g.Members, func(m Member) bool { return m.Group != nil })
}

func (g *Group) ownPoints() (points float64) {
	for _, m := range g.Members {
		if m.Test != nil {
			points += m.Test.Points
		}
	}
	return points
}

// rescale makes a group's own tests share the points that they had before a change.
func (g *Group) rescale(points float64) {
	if now := g.ownPoints(); g.Aggregation == Sum && now > 0 && now != points {
		for _, m := range g.Members {
			if m.Test != nil {
				m.Test.Points *= points / now
			}
		}
	}
}

// weighTests gives the tests of a problem written here equal weights. Samples get none
// beside hidden tests, or printing a sample's output would earn a part of the grade.
func (p *Problem) weighTests() {
	if p.Format != editorFormat || !p.Tests.isFlat() {
		return
	}
	tests := slices.Collect(p.Tests.All())
	hidden := slices.ContainsFunc(tests, func(t *Test) bool { return !t.Sample })
	for _, t := range tests {
		if t.Points = 1; t.Sample && hidden {
			t.Points = 0
		}
	}
}

// PutTests takes in tests that have only a name, files and the mark Sample. The
// files of one whose name is known replace that test's, but a new input never keeps
// an old answer. A new test is judged like its neighbours, and shares their points.
func (p *Problem) PutTests(tests []*Test) error {
	existing, homes := slices.Collect(p.Tests.All()), p.Tests.homes()
	known, worth := byName(existing), map[*Group]float64{}
	for _, t := range tests {
		switch old := known[strings.ToLower(t.Name)]; {
		case len(old) == 1:
			p.replaceFiles(old[0], cmp.Or(t.Input, old[0].Input), t.Answer)
		case len(old) > 1:
			return fmt.Errorf("%s may mean the test %s or %s: put the files in such a folder, in a zip", t.Name, old[0].Name, old[1].Name)
		case t.Input.IsZero():
			return fmt.Errorf("%s has no input: expected %s.in", t.Answer.Name, path.Base(t.Name))
		default:
			group, err := p.placeBeside(t, existing, homes)
			if err != nil {
				return err
			}
			if _, seen := worth[group]; !seen {
				worth[group] = group.ownPoints()
			}
			group.addTest(t)
			if t.Sample {
				p.Samples = append(p.Samples, Sample{Input: t.Input, Output: t.Answer})
			}
		}
		p.Limits.Output = max(p.Limits.Output, 2*t.Answer.Size)
	}
	if len(existing) == 0 {
		worth[&p.Tests] = p.MaxScore
	}
	for group, points := range worth {
		p.weighTests()
		group.rescale(points)
		if group.isFlat() {
			slices.SortStableFunc(group.Members, func(a, b Member) int { return compareTests(a.Test, b.Test) })
		}
	}
	if len(tests) == 0 {
		return nil
	}
	check := reading{Problem: p}
	check.checkTests()
	return check.err
}

func compareTests(a, b *Test) int {
	if a.Sample == b.Sample {
		return compareNatural(a.Name, b.Name)
	} else if a.Sample {
		return -1
	}
	return 1
}

// byName finds tests by their names in lower case, or else by any end of them after a slash.
func byName(tests []*Test) map[string][]*Test {
	known := map[string][]*Test{}
	for _, t := range tests {
		for _, end, more := strings.Cut(strings.ToLower(t.Name), "/"); more; _, end, more = strings.Cut(end, "/") {
			known[end] = append(known[end], t)
		}
	}
	for _, t := range tests {
		known[strings.ToLower(t.Name)] = []*Test{t}
	}
	return known
}

// placeBeside gives a new test the settings of a neighbour, and returns their group.
func (p *Problem) placeBeside(t *Test, existing []*Test, homes map[*Test]*Group) (*Group, error) {
	if len(existing) == 0 {
		t.Points, t.Comparison = 1, p.Comparison()
		return &p.Tests, nil
	}
	like := existing[len(existing)-1]
	if !p.Tests.isFlat() {
		folder, groups := "/"+path.Dir(t.Name), map[*Group]bool{}
		for _, other := range existing {
			if other.Sample == t.Sample && (folder == "/." || strings.HasSuffix("/"+path.Dir(other.Name), folder)) {
				like, groups[homes[other]] = other, true
			}
		}
		if len(groups) == 0 || len(groups) > 1 && p.Scoring != PassFail {
			return nil, fmt.Errorf("%s is new, and its group is unclear: put it in a zip, in a folder as for the test %s, or upload the whole package", t.Name, like.Name)
		}
		t.Name = path.Join(path.Dir(like.Name), path.Base(t.Name))
	}
	t.Limits, t.Comparison, t.CheckerArgs, t.ValidatorArgs = like.Limits, like.Comparison, like.CheckerArgs, like.ValidatorArgs
	t.Points, t.FailPoints, t.CheckerScore = like.Points, like.FailPoints, like.CheckerScore
	return homes[like], nil
}

// shows reports whether a sample is the statement's copy of a stored test.
func (s Sample) shows(t *Test) bool {
	return t.Sample && t.Input.Hash != "" && s.Input.Hash == t.Input.Hash
}

func (p *Problem) replaceFiles(t *Test, input, answer File) {
	if i := slices.IndexFunc(p.Samples, func(s Sample) bool { return s.shows(t) }); i >= 0 {
		p.Samples[i].Input, p.Samples[i].Output = input, answer
	}
	t.Input, t.Answer = input, answer
}

// ShowAnswers gives the samples that lack an output the answer that was made for their test.
func (p *Problem) ShowAnswers() {
	for t := range p.Tests.All() {
		for i, s := range p.Samples {
			if s.shows(t) && s.Output.IsZero() && p.Interactor == nil {
				p.Samples[i].Output = t.Answer
			}
		}
	}
}

// RemoveTest takes out a test, whose points go to its neighbours.
func (p *Problem) RemoveTest(t *Test) error {
	group := p.Tests.homes()[t]
	if len(group.Members) == 1 {
		return errors.New("the last test of a problem or of a group cannot be removed: add another first")
	}
	points := group.ownPoints()
	group.Members = slices.DeleteFunc(group.Members, func(m Member) bool { return m.Test == t })
	p.weighTests()
	if group.rescale(points); group.Aggregation == Sum && points > 0 && group.ownPoints() == 0 {
		return fmt.Errorf("no other test beside %s has points: add another first", t.Name)
	}
	p.Samples = slices.DeleteFunc(p.Samples, func(s Sample) bool { return s.shows(t) })
	return nil
}

// SetSamples replaces the samples by others, whose files have hashes, and keeps
// the tests that are those samples in step with them.
func (p *Problem) SetSamples(samples []Sample) error {
	unused := slices.DeleteFunc(slices.Collect(p.Tests.All()), func(t *Test) bool {
		return !slices.ContainsFunc(p.Samples, func(s Sample) bool { return s.shows(t) })
	})
	// A package may show samples that it does not judge.
	judged := len(unused) > 0 || len(p.Samples) == 0 && p.Tests.isFlat() && p.Interactor == nil && !p.OutputOnly
	var added []*Test
	number := 0
	for _, s := range samples {
		if len(unused) > 0 {
			if t := unused[0]; t.Input.Hash != s.Input.Hash || t.Answer.Hash != s.Output.Hash {
				t.Input, t.Answer = s.Input, s.Output
			}
			unused = unused[1:]
		} else if judged {
			for number++; p.Test("sample"+strconv.Itoa(number)) != nil; {
				number++
			}
			added = append(added, &Test{Name: "sample" + strconv.Itoa(number), Sample: true, Input: s.Input, Answer: s.Output})
		}
	}
	err := p.PutTests(added)
	for _, t := range unused {
		err = cmp.Or(err, p.RemoveTest(t))
	}
	p.Samples = samples
	return err
}

// Comparison is the rule of the last test or, while there is none, the one that tests will get.
func (p *Problem) Comparison() Comparison {
	comparison := cmp.Or(p.FirstComparison, Comparison{Rule: Lines})
	for t := range p.Tests.All() {
		comparison = t.Comparison
	}
	return comparison
}

// SetComparison gives every test one rule.
func (p *Problem) SetComparison(c Comparison) {
	if len(p.Tests.Members) == 0 {
		p.FirstComparison = c
	}
	for t := range p.Tests.All() {
		t.Comparison = c
	}
}
