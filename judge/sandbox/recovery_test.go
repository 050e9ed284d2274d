package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestDeadSlotIsReplaced(t *testing.T) {
	box := newBox(t, Config{})
	must(t, box.Start())
	must(t, box.process.command.Process.Kill())
	eventually(t, "the slot process is gone", func() bool { return !box.process.alive() })
	output(t, box, probing(t, "exit"))

	c := shell("echo; sleep 1000")
	c.Read = afterFirstLine(box.process.command.Process.Kill)
	if _, err := box.Run(t.Context(), c); !errors.Is(err, ErrDisturbed) {
		t.Errorf("a run whose slot died gave %v", err)
	}
	output(t, box, probing(t, "exit"))
}

func afterFirstLine(do func() error) func(io.Reader) error {
	return func(r io.Reader) error {
		if _, err := bufio.NewReader(r).ReadString('\n'); err != nil {
			return err
		}
		return do()
	}
}

func TestPauseIsNoTimeLimit(t *testing.T) {
	box := newBox(t, Config{})
	must(t, box.Start())
	c, slot := shell("echo; sleep 1000"), box.process.command.Process
	c.Limits.Wall = time.Second
	c.Read = afterFirstLine(func() error {
		err := slot.Signal(syscall.SIGSTOP)
		time.Sleep(1500 * time.Millisecond)
		return errors.Join(err, slot.Signal(syscall.SIGCONT))
	})
	if usage, err := box.Run(t.Context(), c); !errors.Is(err, ErrDisturbed) {
		t.Errorf("a frozen run gave %+v, %v", usage, err)
	}
}

// A copy of the test binary with this variable set stands for another gavel, in mid-run.
const otherGavel = "GAVEL_TEST_OTHER"

func TestMain(m *testing.M) {
	if shared := os.Getenv(otherGavel); shared != "" {
		s, err := Open(Config{Shared: shared})
		if err == nil {
			box, c := s.NewBox(), shell("sleep 1000 & echo; sleep 1000")
			c.Read = afterFirstLine(func() error {
				_, err := fmt.Println(box.process.command.Process.Pid)
				return err
			})
			_, err = box.Run(context.Background(), c)
		}
		panic(err)
	}
	os.Exit(m.Run())
}

// homesOf finds a process's cgroups, which lie beside our own.
func homesOf(t *testing.T, pid int) (homes []string) {
	own, err := os.ReadFile("/proc/self/cgroup")
	must(t, err)
	for line := range strings.Lines(string(own)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		dir := filepath.Join("/sys/fs/cgroup", fields[1], strings.TrimSuffix(fields[2], "/gavel-main"))
		found, err := filepath.Glob(fmt.Sprintf("%s/gavel-runs-%d-*", dir, pid))
		must(t, err)
		homes = append(homes, found...)
	}
	return homes
}

func TestKilledGavelLeavesNothing(t *testing.T) {
	newBox(t, Config{}) // On v2 the other one then shares our delegated cgroup.
	other := exec.Command("/proc/self/exe")
	other.Env, other.Stderr = append(os.Environ(), otherGavel+"="+t.TempDir()), os.Stderr
	stdout, err := other.StdoutPipe()
	must(t, err)
	must(t, other.Start())
	defer func() { _ = other.Process.Kill() }()
	var slot int
	_, err = fmt.Fscan(stdout, &slot)
	must(t, err)

	newBox(t, Config{})
	if len(homesOf(t, other.Process.Pid)) == 0 {
		t.Fatal("a start cleared the cgroups of a gavel that lives")
	}
	must(t, other.Process.Kill())
	_ = other.Wait()
	// PID 1 of a namespace becomes a zombie only after all its processes are gone.
	eventually(t, "the slot process has ended", func() bool {
		stat, err := os.ReadFile("/proc/" + strconv.Itoa(slot) + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
	newBox(t, Config{})
	if left := homesOf(t, other.Process.Pid); len(left) > 0 {
		t.Errorf("a start left %q", left)
	}
}

func TestMixedRunsLeakNothing(t *testing.T) {
	box := newBox(t, Config{})
	held := func() (counts [3]int) {
		output(t, box, probing(t, "exit"))
		slot := "/proc/" + strconv.Itoa(box.process.command.Process.Pid)
		mounts, err := os.ReadFile(slot + "/mountinfo")
		must(t, err)
		descriptors, err := os.ReadDir("/proc/self/fd")
		must(t, err)
		groups, err := filepath.Glob(homesOf(t, os.Getpid())[0] + "/[0-9]*")
		must(t, err)
		return [3]int{strings.Count(string(mounts), "\n"), len(descriptors), len(groups)}
	}
	before, process, random := held(), box.process, rand.New(rand.NewPCG(1, 2))
	for range 100 {
		c := probing(t, []string{"exit", "abort", "orphan", "flood", "reopen", "allocate"}[random.IntN(6)], "10")
		c.Input, c.Limits.Output, c.Limits.Memory = Bytes("", []byte("x")), 1000, int64(8+8*random.IntN(2))<<20
		run(t, box, c)
	}
	if after := held(); after != before || box.process != process {
		t.Errorf("mounts, descriptors and cgroups went from %v to %v", before, after)
	}
}
