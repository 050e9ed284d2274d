package judge

import (
	"context"
	"errors"
	"io"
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
	// minFlood is the least output that can be blamed for an interactor's lack of memory.
	minFlood = 64 << 20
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

func (s *side) hasEnded() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

// endsSoon waits a moment for the side to end.
func (s *side) endsSoon() bool {
	select {
	case <-s.ended:
		return true
	case <-time.After(time.Millisecond):
		return false
	}
}

// interact runs the submission against the interactor. Nothing counts what passes
// between them, so if the interactor runs out of memory, a second run finds out
// whether the submission flooded it.
func (s *submission) interact(ctx context.Context, slot *slot, p *pass) (outcome, error) {
	o, err := s.converse(ctx, slot, p, nil)
	if !errors.Is(err, errJuryMemory) {
		return o, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	flooded := errors.New("flooded")
	again, _ := s.converse(ctx, slot, p, func(to io.Writer, from io.Reader) {
		if _, err := io.CopyN(to, from, max(p.limits.Output, minFlood)+1); err == nil {
			stop(flooded)
		}
	})
	if errors.Is(context.Cause(ctx), flooded) {
		return outcome{Ruling: tooMuchOutput(p.limits), usage: again.usage}, nil
	}
	return o, err
}

// converse joins the submission and the interactor by two plain pipes. If relay
// is not nil, it carries the submission's output.
//
// The verdict depends on what the submission sent, never on which side ended
// first: a rejection of what it sent wins over its own failure, and its failure
// wins over a complaint that it sent nothing more. So the interactor sees the
// end of its input only after a clean exit, and neither side gets an early SIGPIPE.
func (s *submission) converse(ctx context.Context, slot *slot, p *pass, relay func(io.Writer, io.Reader)) (o outcome, err error) {
	hearing, err := s.interactor.hear(p, nil)
	if err != nil {
		return o, err
	}
	command := s.command(p)
	hearing.command.Limits.Wall += command.Limits.Wall
	if !p.patient { // They take turns, and waking another core costs more than the exchange.
		command.Cores, hearing.command.Cores = slot.core, slot.core
	}
	held, err := connect(command, hearing.command)
	if err == nil && relay != nil {
		hearing.command.Stdin, err = through(relay, hearing.command.Stdin)
	}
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
	}
	switch {
	case jury.hasEnded():
	case author.err != nil:
		return o, author.err
	case failed():
		if catchUp(jury, slot.jury, command.Stdin); !jury.hasEnded() {
			jury.stop()
			o.usage.Queued += jury.usage.Queued
			return o, ctx.Err()
		}
	default:
		closeAll(held)
		for !jury.endsSoon() {
			discard(command.Stdin)
		}
	}
	if jury.err != nil || hearing.ruling.Verdict != verdict.AC {
		author.stop()
		return outcome{Ruling: hearing.ruling, usage: author.usage, left: hearing.left}, jury.err
	}
	unread := 0
	for unread <= maxUnread && !author.endsSoon() {
		unread += discard(hearing.command.Stdin)
	}
	closeAll(hearing.command.Stdin)
	<-author.ended
	if failed() && (unread <= maxUnread || o.Verdict != verdict.RE) {
		return o, author.err
	}
	o.Ruling, o.left = hearing.ruling, hearing.left
	return o, author.err
}

// catchUp lets the interactor go on until it has ended, or waits for more than the submission sent.
func catchUp(jury *side, box *sandbox.Box, output *os.File) {
	for deadline := time.Now().Add(catchUpTime); !jury.endsSoon() && time.Now().Before(deadline); {
		// It may sleep on a full pipe, so look before emptying that.
		if asleep := box.Asleep(); discard(output) == 0 && asleep {
			return
		}
	}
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

// through takes over a pipe, and returns one with what relay copies from it.
func through(relay func(io.Writer, io.Reader), from *os.File) (*os.File, error) {
	relayed, to, err := sandbox.Pipe()
	if err != nil {
		return from, err
	}
	go func() {
		defer closeAll(from, to)
		relay(to, from)
	}()
	return relayed, nil
}

// discard empties a pipe that has lost its reader, without waiting, and returns how much it held.
func discard(pipe *os.File) int {
	ready, _ := unix.IoctlGetInt(int(pipe.Fd()), unix.TIOCINQ)
	n, _ := pipe.Read(make([]byte, ready))
	return n
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // A pipe loses nothing by it, and may be closed already.
	}
}
