// Package slot is the long-lived process inside a sandbox: PID 1 of its own
// namespaces, which starts one program at a time and watches its clocks.
//
// It is this same binary, entered from an init function so that test binaries
// can be one too, and so that, while it imports little, many packages never initialise. It has two
// threads that matter. The main one keeps its capabilities and mounts. The
// other has given up all that a program must not inherit, and forks.
//
// It holds no path into the host: all that it gets, it gets as descriptors.
// When its socket closes it exits, and the kernel kills its whole namespace.
package slot

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// Name is the argv[0] that turns this binary into a slot process.
const Name = "gavel-slot"

// socketFD is where the server passes the socket: the first after the standard three.
const socketFD = 3

func init() {
	if len(os.Args) == 1 && os.Args[0] == Name && os.Getpid() == 1 {
		conn := &Conn{FD: socketFD}
		_ = conn.Send(Reply{Error: serve(conn).Error()}) // The server may be gone.
		os.Exit(1)
	}
}

// serve runs on the main thread, and returns only an error.
func serve(conn *Conn) error {
	var setup Setup
	if _, err := conn.Receive(&setup); err != nil {
		return err
	}
	if err := protectProcess(); err != nil {
		return err
	}
	program, err := buildRoot(&setup)
	if err != nil {
		return err
	}
	workSizes, failed := make(chan int64), make(chan error)
	go func() {
		runtime.LockOSThread()
		err := confineThread(setup.Filter)
		if err == nil {
			err = conn.Send(Reply{}, program)
		}
		if err == nil {
			err = answer(conn, &runner{conn: conn, switchUser: setup.SwitchUser}, workSizes)
		}
		failed <- err
	}()
	for {
		select {
		case err := <-failed:
			return err
		case size := <-workSizes:
			work, err := mountWork(size)
			if err != nil {
				return err
			}
			err = conn.Send(Reply{}, work)
			closeAll(work)
			if err != nil {
				return err
			}
		}
	}
}

// answer serves requests on the confined thread.
func answer(conn *Conn, r *runner, workSizes chan<- int64) error {
	for {
		stderr, err := Pipe() // made while the server is still busy with the last reply
		if err != nil {
			return err
		}
		run, stdio, err := awaitRun(conn, r, workSizes)
		if err != nil {
			return err
		}
		reply, err := r.run(run, stdio, stderr)
		if err != nil {
			return fmt.Errorf("running %s: %w", run.Args[0], err)
		}
		if err := conn.Send(reply); err != nil {
			return err
		}
		closeAll(stderr[0])
	}
}

// awaitRun serves the requests that prepare a run, and returns that.
func awaitRun(conn *Conn, r *runner, workSizes chan<- int64) (*Run, []int, error) {
	for {
		var request Request
		descriptors, err := conn.Receive(&request)
		switch {
		case err != nil:
			return nil, nil, err
		case request.WorkSize > 0:
			workSizes <- request.WorkSize
		case request.Group:
			if err := errors.Join(r.group.replace(descriptors), conn.Send(Reply{})); err != nil {
				return nil, nil, err
			}
		case request.Run != nil:
			return request.Run, descriptors, nil
		}
	}
}

func closeAll(descriptors ...int) {
	for _, fd := range descriptors {
		_ = unix.Close(fd) // Nothing here is buffered, so a close cannot lose data.
	}
}
