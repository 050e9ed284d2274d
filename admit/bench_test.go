package admit

import (
	"context"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"
)

func benchGate(b *testing.B, s Settings) *Gate {
	b.Helper()
	g, err := New(s, Options{Host: newFakeHost(), Slots: 2})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = g.Close() })
	return g
}

// BenchmarkQuotaDecision asks one bucket of 100,000, from every core at once. Each
// user asks at just under its rate, so all the buckets are in use and all say yes.
func BenchmarkQuotaDecision(b *testing.B) {
	const users, decisions, rounds = 100_000, 1_000_000, 3
	names := make([]string, users)
	for i := range names {
		names[i] = "user" + strconv.Itoa(i)
	}
	g := benchGate(b, Settings{Rules: map[string]Rule{"tenant": {Off: true}}})
	rules := g.config.Load().door[Submit]
	gavel := func(now time.Duration, name string) bool {
		_, ok := g.quotas.spend(now, rules, &Subject{User: name}, 0, true)
		return ok
	}

	var mu sync.RWMutex
	limiters, epoch := map[string]*rate.Limiter{}, time.Now()
	for _, name := range names {
		limiters[name] = rate.NewLimiter(5, 5)
		gavel(0, name)
	}
	baseline := func(now time.Duration, name string) bool {
		mu.RLock()
		limiter := limiters[name]
		mu.RUnlock()
		return limiter.AllowN(epoch.Add(now), 1)
	}

	order, cores := rand.Perm(users), runtime.GOMAXPROCS(0)
	measure := func(round int, decide func(time.Duration, string) bool) float64 {
		began := time.Now()
		var all sync.WaitGroup
		for core := range cores {
			all.Go(func() {
				for pass := range decisions / users {
					for i := core; i < users; i += cores {
						if !decide(time.Duration(round*decisions+pass*users+i)*2010*time.Nanosecond, names[order[i]]) {
							b.Error("refused")
							return
						}
					}
				}
			})
		}
		all.Wait()
		return float64(time.Since(began)) / decisions
	}
	ours, theirs := measure(1, gavel), measure(1, baseline)
	for round := 2; round <= rounds; round++ {
		ours, theirs = min(ours, measure(round, gavel)), min(theirs, measure(round, baseline))
	}
	i := 0
	b.ReportMetric(testing.AllocsPerRun(users-1, func() { gavel(1<<50, names[i]); i++ }), "allocs/decision")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours, "gavel-ns")
	b.ReportMetric(theirs, "x/time/rate-ns")
	b.ReportMetric(theirs/ours, "times-faster")
}

// BenchmarkBacklog times a job's way through the scheduler behind a small and a
// large backlog, and weighs a queued job.
func BenchmarkBacklog(b *testing.B) {
	const timed = 50_000
	measure := func(backlog, users int) (ns, bytes float64) {
		s := benchGate(b, Settings{Rules: noQuotas()}).Scheduler()
		add := func(i int) {
			s.Add(context.Background(), 0, Interactive, Subject{User: strconv.Itoa(i % users)}, time.Time{}).Place()
		}
		before := heapInUse()
		for i := range backlog {
			add(i)
		}
		bytes = float64(heapInUse()-before) / float64(backlog)
		started := make(chan *Job, 2)
		s.Consume(func(j *Job) { started <- j })
		began := time.Now()
		for i := range timed {
			add(i)
			j := <-started
			j.Charge(time.Second)
			j.Close()
		}
		return float64(time.Since(began)) / timed, bytes
	}
	small, _ := measure(400, 20)
	large, bytes := measure(400_000, 20_000)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(small, "ns/job-behind-400")
	b.ReportMetric(large, "ns/job-behind-400000")
	b.ReportMetric(large/small, "times-slower")
	b.ReportMetric(bytes, "bytes/job")
}

func heapInUse() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}
