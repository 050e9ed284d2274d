package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

type judgeCommand struct {
	Package string   `arg:"" help:"A problem's folder, zip or FPS file."`
	Source  []string `arg:"" help:"A source file, several, or a folder of them. For an output-only problem, the outputs."`

	Language string `help:"A language's id (default: by the file's extension)." short:"l"`
	Problem  string `help:"Which problem, if the package holds several." placeholder:"NAME"`
	AllTests bool   `help:"Also run the tests that a failure would skip."`
	JSON     bool   `help:"Print the result as JSON, and progress to standard error."`
	shared
}

func (c *judgeCommand) Run(ctx context.Context, settings judge.Settings) error {
	result := verdict.Result{Verdict: verdict.JE, Tests: []verdict.Test{}}
	reported := false
	err := withScratch(func(scratch string) error {
		source, err := ReadSource(c.Language, c.Source...)
		if err != nil {
			return err
		}
		p, err := c.readProblem(scratch)
		if err != nil {
			return err
		}
		return c.withJudge(ctx, settings, []string{c.Package, scratch}, func(j *judge.Judge) error {
			if err := j.Check(p, source); err != nil {
				return err
			}
			if err := c.prepare(ctx, j, p, scratch); err != nil {
				return err
			}
			progress := os.Stdout
			if c.JSON {
				progress = os.Stderr
			}
			judged, err := j.Judge(ctx, judge.Job{Problem: p, Source: source, AllTests: c.AllTests, OnTest: testPrinter(progress, p)})
			if err != nil {
				return err
			}
			result, reported = judged, true
			PrintResult(progress, p.Limits, result)
			if c.JSON {
				return PrintJSON(result)
			}
			return nil
		})
	})
	switch {
	case err != nil && c.JSON && !reported:
		result.Message = err.Error()
		return errors.Join(err, PrintJSON(result))
	case err == nil && result.Verdict != verdict.AC:
		return Rejected
	}
	return err
}

// readProblem returns the package's only problem, or the one that was asked for.
func (c *judgeCommand) readProblem(scratch string) (*problem.Problem, error) {
	var found *problem.Problem
	var names []string
	var failures error
	for p, err := range problem.Read(c.Package, scratch) {
		if err != nil {
			failures = errors.Join(failures, err)
			continue
		}
		if p.Name == c.Problem {
			return p, nil
		}
		found, names = p, append(names, p.Name)
	}
	if len(names) == 1 && failures == nil && c.Problem == "" {
		return found, nil
	}
	if len(names) > 0 {
		const shown = 30
		failures = errors.Join(failures, fmt.Errorf("choose a problem with --problem; %s has %d: %s",
			c.Package, len(names), strings.Join(names[:min(len(names), shown)], ", ")))
	}
	return nil, failures
}
