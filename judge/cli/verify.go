package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"gavel/judge"
	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

type verifyCommand struct {
	Packages []string `arg:"" help:"Folders, zips or FPS files, each of one problem or of many."`

	AllTests bool `help:"Also run the tests that a failure would skip."`
	NoInputs bool `help:"Do not run the input validators."`
	JSON     bool `help:"Print the report as JSON, and progress to standard error."`
	shared
}

// report is what verify found.
type report struct {
	Problems  []*problemReport  `json:"problems"`
	Solutions []*solutionReport `json:"solutions"`
}

type problemReport struct {
	Package     string            `json:"package"`
	Name        string            `json:"name,omitempty"`
	TimeLimitMS int64             `json:"time_limit_ms,omitempty"`
	Validators  []validatorReport `json:"input_validators,omitempty"`
	Warnings    []string          `json:"warnings,omitempty"`
	Error       string            `json:"error,omitempty"` // why it could not be judged

	tests     []string
	solutions []*solutionReport
}

type validatorReport struct {
	Name       string            `json:"name"`
	Rejections []judge.Rejection `json:"rejections,omitempty"`
	Skipped    string            `json:"skipped,omitempty"`
	Error      string            `json:"error,omitempty"`
}

type solutionReport struct {
	Problem string `json:"problem"`
	Path    string `json:"path"`
	Label   string `json:"label"`
	verdict.Result
	// OK is false if the result breaks the label's promise, as Mismatch says.
	OK       bool   `json:"ok"`
	Mismatch string `json:"mismatch,omitempty"`
	// Skipped says why it was not run; it then has no verdict.
	Skipped string `json:"skipped,omitempty"`
}

func (c *verifyCommand) Run(ctx context.Context, settings judge.Settings) error {
	return c.withJudge(ctx, settings, c.Packages, func(j *judge.Judge) error {
		r := report{Solutions: []*solutionReport{}}
		for _, path := range c.Packages {
			if err := withScratch(func(scratch string) error { return c.verifyPackage(ctx, j, path, scratch, &r) }); err != nil {
				return err
			}
		}
		if !c.JSON {
			printReport(os.Stdout, r)
		} else if err := PrintJSON(r); err != nil {
			return err
		}
		return r.status()
	})
}

// verifyPackage reports a problem's faults and goes on. Its own error is ctx's.
func (c *verifyCommand) verifyPackage(ctx context.Context, j *judge.Judge, path, scratch string, r *report) error {
	for p, err := range problem.Read(path, scratch) {
		found := &problemReport{Package: path}
		if err == nil {
			found.Name, err = p.Name, c.prepare(ctx, j, p, scratch)
		}
		if err == nil {
			c.verifyProblem(ctx, j, p, found)
		} else {
			found.Error = err.Error()
			fmt.Fprintln(os.Stderr, "gavel:", printable(found.Error))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		r.Problems, r.Solutions = append(r.Problems, found), append(r.Solutions, found.solutions...)
	}
	return nil
}

func (c *verifyCommand) verifyProblem(ctx context.Context, j *judge.Judge, p *problem.Problem, found *problemReport) {
	found.TimeLimitMS, found.Warnings = p.Limits.Time.Milliseconds(), p.Warnings
	for test := range p.Tests.All() {
		found.tests = append(found.tests, test.Name)
	}
	for i := 0; i < len(p.InputValidators) && !c.NoInputs && ctx.Err() == nil; i++ {
		v := validatorReport{Name: p.InputValidators[i].Name}
		fmt.Fprintf(os.Stderr, "%s: validating inputs with %s\n", printable(p.Name), printable(v.Name))
		var err error
		v.Rejections, err = j.ValidateInputs(ctx, p, &p.InputValidators[i])
		v.Skipped, v.Error = sortError(err)
		found.Validators = append(found.Validators, v)
	}
	job := judge.Job{Problem: p, AllTests: c.AllTests, OnTest: testPrinter(os.Stderr, p)}
	for i := 0; i < len(p.Solutions) && ctx.Err() == nil; i++ {
		s := &solutionReport{Problem: p.Name, Path: p.Solutions[i].Name, Label: p.Solutions[i].Label}
		fmt.Fprintf(os.Stderr, "%s: solution %d of %d, %s\n", printable(p.Name), i+1, len(p.Solutions), printable(s.Path))
		var err error
		var failure string
		s.Result, s.Mismatch, err = j.Verify(ctx, job, &p.Solutions[i])
		if s.Skipped, failure = sortError(err); failure != "" {
			s.Result, s.Mismatch = verdict.Result{Verdict: verdict.JE, Message: failure}, "it could not be judged"
		}
		s.OK = s.Mismatch == ""
		found.solutions = append(found.solutions, s)
	}
}

// sortError tells a program that this machine has no language for from a real failure.
func sortError(err error) (skipped, failure string) {
	if _, unavailable := errors.AsType[*language.Unavailable](err); unavailable {
		return err.Error(), ""
	} else if err != nil {
		return "", err.Error()
	}
	return "", ""
}

func (r report) status() (err error) {
	for _, p := range r.Problems {
		if p.Error != "" {
			return CouldNotJudge
		}
		for _, v := range p.Validators {
			if v.Error != "" || len(v.Rejections) > 0 {
				err = Rejected
			}
		}
	}
	for _, s := range r.Solutions {
		if s.Verdict == verdict.JE {
			return CouldNotJudge
		} else if !s.OK {
			err = Rejected
		}
	}
	return err
}
