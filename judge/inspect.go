package judge

import (
	"context"
	"errors"

	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// Inspect runs a job's source on one of its problem's tests, checks nothing, and returns
// what it wrote. The problem must be neither interactive nor output-only.
func (j *Judge) Inspect(ctx context.Context, job Job, test *problem.Test) (_ Output, err error) {
	s := &submission{work: j.newWork(job.Turns), Job: job}
	defer s.finish(&err)
	err = s.compileCode(ctx)
	if failure, refused := errors.AsType[*language.CompileError](err); refused {
		return Output{Verdict: verdict.CE, Message: failure.Message}, nil
	}
	if err != nil {
		return Output{}, err
	}
	return s.try(ctx, test, onDisk(test.Input))
}
