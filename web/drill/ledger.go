package drill

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"gavel/store"
)

// ledger is the drill's own record of what it submitted, to hold against the server's.
type ledger struct {
	mu sync.Mutex
	// first is the first serial. It differs from run to run, or the compile cache would know the sources.
	first   int
	entries []entry
	// receipts are in the order in which they came.
	receipts []receipt
}

type entry struct {
	tenant  *tenant
	program program
}

type receipt struct {
	serial int
	id     uint64
	at     time.Time
}

func newLedger() *ledger { return &ledger{first: int(time.Now().UnixMicro())} }

func (l *ledger) enter(t *tenant, p program) (serial int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, entry{t, p})
	return l.first + len(l.entries) - 1
}

func (l *ledger) acknowledge(serial int, id uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.receipts = append(l.receipts, receipt{serial, id, time.Now()})
}

// firstAfter is when a submission newer than id was first acknowledged, or zero.
func (l *ledger) firstAfter(id uint64) time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.receipts, func(r receipt) bool { return r.id > id }); i >= 0 {
		return l.receipts[i].at
	}
	return time.Time{}
}

// audit is how a server's store compares with the ledger.
type audit struct {
	acknowledged, lost, twice, unjudged int
	// Of the verdicts, tight were for 70% of the limit, and changed differ from the idle machine's.
	verdicts, tight, changed int
	// slowestTight is the most CPU time that a tight program took.
	slowestTight time.Duration
	spans        map[*tenant][]span
}

// span is a submission's time from its acknowledgement, when it is in the queue, to its result.
type span struct{ from, to time.Time }

// stored is a submission as the store has it, with the serial in its source.
type stored struct {
	store.Submission
	serial int
}

// stopAndRead stops the server, and reads every submission in its data folder.
func (s *stage) stopAndRead() (all []stored, err error) {
	s.sender.Close()
	s.server.Stop()
	st, err := store.Open(s.server.Data())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, st.Close()) }()
	if err := st.EachSubmission(store.Filter{}, func(sub store.Submission) { all = append(all, stored{Submission: sub}) }); err != nil {
		return nil, err
	}
	for i := range all {
		source, err := st.Source(all[i].ID)
		if err != nil {
			return nil, err
		}
		for _, f := range source.Files {
			_, _ = fmt.Sscanf(string(f.Data), serialFormat, &all[i].serial) // without one it is none of the ledger's
		}
	}
	return all, nil
}

// check adds a server's submissions to the audit.
func (a *audit) check(l *ledger, all []stored) {
	if a.spans == nil {
		a.spans = map[*tenant][]span{}
	}
	ids, queued := map[int][]uint64{}, map[uint64]time.Time{}
	for _, r := range slices.Backward(l.receipts) {
		queued[r.id] = r.at
	}
	for _, sub := range all {
		at := sub.serial - l.first
		if at < 0 || at >= len(l.entries) {
			continue
		}
		if ids[sub.serial] = append(ids[sub.serial], sub.ID); len(ids[sub.serial]) > 1 {
			a.twice++
		}
		e, outcome := l.entries[at], sub.Outcome
		if outcome == nil {
			a.unjudged++
			continue
		}
		if a.verdicts++; outcome.Verdict != e.program.idle {
			a.changed++
		}
		if e.program.tight {
			a.tight, a.slowestTight = a.tight+1, max(a.slowestTight, time.Duration(outcome.TimeMS)*millisecond)
		}
		a.spans[e.tenant] = append(a.spans[e.tenant], span{cmp.Or(queued[sub.ID], sub.Time), outcome.Time})
	}
	seen := map[uint64]int{}
	for _, r := range l.receipts {
		if seen[r.id] == r.serial {
			continue
		}
		seen[r.id] = r.serial
		if a.acknowledged++; !slices.Contains(ids[r.serial], r.id) {
			a.lost++
		}
	}
}
