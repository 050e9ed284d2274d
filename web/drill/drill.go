// Package drill proves gavel's promises under overload, and rehearses contests.
//
// It loads scratch servers (package scratch) with open-loop traffic (package load).
// A stage is one such server with its cast of accounts. It plays acts of even load, and
// keeps a record of four ticks a second and a ledger of all that it submitted.
//
// [Run] measures the envelope, overloads a protected and an unprotected server by a
// script, and weighs the evidence against the promises. [Rehearse] plays a contest's peak
// with real packages, and forecasts its waits.
package drill

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"gavel/admit"
	"gavel/web/drill/envelope"
	"gavel/web/drill/scratch"
)

// Options say what to drill on. Only the storm uses Redis, and leaves out its second node without.
type Options struct {
	scratch.Options
	Short    bool
	Progress io.Writer
}

// Report is all that a drill found.
type Report struct {
	// Held is true if every promise held.
	Held     bool              `json:"held"`
	Short    bool              `json:"short"`
	Seconds  float64           `json:"seconds"`
	Envelope envelope.Envelope `json:"envelope"`
	Promises []Promise         `json:"promises"`
	// Phases and UnprotectedPhases count attempts, accepted requests and useful completions apart.
	Phases            []Phase  `json:"phases"`
	UnprotectedPhases []Phase  `json:"unprotected_phases"`
	Notes             []string `json:"notes"`

	protected, unprotected record
}

// run is a drill under way.
type run struct {
	Options
	script                 script
	programs               *programs
	envelope               envelope.Envelope
	protected, unprotected evidence
}

// Run runs the drill. A promise that is broken is no error.
func Run(ctx context.Context, o Options) (*Report, error) {
	began := time.Now()
	d := &run{Options: o, script: fullScript}
	if o.Short {
		d.script = shortScript
	}
	if err := d.onStage(ctx, "", d.measure); err != nil {
		return nil, err
	}
	if err := d.onStage(ctx, o.Redis, d.overload); err != nil {
		return nil, err
	}
	r := &Report{
		Short: o.Short, Seconds: time.Since(began).Seconds(), Envelope: d.envelope, Promises: weigh(&d.protected, &d.unprotected),
		protected: d.protected.all(), unprotected: d.unprotected.all(), Notes: d.notes(),
	}
	r.Held = !slices.ContainsFunc(r.Promises, func(p Promise) bool { return !p.Held })
	r.Phases, r.UnprotectedPhases = phasesOf(r.protected), phasesOf(r.unprotected)
	return r, nil
}

// onStage gives use a scratch server of its own, ready for load.
func (d *run) onStage(ctx context.Context, redis string, use func(context.Context, *stage) error) (err error) {
	fmt.Fprintln(d.Progress, "Starting a scratch server")
	options := d.Options.Options
	options.Redis = redis
	s, err := openStage(ctx, options, d.Progress)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if err := s.dress(ctx, d.script, d.programs); err != nil {
		return err
	}
	d.programs = s.programs
	return use(ctx, s)
}

// measure does all that needs only one node.
func (d *run) measure(ctx context.Context, s *stage) (err error) {
	fmt.Fprintln(d.Progress, "Measuring the envelope")
	if d.envelope, err = s.measure(ctx, d.script); err != nil {
		return err
	}
	d.protected.capacity, d.unprotected.capacity = d.envelope.Healthy.UsefulPerCPUSecond, d.envelope.Healthy.UsefulPerCPUSecond
	fmt.Fprintln(d.Progress, "Measuring the cost of a refusal")
	if d.protected.refusals, err = s.refusalCosts(ctx, d.script.refusing); err != nil {
		return err
	}
	fmt.Fprintln(d.Progress, "The reference case, and then mostly critical requests")
	if err := s.configure(d.script.settings(&d.envelope, admit.Enforce)); err != nil {
		return err
	}
	if d.protected.cases, err = s.cases(ctx, d.script.protected, d.envelope.Healthy.RequestsPerSecond); err != nil {
		return err
	}
	if err := s.settle(ctx, false); err != nil {
		return err
	}
	// What the unprotected server is sent is not audited, as judging all of it would take minutes.
	protected := s.ledger
	s.ledger = newLedger()
	if err := d.observe(ctx, s); err != nil {
		return err
	}
	return d.audit(s, protected)
}

func (d *run) overload(ctx context.Context, s *stage) (err error) {
	fmt.Fprintln(d.Progress, "Extra load alone, then the storm, then recovery")
	line := d.script.protected
	if d.Redis == "" {
		line.join = 0
	}
	if err := s.configure(d.script.settings(&d.envelope, admit.Enforce)); err != nil {
		return err
	}
	e := &d.protected
	if e.story, err = s.overload(ctx, line, d.envelope.Healthy.RequestsPerSecond); err != nil {
		return err
	}
	err = errors.Join(s.settle(ctx, false), d.audit(s, s.ledger))
	e.quiet, e.flooder, e.tightUse = e.audit.spans[s.cast.quiet], e.audit.spans[s.cast.flooder], d.programs.tightUse
	return err
}

func (d *run) observe(ctx context.Context, s *stage) (err error) {
	fmt.Fprintln(d.Progress, "Extra load, the storm and both cases, unprotected")
	if err := s.configure(d.script.settings(&d.envelope, admit.Observe)); err != nil {
		return err
	}
	line, carried := d.script.unprotected, d.envelope.Healthy.RequestsPerSecond
	if d.unprotected.story, err = s.overload(ctx, line, carried); err != nil {
		return err
	}
	d.unprotected.cases, err = s.cases(ctx, line, carried)
	return err
}

func (d *run) audit(s *stage, l *ledger) error {
	all, err := s.stopAndRead()
	d.protected.audit.check(l, all)
	return err
}

func (d *run) notes() []string {
	sc := d.script
	node := "There was no second node, since redis-server is not installed."
	if d.Redis != "" {
		node = fmt.Sprintf("A second node started %.0f s into the storm, on the same cores. It was ready %.1f s later, and gave %d verdicts.",
			sc.protected.join.Seconds(), d.protected.joined.Seconds(), d.protected.nodeVerdicts)
	}
	notes := []string{
		node,
		fmt.Sprintf("An average submission held a slot for %d ms on the idle machine.", d.programs.cost.Milliseconds()),
		fmt.Sprintf("The overloaded servers had the limits above, and max_pending = %d and turn_wait = %v, so that their queues filled in seconds.", sc.maxPending, sc.overload.TurnWait),
		fmt.Sprintf("The unprotected server got each load for a shorter time (the storm for %.0f s), and no recovery.", sc.unprotected.storm.Seconds()),
	}
	if d.Short {
		notes = append(notes, "This was the short drill, with quicker stages of overload and recovery. Its figures are rough.")
	}
	return notes
}
