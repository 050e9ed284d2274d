package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"gavel/judge"
	judgecli "gavel/judge/cli"
	"gavel/judge/problem"
	"gavel/judge/verdict"
	"gavel/web/service"
)

// Test is the command that judges a source on a problem's samples.
type Test struct {
	workFlags
	Submit bool `help:"Then submit it, if it passes."`
}

// Run exits as Submit does.
func (c Test) Run(ctx context.Context, settings judge.Settings) error {
	w, err := c.open(ctx)
	if err != nil {
		return err
	}
	result, err := w.test(ctx, settings)
	if err != nil {
		return fmt.Errorf("not tested: %w", err)
	}
	if c.Submit && result.Verdict == verdict.AC {
		return w.submit(ctx, "")
	}
	return w.finish(result, result.Verdict)
}

func (w work) problemPath() string { return "/api/v1/problems/" + url.PathEscape(w.Problem) }

// test judges on this machine if it can, and otherwise says why and asks the server.
func (w work) test(ctx context.Context, settings judge.Settings) (result verdict.Result, err error) {
	var samples service.Samples
	if err := w.server.Get(ctx, w.problemPath()+"/samples", &samples); err != nil {
		return result, err
	}
	fmt.Fprintf(os.Stderr, "Testing %s, on its samples.\n", w.name())
	if samples.Judging != nil {
		result, err = w.testHere(ctx, settings, samples.Judging)
		unfit, ok := errors.AsType[judgecli.UnfitError](err)
		if !ok {
			return result, err
		}
		samples.Obstacle = unfit.Error()
	}
	fmt.Fprintf(os.Stderr, "This machine cannot judge them: %s.\nAsking the server, which stores nothing.\n", plain(samples.Obstacle))
	if err := w.server.Do(ctx, http.MethodPost, "/api/v1/runs/samples", w.draft(), &result); err != nil {
		return result, err
	}
	for _, t := range result.Tests {
		judgecli.PrintTest(w.progress(), nameWidth, t)
	}
	judgecli.PrintVerdict(w.progress(), result)
	return result, nil
}

func (w work) testHere(ctx context.Context, settings judge.Settings, terms *service.SampleJudging) (verdict.Result, error) {
	scratch, err := os.MkdirTemp("", "gavel-")
	if err != nil {
		return verdict.Result{}, err
	}
	defer os.RemoveAll(scratch)
	p := &problem.Problem{
		Limits: terms.Limits, InputFile: terms.InputFile, OutputFile: terms.OutputFile, Scoring: problem.PassFail, Languages: terms.Families,
		TimeFactors: terms.TimeFactors, MemoryFactors: terms.MemoryFactors, LanguageTerms: map[string]problem.LanguageTerms{},
	}
	var preferred []string
	for _, l := range terms.Languages {
		p.LanguageTerms[l.ID], preferred = problem.LanguageTerms{Flags: l.Flags, TimeFactor: l.TimeFactor}, append(preferred, l.ID)
	}
	for i, t := range terms.Tests {
		test := &problem.Test{Name: t.Name, Sample: true, Input: t.Input, Answer: t.Answer, Limits: t.Limits, Comparison: t.Comparison}
		path := filepath.Join(scratch, strconv.Itoa(i)) // a server's names choose no path here
		if err := errors.Join(w.fetch(ctx, &test.Input, path+".in"), w.fetch(ctx, &test.Answer, path+".ans")); err != nil {
			return verdict.Result{}, err
		}
		p.Tests.Members = append(p.Tests.Members, problem.Member{Test: test})
	}
	settings.Hide = append(settings.Hide, scratch)
	return judgecli.JudgeHere(ctx, settings, p, w.source, preferred, w.progress())
}

func (w work) fetch(ctx context.Context, f *problem.File, path string) error {
	var data []byte
	if err := w.server.Get(ctx, w.problemPath()+"/files/"+url.PathEscape(f.Hash), &data); err != nil {
		return err
	}
	if fmt.Sprintf("%x", sha256.Sum256(data)) != f.Hash {
		return fmt.Errorf("the sample %.100q did not arrive whole", f.Name)
	}
	f.Path = path
	return os.WriteFile(path, data, 0o600)
}
