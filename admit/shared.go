package admit

import (
	"cmp"
	"time"
)

// Shared is a Backend that all the nodes of a cluster draw on. It is asked only
// after this node's own buckets have said yes. They have seen a part of the same
// spending, so their no is true everywhere, and they carry on when it is away.
type Shared interface {
	Backend
	// Configure is called before the first Take, and whenever the settings change.
	Configure(Sharing)
	Health() SharedHealth
}

// Sharing is the settings of a Shared backend.
type Sharing struct {
	// Keys is how many parts a bucket that many callers draw on is split into.
	Keys int `toml:"keys"`
	// Wait is the longest that one request waits for the backend, all its rules together.
	Wait time.Duration `toml:"wait"`
}

// The default wait leaves a timer 10 ms to be late in, within the 50 ms that are promised.
func (s Sharing) orDefaults() Sharing {
	return Sharing{Keys: cmp.Or(s.Keys, 10), Wait: cmp.Or(s.Wait, 40*time.Millisecond)}
}

// SharedHealth is how a Shared backend is doing. Counts are since its start.
type SharedHealth struct {
	Address string `json:"address"`
	// Share is the part of decisions that are put to it: 0 while it is down, and under 1 while it recovers.
	Share float64 `json:"share"`
	// Error is the latest failure, until all is well again.
	Error string `json:"error"`
	// LatencyMS is that of the latest round trip.
	LatencyMS  float64 `json:"latency_ms"`
	RoundTrips uint64  `json:"round_trips"`
	Failures   uint64  `json:"failures"`
	// FailedOpen counts the buckets that were passed without its answer.
	FailedOpen FailedOpen `json:"failed_open"`
}

// FailedOpen is a count for each reason to go on without an answer.
type FailedOpen struct {
	Breaker uint64 `json:"breaker"`
	Error   uint64 `json:"error"`
	Slow    uint64 `json:"slow"`
	Full    uint64 `json:"full"`
}

// Total sums the reasons.
func (f FailedOpen) Total() uint64 { return f.Breaker + f.Error + f.Slow + f.Full }

// tab is what one request has had of the shared backend.
type tab struct {
	waited time.Duration
	taken  []receipt
}

type receipt struct {
	bucket   Bucket
	decision Decision
}

// spendAll is spend in this node's buckets and then in the shared ones.
func (g *Gate) spendAll(now time.Duration, rules []*rule, s *Subject, extra int, tab *tab) (Quota, bool) {
	q := &g.quotas
	tightest, ok := q.spend(now, rules, s, extra, true)
	if !ok || q.shared == nil {
		return tightest, ok
	}
	began, earlier := g.now(), len(tab.taken)
	deadline := began + g.config.Load().Shared.Wait - tab.waited
	defer func() { tab.waited += g.now() - began }()
	b := Bucket{extra: extra}
	for _, r := range rules {
		if !r.applies(s) {
			continue
		}
		b.locate(r, s)
		b.Flooding = b.Flooding || extra == 0 && !b.Crowded() && q.denied.lately(now, b.hash)
		d := q.shared.Take(now, b, deadline-g.now())
		switch {
		case !d.OK:
			q.refund(now, rules, s, extra)
			q.giveBack(now, tab, earlier)
			return Quota{rule: r, Reset: q.denied.add(g.now(), &b, d.Wait)}, false
		case d.Unanswered:
			continue
		case d.Remaining < tightest.Remaining:
			tightest = Quota{rule: r, Remaining: d.Remaining, Reset: d.Wait}
		}
		tab.taken = append(tab.taken, receipt{b, d})
	}
	return tightest, true
}

// giveBack returns to the shared buckets all but the first few things on a tab.
func (q *quotas) giveBack(now time.Duration, tab *tab, keep int) {
	for _, r := range tab.taken[keep:] {
		q.shared.Give(now, r.bucket, r.decision)
	}
	tab.taken = tab.taken[:keep]
}
