// Package sandbox runs one program at a time in a Box, within limits.
//
// A Box is the server's handle on a slot process (see package slot) that lives
// in its own user, mount, PID, network, IPC and UTS namespaces. Making those is
// slow, so they last; what a run could leave in them is refused by the seccomp
// filter, killed, or replaced. The server fills the box's folders through
// handles, gives each run a cgroup, and reads the program's output from a pipe.
//
// A program's failure is a Usage. An error is always the sandbox's own.
package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"gavel/judge/sandbox/cgroup"
	"gavel/judge/sandbox/slot"
)

// The folders that a program sees.
const (
	WorkDir    = slot.WorkDir
	ProgramDir = slot.ProgramDir
	SharedDir  = slot.SharedDir
)

// systemPaths is all of the host that a program sees, beside Config.Paths.
// It leaves out the parts of /usr where people keep their own things.
var systemPaths = []string{
	"/usr/bin", "/usr/lib*", "/usr/include", "/usr/share", "/usr/*-linux-gnu",
	"/usr/local/bin", "/usr/local/lib*", "/usr/local/include",
	"/bin", "/lib", "/lib32", "/lib64",
	"/etc/alternatives", "/etc/ld.so.cache",
}

// Config says what programs see of the host.
type Config struct {
	Paths  []string // patterns of further paths to show read-only, such as toolchains
	Hide   []string // paths to keep from programs even if they lie within those
	Shared string   // the folder to show as SharedDir
}

// Sandbox makes boxes.
type Sandbox struct {
	setup    slot.Setup
	cgroups  *cgroup.Home
	maxStack uint64
	started  atomic.Int64
}

// Open prepares to make boxes. Its error names the fix.
func Open(config Config) (*Sandbox, error) {
	s := &Sandbox{setup: slot.Setup{Shared: config.Shared, SwitchUser: os.Geteuid() == 0}}
	for _, pattern := range slices.Concat(systemPaths, config.Paths) {
		paths, err := filepath.Glob(pattern)
		if err != nil {
			return nil, fmt.Errorf("path %q: %w", pattern, err)
		}
		s.setup.Paths = append(s.setup.Paths, paths...)
	}
	slices.Sort(s.setup.Paths) // A folder comes before what it contains.
	for _, path := range config.Hide {
		path, _ = filepath.Abs(path)
		if path, err := filepath.EvalSymlinks(path); err == nil {
			s.setup.Hide = append(s.setup.Hide, path)
		}
	}
	var err error
	if s.maxStack, err = maxStack(); err != nil {
		return nil, err
	}
	if s.setup.Filter, err = seccompFilter(); err != nil {
		return nil, err
	}
	if s.cgroups, err = cgroup.Open(); err != nil {
		return nil, err
	}
	return s, nil
}

// Close removes the sandbox's cgroups. Close its boxes first.
func (s *Sandbox) Close() error { return s.cgroups.Close() }

// maxStack lifts the hard limit on stacks, and returns the largest soft limit to
// give. Threads reserve that much too, which the kernel refuses near the RAM's size.
func maxStack() (uint64, error) {
	var limit unix.Rlimit
	var machine unix.Sysinfo_t
	if err := errors.Join(unix.Getrlimit(unix.RLIMIT_STACK, &limit), unix.Sysinfo(&machine)); err != nil {
		return 0, err
	}
	lifted := unix.Setrlimit(unix.RLIMIT_STACK, &unix.Rlimit{Cur: limit.Cur, Max: unix.RLIM_INFINITY}) == nil
	if !lifted && limit.Max < 1<<30 {
		return 0, fmt.Errorf("a hard limit of %d KiB on the stack would fail deep recursion; start gavel where `ulimit -Hs` is unlimited, or in a service set LimitSTACK=8M:infinity", limit.Max>>10)
	}
	return machine.Totalram * uint64(machine.Unit) / 2, nil
}
