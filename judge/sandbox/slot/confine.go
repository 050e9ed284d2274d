package slot

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// MaxOpenFiles is how many descriptors a program may hold.
const MaxOpenFiles = 512

// protectProcess shields the slot process from programs, which may share its
// user id, and sets what they inherit from it.
func protectProcess() error {
	ignoreSignals()
	unix.Umask(0o022)
	// A limit of one byte also stops core dumps that are piped to a handler.
	// It is refused only where the hard limit is already zero.
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: 1, Max: 1})
	return errors.Join(
		closeInheritedOnExec(),
		// Every other namespace needs a capability, which only a new user namespace could give.
		os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0),
		os.NewSyscallError("sethostname", unix.Sethostname([]byte("gavel"))),
		os.NewSyscallError("setrlimit", syscall.Setrlimit(unix.RLIMIT_NOFILE, &syscall.Rlimit{Cur: MaxOpenFiles, Max: MaxOpenFiles})),
		os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)),
	)
}

// ignoreSignals makes every signal from a program harmless. Go still believes
// that it handles them, so its fork gives each child the default actions back.
func ignoreSignals() {
	signal.Notify(make(chan os.Signal, 1))
	const sigDfl, sigIgn, lastSignal, maskSize = 0, 1, 64, 8
	for sig := syscall.Signal(1); sig <= lastSignal; sig++ {
		action := [4]uintptr{sigIgn}
		if sig == unix.SIGCHLD { // Its default is to do nothing. Ignoring it would also discard exit statuses.
			action[0] = sigDfl
		}
		// Only SIGKILL and SIGSTOP fail, and the kernel keeps those from a PID 1.
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&action)), 0, maskSize, 0, 0)
	}
}

// closeInheritedOnExec keeps from programs whatever the server itself was started with.
func closeInheritedOnExec() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

// confineThread makes sure that no child of this thread keeps or gains a
// capability past exec, or makes a system call that the filter refuses.
func confineThread(filter []unix.SockFilter) error {
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) {
			break
		} else if err != nil {
			return fmt.Errorf("dropping capabilities: %w", err)
		}
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return fmt.Errorf("reading capabilities: %w", err)
	}
	sets[0].Inheritable, sets[1].Inheritable = 0, 0 // This empties the ambient set too.
	if err := unix.Capset(&header, &sets[0]); err != nil {
		return fmt.Errorf("dropping inheritable capabilities: %w", err)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("setting no_new_privs: %w", err)
	}
	// Before Linux 5.16 a filter also slows the program down with a speculation barrier, unless told not to.
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return fmt.Errorf("loading the seccomp filter: %w", errno)
	}
	return nil
}
