package remote

import (
	"cmp"
	"slices"
	"time"
)

// Deadly work is reported for this long, and only the latest few.
const (
	deadlyFor  = time.Hour
	mostDeadly = 20
)

// Status is the cluster as the operator sees it.
type Status struct {
	// Nodes has home first, and then the others by name.
	Nodes []Node `json:"nodes"`
	Counts
	// Deadly lists the last hour's submissions that became JE because nodes died on them.
	Deadly []Deadly `json:"deadly"`
}

// Counts say what has become of the work that went to other nodes, since home started.
type Counts struct {
	Judged uint64 `json:"judged"`
	// Reclaimed work was taken back, to be judged elsewhere.
	Reclaimed uint64 `json:"reclaimed"`
	// Late results were ignored, and Adopted ones had been kept while home was down.
	Late    uint64 `json:"late"`
	Adopted uint64 `json:"adopted"`
}

// Deadly names a submission on which nodes kept dying.
type Deadly struct {
	Submission uint64    `json:"submission"`
	Time       time.Time `json:"time"`
}

// Node is one machine of the cluster.
type Node struct {
	Name    string `json:"name"`
	Home    bool   `json:"home"`
	State   State  `json:"state"`
	Version string `json:"version"`
	// Of its Slots, it is given work for Share, and Busy have some.
	Slots int `json:"slots"`
	Share int `json:"share"`
	Busy  int `json:"busy"`
	// Judged counts a joined node's results.
	Judged     uint64               `json:"judged"`
	Toolchains map[string]Toolchain `json:"toolchains"`
	// Slowness is the node's time for a fixed piece of work, where home's is 1.
	Slowness float64 `json:"slowness"`
	// Flags say why it might judge differently from home.
	Flags []string `json:"flags"`
	// WarmUpSeconds passed from its start until it was ready, and RampSeconds from then until it had its full share.
	WarmUpSeconds float64 `json:"warm_up_seconds"`
	RampSeconds   float64 `json:"ramp_seconds"`
	// LastFailure is why work was last taken back from it.
	LastFailure string `json:"last_failure,omitempty"`
}

// Status reads the cluster.
func (h *Hub) Status() Status {
	busy := h.gate.Stats().SlotsBusy
	h.mu.Lock()
	defer h.mu.Unlock()
	h.deadly = slices.DeleteFunc(h.deadly, func(d Deadly) bool { return time.Since(d.Time) > deadlyFor })
	s := Status{Counts: h.counts, Deadly: append([]Deadly{}, h.deadly...)}
	for _, n := range h.nodes {
		row := h.describeLocked(n.Machine)
		row.State, row.Share, row.Busy, row.Judged = h.stateLocked(n), n.share, n.busy+n.strays, n.judged
		row.WarmUpSeconds, row.RampSeconds, row.LastFailure = n.WarmUp.Seconds(), n.rampUp.Seconds(), n.lastFailure
		s.Nodes = append(s.Nodes, row)
	}
	slices.SortFunc(s.Nodes, func(a, b Node) int { return cmp.Compare(a.Name, b.Name) })
	home := h.describeLocked(h.home)
	home.Home, home.State, home.Share, home.Busy = true, Ready, home.Slots, busy
	if h.home.Slots == 0 {
		home.State = Warming
	}
	s.Nodes = slices.Insert(s.Nodes, 0, home)
	return s
}

func (h *Hub) describeLocked(m Machine) Node {
	if m.Toolchains == nil {
		m.Toolchains = map[string]Toolchain{}
	}
	return Node{Name: m.Name, Version: m.Version, Slots: m.Slots, Toolchains: m.Toolchains, Slowness: m.slowness(h.home), Flags: m.flags(h.home)}
}

func (h *Hub) noteDeadlyLocked(submission uint64) {
	h.deadly = append(h.deadly[max(0, len(h.deadly)+1-mostDeadly):], Deadly{submission, time.Now()})
}
