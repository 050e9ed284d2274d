package slot

import (
	"encoding/json"
	"errors"
	"io"
	"time"

	"golang.org/x/sys/unix"
)

// The folders that a program sees.
const (
	WorkDir    = "/box/work"    // writable, and new for each run
	ProgramDir = "/box/program" // the compiled program, read-only
	SharedDir  = "/box/shared"  // caches that all runs share, read-only
)

// UID is the user and group id of a program, inside its namespace.
const UID = 1000

// Setup is the first message. Its reply carries a writable handle on ProgramDir.
type Setup struct {
	Paths  []string // host files and folders to show read-only, at the same place
	Hide   []string // host folders to cover, where Paths would show them
	Shared string   // the host folder to show as SharedDir
	Filter []unix.SockFilter
	// SwitchUser means that the slot process is root and programs are not.
	SwitchUser bool
}

// Request is any later message. One of its fields is set.
type Request struct {
	// WorkSize asks for an empty WorkDir of that many bytes. The reply carries its handle.
	WorkSize int64 `json:",omitempty"`
	Run      *Run  `json:",omitempty"`
	// Group replaces the cgroup in which programs start with the one that its
	// descriptors describe. They are its CPU counter, and then on v2
	// its folder, or on v1 the task lists to enter followed by as many to return to.
	Group bool `json:",omitempty"`
	// Kill stops the run with that ID, if it is still going. It has no reply.
	Kill uint64 `json:",omitempty"`
}

// Run starts a program. Its descriptors are standard input and standard output.
type Run struct {
	ID        uint64
	Args, Env []string
	CPU, Wall time.Duration
	Patient   bool  // Wall leaves out the time spent waiting for a core
	Cores     []int // where it may run; none means anywhere
	Stack     uint64

	FileSize   uint64 `json:",omitempty"` // 0 for no limit
	JoinStderr bool   `json:",omitempty"`
}

// Stop says why the slot process killed a program.
type Stop int

// The reasons to kill a program.
const (
	NotStopped Stop = iota
	CPULimit
	WallLimit
	Killed
)

// Reply answers a Setup or a Request.
type Reply struct {
	Error string `json:",omitempty"`

	Status    unix.WaitStatus
	Stop      Stop
	CPU, Wall time.Duration
	// Queued is how long the program's threads had waited for a core, at WallLimit
	// or Killed, beyond what a Patient run was excused.
	Queued time.Duration
	// Paused means that the machine was suspended or frozen during the run.
	Paused    bool
	MaxRSS    int64
	Stderr    []byte
	StderrCut bool
}

const (
	maxMessage     = 128 << 10
	maxDescriptors = 16
)

// Conn is one end of the socket between a server and its slot process. It
// blocks in system calls, which answers sooner than Go's network poller.
type Conn struct {
	FD            int
	data, control []byte
}

// Send writes one message with its descriptors. It is safe beside Receive.
func (c *Conn) Send(message any, descriptors ...int) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(data) > maxMessage {
		return unix.E2BIG
	}
	var rights []byte
	if len(descriptors) > 0 {
		rights = unix.UnixRights(descriptors...)
	}
	for {
		if err := unix.Sendmsg(c.FD, data, rights, nil, unix.MSG_NOSIGNAL); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// Receive reads one message and returns its descriptors, or io.EOF if the other side is gone.
func (c *Conn) Receive(message any) ([]int, error) {
	if c.data == nil {
		c.data, c.control = make([]byte, maxMessage), make([]byte, unix.CmsgSpace(4*maxDescriptors))
	}
	n, controlLen, _, _, err := unix.Recvmsg(c.FD, c.data, c.control, unix.MSG_CMSG_CLOEXEC)
	switch {
	case errors.Is(err, unix.EINTR):
		return c.Receive(message)
	case err != nil:
		return nil, err
	case n == 0:
		return nil, io.EOF
	}
	var descriptors []int
	if controls, _ := unix.ParseSocketControlMessage(c.control[:controlLen]); len(controls) > 0 {
		if descriptors, err = unix.ParseUnixRights(&controls[0]); err != nil {
			return nil, err
		}
	}
	return descriptors, json.Unmarshal(c.data[:n], message)
}
