package remote

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"gavel/admit"
	"gavel/admit/redis/redistest"
	"gavel/judge/verdict"
)

var inC = admit.Needs{Language: "c"}

// gated holds each job until open is closed, and counts those that have started.
func gated(t *testing.T, name string, started *atomic.Int64, open <-chan struct{}) judgeFunc {
	return func(ctx context.Context, id uint64) (verdict.Result, error) {
		started.Add(1)
		select {
		case <-open:
		case <-t.Context().Done():
		}
		return signs(name)(ctx, id)
	}
}

func TestOnlyWorkForFreeSlotsEntersRedis(t *testing.T) {
	w := newWorld(t, Settings{})
	var started atomic.Int64
	open := make(chan struct{})
	w.join("node", 3, new(cable), gated(t, "node", &started, open), nil)
	equal(t, "its share ramped up", w.row("node").RampSeconds >= 2*beatEvery.Seconds(), true)
	for id := range uint64(30) {
		w.add(id, inC)
	}
	redistest.Eventually(t, "the slots are full", func() bool { return started.Load() == 3 })
	equal(t, "tickets sent", w.redis.Calls("xadd"), 3)
	close(open)
	for id := range uint64(30) {
		equal(t, "who judged", w.result(id).Message, "node")
	}
}

func TestNodesGetOnlyWorkThatSuitsThem(t *testing.T) {
	older := func(m *Machine) { m.Toolchains = map[string]Toolchain{"c": {Version: "11"}} }
	for name, c := range map[string]struct {
		change   func(*Machine)
		settings Settings
		flag     string
		refused  []admit.Needs
		taken    admit.Needs
	}{
		"a toolchain is missing": {
			change:  func(m *Machine) { m.Toolchains = map[string]Toolchain{"c": {Version: "12"}} },
			refused: []admit.Needs{{Language: "java"}, {}}, taken: admit.Needs{Language: "c", Graded: true},
		},
		"slow":  {change: func(m *Machine) { m.Probe *= 2 }, flag: "2.0 times", refused: []admit.Needs{{Language: "c", Graded: true}}, taken: inC},
		"older": {change: older, flag: "differ from the home node's: c.", refused: []admit.Needs{{Language: "c", Graded: true}}, taken: inC},
		"another processor": {
			change: func(m *Machine) { m.Arch = "arm64" }, flag: "is arm64", refused: []admit.Needs{{Language: "c", Graded: true}}, taken: inC,
		},
		"trusted": {change: older, flag: "differ", settings: Settings{TrustFlagged: true}, taken: admit.Needs{Language: "c", Graded: true}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.settings)
			w.join("node", 1, new(cable), signs("node"), c.change)
			if flags := strings.Join(w.row("node").Flags, " "); !strings.Contains(flags, c.flag) || (flags == "") != (c.flag == "") {
				t.Errorf("its flags are %q, want %q", flags, c.flag)
			}
			for id, needs := range c.refused {
				w.add(uint64(id), needs)
			}
			w.add(99, c.taken)
			equal(t, "who judged the last in line", w.result(99).Message, "node")
			w.freeHome()
			for id := range c.refused {
				equal(t, "who judged the others", w.result(uint64(id)).Message, "home")
			}
		})
	}
}

func TestLeasesOutliveAFailover(t *testing.T) {
	for name, start := range map[string]func(*testing.T) (url string, failOver func()){
		"Redis Cluster": func(t *testing.T) (string, func()) {
			cluster := redistest.StartCluster(t)
			return cluster.URL, func() {
				for _, master := range cluster.Masters {
					if master.Calls("xadd") > 0 {
						cluster.Replace(master)
					}
				}
			}
		},
		"Sentinel": func(t *testing.T) (string, func()) {
			watched := redistest.StartSentinel(t)
			return watched.URL, func() { watched.Master.Kill() }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url, failOver := start(t)
			w := newWorldOn(t, url, Settings{})
			w.join("node", 1, new(cable), signs("node"), nil)
			// Work that finds Redis down is home's, whose slot is taken, so more is added until the node has judged some.
			var added uint64
			awaitJudging := func() {
				judged := w.hub.Status().Counts
				redistest.Eventually(t, "the node judges", func() bool {
					now := w.hub.Status().Counts
					if now.Judged == judged.Judged && added == now.Judged+now.Reclaimed {
						added++
						w.add(added, inC)
					}
					return now.Judged > judged.Judged
				})
			}
			awaitJudging()
			failOver()
			awaitJudging()
			w.freeHome()
			for id := range added {
				equal(t, "the verdict", w.result(id+1).Verdict, verdict.AC)
			}
		})
	}
}

func TestANodesFailureIsNoVerdict(t *testing.T) {
	w := newWorld(t, Settings{})
	w.join("node", 1, new(cable), func(_ context.Context, id uint64) (verdict.Result, error) {
		if id == 1 {
			panic("a bug")
		}
		return verdict.Result{}, errors.New("a broken sandbox")
	}, nil)
	w.add(1, inC)
	w.add(2, inC)
	redistest.Eventually(t, "both have come back", func() bool { return w.hub.Status().Reclaimed == 2 })
	w.freeHome()
	equal(t, "who judged", w.result(1).Message+w.result(2).Message, "homehome")
	equal(t, "what the operator sees", w.row("node").LastFailure, "a broken sandbox")
}

func TestALateResultIsIgnored(t *testing.T) {
	w := newWorld(t, Settings{})
	var started atomic.Int64
	wire, open := new(cable), make(chan struct{})
	w.join("slow", 1, wire, gated(t, "slow", &started, open), nil)
	w.add(1, inC)
	redistest.Eventually(t, "it has started", func() bool { return started.Load() == 1 })
	wire.pulled.Store(true)
	close(open)
	w.join("other", 1, new(cable), signs("other"), nil)
	equal(t, "who judged", w.result(1).Message, "other")
	equal(t, "the alert", w.hub.Alerts()[0].Name, "NodeLost")

	wire.pulled.Store(false)
	redistest.Eventually(t, "the result has come late", func() bool { return w.hub.Status().Late == 1 && w.row("slow").Share == 1 })
	equal(t, "whose result stands", w.result(1).Message, "other")
	equal(t, "the alerts", len(w.hub.Alerts()), 0)
}

func TestWorkThatKeepsKillingNodesBecomesJE(t *testing.T) {
	const deadly, bystander = 1, 2
	w := newWorld(t, Settings{})
	var both sync.WaitGroup
	both.Add(2)
	mortal := func(name string, wire *cable) judgeFunc {
		return func(ctx context.Context, id uint64) (verdict.Result, error) {
			if name == "first" {
				both.Done()
				both.Wait()
			}
			if id == deadly || name == "first" {
				wire.pulled.Store(true)
			}
			time.Sleep(100 * time.Millisecond) // long enough to die beside the deadly one
			return signs(name)(ctx, id)
		}
	}
	for _, name := range []string{"first", "second"} {
		wire := new(cable)
		if w.join(name, 2, wire, mortal(name, wire), nil); name == "first" {
			w.add(deadly, inC)
			w.add(bystander, inC)
		}
	}
	equal(t, "the deadly one's verdict", w.result(deadly).Verdict, verdict.JE)
	w.freeHome()
	equal(t, "the bystander's verdict", w.result(bystander).Verdict, verdict.AC)
	alert := w.hub.Alerts()[0]
	equal(t, "the alert names it", alert.Name == "DeadlySubmission" && strings.Contains(alert.Message, "JE: 1."), true)
}

func TestWritingToRedisRunsNothing(t *testing.T) {
	w := newWorld(t, Settings{})
	var runs atomic.Int64
	open := make(chan struct{})
	w.join("node", 1, new(cable), gated(t, "node", &runs, open), nil)
	w.add(1, inC)
	redistest.Eventually(t, "it has started", func() bool { return runs.Load() == 1 })
	w.join("other", 1, new(cable), gated(t, "other", &runs, open), nil)

	var issued string
	w.hub.locked(func() {
		for issued = range w.hub.loans {
		}
	})
	client := w.client()
	streams := must(client.Keys(t.Context(), "gavel:leases:*").Result())
	equal(t, "the streams", len(streams), 2)
	for _, key := range streams {
		for _, entry := range [][]string{{field, issued}, {field, w.hub.epoch + "guess"}, {field, strings.Repeat("x", 1<<20)}, {"verdict", "AC"}} {
			must(client.XAdd(t.Context(), &goredis.XAddArgs{Stream: key, Values: entry}).Result())
		}
		redistest.Eventually(t, "the entries are gone", func() bool { return client.XLen(t.Context(), key).Val() == 0 })
	}
	close(open)
	equal(t, "who judged", w.result(1).Message, "node")
	w.add(2, inC)
	w.result(2)
	equal(t, "the runs", runs.Load(), 2)
}

func TestAKeptResultMustBeForTheSameWork(t *testing.T) {
	w := newWorld(t, Settings{})
	for id := range uint64(2) {
		w.add(id, inC)
		w.hub.receive(outcome{Ticket: "an earlier home's", ID: id, Digest: digest(workOf(must(w.Lease(0))).encode()), Result: verdict.Result{Message: "kept"}})
	}
	w.freeHome()
	equal(t, "the same work", w.result(0).Message, "kept")
	equal(t, "other work", w.result(1).Message, "home")
}
