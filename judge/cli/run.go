package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"gavel/judge"
	"gavel/judge/verdict"
)

type runCommand struct {
	Source []string `arg:"" help:"A source file, several, or a folder of them."`

	Language string `help:"A language's id (default: by the file's extension)." short:"l"`
	JSON     bool   `help:"Print the result and the program's output as JSON."`
	shared
}

func (c *runCommand) Run(ctx context.Context, settings judge.Settings) error {
	source, err := ReadSource(c.Language, c.Source...)
	if err != nil {
		return err
	}
	return c.withJudge(ctx, settings, nil, func(j *judge.Judge) error {
		if err := j.Check(nil, source); err != nil {
			return err
		}
		input, err := readInput(ctx)
		if err != nil {
			return err
		}
		out, err := j.Run(ctx, judge.Trial{Source: source, Input: input, Limits: c.limits()})
		if err == nil {
			err = c.print(out)
		}
		if err == nil && out.Verdict != verdict.AC {
			return Rejected
		}
		return err
	})
}

// readInput reads standard input to its end, or until an interrupt.
func readInput(ctx context.Context) (input []byte, err error) {
	if isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, "Type the input, and end it with Ctrl-D.")
	}
	var read []byte
	failed := make(chan error, 1)
	go func() {
		var err error
		read, err = readAll(os.Stdin)
		failed <- err
	}()
	select {
	case err := <-failed:
		return read, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *runCommand) print(out judge.Output) error {
	if c.JSON {
		return PrintJSON(map[string]any{
			"verdict": out.Verdict, "message": out.Message, "stdout": string(out.Stdout), "stderr": string(out.Stderr),
			"exit_code": out.ExitCode, "time_ms": out.TimeMS, "memory_kb": out.MemoryKB,
		})
	}
	_, stdoutErr := os.Stdout.Write(out.Stdout)
	_, stderrErr := os.Stderr.Write(out.Stderr)
	word := paint(os.Stderr, out.Verdict, string(out.Verdict))
	if out.Verdict == verdict.CE {
		fmt.Fprintf(os.Stderr, "%s\n%s\n", printable(out.Message), word)
	} else {
		fmt.Fprintln(os.Stderr, word, figures(out.TimeMS, out.MemoryKB), out.Message)
	}
	return errors.Join(stdoutErr, stderrErr)
}
