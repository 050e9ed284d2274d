package runs

import (
	"bytes"
	"cmp"
	"fmt"
	"syscall"
	"time"
	"unicode/utf8"

	"gavel/judge"
	"gavel/judge/sandbox"
	"gavel/web/judge0/wire"
)

// runOf is a request's run, which is repeated as often as it asks while it is accepted.
func runOf(request *wire.Request, bounds wire.Bounds, done func(wire.Result)) *judge.BatchRun {
	// To Judge0 a limit of 0 is none at all, which no request may have.
	limit := func(name string) float64 { return cmp.Or(request.Limits[name], bounds.Most(name)) }
	duration := func(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
	size := func(name string) int64 { return int64(limit(name)) << 10 }
	cpuLimit := duration(limit(wire.CPUTime))
	run := &judge.BatchRun{
		Input: request.Stdin, JoinStderr: request.Switches[wire.JoinStderr],
		Limits: sandbox.Limits{
			CPU: cpuLimit + duration(request.Limits[wire.ExtraTime]), Wall: duration(limit(wire.WallTime)), Patient: true,
			Memory: size(wire.Memory), Stack: size(wire.Stack), Output: size(wire.FileSize), FileSize: size(wire.FileSize),
			// Under cgroup v1 the thread that starts the program counts too.
			Processes: int64(limit(wire.Processes)) + 1,
		},
	}
	run.Args, _ = wire.Split(request.Arguments) // Reading the request checked them.
	var count, memory int64
	var cpu time.Duration
	run.Ended = func(out judge.Outcome) (again bool) {
		result := resultOf(out, cpuLimit, request.Expected)
		count, cpu, memory = count+1, cpu+out.CPU, memory+out.Memory>>10
		if result.Status == wire.Accepted && count < int64(limit(wire.Repeats)) {
			return true
		}
		result.Usage.CPU, result.Usage.MemoryKB = cpu/time.Duration(count), memory/count
		done(result)
		return false
	}
	return run
}

var signalStatuses = map[syscall.Signal]wire.Status{
	syscall.SIGSEGV: wire.SegmentationFault, syscall.SIGXFSZ: wire.FileTooLarge,
	syscall.SIGFPE: wire.ArithmeticError, syscall.SIGABRT: wire.Aborted,
}

func resultOf(out judge.Outcome, cpuLimit time.Duration, expected []byte) wire.Result {
	r := wire.Result{Status: wire.Accepted, Stdout: out.Stdout, Stderr: out.Stderr, CompileOutput: []byte(out.Warnings)}
	if out.StderrCut {
		r.Stderr = wholeCharacters(r.Stderr)
	}
	if out.Exceeded != sandbox.None {
		r.Stdout = wholeCharacters(r.Stdout)
	}
	switch {
	case out.Exceeded == sandbox.MemoryLimit:
		r.Status, r.Message = wire.OtherRuntimeError, "Memory limit exceeded"
	case out.Exceeded == sandbox.OutputLimit:
		r.Status, r.Message, out.Signal = wire.FileTooLarge, "Output limit exceeded", syscall.SIGXFSZ
	case out.CPU > cpuLimit:
		r.Status, r.Message = wire.TimeLimitExceeded, "Time limit exceeded"
	case out.Exceeded == sandbox.WallLimit:
		r.Status, r.Message = wire.TimeLimitExceeded, "Time limit exceeded (wall clock)"
	case out.Signal != 0:
		r.Status, r.Message = cmp.Or(signalStatuses[out.Signal], wire.OtherRuntimeError), fmt.Sprintf("Caught fatal signal %d", out.Signal)
	case out.ExitCode != 0:
		r.Status, r.Message = wire.NonZeroExit, fmt.Sprint("Exited with error status ", out.ExitCode)
	case expected != nil && !sameOutput(out.Stdout, expected):
		r.Status = wire.WrongAnswer
	}
	r.Usage = &wire.Usage{Wall: out.Wall, ExitCode: out.ExitCode, Signal: int(out.Signal)}
	if out.Signal != 0 {
		r.Usage.ExitCode = 128 + int(out.Signal)
	}
	return r
}

// wholeCharacters drops the half of a character that cutting a text left at its end.
func wholeCharacters(text []byte) []byte {
	for start := len(text) - 1; start >= max(len(text)-utf8.UTFMax, 0); start-- {
		if utf8.RuneStart(text[start]) && !utf8.FullRune(text[start:]) {
			return text[:start]
		}
	}
	return text
}

// sameOutput ignores white space at the end of each line and of the whole.
func sameOutput(a, b []byte) bool {
	const space = " \t\r\v\f\x00"
	for len(a) > 0 || len(b) > 0 {
		var lineA, lineB []byte
		lineA, a, _ = bytes.Cut(a, []byte("\n"))
		lineB, b, _ = bytes.Cut(b, []byte("\n"))
		if !bytes.Equal(bytes.TrimRight(lineA, space), bytes.TrimRight(lineB, space)) {
			return false
		}
	}
	return true
}
