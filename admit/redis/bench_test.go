package redis_test

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/go-redis/redis_rate/v10"
	goredis "github.com/redis/go-redis/v9"

	"gavel/admit"
	"gavel/admit/redis/redistest"
)

// BenchmarkSharedDecision asks a user's bucket and a global one from 64 goroutines, and
// all say yes. gavel's figure is its whole door, with local buckets and permits.
func BenchmarkSharedDecision(b *testing.B) {
	const callers, each, rounds, users, global = 64, 500, 5, 10_000, 10_000_000
	s := redistest.Start(b)
	n := startNode(b, s.URL, admit.Settings{Shared: patient, Rules: map[string]admit.Rule{
		"all": {On: []string{"read"}, Rate: global}, "tenant": {Off: true},
	}})
	client := goredis.NewClient(&goredis.Options{Addr: s.Addr, PoolSize: callers})
	defer client.Close()
	limiter := redis_rate.NewLimiter(client)
	allows := func(key string, rate int) bool {
		result, err := limiter.Allow(context.Background(), key, redis_rate.PerSecond(rate))
		return err == nil && result.Allowed == 1
	}
	measure := func(decide func(user string) bool) float64 {
		began := time.Now()
		equal(b, "admitted", together(callers, func(caller int) (admitted int) {
			for i := range each {
				if decide(strconv.Itoa((caller*each + i) % users)) {
					admitted++
				}
			}
			return admitted
		}), callers*each)
		return callers * each / time.Since(began).Seconds()
	}
	var ours, theirs []float64
	for range rounds {
		ours = append(ours, measure(func(user string) bool { return n.try(user, admit.Read) }))
		theirs = append(theirs, measure(func(user string) bool { return allows(user, 50) && allows("all", global) }))
	}
	equal(b, "failed open", n.backend.Health().FailedOpen.Total(), 0)
	slices.Sort(ours)
	slices.Sort(theirs)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours[rounds/2], "gavel/s")
	b.ReportMetric(theirs[rounds/2], "redis_rate/s")
	b.ReportMetric(ours[rounds/2]/theirs[rounds/2], "times-redis_rate")
}

// flood makes requests at a rate, each in a goroutine of its own, and gives the seconds that it took.
func flood(rate int, lasts time.Duration, request func(i int)) float64 {
	var all sync.WaitGroup
	began := time.Now()
	for i := range int(float64(rate) * lasts.Seconds()) {
		time.Sleep(time.Until(began.Add(time.Second * time.Duration(i) / time.Duration(rate))))
		all.Go(func() { request(i) })
	}
	all.Wait()
	return time.Since(began).Seconds()
}

// BenchmarkFloodAtRedis counts at Redis what one user's 10,000 requests a second cost
// under the default rules. Asking for each request would be 10,000 calls or more.
func BenchmarkFloodAtRedis(b *testing.B) {
	for name, kind := range map[string]admit.Kind{"submits": admit.Submit, "reads": admit.Read, "writes": admit.Write} {
		b.Run(name, func(b *testing.B) {
			s := redistest.Start(b)
			n := startNode(b, s.URL, admit.Settings{})
			request := func(int) { n.try("ann", kind) }
			flood(10_000, time.Second/2, request) // the burst, which anyone may spend
			burst := s.Calls("evalsha", "eval")
			seconds := flood(10_000, 4*time.Second, request)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(40_000/seconds, "requests/s")
			b.ReportMetric(float64(s.Calls("evalsha", "eval")-burst)/seconds, "redis-calls/s")
			b.ReportMetric(float64(burst), "calls-for-first-burst")
		})
	}
}

// BenchmarkFrozenRedis freezes Redis under 2,000 requests a second, and gives the longest wait.
func BenchmarkFrozenRedis(b *testing.B) {
	const rate, seconds = 2000, 2
	s := redistest.Start(b)
	n := startNode(b, s.URL, admit.Settings{})
	n.reads("first", 1)
	s.Freeze()
	waits := make([]time.Duration, rate*seconds)
	flood(rate, seconds*time.Second, func(i int) {
		began := time.Now()
		if !n.try(strconv.Itoa(i), admit.Read) {
			b.Error("refused")
		}
		waits[i] = time.Since(began)
	})
	waited := slices.DeleteFunc(slices.Clone(waits), func(d time.Duration) bool { return d < 20*time.Millisecond })
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*slices.Max(waits).Seconds(), "longest-ms")
	b.ReportMetric(1000*float64(len(waited))/rate, "ms-until-open")
}
