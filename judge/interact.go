package judge

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"gavel/judge/sandbox"
	"gavel/judge/verdict"
)

const (
	// catchUpTime is how long an interactor may go on reading what a failed submission sent.
	catchUpTime = 3 * time.Second
	// maxUnread is how much a submission may write after it has been accepted.
	maxUnread = 16 << 20
)

// side is one of the two programs of an interaction.
type side struct {
	kill  context.CancelFunc
	ended chan struct{}
	// These are set before ended closes.
	usage sandbox.Usage
	err   error
}

func (s *submission) startSide(ctx context.Context, box *sandbox.Box, command *sandbox.Command) *side {
	run := &side{ended: make(chan struct{})}
	ctx, run.kill = context.WithCancel(ctx)
	go func() {
		defer close(run.ended)
		run.usage, run.err = s.run(ctx, box, command)
	}()
	return run
}

func (s *side) stop() {
	s.kill()
	<-s.ended
}

// interact runs the submission against the interactor, on two plain pipes.
//
// The verdict depends on what the submission sent, never on which side ended
// first: a rejection of what it sent wins over its own failure, and its failure
// wins over a complaint that it sent nothing more. So the interactor sees the
// end of its input only after a clean exit, and neither side gets an early SIGPIPE.
func (s *submission) interact(ctx context.Context, slot *slot, p *pass) (o outcome, err error) {
	hearing, err := s.interactor.hear(p, nil)
	if err != nil {
		return o, err
	}
	command := s.command(p)
	command.Limits.Wall += p.limits.Time * p.wallFactor // It also waits while the interactor thinks.
	hearing.command.Limits.Wall += command.Limits.Wall
	held, err := connect(command, hearing.command)
	defer closeAll(command.Stdin, command.Stdout, hearing.command.Stdin, hearing.command.Stdout, held)
	if err != nil {
		return o, err
	}
	jury, author := s.startSide(ctx, slot.jury, hearing.command), s.startSide(ctx, slot.author, command)
	defer jury.stop()
	defer author.stop()
	failed := func() bool {
		o.usage = author.usage
		o.Ruling = ending(&o.usage, p.limits, s.program.Language)
		return o.Verdict != verdict.AC
	}

	select {
	case <-jury.ended:
	case <-author.ended:
		if author.err != nil {
			return o, author.err
		}
		if !failed() {
			closeAll(held)
			discard(command.Stdin, jury.ended, func(int, bool) bool { return false }, nil)
		} else if deadline := time.Now().Add(catchUpTime); !discard(command.Stdin, jury.ended,
			func(_ int, waiting bool) bool { return waiting || time.Now().After(deadline) }, slot.jury) {
			jury.stop()
			o.usage.Queued += jury.usage.Queued
			return o, ctx.Err()
		}
	}
	if jury.err != nil || hearing.ruling.Verdict != verdict.AC {
		author.stop()
		return outcome{Ruling: hearing.ruling, usage: author.usage, left: hearing.left}, jury.err
	}
	cutOff := !discard(hearing.command.Stdin, author.ended, func(read int, _ bool) bool { return read > maxUnread }, nil)
	closeAll(hearing.command.Stdin)
	<-author.ended
	if failed() && (!cutOff || o.Verdict != verdict.RE) {
		return o, author.err
	}
	o.Ruling, o.left = hearing.ruling, hearing.left
	return o, author.err
}

// connect joins two commands, and returns a spare handle on the author's end of its output.
func connect(author, jury *sandbox.Command) (held *os.File, err error) {
	var errs [3]error
	author.Stdin, jury.Stdout, errs[0] = sandbox.Pipe()
	jury.Stdin, author.Stdout, errs[1] = sandbox.Pipe()
	var fd int
	if fd, errs[2] = unix.FcntlInt(author.Stdout.Fd(), unix.F_DUPFD_CLOEXEC, 0); errs[2] == nil {
		held = os.NewFile(uintptr(fd), "pipe")
	}
	return held, errors.Join(errs[:]...)
}

// discard empties a pipe that has lost its reader until its writer has ended,
// which it reports, or until giveUp says so. That is told how much was read, and
// whether the writer, if its box is given, waits for something other than this pipe.
func discard(pipe *os.File, ended <-chan struct{}, giveUp func(read int, waiting bool) bool, writer *sandbox.Box) bool {
	var buffer []byte
	for read := 0; ; {
		select {
		case <-ended:
			return true
		case <-time.After(time.Millisecond):
		}
		asleep := writer != nil && writer.Asleep()
		ready, _ := unix.IoctlGetInt(int(pipe.Fd()), unix.TIOCINQ)
		if ready > len(buffer) {
			buffer = make([]byte, ready)
		}
		n, _ := pipe.Read(buffer[:ready])
		if read += n; giveUp(read, asleep && ready == 0) {
			return false
		}
	}
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // A pipe loses nothing by it, and may be closed already.
	}
}
