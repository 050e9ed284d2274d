package judge

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"gavel/judge/check"
	"gavel/judge/problem"
	"gavel/judge/sandbox"
	"gavel/judge/verdict"
)

func (s *submission) runPass(ctx context.Context, slot *slot, p *pass) (o outcome, err error) {
	switch {
	case s.program == nil:
		return s.checkSent(ctx, slot, p)
	case s.interactor != nil:
		return s.interact(ctx, slot, p)
	}
	// A comparison reads the output as it comes. A checker gets it afterwards.
	var output spool
	defer output.close()
	receive := output.fill
	if s.checker == nil {
		receive = compareInto(&o, p.test)
	}
	var failure check.Ruling
	if o.usage, failure, err = s.execute(ctx, slot, p, receive); err != nil {
		return o, err
	}
	if failure.Verdict != verdict.AC {
		o.Ruling = failure
	} else if s.checker != nil {
		err = s.checkFile(ctx, slot, p, output.content(), &o)
	}
	// Java and Python exit with 0 when only a thread dies, and many solve in one for its stack.
	if o.Verdict == verdict.WA && refusedMemory(&o.usage, s.program.Language) {
		o.Ruling = tooMuchMemory(&o.usage, p.limits)
	}
	return o, err
}

// command starts the submission on a pass, with nothing connected yet.
func (s *submission) command(p *pass) *sandbox.Command {
	limits := enforced(p.limits)
	if s.interactor != nil {
		limits.Wall += p.limits.Time // It also waits while the interactor thinks.
	}
	if p.patient {
		limits.Wall, limits.Patient = limits.Wall*starvedWallFactor, true
	}
	command := s.program.Command(limits, p.test.Args...)
	command.Files = allOnDisk(slices.Concat(includeFor(s.Problem, s.program.Language).Files, p.test.Files))
	if state, left := findFile(p.carried, check.HydroState); left && cmp.Or(s.interactor, s.checker).Protocol == problem.Hydro {
		command.Files = append(command.Files, state)
	}
	command.Files = append(command.Files, s.dataFiles(command.Files)...)
	return command
}

// dataFiles are the submitted files that are no source, which a program may open
// by a relative name. None stands in for the problem's own files or for the output.
func (s *submission) dataFiles(given []sandbox.File) (data []sandbox.File) {
	if len(s.Source.Files) == 1 {
		return nil
	}
	taken := []string{s.Problem.InputFile, s.Problem.OutputFile}
	for _, f := range given {
		taken = append(taken, f.Name)
	}
	for _, f := range s.Source.Files {
		if !s.program.Language.Reads(f.Name) && !slices.ContainsFunc(taken, func(name string) bool { return namesClash(name, f.Name) }) {
			data = append(data, sandbox.Bytes(f.Name, f.Data))
		}
	}
	return data
}

// execute runs the submission on the pass's input, by streams or by named files.
// It hands the output to receive, and rules AC unless the run itself failed.
func (s *submission) execute(ctx context.Context, slot *slot, p *pass, receive func(io.Reader) error) (sandbox.Usage, check.Ruling, error) {
	command := s.command(p)
	if name := s.Problem.InputFile; name != "" {
		command.Files = append(command.Files, named(name, p.input))
	} else {
		command.Input = p.input
	}
	missing := false
	if name := s.Problem.OutputFile; name == "" {
		command.Read = receive
	} else {
		command.Collect = func(work *os.Root, usage *sandbox.Usage) error {
			info, err := work.Lstat(name)
			if missing = err != nil || !info.Mode().IsRegular() || info.Mode()&0o400 == 0; missing {
				return nil
			}
			if info.Size() > p.limits.Output {
				usage.Exceeded = sandbox.OutputLimit
				return nil
			}
			file, err := work.Open(name)
			if err != nil {
				return err
			}
			defer file.Close()
			return receive(file)
		}
	}
	usage, err := s.run(ctx, slot.author, command)
	ruling := ending(&usage, p.limits, s.program.Language)
	if ruling.Verdict == verdict.AC && missing {
		ruling = check.Ruling{Verdict: verdict.WA, Message: "the program wrote no file named " + s.Problem.OutputFile}
	}
	return usage, ruling, err
}

// checkSent checks the file that was sent for an output-only test.
func (s *submission) checkSent(ctx context.Context, slot *slot, p *pass) (o outcome, err error) {
	output, sent := s.outputs[p.test]
	if !sent && p.test.Sample {
		o.Ruling = check.Ruling{Verdict: verdict.AC, Message: "a sample needs no output"}
	} else if !sent {
		o.Ruling = check.Ruling{Verdict: verdict.WA, Message: "no output was sent for this test"}
	} else if output.Size > p.limits.Output {
		o.Ruling = tooMuchOutput(p.limits)
	} else if _, damage := output.WriteTo(io.Discard); damage != nil {
		o.Ruling = check.Ruling{Verdict: verdict.WA, Message: "this output is damaged in its zip: " + damage.Error()}
	} else {
		err = s.checkFile(ctx, slot, p, output, &o)
	}
	return o, err
}

// checkFile rules on a finished output.
func (s *submission) checkFile(ctx context.Context, slot *slot, p *pass, output sandbox.File, o *outcome) error {
	if s.checker == nil {
		return readFrom(output, compareInto(o, p.test))
	}
	h, err := s.checker.hear(p, &output)
	if err != nil {
		return err
	}
	_, err = s.run(ctx, slot.jury, h.command)
	o.Ruling, o.left = h.ruling, h.left
	return err
}

// compareInto returns a function that compares an output with the test's answer, and rules on it.
func compareInto(o *outcome, test *problem.Test) func(io.Reader) error {
	return func(output io.Reader) error {
		return readFrom(onDisk(test.Answer), func(answer io.Reader) error {
			difference, err := check.Compare(test.Comparison, output, answer)
			if err != nil {
				return fmt.Errorf("comparing on test %s: %w", test.Name, err)
			}
			if o.Ruling = (check.Ruling{Verdict: verdict.AC, Detail: difference}); difference != "" {
				o.Verdict = verdict.WA
			}
			return nil
		})
	}
}
