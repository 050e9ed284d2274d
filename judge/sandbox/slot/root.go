package slot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// newRoot is where the root is put together: a folder that exists wherever
	// cgroups do, and that holds nothing to show to a program.
	newRoot = "/sys/fs"

	restricted    = unix.MS_NOSUID | unix.MS_NODEV
	maxWorkInodes = 16384
)

var devices = []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"}

var links = map[string]string{
	"/dev/fd":     "/proc/self/fd",
	"/dev/stdin":  "/proc/self/fd/0",
	"/dev/stdout": "/proc/self/fd/1",
	"/dev/stderr": "/proc/self/fd/2",
	"/dev/shm":    WorkDir,
	"/tmp":        WorkDir,
}

// buildRoot replaces the host's files with a small read-only root, and returns
// the only writable handle on ProgramDir.
func buildRoot(setup *Setup) (program int, err error) {
	steps := []func() error{
		func() error { return mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") },
		func() error { return mount("tmpfs", newRoot, "tmpfs", restricted, "mode=755") },
		func() error { return each(setup.Paths, show) },
		func() error { return each(setup.Hide, hide) },
		func() error { return each(devices, func(d string) error { return bind(d, newRoot+d) }) },
		func() error { return bindReadOnly(setup.Shared, newRoot+SharedDir) },
		func() error { return each([]string{"/proc", WorkDir, ProgramDir}, makeDir) },
		makeLinks,
		mountProc,
		func() (err error) { program, err = mountProgram(); return err },
		pivot,
	}
	return program, each(steps, func(step func() error) error { return step() })
}

func each[T any](items []T, do func(T) error) error {
	for _, item := range items {
		if err := do(item); err != nil {
			return err
		}
	}
	return nil
}

// show repeats a host path in the new root: a link as a link, anything else as a mount.
func show(name string) error {
	if _, err := os.Lstat(newRoot + name); err == nil {
		return nil // An earlier path contains it.
	}
	info, err := os.Lstat(name)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink == 0 {
		return bindReadOnly(name, newRoot+name)
	}
	target, err := os.Readlink(name)
	if err != nil {
		return err
	}
	return errors.Join(makeDir(path.Dir(name)), os.Symlink(target, newRoot+name))
}

// hide covers a host folder, if the new root shows it.
func hide(name string) error {
	outside, _ := os.Stat(name)
	if inside, _ := os.Stat(newRoot + name); !os.SameFile(outside, inside) {
		return nil
	}
	if !outside.IsDir() {
		return bindReadOnly("/dev/null", newRoot+name)
	}
	return mount("tmpfs", newRoot+name, "tmpfs", restricted|unix.MS_RDONLY, "mode=0")
}

func makeDir(name string) error { return os.MkdirAll(newRoot+name, 0o755) }

func makeLinks() error {
	for name, target := range links {
		// A toolchain beneath /tmp takes that name; TMPDIR still leads to the work folder.
		if err := os.Symlink(target, newRoot+name); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// mountProc shows a program its own processes and nothing else.
func mountProc() error {
	const flags = restricted | unix.MS_NOEXEC | unix.MS_RDONLY
	err := mount("proc", newRoot+"/proc", "proc", flags, "hidepid=ptraceable,subset=pid")
	if errors.Is(err, unix.EINVAL) { // Those options need Linux 5.8.
		err = mount("proc", newRoot+"/proc", "proc", flags, "hidepid=2")
	}
	return err
}

// mountProgram covers a writable folder with a read-only view of itself.
func mountProgram() (int, error) {
	const dir = newRoot + ProgramDir
	if err := mount("tmpfs", dir, "tmpfs", restricted|unix.MS_NOATIME, "mode=755"); err != nil {
		return 0, err
	}
	fd, err := openDir(dir)
	if err != nil {
		return 0, err
	}
	return fd, bindReadOnly(dir, dir)
}

func pivot() error {
	return errors.Join(
		os.Chdir(newRoot),
		os.NewSyscallError("pivot_root", unix.PivotRoot(".", ".")),
		os.NewSyscallError("umount", unix.Unmount(".", unix.MNT_DETACH)),
		os.Chdir("/"),
		mount("", "/", "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|restricted, ""),
	)
}

// mountWork replaces the work folder with an empty one. Its times are old, so
// that any change to it shows, even within one tick of the clock.
func mountWork(size int64) (int, error) {
	if err := unix.Unmount(WorkDir, unix.MNT_DETACH); err != nil && !errors.Is(err, unix.EINVAL) {
		return 0, fmt.Errorf("removing the work folder: %w", err)
	}
	options := fmt.Sprintf("mode=777,size=%d,nr_inodes=%d", size, maxWorkInodes)
	if err := mount("tmpfs", WorkDir, "tmpfs", restricted|unix.MS_NOATIME, options); err != nil {
		return 0, err
	}
	if err := os.Chtimes(WorkDir, time.Unix(1, 0), time.Unix(1, 0)); err != nil {
		return 0, err
	}
	return openDir(WorkDir)
}

func openDir(name string) (int, error) {
	return unix.Open(name, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
}

func bind(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else if err = os.MkdirAll(path.Dir(target), 0o755); err == nil {
		err = unix.Mknod(target, unix.S_IFREG, 0)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("making a place for %s: %w", source, err)
	}
	return mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
}

func bindReadOnly(source, target string) error {
	if err := bind(source, target); err != nil {
		return err
	}
	attributes := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV}
	err := unix.MountSetattr(unix.AT_FDCWD, target, unix.AT_RECURSIVE, &attributes)
	if !errors.Is(err, unix.ENOSYS) {
		return os.NewSyscallError("mount_setattr "+source, err)
	}
	// Before Linux 5.12 it takes a remount, which must repeat the host's noexec.
	var host unix.Statfs_t
	if err := unix.Statfs(target, &host); err != nil {
		return err
	}
	return mount("", target, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|restricted|uintptr(host.Flags&unix.ST_NOEXEC), "")
}

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return fmt.Errorf("mounting %s on %s: %w", source, target, err)
	}
	return nil
}
