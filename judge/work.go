package judge

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"gavel/judge/language"
	"gavel/judge/sandbox"
)

// maxDisturbances is how often a run that the machine disturbed is started again.
const maxDisturbances = 3

// work is one caller's use of the slots, and of the programs that it compiled.
type work struct {
	judge *Judge
	turns Turns
	// own guards the work's own turn, as Turns.Take is for one goroutine at a time.
	own      sync.Mutex
	programs []*language.Program
}

func (j *Judge) newWork(turns Turns) *work {
	if turns == nil {
		turns = &inOrder{slots: j.slots.inOrder}
	}
	return &work{judge: j, turns: turns}
}

// finish ends the work, and marks the error that it ends with.
func (w *work) finish(err *error) {
	w.rest()
	for _, p := range w.programs {
		p.Close()
	}
	w.programs, *err = nil, markTransient(*err)
}

// turn waits for the work's next turn, and spends it on use.
func (w *work) turn(ctx context.Context, memory int64, use func(*slot) error) error {
	w.own.Lock()
	defer w.own.Unlock()
	if err := w.turns.Take(ctx, memory); err != nil {
		return fmt.Errorf("waiting for a slot: %w", err)
	}
	return w.inSlot(use)
}

// rest gives up the work's turn while it has nothing to run.
func (w *work) rest() {
	w.own.Lock()
	defer w.own.Unlock()
	w.turns.Release()
}

func (w *work) inSlot(use func(*slot) error) error {
	s := w.judge.slots.get(w)
	defer w.judge.slots.put(s)
	return use(s)
}

// run runs a command and charges its CPU time to the work.
func (w *work) run(ctx context.Context, box *sandbox.Box, command *sandbox.Command) (sandbox.Usage, error) {
	usage, err := box.Run(ctx, command)
	w.turns.Charge(usage.CPU)
	return usage, err
}

// undisturbed repeats an attempt that the machine disturbed, and returns the last disturbance.
func undisturbed(attempt func() error) (disturbance, err error) {
	for range maxDisturbances {
		if err = attempt(); !errors.Is(err, sandbox.ErrDisturbed) {
			break
		}
		disturbance = err
	}
	return disturbance, err
}

// compile takes a turn only if the program is not cached. The work keeps the program open.
func (w *work) compile(ctx context.Context, source language.Source) (*language.Program, error) {
	build, err := w.judge.compiler.Plan(source)
	if err != nil {
		return nil, err
	}
	program := build.Cached()
	if program == nil {
		_, err = undisturbed(func() error {
			return w.turn(ctx, language.CompileLimits.Memory, func(s *slot) error {
				compiled, cpu, err := build.Compile(ctx, s.author)
				program = compiled
				w.turns.Charge(cpu)
				return err
			})
		})
	}
	w.programs = append(w.programs, program)
	return program, err
}
