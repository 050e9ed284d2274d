package admit

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/buntdb"
)

// Options connect a Gate to its surroundings. Only Host and Slots are required.
type Options struct {
	Host Host
	// Slots is the number of turns that may run at once.
	Slots int
	// Buckets keeps the in-memory buckets across restarts.
	Buckets BucketStore
	// Shared holds the quotas of a cluster.
	Shared Shared
	// Now replaces time.Now.
	Now func() time.Time
}

// Gate is the whole of admission for one server. It is safe for concurrent use.
type Gate struct {
	host    Host
	machine Machine
	clock   func() time.Time
	// epoch is the time at which the steady clock read origin.
	epoch  time.Time
	origin time.Duration

	config    atomic.Pointer[config]
	condition atomic.Pointer[condition]
	behind    atomic.Pointer[Strain]
	quotas    quotas
	ledger    ledger
	pools     [resourceCount]*pool
	scheduler *Scheduler
	views     *viewCache
	tallies   tallies
	limited   limited
	commits   mean
	latency   mean
	lag       lagMeter

	mu       sync.Mutex
	fromFile Settings // as last loaded
	current  Settings // with the operator's switches on top
	governor governor
	adaptive adaptiveLimit
	sensor   sensor
	faults   map[string]string

	// looking is held while a sign-in takes a token and puts it back, or many at once would empty the bucket.
	looking sync.Mutex
}

// New makes a Gate and restores its buckets. Call Run to drive it.
func New(s Settings, o Options) (*Gate, error) {
	g := &Gate{host: o.Host, machine: o.Host.Machine(), clock: o.Now, fromFile: s, current: s, faults: map[string]string{}}
	c, err := s.compile(g.machine)
	if err != nil {
		return nil, err
	}
	g.config.Store(c)
	g.condition.Store(&condition{state: Normal, open: 1})
	if g.clock == nil {
		g.clock = time.Now
	}
	g.epoch = g.clock()
	g.ledger = ledger{store: o.Buckets, buckets: newBuckets()}
	if g.origin, err = g.ledger.load(g.stamp()); err != nil {
		return nil, err
	}
	g.sensor.last = g.origin

	denied, deniedErr := buntdb.Open(":memory:")
	views, viewsErr := buntdb.Open(":memory:")
	if err := errors.Join(deniedErr, viewsErr); err != nil {
		return nil, fmt.Errorf("open caches: %w", err)
	}
	g.quotas = quotas{backend: g.ledger.buckets, shared: o.Shared, denied: &denyCache{db: denied}}
	g.views = newViewCache(views)
	for r := range g.pools {
		g.pools[r] = newPool(Resource(r), g.now)
	}
	g.scheduler = newScheduler(g, max(1, o.Slots))
	g.applyLocked()
	return g, nil
}

// Close frees the caches. Call it after Run has returned.
func (g *Gate) Close() error { return errors.Join(g.quotas.denied.db.Close(), g.views.db.Close()) }

// now reads the steady clock, which goes on across restarts. It cannot be set,
// since the difference of two readings of time.Now is monotonic.
func (g *Gate) now() time.Duration { return g.steady(g.clock()) }

func (g *Gate) steady(t time.Time) time.Duration { return g.origin + min(t.Sub(g.epoch), 1<<61) }

func (g *Gate) stamp() stamp {
	now := g.clock()
	return stamp{Steady: g.steady(now), Wall: now.Round(0), Boot: g.host.Boot()}
}

// Scheduler hands out this Gate's judge slots.
func (g *Gate) Scheduler() *Scheduler { return g.scheduler }

// Settings gives the settings in force, with defaults filled in.
func (g *Gate) Settings() Settings { return g.config.Load().Settings }

// Reload puts new settings in force, or on an error keeps the old ones. What an
// operator has switched stays so, unless s changes that very setting.
func (g *Gate) Reload(s Settings) error {
	return g.change(func(next *Settings) {
		switched, before := *next, g.fromFile
		*next = s
		if s.Mode == before.Mode && s.Percent == before.Percent {
			next.Mode, next.Percent = switched.Mode, switched.Percent
		}
		if s.Paused == before.Paused {
			next.Paused = switched.Paused
		}
		if s.Adaptive.On == before.Adaptive.On {
			next.Adaptive.On = switched.Adaptive.On
		}
	}, &s)
}

// SetMode switches the rollout mode until the next start. Only Partial reads percent.
func (g *Gate) SetMode(mode Mode, percent int) error {
	return g.change(func(s *Settings) { s.Mode, s.Percent = mode, percent }, nil)
}

// SetAdaptive switches the adaptive limit. Off, the static limit holds at once.
func (g *Gate) SetAdaptive(on bool) {
	_ = g.change(func(s *Settings) { s.Adaptive.On = on }, nil) // either value is valid
}

// SetPaused stops or resumes the starting of queued submissions. Those that have
// started run to their end, and custom runs and imports carry on.
func (g *Gate) SetPaused(paused bool) {
	_ = g.change(func(s *Settings) { s.Paused = paused }, nil) // either value is valid
}

func (g *Gate) change(edit func(*Settings), fromFile *Settings) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	next := g.current
	edit(&next)
	c, err := next.compile(g.machine)
	if err != nil {
		return err
	}
	if fromFile != nil {
		g.fromFile = *fromFile
	}
	g.current = next
	if old := g.config.Swap(c); old.ViewMaxAge != c.ViewMaxAge {
		g.ForgetViews()
	}
	g.applyLocked()
	g.scheduler.reconsider()
	return nil
}

// headroomWhenObserving is how far past its limit a pool may grow for callers
// whom it is not enforced for. The pools left out guard memory directly.
var headroomWhenObserving = [resourceCount]int{Requests: 8, Writes: 8, Views: 64, Jobs: 4}

// applyLocked sizes the pools for the settings and the stage of admission.
func (g *Gate) applyLocked() {
	c := g.config.Load()
	if g.quotas.shared != nil {
		g.quotas.shared.Configure(c.Shared)
	}
	for r, static := range c.Limits.byResource() {
		limit := static
		if Resource(r) == Requests {
			limit = g.adaptive.value(c.Adaptive, static)
		}
		g.pools[r].resize(limit, static*max(1, headroomWhenObserving[r]), &c.shares, g.condition.Load().open)
	}
}

// Degraded says whether optional extras should be skipped.
func (g *Gate) Degraded() bool {
	return g.condition.Load().state != Normal && g.config.Load().Mode != Observe
}

// Committed reports how long one of the store's commits took.
func (g *Gate) Committed(took time.Duration) { g.commits.add(took) }

// SetFault tells the operator that something keeps failing; nil says that it has stopped.
func (g *Gate) SetFault(name string, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err == nil {
		delete(g.faults, name)
	} else {
		g.faults[name] = err.Error()
	}
}
