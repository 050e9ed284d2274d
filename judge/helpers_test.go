package judge

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// shared serves the tests that need no settings of their own.
var shared *Judge

func TestMain(m *testing.M) {
	var err error
	if shared, err = Open(Settings{Slots: 2}); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	code := m.Run()
	if err := shared.Close(); err != nil {
		fmt.Println(err)
		code = 1
	}
	os.Exit(code)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, settings Settings) *Judge {
	t.Helper()
	j, err := Open(settings)
	must(t, err)
	t.Cleanup(func() { must(t, j.Close()) })
	return j
}

type files = map[string]string

// read writes a package to a folder and reads it.
func read(t testing.TB, contents files) *problem.Problem {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "package")
	for name, text := range contents {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	for p, err := range problem.Read(dir, t.TempDir()) {
		must(t, err)
		return p
	}
	panic("Read yielded nothing")
}

func prepared(t testing.TB, contents files) *problem.Problem {
	t.Helper()
	p := read(t, contents)
	must(t, shared.Prepare(t.Context(), p, t.TempDir(), nil))
	return p
}

// oneTest is a plain problem, with time enough for any runtime on a slow machine.
func oneTest(t testing.TB, input, answer string) *problem.Problem {
	p := prepared(t, files{"1.in": input, "1.out": answer})
	p.Limits.Time = 10 * time.Second
	return p
}

// kattis is a package with one test, whose input is 3, and with further files.
func kattis(yaml string, more files) files {
	all := files{
		"problem.yaml":      "problem_format_version: 2025-09\nname: Test\nlimits: {time_limit: 1}\n" + yaml,
		"data/secret/1.in":  "3\n",
		"data/secret/1.ans": "3\n",
	}
	for name, text := range more {
		all[name] = text
	}
	return all
}

func source(language, text string) Source {
	return Source{Language: language, Files: []SourceFile{{Data: []byte(text)}}}
}

// c wraps statements in a C program.
func c(body string) Source {
	return source("c", "#include <assert.h>\n#include <pthread.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"+
		"#include <time.h>\n#include <unistd.h>\nint main() {\n"+body+"\nreturn 0; }")
}

// expect judges a source, and checks its verdict and that its result says each of the texts.
func expect(t testing.TB, p *problem.Problem, s Source, want verdict.Verdict, texts ...string) verdict.Result {
	t.Helper()
	must(t, shared.Check(p, s))
	result, err := shared.Judge(t.Context(), Job{Problem: p, Source: s})
	must(t, err)
	if result.Verdict != want {
		t.Errorf("got %s, want %s: %.2000s", result.Verdict, want, fmt.Sprint(result))
	}
	for _, text := range texts {
		if !strings.Contains(fmt.Sprint(result), text) {
			t.Errorf("the result does not say %q: %.2000s", text, fmt.Sprint(result))
		}
	}
	return result
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one that says %q", err, text)
	}
}
