package judge

import (
	"cmp"
	"context"
	"errors"

	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/sandbox"
	"gavel/judge/verdict"
)

// Trial is a run of a source on an input of its author's choice.
type Trial struct {
	Source Source
	Input  []byte
	// Problem, if any, lends the trial its named files, included code and limits.
	Problem *problem.Problem
	Limits  problem.Limits // the problem's, and then DefaultLimits, fill the gaps
	Turns   Turns
}

// Output is what a trial gave.
type Output struct {
	// Verdict is AC for a clean exit within the limits.
	Verdict verdict.Verdict
	// Message is the compiler's output, or the cause of a failure.
	Message          string
	Stdout, Stderr   []byte
	ExitCode         int // 128 and the signal's number, after a signal
	TimeMS, MemoryKB int64
}

// Run compiles and runs a trial. Cancelling ctx kills it.
func (j *Judge) Run(ctx context.Context, trial Trial) (Output, error) {
	p := *cmp.Or(trial.Problem, &problem.Problem{})
	p.Limits = orLimits(trial.Limits, p.Limits)
	return j.compileAndTry(ctx, Job{Problem: &p, Source: trial.Source, Turns: trial.Turns}, &problem.Test{}, sandbox.Bytes("", trial.Input))
}

// Inspect runs a job's source on one of its problem's tests, checks nothing, and returns
// what it wrote. The problem must be neither interactive nor output-only.
func (j *Judge) Inspect(ctx context.Context, job Job, test *problem.Test) (Output, error) {
	return j.compileAndTry(ctx, job, test, onDisk(test.Input))
}

func (j *Judge) compileAndTry(ctx context.Context, job Job, test *problem.Test, input sandbox.File) (_ Output, err error) {
	s := &submission{work: j.newWork(job.Turns), Job: job}
	defer s.finish(&err)
	err = s.compileCode(ctx)
	if failure, refused := errors.AsType[*language.CompileError](err); refused {
		return Output{Verdict: verdict.CE, Message: failure.Message}, nil
	}
	if err != nil {
		return Output{}, err
	}
	return s.try(ctx, test, input)
}

// try runs the submission once, in a turn of its own, and checks nothing.
func (s *submission) try(ctx context.Context, test *problem.Test, input sandbox.File) (out Output, err error) {
	p := &pass{test: test, limits: s.limits(test), input: input}
	_, err = undisturbed(func() error {
		return s.turn(ctx, p.limits.Memory, func(slot *slot) error {
			usage, ruling, err := s.execute(ctx, slot, p, readInto(&out.Stdout, p.limits.Output))
			out.Verdict, out.Message, out.Stderr, out.ExitCode = ruling.Verdict, ruling.Message, usage.Stderr, usage.ExitCode
			out.TimeMS, out.MemoryKB = usage.CPU.Milliseconds(), usage.Memory>>10
			if usage.Signal != 0 {
				out.ExitCode = 128 + int(usage.Signal)
			}
			return err
		})
	})
	return out, err
}
