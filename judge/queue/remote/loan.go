package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"gavel/admit"
	"gavel/judge/queue"
	"gavel/judge/verdict"
)

const (
	claimPatience = 2 * time.Second
	// mostDeaths is how many nodes may die on one submission. It is low, since
	// the next to try might be home.
	mostDeaths = 2
)

var (
	errDied      = errors.New("the node died")
	errUnclaimed = errors.New("the node did not claim the work")
	errDropped   = errors.New("the node no longer holds the work")
)

// loan is a lease that is out with a node. The Hub's lock guards it.
type loan struct {
	node *node
	work *work
	// paths gives the work's files by their hashes.
	paths   func() map[string]string
	onTest  func(index int, t verdict.Test)
	claimed bool
	// missed counts the reports that have left it out since its claim.
	missed int
	ticket string
	ended  chan ending
}

type ending struct {
	outcome
	err error
}

// Judge fills queue.Remote.
func (h *Hub) Judge(ctx context.Context, job *admit.Job, lease queue.Lease, onTest func(verdict.Test)) (verdict.Result, error) {
	told := 0
	tellOnce := func(index int, t verdict.Test) {
		if index == told {
			told++
			onTest(t)
		}
	}
	for deaths := 1; ; deaths++ {
		end := h.lend(ctx, job.Outpost().Name, workOf(lease), tellOnce)
		job.Charge(end.CPU)
		if !errors.Is(end.err, errDied) {
			return end.Result, end.err
		}
		if deaths == mostDeaths {
			h.locked(func() { h.noteDeadlyLocked(lease.ID) })
			return verdict.Result{}, queue.ErrDeadly
		}
		if job.Move(ctx); job.Outpost() == nil {
			return verdict.Result{}, end.err
		}
	}
}

func (h *Hub) lend(ctx context.Context, nodeID string, w *work, onTest func(int, verdict.Test)) ending {
	l := &loan{work: w, paths: sync.OnceValue(w.paths), onTest: onTest, ticket: h.epoch + rand.Text(), ended: make(chan ending, 1)}
	h.locked(func() {
		if l.node = h.nodes[nodeID]; l.node != nil {
			h.loans[l.ticket] = l
			l.node.busy++
		}
	})
	if l.node == nil {
		return ending{err: errUnclaimed}
	}
	giveUp := func(cause error) {
		h.locked(func() {
			if !l.claimed || ctx.Err() != nil {
				h.endLocked(l, ending{err: cause})
			}
		})
	}
	defer context.AfterFunc(ctx, func() { giveUp(context.Canceled) })()
	defer time.AfterFunc(claimPatience, func() { giveUp(errUnclaimed) }).Stop()
	if err := (stream{h.redis, nodeID}).send(ctx, l.ticket); err != nil && ctx.Err() == nil {
		giveUp(fmt.Errorf("send a ticket: %w", err))
	}
	return <-l.ended
}

// endLocked ends a loan, unless something else has done so first.
func (h *Hub) endLocked(l *loan, end ending) {
	if h.loans[l.ticket] == nil {
		return
	}
	delete(h.loans, l.ticket)
	n := l.node
	n.busy--
	switch {
	case end.err == nil:
		n.judged++
		h.counts.Judged++
	case !errors.Is(end.err, context.Canceled):
		h.log.Warn("work is taken back from a node", "submission", l.work.ID, "node", n.Machine.Name, "error", end.err)
		h.counts.Reclaimed++
		n.lastFailure, n.restUntil = end.err.Error(), time.Now().Add(rest)
		h.offerLocked(n)
	}
	l.ended <- end
}

// recallLocked ends each of a node's loans for which there is a cause.
func (h *Hub) recallLocked(n *node, cause func(*loan) error) {
	for _, l := range h.loans {
		if l.node != n {
			continue
		}
		if err := cause(l); err != nil {
			h.endLocked(l, ending{err: err})
		}
	}
}

// check says why a report shows that the loan will get no result.
func (l *loan) check(r report) error {
	_, held := r.Held[l.ticket]
	if l.claimed && !held {
		l.missed++
	}
	switch {
	case !l.claimed && !held && r.State != Ready:
		return errUnclaimed
	case l.missed > 1 || r.State == Left: // one report may have set out before the claim
		return errDropped
	}
	return nil
}

func (l *loan) advance(p progress) {
	for i, t := range p.Tests {
		l.onTest(p.From+i, t)
	}
}

// issued reports whether a ticket is this process's own.
func (h *Hub) issued(ticket string) bool { return strings.HasPrefix(ticket, h.epoch) }

func (w *work) paths() map[string]string {
	paths := map[string]string{}
	for f := range w.Problem.Files() {
		paths[f.Hash] = f.Path
	}
	return paths
}
