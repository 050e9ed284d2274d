package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"gavel/judge"
	judgecli "gavel/judge/cli"
	"gavel/judge/verdict"
	"gavel/web"
	"gavel/web/client"
	"gavel/web/service"
)

// workFlags are what submit and test both take.
type workFlags struct {
	Files    []string `arg:"" name:"source" help:"A source file, several, or a folder of them. A word before them names the problem."`
	Problem  string   `short:"p" placeholder:"NAME" help:"The problem's id or label (default: the file's name, or else its folder's)."`
	Contest  uint64   `short:"c" placeholder:"ID" help:"The contest, if several have the problem."`
	Language string   `short:"l" placeholder:"ID" help:"The language, if the file's extension does not tell it."`
	Entry    string   `placeholder:"NAME" help:"The file or class to start from, among several."`
	Server   string   `env:"GAVEL_SERVER" placeholder:"URL" help:"The judge's address (default: that of the last login, or this machine's)."`
	Token    string   `env:"GAVEL_TOKEN" help:"An API token, in place of the stored login."`
	User     string   `env:"GAVEL_USER" placeholder:"NAME" help:"Sign in by name instead, with the password in GAVEL_PASSWORD."`
	JSON     bool     `help:"Print one JSON document."`
}

// work is a source, the problem that it is for, and the server that has that.
type work struct {
	service.Destination
	source judge.Source
	server *client.Client
	json   bool
}

func (f workFlags) open(ctx context.Context) (w work, err error) {
	if len(f.Files) > 1 && f.Problem == "" && !strings.ContainsAny(f.Files[0], "./") {
		f.Problem, f.Files = f.Files[0], f.Files[1:]
	}
	if w.source, err = judgecli.ReadSource(f.Language, f.Files...); err != nil {
		return w, err
	}
	w.source.Entry, w.json = f.Entry, f.JSON
	var size int64
	for _, file := range w.source.Files {
		size += int64(len(file.Data))
	}
	// A server hangs up on a larger body, which would look like a failure worth retrying.
	if most := service.OpSubmit.BodyLimit * 3 / 4; size > most { // after base64
		return w, fmt.Errorf("a submission can have up to %d MiB", most>>20)
	}
	if w.server, err = f.connect(); err != nil {
		return w, err
	}
	w.Destination, err = f.lookUp(ctx, w.server)
	if refusedWith(err, http.StatusUnauthorized) {
		err = fmt.Errorf("%w\nRun gavel login, or set GAVEL_TOKEN, or GAVEL_USER and GAVEL_PASSWORD", err)
	}
	return w, err
}

// connect never mixes a credential from one place with an address from another.
func (f workFlags) connect() (*client.Client, error) {
	options := client.Options{Server: cmp.Or(f.Server, web.DefaultListen), Token: f.Token, User: f.User, Password: os.Getenv("GAVEL_PASSWORD")}
	if f.Token != "" || options.Password != "" {
		return dial(options)
	}
	stored, err := readLogins()
	if err != nil {
		return nil, err
	}
	server, err := client.Address(cmp.Or(f.Server, stored.Current, web.DefaultListen))
	if err != nil {
		return nil, err
	}
	entry, known := stored.Servers[server]
	if !known || f.User != "" && !strings.EqualFold(f.User, entry.User) {
		return nil, fmt.Errorf("%s is not signed in at %s; run gavel login %[2]s, or set GAVEL_TOKEN", cmp.Or(f.User, "this machine"), server)
	}
	return dial(client.Options{Server: server, Token: entry.Token})
}

func dial(options client.Options) (*client.Client, error) {
	options.OnRetry = func(cause error, wait time.Duration) {
		fmt.Fprintf(os.Stderr, "Retrying in %v: %s\n", wait.Round(100*time.Millisecond), plain(cause.Error()))
	}
	return client.New(options)
}

func refusedWith(err error, status int) bool {
	refused, ok := errors.AsType[*client.Error](err)
	return ok && refused.Status == status
}

// names lists what the problem may be called: as a file is, or else as the first one's folder.
func (f workFlags) names() (names []string) {
	if f.Problem != "" {
		return []string{f.Problem}
	}
	first, _ := filepath.Abs(f.Files[0]) // it has been read, so the working folder is there
	for _, path := range append([]string{first}, f.Files[1:min(len(f.Files), maxGuesses)]...) {
		names = append(names, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	}
	return slices.Compact(append(names, filepath.Base(filepath.Dir(first))))
}

// maxGuesses is how many files' names are tried as the problem's.
const maxGuesses = 3

func (f workFlags) lookUp(ctx context.Context, server *client.Client) (found service.Destination, err error) {
	names := f.names()
	for _, name := range names {
		err = server.Get(ctx, fmt.Sprintf("/api/v1/lookup?name=%s&contest=%d", url.QueryEscape(name), f.Contest), &found)
		if !refusedWith(err, http.StatusNotFound) {
			break
		}
	}
	switch {
	case refusedWith(err, http.StatusNotFound) && f.Problem == "" && f.Contest == 0:
		err = fmt.Errorf("you have no problem named %s; name it with --problem", strings.Join(names, " or "))
	case refusedWith(err, http.StatusConflict):
		err = fmt.Errorf("%w\nName one with --contest", err)
	}
	return found, err
}

func (w work) name() string {
	return plain(fmt.Sprintf("%s (%s)", cmp.Or(w.Label, w.Problem), w.Title))
}

// plain keeps a server's text from steering the terminal.
func plain(text string) string { return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ") }

func (w work) draft() client.Draft {
	draft := client.Draft{Problem: w.Problem, Language: w.source.Language, Entry: w.source.Entry}
	for _, f := range w.source.Files {
		draft.Files = append(draft.Files, client.File{Name: f.Name, Content: f.Data})
	}
	return draft
}

// progress is where tests are shown as they end.
func (w work) progress() io.Writer {
	if w.json {
		return os.Stderr
	}
	return os.Stdout
}

// finish prints the document if JSON is wanted, and returns the verdict's exit status.
func (w work) finish(document any, v verdict.Verdict) error {
	if w.json {
		if err := json.NewEncoder(os.Stdout).Encode(document); err != nil {
			return err
		}
	}
	switch v {
	case verdict.AC:
		return nil
	case verdict.JE:
		return judgecli.CouldNotJudge
	case "":
		return judgecli.Withheld
	default:
		return judgecli.Rejected
	}
}
