package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"

	"gavel/judge/queue"
)

const (
	reportPath  = "/report"
	claimPath   = "/claim"
	filePath    = "/file"
	outcomePath = "/outcome"
	// largestMessage is far above a result with the most tests that a problem may have.
	largestMessage = 256 << 20
)

// Handler answers Workers. It trusts them, so serve it only to nodes that have proved themselves.
func (h *Hub) Handler() http.Handler {
	mux := http.NewServeMux()
	handle(mux, reportPath, func(w http.ResponseWriter, _ *http.Request, r report) {
		_ = json.NewEncoder(w).Encode(h.hear(r)) // the node sees that it broke off
	})
	handle(mux, claimPath, h.serveClaim)
	handle(mux, filePath, h.serveFile)
	handle(mux, outcomePath, func(_ http.ResponseWriter, _ *http.Request, o outcome) { h.receive(o) })
	return mux
}

func handle[T any](mux *http.ServeMux, path string, serve func(http.ResponseWriter, *http.Request, T)) {
	mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		var message T
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, largestMessage)).Decode(&message); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		serve(w, r, message)
	})
}

// loanFor finds the loan behind a claim, if it is that node's.
func (h *Hub) loanFor(c claim, claimed bool) *loan {
	h.mu.Lock()
	defer h.mu.Unlock()
	l := h.loans[c.Ticket]
	if l == nil || l.node.Node != c.Node || l.claimed != claimed {
		return nil
	}
	l.claimed = true
	return l
}

func (h *Hub) serveClaim(w http.ResponseWriter, _ *http.Request, c claim) {
	if l := h.loanFor(c, false); l != nil {
		_, _ = w.Write(l.work.encode()) // the node sees that it broke off
	} else {
		w.WriteHeader(http.StatusGone)
	}
}

// serveFile gives a node the files of the work that it holds, and no others.
func (h *Hub) serveFile(w http.ResponseWriter, r *http.Request, c claim) {
	if l := h.loanFor(c, true); l != nil && l.paths()[c.Hash] != "" {
		http.ServeFile(w, r, l.paths()[c.Hash])
	} else {
		w.WriteHeader(http.StatusGone)
	}
}

func (h *Hub) receive(o outcome) {
	answers := func(l queue.Lease) bool { return bytes.Equal(digest(workOf(l).encode()), o.Digest) }
	adopted := !h.issued(o.Ticket) && o.Failure == "" && h.queue.Adopt(o.ID, o.Result, answers)
	h.mu.Lock()
	defer h.mu.Unlock()
	switch l := h.loans[o.Ticket]; {
	case adopted:
		h.counts.Adopted++
	case l == nil:
		h.counts.Late++
	case o.Failure != "":
		h.endLocked(l, ending{o, errors.New(o.Failure)})
	default:
		h.endLocked(l, ending{outcome: o})
	}
}
