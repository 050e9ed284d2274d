package drill

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/procfs"

	"gavel/admit"
	"gavel/web/drill/load"
	"gavel/web/drill/scratch"
)

const (
	tickEvery     = 250 * millisecond
	progressEvery = 5 * second
	healthRate    = 10
)

// stage is one scratch server, the load on it, and the record of both.
type stage struct {
	server   *scratch.Server
	sender   *load.Sender
	ledger   *ledger
	progress io.Writer
	slots    int
	// A rehearsal has neither of these.
	cast     *cast
	programs *programs

	mu      sync.Mutex
	counts  counts // since the last tick
	retries []call
	probes  probes
	record  record
	last    totals
}

// totals are the readings that a tick has the differences of.
type totals struct {
	at                 time.Time
	server             scratch.Reading
	generator, machine time.Duration
}

func openStage(ctx context.Context, o scratch.Options, progress io.Writer) (*stage, error) {
	server, err := scratch.Start(ctx, o)
	if err != nil {
		return nil, err
	}
	s := &stage{server: server, sender: load.NewSender(server.Address), ledger: newLedger(), progress: progress}
	// Setting up is not what is being tried.
	reading, err := server.Ask(scratch.Order{Admit: &admit.Settings{Mode: admit.Observe}})
	if s.slots = reading.Slots; err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *stage) close() error {
	s.sender.Close()
	return s.server.Close()
}

func (s *stage) configure(settings admit.Settings) error {
	_, err := s.server.Ask(scratch.Order{Admit: &settings})
	return err
}

// act is a stretch of even load.
type act struct {
	phase   phase
	length  time.Duration
	streams []load.Stream
	// order is given to the server as the act begins.
	order scratch.Order
	// until, if set, is shown each tick and ends the act early.
	until func(*tick) bool
}

// play runs the acts with no gap between them, waits for the last reply, and returns their record.
func (s *stage) play(ctx context.Context, acts ...act) (record, error) {
	first := len(s.record)
	var err error
	if s.last, err = s.totals(); err != nil {
		return nil, err
	}
	for i, a := range acts {
		if err := s.perform(ctx, a, i == len(acts)-1); err != nil {
			return nil, err
		}
	}
	return s.record[first:], nil
}

func (s *stage) perform(ctx context.Context, a act, last bool) (err error) {
	playing, stop := context.WithCancel(ctx)
	defer stop()
	var watcher sync.WaitGroup
	// The server is asked from here, since its answer must not hold up the load.
	watcher.Go(func() {
		defer stop()
		if _, err = s.server.Ask(a.order); err == nil {
			err = s.watch(playing, a)
		}
	})
	load.Play(playing, time.Now(), a.length, append(a.streams, load.Stream{PerSecond: healthRate, Fire: s.checkHealth})...)
	if last {
		s.sender.Wait()
	}
	stop()
	if watcher.Wait(); err == nil {
		_, err = s.tick(a.phase)
	}
	return errors.Join(err, ctx.Err())
}

func (s *stage) watch(ctx context.Context, a act) error {
	ticker, began := time.NewTicker(tickEvery), time.Now()
	defer ticker.Stop()
	for shown := len(s.record); ; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
		if left := a.length - time.Since(began); left.Abs() < tickEvery/2 {
			continue // the act's last tick is about to be taken
		}
		t, err := s.tick(a.phase)
		if err != nil || a.until != nil && a.until(t) {
			return err
		}
		if lately := s.record[shown:]; lately.length() >= progressEvery {
			fmt.Fprintf(s.progress, "  %s, %3.0f s: %s, %s\n", a.phase, time.Since(began).Seconds(), lately, t.State)
			shown = len(s.record)
		}
	}
}

func (s *stage) totals() (totals, error) {
	reading, err := s.server.Ask(scratch.Order{})
	if err != nil {
		return totals{}, err
	}
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return totals{}, err
	}
	stat, err := proc.Stat()
	cpu := stat.CPUTotal
	busy := cpu.User + cpu.Nice + cpu.System + cpu.IRQ + cpu.SoftIRQ
	return totals{time.Now(), reading, scratch.OwnCPU(), time.Duration(busy * float64(second))}, err
}

func (s *stage) tick(p phase) (*tick, error) {
	now, err := s.totals()
	if err != nil {
		return nil, err
	}
	before := s.last
	t := tick{
		phase: p, end: now.at, length: now.at.Sub(before.at), Reading: now.server, connections: s.sender.Trim(),
		judged:    int(now.server.Judged - before.server.Judged),
		serverCPU: now.server.CPU - before.server.CPU, generatorCPU: now.generator - before.generator, machineCPU: now.machine - before.machine,
	}
	s.mu.Lock()
	t.counts, s.counts = s.counts, counts{}
	s.mu.Unlock()
	s.last, s.record = now, append(s.record, t)
	return &t, nil
}

func (s *stage) checkHealth(due time.Time) {
	s.sender.Send(load.Request{Bytes: []byte("GET /healthz HTTP/1.1\r\nHost: gavel\r\n\r\n"), Due: due, Done: func(r load.Reply) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.counts.health++; r.Status != http.StatusOK {
			s.counts.healthMissed++
		}
	}})
}

// settle waits, without load and for a limited time, until everything is judged and, if that is asked for, normal.
func (s *stage) settle(ctx context.Context, normal bool) error {
	const patience, pause = 90 * second, 25 * millisecond
	s.sender.Wait()
	for began := time.Now(); ctx.Err() == nil && time.Since(began) < patience; time.Sleep(pause) {
		if r, err := s.server.Ask(scratch.Order{}); err != nil || r.Unjudged == 0 && (!normal || r.State == admit.Normal) {
			return err
		}
	}
	return ctx.Err()
}
