package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// ErrDisturbed marks a run that says nothing about its program, because the
// machine was suspended or out of memory, or the slot process died. Run it again.
var ErrDisturbed = errors.New("the run was disturbed")

// Program is a set of files to show read-only in ProgramDir. A box keeps the
// last one that it was given, and knows it by its ID.
type Program struct {
	ID    string
	Files []File
}

// Limits bound a run, over all its threads and children. Sizes are in bytes.
type Limits struct {
	CPU, Wall time.Duration
	Patient   bool  // Wall leaves out the time spent waiting for a core
	Memory    int64 // the stack may use all of it; written files count too
	Output    int64 // on standard output, unless that is Command.Stdout
	Work      int64 // room in WorkDir beside Command.Files, rounded up to 64 MiB

	// These are optional. A program may lift Stack and FileSize, within Memory and Work.
	Stack, FileSize, Processes int64
}

// Command is one run.
type Command struct {
	Args    []string // Args[0] is a path
	Env     []string // added to a small fixed environment
	Program Program
	Files   []File // put in WorkDir
	Limits  Limits
	Cores   []int // where it starts to run; none means anywhere

	Input File
	// Read consumes standard output while the program runs. It may stop early.
	Read func(stdout io.Reader) error
	// Stdin and Stdout connect the program to pipes, in place of Input and Read.
	// Stdout is closed once the program has it.
	Stdin, Stdout *os.File
	// JoinStderr sends standard error where standard output goes.
	JoinStderr bool

	// Collect reads WorkDir once every process is gone.
	Collect func(work *os.Root, usage *Usage) error
}

// Limit names the limit that a run went past.
type Limit int

// The limits that stop a run.
const (
	None Limit = iota
	CPULimit
	WallLimit
	MemoryLimit
	OutputLimit
)

// Usage is how a run ended and what it used.
type Usage struct {
	Exceeded Limit
	ExitCode int            // -1 after a signal
	Signal   syscall.Signal // 0 after an exit

	CPU, Wall time.Duration
	// Queued is how long the program had waited for a core, if it met the wall limit or was cancelled.
	Queued time.Duration
	Memory int64 // the peak

	Stderr    []byte
	StderrCut bool
}

// Succeeded reports whether the program exited with 0 within its limits.
func (u *Usage) Succeeded() bool { return u.Exceeded == None && u.ExitCode == 0 }

// Ending says in words how the program ended.
func (u *Usage) Ending() string {
	if u.Signal != 0 {
		return fmt.Sprintf("%s (%s)", u.Signal, unix.SignalName(u.Signal))
	}
	return fmt.Sprintf("exit status %d", u.ExitCode)
}
