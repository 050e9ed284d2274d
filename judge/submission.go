package judge

import (
	"context"
	"errors"
	"fmt"

	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/sandbox"
	"gavel/judge/verdict"
)

// Job is one submission to judge.
type Job struct {
	// Problem has been through Prepare.
	Problem *problem.Problem
	Source  Source
	// Turns may be nil, for first come, first served.
	Turns Turns
	// OnTest is told of each test that the result will list, in order.
	OnTest func(verdict.Test)
	// AllTests also runs and lists the tests that cannot change the verdict or the score.
	AllTests bool
}

// submission is a job whose programs are compiled.
type submission struct {
	*work
	Job
	program             *language.Program
	outputs             map[*problem.Test]sandbox.File // in its place, for an output-only problem
	checker, interactor *referee
	grader              *language.Program
}

// Judge returns a submission's result. An error is ctx's or our own, never the
// author's: the caller may try again, and in the end report JE.
func (j *Judge) Judge(ctx context.Context, job Job) (_ verdict.Result, err error) {
	w := j.newWork(job.Turns)
	defer w.finish(&err)
	return w.judgeJob(ctx, job)
}

func (w *work) judgeJob(ctx context.Context, job Job) (verdict.Result, error) {
	if job.Problem.Limits.Time == 0 && !job.Problem.OutputOnly {
		return verdict.Result{}, errors.New("the problem has no time limit yet")
	}
	s := &submission{work: w, Job: job}
	err := s.compileSource(ctx)
	if failure, refused := errors.AsType[*language.CompileError](err); refused {
		return verdict.Result{Verdict: verdict.CE, Language: job.Source.Language, Message: failure.Message, Tests: []verdict.Test{}}, nil
	}
	if err == nil {
		err = s.compileJuryPrograms(ctx)
	}
	if err != nil {
		return verdict.Result{}, err
	}
	tests := s.startTests(ctx)
	defer tests.stop()
	result, err := (&scorer{problem: job.Problem, all: job.AllTests, outcome: tests.await, grade: s.grade, onTest: job.OnTest}).score(ctx)
	if s.program != nil {
		result.Language, result.Message = s.program.Language.ID, s.program.Warnings
	}
	return result, err
}

func (s *submission) compileSource(ctx context.Context) (err error) {
	if s.Problem.OutputOnly {
		if s.outputs, err = matchOutputs(s.Problem, s.Source.Files); err != nil {
			return &language.CompileError{Message: err.Error()}
		}
		return nil
	}
	return s.compileCode(ctx)
}

func (s *submission) compileCode(ctx context.Context) error {
	source, err := s.judge.assemble(s.Problem, s.Source)
	if err == nil {
		s.program, err = s.compile(ctx, source)
	}
	return err
}

func (s *submission) compileJuryPrograms(ctx context.Context) (err error) {
	if s.checker, err = s.compileReferee(ctx, roleChecker, s.Problem.Checker); err != nil {
		return err
	}
	if s.interactor, err = s.compileReferee(ctx, roleInteractor, s.Problem.Interactor); err != nil {
		return err
	}
	if s.Problem.Grader != nil {
		s.grader, err = s.compileJury(ctx, "grader", s.Problem.Grader)
	}
	return err
}

// grade has the problem's own grader fold a group's results.
func (s *submission) grade(ctx context.Context, group *problem.Group, members []mark) (mark, error) {
	if s.grader == nil {
		return mark{}, fmt.Errorf("group %q needs a grader, and the problem has none", group.Name)
	}
	var reply []byte
	command := s.grader.Command(juryLimits, group.GraderArgs...)
	command.Input, command.Read = sandbox.Bytes("", graderInput(members)), readInto(&reply, 4096)
	err := s.runJury(ctx, command)
	s.rest()
	if err != nil {
		return mark{}, fmt.Errorf("the grader failed on group %q: %w", group.Name, err)
	}
	return graderMark(reply)
}
