package bench

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"
	"time"

	"gavel/judge"
)

// BenchmarkTinyTest sets one checked test on one slot beside a bare fork and exec of the same static program.
func BenchmarkTinyTest(b *testing.B) {
	const tests = 500
	dir, build := write(b, sums(tests)), write(b, map[string]string{"a.cpp": tinyCpp})
	command(b, build, "g++", "-O2", "-static", "-s", "a.cpp")
	accept := accepter(b, 1, dir)
	ms := race(9, map[string]func(){
		"gavel": func() { accept("cpp", tinyCpp) },
		"bare":  func() { bare(b, tests, dir+"/1.in", build+"/a.out") },
	})
	report(b, map[string]float64{"gavel-ms": ms["gavel"] / tests, "bare-ms": ms["bare"] / tests, "gavel/bare": ms["gavel"] / ms["bare"]})
}

// BenchmarkTinyTestRate counts tests a second on all cores.
func BenchmarkTinyTestRate(b *testing.B) {
	const tests = 1000
	accept := accepter(b, runtime.NumCPU(), write(b, sums(tests)))
	contenders := map[string]func(){"gavel": func() { accept("cpp", tinyCpp) }}
	if goJudge != "" {
		runTest, forget := peerCompile(b, tinyCpp)
		defer forget()
		contenders["go-judge"] = func() { onAllCores(tests, runTest) }
	}
	reportRates(b, tests, race(3, contenders))
}

// BenchmarkReportedTime sets the CPU time that gavel reports for a program of a second beside a bare run's.
// The two run at once, so that each is the other's load.
func BenchmarkReportedTime(b *testing.B) {
	var work, build string
	steps := 1e8
	for range 3 { // each try fits the work more closely to a second
		work = fmt.Sprintf("#include <stdio.h>\nunsigned t[1 << 16];\nint main() { unsigned long x = 1; for (long i = 0; i < %.0f; i++) "+
			"{ x = x * 6364136223846793005 + 1; t[x >> 48]++; } printf(\"%%u\", t[1]); }", steps)
		build = write(b, map[string]string{"a.c": work})
		command(b, build, "gcc", "-O2", "-static", "a.c")
		steps /= command(b, build, "./a.out").Seconds()
	}
	j, err := judge.Open(judge.Settings{})
	must(b, err)
	defer j.Close()
	trial := judge.Trial{Source: judge.Source{Language: "c", Files: []judge.SourceFile{{Data: []byte(work)}}}}
	trial.Limits.Time = 10 * time.Second
	var reported, bare []time.Duration
	for range 20 {
		var both sync.WaitGroup
		both.Go(func() { bare = append(bare, command(b, build, "./a.out")) })
		out, err := j.Run(b.Context(), trial)
		both.Wait()
		must(b, err)
		reported = append(reported, time.Duration(out.TimeMS)*time.Millisecond)
	}
	report(b, map[string]float64{"gavel-ms": median(reported), "bare-ms": median(bare), "gavel/bare": median(reported) / median(bare)})
}

// BenchmarkRuntimes measures what a test costs over the bare runtime.
func BenchmarkRuntimes(b *testing.B) {
	const tests = 20
	dir, build := write(b, sums(tests)), write(b, map[string]string{"Main.java": java, "a.py": python})
	command(b, build, "javac", "Main.java")
	accept := accepter(b, 1, dir)
	for _, r := range []struct {
		language, source string
		bare             []string
	}{
		{"java", java, []string{"/usr/bin/java", "-cp", build, "Main"}},
		{"python", python, []string{"/usr/bin/python3", build + "/a.py"}},
	} {
		b.Run(r.language, func(b *testing.B) {
			ms := race(7, map[string]func(){
				"gavel": func() { accept(r.language, r.source) },
				"bare":  func() { bare(b, tests, dir+"/1.in", r.bare...) },
			})
			report(b, map[string]float64{"gavel-ms": ms["gavel"] / tests, "bare-ms": ms["bare"] / tests, "extra-ms": (ms["gavel"] - ms["bare"]) / tests})
		})
	}
}

// BenchmarkInteraction sets one exchange with an interactor beside two bare processes on pipes.
func BenchmarkInteraction(b *testing.B) {
	const exchanges = 50_000
	const interactor = "#include <stdio.h>\nint main() { for (int i = 50000, n; i; i--) { printf(\"%d\\n\", i); fflush(stdout); scanf(\"%d\", &n); } return 42; }"
	const solution = "#include <stdio.h>\nint main() { for (int n = 2; n > 1; fflush(stdout)) { scanf(\"%d\", &n); printf(\"%d\\n\", n); } }"
	accept := accepter(b, 1, write(b, map[string]string{
		"problem.yaml":     "problem_format_version: 2025-09\ntype: interactive\nlimits: {time_limit: 10}",
		"data/secret/1.in": "", "data/secret/1.ans": "", "output_validator/interactor.c": interactor,
	}))
	build := write(b, map[string]string{"interactor.c": interactor, "solution.c": solution})
	command(b, build, "sh", "-c", "gcc -O2 -static -o interactor interactor.c && gcc -O2 -static -o solution solution.c")
	ms := race(9, map[string]func(){
		"gavel": func() { accept("c", solution) },
		"bare": func() {
			jury, author := exec.Command(build+"/interactor"), exec.Command(build+"/solution")
			var ends [4]*os.File
			for i := 0; i < len(ends); i += 2 {
				var err error
				ends[i], ends[i+1], err = os.Pipe()
				must(b, err)
				defer ends[i].Close()
				defer ends[i+1].Close()
			}
			author.Stdin, jury.Stdout, jury.Stdin, author.Stdout = ends[0], ends[1], ends[2], ends[3]
			must(b, jury.Start())
			must(b, author.Run())
			_ = jury.Wait() // It exits with 42.
		},
	})
	report(b, map[string]float64{"gavel-µs": ms["gavel"] * 1000 / exchanges, "bare-µs": ms["bare"] * 1000 / exchanges, "gavel/bare": ms["gavel"] / ms["bare"]})
}
