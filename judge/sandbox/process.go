package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"gavel/judge/sandbox/slot"
)

// Under root, programs get host ids from a range that neither Debian nor systemd hands out.
const firstHostID, hostIDs = 60706, 478

// process is a running slot process.
type process struct {
	command *exec.Cmd
	conn    slot.Conn
}

// startProcess returns the new process and its writable handle on ProgramDir.
func (s *Sandbox) startProcess() (*process, *folder, error) {
	sockets, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	theirs := os.NewFile(uintptr(sockets[1]), "slot socket")
	p := &process{conn: slot.Conn{FD: sockets[0]}, command: &exec.Cmd{
		Path:        "/proc/self/exe",
		Args:        []string{slot.Name},
		Env:         []string{"GODEBUG=asyncpreemptoff=1", "GOMAXPROCS=2", "GOGC=25"},
		Dir:         "/",
		ExtraFiles:  []*os.File{theirs},
		SysProcAttr: s.namespaces(),
	}}
	if err := errors.Join(p.command.Start(), theirs.Close()); err != nil {
		closeFD(p.conn.FD)
		return nil, nil, explainStart(err)
	}
	program, err := p.askForFolder(s.setup)
	if err != nil {
		p.stop()
		return nil, nil, explainStart(err)
	}
	return p, program, nil
}

func (s *Sandbox) namespaces() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{
		Setsid:     true, // No terminal, and none of its signals.
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS,
	}
	if s.setup.SwitchUser {
		hostID := firstHostID + (os.Getpid()+int(s.started.Add(1)))%hostIDs
		ids := []syscall.SysProcIDMap{{ContainerID: 0, HostID: 0, Size: 1}, {ContainerID: slot.UID, HostID: hostID, Size: 1}}
		attributes.UidMappings, attributes.GidMappings, attributes.GidMappingsEnableSetgroups = ids, ids, true
		attributes.Credential = &syscall.Credential{}
		return attributes
	}
	// An ordinary user has one id to map. As it is not 0, exec drops all capabilities but these.
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: slot.UID, HostID: os.Geteuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: slot.UID, HostID: os.Getegid(), Size: 1}}
	attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SETPCAP, unix.CAP_SYS_RESOURCE}
	return attributes
}

func explainStart(err error) error {
	return fmt.Errorf("cannot start the sandbox: %w; it needs user namespaces: check that the sysctls user.max_user_namespaces "+
		"and kernel.unprivileged_userns_clone are not 0, on Ubuntu set kernel.apparmor_restrict_unprivileged_userns=0 or run as root, "+
		"and give a container --privileged", err)
}

// ask sends a message, and returns the descriptors of its reply.
func (p *process) ask(message any, descriptors ...int) ([]int, error) {
	if err := p.conn.Send(message, descriptors...); err != nil {
		return nil, lost(err)
	}
	var reply slot.Reply
	descriptors, err := p.conn.Receive(&reply)
	if err != nil {
		return nil, lost(err)
	}
	if reply.Error != "" {
		return nil, errors.New(reply.Error)
	}
	return descriptors, nil
}

// askForFolder sends a message whose reply carries a folder's handle.
func (p *process) askForFolder(message any) (*folder, error) {
	descriptors, err := p.ask(message)
	if err != nil {
		return nil, err
	}
	if len(descriptors) != 1 { // The kernel drops those that we have no room for.
		return nil, os.NewSyscallError("recvmsg", unix.EMFILE)
	}
	return openFolder(descriptors[0])
}

func lost(err error) error {
	return fmt.Errorf("%w: the slot process is gone (%w)", ErrDisturbed, err)
}

// alive is for a process between runs, which has nothing to say unless it has ended.
func (p *process) alive() bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(p.conn.FD), Events: unix.POLLIN}}, 0)
	return ready <= 0
}

// stop returns when the process and its whole namespace are gone.
func (p *process) stop() {
	closeFD(p.conn.FD)
	_ = p.command.Process.Kill() // It may have ended already,
	_ = p.command.Wait()         // and how it ended says nothing.
}

// closeFD closes a descriptor that buffers nothing, so that it cannot fail to any effect.
func closeFD(fd int) { _ = unix.Close(fd) }
