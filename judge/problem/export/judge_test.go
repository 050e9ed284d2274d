package export_test

import (
	"fmt"
	"strings"
	"testing"

	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

func polygon(interactor string) files {
	return files{
		"problem.xml": strings.Replace(polygonXML, "INTERACTOR", interactor, 1), "tests/01": "1\n", "tests/02": "2\n",
		"files/gen.py": "import sys\nprint(sys.argv[1])", "solutions/right.py": right, "files/interactor.py": testlibInteractor,
	}
}

func runTwice() files {
	f := polygon(`<interactor><source path="files/interactor.py" type="python.3"/></interactor>`)
	return with(f, files{"tests/01.a": "2\n", "tests/02.a": "4\n", "tests/03": "10\n", "tests/03.a": "20\n"})
}

func hydro(config string, more files) files {
	return with(hydroData, more, files{"testdata/config.yaml": "time: 5s\n" + config})
}

const current = "problem_format_version: 2025-09\nname: Double\nlimits: {time_limit: 5}\n"

// trips are judged as read, after a round trip and, unless other judges are
// known to miss something, by the Kattis files alone.
var trips = []struct {
	name    string
	files   files
	results map[string]string // by source
	missed  string
	passes  int
}{
	{name: "plain", files: plain, results: map[string]string{right: "AC 100", smallOnly: "WA 75", padded: "WA 0", crashes: "RE 0"}},
	{
		name: "kattis legacy", files: with(kattisData, files{"problem.yaml": "validator_flags: float_absolute_tolerance 1"}),
		results: map[string]string{nearly: "AC 100", smallOnly: "WA 0"},
	},
	{
		name: "kattis interactive passes", results: map[string]string{right: "AC 100", smallOnly: "WA 0"},
		files: with(kattisData, files{"problem.yaml": current + "type: [interactive, multi-pass]", "output_validator/judge.py": kattisInteractor}),
	},
	{
		name: "kattis included code", results: map[string]string{"import twice\nprint(twice.of(input()))": "AC 100"},
		files: with(kattisData, files{"problem.yaml": current, "include/python3/twice.py": "of = lambda n: 2 * int(n)"}),
	},
	{
		name: "kattis scoring", results: map[string]string{right: "AC 100", smallOnly: "PARTIAL 65", nearly: "WA 0"},
		files: with(kattisGroups, files{
			"problem.yaml": current + "type: scoring", "output_validator/check.py": kattisChecker,
			"data/secret/a/test_group.yaml": "max_score: 30",
			"data/secret/b/test_group.yaml": "max_score: 70\nscore_aggregation: sum\nrequire_pass: secret/a\noutput_validator_args: [lenient]",
		}),
	},
	{
		name: "kattis legacy subtasks", results: map[string]string{right: "AC 100", smallOnly: "PARTIAL 30"},
		files: with(kattisGroups, files{
			"problem.yaml": "type: scoring", ".timelimit": "5",
			"data/testdata.yaml":          "on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 100",
			"data/secret/testdata.yaml":   "grader_flags: first_error accept_if_any_accepted",
			"data/secret/a/testdata.yaml": "on_reject: break\ngrader_flags: min\naccept_score: 30",
			"data/secret/b/testdata.yaml": "on_reject: break\ngrader_flags: min\naccept_score: 70",
		}),
	},
	{
		name: "kattis grader", missed: "grader", results: map[string]string{right: "AC 49", smallOnly: "PARTIAL 42"},
		files: with(kattisData, files{
			"problem.yaml": "type: scoring", "data/testdata.yaml": "on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 49",
			"data/secret/testdata.yaml": "grading: custom", "graders/g.py": "import sys\nprint('AC', 35 + 7 * sys.stdin.read().count('AC'))",
		}),
	},
	{name: "polygon", files: polygon(""), results: map[string]string{padded: "AC 100", smallOnly: "PARTIAL 30", nearly: "WA 0"}},
	{
		name: "polygon interactive", files: polygon(`<interactor><source path="files/interactor.py" type="python.3"/></interactor>`),
		results: map[string]string{right: "AC 100", smallOnly: "PARTIAL 30"},
	},
	{
		name: "hydro testlib", files: hydro("checker_type: testlib\nchecker: chk.cc", files{"testdata/chk.cc": testlibChecker}),
		results: map[string]string{right: "AC 100", nearly: "PARTIAL 50", smallOnly: "WA 50"},
	},
	{
		name: "hydro syzoj", results: map[string]string{right: "AC 100", nearly: "PARTIAL 20"},
		files: hydro("checker_type: syzoj\nchecker: chk.py", files{
			"testdata/chk.py": "print(100 if open('user_out').read() == open('answer').read() else 20)",
		}),
	},
	{
		name: "hydro lemon", results: map[string]string{right: "AC 100", nearly: "PARTIAL 20"},
		files: hydro("checker_type: lemon\nchecker: chk.py", files{
			"testdata/chk.py": "from sys import argv\nopen(argv[5], 'w').write(argv[4] if open(argv[2]).read() == open(argv[3]).read() else '10')",
		}),
	},
	{name: "hydro files", missed: "named input", files: hydro("filename: sum", nil), results: map[string]string{byFiles: "AC 100", right: "RE 0"}},
	{
		name: "hydro interactive", results: map[string]string{right: "AC 100", smallOnly: "WA 50"},
		files: hydro("type: interactive\ninteractor: talk.py", files{"testdata/talk.py": hydroInteractor}),
	},
	{
		name: "polygon run twice", results: map[string]string{right: "WA 0", twoSteps: "AC 100"},
		files: runTwice(), passes: 2,
	},
	{
		name: "fps checker", files: files{"a.xml": strings.Replace(fpsXML, "EXTRA", hustojChecker, 1)},
		results: map[string]string{nearly: "AC 100", smallOnly: "WA 50"},
	},
	{
		name: "fps appended code", missed: "code before and after", results: map[string]string{"factor = 2": "AC 100"},
		files: files{"a.xml": strings.Replace(fpsXML, "EXTRA", `<append language="Python">print(factor * int(input()))</append>`, 1)},
	},
}

func TestRoundTripKeepsVerdictsAndScores(t *testing.T) {
	j := must(judge.Open(judge.Settings{Cache: t.TempDir()}))(t)
	t.Cleanup(func() { must(0, j.Close())(t) })
	for _, c := range trips {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			prepared := func(p *problem.Problem) *problem.Problem {
				must(0, j.Prepare(t.Context(), p, folder, nil))(t)
				return p
			}
			original := prepared(must(c.files.readBack(t, folder))(t))
			original.Passes = max(original.Passes, c.passes)
			again, foreign := prepared(roundTrip(t, original, folder)), prepared(forOtherJudges(t, original, folder))
			if config := exported(t, original)["problem.yaml"]; !strings.Contains(config, c.missed) ||
				strings.Contains(config, "will miss") != (c.missed != "") {
				t.Errorf("want a note of %q in:\n%s", c.missed, config)
			}
			for source, want := range c.results {
				result := func(p *problem.Problem) verdict.Result {
					files := []judge.SourceFile{{Name: "main.py", Data: []byte(source)}}
					return must(j.Judge(t.Context(), judge.Job{Problem: p, Source: judge.Source{Language: "python", Files: files}}))(t)
				}
				first, second := result(original), result(again)
				if !strings.HasPrefix(summary(first), want+":") || summary(second) != summary(first) {
					t.Errorf("%q: want %s\nbefore %s\nafter  %s", source, want, summary(first), summary(second))
				}
				if c.missed != "" {
					continue
				}
				if third := result(foreign); third.Score != first.Score {
					t.Errorf("%q: other judges give %s\nfor %s", source, summary(third), summary(first))
				}
			}
		})
	}
}

func summary(r verdict.Result) string {
	text := fmt.Sprintf("%s %g:", r.Verdict, r.Score)
	for _, test := range r.Tests {
		text += fmt.Sprintf(" %s=%s/%g", test.Name, test.Verdict, test.Score)
	}
	return text
}

func TestRoundTripKeepsOutputOnlyProblems(t *testing.T) {
	j := must(judge.Open(judge.Settings{Cache: t.TempDir()}))(t)
	t.Cleanup(func() { must(0, j.Close())(t) })
	p := must(with(kattisData, files{"problem.yaml": current + "type: [scoring, submit-answer]"}).readBack(t, t.TempDir()))(t)
	outputs := judge.Source{Files: []judge.SourceFile{{Name: "1.out", Data: []byte("4")}, {Name: "2.out", Data: []byte("5")}}}
	for _, p := range []*problem.Problem{p, roundTrip(t, p, t.TempDir()), forOtherJudges(t, p, t.TempDir())} {
		if got := summary(must(j.Judge(t.Context(), judge.Job{Problem: p, Source: outputs}))(t)); !strings.HasPrefix(got, "PARTIAL 50:") {
			t.Errorf("got %s, want PARTIAL 50", got)
		}
	}
}
