package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gavel/judge"
	"gavel/judge/check"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

type stressCommand struct {
	Generator string `arg:"" help:"A program that prints one input. Its argument is the round's number, to seed it."`
	Trusted   string `arg:"" help:"The solution whose output is taken as the answer."`
	Other     string `arg:"" help:"The solution to compare with it."`

	Rounds    int      `help:"Stop after this many inputs." default:"1000"`
	Save      string   `help:"Where to save the input. A file that exists is kept, and a number added." default:"stress.in" placeholder:"FILE"`
	Tolerance *float64 `help:"Accept numbers that differ by this much, absolutely or relatively."`
	shared
}

func (c *stressCommand) Run(ctx context.Context, settings judge.Settings) error {
	return c.withJudge(ctx, settings, nil, func(j *judge.Judge) error {
		var sources [3]judge.Source
		for i, path := range []string{c.Generator, c.Trusted, c.Other} {
			var err error
			if sources[i], err = ReadSource("", path); err == nil {
				err = j.Check(nil, sources[i])
			}
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		found, err := j.Stress(ctx, judge.Stress{
			Generator: sources[0], Solutions: [2]judge.Source(sources[1:]), Limits: c.limits(), Rounds: c.Rounds,
			Comparison: problem.Comparison{Rule: problem.Tokens, AbsoluteTolerance: c.Tolerance, RelativeTolerance: c.Tolerance},
			OnRound:    func(round int) { showProgress("round %d of %d", round, c.Rounds) },
		})
		showProgress("")
		if err != nil {
			return err
		}
		if found == nil {
			fmt.Printf("The solutions agree on %d inputs.\n", c.Rounds)
			return nil
		}
		return c.report(found)
	})
}

func (c *stressCommand) report(found *judge.Counterexample) error {
	for i, name := range []string{c.Trusted, c.Other} {
		if out := found.Outputs[i]; out.Verdict != verdict.AC {
			fmt.Printf("In round %d, %s got %s: %s\n%s\n", found.Round, name, out.Verdict, out.Message, indent(check.Words(out.Stderr)))
		}
	}
	if found.Difference != "" {
		fmt.Printf("In round %d, %s differs from %s:\n%s\n", found.Round, c.Other, c.Trusted, indent(found.Difference))
	}
	file, err := createNew(c.Save)
	if err != nil {
		return err
	}
	_, err = file.Write(found.Input)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	fmt.Println("The input is saved in", file.Name())
	return Rejected
}

func createNew(name string) (*os.File, error) {
	extension := filepath.Ext(name)
	for n, candidate := 2, name; ; n++ {
		file, err := os.OpenFile(candidate, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		candidate = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n, extension)
	}
}
