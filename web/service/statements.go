package service

import (
	"context"
	"maps"
	"slices"
	"strings"

	"gavel/judge/problem"
	"gavel/judge/statement"
	"gavel/store"
)

// Statements are a problem's texts in each language. Their files come from PublicFile.
type Statements struct {
	Statements  []ShownStatement `json:"statements"`
	Attachments []problem.File   `json:"attachments"`
}

// ShownStatement is a statement as the problem's page shows it, less the samples.
// Its source stays private, since comments there may hold the solution, or name a file that does.
type ShownStatement struct {
	Language string `json:"language,omitempty"`
	Title    string `json:"title,omitempty"`
	HTML     string `json:"html"`
	// Files are those that HTML links to.
	Files []problem.File `json:"files"`
}

// Statements lists what a problem's page is made of.
func (s *Service) Statements(ctx context.Context, c Caller, id string, link statement.Linker) (Statements, error) {
	p, err := s.Problem(ctx, c, id)
	if err != nil {
		return Statements{}, err
	}
	all := Statements{[]ShownStatement{}, append([]problem.File{}, p.Content.Attachments...)}
	for _, source := range p.Content.Statements {
		linked := map[string]problem.File{}
		parts, err := statement.Render(p.Content, source, func(f problem.File) string {
			linked[f.Hash] = f
			return link(f)
		})
		if err != nil {
			return Statements{}, Errorf(Conflict, "The statement cannot be shown. The problem's page says why.")
		}
		shown := ShownStatement{Language: source.Language, Title: source.Title, Files: []problem.File{}}
		for _, part := range parts {
			shown.HTML += string(part.HTML)
		}
		for _, hash := range slices.Sorted(maps.Keys(linked)) {
			if strings.Contains(shown.HTML, hash) { // unless the sanitiser took its link away
				shown.Files = append(shown.Files, linked[hash])
			}
		}
		all.Statements = append(all.Statements, shown)
	}
	return all, nil
}

// PublicFile finds one of the files that a problem's page links to, by its hash.
func (s *Service) PublicFile(ctx context.Context, c Caller, id, hash string) (problem.File, error) {
	p, err := s.Problem(ctx, c, id)
	if err != nil {
		return problem.File{}, err
	}
	f, linked := statement.Linked(p.Content, hash)
	if !linked {
		return f, Missing("file", hash)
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
	_, p, err := s.core.Access(c).openProblem(ctx, id)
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
		Tests: Mapped(tests, func(t *problem.Test) SampleTest { return SampleTest{t.Name, t.Input, t.Answer, t.Limits, t.Comparison} }),
	}
	if running := s.contests.AtWork(c, id); running != nil {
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
