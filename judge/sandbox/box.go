package sandbox

import (
	"cmp"
	"errors"
	"log/slog"
	"sync/atomic"

	"gavel/judge/sandbox/cgroup"
	"gavel/judge/sandbox/slot"
)

const (
	// MaxProcesses is how many threads and processes a run may have at once.
	MaxProcesses = 128
	// workStep rounds the work folder's size, so that one mount serves most runs.
	workStep = 64 << 20
)

// Box runs one program at a time. It starts its slot process when first
// needed, and again if that dies.
type Box struct {
	sandbox *Sandbox
	process *process
	runs    uint64

	program   *folder
	programID string
	work      *folder
	workSize  int64
	group     *cgroup.Group
	spare     *streams
	running   atomic.Pointer[cgroup.Group] // the group, for other goroutines, during a run
}

// NewBox makes a box, which costs nothing until it is used.
func (s *Sandbox) NewBox() *Box { return &Box{sandbox: s} }

// Start makes sure that the slot process runs. Its error names the fix.
func (b *Box) Start() (err error) {
	if b.process != nil && b.process.alive() {
		return nil
	}
	b.Close()
	b.process, b.program, err = b.sandbox.startProcess()
	return err
}

// Close stops the slot process. The box can be used again.
func (b *Box) Close() {
	if b.process != nil {
		b.process.stop()
	}
	b.program.close()
	b.work.close()
	removeGroup(b.group)
	b.spare.close()
	b.process, b.program, b.programID, b.work, b.workSize, b.group, b.spare = nil, nil, "", nil, 0, nil, nil
}

// Asleep reports whether a program runs and all its threads wait for something.
// Unlike the other methods it may be called during Run.
func (b *Box) Asleep() bool {
	group := b.running.Load()
	return group != nil && group.Asleep()
}

// prepare gives the box the command's program, files and cgroup, and no others.
func (b *Box) prepare(c *Command) error {
	if err := b.Start(); err != nil {
		return err
	}
	if c.Program.ID != b.programID {
		b.programID = c.Program.ID
		if err := errors.Join(b.program.clear(), b.program.put(c.Program.Files)); err != nil {
			return err
		}
	}
	size := max(c.Limits.Work, 1)
	for _, file := range c.Files {
		size += file.Size
	}
	if size = (size + workStep - 1) / workStep * workStep; size != b.workSize {
		if err := b.replaceWork(size); err != nil {
			return err
		}
	}
	if err := b.work.put(c.Files); err != nil {
		return err
	}
	if limits := (cgroup.Limits{Memory: c.Limits.Memory, Processes: cmp.Or(c.Limits.Processes, MaxProcesses)}); b.group == nil || b.group.Limits != limits || !b.group.Reset() {
		return b.replaceGroup(limits)
	}
	return nil
}

// tidy removes what a run left. It cannot change the run's result, so a
// failure costs only the slot process.
func (b *Box) tidy() {
	if !b.work.untouched() {
		if err := b.replaceWork(b.workSize); err != nil {
			slog.Warn("could not clear a work folder; replacing its sandbox", "error", err)
			b.Close()
		}
	}
}

func (b *Box) replaceWork(size int64) (err error) {
	b.work.close()
	b.workSize = size
	b.work, err = b.process.askForFolder(slot.Request{WorkSize: size})
	return err
}

func (b *Box) replaceGroup(limits cgroup.Limits) error {
	group, err := b.sandbox.cgroups.New(limits)
	if err != nil {
		return err
	}
	if _, err = b.process.ask(slot.Request{Group: true}, group.Entry...); err != nil {
		removeGroup(group)
		return err
	}
	removeGroup(b.group)
	b.group = group
	return nil
}

func removeGroup(group *cgroup.Group) {
	if group == nil {
		return
	}
	if err := group.Close(); err != nil {
		slog.Warn("could not remove a cgroup", "error", err)
	}
}
