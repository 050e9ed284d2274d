package judge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"gavel/judge/check"
	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/sandbox"
)

// juryLimits bound one run of a checker, grader, validator or generator.
var juryLimits = sandbox.Limits{CPU: time.Minute, Wall: 2 * time.Minute, Patient: true, Memory: 2 << 30, Output: 1 << 30, Work: 1 << 30}

// maxCarried bounds what a jury program may leave for the next pass, or as a log.
const maxCarried = 256 << 20

var errJuryMemory = errors.New("it ran out of memory")

// languagesOf returns the languages to try on a package's program.
func (j *Judge) languagesOf(program *problem.Program) ([]*language.Language, error) {
	if program.Language != "" {
		return j.languages.Family(program.Language)
	}
	var names []string
	for _, f := range program.Files {
		names = append(names, f.Name)
	}
	if slices.Contains(names, "build") || slices.Contains(names, "run") {
		return []*language.Language{j.languages.Scripted()}, nil
	}
	return j.languages.Guess(names...)
}

// compileJury compiles a package's own program, whose failure is never the author's.
func (w *work) compileJury(ctx context.Context, role string, program *problem.Program) (*language.Program, error) {
	languages, err := w.judge.languagesOf(program)
	if err != nil {
		return nil, fmt.Errorf("the %s %s: %w", role, program.Name, err)
	}
	files, err := readFiles(program.Files)
	if err != nil {
		return nil, err
	}
	const testlib = "testlib.h"
	if languages[0].Family == "cpp" && !slices.ContainsFunc(files, func(f SourceFile) bool { return f.Name == testlib }) {
		files = append(files, SourceFile{testlib, check.Testlib})
	}
	source := language.Source{Languages: languages, Entry: program.Entry}
	for _, f := range files {
		source.Files = append(source.Files, language.File{Name: f.Name, Data: f.Data})
	}
	compiled, err := w.compile(ctx, source)
	if failure, refused := errors.AsType[*language.CompileError](err); refused {
		return nil, fmt.Errorf("the %s %s does not compile:\n%s", role, program.Name, failure.Message)
	}
	return compiled, err
}

// referee is a compiled checker or interactor.
type referee struct {
	*problem.Checker
	role    string
	program *language.Program
}

const roleChecker, roleInteractor = "checker", "interactor"

func (w *work) compileReferee(ctx context.Context, role string, checker *problem.Checker) (*referee, error) {
	if checker == nil {
		return nil, nil
	}
	program, err := w.compileJury(ctx, role, &checker.Program)
	return &referee{checker, role, program}, err
}

// hearing is one run of a referee.
type hearing struct {
	command *sandbox.Command
	// These are set when the command has run, and its error is nil.
	ruling check.Ruling
	left   []sandbox.File // what the referee wrote
}

// hear sets up the referee's run on a pass. output is nil for an interactor.
func (r *referee) hear(pass *pass, output *sandbox.File) (*hearing, error) {
	call, err := check.NewCall(r.Protocol, output == nil, pass.test, sandbox.WorkDir)
	if err != nil {
		return nil, err
	}
	h := &hearing{command: r.program.Command(juryLimits, call.Args...)}
	if r.Protocol == problem.Hydro && pass.number > 0 {
		h.command.Env = append(h.command.Env, fmt.Sprint("HYDRO_MULTI_PASS=", pass.number))
	}
	given := []sandbox.File{{Name: check.FeedbackDir}, named(check.InputName, pass.input), named(check.AnswerName, onDisk(pass.test.Answer))}
	if r.Protocol != problem.Kattis && r.Protocol != problem.Polygon {
		given = append(given, sandbox.Bytes(check.SourceName(r.Protocol), pass.source))
		for _, f := range r.Files { // These protocols let it open its data by a relative name.
			if !r.program.Language.Reads(f.Name) && path.Ext(f.Name) != ".h" {
				given = append(given, onDisk(f))
			}
		}
	}
	if output != nil && call.OutputOnStdin {
		h.command.Input = *output
	} else if output != nil {
		given = append(given, named(check.OutputName, *output))
	}
	h.command.Files = slices.Concat(pass.carried, given)
	var stdout []byte
	h.command.Read = readInto(&stdout, check.MaxWords)
	h.command.Collect = func(work *os.Root, usage *sandbox.Usage) (err error) {
		if usage.Exceeded == sandbox.MemoryLimit {
			return r.failure(pass.test, errJuryMemory)
		}
		if usage.Exceeded != sandbox.None || usage.Signal != 0 {
			return r.failure(pass.test, errors.New(juryEnding(usage)))
		}
		reply := check.Reply{ExitCode: usage.ExitCode, Stdout: stdout, Stderr: usage.Stderr, Work: work.FS()}
		if h.ruling, err = check.Read(r.Checker, pass.test, reply); err != nil {
			return r.failure(pass.test, err)
		}
		h.left, err = keepNew(work.FS(), given)
		return err
	}
	return h, nil
}

func (r *referee) failure(test *problem.Test, err error) error {
	return fmt.Errorf("the %s failed on test %s: %w", r.role, test.Name, err)
}

// juryEnding says how a jury program failed.
func juryEnding(usage *sandbox.Usage) string {
	ending := map[sandbox.Limit]string{
		sandbox.None:        usage.Ending(),
		sandbox.CPULimit:    "it ran out of time",
		sandbox.WallLimit:   "it ran out of wall time",
		sandbox.MemoryLimit: errJuryMemory.Error(),
		sandbox.OutputLimit: "it wrote too much",
	}[usage.Exceeded]
	if words := check.Words(usage.Stderr); words != "" {
		ending += ": " + words
	}
	return ending
}

// keepNew copies out of a work folder the files that were not put there.
func keepNew(work fs.FS, given []sandbox.File) (kept []sandbox.File, err error) {
	files, err := sandbox.ListFiles(work, ".")
	room := int64(maxCarried)
	for _, f := range files {
		if _, old := findFile(given, f.Name); old {
			continue
		}
		if room -= f.Size; room < 0 {
			return nil, fmt.Errorf("a jury program left more than %d MiB of files", maxCarried>>20)
		}
		data, err := fs.ReadFile(work, f.Name)
		if err != nil {
			return nil, err
		}
		kept = append(kept, sandbox.Bytes(f.Name, data))
	}
	return kept, err
}

// runJury gives a jury program a turn of its own, and fails unless it succeeds.
func (w *work) runJury(ctx context.Context, command *sandbox.Command) error {
	return w.turn(ctx, command.Limits.Memory, func(s *slot) error {
		usage, err := w.run(ctx, s.jury, command)
		if err == nil && !usage.Succeeded() {
			err = errors.New(juryEnding(&usage))
		}
		return err
	})
}
