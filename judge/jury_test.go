package judge

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"gavel/judge/problem"
	"gavel/judge/verdict"
)

func bash(script string) Source { return source("bash", script) }

func TestKattisChecker(t *testing.T) {
	p := prepared(t, kattis("", files{
		"output_validator/build": "#!/bin/sh\ncp rule built",
		"output_validator/run":   "#!/bin/sh\n. ./built",
		"output_validator/rule": `read out; read in < $1
			case $out in crash) kill -SEGV $$;; odd) exit 0;; $((in * 2))) exit 42;; esac
			echo "for the team" > $3/teammessage.txt; echo "for the jury" > $3/judgemessage.txt; exit 43`,
	}))
	expect(t, p, bash("echo 6"), verdict.AC)
	if test := expect(t, p, bash("echo 3"), verdict.WA).Tests[0]; test.Message != "for the team" || test.Detail != "for the jury" {
		t.Errorf("%+v", test)
	}
	for output, says := range map[string]string{"crash": "the checker failed on test secret/1", "odd": "neither 42 nor 43"} {
		_, err := shared.Judge(t.Context(), Job{Problem: p, Source: bash("echo " + output)})
		wantError(t, err, says)
	}
	expect(t, p, bash("echo crash; exit 1"), verdict.RE)
}

func TestBrokenCheckerIsRefused(t *testing.T) {
	p := read(t, kattis("", files{"output_validator/check.c": "int main( {"}))
	wantError(t, shared.Prepare(t.Context(), p, t.TempDir(), nil), "does not compile")
}

func TestOtherProtocols(t *testing.T) {
	// Each checker gives 3 for the answer all, 2 half of the points, and anything else none.
	for protocol, script := range map[problem.Protocol]string{
		problem.Polygon: `case $(cat $2) in $(cat $3)) exit 0;; 2) echo points 50 >&2; exit 7;; esac; exit 2`,
		problem.Hydro:   `case $(cat $2) in $(cat $3)) echo ok;; 2) echo points 0.5;; *) echo wrong answer;; esac >&2`,
		problem.Lemon:   `case $(cat $2) in $(cat $3)) echo $4;; 2) echo $(($4 / 2));; *) echo 0;; esac > $5`,
		problem.SYZOJ:   `case $(cat user_out) in $(cat answer)) echo 100;; 2) echo 50;; *) echo 0;; esac`,
		problem.HUSTOJ:  `test $(cat $2) = 3 && cmp $2 $3`,
		problem.QDUOJ:   `test $(cat $1) = in && test $(cat $2) = 3`,
	} {
		t.Run(string(protocol), func(t *testing.T) {
			p := oneTest(t, "in\n", "3\n")
			p.Checker = &problem.Checker{Protocol: protocol, Program: read(t, kattis("", files{"output_validator/c.sh": script})).Checker.Program}
			expect(t, p, bash("echo 3"), verdict.AC)
			expect(t, p, bash("echo 1"), verdict.WA)
			if protocol != problem.HUSTOJ && protocol != problem.QDUOJ {
				if r := expect(t, p, bash("echo 2"), verdict.Partial); r.Score != 50 {
					t.Errorf("scored %v", r.Score)
				}
			}
		})
	}
}

func TestHydroCheckerOverrulesItself(t *testing.T) {
	p := oneTest(t, "", "")
	p.Checker = &problem.Checker{Protocol: problem.Hydro, Program: read(t, kattis("", files{"output_validator/c.sh": "cat $2 >&2"})).Checker.Program}
	if r := expect(t, p, bash("echo 'wrong answer status(3) score(7) too many queries'"), verdict.TLE); r.Score != 7 {
		t.Errorf("scored %v", r.Score)
	}
	expect(t, p, bash("echo 'wrong answer found status(1)'"), verdict.WA)
}

func TestInteraction(t *testing.T) {
	p := prepared(t, kattis("type: interactive", files{"output_validator/interactor.c": `#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main() {
	char word[9];
	for (puts("go"); fflush(stdout), scanf("%8s", word) == 1;) {
		if (!strcmp(word, "right")) return 42;
		if (!strcmp(word, "slow")) usleep(10000);
		else if (!strcmp(word, "talk")) for (int i = 0; i < 100000; i++) puts("words");
		else { for (volatile int i = 0; i < 9000000; i++); return 43; }
	}
	return 43;
}`}))
	p.Limits.Time = 200 * time.Millisecond
	const say = "setbuf(stdout, 0); "
	for name, test := range map[string]struct {
		body    string
		want    verdict.Verdict
		repeats int
	}{
		"right":                        {say + `getchar(); puts("right");`, verdict.AC, 5},
		"rejected, crashes at the end": {say + `puts("bad"); while (getchar() != EOF); abort();`, verdict.WA, 10},
		"rejected, crashes at once":    {say + `puts("bad"); abort();`, verdict.WA, 10},
		"rejected, spins":              {say + `puts("bad"); for (;;) getchar();`, verdict.WA, 5},
		"crashes unprovoked":           {`abort();`, verdict.RE, 10},
		"crashes while it is told":     {say + `puts("talk"); abort();`, verdict.RE, 5},
		"accepted, then crashes":       {say + `puts("right"); abort();`, verdict.RE, 10},
		"exits while it is told":       {say + `puts("talk");`, verdict.WA, 5},
		"writes on after the end":      {say + `puts("right"); while (getchar() != EOF); for (;;) printf("%4000d", 1);`, verdict.AC, 1},
		"forgets to flush":             {`puts("right"); while (getchar() != EOF);`, verdict.TLE, 1},
		"asks without end":             {say + `for (;;) puts("slow");`, verdict.TLE, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := *p
			if test.want != verdict.TLE && name != "rejected, spins" {
				p.Limits.Time = 5 * time.Second
			}
			for range test.repeats {
				expect(t, &p, c(test.body), test.want)
			}
		})
	}
}

func TestFloodedInteractor(t *testing.T) {
	usual := juryLimits
	t.Cleanup(func() { juryLimits = usual })
	p := prepared(t, kattis("type: interactive", files{"output_validator/interactor.c": `#include <stdio.h>
#include <stdlib.h>
int main() {
	char *line = 0; size_t size = 0;
	getline(&line, &size, stdin);
	while (*line == 'x') *(volatile char *)malloc(4000) = 1;
	return 43;
}`}))
	juryLimits.Memory, p.Limits.Time = 96<<20, 10*time.Second
	expect(t, p, c(`static char ones[1 << 16]; memset(ones, '1', sizeof ones); for (;;) write(1, ones, sizeof ones);`), verdict.OLE)
	_, err := shared.Judge(t.Context(), Job{Problem: p, Source: bash("echo x; read reply")})
	wantError(t, err, "ran out of memory")
}

func TestHydroMultiPass(t *testing.T) {
	p := prepared(t, files{
		"config.yaml": "multi_pass: 2\nchecker_type: testlib\nchecker: check.sh", "1.in": "3\n", "1.out": "",
		"check.sh": `if [ "$HYDRO_MULTI_PASS" = 1 ]; then cp $2 nextpass.in; echo 7 > state.txt; echo ok first >&2
			elif [ "$HYDRO_MULTI_PASS $(cat $2)" = "2 13" ] && grep -q state user_code; then echo ok second >&2
			else echo wrong answer >&2; fi`,
	})
	expect(t, p, bash("read n; echo $((n + $(cat state.txt || echo 3)))"), verdict.AC, "second")
	expect(t, p, bash("read n; echo $((n + 3))"), verdict.WA)
}

func TestHydroMaxSubtaskNeedsOneCase(t *testing.T) {
	p := prepared(t, files{
		"config.yaml": "subtasks: [{type: max, cases: [{input: 1.in, output: 1.out}, {input: 2.in, output: 2.out}]}]",
		"1.in":        "1", "1.out": "1", "2.in": "2", "2.out": "2",
	})
	expect(t, p, bash("echo 1"), verdict.AC)
	expect(t, p, bash("echo 3"), verdict.WA)
}

func TestProgramsFindTheirOwnData(t *testing.T) {
	p := prepared(t, kattis("", files{"input_validators/v/v.sh": "grep -qf allowed.txt && exit 42", "input_validators/v/allowed.txt": "3\n"}))
	if rejections, err := shared.ValidateInputs(t.Context(), p, &p.InputValidators[0]); err != nil || len(rejections) > 0 {
		t.Errorf("the validator gave %v, %v", rejections, err)
	}
	project := func(code string) Source {
		return Source{Files: []SourceFile{{"main.sh", []byte(code)}, {"data/table.txt", []byte("3")}, {"a.in", []byte("4")}, {"a.out", []byte("3")}}}
	}
	expect(t, p, project("cat data/table.txt"), verdict.AC)
	p.InputFile, p.OutputFile = "a.in", "a.out"
	expect(t, p, project("cp a.in a.out"), verdict.AC)
	expect(t, p, project("true"), verdict.WA, "no file named")
}

func TestMultiPass(t *testing.T) {
	p := prepared(t, kattis("type: multi-pass", files{"output_validator/v.sh": `read out
		if [ ! -e $3/first ] || [ $out = again ]; then touch $3/first; echo $out > $3/nextpass.in; exit 42; fi
		[ $out = 12 ] && exit 42; exit 43`}))
	expect(t, p, bash("read n; test ! -e note && touch note && echo $((2 * n))"), verdict.AC)
	expect(t, p, bash("echo 6"), verdict.WA)
	_, err := shared.Judge(t.Context(), Job{Problem: p, Source: bash("echo again")})
	wantError(t, err, "more than 2 passes")
}

func TestNamedFiles(t *testing.T) {
	p := oneTest(t, "3\n", "3\n")
	p.InputFile, p.OutputFile, p.Limits.Output = "sum.in", "sum.out", 1<<20
	expect(t, p, bash("cp sum.in sum.out"), verdict.AC)
	if out, err := shared.Run(t.Context(), Trial{Problem: p, Source: bash("cp sum.in sum.out"), Input: []byte("own")}); string(out.Stdout) != "own" {
		t.Errorf("a trial gave %+v, %v", out, err)
	}
	expect(t, p, bash("cat sum.in"), verdict.WA, "no file named sum.out")
	expect(t, p, bash("ln -s "+p.Tests.Members[0].Test.Answer.Path+" sum.out"), verdict.WA, "no file named")
	expect(t, p, bash("truncate -s 1T sum.out"), verdict.OLE)
	expect(t, p, bash("yes > sum.out"), verdict.OLE)
}

func TestIncludedCode(t *testing.T) {
	p := prepared(t, kattis("", files{
		"include/python3/main.py":        "import answer; print(answer.f(int(input())))",
		"include/c/driver.c":             "#include <stdio.h>\nint f(int);\nint main() { printf(\"%d\", f(3)); }",
		"submissions/accepted/answer.py": "def f(n): return n",
	}))
	expect(t, p, source("python", "def f(n): return n"), verdict.AC)
	expect(t, p, source("c", "int f(int n) { return n + 1; }"), verdict.WA)
	p.Solutions[0].Files[0].Name, p.Name = "by_the_jury.py", "answer"
	expect(t, p, Source{Files: []SourceFile{{"by_the_jury.py", []byte("def f(n): return n")}}}, verdict.AC)
	p.Includes = map[string]problem.Include{"python": {Prepend: "n = 1", Append: "print(n)"}}
	expect(t, p, source("python", "\uFEFFn += 2"), verdict.AC)
}

func TestOutputOnly(t *testing.T) {
	p := prepared(t, files{"1.in": "", "1.out": "a", "2.in": "", "2.out": "b"})
	p.OutputOnly = true
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range (files{"out/1.OUT": "a", "out/2.txt": "b", "__MACOSX/out/._1.OUT": "x"}) {
		w, err := archive.Create(name)
		must(t, err)
		_, err = w.Write([]byte(text))
		must(t, err)
	}
	must(t, archive.Close())
	expect(t, p, Source{Files: []SourceFile{{"all.zip", packed.Bytes()}}}, verdict.AC)
	if r := expect(t, p, Source{Files: []SourceFile{{"2.out", []byte("b")}}}, verdict.WA, "no output was sent"); r.Score != 50 {
		t.Errorf("scored %v", r.Score)
	}
	wantError(t, shared.Check(p, Source{Files: []SourceFile{{"a.cpp", []byte("b")}}}), `like "1.out"`)
}

func TestGeneratedTests(t *testing.T) {
	p := read(t, kattis("", files{"data/secret/2.in": "", "data/secret/2.ans": "", "submissions/accepted/a.sh": "read n; echo $((n * 2))",
		"submissions/accepted/gen.sh": `echo $1; echo 7 > 02`}))
	p.Solutions[0].Main, p.Generators = true, map[string]*problem.Program{"gen": &p.Solutions[1].Program}
	for test := range p.Tests.All() {
		test.Input, test.Answer, test.Generate = problem.File{}, problem.File{}, []string{"gen", "5"}
		if test.Name == "secret/2" {
			test.Generate, test.GeneratedFile = []string{"gen"}, "2"
		}
	}
	must(t, shared.Prepare(t.Context(), p, t.TempDir(), nil))
	expect(t, p, bash("read n; case $n in 5) echo 10;; 7) echo 14;; esac"), verdict.AC)
}

func TestDerivedTimeLimit(t *testing.T) {
	p := prepared(t, kattis("", files{
		"problem.yaml":                         "name: Test",
		"submissions/accepted/slow.c":          string(c(spin + `210); puts("3");`).Files[0].Data),
		"submissions/accepted/old.py":          "#!/usr/bin/python2\nprint 3",
		"submissions/time_limit_exceeded/l.sh": "while :; do :; done",
	}))
	if p.Limits.Time != 2*time.Second {
		t.Errorf("five times 210 ms gave %v", p.Limits.Time)
	}
}

func TestCustomGrader(t *testing.T) {
	p := prepared(t, kattis("", files{
		"problem.yaml":       "type: scoring\nlimits: {time_limit: 1}",
		"data/testdata.yaml": "on_reject: continue\ngrading: custom\ngrader_flags: 10",
		"data/secret/2.in":   "", "data/secret/2.ans": "4",
		"graders/grader.sh": "n=0; while read verdict score; do n=$((n + score)); done; echo AC $((n * $1))",
	}))
	if r := expect(t, p, bash("echo 3"), verdict.AC); r.Score != 100 {
		t.Errorf("one point, graded tenfold twice, scored %v", r.Score)
	}
}

func TestScoreFiles(t *testing.T) {
	// The output is the checker's exit status, and the file and number that it writes.
	p := prepared(t, kattis("type: scoring", files{"output_validator/v.sh": `read status file n; [ $file ] && echo $n > $3/$file; exit $status`}))
	for _, c := range []struct {
		mode         problem.CheckerScore
		output, want string
	}{
		{problem.ScoreOptional, "42", "AC 100"},
		{problem.ScoreOptional, "42 score_multiplier.txt 0.25", "PARTIAL 25"},
		{problem.ScoreOptional, "42 score.txt 101", "not between"},
		{problem.ScoreOptional, "42 score.txt many", "no number"},
		{problem.ScoreOptional, "43 score.txt 1", "that it rejected"},
		{problem.ScoreRequired, "43 score.txt 0", "WA 0"},
		{problem.ScoreReplaces, "43 score.txt 0", "WA 0"},
		{problem.ScoreRequired, "42", "without writing"},
		{problem.ScoreForbidden, "42 score.txt 1", "passed or failed"},
		{problem.ScoreIgnored, "42 score.txt many", "AC 100"},
	} {
		for test := range p.Tests.All() {
			test.CheckerScore = c.mode
		}
		r, err := shared.Judge(t.Context(), Job{Problem: p, Source: bash("echo " + c.output)})
		if got := fmt.Sprint(r.Verdict, " ", r.Score, " ", err); !strings.Contains(got, c.want) {
			t.Errorf("%q under %q: got %s, want %s", c.output, c.mode, got, c.want)
		}
	}
}
