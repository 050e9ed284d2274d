package judge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// measuringTime is the time limit while solutions are measured.
const measuringTime = 60 * time.Second

// deriveTimeLimit applies the problem's rule to the solutions that set its limit.
func (w *work) deriveTimeLimit(ctx context.Context, p *problem.Problem) error {
	if p.TimeRule == nil || p.OutputOnly {
		p.Limits.Time = DefaultLimits.Time
		return nil
	}
	sources, err := w.judge.limitSetters(p)
	if err != nil {
		return err
	}
	slowest, err := w.slowest(ctx, p, sources)
	if err != nil {
		return err
	}
	if slowest < 0 {
		p.Warnings = append(p.Warnings, "the package states no time limit, and has no accepted solution that runs here to derive one from")
	}
	steps := math.Ceil(float64(slowest) * p.TimeRule.Multiplier / float64(p.TimeRule.Resolution))
	p.Limits.Time = time.Duration(max(steps, 1)) * p.TimeRule.Resolution
	return nil
}

// limitSetters leaves out Python where there is a choice and no PyPy: authors
// tune for that, and CPython's times would let slow solutions pass.
func (j *Judge) limitSetters(p *problem.Problem) (sources []Source, err error) {
	for i := range p.Solutions {
		if !p.Solutions[i].SetsLimit {
			continue
		}
		source, err := j.sourceOf(p, &p.Solutions[i])
		if _, unavailable := errors.AsType[*language.Unavailable](err); unavailable {
			continue
		} else if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	others := slices.DeleteFunc(slices.Clone(sources), func(s Source) bool { return s.candidates[0].ID == "python" })
	if len(others) > 0 {
		return others, nil
	}
	return sources, nil
}

// slowest is the CPU time of the slowest test of any source, or negative if none ran.
// It is remembered, so that a problem's limit stays the same from one day to the next.
func (w *work) slowest(ctx context.Context, p *problem.Problem, sources []Source) (time.Duration, error) {
	key, err := timingKey(p, sources)
	if err != nil {
		return 0, err
	}
	cache, slowest := w.judge.compiler.Cache, time.Duration(-1)
	if file := cache.Open(key); file != nil {
		defer file.Close()
		if _, err := fmt.Fscanf(file, "%d ns", &slowest); err == nil {
			return slowest, nil
		}
		slowest = -1
	}
	unhurried := *p
	unhurried.Limits.Time = measuringTime
	for _, source := range sources {
		result, err := w.judgeJob(ctx, Job{Problem: &unhurried, Source: source})
		if err != nil {
			return 0, err
		}
		for _, test := range result.Tests {
			if test.Verdict != verdict.TLE { // A solution that hangs here says nothing of the limit.
				slowest = max(slowest, time.Duration(test.TimeMS)*time.Millisecond)
			}
		}
	}
	cache.Put(key, strings.NewReader(fmt.Sprintf("%d ns", slowest)))
	return slowest, nil
}

// timingKey is a hash of all that the solutions' times depend on.
func timingKey(p *problem.Problem, sources []Source) (string, error) {
	hash := sha256.New()
	for _, source := range sources {
		fingerprint, err := source.candidates[0].Fingerprint()
		if err != nil {
			return "", err
		}
		fmt.Fprintf(hash, "%s %q\n", fingerprint, source.Files)
	}
	for f := range p.Files() {
		fmt.Fprintf(hash, "%q %d\n", f.Name, f.Size)
		if _, err := onDisk(*f).WriteTo(hash); err != nil {
			return "", err
		}
	}
	for test := range p.Tests.All() {
		fmt.Fprintf(hash, "%q %q %d\n", test.Args, test.CheckerArgs, cmp.Or(test.Limits.Memory, p.Limits.Memory))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}
