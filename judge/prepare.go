package judge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"gavel/judge/check"
	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/sandbox"
	"gavel/judge/verdict"
)

// Prepare makes a freshly read problem ready to judge: it compiles the jury's
// programs, generates missing inputs and answers into scratch, and derives a
// missing time limit. An error says why the package cannot be judged.
func (j *Judge) Prepare(ctx context.Context, p *problem.Problem, scratch string, turns Turns) (err error) {
	s := &submission{work: j.newWork(turns), Job: Job{Problem: p}}
	defer s.finish(&err)
	if err := s.compileJuryPrograms(ctx); err != nil {
		return err
	}
	if err := s.generateInputs(ctx, scratch); err != nil {
		return err
	}
	if err := s.generateAnswers(ctx, scratch); err != nil {
		return err
	}
	if p.Limits.Time == 0 {
		return s.deriveTimeLimit(ctx, p)
	}
	return nil
}

func (s *submission) generateInputs(ctx context.Context, scratch string) error {
	generators := map[string]*language.Program{}
	for test := range s.Problem.Tests.All() {
		if !test.Input.IsZero() || len(test.Generate) == 0 {
			continue
		}
		name := test.Generate[0]
		if generators[name] == nil {
			source := s.Problem.Generators[name]
			if source == nil {
				return fmt.Errorf("test %s needs the generator %s, which the package lacks", test.Name, name)
			}
			var err error
			if generators[name], err = s.compileJury(ctx, "generator", source); err != nil {
				return err
			}
		}
		command := generators[name].Command(juryLimits, test.Generate[1:]...)
		if test.GeneratedFile == "" {
			command.Read = saveAs(&test.Input, test.Name+".in", scratch)
		} else {
			command.Collect = func(work *os.Root, usage *sandbox.Usage) error {
				if !usage.Succeeded() {
					return nil
				}
				return collectInputs(work, s.Problem, test.Generate, scratch)
			}
		}
		if err := s.runJury(ctx, command); err != nil {
			return fmt.Errorf("the generator %s failed on test %s: %w", name, test.Name, err)
		}
	}
	return nil
}

// collectInputs saves every input that one run of a generator has left in a file.
func collectInputs(work *os.Root, p *problem.Problem, generate []string, scratch string) error {
	files, err := sandbox.ListFiles(work.FS(), ".")
	if err != nil {
		return err
	}
	for test := range p.Tests.All() {
		if !test.Input.IsZero() || !slices.Equal(test.Generate, generate) {
			continue
		}
		// Test 7 may be written as 7, 07 or 007.
		i := slices.IndexFunc(files, func(f sandbox.File) bool {
			return strings.TrimLeft(f.Name, "0") == strings.TrimLeft(test.GeneratedFile, "0")
		})
		if i < 0 {
			return fmt.Errorf("it wrote no file named %s", test.GeneratedFile)
		}
		if err := readFrom(files[i], saveAs(&test.Input, test.Name+".in", scratch)); err != nil {
			return err
		}
	}
	return nil
}

func (s *submission) generateAnswers(ctx context.Context, scratch string) error {
	p := s.Problem
	main := slices.IndexFunc(p.Solutions, func(s problem.Solution) bool { return s.Main })
	for test := range p.Tests.All() {
		if !test.Answer.IsZero() || main < 0 && p.Interactor != nil {
			continue
		}
		if main < 0 {
			return fmt.Errorf("test %s has no answer, and the package has no main solution to make one", test.Name)
		}
		if s.program == nil {
			var err error
			if s.Source, err = s.judge.sourceOf(p, &p.Solutions[main]); err == nil {
				err = s.compileCode(ctx)
			}
			if err != nil {
				return fmt.Errorf("the main solution %s must make the answers: %w", p.Solutions[main].Name, err)
			}
		}
		if err := s.generateAnswer(ctx, test, scratch); err != nil {
			return fmt.Errorf("the main solution %s failed on test %s: %w", p.Solutions[main].Name, test.Name, err)
		}
		p.Limits.Output = max(p.Limits.Output, 2*test.Answer.Size)
	}
	return nil
}

// generateAnswer keeps the main solution's output, or the log of its interactor.
func (s *submission) generateAnswer(ctx context.Context, test *problem.Test, scratch string) error {
	generous := problem.Limits{Time: juryLimits.CPU, Memory: juryLimits.Memory, Output: juryLimits.Output}
	first := pass{test: test, limits: generous, source: s.Source.Files[0].Data, input: onDisk(test.Input)}
	save := saveAs(&test.Answer, test.Name+".ans", scratch)
	return s.turn(ctx, generous.Memory, func(slot *slot) (err error) {
		var o outcome
		if s.interactor == nil {
			_, o.Ruling, err = s.execute(ctx, slot, &first, save)
		} else if o, err = s.runPasses(ctx, slot, first); err == nil {
			log, _ := findFile(o.left, check.OutputName)
			err = readFrom(log, save)
		}
		if err == nil && o.Verdict != verdict.AC {
			err = fmt.Errorf("%s: %s %s", o.Verdict, o.Message, o.Detail)
		}
		return err
	})
}

// saveAs returns a function that stores what it reads in scratch, and makes f that file.
func saveAs(f *problem.File, name, scratch string) func(io.Reader) error {
	return func(r io.Reader) error {
		file, err := os.CreateTemp(scratch, "generated-")
		if err != nil {
			return err
		}
		size, err := io.Copy(file, r)
		*f = problem.File{Name: name, Size: size, Path: file.Name()}
		return errors.Join(err, file.Close())
	}
}
