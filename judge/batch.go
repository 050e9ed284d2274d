package judge

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"gavel/judge/language"
	"gavel/judge/problem/tree"
	"gavel/judge/sandbox"
)

// Batch is one program, and runs of it on terms that its author sets in full.
type Batch struct {
	Language string
	// Source is the one file to compile. Without one, Files hold the Bash scripts of language.SelfBuilt.
	Source SourceFile
	// Files lie beside the source while it is compiled, and in each run's work folder.
	Files []SourceFile
	// Flags are further arguments for the compiler.
	Flags []string
	Runs  []*BatchRun
	Turns Turns
}

// BatchRun is one run of a Batch.
type BatchRun struct {
	Args       []string
	Input      []byte
	Limits     sandbox.Limits
	JoinStderr bool
	// Ended is told the outcome, and may ask for the run to be repeated.
	Ended func(Outcome) (again bool)
}

// Outcome is what a BatchRun gave.
type Outcome struct {
	sandbox.Usage
	Stdout []byte
	// Warnings is what the compiler printed.
	Warnings string
}

// RunBatch compiles once, and spreads the runs over idle slots. A source that does
// not compile gives a *language.CompileError. An interpreted one is not checked first.
func (j *Judge) RunBatch(ctx context.Context, batch Batch) (err error) {
	b := &batchWork{work: j.newWork(batch.Turns), left: slices.Clone(batch.Runs)}
	defer b.finish(&err)
	if err := b.build(ctx, batch); err != nil {
		return err
	}
	for err == nil && b.peek() != nil {
		err = b.runOwn(ctx)
		b.rest()
		err = errors.Join(err, b.borrowers.Wait())
	}
	return err
}

type batchWork struct {
	*work
	program   *language.Program
	selfBuilt bool
	files     []sandbox.File
	borrowers errgroup.Group

	mu   sync.Mutex
	left []*BatchRun
}

func (b *batchWork) build(ctx context.Context, batch Batch) error {
	l, err := b.judge.languages.Get(batch.Language)
	if err != nil {
		return err
	}
	source, compiles := language.Source{Flags: map[string][]string{l.ID: batch.Flags}}, !l.Interpreted()
	if b.selfBuilt = batch.Source.Name == ""; b.selfBuilt {
		l = language.SelfBuilt(l)
	} else {
		source.Files = []language.File{{Name: batch.Source.Name, Data: batch.Source.Data}}
	}
	source.Languages = []*language.Language{l}
	for _, f := range batch.Files {
		if namesClash(f.Name, batch.Source.Name) {
			continue
		}
		if b.selfBuilt && (f.Name == language.CompileScript || f.Name == language.RunScript) {
			text, _ := tree.Text(f.Data)
			f.Data, compiles = []byte(text), compiles || f.Name == language.CompileScript
		}
		source.Files = append(source.Files, language.File{Name: f.Name, Data: f.Data, Aside: true})
		// A self-built program brings its own files, but for the hidden ones that compiling drops.
		if !b.selfBuilt || strings.HasPrefix(f.Name, ".") {
			b.files = append(b.files, sandbox.Bytes(f.Name, f.Data))
		}
	}
	if compiles {
		b.program, err = b.compile(ctx, source)
	} else {
		b.program = language.Unchecked(source)
	}
	return err
}

func (b *batchWork) peek() *BatchRun {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.left) == 0 {
		return nil
	}
	return b.left[0]
}

// take removes the next run, unless allow refuses it.
func (b *batchWork) take(allow func(*BatchRun) bool) (run *BatchRun) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.left) > 0 && allow(b.left[0]) {
		run, b.left = b.left[0], b.left[1:]
	}
	return run
}

// runOwn spends the work's own turns until no run is left.
func (b *batchWork) runOwn(ctx context.Context) error {
	for {
		run := b.take(func(*BatchRun) bool { return true })
		if run == nil {
			return nil
		}
		err := b.turn(ctx, run.Limits.Memory, func(s *slot) error {
			b.spread(ctx)
			return b.execute(ctx, s, run)
		})
		if err != nil {
			return err
		}
	}
}

// spread starts a run on each slot that can be borrowed.
func (b *batchWork) spread(ctx context.Context) {
	for {
		var giveBack func()
		run := b.take(func(next *BatchRun) (lent bool) {
			giveBack, lent = b.turns.Borrow(next.Limits.Memory)
			return lent
		})
		if run == nil {
			return
		}
		b.borrowers.Go(func() error {
			err := b.inSlot(func(s *slot) error { return b.execute(ctx, s, run) })
			if giveBack(); err == nil {
				b.spread(ctx)
			}
			return err
		})
	}
}

func (b *batchWork) execute(ctx context.Context, s *slot, run *BatchRun) error {
	out := Outcome{Warnings: b.program.Warnings}
	command := b.program.Command(run.Limits, run.Args...)
	command.Input, command.Read = sandbox.Bytes("", run.Input), readInto(&out.Stdout, run.Limits.Output)
	command.Files, command.JoinStderr = b.files, run.JoinStderr
	if b.selfBuilt {
		command.Files, command.Program = slices.Concat(b.files, command.Program.Files), sandbox.Program{}
	}
	_, err := undisturbed(func() (err error) {
		out.Usage, err = b.run(ctx, s.author, command)
		return err
	})
	if err == nil && run.Ended(out) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.left = append(b.left, run)
	}
	return err
}
