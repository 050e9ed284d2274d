package check_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"gavel/judge/check"
	"gavel/judge/problem"
)

// numbers writes the same random values in whatever spelling it is given.
func numbers(b *testing.B, spell func(*rand.Rand) string) (path string, size int) {
	b.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	var block strings.Builder
	for range 100_000 {
		block.WriteString(spell(random))
	}
	text := strings.Repeat(block.String(), 20)
	path = filepath.Join(b.TempDir(), "numbers")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		b.Fatal(err)
	}
	return path, len(text)
}

func integers(format string) func(*rand.Rand) string {
	return func(r *rand.Rand) string { return fmt.Sprintf(format, r.IntN(1_000_000_000)) }
}

func floats(format string) func(*rand.Rand) string {
	return func(r *rand.Rand) string { return fmt.Sprintf(format, r.Float64()*1000) }
}

// BenchmarkCompare measures the built-in comparison beside a baseline: the Kattis
// validator that GAVEL_BENCH_VALIDATOR names, or else a plain scanner of words.
func BenchmarkCompare(b *testing.B) {
	for _, c := range []struct {
		name           string
		rule           problem.Comparison
		output, answer func(*rand.Rand) string
	}{
		{"equal-tokens", tokens, integers("%d\n"), integers("%d\n")},
		{"equal-lines", byLines, integers("%d\n"), integers("%d\n")},
		{"equal-ncmp", rule("ncmp"), integers("%d\n"), integers("%d\n")},
		{"equal-rcmp6", rule("rcmp6"), floats("%.9f\n"), floats("%.9f\n")},
		{"respaced-tokens", tokens, integers("%d "), integers("%d\r\n")},
		{"respelled-floats", absolute, floats("%.7f\n"), floats("%.9f\n")},
	} {
		b.Run(c.name, func(b *testing.B) {
			output, size := numbers(b, c.output)
			answer, _ := numbers(b, c.answer)
			ours := fastest(b, 5, output, answer, func(output, answer *os.File) (bool, error) {
				difference, err := check.Compare(c.rule, output, answer)
				return difference == "", err
			})
			baseline := fastest(b, 1, output, answer, func(output, answer *os.File) (bool, error) {
				if validator := os.Getenv("GAVEL_BENCH_VALIDATOR"); validator != "" {
					return runValidator(b, validator, c.rule, output, answer)
				}
				return scanWords(c.rule, output, answer), nil
			})
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(size)/1e6/ours.Seconds(), "gavel-MB/s")
			b.ReportMetric(float64(size)/1e6/baseline.Seconds(), "baseline-MB/s")
			b.ReportMetric(baseline.Seconds()/ours.Seconds(), "times-faster")
		})
	}
}

func fastest(b *testing.B, runs int, output, answer string, accepts func(output, answer *os.File) (bool, error)) time.Duration {
	b.Helper()
	open := func(path string) *os.File {
		file, err := os.Open(path)
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = file.Close() })
		return file
	}
	best := time.Duration(math.MaxInt64)
	for range runs {
		start := time.Now()
		if ok, err := accepts(open(output), open(answer)); !ok || err != nil {
			b.Fatalf("not accepted: %v", err)
		}
		best = min(best, time.Since(start))
	}
	return best
}

func runValidator(b *testing.B, validator string, c problem.Comparison, output, answer *os.File) (bool, error) {
	b.Helper()
	args := []string{os.DevNull, answer.Name(), b.TempDir()}
	if c.AbsoluteTolerance != nil {
		args = append(args, "float_absolute_tolerance", fmt.Sprint(*c.AbsoluteTolerance))
	}
	command := exec.CommandContext(b.Context(), validator, args...)
	command.Stdin = output
	err := command.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode() == 42, nil
	}
	return false, err
}

func scanWords(c problem.Comparison, output, answer io.Reader) bool {
	found, expected := bufio.NewScanner(output), bufio.NewScanner(answer)
	found.Split(bufio.ScanWords)
	expected.Split(bufio.ScanWords)
	for expected.Scan() && found.Scan() {
		same := strings.EqualFold(found.Text(), expected.Text())
		if !same && c.AbsoluteTolerance != nil {
			x, _ := strconv.ParseFloat(found.Text(), 64)
			y, _ := strconv.ParseFloat(expected.Text(), 64)
			same = math.Abs(x-y) <= *c.AbsoluteTolerance
		}
		if !same {
			return false
		}
	}
	return !found.Scan() && !expected.Scan()
}

// BenchmarkCompareTiny measures what one small test costs, beside the scanner.
func BenchmarkCompareTiny(b *testing.B) {
	const runs = 100_000
	output, answer := strings.NewReader(""), strings.NewReader("")
	measure := func(accepts func() bool) (nanoseconds, allocations float64) {
		start := time.Now()
		allocations = testing.AllocsPerRun(runs, func() {
			output.Reset("3.0000001 4\n")
			answer.Reset("3 4\r\n")
			if !accepts() {
				b.Fatal("not accepted")
			}
		})
		return float64(time.Since(start)) / runs, allocations
	}
	ours, allocations := measure(func() bool {
		got, _ := decide(absolute, output, answer)
		return got == accepted
	})
	baseline, _ := measure(func() bool { return scanWords(absolute, output, answer) })
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours, "gavel-ns")
	b.ReportMetric(allocations, "gavel-allocs")
	b.ReportMetric(baseline, "baseline-ns")
	b.ReportMetric(baseline/ours, "times-faster")
}
