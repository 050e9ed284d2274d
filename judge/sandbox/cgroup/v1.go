package cgroup

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/containerd/cgroups/v3/cgroup1"
	"github.com/opencontainers/runtime-spec/specs-go"
	"golang.org/x/sys/unix"
)

// v1 has a tree for each controller.
type v1 struct {
	controllers []cgroup1.Name
	own         map[cgroup1.Name]string // our cgroup's path in each tree
	ownTasks    descriptors             // where a slot's thread returns after a fork
	hasSwap     bool
}

func openV1() (hierarchy, error) {
	h := &v1{own: map[cgroup1.Name]string{}}
	ownPath := cgroup1.NestedPath("")
	for _, controller := range []cgroup1.Name{cgroup1.Memory, cgroup1.Cpuacct, cgroup1.Pids} {
		if err := h.use(controller, ownPath); err != nil {
			h.close()
			return nil, fmt.Errorf("gavel may not manage its %s cgroup (%w); this host has cgroup v1, so mount that controller "+
				"under %s, and run gavel as root or as the service that `sudo gavel install` sets up", controller, err, mountPoint)
		}
	}
	cpu, _ := os.Stat(filepath.Join(mountPoint, "cpu"))
	if cpuacct, _ := os.Stat(filepath.Join(mountPoint, "cpuacct")); !os.SameFile(cpu, cpuacct) { // Most hosts mount them as one.
		_ = h.use(cgroup1.Cpu, ownPath) // Limits hold without it.
	}
	_, err := os.Stat(h.path(cgroup1.Memory, "memory.memsw.limit_in_bytes"))
	h.hasSwap = err == nil
	return h, nil
}

func (h *v1) use(controller cgroup1.Name, ownPath cgroup1.Path) (err error) {
	if h.own[controller], err = ownPath(controller); err != nil {
		return err
	}
	if _, err = h.ownTasks.try(h.path(controller, "tasks"), unix.O_WRONLY); err == nil {
		h.controllers = append(h.controllers, controller)
	}
	return err
}

func (h *v1) path(controller cgroup1.Name, below ...string) string {
	return filepath.Join(mountPoint, string(controller), h.own[controller], filepath.Join(below...))
}

func (h *v1) roots() (roots []string) {
	for _, controller := range h.controllers {
		roots = append(roots, h.path(controller))
	}
	return roots
}

func (h *v1) create(name string, limits Limits) (*Group, error) {
	memory := &specs.LinuxMemory{Limit: &limits.Memory, Swappiness: new(uint64(0))}
	if h.hasSwap {
		memory.Swap = &limits.Memory // Memory and swap together.
	}
	_, err := cgroup1.New(
		func(controller cgroup1.Name) (string, error) { return filepath.Join(h.own[controller], name), nil },
		&specs.LinuxResources{Memory: memory, Pids: &specs.LinuxPids{Limit: &limits.Processes}},
		cgroup1.WithHierarchy(func() ([]cgroup1.Subsystem, error) {
			all := []cgroup1.Subsystem{cgroup1.NewMemory(mountPoint), cgroup1.NewCpuacct(mountPoint), cgroup1.NewPids(mountPoint), cgroup1.NewCpu(mountPoint)}
			return all[:len(h.controllers)], nil
		}))
	if err != nil {
		return nil, fmt.Errorf("creating a cgroup: %w", err)
	}
	g := &Group{Limits: limits, threads: h.path(cgroup1.Pids, name, "tasks")}
	g.usage = g.opened.open(h.path(cgroup1.Memory, name, "memory.usage_in_bytes"), unix.O_RDONLY)
	g.peak = g.opened.open(h.path(cgroup1.Memory, name, "memory.max_usage_in_bytes"), unix.O_RDWR)
	g.events = g.opened.open(h.path(cgroup1.Memory, name, "memory.oom_control"), unix.O_RDONLY)
	g.Entry = []int{g.opened.open(h.path(cgroup1.Cpuacct, name, "cpuacct.usage"), unix.O_RDONLY)}
	for _, controller := range h.controllers {
		g.dirs = append(g.dirs, h.path(controller, name))
		g.Entry = append(g.Entry, g.opened.open(h.path(controller, name, "tasks"), unix.O_WRONLY))
	}
	g.Entry = append(g.Entry, h.ownTasks.all...)
	return g.ready()
}

func (h *v1) close() { h.ownTasks.close() }
