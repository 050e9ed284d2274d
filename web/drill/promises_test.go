package drill

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gavel/admit"
	"gavel/judge/verdict"
	"gavel/store"
	"gavel/web/drill/load"
	"gavel/web/drill/scratch"
	"gavel/web/service"
)

var epoch = time.Unix(1e9, 0)

func between(from, to int) span {
	return span{epoch.Add(time.Duration(from) * second), epoch.Add(time.Duration(to) * second)}
}

// stretch is so many ticks of a server that is coping.
func stretch(p phase, n int, state admit.State, open float64) (r record) {
	for i := range n {
		used := time.Duration(i) * second
		r = append(r, tick{
			phase: p, length: tickEvery, connections: 20, judged: 5,
			counts: counts{attempts: 250, accepted: 250, read: 245, latencies: slices.Repeat([]time.Duration{millisecond}, 250), critical: 50, health: 2},
			Reading: scratch.Reading{
				State: state, Open: open, Slots: 2, Unjudged: 40, Goroutines: 100, Memory: 80e6, PeakMemory: 90e6,
				Tenants: []admit.TenantStats{{Name: "a", Waiting: true, CPU: used}, {Name: "b", Waiting: true, CPU: used}, {Name: "quiet", CPU: used / 10}},
			},
		})
	}
	return r
}

func soundEvidence() *evidence {
	e := &evidence{
		cases: slices.Concat(stretch(top, 8, admit.Normal, 1), stretch(critical, 8, admit.Normal, 1)),
		audit: audit{acknowledged: 100, verdicts: 100, tight: 5},
		quiet: []span{between(10, 11)}, flooder: []span{between(0, 20), between(1, 21), between(2, 22), between(3, 23)},
		refusals: []refusalCost{{"a refusal", 30, 20}},
		story: story{
			record: slices.Concat(
				stretch(alone, 8, admit.Normal, 1), stretch(storm, 40, admit.Overload, 0.25),
				stretch(recovery, 8, admit.Recovering, 0.45), stretch(recovery, 8, admit.Recovering, 0.85), stretch(recovery, 1, admit.Normal, 1)),
			probes:      probes{calls: 100, attempts: 110, lists: 10, stale: 5, stalest: 4 * second},
			rejudgeThen: service.Job{Total: 9}, rejudge: service.Job{Total: 9, Done: 9, Status: service.JobDone},
		},
	}
	e.capacity = e.record.in(alone).usefulPerCPUSecond()
	return e
}

func during(p phase, change func(i int, t *tick)) func(*evidence) {
	return func(e *evidence) {
		n := 0
		for _, r := range []record{e.record, e.cases} {
			for i := range r {
				if r[i].phase == p {
					change(n, &r[i])
					n++
				}
			}
		}
	}
}

func TestEachPromiseCanBeBrokenAlone(t *testing.T) {
	breaches := map[string][]func(*evidence){
		"Useful": {during(alone, func(_ int, t *tick) { t.read = 230 })},
		"Admitted": {
			during(top, func(_ int, t *tick) { t.latencies = append(t.latencies, second, second, 251*millisecond) }),
			during(storm, func(_ int, t *tick) { t.latencies = []time.Duration{load.Patience} }),
		},
		"Critical": {during(top, func(_ int, t *tick) { t.criticalMissed = 1 }), during(critical, func(_ int, t *tick) { t.healthMissed = 1 })},
		"Acknowledged": {
			func(e *evidence) { e.audit.lost++ }, func(e *evidence) { e.audit.twice++ },
			func(e *evidence) { e.audit.unjudged++ }, func(e *evidence) { e.audit.acknowledged = 0 },
		},
		"Verdicts": {func(e *evidence) { e.audit.changed++ }, func(e *evidence) { e.audit.tight = 0 }},
		"CPU time": {during(storm, func(_ int, t *tick) { t.Tenants[0].CPU *= 2 }), during(storm, func(_ int, t *tick) { t.Tenants[0].Waiting = false })},
		"A quiet":  {func(e *evidence) { e.quiet[0] = between(10, 22) }, func(e *evidence) { e.flooder = nil }},
		"Queues": {
			during(storm, func(i int, t *tick) { t.Unjudged += i }), during(storm, func(i int, t *tick) { t.Goroutines += 20 * i }),
			during(storm, func(i int, t *tick) { t.connections += 20 * i }), during(storm, func(i int, t *tick) { t.Memory += 2e6 * uint64(i) }),
			during(top, func(_ int, t *tick) { t.PeakMemory = 300e6 }),
		},
		"A refusal": {func(e *evidence) { e.refusals[0].refusal = 41 }},
		"Attempts":  {func(e *evidence) { e.probes.attempts++ }},
		"Cached": {
			func(e *evidence) { e.probes.noteList(epoch.Add(second), epoch, false) }, func(e *evidence) { e.probes.noteList(epoch.Add(6*second), epoch, true) },
			func(e *evidence) { e.probes.stale = 0 }, during(storm, func(_ int, t *tick) { t.oldest = 5 * second }),
		},
		"Recovery": {
			func(e *evidence) { e.record[30].Open = 0.45 },
			during(recovery, func(_ int, t *tick) { t.length = 2 * second }),
			during(recovery, func(_ int, t *tick) { t.Open, t.State = 1, admit.Normal }),
			during(recovery, func(_ int, t *tick) { t.State = admit.Recovering }),
			during(storm, func(_ int, t *tick) { t.State = admit.Normal }),
		},
		"The rejudge": {func(e *evidence) { e.rejudge.Status = service.JobRunning }, func(e *evidence) { e.rejudge.Changed++ }},
	}
	if len(breaches) != len(promises) {
		t.Error("a promise has no test")
	}
	for name, ways := range breaches {
		for i, breach := range ways {
			e := soundEvidence()
			breach(e)
			for _, p := range promises {
				if f := p.check(e); f.Held == strings.HasPrefix(p.name, name) {
					t.Errorf("breach %d of %q: %s, %s", i, name, p.name, f)
				}
			}
		}
	}
	if all := weigh(soundEvidence(), soundEvidence()); all[len(all)-1].Held {
		t.Error("the drill passed although the unprotected server broke nothing")
	}
}

func TestTheAuditFindsEachKindOfFault(t *testing.T) {
	l, right := newLedger(), &store.Outcome{Verdict: verdict.AC}
	var all []stored
	for id, outcomes := range [][]*store.Outcome{{right}, {}, {right, right}, {nil}, {{Verdict: verdict.TLE}}} {
		serial := l.enter(nil, program{idle: verdict.AC})
		l.acknowledge(serial, uint64(10*id))
		l.acknowledge(serial, uint64(10*id)) // the answer to a repeat
		for i, outcome := range outcomes {
			all = append(all, stored{store.Submission{ID: uint64(10*id + i), Outcome: outcome}, serial})
		}
	}
	var a audit
	a.check(l, all)
	if got := []int{a.acknowledged, a.lost, a.twice, a.unjudged, a.changed}; !slices.Equal(got, []int{5, 1, 1, 1, 1}) {
		t.Errorf("got %+v", a)
	}
}

func TestWhatEachReplyCountsAs(t *testing.T) {
	var n counts
	submission := call{body: []byte("{}"), critical: true}
	n.add(&call{}, load.Reply{Status: 200, Age: 2})
	n.add(&call{expired: true}, load.Reply{Status: 200, Age: -1})
	n.add(&call{critical: true, attempts: 1}, load.Reply{Age: -1, Latency: load.Patience})
	n.add(&submission, load.Reply{Status: 202, Age: -1})
	n.add(&submission, load.Reply{Status: 503, Age: -1, Body: []byte(`{"reason":"pending"}`)})
	n.add(&submission, load.Reply{Status: 503, Age: -1, Body: []byte(`{"reason":"busy"}`)})
	got := []int{n.offered, n.attempts, n.accepted, n.refused, n.failed, n.read, len(n.latencies), n.critical, n.criticalMissed, n.marked}
	if !slices.Equal(got, []int{5, 6, 3, 2, 1, 1, 4, 3, 2, 1}) {
		t.Errorf("got %+v", n)
	}
}

func TestTheSearchEndsJustBelowTheCapacity(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		capacity, best := rapid.Float64Range(100, 1e5).Draw(t, "capacity"), 0.0
		err := bisect(capacity*rapid.Float64Range(0.8, 1.25).Draw(t, "guess"), 5, func(rate float64) (bool, error) {
			if rate <= capacity {
				best = rate
			}
			return rate <= capacity, nil
		})
		if err != nil || best < 0.96*capacity {
			t.Fatal(best, err)
		}
	})
	if err := bisect(1000, 5, func(float64) (bool, error) { return false, nil }); !errors.Is(err, errNoRate) {
		t.Errorf("with no rate that holds, got %v", err)
	}
}

func TestAStepNamesWhatGaveOut(t *testing.T) {
	for want, change := range map[string]func(int, *tick){
		"":                func(int, *tick) {},
		"the judge slots": func(i int, t *tick) { t.Oldest = time.Duration(i) * tickEvery / 5 },
		"the store's commits": func(_ int, t *tick) {
			t.latencies, t.Signals = []time.Duration{second}, []admit.Signal{{Name: "cpu", Pressure: 0.5}, {Name: "commit", Pressure: 2}}
		},
		"the cores, for requests": func(_ int, t *tick) { t.refused = 1 },
	} {
		r := stretch(searching, 20, admit.Normal, 1)
		for i := range r {
			change(i, &r[i])
		}
		if got := shortage(r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheMixes(t *testing.T) {
	criticals := func(d *deck[page]) (n int) {
		for range mixSize - 1 {
			if d.deal().critical {
				n++
			}
		}
		return n
	}
	usual, mostly := usualReads(), criticalReads()
	if len(usual.cards) != mixSize-1 || len(mostly.cards) != mixSize-1 || criticals(mostly)+1 != mixSize*9/10 || criticals(usual)+1 > mixSize*45/100 {
		t.Error("a mix is not as stated")
	}
}

func TestTheReportStandsAlone(t *testing.T) {
	protected, unprotected := soundEvidence(), soundEvidence()
	unprotected.probes.attempts *= 2
	r := &Report{Promises: weigh(protected, unprotected), protected: protected.all(), unprotected: unprotected.all(), Notes: []string{"<script>"}}
	page, err := r.HTML()
	if err != nil {
		t.Fatal(err)
	}
	for text, wanted := range map[string]bool{"Every promise held": true, "Broken</b> · 2.200": true, "<polyline": true, "<script": false, "src=": false, "href=": false, "NaN": false} {
		if strings.Contains(page, text) != wanted {
			t.Errorf("%q in the report: want %t", text, wanted)
		}
	}
	for plots := xml.NewDecoder(strings.NewReader(r.Plots())); err == nil; {
		_, err = plots.Token()
	}
	if !errors.Is(err, io.EOF) {
		t.Errorf("the plots are no SVG document: %v", err)
	}
}
