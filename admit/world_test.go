package admit

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// promise runs a check in a simulated world twice: it must hold behind a Gate,
// and fail behind a plain unbounded queue, which shows that it can fail.
func promise(t *testing.T, s Settings, slots int, check func(*world) error) {
	t.Helper()
	if s.Rules == nil {
		s.Rules = noQuotas()
	}
	if err := simulate(t, &s, slots, check); err != nil {
		t.Errorf("behind the gate: %v", err)
	}
	err := simulate(t, nil, slots, check)
	if err == nil {
		t.Error("the check also passes behind a plain queue")
	}
	t.Logf("behind a plain queue: %v", err)
}

func simulate(t *testing.T, s *Settings, slots int, check func(*world) error) (err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		w := &world{ctx: ctx, slots: make(chan struct{}, slots), workers: make(chan struct{}, workers), cpu: map[string]time.Duration{}}
		if s != nil {
			w.rig = startRig(t, *s, Options{Slots: slots})
			w.Scheduler().Consume(func(j *Job) { w.running.Go(func() { w.judge(j) }) })
		}
		err = check(w)
		if s != nil {
			w.Scheduler().Consume(nil)
		}
		stop()
		w.running.Wait()
	})
	return err
}

// workers is how many requests the simulated machine serves at once.
const workers = 8

// world is a server with judge slots and workers. Without a rig, both serve an
// unbounded queue in order of arrival.
type world struct {
	*rig
	ctx            context.Context
	running        sync.WaitGroup
	slots, workers chan struct{}

	mu                 sync.Mutex
	submissions        []*submission
	cpu                map[string]time.Duration // by class, tenant and user
	memory, peakMemory int64
	inside, peakInside int
}

// program is what a submission does: its turns, each using that much CPU time.
type program struct {
	turns  []time.Duration
	memory int64
	sleeps bool // holds the slot but uses no CPU
}

func turns(first time.Duration, n int, each time.Duration) program {
	return program{turns: append([]time.Duration{first}, slices.Repeat([]time.Duration{each}, n)...)}
}

type submission struct {
	Request
	program
	accepted, began, ended time.Time
	done                   chan struct{}
}

// latency waits for the verdict.
func (s *submission) latency() time.Duration {
	<-s.done
	return s.ended.Sub(s.accepted)
}

// submit gives nil if the submission is refused.
func (w *world) submit(r Request, p program) *submission {
	r.Kind = Submit
	s := &submission{Request: r, program: p, accepted: time.Now(), done: make(chan struct{})}
	if w.rig == nil {
		w.running.Go(func() {
			w.occupy(w.slots, func() { w.run(s, func() error { return w.ctx.Err() }, func(time.Duration) {}) })
		})
		synctest.Wait() // so that it is in line before the next one
		return s
	}
	ticket, refusal := w.Enter(w.ctx, r)
	if refusal != nil {
		return nil
	}
	defer ticket.Done(true)
	w.mu.Lock()
	id := uint64(len(w.submissions))
	w.submissions = append(w.submissions, s)
	w.mu.Unlock()
	w.Scheduler().Add(WithTicket(w.ctx, ticket), id, r.Class, r.Subject, s.accepted)
	return s
}

func (w *world) flood(n int, r Request, p program) {
	for range n {
		w.submit(r, p)
	}
}

func (w *world) judge(j *Job) {
	defer j.Close()
	w.mu.Lock()
	s := w.submissions[j.ID]
	w.mu.Unlock()
	w.run(s, func() error { return j.Take(w.ctx, s.memory) }, j.Charge)
}

func (w *world) run(s *submission, take func() error, charge func(time.Duration)) {
	defer close(s.done)
	for i, cost := range s.turns {
		if take() != nil {
			return
		}
		if i == 0 {
			s.began = time.Now()
		}
		w.locked(func() { w.memory += s.memory; w.peakMemory = max(w.peakMemory, w.memory) })
		time.Sleep(cost)
		w.locked(func() {
			w.memory -= s.memory
			for _, name := range []string{s.Class.String(), s.Tenant, s.User} {
				w.cpu[name] += cost
			}
		})
		if !s.sleeps {
			charge(cost)
		}
	}
	s.ended = time.Now()
}

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *world) occupy(places chan struct{}, do func()) {
	select {
	case places <- struct{}{}:
		do()
		<-places
	case <-w.ctx.Done():
	}
}

// shares lets time pass, and gives each name's part of the slot time that they used in it.
func (w *world) shares(d time.Duration, names ...string) []float64 {
	w.locked(func() { clear(w.cpu) })
	time.Sleep(d)
	w.mu.Lock()
	defer w.mu.Unlock()
	total, parts := time.Duration(1), make([]float64, len(names))
	for _, name := range names {
		total += w.cpu[name]
	}
	for i, name := range names {
		parts[i] = float64(w.cpu[name]) / float64(total)
	}
	return parts
}

// outcomes collects the ends of a stream of requests.
type outcomes struct {
	mu        sync.Mutex
	offered   int
	latencies []time.Duration
}

// offer sends requests at a steady rate, whether or not earlier ones have ended.
func (w *world) offer(perSecond int, lasting, cost time.Duration, request func(i int) Request) *outcomes {
	o := &outcomes{offered: perSecond * int(lasting/time.Second)}
	w.running.Go(func() {
		for i := 0; i < o.offered && w.ctx.Err() == nil; i++ {
			w.running.Go(func() {
				if took, ok := w.serve(request(i), cost); ok {
					o.mu.Lock()
					defer o.mu.Unlock()
					o.latencies = append(o.latencies, took)
				}
			})
			time.Sleep(time.Second / time.Duration(perSecond))
		}
	})
	return o
}

func (w *world) serve(r Request, cost time.Duration) (took time.Duration, ok bool) {
	began := time.Now()
	w.locked(func() { w.inside++; w.peakInside = max(w.peakInside, w.inside) })
	defer w.locked(func() { w.inside-- })
	if w.rig != nil {
		ticket, refusal := w.Enter(w.ctx, r)
		if refusal != nil {
			return 0, false
		}
		defer ticket.Done(true)
	}
	w.occupy(w.workers, func() { time.Sleep(cost); ok = true })
	return time.Since(began), ok
}

// within counts the requests that were served within the bound, and those served later.
func (o *outcomes) within(bound time.Duration) (inTime, late int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, took := range o.latencies {
		if took <= bound {
			inTime++
		}
	}
	return inTime, len(o.latencies) - inTime
}
