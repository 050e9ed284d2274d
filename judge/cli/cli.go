// Package cli holds the commands that judge without a server.
package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/docker/go-units"

	"gavel/judge"
	"gavel/judge/problem"
)

// Commands is this package's part of the command-line grammar.
type Commands struct {
	Judge  judgeCommand  `cmd:"" help:"Judge a source against a problem package. Exit status 0 for AC, 1 for another verdict, 2 if it could not judge."`
	Verify verifyCommand `cmd:"" help:"Check packages: validate their inputs, and judge their own solutions against their labels."`
	Run    runCommand    `cmd:"" help:"Compile a source and run it in the sandbox on standard input."`
	Stress stressCommand `cmd:"" help:"Run a generator against two solutions until they differ, and save that input."`

	Standings standingsCommand `cmd:"" help:"Print the final standings of a Contest API event feed, plain or gzipped, as TSV."`
	Collect   collectCommand   `cmd:"" help:"Judge a folder or zip that holds a subfolder of sources for each contestant."`
}

// status is an exit status that needs no message.
type status int

// The errors that end a command whose output has already said why.
const (
	Rejected      status = 1
	CouldNotJudge status = 2
	Withheld      status = 3
)

func (s status) Error() string { return "" }
func (s status) ExitCode() int { return int(s) }

// shared are the flags of every command here.
type shared struct {
	TimeLimit   time.Duration `help:"CPU time for each test, such as 1s or 500ms (default: the package's, or 1s)." placeholder:"1s"`
	MemoryLimit byteSize      `help:"Memory for each test (default: the package's, or 256MiB)." placeholder:"256MiB"`
	Slots       int           `help:"How many programs run at once (default: one for each physical core)."`
}

type byteSize int64

func (b *byteSize) UnmarshalText(text []byte) error {
	size, err := units.RAMInBytes(string(text))
	if err != nil || size < 1<<20 {
		return fmt.Errorf("%q is not a size of at least 1MiB, such as 256MiB", text)
	}
	*b = byteSize(size)
	return nil
}

// Validate is called by the parser.
func (s shared) Validate() error {
	if s.TimeLimit < 0 || s.TimeLimit > time.Hour {
		return errors.New("--time-limit must be between 0 and 1h")
	}
	return nil
}

func (s shared) limits() problem.Limits {
	return problem.Limits{Time: s.TimeLimit, Memory: int64(s.MemoryLimit)}
}

// withJudge runs use with a judge whose programs cannot see the private paths.
func (s shared) withJudge(ctx context.Context, settings judge.Settings, private []string, use func(*judge.Judge) error) error {
	settings.Slots, settings.Hide = cmp.Or(s.Slots, settings.Slots), append(settings.Hide, private...)
	j, err := judge.Open(settings)
	if err != nil {
		return err
	}
	err = use(j)
	for built := j.Warming(); built != nil && ctx.Err() == nil; built = j.Warming() {
		select {
		case <-built:
			continue
		case <-time.After(100 * time.Millisecond):
		}
		fmt.Fprintln(os.Stderr, "Precompiling, once, so that the next run is faster…")
		select {
		case <-built:
		case <-ctx.Done():
		}
	}
	if closeErr := j.Close(); closeErr != nil {
		fmt.Fprintln(os.Stderr, "gavel: could not clean up:", closeErr) // The verdict stands.
	}
	return err
}

// prepare applies the flags to a problem, and makes it ready to judge.
func (s shared) prepare(ctx context.Context, j *judge.Judge, p *problem.Problem, scratch string) error {
	p.Limits.Time, p.Limits.Memory = cmp.Or(s.TimeLimit, p.Limits.Time), cmp.Or(int64(s.MemoryLimit), p.Limits.Memory)
	for test := range p.Tests.All() {
		test.Limits.Time, test.Limits.Memory = cmp.Or(s.TimeLimit, test.Limits.Time), cmp.Or(int64(s.MemoryLimit), test.Limits.Memory)
	}
	if p.Limits.Time == 0 {
		fmt.Fprintf(os.Stderr, "%s states no time limit; deriving one from its solutions\n", printable(p.Name))
	}
	err := j.Prepare(ctx, p, scratch, nil)
	for _, warning := range p.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", printable(warning))
	}
	return err
}

func withScratch(use func(scratch string) error) error {
	scratch, err := os.MkdirTemp("", "gavel-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	return use(scratch)
}

// PrintJSON writes what a command gives with --json.
func PrintJSON(document any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}
