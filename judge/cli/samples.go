package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// UnfitError says that this machine cannot judge a source, though another might.
type UnfitError struct{ error }

func (e UnfitError) Unwrap() error { return e.error }

// JudgeHere judges a source on every test of a problem that needs no preparing, and prints
// each as it ends. A source that names no language gets the first of preferred that reads it.
func JudgeHere(ctx context.Context, settings judge.Settings, p *problem.Problem, source judge.Source, preferred []string, progress io.Writer) (result verdict.Result, _ error) {
	opened := false
	err := shared{}.withJudge(ctx, settings, nil, func(j *judge.Judge) (err error) {
		opened = true
		if source.Language, err = choose(j, source, preferred); err == nil {
			err = j.Check(p, source)
		}
		if err != nil {
			return UnfitError{err}
		}
		if result, err = j.Judge(ctx, judge.Job{Problem: p, Source: source, AllTests: true, OnTest: testPrinter(progress, p)}); err == nil {
			PrintVerdict(progress, result)
		}
		return err
	})
	if !opened {
		return result, UnfitError{err}
	}
	return result, err
}

// PrintVerdict is PrintResult for samples, which have no score.
func PrintVerdict(w io.Writer, r verdict.Result) {
	PrintResult(w, problem.Limits{}, verdict.Result{Verdict: r.Verdict, Message: r.Message})
}

func choose(j *judge.Judge, source judge.Source, preferred []string) (string, error) {
	if source.Language != "" || len(preferred) == 0 {
		return source.Language, nil
	}
	for _, id := range preferred {
		l, err := j.Language(id)
		if err == nil && slices.ContainsFunc(source.Files, func(f judge.SourceFile) bool { return l.Reads(f.Name) }) {
			return id, nil
		}
	}
	return "", fmt.Errorf("of the contest's languages (%s), none that is installed here reads these files", strings.Join(preferred, ", "))
}
