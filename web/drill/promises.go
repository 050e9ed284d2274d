package drill

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gavel/admit"
	"gavel/web/service"
)

// evidence is all that was seen of the protected server, or of the unprotected one.
type evidence struct {
	story
	// capacity is the envelope's useful completions per CPU-second.
	capacity float64
	cases    record
	// These are of the protected server only.
	audit          audit
	quiet, flooder []span
	tightUse       float64
	refusals       []refusalCost
}

func (e *evidence) all() record { return slices.Concat(e.record, e.cases) }

// Promise is one row of the drill's verdict.
type Promise struct {
	Name  string `json:"name"`
	Bound string `json:"bound"`
	Finding
	// Unprotected is nil where that server's shorter run cannot tell.
	Unprotected *Finding `json:"unprotected,omitempty"`
}

// Finding is what was measured, and whether that is within the bound.
type Finding struct {
	Held     bool   `json:"held"`
	Measured string `json:"measured"`
}

func finding(held bool, format string, args ...any) Finding {
	return Finding{held, fmt.Sprintf(format, args...)}
}

var promises = []struct {
	name, bound string
	check       func(*evidence) Finding
	// early ones need no recovery and no audit, and so are checked on the unprotected server too.
	early bool
}{
	{"Useful completions under extra load alone", "At least 95% of the capacity, per CPU-second that the load generator leaves", keptUseful, true},
	{"Admitted requests", "p99 within 250 ms in every phase, also at 8,000 a second", keptLatency, true},
	{"Critical requests, within their reserved share", "At least 99.9% succeed; health checks always answer", keptCritical, true},
	{"Acknowledged submissions", "None lost, none stored twice, all judged", keptSubmissions, false},
	{"Verdicts at 70% of the time limit", "The same as on an idle machine", keptVerdicts, false},
	{"CPU time of tenants that always have work", "Jain's index at least 0.95", keptShares, true},
	{"A quiet tenant", "Not delayed by the flooder's backlog", keptQuiet, false},
	{"Queues, goroutines, connections, memory", "Flat during overload; the server under 300 MB", keptFlat, true},
	{"A refusal's CPU cost", "At most twice an empty handler's", keptRefusalsCheap, false},
	{"Attempts per logical request, with gavel's client", "At most 1.1", keptAttempts, true},
	{"Cached replies", "All marked, none past the maximum age", keptMarks, false},
	{"Recovery", "In stages, with no flapping, normal within 30 s", keptRecovery, false},
	{"The rejudge", "Resumes and finishes", keptRejudge, false},
}

// weigh checks every promise, and last that the unprotected server broke one.
func weigh(protected, unprotected *evidence) (all []Promise) {
	broken, checked := 0, 0
	for _, p := range promises {
		row := Promise{Name: p.name, Bound: p.bound, Finding: p.check(protected)}
		if p.early {
			if row.Unprotected, checked = new(p.check(unprotected)), checked+1; !row.Unprotected.Held {
				broken++
			}
		}
		all = append(all, row)
	}
	return append(all, Promise{
		Name: "The drill can fail", Bound: "A server in observe-only mode breaks promises",
		Finding: finding(broken > 0, "it broke %d of the %d that it was held to", broken, checked),
	})
}

func keptUseful(e *evidence) Finding {
	r := e.record.in(alone)
	part := r.usefulPerCPUSecond() / e.capacity
	return finding(part >= 0.95, "%.0f%%, with %.1f verdicts a second", 100*part, perSecond(r, judged))
}

func keptLatency(e *evidence) Finding {
	all, worst, where := e.all(), time.Duration(0), phase("")
	for _, p := range all.phases() {
		if p99 := all.in(p).p99(); p99 > worst {
			worst, where = p99, p
		}
	}
	return finding(0 < worst && worst <= latencyBound, "%d ms at worst (%s); %d ms at %s", worst.Milliseconds(), where, all.in(top).p99().Milliseconds(), top)
}

func keptCritical(e *evidence) Finding {
	all := e.all()
	// Where nine requests in ten are critical, they are beyond their share.
	within := slices.DeleteFunc(slices.Clone(all), func(t tick) bool { return t.phase == critical })
	success := func(r record) (float64, int) {
		n := sum(r, func(t *tick) int { return t.critical })
		return 1 - float64(sum(r, func(t *tick) int { return t.criticalMissed }))/float64(max(n, 1)), n
	}
	part, n := success(within)
	beyond, _ := success(all.in(critical))
	checks, missed := sum(all, func(t *tick) int { return t.health }), sum(all, func(t *tick) int { return t.healthMissed })
	return finding(n > 0 && part >= 0.999 && checks > 0 && missed == 0,
		"%.3f%% of %d (%.1f%% beyond their share); %d of %d health checks", 100*part, n, 100*beyond, checks-missed, checks)
}

func keptSubmissions(e *evidence) Finding {
	a := e.audit
	return finding(a.acknowledged > 0 && a.lost+a.twice+a.unjudged == 0, "of %d, %d lost, %d stored twice, %d unjudged", a.acknowledged, a.lost, a.twice, a.unjudged)
}

func keptVerdicts(e *evidence) Finding {
	a := e.audit
	return finding(a.tight > 0 && a.changed == 0, "%d of %d verdicts differ; %d used %.0f%% of the limit when idle, and at most %.0f%%",
		a.changed, a.verdicts, a.tight, 100*e.tightUse, 100*float64(a.slowestTight)/float64(tightLimit))
}

// steady is the storm without its first quarter, in which the queues fill.
func (e *evidence) steady() record { return e.record.in(storm).part(0.25, 1) }

func keptShares(e *evidence) Finding {
	r := e.steady()
	waited, used := map[string]int{}, map[string]time.Duration{}
	before := map[string]time.Duration{}
	for i, t := range r {
		for _, tenant := range t.Tenants {
			if tenant.Waiting {
				waited[tenant.Name]++
			}
			if i > 0 {
				used[tenant.Name] += max(0, tenant.CPU-before[tenant.Name])
			}
			before[tenant.Name] = tenant.CPU
		}
	}
	var times []float64
	for name, n := range waited {
		if n*100 >= len(r)*95 {
			times = append(times, used[name].Seconds())
		}
	}
	slices.Sort(times)
	index := jain(times)
	if len(times) < 2 {
		return finding(false, "no two tenants always had work waiting")
	}
	return finding(index >= 0.95, "%.3f among %d, who got from %.1f to %.1f s", index, len(times), times[0], times[len(times)-1])
}

func jain(shares []float64) float64 {
	var total, squares float64
	for _, x := range shares {
		total, squares = total+x, squares+x*x
	}
	if squares == 0 {
		return 0
	}
	return total * total / (float64(len(shares)) * squares)
}

// keptQuiet counts how much of the flooder's backlog was judged while a quiet submission
// waited. In order of arrival that would be all of it. What was running already may end.
func keptQuiet(e *evidence) Finding {
	var ahead, backlog int
	var longest time.Duration
	for _, q := range e.quiet {
		waiting, passed := 0, 0
		for _, f := range e.flooder {
			if f.from.Before(q.from) && f.to.After(q.from) {
				if waiting++; f.to.Before(q.to) {
					passed++
				}
			}
		}
		ahead, backlog, longest = max(ahead, passed), max(backlog, waiting), max(longest, q.to.Sub(q.from))
	}
	return finding(len(e.quiet) > 0 && backlog > 0 && ahead*4 <= backlog,
		"at most %d of a backlog of %d went ahead of it; its slowest verdict of %d took %d ms", ahead, backlog, len(e.quiet), longest.Milliseconds())
}

func keptFlat(e *evidence) Finding {
	const mostMemory, tolerance = 300, 1.1
	r := e.steady()
	early, late := r.part(0, 1.0/3), r.part(2.0/3, 1)
	peak := most(e.all(), func(t *tick) float64 { return float64(t.PeakMemory) / 1e6 })
	held, parts := len(r) > 0 && peak < mostMemory, []string{}
	for _, gauge := range []struct {
		name  string
		noise float64
		value func(*tick) float64
	}{
		{"unjudged", 5, func(t *tick) float64 { return float64(unjudged(t)) }},
		{"goroutines", 150, func(t *tick) float64 { return float64(goroutines(t)) }},
		{"connections", 150, func(t *tick) float64 { return float64(connections(t)) }},
		{"MB", 20, megabytes},
	} {
		from, to := mean(early, gauge.value), mean(late, gauge.value)
		held = held && to <= tolerance*from+gauge.noise
		parts = append(parts, fmt.Sprintf("%.0f → %.0f %s", from, to, gauge.name))
	}
	return finding(held, "%s; %.0f MB at the peak", strings.Join(parts, ", "), peak)
}

func keptRefusalsCheap(e *evidence) Finding {
	held, parts := len(e.refusals) > 0, []string{}
	for _, c := range e.refusals {
		held = held && c.ratio() <= 2
		parts = append(parts, fmt.Sprintf("%.2f× for %s (%.1f µs)", c.ratio(), c.kind, c.refusal.Seconds()*1e6))
	}
	return Finding{held, strings.Join(parts, ", ")}
}

func keptAttempts(e *evidence) Finding {
	p := e.probes
	return finding(p.calls > 0 && p.attempts*10 <= p.calls*11, "%.3f, over %d calls", float64(p.attempts)/float64(max(p.calls, 1)), p.calls)
}

func keptMarks(e *evidence) Finding {
	const maxAge = 5 * second // the default
	p, all := e.probes, e.all()
	stated := most(all, func(t *tick) time.Duration { return t.oldest })
	return finding(p.stale > 0 && p.unmarked == 0 && max(p.stalest, stated) < maxAge,
		"%d of %d checked lists were stale, by at most %.1f s, and %d of them unmarked; %d replies were marked in all",
		p.stale, p.lists, p.stalest.Seconds(), p.unmarked, sum(all, func(t *tick) int { return t.marked }))
}

func keptRecovery(e *evidence) Finding {
	const bound = 30 * second
	r := e.record.in(storm, recovery)
	entered := slices.IndexFunc(r, func(t tick) bool { return t.State == admit.Overload })
	if entered < 0 {
		return finding(false, "the storm caused no overload")
	}
	var stages []string
	flaps := 0
	for i := entered + 1; i < len(r); i++ {
		if open, before := r[i].Open, r[i-1].Open; open < before {
			flaps++
		} else if open > before {
			stages = append(stages, fmt.Sprintf("%.0f%%", 100*open))
		}
	}
	after := r.in(recovery)
	normal := slices.IndexFunc(after, func(t tick) bool { return t.State == admit.Normal })
	if normal < 0 {
		return finding(false, "not normal after %.0f s, with %d steps back", after.length().Seconds(), flaps)
	}
	took := after[:normal+1].length()
	return finding(flaps == 0 && len(stages) > 2 && took <= bound, "normal after %.1f s, by way of %s, with %d steps back", took.Seconds(), strings.Join(stages, ", "), flaps)
}

func keptRejudge(e *evidence) Finding {
	then, now := e.rejudgeThen, e.rejudge
	return finding(then.Done < then.Total && now.Status == service.JobDone && now.Changed+now.Failed == 0,
		"%d of %d done when the storm ended, and then %d; %d changed", then.Done, then.Total, now.Done, now.Changed+now.Failed)
}
