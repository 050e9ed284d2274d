package slot

import (
	"cmp"
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	tick = 10 * time.Millisecond
	// MaxStderr is how much of a program's standard error is kept.
	MaxStderr = 64 << 10
)

// runner starts and watches programs, one at a time.
type runner struct {
	conn       *Conn
	switchUser bool
	group      group
	buffer     [MaxStderr]byte

	stack, fileSize uint64 // the soft limits now set
}

// process is one running program.
type process struct {
	pid, pidfd, stderr int
	cpuBefore, excused time.Duration
	clock              stopwatch
	reply              Reply
}

// run returns when the program and all that it started are gone. An error
// leaves the state unknown, and ends the slot process.
func (r *runner) run(run *Run, stdio []int, stderr [2]int) (*Reply, error) {
	if err := errors.Join(setLimit(unix.RLIMIT_STACK, &r.stack, run.Stack), setLimit(unix.RLIMIT_FSIZE, &r.fileSize, run.FileSize)); err != nil {
		return nil, err
	}
	cpuBefore, err := r.group.cpu()
	if err != nil {
		return nil, err
	}
	p := &process{stderr: stderr[0], cpuBefore: cpuBefore, clock: startStopwatch()}
	streams := []uintptr{uintptr(stdio[0]), uintptr(stdio[1]), uintptr(stderr[1])}
	if run.JoinStderr {
		streams[2] = streams[1]
	}
	refusal, err := r.start(p, run, streams)
	closeAll(stdio[0], stdio[1], stderr[1])
	if err != nil {
		return nil, err
	}
	if refusal != nil {
		return &Reply{Error: refusal.Error()}, nil
	}
	defer closeAll(p.pidfd)
	if err := r.watch(p, run); err != nil {
		return nil, err
	}
	if p.reply.Wall, p.reply.Paused = p.clock.read(); p.reply.Wall >= tick {
		if err := r.group.leave(); err != nil {
			return nil, err
		}
	}
	if p.reply.Stop == WallLimit || p.reply.Stop == Killed {
		p.reply.Queued = max(timeQueued()-p.excused, 0)
	}
	p.killAll()
	for r.readStderr(p) {
	}
	cpu, err := r.group.cpu()
	p.reply.CPU = cpu - p.cpuBefore
	return &p.reply, err
}

// Pipe makes a pipe that a program under another user id can open again, as /dev/stdout does.
func Pipe() (ends [2]int, err error) {
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return ends, err
	}
	return ends, unix.Fchmod(ends[0], 0o666)
}

// setLimit moves only the soft limit, so that a program may set its own. A size of 0 lifts it.
func setLimit(resource int, now *uint64, size uint64) error {
	if size == *now {
		return nil
	}
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil {
		return err
	}
	*now, limit.Cur = size, min(cmp.Or(size, limit.Max), limit.Max)
	return unix.Setrlimit(resource, &limit)
}

// start forks the program inside its cgroup. A refusal is the failure of exec.
func (r *runner) start(p *process, run *Run, stdio []uintptr) (refusal, err error) {
	attributes := &syscall.SysProcAttr{Setpgid: true, PidFD: &p.pidfd}
	if r.switchUser {
		attributes.Credential = &syscall.Credential{Uid: UID, Gid: UID}
	}
	if err := r.group.admit(attributes); err != nil {
		return nil, err
	}
	if len(run.Cores) > 0 {
		var before, pinned unix.CPUSet
		for _, core := range run.Cores {
			pinned.Set(core)
		}
		// The child inherits this. If the cores have been taken from us, it runs anywhere.
		if unix.SchedGetaffinity(0, &before) == nil && unix.SchedSetaffinity(0, &pinned) == nil {
			defer func() { _ = unix.SchedSetaffinity(0, &before) }()
		}
	}
	p.pid, refusal = syscall.ForkExec(run.Args[0], run.Args, &syscall.ProcAttr{Dir: WorkDir, Env: run.Env, Files: stdio, Sys: attributes})
	if refusal == nil && p.pidfd < 0 {
		return nil, errors.New("this kernel has no pidfd; gavel needs Linux 5.4 or later")
	}
	return refusal, nil
}

// watch returns when the program's first process has ended or must be stopped.
func (r *runner) watch(p *process, run *Run) error {
	events := []unix.PollFd{
		{Fd: int32(p.pidfd), Events: unix.POLLIN},
		{Fd: int32(p.stderr), Events: unix.POLLIN},
		{Fd: int32(r.conn.FD), Events: unix.POLLIN},
	}
	exit, stderr, server := &events[0], &events[1], &events[2]
	for nextCheck := tick; p.reply.Stop == NotStopped; {
		if _, err := unix.Poll(events, int(tick.Milliseconds())); errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return err
		}
		if exit.Revents != 0 {
			return nil
		}
		if stderr.Revents != 0 && !r.readStderr(p) {
			stderr.Fd = -1
		}
		if server.Revents != 0 {
			var request Request
			if _, err := r.conn.Receive(&request); err != nil {
				return err
			}
			if request.Kill == run.ID {
				p.reply.Stop = Killed
			}
		}
		if wall, _ := p.clock.read(); wall >= nextCheck {
			nextCheck = wall + tick/2
			if err := errors.Join(r.group.leave(), r.checkClocks(p, run, wall)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *runner) checkClocks(p *process, run *Run, wall time.Duration) error {
	cpu, err := r.group.cpu()
	if run.Patient && wall-p.excused > run.Wall {
		p.excused = max(p.excused, timeQueued())
	}
	if cpu-p.cpuBefore > run.CPU {
		p.reply.Stop = CPULimit
	} else if wall-p.excused > run.Wall {
		p.reply.Stop = WallLimit
	}
	p.reap(unix.WNOHANG) // Orphans would fill the limit on processes.
	return err
}

// reap collects ended processes, and reports whether any is left.
func (p *process) reap(options int) (left bool) {
	for {
		var status unix.WaitStatus
		var usage unix.Rusage
		pid, err := unix.Wait4(-1, &status, options|unix.WALL, &usage)
		if pid == p.pid {
			p.reply.Status, p.reply.MaxRSS, p.pid = status, usage.Maxrss<<10, -2
		}
		if pid == 0 || errors.Is(err, unix.ECHILD) {
			return pid == 0
		}
	}
}

// killAll empties the namespace. A fork cannot race with this kill: the kernel
// holds the task list while it signals, and refuses forks with a signal pending.
func (p *process) killAll() {
	if p.reap(unix.WNOHANG) {
		_ = unix.Kill(-1, unix.SIGKILL) // It fails only if all have ended meanwhile.
		p.reap(0)
	}
}

// readStderr keeps the start of standard error, and reports whether more may be ready.
func (r *runner) readStderr(p *process) bool {
	// A writer may outlive the program, in flight on a socket, so never block.
	ready, _ := unix.IoctlGetInt(p.stderr, unix.TIOCINQ)
	if ready == 0 {
		return false
	}
	n, _ := unix.Read(p.stderr, r.buffer[:])
	keep := min(max(n, 0), MaxStderr-len(p.reply.Stderr))
	p.reply.Stderr = append(p.reply.Stderr, r.buffer[:keep]...)
	p.reply.StderrCut = p.reply.StderrCut || keep < n
	return true
}
