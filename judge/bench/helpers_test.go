package bench

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

const (
	tinyCpp  = "#include <cstdio>\nint main() { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b); }"
	usualCpp = "#include <bits/stdc++.h>\nusing namespace std;\nint main() { long long a, b; cin >> a >> b; cout << a + b << endl; }"
	java     = "import java.util.*;\npublic class Main { public static void main(String[] args) { Scanner in = new Scanner(System.in); " +
		"System.out.println(in.nextInt() + in.nextInt()); } }"
	python = "print(sum(map(int, input().split())))"
)

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// distinct makes a source that no cache has seen.
func distinct(source string) string { return fmt.Sprint(source, "\n// ", time.Now().UnixNano()) }

func sums(count int) map[string]string {
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprint(i, ".in")], files[fmt.Sprint(i, ".out")] = fmt.Sprintln(i, 1), fmt.Sprintln(i+1)
	}
	return files
}

func write(b *testing.B, files map[string]string) (dir string) {
	dir = b.TempDir()
	for name, text := range files {
		must(b, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

// command runs a tool in dir, and returns its CPU time.
func command(b *testing.B, dir string, args ...string) time.Duration {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Errorf("%q: %v: %s", args, err, output)
		return 0
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// bare forks and executes a program count times on one input, with no limits and no checking.
func bare(b *testing.B, count int, input string, args ...string) {
	in, inErr := os.Open(input)
	out, outErr := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	err := errors.Join(inErr, outErr)
	defer in.Close()
	defer out.Close()
	for i := 0; i < count && err == nil; i++ {
		var pid int
		var status syscall.WaitStatus
		_, _ = in.Seek(0, io.SeekStart)
		if pid, err = syscall.ForkExec(args[0], args, &syscall.ProcAttr{Env: []string{"LANG=C.UTF-8"}, Files: []uintptr{in.Fd(), out.Fd(), 2}}); err == nil {
			if _, err = syscall.Wait4(pid, &status, 0, nil); status != 0 {
				err = fmt.Errorf("%q ended with status %d", args, status)
			}
		}
	}
	if err != nil {
		b.Error(err)
	}
}

// accepter returns a function that judges a source on a package, and fails unless it is accepted.
func accepter(b *testing.B, slots int, dir string) func(language, source string) {
	j, err := judge.Open(judge.Settings{Slots: slots})
	must(b, err)
	b.Cleanup(func() { must(b, j.Close()) })
	must(b, j.Warm(b.Context()))
	for p, err := range problem.Read(dir, b.TempDir()) {
		must(b, err)
		must(b, j.Prepare(b.Context(), p, b.TempDir(), nil))
		return func(language, source string) {
			result, err := j.Judge(b.Context(), judge.Job{Problem: p, Source: judge.Source{Language: language, Files: []judge.SourceFile{{Data: []byte(source)}}}})
			if err != nil || result.Verdict != verdict.AC {
				b.Errorf("%.300s, %v", fmt.Sprint(result), err)
			}
		}
	}
	return nil
}

// onAllCores does count jobs, as many at once as there are cores.
func onAllCores(count int, job func()) {
	var jobs errgroup.Group
	jobs.SetLimit(runtime.NumCPU())
	for range count {
		jobs.Go(func() error { job(); return nil })
	}
	_ = jobs.Wait()
}

// race times the contenders in turn, after a round of warming up, and returns each one's median in milliseconds.
func race(rounds int, contenders map[string]func()) map[string]float64 {
	times := map[string][]time.Duration{}
	for round := range rounds + 1 {
		for name, run := range contenders {
			start := time.Now()
			if run(); round > 0 {
				times[name] = append(times[name], time.Since(start))
			}
		}
	}
	medians := map[string]float64{}
	for name, all := range times {
		medians[name] = median(all)
	}
	return medians
}

func median(times []time.Duration) (milliseconds float64) {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range figures {
		b.ReportMetric(value, unit)
	}
}

// reportRates reports how many of count jobs each contender does in a second, and gavel's rate over each other's.
func reportRates(b *testing.B, count int, milliseconds map[string]float64) {
	figures := map[string]float64{}
	for name, ms := range milliseconds {
		if figures[name+"/s"] = float64(count) * 1000 / ms; name != "gavel" {
			figures["gavel/"+name] = ms / milliseconds["gavel"]
		}
	}
	report(b, figures)
}
