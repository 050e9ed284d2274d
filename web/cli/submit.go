package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	judgecli "gavel/judge/cli"
	"gavel/judge/problem"
	"gavel/web/client"
)

// RemoteCommands are those of a contestant or a pupil.
type RemoteCommands struct {
	Login  Login  `cmd:"" help:"Sign in to a server, for submit and test."`
	Logout Logout `cmd:"" help:"Sign out of a server."`
	Test   Test   `cmd:"" help:"Judge a source on its problem's samples, on this machine."`
	Submit Submit `cmd:"" help:"Send a source to a server and wait for its verdict."`
}

// Submit is the command that sends a source to a server and follows its judging.
type Submit struct {
	workFlags
	Key string `help:"An idempotency key: with the same one, a second run follows the first submission."`
}

// Run exits with 0 for AC, 1 for another verdict, 2 if the source was not judged, and 3 if its verdict is withheld.
func (c Submit) Run(ctx context.Context) error {
	w, err := c.open(ctx)
	if err != nil {
		return fmt.Errorf("not submitted: %w", err)
	}
	return w.submit(ctx, c.Key)
}

func (w work) submit(ctx context.Context, key string) error {
	draft := w.draft()
	draft.Contest, draft.Assignment, draft.Key = w.Contest, w.Assignment, key
	purpose := "as practice"
	if w.Contest != 0 {
		draft.Problem, purpose = w.Label, fmt.Sprintf("to the contest %q", w.Event)
	} else if w.Assignment != 0 {
		purpose = fmt.Sprintf("for the assignment %q", w.Event)
	}
	fmt.Fprintf(os.Stderr, "Submitting %s %s.\n", w.name(), purpose)
	accepted, err := w.server.Submit(ctx, draft)
	if unclear, ok := errors.AsType[*client.UnclearError](err); ok {
		return fmt.Errorf("%w\nTo submit it once and only once, run gavel submit again with --key %s", err, unclear.Key)
	} else if err != nil {
		return fmt.Errorf("not submitted: %w", err)
	}
	fmt.Fprintf(os.Stderr, "Submitted as %d.\n", accepted.ID)
	view := submissionView{results: w.progress()}
	done, err := w.server.Follow(ctx, accepted, view.show)
	if err != nil {
		return fmt.Errorf("submission %d is stored and will be judged, but following it failed: %w", accepted.ID, err)
	}
	return w.finish(done, done.Verdict)
}

// nameWidth lines up the usual names of tests, which are not known beforehand.
const nameWidth = 24

// submissionView prints what is new each time that it is shown a submission.
type submissionView struct {
	results         io.Writer
	position, tests int
}

func (v *submissionView) show(s client.Submission) {
	if s.Position != v.position && s.ExpectedWaitMS >= 1000 {
		wait := (time.Duration(s.ExpectedWaitMS) * time.Millisecond).Round(time.Second)
		fmt.Fprintf(os.Stderr, "Queued at position %d, about %v to wait.\n", s.Position, wait)
	}
	if len(s.Tests) < v.tests {
		fmt.Fprintln(os.Stderr, "The server is judging it again.")
		v.tests = 0
	}
	for _, t := range s.Tests[v.tests:] {
		judgecli.PrintTest(v.results, nameWidth, t)
	}
	v.position, v.tests = s.Position, len(s.Tests)
	if s.Withheld {
		fmt.Fprintln(v.results, "The verdict is withheld until the results are out.")
	} else if s.Done() {
		judgecli.PrintResult(v.results, problem.Limits{}, s.Result)
	}
}
