package systemd

import (
	"os"
	"os/signal"
	"syscall"
)

// RunAsInit is for PID 1, which inherits every orphan and ignores the signals that it does not
// handle. It runs this same command as a child, passes signals on, reaps whatever ends, and
// returns the child's exit status. Reaping beside the work would steal the sandbox's own children.
func RunAsInit() (status int, err error) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	child, err := os.StartProcess(self, os.Args, &os.ProcAttr{
		Files: []*os.File{os.Stdin, os.Stdout, os.Stderr},
		Sys:   &syscall.SysProcAttr{Setsid: true}, // Or Ctrl-C would reach it twice.
	})
	if err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			_ = child.Signal(s) // It may have ended.
		}
	}()
	for {
		var ended syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &ended, 0, nil); {
		case err != nil && err != syscall.EINTR: //nolint:errorlint // A bare errno.
			return 0, err
		case pid == child.Pid && ended.Signaled():
			return 128 + int(ended.Signal()), nil
		case pid == child.Pid:
			return ended.ExitStatus(), nil
		}
	}
}
