package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"gavel/web"
	"gavel/web/client"
)

// loginPatience is short, since the likeliest cause of silence is a mistyped address.
const loginPatience = 15 * time.Second

const mePath = "/api/v1/me"

// Login is the command that stores a token for a server, and makes that server the default.
type Login struct {
	Server string `arg:"" optional:"" env:"GAVEL_SERVER" help:"The judge's address (default: that of the last login, or this machine's)."`
	User   string `short:"u" env:"GAVEL_USER" placeholder:"NAME" help:"The account. Its password is asked for, or read from GAVEL_PASSWORD."`
	Token  bool   `help:"Ask for a token instead, from the site's page of tokens."`
}

// Run keeps no password.
func (c Login) Run(ctx context.Context) error {
	stored, err := readLogins()
	if err != nil {
		return err
	}
	// A password from the environment is meant for a server that was named with it.
	password := os.Getenv("GAVEL_PASSWORD")
	if c.Server == "" && password == "" {
		c.Server = stored.Current
	}
	server, err := client.Address(cmp.Or(c.Server, web.DefaultListen))
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Signing in at %s.\n", server)
	if err := findJudge(ctx, server); err != nil {
		return fmt.Errorf("not signed in: %w", err)
	}
	entry, err := c.signIn(ctx, server, password)
	if err != nil {
		return fmt.Errorf("not signed in: %w", err)
	}
	before := stored.Servers[server]
	stored.Current, stored.Servers[server] = server, entry
	if err := stored.save(); err != nil {
		return errors.Join(err, entry.revoke(ctx, server))
	}
	if before.Token != entry.Token {
		_ = before.revoke(ctx, server) // it may be gone already, and is forgotten either way
	}
	fmt.Printf("Signed in as %s.\n", plain(entry.User))
	return nil
}

// findJudge calls with no credentials, so that none go to a mistyped address, or in the clear to one that redirects to HTTPS.
func findJudge(ctx context.Context, server string) error {
	judge, err := dial(client.Options{Server: server, Deadline: loginPatience})
	if err != nil {
		return err
	}
	err = judge.Get(ctx, mePath, nil)
	refused, answered := errors.AsType[*client.Error](err)
	switch {
	case answered && refused.Status == http.StatusUnauthorized && refused.Reason != "":
		return nil
	case err == nil || answered && (refused.Status == http.StatusUnauthorized || refused.Status == http.StatusNotFound):
		return fmt.Errorf("%s is not the address of a gavel's first page", server)
	}
	return err
}

func (c Login) signIn(ctx context.Context, server, password string) (entry login, err error) {
	options, keys := client.Options{Server: server, User: c.User, Password: password, Deadline: loginPatience}, bufio.NewReader(os.Stdin)
	if c.Token {
		options.Token, err = ask(ctx, keys, "Token", true)
		options.Token = strings.TrimSpace(options.Token)
	} else if options.User == "" {
		options.User, err = ask(ctx, keys, "User name", false)
		options.User = strings.TrimSpace(options.User)
	}
	if err == nil && !c.Token && password == "" {
		options.Password, err = ask(ctx, keys, "Password", true)
	}
	if err != nil {
		return entry, err
	}
	judge, err := dial(options)
	if err != nil {
		return entry, err
	}
	var me struct{ Name string }
	if err := judge.Get(ctx, mePath, &me); err != nil || c.Token {
		return login{User: me.Name, Token: options.Token}, err
	}
	var made struct{ ID, Token string }
	err = judge.Do(ctx, http.MethodPost, tokensPath(me.Name), nil, &made)
	return login{me.Name, made.Token, made.ID}, err
}

func tokensPath(user string) string { return "/api/v1/users/" + url.PathEscape(user) + "/tokens" }

// ask reads a line, and on a terminal does not show a secret one.
func ask(ctx context.Context, keys *bufio.Reader, what string, secret bool) (string, error) {
	read := func() (string, error) { return keys.ReadString('\n') }
	input := int(os.Stdin.Fd())
	if state, err := term.GetState(input); err == nil {
		if fmt.Fprintf(os.Stderr, "%s: ", what); secret {
			defer fmt.Fprintln(os.Stderr)
			defer func() { _ = term.Restore(input, state) }() // after Ctrl-C too
			read = func() (string, error) {
				typed, err := term.ReadPassword(input)
				return string(typed), err
			}
		}
	}
	answer := make(chan string, 1)
	go func() {
		line, _ := read() // a last line needs no end, and none at all is reported below
		answer <- strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), "\r\n")
	}()
	select {
	case <-ctx.Done():
		return "", errors.New("interrupted")
	case line := <-answer:
		if line == "" {
			return "", fmt.Errorf("no %s was given", strings.ToLower(what))
		}
		return line, nil
	}
}

func (l login) revoke(ctx context.Context, server string) error {
	if l.TokenID == "" {
		return nil
	}
	judge, err := client.New(client.Options{Server: server, Token: l.Token, Deadline: loginPatience})
	if err == nil {
		err = judge.Do(ctx, http.MethodDelete, tokensPath(l.User)+"/"+url.PathEscape(l.TokenID), nil, nil)
	}
	if refusedWith(err, http.StatusUnauthorized) {
		return nil
	}
	return err
}

// Logout is the command that forgets a server's token.
type Logout struct {
	Server string `arg:"" optional:"" env:"GAVEL_SERVER" help:"The judge's address (default: that of the last login)."`
}

// Run also revokes the token, if gavel login made it.
func (c Logout) Run(ctx context.Context) error {
	stored, err := readLogins()
	if err != nil {
		return err
	}
	server, err := client.Address(cmp.Or(c.Server, stored.Current, web.DefaultListen))
	if err != nil {
		return err
	}
	entry, known := stored.Servers[server]
	if !known {
		return fmt.Errorf("you are not signed in at %s", server)
	}
	if delete(stored.Servers, server); stored.Current == server {
		stored.Current = ""
	}
	if err := stored.save(); err != nil {
		return err
	}
	if err := entry.revoke(ctx, server); err != nil {
		return fmt.Errorf("the token is forgotten here, but revoke it at %s/tokens too: %w", server, err)
	}
	fmt.Printf("Signed out of %s.\n", server)
	return nil
}
