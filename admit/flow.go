package admit

import (
	"container/heap"
	"container/list"
	"time"
)

// Slots are shared down a tree of flows: a class, its tenants, their users. Each
// flow has used some slot time, and among siblings the one that has used least
// goes next. A newcomer starts at its parent's level, which is what each sibling
// would have used had the time been shared perfectly, so idling earns no credit.
//
// That alone would slice a quiet user's submission between the turns of every
// flooder. So a flow with few jobs is billed late: it keeps its place until its
// job ends, unless another such flow is waiting or the job is very long.
const (
	// fewJobs is the most that a flow can have and still be quiet.
	fewJobs = 3
	// quantum is how long, after its first turn, a quiet flow keeps another waiting.
	quantum = 250 * time.Millisecond
	// mostUnbilled is how long a quiet flow keeps flooders waiting.
	mostUnbilled = 10 * time.Second
	// mostDrift bounds how far the level and a waiting flow can part, so that a
	// share that went unused cannot be claimed all at once later.
	mostDrift = time.Second
	// depths is how many rounds ahead positions are counted exactly.
	depths = 64
)

// A flow waits in up to two ways, since new jobs can be held back while those
// that have begun must go on.
const (
	toResume = iota
	toStart
)

type flow struct {
	name   string
	parent *flow

	jobs  int // queued or running, here or below
	turns int // running now
	used  time.Duration
	// unbilled is time used but not yet counted, and stint the part after the first turn.
	unbilled, stint time.Duration
	lastTurn        time.Duration // the guess at what a running turn will cost
	order           uint64        // breaks ties: first come, first served
	index           [2]int        // in the parent's heaps, from 1; 0 if absent
	waitsQuietly    bool

	*group // of a class or a tenant
	*owner // of a user
}

// group is the part of a flow that has children.
type group struct {
	children     map[string]*flow
	waiting      [2]flowHeap
	level        time.Duration
	quietWaiting int
	arrivals     uint64
	// recent is the time that a tenant has been billed lately, to measure fairness.
	recent time.Duration
	// cpu is what its programs and compilers have used.
	cpu time.Duration
	// atLeast[n] is the number of children with at least n+1 jobs.
	atLeast [depths]int
}

// owner is the part of a flow that has jobs.
type owner struct {
	role    string
	ready   []*Job // begun, and waiting for a turn
	backlog []*Job // not begun, oldest first
	held    bool   // by a rule at the consumer
	jobCost time.Duration
	// since is when this user last had a turn or began to wait.
	since  time.Duration
	inLine *list.Element
}

func newGroup() *group {
	return &group{children: map[string]*flow{}, waiting: [2]flowHeap{{way: toResume}, {way: toStart}}}
}

// child finds or makes a tenant of a class, or a user of a tenant.
func (f *flow) child(name string) *flow {
	c := f.children[name]
	if c == nil {
		c = &flow{name: name, parent: f}
		if f.parent == nil {
			c.group = newGroup()
		} else {
			c.owner = new(owner)
		}
		f.children[name] = c
	}
	return c
}

func (f *flow) quiet() bool { return f.jobs <= fewJobs }

// rank orders siblings. A flooder's running turns and its next one count at their
// guessed cost. So it does not get every slot that is free at the same moment, and
// a quiet newcomer does not sit through a round of flooders.
func (f *flow) rank() time.Duration {
	if f.quiet() {
		return f.used
	}
	return f.used + time.Duration(f.turns)*max(f.lastTurn, time.Millisecond) + max(f.lastTurn, firstJobCost)
}

func (f *flow) before(other *flow) bool {
	if a, b := f.rank(), other.rank(); a != b {
		return a < b
	}
	return f.order < other.order
}

func (f *flow) waits(way int) bool {
	switch {
	case f.group != nil:
		return len(f.waiting[way].flows) > 0
	case way == toResume:
		return len(f.ready) > 0
	default:
		return len(f.backlog) > 0 && !f.held
	}
}

// next is the user whose turn it is, or nil. Without mayStart, only begun jobs count.
func (f *flow) next(mayStart bool) *flow {
	for f != nil && f.group != nil {
		best := f.waiting[toResume].first()
		if other := f.waiting[toStart].first(); mayStart && other != nil && (best == nil || other.before(best)) {
			best = other
		}
		f = best
	}
	return f
}

// refresh puts a changed user, and the flows above it, in their places.
func (f *flow) refresh() {
	for ; f.parent != nil; f = f.parent {
		for way := range f.index {
			h, at := &f.parent.waiting[way], f.index[way]-1
			switch waits := f.waits(way); {
			case waits && at < 0:
				heap.Push(h, f)
			case waits:
				heap.Fix(h, at)
			case at >= 0:
				heap.Remove(h, at)
			}
		}
		if quietly := f.quiet() && f.index != [2]int{}; quietly != f.waitsQuietly {
			f.waitsQuietly = quietly
			if quietly {
				f.parent.quietWaiting++
			} else {
				f.parent.quietWaiting--
			}
		}
	}
}

func (f *flow) addJob() {
	for ; f.parent != nil; f = f.parent {
		if f.jobs == 0 {
			f.used = max(f.used, f.parent.level)
			f.settle()
		}
		if f.jobs < depths {
			f.parent.atLeast[f.jobs]++
		}
		if f.jobs++; f.jobs == fewJobs+1 {
			f.settle()
		}
	}
	f.jobs++
}

func (f *flow) removeJob() {
	for ; f != nil; f = f.parent {
		if f.jobs--; f.parent != nil {
			f.settle()
			if f.jobs < depths {
				f.parent.atLeast[f.jobs]--
			}
		}
		if f.jobs == 0 && f.group != nil {
			// Nobody is left whom the children's use would be owed to.
			f.children = map[string]*flow{}
		}
	}
}

func (f *flow) beginTurn() {
	for ; f.parent != nil; f = f.parent {
		f.turns++
		f.parent.level = max(f.parent.level, f.used-mostDrift)
	}
	f.turns++
}

// endTurn bills a user and its tenant. The class is billed by the scheduler.
func (f *flow) endTurn(cost time.Duration) {
	for ; f.parent != nil; f = f.parent {
		p := f.parent
		f.turns--
		f.lastTurn = cost
		if f.unbilled > 0 {
			f.stint += cost
		}
		f.unbilled += cost
		othersQuiet := p.quietWaiting > 1 || p.quietWaiting == 1 && !f.waitsQuietly
		if !f.quiet() || f.unbilled > mostUnbilled || othersQuiet && f.stint > quantum {
			f.settle()
		}
		// Flooders are owed nothing for a lone quiet flow's time, or the next one would
		// wait while they caught up. When quiet flows queue, everyone shares alike.
		if !f.quiet() || othersQuiet {
			p.level += cost / time.Duration(p.atLeast[0])
		}
	}
	f.turns--
	f.lastTurn = cost
}

// settle counts the unbilled time, and sends the flow behind its equals.
func (f *flow) settle() {
	f.used = max(f.used+f.unbilled, f.parent.level-mostDrift)
	f.unbilled, f.stint = 0, 0
	f.parent.arrivals++
	f.order = f.parent.arrivals
}

// served counts the children's jobs that start within so many rounds, each child
// starting one in every round. A quiet child's first job goes ahead of all flooders.
func (f *flow) served(rounds int, child *flow) int {
	if rounds == 1 && (child == nil || child.quiet()) {
		return f.atLeast[0] - f.atLeast[fewJobs]
	}
	n := 0
	for _, children := range f.atLeast[:min(rounds, depths)] {
		n += children
	}
	return min(f.jobs, n+max(0, rounds-depths)*f.atLeast[depths-1])
}

// forgetIdle drops the flows that have no jobs and owe nothing, and ages recent use.
func (f *flow) forgetIdle() {
	for name, c := range f.children {
		if c.jobs == 0 && c.used <= f.level {
			delete(f.children, name)
		} else if c.group != nil {
			c.recent -= c.recent / 16
			c.forgetIdle()
		}
	}
}
