package problem

import (
	"strings"
	"testing"
)

var legacyPackage = pairs(".ans", "data/sample/1", "data/secret/1", "data/secret/2", "data/secret/10").with(pack{
	"problem.yaml": "", "submissions/accepted/a.cpp": "",
})

var twoSubtasks = pairs(".ans", "data/sample/1", "data/secret/a/1", "data/secret/a/2", "data/secret/b/1", "data/secret/b/2")

var currentPackage = twoSubtasks.with(pack{
	"problem.yaml": `problem_format_version: 2025-09
type: [scoring]
name: {sv: Summa, en: Sum}
source: [{name: Cup, url: x}, Camp]
keywords: [easy math]
languages: [python3, cpp]
constants: {n: 5, eps: {value: 1e-6, tex: "10^{-6}"}}
`,
	"statement/problem.en.md":       "{{n}} {{eps.tex}} {{other}}",
	"statement/problem.sv.tex":      `\constant{n} {{n}}`,
	"data/secret/a/test_group.yaml": "max_score: 30\nrequire_pass: sample",
	"data/secret/b/test_group.yaml": "max_score: 70\nscore_aggregation: sum\nrequire_pass: [secret/a]\noutput_validator_args: [float_tolerance, '{{eps}}']",
	"data/secret/b/2.yaml":          "args: [x]\noutput_validator_args: [case_sensitive]",
	"data/secret/b/2.files/x.in":    "raw\r\n",
	"include/default/data.txt":      "{{n}}",
	"include/python3/main.py":       "",
	"submissions/accepted/a.py":     "",
	"submissions/wrong_answer/b.py": "",
	"submissions/other/c.py":        "",
	"submissions/submissions.yaml": `wrong_answer: {permitted: [AC, WA, TLE]}
other/{c,d}.*:
  language: python2
  authors: {name: A}
  secret/a: {permitted: [AC], score: 30}
`,
})

func TestLegacyPassFail(t *testing.T) {
	legacyPackage.with(pack{
		"problem.yaml":                     "keywords: a b\nlimits: {memory: 1}\nlimits:\n  memory: '512'\ncolour: red\nvalidator_flags: float_relative_tolerance 1e-3",
		"data/secret/testdata.yaml":        "output_validator_flags: case_sensitive\ninput_validator_flags: n=5",
		"problem_statement/problem.tex":    `\problemname{Fish \& Chips}\input{more}`,
		"problem_statement/more.tex":       `\includegraphics{img/fish}\includegraphics{b.eps}\verbatiminput{a.txt}`,
		"problem_statement/a.txt":          "",
		"problem_statement/b.png":          "",
		"problem_statement/img/fish.png":   "",
		"problem_statement/solution.tex":   "",
		"problem_statement/problem.pdf":    "",
		"output_validators/unused.cpp":     "",
		"input_format_validators/check.py": "",
	}).gives(t, func(t *testing.T, p *Problem) {
		same(t, outline(&p.Tests), "<stop>(sample<stop>(sample/1) secret<stop>(secret/1 secret/10 secret/2))")
		same(t, list(p.Title, p.Tags, p.Scoring, p.MaxScore, p.Limits, *p.TimeRule, p.Checker, len(p.Samples), len(p.InputValidators)),
			"[Fish & Chips [a b] pass-fail 100 {0s 536870912 8388608 0} {5 1s} <nil> 1 1]")
		same(t, list(len(p.Statements), p.Statements[0].Language, fileNames(p.Statements[0].Images)), "[1 en [a.txt b.png img/fish.png more.tex]]")
		sample, secret := testsOf(p)[0].Comparison, testsOf(p)[1]
		same(t, list(sample.IgnoreCase, *sample.RelativeTolerance, sample.AbsoluteTolerance, secret.Comparison.IgnoreCase, secret.ValidatorArgs),
			"[true 0.001 <nil> false map[:[n=5]]]")
		warns(t, p, "the key colour is unknown")
	})
}

func TestKattisLimits(t *testing.T) {
	for want, more := range map[string]pack{
		"[2.5s 8388608]": {".timelimit": "\xef\xbb\xbf2.5\r\n"},
		"[3s 8388608]":   {".timelimit": "2.5", "domjudge-problem.ini": "TimeLimit = 3 # slow\r\n"},
		"[4s 1048576]":   {".timelimit": "2.5", "problem.yaml": "limits: {time_limit: 4, output: 1}"},
		"[0s 10485760]":  {"data/secret/1.ans": strings.Repeat("x", 5*mib)},
	} {
		p := readOne(t, legacyPackage.with(more).folder(t))
		same(t, list(p.Limits.Time, p.Limits.Output), want)
	}
	p := readOne(t, legacyPackage.without("submissions/accepted/a.cpp").folder(t))
	same(t, list(p.Limits.Time, p.TimeRule), "[1s <nil>]")
	warns(t, p, "there is no time limit")
}

func TestLegacyLabels(t *testing.T) {
	same(t, promises(readOne(t, legacyPackage.with(pack{
		"submissions/accepted/notes.txt":       "",
		"submissions/accepted/b.C":             "// @EXPECTED_RESULTS@: TIMELIMIT",
		"submissions/mixed/c.hs":               "-- @EXPECTED_RESULTS@: COMPILER-ERROR, NO-OUTPUT",
		"submissions/run_time_error/d/Main.kt": "",
		"submissions/slow/e.java":              "",
		"submissions/time_limit_exceeded/f.py": "print 1",
		"submissions/wrong_answer/g.c":         "",
	}).folder(t))), `accepted/a.cpp cpp limit overall[AC PARTIAL]
accepted/b.C cpp limit overall[AC PARTIAL]
mixed/c.hs haskell overall[CE WA]
run_time_error/d kotlin some[RE MLE OLE]
slow/e.java java
time_limit_exceeded/f.py python2 overall[OLE TLE WA] some[TLE]
wrong_answer/g.c c overall[WA OLE]`)
}

func TestPython2IsRecognised(t *testing.T) {
	for source, want := range map[string]bool{
		"#!/usr/bin/env python2\nprint(1)": true, "if x: print 'a'": true, "n = raw_input()": true, "print >>f, 1": true,
		"#!/usr/bin/python3\n": false, "print (1)": false, "'''\nprint the sum\n'''\n# print x": false,
		"xrange = range\nxrange(3)": false, "s = 'a: print x'": false,
	} {
		if isPython2([]byte(source)) != want {
			t.Errorf("isPython2(%q) is not %v", source, want)
		}
	}
}

func TestLegacyScoring(t *testing.T) {
	scoring := twoSubtasks.with(pack{"problem.yaml": "type: scoring"})
	usual := scoring.with(pack{
		"data/testdata.yaml":          "on_reject: continue\ngrader_flags: ignore_sample",
		"data/secret/testdata.yaml":   "grader_flags: first_error accept_if_any_accepted",
		"data/secret/a/testdata.yaml": "on_reject: break\ngrader_flags: sum min\naccept_score: 30",
		"data/secret/b/testdata.yaml": "grader_flags: avg\naccept_score: 20",
	})
	usual.gives(t, func(t *testing.T, p *Problem) {
		same(t, list(p.Scoring, p.MaxScore, outline(&p.Tests)), "[subtasks 50 <worst-error>(sample<ignored worst-error>(sample/1) "+
			"secret<any>(secret/a<min stop>(secret/a/1=30 secret/a/2=30) secret/b<average worst-error>(secret/b/1=20 secret/b/2=20)))]")
	})
	perTest := pack{"data/secret/testdata.yaml": "accept_score: 10"}
	validator := pack{"problem.yaml": "type: scoring\nvalidation: custom score", "output_validators/v.py": ""}
	for want, p := range map[string]pack{
		"[41 ]":         scoring.with(perTest),
		"[20 ]":         scoring.with(perTest).with(pack{".timelimit": "1"}), // DOMjudge's points are for a group
		"[0 required]":  scoring.with(validator),
		"[60 required]": usual.with(validator).with(pack{"data/secret/testdata.yaml": "range: 0 60"}),
		"[50 replaces]": usual.with(validator).with(pack{"problem.yaml": "type: scoring\nvalidation: custom"}),
	} {
		got := readOne(t, p.folder(t))
		same(t, list(got.MaxScore, testsOf(got)[1].CheckerScore), want)
	}
	graded := readOne(t, scoring.with(pack{"data/testdata.yaml": "grading: custom\ngrader_flags: x", "graders/g.py": ""}).folder(t))
	same(t, list(graded.Tests.Aggregation, graded.Tests.GraderArgs, fileNames(graded.Grader.Files)), "[custom [x] [g.py]]")
}

func TestCurrentScoring(t *testing.T) {
	currentPackage.gives(t, func(t *testing.T, p *Problem) {
		same(t, outline(&p.Tests), "(sample<ignored>(sample/1) secret(secret/a<30 after:sample all-or-nothing stop>(secret/a/1 secret/a/2) "+
			"secret/b<after:secret/a>(secret/b/1=35 secret/b/2=35)))")
		same(t, list(p.Title, p.Source, p.Tags, p.Languages, p.MaxScore, *p.TimeRule), "[Sum Cup; Camp [easy math] [python cpp] 100 {2 1s}]")
		same(t, list(contentOf(t, p.Statements[0].Text), contentOf(t, p.Statements[1].Text), contentOf(t, p.Includes[""].Files[0]),
			fileNames(p.Includes["python"].Files)), "[5 10^{-6} {{other}} 5 {{n}} 5 [main.py]]")
		tests := testsOf(p)
		same(t, list(tests[1].CheckerScore, tests[3].CheckerScore, *tests[3].Comparison.AbsoluteTolerance), "[forbidden optional 1e-06]")
		same(t, list(tests[4].Comparison, tests[4].Args, contentOf(t, tests[4].Files[0])), "[{tokens false false <nil> <nil>} [x] raw\r\n]")
		same(t, promises(p), `accepted/a.py python limit only[AC PARTIAL]
other/c.py python2 scoresecret/a[30 30] tests[secret/a/1 secret/a/2] only[AC PARTIAL]
wrong_answer/b.py python only[AC OLE PARTIAL TLE WA] some[OLE WA]`)
	})
	draft := readOne(t, twoSubtasks.with(pack{
		"problem.yaml":                "problem_format_version: 2023-07-draft\ntype: scoring",
		"data/secret/a/testdata.yaml": "scoring: {score: 40, aggregation: min}",
	}).folder(t))
	same(t, outline(draft.Tests.Members[1].Group),
		"secret(secret/a<min stop>(secret/a/1=40 secret/a/2=40) secret/b<60 all-or-nothing stop>(secret/b/1 secret/b/2))")
}

func TestInteractiveSamplesKeepSecrets(t *testing.T) {
	legacyPackage.without("data/secret/1.ans").with(pack{
		"problem.yaml":              "validation: custom interactive multi-pass\nvalidator_flags: any flag",
		"output_validators/v/build": "#!/bin/sh\r\n", "output_validators/v/v.c": "",
		"data/sample/2.interaction": "<1\n>2\n",
	}).gives(t, func(t *testing.T, p *Problem) {
		same(t, list(p.Checker, p.Passes, p.Interactor.Language, contentOf(t, p.Interactor.Files[0])), "[<nil> 2  #!/bin/sh\n]")
		same(t, list(len(p.Samples), p.Samples[0].Input.IsZero(), testsOf(p)[1].CheckerArgs), "[1 true [any flag]]")
	})
}

func TestKattisRefusals(t *testing.T) {
	config := func(text string) pack { return legacyPackage.with(pack{"problem.yaml": text}) }
	group := func(text string) pack { return currentPackage.with(pack{"data/secret/a/test_group.yaml": text}) }
	allRefused(t, map[string]pack{
		"data/secret/2.in has no answer":  legacyPackage.without("data/secret/2.ans"),
		"data/secret/2.ans has no input":  legacyPackage.without("data/secret/2.in"),
		"asks for a custom validator":     config("validation: custom"),
		"holds several programs":          config("validation: custom").with(pack{"output_validators/a.c": "", "output_validators/b.c": ""}),
		`has no flag "float_slack"`:       config("validator_flags: float_slack 1"),
		"float_tolerance needs a number":  config("validator_flags: float_tolerance"),
		`"2031-01" is not supported`:      config("problem_format_version: 2031-01"),
		`validation "duel" is not`:        config("type: duel"),
		"a tab or a no-break space":       config("limits:\n\tmemory: 1"),
		"objective: min":                  config("type: scoring\ngrading: {objective: min}"),
		`line 1: "2s" is not a number`:    config("limits: {time_limit: 2s}"),
		"time limit of -1 s":              config("limits: {time_limit: -1}"),
		"line 1: the value `3` is of the": config("limits: 3"),
		"special_compare names":           legacyPackage.with(pack{"domjudge-problem.ini": "special_compare=float"}),
		"static validators":               currentPackage.with(pack{"static_validator/v.py": ""}),
		"graders holds no program":        legacyPackage.with(pack{"data/testdata.yaml": "grading: custom"}),
		"not an earlier group":            group("max_score: 30\nrequire_pass: secret/b"),
		"worth more than its max_score":   group("max_score: 31"),
	})
}
