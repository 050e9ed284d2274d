package admit

import (
	"context"
	"maps"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/buntdb"
)

const (
	// viewBytes bounds the cache. When it is full, views are computed and not kept.
	viewBytes    = 32 << 20
	viewOverhead = 200
	// One in canaryOdds of normal reads tries the cache, so that it is known to work.
	canaryOdds = 100
)

// ViewKey identifies a computed view, such as a list or the standings.
type ViewKey struct {
	// Name is the view with its parameters.
	Name string
	// Audience is all that decides what the caller may see: a role, or the user.
	// An entry is served only to the audience that it was computed for.
	Audience string
	// Topic is what the view is computed from; see Gate.Changed.
	Topic string
	// Fresh demands a view computed now, or a refusal.
	Fresh bool
}

// Viewed is a view and its age.
type Viewed struct {
	Body   []byte
	Cached bool
	AsOf   time.Time
	Age    time.Duration
}

// View computes a view within the Views bulkhead or, under pressure, serves a
// recent copy. A copy is never past the maximum age, older than the caller's own
// last write, or from before ForgetViews.
func (g *Gate) View(ctx context.Context, key ViewKey, compute func() ([]byte, error)) (Viewed, error) {
	t := g.ticket(ctx)
	pressed := t.enforced && g.condition.Load().state != Normal
	if pressed || rand.N(canaryOdds) == 0 {
		if v, ok := g.cachedView(t, key, pressed); ok {
			g.pools[Views].spared(t.request.Class)
			return v, nil
		}
	}
	asked := g.now()
	release, err := g.Hold(ctx, Views, 1)
	if err != nil {
		// A full bulkhead is pressure too, whatever the state.
		if v, ok := g.cachedView(t, key, true); ok {
			return v, nil
		}
		return Viewed{}, err
	}
	defer release()
	// Someone ahead in the queue may have computed this very view.
	if pressed || g.now()-asked > t.config.shares[Interactive].Wait/4 {
		if v, ok := g.cachedView(t, key, pressed); ok {
			return v, nil
		}
	}
	stamp := g.StampView()
	body, err := compute()
	if err != nil {
		return Viewed{}, err
	}
	g.views.put(key, stamp.version, g.steady(stamp.Time), body, t.config.ViewMaxAge)
	return Viewed{Body: body, AsOf: stamp.Time}, nil
}

// ViewStamp places a view among the writes.
type ViewStamp struct {
	Time    time.Time
	version uint64
}

// StampView comes before a view is computed, so that a change made meanwhile counts as later.
func (g *Gate) StampView() ViewStamp { return ViewStamp{g.clock(), g.views.version.Add(1)} }

// MayServe applies View's rules for a copy under pressure to a view that is kept elsewhere.
func (g *Gate) MayServe(stamp ViewStamp, user string) bool {
	c := g.config.Load()
	return g.condition.Load().state != Normal && c.enforces(user) &&
		c.youngEnough(g.clock().Sub(stamp.Time)) && g.views.isNewer(stamp.version, "", user)
}

// youngEnough leaves a tenth of the maximum age for making and sending the reply.
func (c *config) youngEnough(age time.Duration) bool { return age < c.ViewMaxAge-c.ViewMaxAge/10 }

func (g *Gate) cachedView(t *Ticket, key ViewKey, mayBeStale bool) (Viewed, bool) {
	// Without a topic there is no telling whether a copy is current.
	if key.Fresh || !mayBeStale && key.Topic == "" {
		return Viewed{}, false
	}
	entry, ok := get(g.views.db, key.text())
	if !ok {
		return Viewed{}, false
	}
	topic := key.Topic
	if mayBeStale {
		topic = ""
	}
	now := g.clock()
	age := g.steady(now) - time.Duration(unpack(entry, 1))
	if !g.config.Load().youngEnough(age) || !g.views.isNewer(unpack(entry, 0), topic, t.request.User) {
		return Viewed{}, false
	}
	if mayBeStale {
		t.tally.count(Degraded)
	}
	return Viewed{Body: []byte(entry[16:]), Cached: true, AsOf: now.Add(-age), Age: age}, true
}

// Changed records a write to a topic. Call it after the commit and before the
// reply. user, who may be empty, will see no view from before it.
func (g *Gate) Changed(topic, user string) {
	v := g.views
	v.mu.Lock()
	defer v.mu.Unlock()
	m := mark{v.version.Add(1), g.now()}
	v.marks[fold(topicMark, topic)] = m
	v.marks[fold(userMark, user)] = m
}

// ForgetViews withdraws every cached view, including those being computed. Call
// it after hiding or freezing something, or changing who may see it.
func (g *Gate) ForgetViews() {
	v := g.views
	v.mu.Lock()
	defer v.mu.Unlock()
	v.forgotten = v.version.Add(1)
}

func (k ViewKey) text() string { return pack(uint64(len(k.Audience))) + k.Audience + k.Name }

// viewCache orders views and writes by one counter, which unlike a clock has no ties.
type viewCache struct {
	db      *buntdb.DB
	version atomic.Uint64
	size    atomic.Int64

	mu        sync.RWMutex
	marks     map[uint64]mark // the last write to each topic, and by each user
	forgotten uint64
}

type mark struct {
	version uint64
	at      time.Duration
}

const topicMark, userMark = 1, 2

func newViewCache(db *buntdb.DB) *viewCache { return &viewCache{db: db, marks: map[uint64]mark{}} }

// isNewer says whether a version came after the last write to the topic and by
// the user. Either may be empty, to leave it out.
func (v *viewCache) isNewer(version uint64, topic, user string) bool {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return version > v.forgotten &&
		(topic == "" || version > v.marks[fold(topicMark, topic)].version) &&
		(user == "" || version > v.marks[fold(userMark, user)].version)
}

func (v *viewCache) put(key ViewKey, version uint64, at time.Duration, body []byte, maxAge time.Duration) {
	name, entry := key.text(), pack(version, uint64(at))+string(body)
	// A view that cannot be kept is simply computed again.
	_ = v.db.Update(func(tx *buntdb.Tx) error {
		growth := entrySize(name, entry)
		if old, err := tx.Get(name); err == nil {
			if unpack(old, 0) > version {
				return nil
			}
			growth -= entrySize(name, old)
		}
		if v.size.Load()+growth > viewBytes {
			return nil
		}
		v.size.Add(growth)
		_, _, err := tx.Set(name, entry, &buntdb.SetOptions{Expires: true, TTL: maxAge})
		return err
	})
}

func entrySize(name, entry string) int64 { return int64(len(name) + len(entry) + viewOverhead) }

// sweep counts what is left after expiry, and drops the marks that are older than
// any view that could be served.
func (v *viewCache) sweep(now, maxAge time.Duration) {
	_ = v.db.View(func(tx *buntdb.Tx) error { // fails only once closed
		var size int64
		defer func() { v.size.Store(size) }()
		return tx.Ascend("", func(name, entry string) bool {
			size += entrySize(name, entry)
			return true
		})
	})
	v.mu.Lock()
	defer v.mu.Unlock()
	maps.DeleteFunc(v.marks, func(_ uint64, m mark) bool { return now-m.at > maxAge })
}
