package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gavel/judge/sandbox/slot"
)

func TestEndings(t *testing.T) {
	box := newBox(t, Config{})
	shortCPU := func(l *Limits) { l.CPU = 500 * time.Millisecond }
	for _, c := range []struct {
		args     []string
		change   func(*Limits)
		exceeded Limit
		exitCode int
		signal   syscall.Signal
	}{
		{args: []string{"exit", "7"}, exitCode: 7},
		{args: []string{"abort"}, exitCode: -1, signal: syscall.SIGABRT},
		{args: []string{"burn", "100000"}, change: shortCPU, exceeded: CPULimit},
		{args: []string{"threads", "300"}, change: shortCPU, exceeded: CPULimit},
		{args: []string{"children", "300"}, change: shortCPU, exceeded: CPULimit},
		{args: []string{"sleep"}, change: func(l *Limits) { l.Wall = 200 * time.Millisecond }, exceeded: WallLimit},
		{args: []string{"allocate", "80"}, change: func(l *Limits) { l.Memory = 32 << 20 }, exceeded: MemoryLimit},
		{args: []string{"flood"}, exceeded: OutputLimit},
		{args: []string{"bomb"}, change: shortCPU, exceeded: CPULimit},
		{args: []string{"orphan"}},
		{args: []string{"threads", "1"}},
		{args: []string{"own-stack"}},
		{args: []string{"recurse", "1000000"}},
	} {
		command := probing(t, c.args...)
		if c.change != nil {
			c.change(&command.Limits)
		}
		u, _ := run(t, box, command)
		if u.Exceeded != c.exceeded || c.exceeded == None && (u.ExitCode != c.exitCode || u.Signal != c.signal) {
			t.Errorf("%q: limit %d, %s; want limit %d, exit %d, signal %d", c.args, u.Exceeded, u.Ending(), c.exceeded, c.exitCode, c.signal)
		}
		if left := output(t, box, shell("set -- /proc/[0-9]*; echo $#")); left != "1\n" {
			t.Errorf("after %q the next run sees %s processes", c.args, left)
		}
	}
}

// overhead is what a figure may hold besides the probe's own data: its code and stack, the
// kernel's part, what each core has charged ahead, and what earlier runs left in the group.
var overhead = int64(8+runtime.NumCPU()/4) << 20

func TestFigures(t *testing.T) {
	box := newBox(t, Config{})
	if u, _ := run(t, box, probing(t, "threads", "50")); u.CPU < 200*time.Millisecond {
		t.Errorf("four threads of 50 ms used %v", u.CPU)
	}
	if u, _ := run(t, box, probing(t, "allocate", "40")); u.Memory < 40<<20 || u.Memory > 40<<20+overhead {
		t.Errorf("40 MiB measured as %d KiB", u.Memory>>10)
	}
	for range 30 {
		if u, _ := run(t, box, probing(t, "exit")); u.Memory <= 0 || u.Memory > overhead {
			t.Fatalf("a tiny program after a large one measured %d KiB", u.Memory>>10)
		}
	}
	tooLarge := probing(t, "allocate", "80")
	tooLarge.Limits.Memory = 32 << 20
	if u, _ := run(t, box, tooLarge); u.Memory < 32<<20-overhead || u.Memory > 32<<20+overhead {
		t.Errorf("a program killed at 32 MiB measured %d KiB", u.Memory>>10)
	}
}

func TestInputIsNotMemory(t *testing.T) {
	const size = 100 << 20
	path := filepath.Join(t.TempDir(), "input")
	must(t, os.WriteFile(path, nil, 0o600))
	must(t, os.Truncate(path, size))
	c := probing(t, "count-input")
	c.Input, c.Limits.Memory = OnDisk("", path, size), 16<<20
	if u, read := run(t, newBox(t, Config{}), c); !u.Succeeded() || read != strconv.Itoa(size) || u.Memory > overhead {
		t.Errorf("read %s bytes in %d KiB: %+v", read, u.Memory>>10, u)
	}
}

func TestRunsGiveWayToTheServer(t *testing.T) {
	newBox(t, Config{})
	weights := map[string]string{}
	for _, home := range homesOf(t, os.Getpid()) {
		for _, name := range []string{"cpu.weight", "cpu.shares"} {
			if text, err := os.ReadFile(filepath.Join(home, name)); err == nil {
				weights[name] = strings.TrimSpace(string(text))
			}
		}
	}
	// On v1 the server weighs 1024, either as a session or for each of its threads.
	if v1 := weights["cpu.shares"]; weights["cpu.weight"] != "25" && v1 != "256" && v1 != strconv.Itoa(256*runtime.NumCPU()) {
		t.Errorf("the runs weigh %v", weights)
	}
}

func TestCounts(t *testing.T) {
	box := newBox(t, Config{})
	for mode, want := range map[string]int{"count-forks": MaxProcesses - 1, "count-files": slot.MaxOpenFiles, "fill": workStep >> 20} {
		// On v1 the slot's own thread may still be counted.
		if got, _ := strconv.Atoi(output(t, box, probing(t, mode))); got > want || got < want-1 {
			t.Errorf("%s reached %d, want %d", mode, got, want)
		}
	}
	if u, _ := run(t, box, probing(t, "flood-stderr")); !u.Succeeded() || len(u.Stderr) != slot.MaxStderr || !u.StderrCut {
		t.Errorf("kept %d bytes of standard error, cut %v, %s", len(u.Stderr), u.StderrCut, u.Ending())
	}
}

func TestStreamsOpenAgain(t *testing.T) {
	c := probing(t, "reopen")
	c.Input = Bytes("", []byte("a-z"))
	if got := output(t, newBox(t, Config{}), c); got != "a-z" {
		t.Errorf("got %q", got)
	}
}

func TestABusyProgramIsNeverAsleep(t *testing.T) {
	box, done := newBox(t, Config{}), make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
			}
			if box.Asleep() {
				t.Error("a program that only starts and exits was taken for waiting")
				return
			}
		}
	})
	defer watcher.Wait()
	defer close(done)
	for range 300 {
		output(t, box, probing(t, "exit"))
	}
}

func TestCancelKills(t *testing.T) {
	box := newBox(t, Config{})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for !box.Asleep() && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	if _, err := box.Run(ctx, probing(t, "sleep")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	output(t, box, probing(t, "exit"))
}

func TestPinningLastsForOneRun(t *testing.T) {
	const where = "grep Cpus_allowed_list /proc/self/status"
	box := newBox(t, Config{})
	anywhere, pinned := output(t, box, shell(where)), shell(where)
	var first int
	_, err := fmt.Sscanf(anywhere, "Cpus_allowed_list: %d", &first)
	must(t, err)
	pinned.Cores = []int{first}
	if got, want := output(t, box, pinned), fmt.Sprintf("Cpus_allowed_list:\t%d\n", first); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := output(t, box, shell(where)); got != anywhere {
		t.Errorf("the next run got %q", got)
	}
}
