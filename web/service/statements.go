package service

import (
	"context"
	"slices"

	"gavel/judge/problem"
	"gavel/judge/statement"
	"gavel/store"
)

// Statements are a problem's texts in each language and markup. Their files come from PublicFile.
type Statements struct {
	Statements  []problem.Statement `json:"statements"`
	Attachments []problem.File      `json:"attachments"`
}

// Statements lists what a problem's page is made of.
func (s *Service) Statements(ctx context.Context, c Caller, id string) (Statements, error) {
	p, err := s.Problem(ctx, c, id)
	if err != nil {
		return Statements{}, err
	}
	return Statements{append([]problem.Statement{}, p.Content.Statements...), append([]problem.File{}, p.Content.Attachments...)}, nil
}

// PublicFile finds one of the files that a problem's page links to, by its hash.
func (s *Service) PublicFile(ctx context.Context, c Caller, id, hash string) (problem.File, error) {
	p, err := s.Problem(ctx, c, id)
	if err != nil {
		return problem.File{}, err
	}
	f, linked := statement.Linked(p.Content, hash)
	if !linked {
		return f, missing("file", hash)
	}
	return f, nil
}

// Samples are a problem's public examples.
type Samples struct {
	Samples []problem.Sample `json:"samples"`
	// Judging is how to judge them on another machine. Without it, Obstacle says why only the server can, or nobody.
	Judging  *SampleJudging `json:"judging,omitempty"`
	Obstacle string         `json:"obstacle,omitempty"`
}

// SampleJudging is as much of a problem as judging its samples takes. Times are in nanoseconds and sizes in bytes.
type SampleJudging struct {
	Tests      []SampleTest   `json:"tests"`
	Limits     problem.Limits `json:"limits"`
	InputFile  string         `json:"input_file,omitempty"`
	OutputFile string         `json:"output_file,omitempty"`
	// Families are those that the problem takes, or empty for all. The factors are by family too.
	Families      []string           `json:"families,omitempty"`
	TimeFactors   map[string]float64 `json:"time_factors,omitempty"`
	MemoryFactors map[string]float64 `json:"memory_factors,omitempty"`
	// Languages are those of the caller's running contest, in its order, if that names any.
	Languages []store.ContestLanguage `json:"languages,omitempty"`
}

// SampleTest is one sample as a test.
type SampleTest struct {
	Name       string             `json:"name"`
	Input      problem.File       `json:"input"`
	Answer     problem.File       `json:"answer"`
	Limits     problem.Limits     `json:"limits,omitzero"`
	Comparison problem.Comparison `json:"comparison"`
}

// Samples lists a problem's samples. It names no file that the problem's page does not show.
func (s *Service) Samples(ctx context.Context, c Caller, id string) (Samples, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return Samples{}, err
	}
	_, p, err := s.access(c).openProblem(ctx, id)
	if err != nil {
		return Samples{}, err
	}
	tests := sampleTests(p)
	view := Samples{Samples: append([]problem.Sample{}, p.Samples...), Obstacle: obstacle(p, tests)}
	if view.Obstacle != "" {
		return view, nil
	}
	view.Judging = &SampleJudging{
		Limits: p.Limits, InputFile: p.InputFile, OutputFile: p.OutputFile, Families: p.Languages, TimeFactors: p.TimeFactors, MemoryFactors: p.MemoryFactors,
		Tests: mapped(tests, func(t *problem.Test) SampleTest { return SampleTest{t.Name, t.Input, t.Answer, t.Limits, t.Comparison} }),
	}
	if running := s.runningContest(c, id); running != nil {
		view.Judging.Languages = running.Languages
	}
	return view, nil
}

// obstacle says why the public part of a problem is not enough to judge its samples.
func obstacle(p *problem.Problem, samples []*problem.Test) string {
	secret := func(t *problem.Test) bool {
		_, input := statement.Linked(p, t.Input.Hash)
		_, answer := statement.Linked(p, t.Answer.Hash)
		return !input || !answer || len(t.Args)+len(t.Files) > 0
	}
	switch {
	case p.OutputOnly:
		return "the problem takes outputs, not a program"
	case p.Interactor != nil:
		return "the problem is interactive"
	case len(samples) == 0:
		return "the problem has no samples"
	case p.Checker != nil || p.Passes > 1:
		return "the problem has a checker of its own"
	case len(p.Includes) > 0:
		return "the problem adds the jury's code to a submission"
	case slices.ContainsFunc(samples, secret):
		return "the samples are judged with data that the statement does not show"
	}
	return ""
}
