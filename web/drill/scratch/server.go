// Package scratch runs a throw-away server for the drill: the real binary, on
// loopback, in a folder of its own.
//
// The drill reads and hinders that server over a socket that is its standard input.
// Only Command listens there, and it refuses a data folder that exists, so no
// setting or request can slow a live server down.
package scratch

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/BurntSushi/toml"

	"gavel/judge"
	"gavel/web/client"
	"gavel/web/service"
	"gavel/web/service/authoring"
)

const (
	// Command is the hidden command that is the server.
	Command = "drill-server"
	// Loopback is where a scratch process listens.
	Loopback = "127.0.0.1:0"
)

// Options say where and with what a Server runs.
type Options struct {
	// Binary is gavel, and Folder is where the scratch folder is made.
	Binary, Folder string
	Judge          judge.Settings
	// Redis is the path of redis-server. With it the server is a cluster's home.
	Redis string
}

// Server is a scratch server that is ready to judge.
type Server struct {
	// Address is its host and port, and Admin its admin's token.
	Address, Admin string

	options     Options
	dir, secret string
	redisURL    string
	home        *process
	processes   []*process
	http        http.Client

	mu       sync.Mutex
	line     *os.File
	readings *json.Decoder
}

// Start starts a server with an admin and nothing else. Close it.
func Start(ctx context.Context, o Options) (_ *Server, err error) {
	s := &Server{options: o, secret: rand.Text(), http: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}}
	if s.dir, err = os.MkdirTemp(o.Folder, "gavel-drill-"); err != nil {
		return nil, fmt.Errorf("make a scratch folder: %w", err)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	config, err := toml.Marshal(map[string]any{
		"server": map[string]bool{"skip_examples": true}, "judge": o.Judge,
		// A node that starts on busy cores would take itself for a slower machine.
		"cluster": map[string]bool{"trust_flagged": true},
	})
	if err := errors.Join(err, os.WriteFile(s.path("gavel.toml"), config, 0o600)); err != nil {
		return nil, err
	}
	args := []string{Command, "--data", s.Data()}
	if o.Redis != "" {
		if err := s.startRedis(ctx); err != nil {
			return nil, err
		}
		args = append(args, "--redis", s.redisURL)
	}
	sockets, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(sockets[1]), "orders")
	s.line = os.NewFile(uintptr(sockets[0]), "orders")
	s.readings = json.NewDecoder(s.line)
	command := s.command(o.Binary, args...)
	command.Stdin = theirs
	s.home, err = s.start("server", command)
	if err := errors.Join(err, theirs.Close()); err != nil {
		return nil, err
	}
	if s.Address, err = s.awaitReady(ctx, s.home); err != nil {
		return nil, err
	}
	s.Admin, err = s.Token(ctx, service.AdminName)
	return s, err
}

var servingAt = regexp.MustCompile(`serving at http://(\S+)`)

func (s *Server) awaitReady(ctx context.Context, p *process) (address string, err error) {
	err = p.await(ctx, func() bool {
		if found := servingAt.FindStringSubmatch(p.output()); found != nil {
			address = found[1]
		}
		return address != "" && s.call(ctx, "", http.MethodGet, "http://"+address+"/readyz", nil, nil) == nil
	})
	return address, err
}

// Data is the data folder.
func (s *Server) Data() string { return s.path("data") }

// Files is a folder for the caller's own use, which goes with the server.
func (s *Server) Files() string { return s.path("files") }

// Ask gives an order, and returns the server's state after it.
func (s *Server) Ask(order Order) (r Reading, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err = json.NewEncoder(s.line).Encode(order); err == nil {
		err = s.readings.Decode(&r)
	}
	if err != nil {
		return r, s.home.failure(err)
	}
	return r, nil
}

// Call makes a request of the API as the admin. in and out may be nil.
func (s *Server) Call(ctx context.Context, method, path string, in, out any) error {
	return s.CallAs(ctx, s.Admin, method, path, in, out)
}

// CallAs is Call with a token. A refusal wraps a *client.Error.
func (s *Server) CallAs(ctx context.Context, token, method, path string, in, out any) error {
	return s.call(ctx, token, method, "http://"+s.Address+"/api/v1"+path, in, out)
}

func (s *Server) call(ctx context.Context, token, method, url string, in, out any) (err error) {
	var body []byte
	if in != nil {
		if body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if token == "" {
		request.SetBasicAuth(service.AdminName, s.secret)
	} else {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := s.http.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	switch body, err = io.ReadAll(reply.Body); {
	case err == nil && reply.StatusCode >= http.StatusMultipleChoices:
		refusal := &client.Error{Status: reply.StatusCode}
		_ = json.Unmarshal(body, refusal) // or else the status has to do
		return fmt.Errorf("%s %s on the scratch server: %w", method, request.URL.Path, refusal)
	case err != nil || out == nil:
		return err
	}
	return json.Unmarshal(body, out)
}

// Token makes a token for an account.
func (s *Server) Token(ctx context.Context, name string) (string, error) {
	var made struct{ Token string }
	err := s.Call(ctx, http.MethodPost, "/users/"+name+"/tokens", nil, &made)
	return made.Token, err
}

// Import publishes the problems of a package or a bank.
func (s *Server) Import(ctx context.Context, path string) (report authoring.ImportReport, err error) {
	command := s.command(s.options.Binary, "import", "--data", s.Data(), "--publish", "--json", "--", path)
	var output, complaint bytes.Buffer
	command.Stdout, command.Stderr = &output, &complaint
	if err := command.Start(); err != nil {
		return report, err
	}
	defer context.AfterFunc(ctx, func() { _ = command.Process.Kill() })()
	// Its status is also 1 if it skipped a problem, which the report tells.
	if err := command.Wait(); json.Unmarshal(output.Bytes(), &report) != nil {
		return report, fmt.Errorf("import %s: %w %s", path, errors.Join(err, ctx.Err()), strings.TrimSpace(complaint.String()))
	}
	return report, nil
}

// Stop ends the processes, and leaves the data to be read.
func (s *Server) Stop() {
	s.http.CloseIdleConnections()
	for _, p := range slices.Backward(s.processes) {
		p.stop()
	}
	s.processes = nil
}

// Close stops the server and removes its folder.
func (s *Server) Close() error {
	s.Stop()
	_ = s.line.Close() // there is none after a failed start
	return os.RemoveAll(s.dir)
}
