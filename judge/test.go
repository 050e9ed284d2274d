package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gavel/judge/check"
	"gavel/judge/problem"
	"gavel/judge/sandbox"
	"gavel/judge/verdict"
)

// outcome is how a test went, before it is given its points.
type outcome struct {
	check.Ruling
	// usage is the submission's; over several passes, with the largest figures.
	usage sandbox.Usage
	rerun string
	// left is what the referee wrote.
	left []sandbox.File
}

// pass is one run of a submission on a test. Most tests have one.
type pass struct {
	test   *problem.Test
	limits problem.Limits
	// number counts from 1 in a multi-pass problem, and is 0 in any other.
	number int
	// patient lengthens the wall limit, for a run that was starved before.
	patient bool
	source  []byte
	input   sandbox.File
	// carried is what the referee left on the pass before.
	carried []sandbox.File
}

// runTest runs a test, and again if the machine may have decided its verdict.
func (s *submission) runTest(ctx context.Context, slot *slot, test *problem.Test) (o outcome, err error) {
	first := pass{test: test, limits: s.limits(test), source: s.Source.Files[0].Data, input: onDisk(test.Input)}
	attempt := func() (err error) {
		if o, err = s.runPasses(ctx, slot, first); err == nil && o.Verdict == verdict.AC && s.checksLog(test) {
			log, _ := findFile(o.left, check.OutputName)
			err = s.checkFile(ctx, slot, &first, log, &o)
		}
		o.left = nil
		return err
	}
	disturbance, err := undisturbed(attempt)
	var rerun string
	switch {
	case err != nil:
		return o, err
	case o.Verdict == verdict.TLE && starved(&o.usage):
		rerun, first.patient = "the machine was too busy the first time", true
	case o.Verdict == verdict.TLE && o.usage.Exceeded == sandbox.None:
		rerun = fmt.Sprintf("the first run took %v, within 10%% of the limit", o.usage.CPU.Round(time.Millisecond))
	case disturbance != nil:
		o.rerun = disturbance.Error()
		fallthrough
	default:
		return o, nil
	}
	if _, err = undisturbed(attempt); err == nil && o.Verdict == verdict.TLE && starved(&o.usage) {
		err = fmt.Errorf("the machine is too busy to run test %s", test.Name)
	}
	o.rerun = rerun
	return o, err
}

// checksLog reports whether an interactor's log is the output to check, as in Polygon.
func (s *submission) checksLog(test *problem.Test) bool {
	return s.interactor != nil && s.interactor.Protocol == problem.Polygon && (s.checker != nil || test.Comparison.Rule != "")
}

func (s *submission) runPasses(ctx context.Context, slot *slot, p pass) (o outcome, err error) {
	for number, again := 1, true; again && err == nil; number++ {
		if s.Problem.Passes > 1 {
			p.number = number
		}
		before := o.usage
		o, err = s.runPass(ctx, slot, &p)
		o.usage.CPU, o.usage.Memory = max(before.CPU, o.usage.CPU), max(before.Memory, o.usage.Memory)
		if err == nil {
			again, err = s.nextPass(&p, number, o)
		}
	}
	return o, err
}

// nextPass reports whether the referee asks for another pass, and makes p that pass.
func (s *submission) nextPass(p *pass, number int, o outcome) (bool, error) {
	r := cmp.Or(s.interactor, s.checker)
	if r == nil || s.Problem.Passes < 2 {
		return false, nil
	}
	name := check.NextInput(r.Protocol)
	input, asked := findFile(o.left, name)
	switch {
	case r.Protocol == problem.Polygon: // It has no way to ask.
		asked = o.Verdict == verdict.AC && number < s.Problem.Passes
	case asked && o.Verdict != verdict.AC:
		return false, r.failure(p.test, errors.New("it rejected, and asked for another pass"))
	case asked && number == s.Problem.Passes:
		return false, r.failure(p.test, fmt.Errorf("it asked for more than %d passes", number))
	}
	p.input, p.carried = input, slices.DeleteFunc(slices.Clone(o.left), func(f sandbox.File) bool { return f.Name == name })
	return asked, nil
}
