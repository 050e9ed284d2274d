package sandbox

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// probe is testdata/probe.c, compiled here or, for an emulated guest, beforehand.
var probe = sync.OnceValues(func() (Program, error) {
	path := os.Getenv("GAVEL_TEST_PROBE")
	if path == "" {
		dir, err := os.MkdirTemp("", "probe")
		if err != nil {
			return Program{}, err
		}
		defer os.RemoveAll(dir)
		path = dir + "/probe"
		if messages, err := exec.Command("gcc", "-static", "-pthread", "-o", path, "testdata/probe.c").CombinedOutput(); err != nil {
			return Program{}, fmt.Errorf("%w: %s", err, messages)
		}
	}
	binary, err := os.ReadFile(path)
	return Program{ID: "probe", Files: []File{Bytes("probe", binary)}}, err
})

// roomy limits hold even on an emulated machine.
var roomy = Limits{CPU: 20 * time.Second, Wall: time.Minute, Memory: 256 << 20, Output: 1 << 20}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newBox(t testing.TB, config Config) *Box {
	t.Helper()
	config.Shared = filepath.Join(t.TempDir(), "shared")
	must(t, os.Mkdir(config.Shared, 0o777))
	must(t, os.Chmod(config.Shared, 0o777))
	s, err := Open(config)
	must(t, err)
	box := s.NewBox()
	t.Cleanup(func() {
		box.Close()
		must(t, s.Close())
	})
	return box
}

func probing(t testing.TB, args ...string) *Command {
	t.Helper()
	program, err := probe()
	must(t, err)
	return &Command{Args: append([]string{ProgramDir + "/probe"}, args...), Program: program, Limits: roomy}
}

func shell(script string) *Command {
	return &Command{Args: []string{"/bin/sh", "-c", script}, Limits: roomy}
}

// run returns the usage and standard output of a run that the sandbox must manage.
func run(t testing.TB, box *Box, c *Command) (Usage, string) {
	t.Helper()
	var stdout []byte
	c.Read = func(r io.Reader) (err error) {
		stdout, err = io.ReadAll(r)
		return err
	}
	usage, err := box.Run(t.Context(), c)
	must(t, err)
	return usage, string(stdout)
}

// output returns what a run that must succeed printed.
func output(t testing.TB, box *Box, c *Command) string {
	t.Helper()
	usage, stdout := run(t, box, c)
	if !usage.Succeeded() {
		t.Fatalf("%q: %s, limit %d: %s", c.Args, usage.Ending(), usage.Exceeded, usage.Stderr)
	}
	return stdout
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}
