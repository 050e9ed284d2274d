// Package redistest runs real Redis servers on loopback for tests, and does to
// them what life does. Every process ends with its test.
package redistest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"gavel/admit/redis"
)

// Options say how a server is guarded.
type Options struct {
	Password string
	// TLS serves only TLS, with a certificate that no system trusts.
	TLS bool
}

// Server is one redis-server process, which saves nothing.
type Server struct {
	// URL is what gavel is given, and Addr is its host and port.
	URL, Addr string

	t       testing.TB
	dir     string
	args    []string
	process *os.Process
	exited  chan struct{}
}

// Start runs a server with no password.
func Start(t testing.TB) *Server { return StartWith(t, Options{}) }

// StartWith runs a server, with any further arguments for redis-server.
func StartWith(t testing.TB, o Options, args ...string) *Server {
	t.Helper()
	port := ReservePort(t)
	s := &Server{t: t, dir: t.TempDir(), Addr: "127.0.0.1:" + port}
	u := url.URL{Scheme: "redis", Host: s.Addr}
	s.args = append(s.args, args...)
	if o.Password != "" {
		u.User = url.UserPassword("", o.Password)
		s.args = append(s.args, "--requirepass", o.Password, "--masterauth", o.Password)
	}
	if o.TLS {
		cert, key := writeCertificate(t, s.dir)
		u.Scheme, u.RawQuery = "rediss", url.Values{"ca": {cert}}.Encode()
		s.args = append(s.args, "--tls-port", port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no")
		port = "0"
	}
	s.URL, s.args = u.String(), append(s.args, "--port", port, "--bind", "127.0.0.1", "--dir", s.dir)
	t.Cleanup(s.Kill)
	s.Restart()
	return s
}

// ReservePort gives a port that stays free while its server is down: it is below those that
// the kernel hands out, and until the test ends a socket named after it keeps other tests off.
func ReservePort(t testing.TB) string {
	t.Helper()
	for range 100 {
		port := strconv.Itoa(12000 + rand.IntN(20000))
		claim, err := net.Listen("unix", "@gavel-test-port-"+port)
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = claim.Close() })
		// A child that inherited the listener would hold the port until its exec.
		syscall.ForkLock.RLock()
		l, err := net.Listen("tcp", "127.0.0.1:"+port)
		free := err == nil && l.Close() == nil
		if syscall.ForkLock.RUnlock(); free {
			return port
		}
	}
	t.Fatal("no port is free")
	return ""
}

// Restart kills the server if it runs, and starts it empty at the same address.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	log, err := os.Create(filepath.Join(s.dir, "log"))
	must(s.t, err)
	defer log.Close()
	cmd := exec.Command("redis-server", append(s.args, "--save", "")...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	started, exited := make(chan error), make(chan struct{})
	go func() {
		runtime.LockOSThread() // Pdeathsig follows the thread
		defer close(exited)
		started <- cmd.Start()
		_ = cmd.Wait() // it is always killed
	}()
	must(s.t, <-started)
	s.process, s.exited = cmd.Process, exited
	Eventually(s.t, "Redis starts", func() bool {
		said, _ := os.ReadFile(log.Name())
		select {
		case <-exited:
			s.t.Fatalf("redis-server ended:\n%s", said)
		default:
		}
		return strings.Contains(string(said), "Ready to accept") || strings.Contains(string(said), "+monitor")
	})
}

// Kill ends the server at once.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Kill() // it may have ended
		<-s.exited
		s.process = nil
	}
}

// Freeze stops the process: its connections stay open, and it answers nothing.
func (s *Server) Freeze() {
	must(s.t, s.process.Signal(syscall.SIGSTOP))
	Eventually(s.t, "Redis stops", func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.process.Pid))
		return strings.Contains(string(stat), ") T ")
	})
}

// Thaw undoes Freeze.
func (s *Server) Thaw() { must(s.t, s.process.Signal(syscall.SIGCONT)) }

// Flush wipes the data and the scripts.
func (s *Server) Flush() {
	s.Do("flushall")
	s.Do("script", "flush")
}

// Do runs a command that has to succeed, and waits for it as long as a busy machine needs.
func (s *Server) Do(command ...any) any {
	s.t.Helper()
	client, err := redis.Open(s.URL)
	must(s.t, err)
	options := *client.(*goredis.Client).Options()
	must(s.t, client.Close())
	patient := goredis.NewClient(&goredis.Options{
		Addr: s.Addr, Password: options.Password, TLSConfig: options.TLSConfig, ReadTimeout: patience, DisableIdentity: true,
	})
	defer patient.Close()
	reply, err := patient.Do(context.Background(), command...).Result()
	must(s.t, err)
	return reply
}

// Calls counts how often the server has been sent any of these commands, in lower case.
func (s *Server) Calls(commands ...string) (n int) {
	stats := fmt.Sprint(s.Do("info", "commandstats"))
	for _, command := range commands {
		_, rest, _ := strings.Cut(stats, "cmdstat_"+command+":calls=")
		count, _, _ := strings.Cut(rest, ",")
		calls, _ := strconv.Atoi(count) // 0 if it was never sent
		n += calls
	}
	return n
}

const patience = time.Minute

// Eventually waits for something to hold, for up to a minute.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
