package service

import (
	"context"
	"time"

	"gavel/judge"
	"gavel/judge/problem"
)

// runLimits are those of a custom run that names no problem.
var runLimits = problem.Limits{Time: 5 * time.Second, Memory: 256 << 20}

// runOutputLimit bounds what a custom run prints, since the reply holds it all.
const runOutputLimit = 1 << 20

// CustomRun runs a source on the caller's own input and stores nothing. It takes
// its limits, named files and included code from a problem, if one is named. Ending ctx kills the program.
func (s *Service) CustomRun(ctx context.Context, c Caller, problemID string, source judge.Source, input []byte) (judge.Output, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return judge.Output{}, err
	}
	limits := runLimits
	var lender *problem.Problem
	if problemID != "" {
		_, content, err := s.core.Access(c).openProblem(ctx, problemID)
		if err != nil {
			return judge.Output{}, err
		}
		if limits = content.Limits; content.Interactor == nil && !content.OutputOnly {
			lender = s.asInContest(c, problemID, content)
		}
	}
	limits.Output = runOutputLimit
	if err := s.core.CheckSource(problem.Problem{Limits: limits}, &source); err != nil {
		return judge.Output{}, err
	}
	turns := s.queue.Turns(ctx)
	defer turns.Close()
	return s.judge.Run(ctx, judge.Trial{Source: source, Input: input, Problem: lender, Limits: limits, Turns: turns})
}
