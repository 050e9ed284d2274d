package bench

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gavel/judge/check"
	"gavel/judge/problem"
	"gavel/judge/verdict"
	"gavel/web/servertest"
)

// realProblems is a pattern of package folders, separated like PATH.
var realProblems = cmp.Or(os.Getenv("GAVEL_BENCH_PROBLEMS"), "../../assets/examples/*")

// Java is left out: its threads run on several cores, so its CPU time can exceed the whole wait.
var languageOf = map[string]string{".c": "c", ".cc": "cpp", ".cpp": "cpp", ".py": "python"}

// BenchmarkRealSolutions measures the time to a verdict beyond the solution's own CPU time, through
// each judge's API on one slot. It takes the accepted solutions of the problems that need no checker.
func BenchmarkRealSolutions(b *testing.B) {
	s := servertest.Start(b, servertest.Options{SkipExamples: true, Config: "[judge]\nslots = 1"})
	s.WaitReady()
	client := s.NewUser("bulk", "service")
	counts, ours, theirs := map[string]float64{}, map[string]time.Duration{}, map[string]time.Duration{}
	figures := map[string]float64{}
	for number, p := range plainProblems(b) {
		id, tests := fmt.Sprint("p", number), slices.Collect(p.Tests.All())
		s.AddProblem(id, repacked(b, tests))
		peer := newPeerProblem(b, tests)
		for _, solution := range p.Solutions {
			language := languageOf[filepath.Ext(solution.Name)]
			if solution.Label != "accepted" || len(solution.Files) != 1 || language == "" {
				continue
			}
			source := read(b, solution.Files[0])
			if language == "python" {
				source += fmt.Sprint("\n# ", time.Now().UnixNano())
			} else {
				source = distinct(source)
			}
			start := time.Now()
			result := client.Wait(client.Submit(id, language, source))
			extra := time.Since(start)
			if result.Verdict != verdict.AC {
				figures[language+"-refused-by-gavel"]++
				continue // It was written for another compiler, or for PyPy.
			}
			for _, test := range result.Tests {
				extra -= time.Duration(test.TimeMS)*time.Millisecond + time.Millisecond/2 // The figure is rounded down.
			}
			peerExtra, accepted := peer.judge(language, source)
			if !accepted {
				figures[language+"-refused-by-go-judge"]++
				continue
			}
			for _, group := range []string{language, "all"} {
				counts[group], ours[group], theirs[group] = counts[group]+1, ours[group]+extra, theirs[group]+peerExtra
			}
		}
		peer.forget()
	}
	if len(counts) == 0 {
		b.Fatalf("%s has no solution to time", realProblems)
	}
	for group, count := range counts {
		figures[group+"-solutions"], figures[group+"-gavel-ms"] = count, ours[group].Seconds()*1000/count
		if goJudge != "" {
			figures[group+"-gavel/go-judge"] = ours[group].Seconds() / theirs[group].Seconds()
		}
	}
	report(b, figures)
}

func plainProblems(b *testing.B) (problems []*problem.Problem) {
	for _, pattern := range filepath.SplitList(realProblems) {
		dirs, err := filepath.Glob(pattern)
		must(b, err)
		for _, dir := range dirs {
			for p, err := range problem.Read(dir, b.TempDir()) {
				if err == nil && p.Checker == nil && p.Interactor == nil && p.Includes == nil &&
					p.Comparison().AbsoluteTolerance == nil && p.Comparison().RelativeTolerance == nil {
					problems = append(problems, p)
				}
			}
		}
	}
	return problems
}

func read(b *testing.B, f problem.File) string {
	data, err := os.ReadFile(f.Path)
	must(b, err)
	return string(data)
}

// repacked is a package of the tests alone, so that each runs once and no time limit need be derived.
func repacked(b *testing.B, tests []*problem.Test) map[string]string {
	files := map[string]string{"problem.yaml": "problem_format_version: 2025-09\nlimits: {time_limit: 3, memory: 1024}"}
	for i, test := range tests {
		name := fmt.Sprintf("data/secret/%04d", i)
		files[name+".in"], files[name+".ans"] = read(b, test.Input), read(b, test.Answer)
	}
	return files
}

// peerProblem is a problem whose inputs are in go-judge's own file cache.
type peerProblem struct {
	b               *testing.B
	inputs, answers []string
}

func newPeerProblem(b *testing.B, tests []*problem.Test) *peerProblem {
	p := &peerProblem{b: b}
	if goJudge != "" {
		for _, test := range tests {
			p.inputs, p.answers = append(p.inputs, peerUpload(b, read(b, test.Input))), append(p.answers, read(b, test.Answer))
		}
	}
	return p
}

func (p *peerProblem) forget() {
	for _, id := range p.inputs {
		peerForget(p.b, id)
	}
}

// judge compiles with the usual command and runs every test. It returns the time beyond the tests' CPU time.
func (p *peerProblem) judge(language, source string) (extra time.Duration, accepted bool) {
	if goJudge == "" {
		return 0, true
	}
	name, compile, run := "a.py", "", "/usr/bin/python3 a.py"
	switch language {
	case "c":
		name, compile, run = "a.c", "gcc -O2 a.c -o a -lm", "a"
	case "cpp":
		name, compile, run = "a.cc", "g++ -O2 a.cc -o a", "a"
	}
	start, program := time.Now(), object{name: object{"content": source}}
	if compile != "" {
		compiled := peerTry(p.b, object{"content": ""}, object{"args": []string{"/bin/sh", "-c", compile}, "copyIn": program, "copyOutCached": []string{"a"}})
		program = object{}
		for file, id := range compiled.FileIDs {
			program[file] = object{"fileId": id}
			defer peerForget(p.b, id)
		}
	}
	var own time.Duration
	for i, input := range p.inputs {
		result := peerTry(p.b, object{"fileId": input}, object{"args": strings.Fields(run), "copyIn": program})
		difference, err := check.Compare(problem.Comparison{Rule: problem.Tokens, IgnoreCase: true}, strings.NewReader(result.Files["stdout"]), strings.NewReader(p.answers[i]))
		if own += result.Time; err != nil || difference != "" || result.Status != "Accepted" {
			return 0, false
		}
	}
	return time.Since(start) - own, true
}
