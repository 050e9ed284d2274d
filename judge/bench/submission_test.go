package bench

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gavel/judge"
	"gavel/judge/verdict"
	"gavel/web/servertest"
)

const testsEach = 20

// viaAPI starts a server, and returns a function that has a new C++ source accepted.
func viaAPI(b *testing.B) func() {
	s := servertest.Start(b, servertest.Options{SkipExamples: true})
	s.WaitReady()
	s.AddProblem("sum", sums(testsEach))
	client := s.NewUser("bulk", "service")
	return func() {
		if result := client.Wait(client.Submit("sum", "cpp", distinct(usualCpp))); result.Verdict != verdict.AC {
			b.Errorf("%+v", result)
		}
	}
}

// BenchmarkSubmissions counts distinct C++ submissions a second, on all cores.
func BenchmarkSubmissions(b *testing.B) {
	const count = 12
	submit, dir := viaAPI(b), write(b, sums(testsEach))
	contenders := map[string]func(){
		"gavel": func() {
			var authors sync.WaitGroup
			for range count {
				authors.Go(submit)
			}
			authors.Wait()
		},
		"plain": func() {
			onAllCores(count, func() {
				build := write(b, map[string]string{"a.cpp": distinct(usualCpp)})
				command(b, build, "g++", "-O2", "a.cpp")
				bare(b, testsEach, dir+"/1.in", build+"/a.out")
			})
		},
	}
	if goJudge != "" {
		contenders["go-judge"] = func() {
			onAllCores(count, func() {
				runTest, forget := peerCompile(b, distinct(usualCpp))
				defer forget()
				for range testsEach {
					runTest()
				}
			})
		}
	}
	reportRates(b, count, race(3, contenders))
}

// BenchmarkCommandLine sets `gavel judge` on a new source beside the same through a running server.
func BenchmarkCommandLine(b *testing.B) {
	dir, binary := write(b, sums(testsEach)), servertest.Binary(b)
	ms := race(9, map[string]func(){
		"server": viaAPI(b),
		"command": func() {
			command(b, write(b, map[string]string{"a.cpp": distinct(usualCpp)}), binary, "judge", dir, "a.cpp")
		},
	})
	report(b, map[string]float64{"command-ms": ms["command"], "server-ms": ms["server"], "command/server": ms["command"] / ms["server"]})
}

// meter is the Turns of work that is alone, and keeps its first charge: the compilation's.
type meter struct{ first atomic.Int64 }

func (*meter) Take(context.Context, int64) error { return nil }
func (*meter) Release()                          {}
func (*meter) Borrow(int64) (func(), bool)       { return nil, false }
func (m *meter) Charge(cpu time.Duration)        { m.first.CompareAndSwap(0, int64(cpu)) }

// BenchmarkJavac sets the CPU time of a compilation beside plain javac's.
func BenchmarkJavac(b *testing.B) {
	j, err := judge.Open(judge.Settings{})
	must(b, err)
	defer j.Close()
	must(b, j.Warm(b.Context()))
	var tuned, plain []time.Duration
	for range 7 {
		var m meter
		source := judge.Source{Language: "java", Files: []judge.SourceFile{{Data: []byte(distinct(java))}}}
		if out, err := j.Run(b.Context(), judge.Trial{Source: source, Input: []byte("1 2"), Turns: &m}); err != nil || out.Verdict != verdict.AC {
			b.Fatalf("%+v, %v", out, err)
		}
		tuned = append(tuned, time.Duration(m.first.Load()))
		plain = append(plain, command(b, write(b, map[string]string{"Main.java": java}), "javac", "Main.java"))
	}
	report(b, map[string]float64{"gavel-ms": median(tuned), "plain-ms": median(plain), "gavel/plain": median(tuned) / median(plain)})
}
