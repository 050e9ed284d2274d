package systemd

import (
	"os"
	"os/signal"
	"syscall"
)

// RunAsInit is for PID 1, which inherits every orphan and ignores the signals that it does not
// handle. It runs this same command as a child, passes signals on, reaps whatever ends, and
// exits as the child does. Reaping beside the work would steal the sandbox's own children.
func RunAsInit() error {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child, err := os.StartProcess(self, os.Args, &os.ProcAttr{
		Files: []*os.File{os.Stdin, os.Stdout, os.Stderr},
		Sys:   &syscall.SysProcAttr{Setsid: true}, // Or Ctrl-C would reach it twice.
	})
	if err != nil {
		return err
	}
	go func() {
		for s := range signals {
			_ = child.Signal(s) // It may have ended.
		}
	}()
	for {
		var ended syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &ended, 0, nil); {
		case err != nil && err != syscall.EINTR:
			return err
		case pid == child.Pid && ended.Signaled():
			os.Exit(128 + int(ended.Signal()))
		case pid == child.Pid:
			os.Exit(ended.ExitStatus())
		}
	}
}
