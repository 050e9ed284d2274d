package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"gavel/judge/verdict"
	"gavel/web"
	"gavel/web/client"
	"gavel/web/service"
)

// Submit is the command that sends a source to a server and follows its judging.
type Submit struct {
	Problem  string   `arg:"" help:"The problem's id."`
	Files    []string `arg:"" name:"source" help:"The source file, or several that belong together."`
	Language string   `short:"l" placeholder:"ID" help:"The language, if the file's extension does not tell it."`
	Entry    string   `placeholder:"NAME" help:"The file or class to start from, among several."`
	Server   string   `env:"GAVEL_SERVER" placeholder:"URL" help:"The judge's address (default: this machine's)."`
	Token    string   `env:"GAVEL_TOKEN" help:"An API token."`
	User     string   `env:"GAVEL_USER" placeholder:"NAME" help:"Sign in by name instead, with the password in GAVEL_PASSWORD."`
	Key      string   `help:"An idempotency key: with the same one, a second run follows the first submission."`
	JSON     bool     `help:"Print one JSON document."`
}

// notAccepted gives the exit status of a verdict that has been printed.
type notAccepted int

func (notAccepted) Error() string   { return "" }
func (n notAccepted) ExitCode() int { return int(n) }

// Run exits with 0 for AC, 1 for another verdict, and 2 if the source was not judged.
func (c Submit) Run(ctx context.Context) error { return c.run(ctx, os.Stdout, os.Stderr) }

func (c Submit) run(ctx context.Context, stdout, stderr io.Writer) error {
	draft, err := c.draft()
	if err != nil {
		return err
	}
	judge, err := c.connect(stderr)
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

	view := submissionView{results: stdout, notes: stderr}
	if c.JSON {
		view.results = stderr
	}
	_, _ = fmt.Fprintf(stderr, "Submitted as %d.\n", accepted.ID)
	done, err := judge.Follow(ctx, accepted, view.show)
	if err != nil {
		return fmt.Errorf("submission %d is stored and will be judged, but following it failed: %w", accepted.ID, err)
	}
	if c.JSON {
		if err := json.NewEncoder(stdout).Encode(done); err != nil {
			return err
		}
	}
	switch done.Verdict {
	case verdict.AC:
		return nil
	case verdict.JE:
		return notAccepted(2)
	default:
		return notAccepted(1)
	}
}

func (c Submit) connect(stderr io.Writer) (*client.Client, error) {
	if c.Server == "" {
		c.Server = web.DefaultListen
	}
	return client.New(client.Options{
		Server: c.Server, Token: c.Token, User: c.User, Password: os.Getenv("GAVEL_PASSWORD"),
		OnRetry: func(cause error, wait time.Duration) {
			_, _ = fmt.Fprintf(stderr, "Retrying in %v: %s\n", wait.Round(100*time.Millisecond), printable(cause.Error()))
		},
	})
}

func (c Submit) draft() (client.Draft, error) {
	draft := client.Draft{Problem: c.Problem, Language: c.Language, Entry: c.Entry, Key: c.Key}
	room := service.OpSubmit.BodyLimit * 3 / 4 // after base64
	for _, path := range c.Files {
		content, err := readAtMost(path, room+1)
		if err != nil {
			return draft, err
		}
		if room -= int64(len(content)); room < 0 {
			return draft, fmt.Errorf("%s: a submission can have up to %d MiB", path, service.OpSubmit.BodyLimit*3/4>>20)
		}
		draft.Files = append(draft.Files, client.File{Name: filepath.Base(path), Content: content})
	}
	return draft, nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, limit))
}
