package service

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gavel/judge"
	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// maxSamplesRun keeps a run on the samples about as cheap as a custom run.
const maxSamplesRun = 10

// RunSamples judges a source on a problem's samples alone, and stores nothing.
func (s *Service) RunSamples(ctx context.Context, c Caller, problemID string, source judge.Source) (verdict.Result, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return verdict.Result{}, err
	}
	_, content, err := s.core.Access(c).openProblem(ctx, problemID)
	if err != nil {
		return verdict.Result{}, err
	}
	cut := *s.asInContest(c, problemID, content)
	cut.Tests, cut.Grader, cut.Scoring = problem.Group{}, nil, problem.PassFail
	samples := sampleTests(content)
	for _, test := range samples[:min(len(samples), maxSamplesRun)] {
		cut.Tests.Members = append(cut.Tests.Members, problem.Member{Test: test})
	}
	if len(samples) == 0 || content.OutputOnly {
		return verdict.Result{}, Errorf(Invalid, "This problem has no samples to run on. Type an input of your own instead.")
	}
	if err := s.core.CheckSource(cut, &source); err != nil {
		return verdict.Result{}, err
	}
	turns := s.queue.Turns(ctx)
	defer turns.Close()
	var result verdict.Result
	err = s.core.WithSoundFiles(&cut, func() (err error) {
		result, err = s.judge.Judge(ctx, judge.Job{Problem: &cut, Source: source, Turns: turns, AllTests: true})
		return err
	})
	return result, err
}

// sampleTests are the tests that are samples. Where a statement's samples are no tests,
// each is checked as the first test is.
func sampleTests(p *problem.Problem) []*problem.Test {
	all := slices.Collect(p.Tests.All())
	samples := slices.DeleteFunc(slices.Clone(all), func(t *problem.Test) bool { return !t.Sample })
	if len(samples) > 0 || len(all) == 0 || p.Interactor != nil {
		return samples
	}
	for i, sample := range p.Samples {
		if sample.Input.Path != "" && sample.Output.Path != "" {
			samples = append(samples, &problem.Test{
				Name: fmt.Sprint("sample/", i+1), Sample: true, Input: sample.Input, Answer: sample.Output, Limits: all[0].Limits,
				Comparison: all[0].Comparison, CheckerArgs: all[0].CheckerArgs, Points: all[0].Points, CheckerScore: all[0].CheckerScore,
			})
		}
	}
	return samples
}

// Prelude counts the lines that the problem puts before a source, which compilers count too.
func (p Problem) Prelude(languageID string) int {
	i := slices.IndexFunc(p.Languages, func(l *language.Language) bool { return l.ID == languageID })
	if i < 0 {
		return 0
	}
	include, own := p.includes[p.Languages[i].Family]
	if !own {
		include = p.includes[""]
	}
	if include.Prepend == "" {
		return 0
	}
	return strings.Count(include.Prepend, "\n") + 1
}
