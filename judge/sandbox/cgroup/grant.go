package cgroup

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/containerd/cgroups/v3"
	"github.com/containerd/cgroups/v3/cgroup1"
)

// Version is 2 on a host with the unified tree alone, and else 1.
func Version() int {
	if cgroups.Mode() == cgroups.Unified {
		return 2
	}
	return 1
}

// Grant lets a user divide the v1 cgroups of the service that root calls it from, as
// systemd itself does on v2. The limits that are set on the service stay root's.
func Grant(uid, gid int) (err error) {
	if Version() == 2 {
		return nil
	}
	ownPath := cgroup1.NestedPath("")
	for _, controller := range []cgroup1.Name{cgroup1.Memory, cgroup1.Cpuacct, cgroup1.Pids, cgroup1.Cpu} {
		// Where the service has no group of its own, we are in a slice that others share.
		if own, _ := ownPath(controller); strings.HasSuffix(own, ".service") {
			dir := filepath.Join(mountPoint, string(controller), own)
			err = errors.Join(err, os.Chown(dir, uid, gid), os.Chown(dir+"/tasks", uid, gid))
		}
	}
	return err
}
