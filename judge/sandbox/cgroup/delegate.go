package cgroup

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/containerd/cgroups/v3/cgroup2"
	systemd "github.com/coreos/go-systemd/v22/dbus"
	"github.com/godbus/dbus/v5"
	"golang.org/x/sys/unix"
)

// leaf is where gavel's own processes go, because on v2 a cgroup that hands
// controllers to its children may hold no process itself.
const leaf = "gavel-main"

// delegated returns the folder of a v2 cgroup that this process may divide: the
// one that it is in if that will do, or else a new scope from systemd.
var delegated = sync.OnceValues(func() (string, error) {
	root, err := divideOwn()
	if err == nil {
		return root, nil
	}
	if !hasSystemd() {
		return "", fmt.Errorf("gavel may not manage its cgroup (%w); run it as root, and in a container give it a private, writable cgroup namespace", err)
	}
	if err = enterScope(); err == nil {
		root, err = divideOwn()
	}
	if err != nil {
		return "", fmt.Errorf("systemd gave gavel no cgroup to manage (%w); in a service set Delegate=yes, and as a user run `loginctl enable-linger` or log in again", err)
	}
	return root, nil
})

func hasSystemd() bool {
	_, err := os.Stat("/run/systemd/system")
	return err == nil
}

// divideOwn empties our cgroup into a leaf, and hands its controllers down.
func divideOwn() (string, error) {
	own, err := cgroup2.NestedGroupPath("")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(mountPoint, own)
	if filepath.Base(dir) == leaf {
		dir = filepath.Dir(dir) // The gavel that started us has divided it.
	} else if _, err := os.Stat(dir + "/cgroup.type"); err == nil { // The tree's true root has no type, and is exempt.
		if err := vacate(dir); err != nil {
			return "", err
		}
	} else if hasSystemd() {
		return "", errors.New("the root cgroup belongs to systemd")
	}
	if err := os.WriteFile(dir+"/cgroup.subtree_control", []byte("+memory +pids"), 0); err != nil {
		return "", fmt.Errorf("enabling the memory and pids controllers: %w", err)
	}
	return dir, nil
}

func vacate(dir string) error {
	processes := readIDs(dir + "/cgroup.procs")
	if hasSystemd() && !slices.Equal(processes, []int{os.Getpid()}) && !isDelegated(dir) {
		return errors.New("it is shared with other processes")
	}
	group, err := cgroup2.NewManager(dir, "/"+leaf, &cgroup2.Resources{})
	if err != nil {
		return err
	}
	for _, pid := range processes {
		_ = group.AddProc(uint64(pid)) // It may have ended. If it stays, enabling the controllers fails.
	}
	return nil
}

// enterScope asks systemd, the user's own unless we are root, to move this
// process into a new scope with a delegated cgroup.
func enterScope() error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	connect := systemd.NewWithContext
	if os.Geteuid() != 0 {
		connect = connectAsUser
	}
	conn, err := connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	result := make(chan string, 1)
	_, err = conn.StartTransientUnitContext(ctx, "gavel-"+rand.Text()[:8]+".scope", "fail", []systemd.Property{
		systemd.PropDescription("gavel online judge"),
		systemd.PropPids(uint32(os.Getpid())),
		{Name: "Delegate", Value: dbus.MakeVariant(true)},
		{Name: "CollectMode", Value: dbus.MakeVariant("inactive-or-failed")},
	}, result)
	if err != nil {
		return err
	}
	select {
	case outcome := <-result:
		if outcome != "done" {
			return errors.New("starting a scope: " + outcome)
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// connectAsUser finds the user's bus by its fixed place, since su and cron set no address.
func connectAsUser(ctx context.Context) (*systemd.Conn, error) {
	address := "unix:path=/run/user/" + strconv.Itoa(os.Geteuid()) + "/bus"
	return systemd.NewConnection(func() (*dbus.Conn, error) { return dbus.Connect(address, dbus.WithContext(ctx)) })
}

// isDelegated reports whether systemd has marked a cgroup as given away.
func isDelegated(dir string) bool {
	_, err := unix.Getxattr(dir, "user.delegate", nil)
	return err == nil
}
