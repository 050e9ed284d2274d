package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	judgecli "gavel/judge/cli"
	"gavel/judge/problem"
	"gavel/judge/verdict"
	"gavel/web"
	"gavel/web/client"
	"gavel/web/service"
)

// Submit is the command that sends a source to a server and follows its judging.
type Submit struct {
	Problem  string   `arg:"" help:"The problem's id."`
	Files    []string `arg:"" name:"source" help:"A source file, several, or a folder of them."`
	Language string   `short:"l" placeholder:"ID" help:"The language, if the file's extension does not tell it."`
	Entry    string   `placeholder:"NAME" help:"The file or class to start from, among several."`
	Server   string   `env:"GAVEL_SERVER" placeholder:"URL" help:"The judge's address (default: this machine's)."`
	Token    string   `env:"GAVEL_TOKEN" help:"An API token."`
	User     string   `env:"GAVEL_USER" placeholder:"NAME" help:"Sign in by name instead, with the password in GAVEL_PASSWORD."`
	Key      string   `help:"An idempotency key: with the same one, a second run follows the first submission."`
	JSON     bool     `help:"Print one JSON document."`
}

// Run exits with 0 for AC, 1 for another verdict, and 2 if the source was not judged.
func (c Submit) Run(ctx context.Context) error {
	draft, err := c.draft()
	if err != nil {
		return err
	}
	judge, err := c.connect()
	if err != nil {
		return err
	}
	accepted, err := judge.Submit(ctx, draft)
	if unclear, ok := errors.AsType[*client.UnclearError](err); ok {
		return fmt.Errorf("%w\nTo submit it once and only once, run this again with --key %s", err, unclear.Key)
	} else if refused, ok := errors.AsType[*client.Error](err); ok && refused.Status == http.StatusUnauthorized {
		return fmt.Errorf("%w\nSet GAVEL_TOKEN, or GAVEL_USER and GAVEL_PASSWORD", err)
	} else if err != nil {
		return fmt.Errorf("not submitted: %w", err)
	}

	view := submissionView{results: os.Stdout}
	if c.JSON {
		view.results = os.Stderr
	}
	fmt.Fprintf(os.Stderr, "Submitted as %d.\n", accepted.ID)
	done, err := judge.Follow(ctx, accepted, view.show)
	if err != nil {
		return fmt.Errorf("submission %d is stored and will be judged, but following it failed: %w", accepted.ID, err)
	}
	if c.JSON {
		if err := json.NewEncoder(os.Stdout).Encode(done); err != nil {
			return err
		}
	}
	switch done.Verdict {
	case verdict.AC:
		return nil
	case verdict.JE:
		return judgecli.CouldNotJudge
	default:
		return judgecli.Rejected
	}
}

func (c Submit) connect() (*client.Client, error) {
	if c.Server == "" {
		c.Server = web.DefaultListen
	}
	return client.New(client.Options{
		Server: c.Server, Token: c.Token, User: c.User, Password: os.Getenv("GAVEL_PASSWORD"),
		OnRetry: func(cause error, wait time.Duration) {
			fmt.Fprintf(os.Stderr, "Retrying in %v: %s\n", wait.Round(100*time.Millisecond), cause)
		},
	})
}

func (c Submit) draft() (client.Draft, error) {
	draft := client.Draft{Problem: c.Problem, Language: c.Language, Entry: c.Entry, Key: c.Key}
	source, err := judgecli.ReadSource(c.Language, c.Files...)
	var size int64
	for _, f := range source.Files {
		size += int64(len(f.Data))
		draft.Files = append(draft.Files, client.File{Name: f.Name, Content: f.Data})
	}
	// A server hangs up on a larger body, which would look like a failure worth retrying.
	if most := service.OpSubmit.BodyLimit * 3 / 4; size > most { // after base64
		return draft, fmt.Errorf("a submission can have up to %d MiB", most>>20)
	}
	return draft, err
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
	if s.Done() {
		judgecli.PrintResult(v.results, problem.Limits{}, s.Result)
	}
}
