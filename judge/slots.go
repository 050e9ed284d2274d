package judge

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sys/unix"

	"gavel/judge/sandbox"
)

// slot is one core's worth of judging. The jury's programs have a box of their
// own, so that an interactor can run beside a submission and out of its reach.
type slot struct {
	author, jury *sandbox.Box
	core         []int // the one that its interactions run on
	lastUser     *work
}

// slots hands out idle slots. Turns see to it that one is idle when it is asked for.
type slots struct {
	count   int
	inOrder *semaphore.Weighted // for work that brings no Turns

	mu    sync.Mutex
	freed sync.Cond
	idle  []*slot
}

// newSlots makes count slots, or for 0 one for each physical core within a container's CPU quota.
func newSlots(s *sandbox.Sandbox, count int) *slots {
	cores := physicalCores()
	count = cmp.Or(count, min(len(cores), runtime.GOMAXPROCS(0)))
	pool := &slots{count: count, inOrder: semaphore.NewWeighted(int64(count))}
	pool.freed.L = &pool.mu
	for i := range count {
		pool.idle = append(pool.idle, &slot{author: s.NewBox(), jury: s.NewBox(), core: cores[(os.Getpid()+i)%len(cores)]})
	}
	return pool
}

// get prefers a slot that still holds this work's program, and then the last
// one used, so that a quiet judge starts few slot processes.
func (p *slots) get(w *work) *slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) == 0 {
		p.freed.Wait()
	}
	i := slices.IndexFunc(p.idle, func(s *slot) bool { return s.lastUser == w })
	if i < 0 {
		i = len(p.idle) - 1
	}
	s := p.idle[i]
	p.idle, s.lastUser = slices.Delete(p.idle, i, i+1), w
	return s
}

func (p *slots) put(s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, s)
	p.freed.Broadcast()
}

// start readies the first slots side by side, and shows that this machine can run a program.
func (p *slots) start() error {
	const atOnce = 2 // The others start when first needed.
	var starts errgroup.Group
	for _, s := range p.idle[max(p.count-atOnce, 0):] {
		starts.Go(func() error {
			usage, err := s.author.Run(context.Background(), &sandbox.Command{Args: []string{"/bin/true"}, Limits: juryLimits})
			if err == nil && !usage.Succeeded() {
				err = fmt.Errorf("a test program failed in the sandbox: %s %s", usage.Ending(), usage.Stderr)
			}
			return err
		})
	}
	return starts.Wait()
}

func (p *slots) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) < p.count {
		p.freed.Wait()
	}
	var closing sync.WaitGroup
	for _, s := range p.idle {
		closing.Go(s.author.Close)
		closing.Go(s.jury.Close)
	}
	closing.Wait()
}

// physicalCores lists the cores that we may use, each as its threads, which
// would slow each other's programs down.
func physicalCores() (cores [][]int) {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return make([][]int, runtime.NumCPU())
	}
	places := map[string]int{}
	for cpu, left := 0, allowed.Count(); left > 0; cpu++ {
		if !allowed.IsSet(cpu) {
			continue
		}
		siblings, _ := os.ReadFile(fmt.Sprintf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu))
		if place, seen := places[string(siblings)]; seen && len(siblings) > 0 {
			cores[place] = append(cores[place], cpu)
		} else {
			places[string(siblings)], cores = len(cores), append(cores, []int{cpu})
		}
		left--
	}
	return cores
}

// inOrder is the Turns of work that brings none: first come, first served.
type inOrder struct {
	slots *semaphore.Weighted
	held  bool
}

func (t *inOrder) Take(ctx context.Context, _ int64) error {
	if t.held {
		return ctx.Err()
	}
	err := t.slots.Acquire(ctx, 1)
	t.held = err == nil
	return err
}

func (t *inOrder) Release() {
	if t.held {
		t.slots.Release(1)
	}
	t.held = false
}

func (t *inOrder) Borrow(int64) (func(), bool) {
	return func() { t.slots.Release(1) }, t.slots.TryAcquire(1)
}

func (t *inOrder) Charge(time.Duration) {}
