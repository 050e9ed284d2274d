package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gavel/judge/problem"
	"gavel/judge/problem/export"
)

func TestPassFailKattisProblemNeedsNoExtension(t *testing.T) {
	source := with(kattisData, files{"problem.yaml": "source: Spring\nvalidator_flags: case_sensitive float_tolerance 0", ".timelimit": "1.5"})
	got := exported(t, must(source.readBack(t, t.TempDir()))(t))
	for name, parts := range map[string][]string{
		"problem.yaml":                 {"problem_format_version: 2025-09", "en: Double", "source: Spring", "time_limit: 1.5", "time_resolution: 1.5"},
		"data/secret/test_group.yaml":  {`[case_sensitive, float_absolute_tolerance, "0", float_relative_tolerance, "0"]`},
		"data/secret/2.ans":            {"20\n"},
		"statement/problem.en.tex":     {"Double it."},
		"submissions/submissions.yaml": {"wrong_answer/small.py:"},
		"input_validators/any_input.c": {"42"},
	} {
		for _, part := range parts {
			if !strings.Contains(got[name], part) {
				t.Errorf("%s lacks %q:\n%s", name, part, got[name])
			}
		}
	}
	if text, found := got[problem.ExtensionFile]; found {
		t.Errorf("needless extension:\n%s", text)
	}
}

func TestStatementsSuitOtherJudges(t *testing.T) {
	fps := files{"a.xml": strings.Replace(fpsXML, "EXTRA", "", 1)}
	for _, c := range []struct {
		source     files
		path, want string
	}{
		{plain, "statement/problem.en.md", "![](__1.png)"},
		{
			with(polygon(""), files{
				"tests/01.a": "2", "tests/02.a": "4", "tests/03": "10", "tests/03.a": "20",
				"statement-sections/english/legend.tex": "Double $$$n$$$.", "statement-sections/english/input.tex": "A number.",
			}),
			"statement/problem.en.tex", "Double $n$.\n\n\\section*{Input}\nA number.",
		},
		{fps, "statement/problem.en.md", "<pre>a&#10;\nb</pre>"},
		{with(hydroData, files{"problem.md": "![](file://a.png)", "additional_file/a.png": "image"}), "statement/a.png", "image"},
	} {
		got := exported(t, must(c.source.readBack(t, t.TempDir()))(t))
		if !strings.Contains(got[c.path], c.want) {
			t.Errorf("%s is %q, want %q in it", c.path, got[c.path], c.want)
		}
	}
}

func TestUnpreparedProblemWritesNothing(t *testing.T) {
	var archive bytes.Buffer
	err := export.Write(&archive, must(polygon("").readBack(t, t.TempDir()))(t))
	if err == nil || !strings.Contains(err.Error(), "generated") || archive.Len() > 0 {
		t.Errorf("wrote %d bytes, with error %v", archive.Len(), err)
	}
}

func TestLargeSharedTestsAreStoredOnce(t *testing.T) {
	noise := must(io.ReadAll(io.LimitReader(rand.NewChaCha8([32]byte{}), 2<<20)))(t)
	p := must(with(plain, files{"2.in": "\x00" + string(noise)}).readBack(t, t.TempDir()))(t)
	tests := slices.Collect(p.Tests.All())
	tests[3].Input = tests[1].Input
	if size := len(zipped(t, p)); size > 3<<20 {
		t.Errorf("the archive has %d bytes", size)
	}
	if describe(t, roundTrip(t, p, t.TempDir())) != describe(t, p) {
		t.Error("the problem changed")
	}
}

func TestEditsAfterExportAreFollowedOrRefused(t *testing.T) {
	original := exported(t, must(plain.readBack(t, t.TempDir()))(t))
	edit := func(name, old, replacement string) files {
		if !strings.Contains(original[name], old) {
			t.Fatalf("%s lacks %q:\n%s", name, old, original[name])
		}
		return files{name: strings.Replace(original[name], old, replacement, 1)}
	}
	windows := files{}
	for name, text := range original {
		windows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	edited := with(windows, edit("problem.yaml", "time_limit: 1\n", "time_limit: 3\n"), files{"data/secret/4-10.ans": "21\r\n"})
	p := must(edited.readBack(t, t.TempDir()))(t)
	last := slices.Collect(p.Tests.All())[3]
	if answer := must(os.ReadFile(last.Answer.Path))(t); p.Limits.Time != 3*time.Second || string(answer) != "21\n" || p.Warnings != nil {
		t.Errorf("limits %+v, answer %q, warnings %q", p.Limits, answer, p.Warnings)
	}

	const x = problem.ExtensionFile
	for want, change := range map[string]files{
		"data/secret/5.ans was added":              {"data/secret/5.in": "5", "data/secret/5.ans": "10"},
		"data/secret/test_group.yaml was changed":  edit("data/secret/test_group.yaml", "100", "50"),
		"output_validator/rules.py was changed":    edit("output_validator/rules.py", "1e-4", "1"),
		"the kind of problem was changed":          edit("problem.yaml", "[scoring]", "[pass-fail]"),
		"the file is empty":                        {x: ""},
		"line 2: invalid character":                edit(x, `"version"`, "version"),
		"needs a newer gavel":                      edit(x, `"version": 1`, `"version": 2, "more": 1`),
		`unknown field "colour"`:                   edit(x, `"scoring"`, `"colour"`),
		`rule "fuzzy" is not supported`:            edit(x, `"lines"`, `"fuzzy"`),
		"either a test or a group":                 edit(x, `"members": [`, `"members": [{},`),
		"not a file in the package":                edit(x, `"data/sample/sample.in:`, `"../../etc/passwd:`),
		`:../sample.in", which is not a file in t`: edit(x, `:sample.in"`, `:../sample.in"`),
		"not between":                              edit(x, `"memory": 268435456`, `"memory": -1`),
	} {
		if _, err := with(original, change).readBack(t, t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

// describe spells out a problem, with each file's content in place of its location.
func describe(t tester, p *problem.Problem) string {
	t.Helper()
	for f := range p.Files() {
		f.Hash = must(problem.Digest(bytes.NewReader(must(os.ReadFile(f.Path))(t))))(t)
	}
	return string(must(json.MarshalIndent(p, "", " "))(t))
}

// shapes draws problems with odd names and any tree of groups.
type shapes struct {
	*rapid.T
	folder string
	count  int
	groups []string
}

func (s *shapes) name() string {
	s.count++
	stems := []string{"", "a", "A", "测试", "test_group", ".x", "-", "a b:c", "secret/", "sample/1"}
	return fmt.Sprint(rapid.SampledFrom(stems).Draw(s.T, "stem"), s.count*37%1009)
}

func (s *shapes) file() problem.File {
	name := s.name()
	path := filepath.Join(s.folder, fmt.Sprint(s.count))
	must(0, os.WriteFile(path, []byte(name), 0o600))(s)
	return problem.File{Name: name, Size: int64(len(name)), Path: path}
}

func (s *shapes) group(name string, depth int) *problem.Group {
	points := rapid.SampledFrom([]float64{0, 10, 10, 100.0 / 3})
	g := &problem.Group{
		Name: name, StopAtFailure: rapid.Bool().Draw(s.T, "stop"), Ignored: depth > 0 && rapid.IntRange(0, 9).Draw(s.T, "ignored") == 9,
		Points: points.Draw(s.T, "points"), Aggregation: rapid.SampledFrom([]problem.Aggregation{
			problem.Sum, problem.Sum, problem.Min, problem.Max, problem.Average, problem.AllOrNothing,
		}).Draw(s.T, "aggregation"),
	}
	if len(s.groups) > 0 && rapid.Bool().Draw(s.T, "requires") {
		g.Requires = []string{rapid.SampledFrom(s.groups).Draw(s.T, "required")}
	}
	for range rapid.IntRange(1, 3).Draw(s.T, "members") {
		if depth < 3 && rapid.Bool().Draw(s.T, "nested") {
			g.Members = append(g.Members, problem.Member{Group: s.group(s.name(), depth+1)})
			continue
		}
		g.Members = append(g.Members, problem.Member{Test: &problem.Test{
			Name: s.name(), Input: s.file(), Answer: s.file(), Sample: rapid.Bool().Draw(s.T, "sample"), Points: points.Draw(s.T, "points"),
			Comparison: problem.Comparison{Rule: problem.Tokens, AbsoluteTolerance: rapid.Ptr(rapid.Just(0.0), true).Draw(s.T, "tolerance")},
			Limits:     problem.Limits{Time: rapid.SampledFrom([]time.Duration{0, 2500 * time.Millisecond}).Draw(s.T, "time")},
		}})
	}
	s.groups = append(s.groups, name)
	return g
}

func TestAnyProblemSurvivesTheRoundTrip(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		s := &shapes{T: t, folder: must(os.MkdirTemp(root, ""))(t)}
		p := &problem.Problem{
			Name: "Odd one", Format: "plain", Title: "yes: 1", MaxScore: 100, Tests: *s.group("", 0), Attachments: []problem.File{s.file()},
			Scoring: rapid.SampledFrom([]problem.Scoring{problem.PassFail, problem.PerTest, problem.Subtasks}).Draw(t, "scoring"),
			Limits:  problem.Limits{Time: time.Second, Memory: 1e8, Output: 1e6},
		}
		if before, after := describe(t, p), describe(t, roundTrip(t, p, s.folder)); before != after {
			t.Fatalf("before:\n%s\nafter:\n%s", before, after)
		}
		inputs := map[string]bool{}
		for test := range forOtherJudges(t, p, s.folder).Tests.All() {
			inputs[string(must(os.ReadFile(test.Input.Path))(t))] = true
		}
		if want := len(slices.Collect(p.Tests.All())); len(inputs) != want {
			t.Fatalf("other judges see %d of %d tests", len(inputs), want)
		}
	})
}
