// Package cgroup gives each run a control group, on cgroup v2 or v1, always
// beneath the one that gavel was started in.
package cgroup

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	mountPoint = "/sys/fs/cgroup"
	homePrefix = "gavel-runs-"
)

// Limits are what a group enforces.
type Limits struct {
	Memory    int64
	Processes int64
}

// hierarchy is what differs between v1 and v2.
type hierarchy interface {
	// roots are the folders of the cgroup that gavel may divide.
	roots() []string
	// create makes a group at name, relative to the roots.
	create(name string, limits Limits) (*Group, error)
	close()
}

// Home holds the groups of one gavel. Its folders stay locked while that gavel
// lives, which is how a later one tells leftovers from a neighbour's groups.
type Home struct {
	hierarchy hierarchy
	name      string
	locks     []*os.File
	made      atomic.Uint64
}

// Open makes a new home and clears those of dead gavels. Its error names the fix.
func Open() (*Home, error) {
	open := openV1
	if Version() == 2 {
		open = openV2
	}
	hierarchy, err := open()
	if err != nil {
		return nil, err
	}
	h := &Home{hierarchy: hierarchy, name: homePrefix + strconv.Itoa(os.Getpid()) + "-" + rand.Text()[:6]}
	for _, root := range hierarchy.roots() {
		if err := h.settle(root); err != nil {
			return nil, errors.Join(err, h.Close())
		}
	}
	return h, nil
}

// settle holds the root's lock, so that nobody sweeps a home that is made but not yet locked.
func (h *Home) settle(root string) error {
	rootLock, err := lock(root, unix.LOCK_EX)
	if err != nil {
		return err
	}
	defer rootLock.Close()
	homes, _ := filepath.Glob(filepath.Join(root, homePrefix+"*"))
	for _, home := range homes {
		if dead, err := lock(home, unix.LOCK_EX|unix.LOCK_NB); err == nil {
			_ = removeTree(home) // It may be another user's; that harms nothing.
			_ = dead.Close()
		}
	}
	home := filepath.Join(root, h.name)
	if err := os.Mkdir(home, 0o755); err != nil {
		return err
	}
	shareCPU(root, home)
	homeLock, err := lock(home, unix.LOCK_EX)
	if err == nil {
		h.locks = append(h.locks, homeLock)
	}
	return err
}

// shareCPU has all runs together weigh a quarter as much as the server, so that it answers
// first and they get what it leaves. Among themselves they weigh alike, however many processes each starts.
// Where the cpu controller is not ours these writes fail, and a run's CPU limit still ends it.
func shareCPU(root, home string) {
	const v1Quarter, v2Quarter = 1024 / 4, 100 / 4
	// The kernel weighs the server as one if it has a group to itself: its leaf on v2, or in
	// v1's root its session. Otherwise each of its threads counts.
	threads := runtime.NumCPU()
	if autogroup, _ := os.ReadFile("/proc/sys/kernel/sched_autogroup_enabled"); string(autogroup) == "1\n" && filepath.Dir(root) == mountPoint {
		threads = 1
	}
	for _, setting := range [][2]string{
		{root + "/cgroup.subtree_control", "+cpu"},
		{home + "/cgroup.subtree_control", "+cpu"},
		{home + "/cpu.weight", strconv.Itoa(v2Quarter)},
		{home + "/cpu.shares", strconv.Itoa(v1Quarter * threads)},
	} {
		_ = os.WriteFile(setting[0], []byte(setting[1]), 0)
	}
}

// New makes an empty group.
func (h *Home) New(limits Limits) (*Group, error) {
	return h.hierarchy.create(filepath.Join(h.name, strconv.FormatUint(h.made.Add(1), 10)), limits)
}

// Close removes the home with all that is still in it.
func (h *Home) Close() (err error) {
	h.hierarchy.close()
	for _, home := range h.locks {
		err = errors.Join(err, removeTree(home.Name()), home.Close())
	}
	return err
}

func lock(dir string, how int) (*os.File, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(f.Fd()), how); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// removeTree kills what runs in a home's groups, and removes them and the home.
func removeTree(dir string) error {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			_ = removeTree(filepath.Join(dir, entry.Name())) // A failure shows below.
		}
	}
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(time.Millisecond) {
		err := os.Remove(dir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if !errors.Is(err, unix.EBUSY) || time.Now().After(deadline) {
			return err
		}
		for _, pid := range readIDs(filepath.Join(dir, "cgroup.procs")) {
			_ = unix.Kill(pid, unix.SIGKILL) // It may have ended.
		}
	}
}

// readIDs reads a list of processes or threads. Those of another PID namespace
// appear as 0, and are left out.
func readIDs(path string) (ids []int) {
	text, _ := os.ReadFile(path)
	for field := range strings.FieldsSeq(string(text)) {
		if id, _ := strconv.Atoi(field); id > 0 {
			ids = append(ids, id)
		}
	}
	return ids
}
