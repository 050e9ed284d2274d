package clustertest

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"gavel/admit"
	"gavel/admit/redis"
	"gavel/admit/redis/redistest"
	"gavel/judge"
	"gavel/judge/queue/remote"
	"gavel/judge/verdict"
	"gavel/web/link"
	"gavel/web/servertest"
)

const unhindered = "admit.overload.enter_after = '1h'\nadmit.max_wait = '1000h'\n"

func report(b *testing.B, metrics map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, value := range metrics {
		b.ReportMetric(value, unit)
	}
}

// drain queues submissions of twenty users while judging is paused, and returns the verdicts
// a second once it resumes, and for each of them the seconds of CPU that the server's own process took.
func drain(b *testing.B, home *servertest.Server, count int, language string, source func(n int) string) (rate, cpu float64) {
	pause := func(paused bool) {
		home.Admin.Do(http.MethodPut, "/api/v1/admission", object{"paused": paused}).Want(http.StatusOK)
	}
	pause(true)
	ids := make([]uint64, count)
	var sending errgroup.Group
	const users = 20
	for first := range users {
		user := home.NewUser(fmt.Sprint("user", first, "-", time.Now().UnixMicro()), "service")
		sending.Go(func() error {
			for n := first; n < count; n += users {
				reply, err := user.Try(post, submissions, object{"problem": "twenty", "language": language, "source": source(n)})
				if err != nil || reply.Status != http.StatusAccepted {
					return fmt.Errorf("submit: %d %s: %w", reply.Status, reply.Body, err)
				}
				ids[n] = reply.Submission().ID
			}
			return nil
		})
	}
	check(b, sending.Wait())
	process, err := procfs.NewProc(home.PID())
	check(b, err)
	used := func() float64 {
		stat, err := process.Stat()
		check(b, err)
		return stat.CPUTime()
	}
	began, before := time.Now(), used()
	pause(false)
	for _, id := range ids[max(0, count-2*users):] { // each user's come in order
		home.Admin.Wait(id)
	}
	servertest.Eventually(b, "all are judged", func() bool {
		return home.Admin.Get("/metrics").Has(`gavel_jobs{class="interactive",state="judging"} 0`)
	})
	rate, cpu = float64(count)/time.Since(began).Seconds(), (used()-before)/float64(count)
	for n := 0; n < count; n += max(1, count/100) {
		equal(b, "the verdict", home.Admin.Wait(ids[n]).Verdict, verdict.AC)
	}
	return rate, cpu
}

func addTwentyTests(home *servertest.Server) {
	files := map[string]string{}
	for n := range 20 {
		files[fmt.Sprint(n, ".in")], files[fmt.Sprint(n, ".out")] = fmt.Sprintln(n, n), fmt.Sprintln(2*n)
	}
	home.AddProblem("twenty", files)
}

// BenchmarkTwoNodes sets two one-slot nodes, each held to a core, beside one two-slot node. The target is 0.9.
func BenchmarkTwoNodes(b *testing.B) {
	var allowed unix.CPUSet
	check(b, unix.SchedGetaffinity(0, &allowed))
	var cpus []string
	for cpu := 0; len(cpus) < min(2, allowed.Count()); cpu++ {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, fmt.Sprint(cpu))
		}
	}
	on := func(cpus ...string) servertest.Options {
		config := fmt.Sprintf("judge.slots = %d\n%s", len(cpus), unhindered)
		return servertest.Options{Config: config, SkipExamples: true, Wrap: []string{"taskset", "-c", strings.Join(cpus, ",")}}
	}
	single, home := servertest.Start(b, on(cpus...)), servertest.StartHome(b, redistest.Start(b).URL, on(cpus[0]))
	awaitShare(b, home, home.Join(on(cpus[len(cpus)-1])))
	rate := func(s *servertest.Server, count int) float64 {
		perSecond, _ := drain(b, s, count, "cpp", func(n int) string { // no two are alike, so each is compiled
			return fmt.Sprintf("#include <bits/stdc++.h>\nlong unique = %d;\nint main() { long a, b; std::cin >> a >> b; std::cout << a + b; }", time.Now().UnixNano()+int64(n))
		})
		return perSecond
	}
	for _, s := range []*servertest.Server{single, home} {
		s.WaitReady()
		addTwentyTests(s)
		rate(s, 4)
	}
	one, two := rate(single, 50), rate(home, 50)
	report(b, map[string]float64{"one-node/s": one, "two-nodes/s": two, "two/one": two / one})
}

// instantJudge is a simulated worker's: it accepts twenty tests at once.
type instantJudge struct{}

func (instantJudge) Judge(_ context.Context, job judge.Job) (verdict.Result, error) {
	result := verdict.Result{Verdict: verdict.AC}
	for t := range job.Problem.Tests.All() {
		result.Tests = append(result.Tests, verdict.Test{Name: t.Name, Verdict: verdict.AC, TimeMS: 1, MemoryKB: 1000})
	}
	return result, nil
}

// BenchmarkFeeding has a real home, with the pace lifted, feed four nodes whose judges take
// no time. All else is real, and shares the machine. The target is 1,000 verdicts a second.
func BenchmarkFeeding(b *testing.B) {
	const nodes, slots, count, target = 4, 16, 8000, 1000
	server := redistest.Start(b)
	home := servertest.StartHome(b, server.URL, servertest.Options{Config: "judge.slots = 1\nadmit.rules.pace.off = true\n" + unhindered, SkipExamples: true})
	home.WaitReady()
	addTwentyTests(home)
	servertest.Eventually(b, "home knows its tools", func() bool { return status(home).Nodes[0].State == remote.Ready })
	model := status(home).Nodes[0]
	member, err := link.NewMember(servertest.ClusterSecret, model.Version)
	check(b, err)
	address, err := link.ParseHome(home.URL)
	check(b, err)

	ctx, stop := context.WithCancel(b.Context())
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()
	for n := range nodes {
		machine := remote.Machine{Name: fmt.Sprint("simulated", n), Slots: slots, Toolchains: model.Toolchains}
		worker := &remote.Worker{
			Home: member.Transport(address, link.Work), Judge: instantJudge{}, Log: slog.New(slog.DiscardHandler),
			Warm: func(context.Context) remote.Machine { return machine },
		}
		worker.Redis, err = redis.Open(server.URL)
		check(b, err)
		worker.Gate, err = admit.New(admit.Settings{}, admit.Options{Host: admit.NewHost(b.TempDir()), Slots: slots})
		check(b, err)
		worker.Cache, err = remote.OpenCache(b.TempDir(), remote.Settings{})
		check(b, err)
		b.Cleanup(func() { _, _ = worker.Redis.Close(), worker.Gate.Close() })
		workers.Go(func() { worker.Run(ctx) })
	}
	servertest.Eventually(b, "the nodes have their shares", func() bool {
		share := 0
		for _, n := range status(home).Nodes[1:] {
			share += n.Share
		}
		return share == nodes*slots
	})
	source := adder + " #" + strings.Repeat("x", 1000)
	rate, cpu := drain(b, home, count, "python", func(int) string { return source })
	report(b, map[string]float64{
		"verdicts/s": rate, "verdicts/target": rate / target,
		"home-cpu-ms/verdict": 1000 * cpu, "part-on-nodes": float64(status(home).Judged) / count,
	})
}
