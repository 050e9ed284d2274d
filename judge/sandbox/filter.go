package sandbox

import (
	"strings"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// allowedCalls are all that compilers, runtimes and contest programs need. The
// slot's forking thread is bound by them too. Nothing here leaves state that
// outlives a run (SysV IPC, message queues, keys, extended attributes), reaches
// into another process (ptrace), or changes priorities.
const allowedCalls = `
	read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek
	sendfile splice copy_file_range fadvise64 fallocate ftruncate truncate
	open openat openat2 creat close close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync
	stat lstat fstat newfstatat fstatat statx statfs fstatfs access faccessat faccessat2
	getdents getdents64 getcwd chdir fchdir readlink readlinkat umask
	mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat
	chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes utimensat
	brk mmap munmap mremap mprotect madvise msync mincore membarrier memfd_create
	clone clone3 fork vfork execve execveat exit exit_group wait4 waitid
	arch_prctl set_tid_address set_robust_list rseq futex futex_waitv sched_yield
	sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min
	getpriority getcpu getrlimit setrlimit getrusage times sysinfo uname getrandom
	getpid getppid gettid getpgrp getpgid getsid setpgid setsid pidfd_open pidfd_send_signal
	getuid geteuid getgid getegid getgroups getresuid getresgid capget setuid setgid setgroups
	kill tkill tgkill rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend
	rt_sigtimedwait sigaltstack pause restart_syscall
	time gettimeofday clock_gettime clock_getres nanosleep clock_nanosleep alarm getitimer setitimer
	timer_create timer_settime timer_gettime timer_getoverrun timer_delete
	timerfd_create timerfd_settime timerfd_gettime eventfd eventfd2
	poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
	bind listen accept accept4 connect shutdown getsockname getpeername getsockopt setsockopt
	sendto recvfrom sendmsg recvmsg`

// restrictedCalls are allowed only when one argument has one of some values.
var restrictedCalls = []struct {
	name     string
	argument uint32
	values   []uint32
}{
	{"socket", 0, []uint32{unix.AF_UNIX}},
	{"socketpair", 0, []uint32{unix.AF_UNIX}},
	{"prlimit64", 0, []uint32{0}}, // An equal user id is enough to change the slot's limits.
	{"sched_setaffinity", 0, []uint32{0}},
	{"prctl", 0, []uint32{unix.PR_SET_NAME, unix.PR_GET_NAME, unix.PR_SET_PDEATHSIG, unix.PR_SET_VMA}},
	{"ioctl", 1, []uint32{unix.TCGETS, unix.TCGETS2, unix.TIOCGWINSZ, unix.TIOCINQ, fionbio, fioclex, fionclex}},
	// F_SETOWN and F_SETSIG would have the kernel send the slot process any signal.
	{"fcntl", 1, []uint32{
		unix.F_DUPFD, unix.F_DUPFD_CLOEXEC, unix.F_GETFD, unix.F_SETFD, unix.F_GETFL, unix.F_SETFL,
		unix.F_GETLK, unix.F_SETLK, unix.F_SETLKW, unix.F_GETPIPE_SZ, unix.F_SETPIPE_SZ,
	}},
}

const (
	fionbio, fionclex, fioclex = 0x5421, 0x5450, 0x5451

	// Offsets in struct seccomp_data. An argument's low half comes first on
	// amd64 and arm64, and the kernel reads no more of those restricted above.
	callOffset, archOffset, argumentsOffset = 0, 4, 16
)

// seccompFilter assembles the allow list. Any other call, and any call through
// another ABI, fails with ENOSYS, after which libraries try an older one.
func seccompFilter() ([]unix.SockFilter, error) {
	native, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	allow := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	refuse := func(errno unix.Errno) bpf.Instruction {
		return bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}
	when := func(value uint32, then ...bpf.Instruction) []bpf.Instruction {
		return append([]bpf.Instruction{bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: value, SkipTrue: uint8(len(then))}}, then...)
	}
	program := []bpf.Instruction{
		bpf.LoadAbsolute{Off: archOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(native.ID), SkipTrue: 1},
		refuse(unix.ENOSYS),
		bpf.LoadAbsolute{Off: callOffset, Size: 4},
	}
	for name := range strings.FieldsSeq(allowedCalls) {
		if number, exists := native.SyscallNames[name]; exists {
			program = append(program, when(uint32(number), allow)...)
		}
	}
	for _, call := range restrictedCalls {
		check := []bpf.Instruction{bpf.LoadAbsolute{Off: argumentsOffset + 8*call.argument, Size: 4}}
		for _, value := range call.values {
			check = append(check, when(value, allow)...)
		}
		program = append(program, when(uint32(native.SyscallNames[call.name]), append(check, refuse(unix.EPERM))...)...)
	}
	raw, err := bpf.Assemble(append(program, refuse(unix.ENOSYS)))
	filter := make([]unix.SockFilter, len(raw))
	for i, r := range raw {
		filter[i] = unix.SockFilter{Code: r.Op, Jt: r.Jt, Jf: r.Jf, K: r.K}
	}
	return filter, err
}
