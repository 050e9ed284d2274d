package judge

import (
	"bytes"
	"context"
	"fmt"
	"strconv"

	"gavel/judge/check"
	"gavel/judge/problem"
	"gavel/judge/sandbox"
	"gavel/judge/verdict"
)

// Stress is a search for an input on which two solutions differ.
type Stress struct {
	// Generator gets the round's number, from 1, as its argument and prints an input.
	Generator  Source
	Solutions  [2]Source
	Comparison problem.Comparison
	Limits     problem.Limits
	Rounds     int
	// OnRound is told of each round in which the solutions agreed.
	OnRound func(round int)
}

// Counterexample is an input on which a solution failed or the two differed.
type Counterexample struct {
	Round      int
	Input      []byte
	Outputs    [2]Output
	Difference string // empty if a solution failed
}

// Stress returns the first counterexample, or nil if every round agreed.
func (j *Judge) Stress(ctx context.Context, stress Stress) (_ *Counterexample, err error) {
	w := j.newWork(nil)
	defer w.finish(&err)
	var programs [3]*submission
	for i, source := range []Source{stress.Solutions[0], stress.Solutions[1], stress.Generator} {
		programs[i] = &submission{work: w, Job: Job{Problem: &problem.Problem{Limits: stress.Limits}, Source: source}}
		if err := programs[i].compileCode(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", source.Files[0].Name, err)
		}
	}
	generator := programs[2]
	generator.Problem.Limits = problem.Limits{Time: juryLimits.CPU, Memory: juryLimits.Memory}
	for round := 1; round <= stress.Rounds; round++ {
		generated, err := generator.try(ctx, &problem.Test{Args: []string{strconv.Itoa(round)}}, sandbox.File{})
		if err != nil {
			return nil, err
		}
		if generated.Verdict != verdict.AC {
			return nil, fmt.Errorf("the generator failed in round %d: %s\n%s", round, generated.Message, check.Words(generated.Stderr))
		}
		c := &Counterexample{Round: round, Input: generated.Stdout}
		for i := range c.Outputs {
			if c.Outputs[i], err = programs[i].try(ctx, &problem.Test{}, sandbox.Bytes("", c.Input)); err != nil {
				return nil, err
			}
		}
		if c.Outputs[0].Verdict != verdict.AC || c.Outputs[1].Verdict != verdict.AC {
			return c, nil
		}
		c.Difference, err = check.Compare(stress.Comparison, bytes.NewReader(c.Outputs[1].Stdout), bytes.NewReader(c.Outputs[0].Stdout))
		if err != nil || c.Difference != "" {
			return c, err
		}
		stress.OnRound(round)
	}
	return nil, nil
}
