package cgroup

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/containerd/cgroups/v3/cgroup2"
	"golang.org/x/sys/unix"
)

// v2 has one tree, of which gavel has been given the part beneath root.
type v2 struct {
	root string
}

func openV2() (hierarchy, error) {
	root, err := delegated()
	if err != nil {
		return nil, err
	}
	return &v2{root: root}, nil
}

func (h *v2) roots() []string { return []string{h.root} }

func (h *v2) create(name string, limits Limits) (*Group, error) {
	dir := filepath.Join(h.root, name)
	resources := &cgroup2.Resources{Memory: &cgroup2.Memory{Max: &limits.Memory}, Pids: &cgroup2.Pids{Max: limits.Processes}}
	// A kernel without swap accounting lacks the file.
	if _, err := os.Stat(filepath.Join(filepath.Dir(dir), "memory.swap.max")); err == nil {
		resources.Memory.Swap = new(int64(0))
	}
	_, err := cgroup2.NewManager(filepath.Dir(dir), "/"+filepath.Base(dir), resources)
	if err != nil {
		return nil, fmt.Errorf("creating a cgroup: %w", err)
	}
	g := &Group{Limits: limits, dirs: []string{dir}, threads: dir + "/cgroup.threads"}
	g.usage = g.opened.open(dir+"/memory.current", unix.O_RDONLY)
	g.events = g.opened.open(dir+"/memory.events", unix.O_RDONLY)
	if g.peak, err = g.opened.try(dir+"/memory.peak", unix.O_RDWR); err != nil {
		g.peak, _ = g.opened.try(dir+"/memory.peak", unix.O_RDONLY)
	}
	g.Entry = []int{g.opened.open(dir+"/cpu.stat", unix.O_RDONLY), g.opened.open(dir, unix.O_PATH)}
	return g.ready()
}

func (h *v2) close() {}
