package slot

import (
	"bytes"
	"fmt"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// group is the cgroup in which programs start.
//
// On v1 a child starts where its parent thread is, so that thread enters the
// group to fork. Moving costs a tenth of a tiny run, so it stays for as long as
// runs are that short, and leaves before it would have to share a limit with one.
type group struct {
	descriptors []int // as Request.Group lists them
	inside      bool
}

func (g *group) isV2() bool { return len(g.descriptors) == 2 }

func (g *group) replace(descriptors []int) error {
	err := g.leave()
	closeAll(g.descriptors...)
	g.descriptors = descriptors
	return err
}

// admit sees to it that a fork with these attributes starts in the group.
func (g *group) admit(attributes *syscall.SysProcAttr) error {
	if g.isV2() {
		attributes.UseCgroupFD, attributes.CgroupFD = true, g.descriptors[1]
		return nil
	}
	if g.inside {
		return nil
	}
	g.inside = true
	return each(g.descriptors[1:1+len(g.descriptors)/2], moveThread)
}

func (g *group) leave() error {
	if !g.inside {
		return nil
	}
	g.inside = false
	return each(g.descriptors[1+len(g.descriptors)/2:], moveThread)
}

func moveThread(tasks int) error {
	_, err := unix.Write(tasks, []byte("0"))
	return err
}

// cpu is the time that the group has used, over all its runs.
func (g *group) cpu() (time.Duration, error) {
	var buffer [64]byte
	n, err := unix.Pread(g.descriptors[0], buffer[:], 0)
	if err != nil {
		return 0, fmt.Errorf("reading CPU time: %w", err)
	}
	line, _, _ := bytes.Cut(buffer[:n], []byte("\n"))
	count, err := strconv.ParseInt(string(bytes.TrimPrefix(line, []byte("usage_usec "))), 10, 64)
	if g.isV2() {
		count *= int64(time.Microsecond)
	}
	return time.Duration(count), err
}
