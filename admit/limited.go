package admit

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	mostLimited = 512
	limitedFor  = 5 * time.Minute
)

// Limited is one caller's recent refusals for one cause.
type Limited struct {
	// Who is a user's name or an address. For a sign-in it is whatever was typed.
	Who    string    `json:"who"`
	Reason Reason    `json:"reason"`
	Rule   string    `json:"rule"`
	Route  string    `json:"route"`
	Count  uint64    `json:"count"`
	Last   time.Time `json:"last"`
	// Enforced is false if the caller was let through, being only observed.
	Enforced bool `json:"enforced"`

	last time.Duration
}

// limited is the table of who is being refused. While it is full it takes no new
// rows, and the next sweep drops the half that was refused least.
type limited struct {
	mu   sync.Mutex
	rows map[uint64]*Limited
}

func (l *limited) note(now time.Duration, who *Subject, r *Refusal, enforced bool) {
	caller := who.caller()
	key := fold(fold(fold(0, caller), r.Rule), string(r.Reason))
	l.mu.Lock()
	defer l.mu.Unlock()
	row := l.rows[key]
	if row == nil {
		if len(l.rows) >= mostLimited {
			return
		}
		if l.rows == nil {
			l.rows = map[uint64]*Limited{}
		}
		row = &Limited{Who: strings.Clone(caller[:min(len(caller), longestPart)]), Reason: r.Reason, Rule: r.Rule}
		l.rows[key] = row
	}
	if row.Route != who.Route {
		row.Route = strings.Clone(who.Route)
	}
	row.Count++
	row.last, row.Enforced = now, enforced
}

func (l *limited) sweep(now time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.rows, func(_ uint64, row *Limited) bool { return now-row.last > limitedFor })
	if len(l.rows) >= mostLimited {
		for _, key := range l.rankedLocked()[mostLimited/2:] {
			delete(l.rows, key)
		}
	}
}

func (l *limited) rankedLocked() []uint64 {
	return slices.SortedFunc(maps.Keys(l.rows), func(a, b uint64) int {
		return cmp.Or(cmp.Compare(l.rows[b].Count, l.rows[a].Count), cmp.Compare(l.rows[a].Who, l.rows[b].Who))
	})
}

// Limited lists up to n of those who were refused in the last five minutes, most
// refused first.
func (g *Gate) Limited(n int) []Limited {
	l, now := &g.limited, g.clock()
	l.mu.Lock()
	defer l.mu.Unlock()
	keys := l.rankedLocked()
	rows := make([]Limited, min(n, len(keys)))
	for i := range rows {
		rows[i] = *l.rows[keys[i]]
		rows[i].Last = now.Add(rows[i].last - g.steady(now))
	}
	return rows
}
