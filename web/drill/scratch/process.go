package scratch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// startPatience covers building precompiled headers on a slow machine.
	startPatience = 5 * time.Minute
	stopPatience  = 30 * time.Second
)

// process is a child whose output goes to a file, and which cannot outlive us.
type process struct {
	name, log string
	command   *exec.Cmd
	ended     chan struct{}
}

// command passes on nothing that would lead to the live server's data, settings or supervisor.
func (s *Server) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return slices.ContainsFunc([]string{"GAVEL_", "NOTIFY_SOCKET=", "WATCHDOG_", "LISTEN_"}, func(prefix string) bool { return strings.HasPrefix(v, prefix) })
	})
	command.Env = append(command.Env,
		"GAVEL_CONFIG="+s.path("gavel.toml"), "GAVEL_ADMIN_PASSWORD="+s.secret, "GAVEL_CLUSTER_SECRET="+s.secret+s.secret, "GAVEL_REDIS_PASSWORD="+s.secret)
	// In our session it would share one weight with the load generator, where the kernel schedules by session.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
	return command
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Server) start(name string, command *exec.Cmd) (*process, error) {
	p := &process{name: name, log: s.path(name + ".log"), command: command, ended: make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("start the scratch %s: %w", name, err)
	}
	go func() {
		_ = command.Wait() // its output says more than its status
		close(p.ended)
	}()
	s.processes = append(s.processes, p)
	return p, nil
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.log) // it was created before the start
	return string(text)
}

// failure explains an error by the end of what the process printed.
func (p *process) failure(cause error) error {
	output := strings.TrimSpace(p.output())
	return fmt.Errorf("the scratch %s failed: %w\n%s", p.name, cause, output[max(0, len(output)-2000):])
}

// await polls until ready, unless the process ends first.
func (p *process) await(ctx context.Context, ready func() bool) error {
	for began := time.Now(); !ready(); {
		select {
		case <-p.ended:
			return p.failure(errors.New("it ended"))
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10*time.Millisecond + time.Since(began)/20):
		}
		if time.Since(began) > startPatience {
			return p.failure(errors.New("it did not get ready"))
		}
	}
	return nil
}

func (p *process) stop() {
	_ = p.command.Process.Signal(syscall.SIGTERM) // it may have ended
	stuck := time.AfterFunc(stopPatience, func() { _ = p.command.Process.Kill() })
	defer stuck.Stop()
	<-p.ended
}
