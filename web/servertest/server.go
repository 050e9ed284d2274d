// Package servertest builds and starts the real gavel binary, and calls its API,
// for tests and benchmarks. Any failure ends the test.
package servertest

import (
	"cmp"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"gavel/admit/redis/redistest"
)

// AdminPassword is the password of the account admin.
const AdminPassword = "the admin's password"

// patience is far longer than anything takes, even on a busy machine.
const patience = 90 * time.Second

// Options vary a server. The zero value gives default settings and an admin.
type Options struct {
	// Config is the config file, from its [judge] or [admit] table on.
	Config string
	// Data is the data folder, if it is to be a prepared one.
	Data         string
	SkipExamples bool
	// NoAdmin leaves the first start waiting for its set-up link.
	NoAdmin bool
	// SamePort makes a restart listen where the first start did, for pages that stay open.
	SamePort bool
	// Wrap is a command line that is given gavel's own as further arguments.
	Wrap []string
	// Env adds to its environment, and Binary replaces the checkout's gavel.
	Env    []string
	Binary string
}

// Server is a gavel serve on a loopback port, which is stopped when the test ends.
type Server struct {
	// URL is the site's root, and Address its host and port. They change with each start.
	URL, Address string
	Data         string
	// Admin calls the API as admin, with a token.
	Admin *Client

	tb      testing.TB
	options Options
	dir     string
	process *os.Process
	exited  chan error
}

// Start starts a server and returns once it answers. Its warm-up may still be running.
func Start(tb testing.TB, options Options) *Server {
	tb.Helper()
	s := New(tb, options)
	s.Start()
	if !options.NoAdmin {
		s.Admin = s.WithPassword("admin", AdminPassword).TokenFor("admin")
	}
	return s
}

// New sets up a server's folder and config file, but does not start it.
func New(tb testing.TB, options Options) *Server {
	tb.Helper()
	dir := tb.TempDir()
	s := &Server{tb: tb, options: options, dir: dir, Data: cmp.Or(options.Data, filepath.Join(dir, "data"))}
	s.Configure(options.Config)
	tb.Cleanup(func() {
		s.Stop()
		if tb.Failed() {
			tb.Logf("the server's output:\n%s", s.Log())
		}
	})
	return s
}

// Configure rewrites the config file. In a test, a busy machine is not taken for
// overload unless the file itself sets those thresholds.
func (s *Server) Configure(config string) {
	s.tb.Helper()
	for _, threshold := range []string{"enter_after", "cpu_delay"} {
		if _, isTest := s.tb.(*testing.T); isTest && !strings.Contains(config, threshold) {
			config = "admit.overload." + threshold + " = '1h'\n" + config
		}
	}
	if s.options.SkipExamples {
		config = "server.skip_examples = true\n" + config
	}
	s.must(os.WriteFile(filepath.Join(s.dir, "gavel.toml"), []byte(config), 0o600))
}

// Command is a gavel command with this server's config file and data folder.
func (s *Server) Command(args ...string) *exec.Cmd {
	s.tb.Helper()
	line := slices.Concat(s.options.Wrap, []string{s.binary()}, args)
	command := exec.Command(line[0], line[1:]...)
	command.Dir = s.dir
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GAVEL_") })
	command.Env = append(command.Env, "GAVEL_CONFIG="+filepath.Join(s.dir, "gavel.toml"), "GAVEL_DATA="+s.Data)
	command.Env = append(command.Env, s.options.Env...)
	return command
}

func (s *Server) binary() string {
	if s.options.Binary != "" {
		return s.options.Binary
	}
	return Binary(s.tb)
}

var servingAt = regexp.MustCompile(`serving at (https?://([^/\s]+)\S*)\n`)

// Start starts the process, also after Stop or Kill.
func (s *Server) Start() {
	s.tb.Helper()
	listen := "127.0.0.1:0"
	if s.options.SamePort && s.Address != "" {
		listen = s.Address
	} else if s.options.SamePort {
		listen = "127.0.0.1:" + redistest.ReservePort(s.tb)
	}
	command := s.Command("serve", "--listen", listen)
	if !s.options.NoAdmin {
		command.Env = append(command.Env, "GAVEL_ADMIN_PASSWORD="+AdminPassword)
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	s.must(err)
	command.Stdout, command.Stderr = log, log
	s.must(command.Start())
	s.must(log.Close())
	exited := make(chan error, 1)
	s.process, s.exited = command.Process, exited
	go func() { exited <- command.Wait() }()
	Eventually(s.tb, "the server prints its address", func() bool { return len(exited) > 0 || servingAt.MatchString(s.Log()) })
	address := servingAt.FindStringSubmatch(s.Log())
	if address == nil {
		s.tb.Fatal("the server did not start")
	}
	s.URL, s.Address = address[1], address[2]
	s.Anonymous().Get("/healthz").Want(http.StatusOK)
}

// WaitReady waits for the warm-up and the example problems.
func (s *Server) WaitReady() {
	s.tb.Helper()
	Eventually(s.tb, "/readyz answers 200", func() bool { return s.Anonymous().Get("/readyz").Status == http.StatusOK })
}

// Stop ends the server with SIGTERM, and fails the test unless it exits cleanly.
func (s *Server) Stop() {
	s.tb.Helper()
	if err := s.end(syscall.SIGTERM); err != nil {
		s.tb.Errorf("stop the server: %v", err)
	}
}

// Kill ends the server as kill -9 does.
func (s *Server) Kill() { _ = s.end(syscall.SIGKILL) }

func (s *Server) end(signal syscall.Signal) error {
	process := s.process
	if process == nil {
		return nil
	}
	s.process = nil
	_ = process.Signal(signal) // if it has exited, its status tells how
	stuck := time.AfterFunc(patience, func() { _ = process.Signal(syscall.SIGQUIT) })
	defer stuck.Stop()
	err := <-s.exited
	if log := s.Log(); strings.Contains(log, "WARNING: DATA RACE") {
		s.tb.Errorf("the server has a data race:\n%s", log)
	}
	return err
}

// PID is the running server's process id.
func (s *Server) PID() int { return s.process.Pid }

// Log is what the server has printed since its last start.
func (s *Server) Log() string {
	text, _ := os.ReadFile(filepath.Join(s.dir, "log")) // there is none before the first start
	return string(text)
}

func (s *Server) must(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}

// Eventually waits until holds returns true.
func Eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for started := time.Now(); !holds(); time.Sleep(min(time.Millisecond+time.Since(started)/50, 50*time.Millisecond)) {
		if time.Since(started) > patience {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}
