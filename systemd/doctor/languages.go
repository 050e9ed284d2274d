package doctor

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gavel/judge"
	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// generous is a time limit that no working machine meets.
const generous = 20 * time.Second

// toolchain names what brings a language to Debian or Ubuntu, and to Fedora and its kin.
type toolchain struct{ id, name, deb, rpm string }

var toolchains = []toolchain{
	{"cpp", "C++", "g++", "gcc-c++ libstdc++-static glibc-static"},
	{"c", "C", "gcc libc6-dev", "gcc glibc-static"},
	{"java", "Java", "default-jdk-headless", "java-devel"},
	{"python", "Python 3", "python3", "python3"},
	{"pypy", "PyPy 3", "pypy3", "pypy3"},
	{"go", "Go", "golang-go", "golang"},
	{"rust", "Rust", "rustc", "rust glibc-static"},
	{"javascript", "JavaScript", "nodejs", "nodejs"},
	{"kotlin", "Kotlin", "kotlin", ""},
	{"pascal", "Pascal", "fp-compiler", "fpc"},
}

func (e exam) languages(ctx context.Context) (findings []Finding) {
	if e.Judge == nil {
		return e.untried("Languages")
	}
	sum, remove, err := newSum()
	if err != nil {
		return []Finding{found("Languages", Failed, "%v", err).fix("Make room in the folder for temporary files.", "df -h "+shellWord(os.TempDir()))}
	}
	defer remove()
	for _, l := range e.Judge.Languages() {
		findings = append(findings, e.try(ctx, l, sum))
	}
	if !slices.ContainsFunc(e.Judge.Languages(), func(l *language.Language) bool { return l.ID != "bash" }) {
		findings = append(findings, found("Languages", Failed, "No compiler is installed.").fix("Install one, and restart gavel.", e.install(toolchains[0], "install")))
	}
	now, _ := language.NewSet(nil) // The built-in table is sound.
	for _, t := range toolchains {
		if _, err := e.Judge.Language(t.id); err == nil {
			continue
		}
		if _, err := now.Get(t.id); err == nil {
			findings = append(findings, found(t.name, Warning, "It was installed after gavel started.").fix("Restart gavel.", e.restart()))
		} else {
			findings = append(findings, found(t.name, Absent, "Not installed.").fix("To offer it, install it and restart gavel.", e.install(t, "install")))
		}
	}
	return findings
}

// try judges a language's sample.
func (e exam) try(ctx context.Context, l *language.Language, sum *problem.Problem) Finding {
	if l.Sample == "" {
		return found(l.Name, Warning, "There is no program to try it with.").
			fix("In the config file, give the language a sample that prints the sum of two numbers.", "")
	}
	// Blanks that differ each time keep the cache from answering for the compiler.
	blanks := strings.NewReplacer("0", " ", "1", "\n").Replace(fmt.Sprintf("\n%b\n", rand.Uint64()))
	result, err := e.Judge.Judge(ctx, judge.Job{Problem: sum, Source: sourceIn(l.ID, l.Sample+blanks), Turns: e.Turns})
	if err == nil && result.Verdict == verdict.AC {
		return found(l.Name, OK, "%s", strings.TrimSuffix("AC, "+l.Version(), ", "))
	}
	if err == nil {
		said := result.Message
		for _, test := range result.Tests {
			said += " " + test.Message + " " + test.Detail
		}
		err = fmt.Errorf("%s %.400s", result.Verdict, strings.TrimSpace(said))
	}
	failure := found(l.Name, Failed, "A correct program was not accepted: %v", err)
	for _, wanted := range []string{l.ID, l.Family} {
		if i := slices.IndexFunc(toolchains, func(t toolchain) bool { return t.id == wanted }); i >= 0 {
			return failure.fix("Install the whole toolchain again, and restart gavel.", e.install(toolchains[i], "install --reinstall"))
		}
	}
	return failure.fix("Correct the language's commands and paths in the config file, and restart gavel.", "")
}

// install is the command that brings a toolchain, or empty if none is known. aptVerb is for apt alone.
func (h host) install(t toolchain, aptVerb string) (command string) {
	switch {
	case h.has("/usr/bin/apt"):
		command = "sudo apt " + aptVerb + " " + t.deb
	case h.has("/usr/bin/dnf") && t.rpm != "":
		command = "sudo dnf install " + t.rpm
	}
	if command != "" && h.inService() {
		command += " && " + h.restart()
	}
	return command
}

func (h host) restart() string {
	if !h.inService() {
		return ""
	}
	return h.systemctl("restart gavel")
}

// newSum makes a problem of adding two random numbers.
func newSum() (_ *problem.Problem, remove func(), err error) {
	dir, err := os.MkdirTemp("", "gavel-doctor-")
	if err != nil {
		return nil, nil, err
	}
	remove = func() { _ = os.RemoveAll(dir) }
	write := func(name string, numbers ...any) problem.File {
		text, path := fmt.Sprintln(numbers...), filepath.Join(dir, name)
		err = errors.Join(err, os.WriteFile(path, []byte(text), 0o600))
		return problem.File{Name: name, Size: int64(len(text)), Path: path}
	}
	a, b := rand.IntN(10000), rand.IntN(10000)
	test := &problem.Test{Name: "sum", Input: write("sum.in", a, b), Answer: write("sum.ans", a+b), Comparison: problem.Comparison{Rule: problem.Tokens}}
	if err != nil {
		remove()
		return nil, nil, err
	}
	return &problem.Problem{Limits: problem.Limits{Time: generous}, Tests: problem.Group{Members: []problem.Member{{Test: test}}}}, remove, nil
}

func sourceIn(id, code string) judge.Source {
	return judge.Source{Language: id, Files: []judge.SourceFile{{Data: []byte(code)}}}
}
