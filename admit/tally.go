package admit

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Event is something that happens to a request, other than being refused.
type Event uint8

// The events.
const (
	Admitted  Event = iota
	Queued          // had to wait for a permit
	Completed       // usefully
	Failed
	Degraded // was served a view that may be stale
	Excused  // would have been refused, had the mode been Enforce
	Retried  // was a second or later attempt
	Missed   // was critical, and yet there was no room for it
	eventCount
)

// Reasons lists every Reason.
var Reasons = [...]Reason{OverQuota, Busy, Expired, Overloaded, TooManyPending, WaitTooLong, LowDisk, LowMemory}

// Bounds are the upper ends of a Histogram's buckets. One more bucket takes the rest.
var Bounds = [...]time.Duration{
	time.Millisecond, 5 * time.Millisecond, 25 * time.Millisecond, 100 * time.Millisecond, 250 * time.Millisecond,
	time.Second, 2500 * time.Millisecond, 10 * time.Second, time.Minute, 5 * time.Minute,
}

// Histogram counts durations by Bounds. Its counts are not cumulative.
type Histogram struct {
	Counts [len(Bounds) + 1]uint64
	Sum    time.Duration
}

type histogram struct {
	counts [len(Bounds) + 1]atomic.Uint64
	sum    atomic.Int64
}

func (h *histogram) observe(d time.Duration) {
	i, _ := slices.BinarySearch(Bounds[:], d)
	h.counts[i].Add(1)
	h.sum.Add(int64(max(d, 0)))
}

func (h *histogram) read() Histogram {
	out := Histogram{Sum: time.Duration(h.sum.Load())}
	load(out.Counts[:], h.counts[:])
	return out
}

func load(to []uint64, from []atomic.Uint64) {
	for i := range from {
		to[i] = from[i].Load()
	}
}

// tally counts one operation in one class.
type tally struct {
	events  [eventCount]atomic.Uint64
	refused [len(Reasons)]atomic.Uint64
	latency histogram
}

func (t *tally) count(e Event) { t.events[e].Add(1) }

func (t *tally) refuse(r Reason) { t.refused[slices.Index(Reasons[:], r)].Add(1) }

func (t *tally) finish(useful bool, took time.Duration) {
	if !useful {
		t.count(Failed)
		return
	}
	t.count(Completed)
	t.latency.observe(took)
}

// mostOperations bounds the metrics' labels. Further routes are counted as "other".
const mostOperations = 200

type operation struct {
	route string
	class Class
}

// tallies are read without a lock: adding an operation replaces the whole map.
type tallies struct {
	adding     sync.Mutex
	operations atomic.Pointer[map[operation]*tally]
	refusing   atomic.Int64 // time spent on refusing at once
	verdicts   [classCount]histogram
}

func (t *tallies) all() map[operation]*tally {
	if m := t.operations.Load(); m != nil {
		return *m
	}
	return nil
}

func (t *tallies) of(route string, class Class) *tally {
	if found := t.all()[operation{route, class}]; found != nil {
		return found
	}
	t.adding.Lock()
	defer t.adding.Unlock()
	key, known := operation{strings.ToValidUTF8(strings.Clone(route), "?"), class}, t.all()
	if known[key] == nil && len(known) >= mostOperations {
		key.route = "other"
	}
	if known[key] != nil {
		return known[key]
	}
	next := map[operation]*tally{key: new(tally)}
	maps.Copy(next, known)
	t.operations.Store(&next)
	return next[key]
}

// mean averages durations until it is drained.
type mean struct{ count, sum atomic.Int64 }

func (m *mean) add(d time.Duration) {
	m.sum.Add(int64(d))
	m.count.Add(1)
}

func (m *mean) drain() (count int64, average time.Duration) {
	if count = m.count.Swap(0); count == 0 {
		return 0, 0
	}
	return count, time.Duration(m.sum.Swap(0) / count)
}
