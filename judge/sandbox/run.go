package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"syscall"

	"gavel/judge/sandbox/slot"
)

var environment = []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + WorkDir, "TMPDIR=" + WorkDir, "LANG=C.UTF-8"}

// Run returns when the program and all that it started are gone. Cancelling ctx
// kills it; the Usage then says what it had used.
func (b *Box) Run(ctx context.Context, c *Command) (Usage, error) {
	if err := ctx.Err(); err != nil {
		return Usage{}, err
	}
	if err := b.prepare(c); err != nil {
		b.Close()
		return Usage{}, err
	}
	reply, overflowed, err := b.exchange(ctx, c)
	if reply == nil {
		b.Close()
		return Usage{}, err
	}
	defer b.tidy()
	usage, measureErr := b.measure(c, reply, overflowed)
	if reply.Stop == slot.Killed && !overflowed && err == nil {
		return usage, ctx.Err()
	}
	if err = errors.Join(err, measureErr); err == nil && c.Collect != nil {
		err = c.Collect(b.work.root, &usage)
	}
	return usage, err
}

// exchange has the slot process run the command. Without a reply, its state is unknown.
func (b *Box) exchange(ctx context.Context, c *Command) (_ *slot.Reply, overflowed bool, err error) {
	b.runs++
	conn, id := &b.process.conn, b.runs
	own, err := b.takeStreams()
	if err != nil {
		return nil, false, err
	}
	defer own.close()
	if err := b.send(c, own); err != nil {
		return nil, false, err
	}
	b.spare, _ = newStreams() // The next run meets the error again.
	b.running.Store(b.group)
	defer b.running.Store(nil)
	kill := func() { _ = conn.Send(slot.Request{Kill: id}) } // A failure shows when the reply is read.
	killed := make(chan struct{})
	stop := context.AfterFunc(ctx, func() { kill(); close(killed) })
	defer func() {
		if !stop() {
			<-killed // The socket must outlive its use.
		}
	}()

	var readErr error
	if c.Stdout == nil {
		if overflowed, readErr = consume(own.output, c); overflowed || readErr != nil {
			kill()
		}
	}
	var reply slot.Reply
	if _, err := conn.Receive(&reply); err != nil {
		return nil, false, lost(err)
	}
	if reply.Error == syscall.ENOEXEC.Error() {
		return nil, false, fmt.Errorf("cannot start %s: %w", c.Args[0], syscall.ENOEXEC)
	}
	if reply.Error != "" {
		return nil, false, fmt.Errorf("cannot start %s: %s", c.Args[0], reply.Error)
	}
	return &reply, overflowed, readErr
}

// send starts the run, on the box's own streams unless the command brings some.
func (b *Box) send(c *Command, own *streams) error {
	stdin, stdout := cmp.Or(c.Stdin, own.stdin), cmp.Or(c.Stdout, own.stdout)
	defer own.stdin.Close()
	defer stdout.Close()
	if c.Stdin == nil {
		if err := c.Input.sealInto(stdin); err != nil {
			return err
		}
	}
	run := &slot.Run{
		ID: b.runs, Cores: c.Cores, Args: c.Args, Env: slices.Concat(c.Env, environment),
		CPU: c.Limits.CPU, Wall: c.Limits.Wall, Patient: c.Limits.Patient,
		Stack:    min(uint64(cmp.Or(c.Limits.Stack, c.Limits.Memory)), b.sandbox.maxStack),
		FileSize: uint64(c.Limits.FileSize), JoinStderr: c.JoinStderr,
	}
	if err := b.process.conn.Send(slot.Request{Run: run}, int(stdin.Fd()), int(stdout.Fd())); err != nil {
		return lost(err)
	}
	return nil
}

// consume reads standard output to its end or to just past its limit.
func consume(stdout io.Reader, c *Command) (overflowed bool, err error) {
	limited := &io.LimitedReader{R: stdout, N: c.Limits.Output + 1}
	if c.Read != nil {
		err = c.Read(limited)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, limited)
	}
	return limited.N == 0, err
}

func (b *Box) measure(c *Command, reply *slot.Reply, overflowed bool) (Usage, error) {
	peak, oomKilled, err := b.group.Measure()
	u := Usage{
		ExitCode: reply.Status.ExitStatus(), CPU: reply.CPU, Wall: reply.Wall, Queued: reply.Queued, Memory: peak,
		Stderr: reply.Stderr, StderrCut: reply.StderrCut,
	}
	if reply.Status.Signaled() {
		u.Signal = reply.Status.Signal()
	}
	if peak == 0 {
		u.Memory = reply.MaxRSS
	}
	switch {
	case oomKilled && peak > 0 && peak < c.Limits.Memory/10*9:
		return u, fmt.Errorf("%w: the machine ran out of memory", ErrDisturbed)
	case oomKilled:
		u.Exceeded = MemoryLimit
	case overflowed:
		u.Exceeded = OutputLimit
	case reply.Paused && (reply.Stop != slot.NotStopped || u.CPU > c.Limits.CPU/2):
		// A hypervisor's pause can be billed as CPU time, so only a run far within its limits stands.
		return u, fmt.Errorf("%w: the machine was suspended", ErrDisturbed)
	case u.CPU > c.Limits.CPU:
		u.Exceeded = CPULimit
	case reply.Stop == slot.WallLimit:
		u.Exceeded = WallLimit
	}
	return u, err
}
