package cgroup

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// maxLeftover is the most memory that earlier runs may leave charged to a
// group that is used again. It adds to the next run's peak.
const maxLeftover = 2 << 20

// Group limits and measures one run at a time. Its counters stay open, because
// the library's Stat reads some twenty files and takes longer than a run.
type Group struct {
	Limits Limits
	// Entry holds the descriptors with which a slot process starts a program
	// here, in the order that slot.Request describes.
	Entry []int

	usage, peak, events int // peak is -1 before Linux 5.19 on v2
	threads             string
	oomKills            int64
	opened              descriptors
	dirs                []string
}

// Measure returns the peak memory since the last reset, or 0 if this kernel
// keeps none, and whether the kernel has killed for memory since the last call.
func (g *Group) Measure() (peak int64, oomKilled bool, err error) {
	if g.peak >= 0 {
		if peak, err = readNumber(g.peak, ""); err != nil {
			return 0, false, err
		}
	}
	before := g.oomKills
	g.oomKills, err = readNumber(g.events, "oom_kill ")
	return peak, g.oomKills > before, err
}

// Reset readies the group for another run, and reports whether it is fit for one.
// On v2 that takes Linux 6.12.
func (g *Group) Reset() bool {
	if leftover, err := readNumber(g.usage, ""); err != nil || leftover > maxLeftover {
		return false
	}
	if g.peak < 0 {
		return true
	}
	_, err := unix.Write(g.peak, []byte("0"))
	return err == nil
}

// Asleep reports whether a program is in the group, and all its threads wait for
// something. Threads can wake and start each other while they are looked at, so
// that holds only if a second look finds that none has run.
func (g *Group) Asleep() bool {
	first := g.sleepers()
	return len(first) > 0 && slices.Equal(first, g.sleepers())
}

var (
	// The slot process, which is PID 1 inside, may have its forking thread in the group.
	slotThread = regexp.MustCompile(`(?m)^NStgid:.*\t1$`)
	sleeping   = regexp.MustCompile(`(?ms)^State:\tS.*^voluntary_ctxt_switches:\t(\d+)`)
)

// sleepers names each of the program's threads with how often it has gone to sleep. It is nil if one is awake.
func (g *Group) sleepers() (threads []string) {
	for _, id := range readIDs(g.threads) {
		status, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/status")
		if slotThread.Match(status) {
			continue
		}
		match := sleeping.FindSubmatch(status)
		if match == nil {
			return nil
		}
		threads = append(threads, strconv.Itoa(id)+" "+string(match[1]))
	}
	return threads
}

// Close removes the group, which must be empty. The library's Delete would
// first search it for processes, which takes longer than a run.
func (g *Group) Close() (err error) {
	g.opened.close()
	for _, dir := range g.dirs {
		err = errors.Join(err, os.NewSyscallError("rmdir "+dir, unix.Rmdir(dir)))
	}
	return err
}

// ready returns the group once all its files are open, or else removes it.
func (g *Group) ready() (*Group, error) {
	if g.opened.err != nil {
		return nil, errors.Join(g.opened.err, g.Close())
	}
	return g, nil
}

// readNumber reads the number that follows key in a control file.
func readNumber(fd int, key string) (int64, error) {
	var buffer [256]byte
	n, err := unix.Pread(fd, buffer[:], 0)
	if err != nil {
		return 0, fmt.Errorf("reading a cgroup counter: %w", err)
	}
	_, rest, _ := bytes.Cut(buffer[:n], []byte(key))
	number, _, _ := bytes.Cut(rest, []byte("\n"))
	return strconv.ParseInt(string(number), 10, 64)
}

// descriptors opens several files and keeps the first error.
type descriptors struct {
	all []int
	err error
}

func (d *descriptors) open(path string, mode int) int {
	fd, err := d.try(path, mode)
	if d.err == nil {
		d.err = err
	}
	return fd
}

func (d *descriptors) try(path string, mode int) (int, error) {
	fd, err := unix.Open(path, mode|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, &os.PathError{Op: "open", Path: path, Err: err}
	}
	d.all = append(d.all, fd)
	return fd, nil
}

func (d *descriptors) close() {
	for _, fd := range d.all {
		_ = unix.Close(fd) // Control files buffer nothing.
	}
	d.all = nil
}
