package remote

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"gavel/admit"
	"gavel/admit/timing"
	"gavel/judge/queue"
)

const (
	// mostSilent is how many reviews pass without a report before a node is lost. They
	// are counted and not timed, so a home that was itself frozen loses nobody.
	mostSilent = 10
	// forgetAfter is how many reviews a lost node stays on the list.
	forgetAfter = int(time.Hour / beatEvery)
	// rest is how long a node gets no work after a failure.
	rest = time.Second
)

// Hub is the home node's side. It is safe for concurrent use.
type Hub struct {
	gate     *admit.Gate
	queue    *queue.Queue
	redis    redis.UniversalClient
	settings Settings
	log      *slog.Logger
	// epoch starts every ticket, and so tells those of an earlier process.
	epoch string

	mu        sync.Mutex // taken before the queue's and the scheduler's
	home      Machine
	redisDown bool
	nodes     map[string]*node
	loans     map[string]*loan // by ticket
	counts    Counts
	deadly    []Deadly
}

// node is what home knows of one run of a joined node.
type node struct {
	report
	outpost *admit.Outpost
	silent  int
	// strays are slots that are still busy with an earlier home's work.
	strays, share, busy int
	readySince          time.Time
	rampUp              time.Duration
	restUntil           time.Time
	judged              uint64
	lastFailure         string
}

// NewHub shares a queue's work, once Run knows the home machine. Call it before the queue runs.
func NewHub(gate *admit.Gate, q *queue.Queue, client redis.UniversalClient, settings Settings, log *slog.Logger) *Hub {
	h := &Hub{
		gate: gate, queue: q, redis: client, settings: settings, log: log, epoch: rand.Text()[:10],
		nodes: map[string]*node{}, loans: map[string]*loan{},
	}
	q.Share(h)
	return h
}

// Run watches the nodes and Redis until ctx ends. home is what nodes are compared with.
func (h *Hub) Run(ctx context.Context, home Machine) {
	h.locked(func() { h.home = home })
	var tasks sync.WaitGroup
	tasks.Go(func() { timing.Every(ctx, beatEvery, func() { h.locked(h.reviewLocked) }) })
	tasks.Go(func() {
		timing.Every(ctx, beatEvery, func() {
			ping, cancel := context.WithTimeout(ctx, redisPatience)
			defer cancel()
			err := h.redis.Ping(ping).Err()
			h.locked(func() { h.redisDown = err != nil })
		})
	})
	timing.Every(ctx, probeEvery, func() {
		home = home.retried()
		h.locked(func() { h.home = home })
	})
	tasks.Wait()
}

func (h *Hub) locked(do func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	do()
}

func (h *Hub) reviewLocked() {
	for id, n := range h.nodes {
		switch n.silent++; n.silent {
		case mostSilent:
			h.log.Warn("a node has fallen silent, so its work is taken back", "node", n.Machine.Name)
			n.State = Lost
			h.recallLocked(n, func(l *loan) error {
				if l.claimed {
					return errDied
				}
				return errUnclaimed
			})
		case forgetAfter:
			delete(h.nodes, id)
		}
		h.offerLocked(n)
	}
}

// hear takes in a node's report.
func (h *Hub) hear(r report) orders {
	o := orders{Strain: h.gate.Strain(), Policy: h.gate.Settings()}
	o.Policy.Webhook = "" // it may hold a secret, and is of no use there
	h.mu.Lock()
	defer h.mu.Unlock()
	n := h.nodes[r.Node]
	if n == nil {
		n = &node{outpost: h.gate.Scheduler().NewOutpost(r.Node)}
		h.nodes[r.Node] = n
	}
	if n.State != r.State {
		h.log.Info("a node's state has changed", "node", r.Machine.Name, "state", r.State)
	}
	n.report, n.silent, n.strays = r, 0, 0
	for ticket, p := range r.Held {
		switch l := h.loans[ticket]; {
		case l != nil:
			l.advance(p)
		case h.issued(ticket):
			o.Void = append(o.Void, ticket)
		case p.Judging:
			n.strays++
		}
	}
	h.offerLocked(n)
	h.recallLocked(n, func(l *loan) error { return l.check(r) })
	for id, other := range h.nodes {
		if other.State == Left || other.State == Lost && other.Machine.Name == r.Machine.Name {
			delete(h.nodes, id)
		}
	}
	return o
}

func (h *Hub) stateLocked(n *node) State {
	if n.State == Ready && h.redisDown {
		return CutOff
	}
	return n.State
}

// offerLocked tells the scheduler a node's share: one slot at first, and twice as many at each beat.
func (h *Hub) offerLocked(n *node) {
	now := time.Now()
	if h.stateLocked(n) != Ready || h.home.Slots == 0 {
		n.share, n.readySince = 0, time.Time{}
	} else {
		if n.readySince.IsZero() {
			n.readySince = now
		}
		ready := now.Sub(n.readySince)
		share := min(n.Machine.Slots, 1<<min(ready/beatEvery, 20))
		if n.share < n.Machine.Slots {
			n.rampUp = ready
		}
		n.share = share
	}
	// A node that has missed a few beats is probably dead, and new work would only wait for it.
	slots := max(0, n.share-n.strays)
	if now.Before(n.restUntil) || n.silent > mostSilent/3 {
		slots = 0
	}
	n.outpost.Offer(slots, n.Machine.accepts(h.home, h.settings.TrustFlagged))
}
