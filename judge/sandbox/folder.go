package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// folder is the server's handle on a folder inside a box.
type folder struct {
	fd    int
	root  *os.Root
	fresh folderState
}

// folderState differs after any change to a folder that was empty.
type folderState struct {
	stat       unix.Stat_t
	freeInodes uint64
}

func openFolder(fd int) (*folder, error) {
	root, err := os.OpenRoot("/proc/self/fd/" + strconv.Itoa(fd))
	if err != nil {
		closeFD(fd)
		return nil, err
	}
	f := &folder{fd: fd, root: root}
	if f.fresh, err = f.state(); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *folder) state() (s folderState, err error) {
	var volume unix.Statfs_t
	err = errors.Join(unix.Fstat(f.fd, &s.stat), unix.Fstatfs(f.fd, &volume))
	s.freeInodes = volume.Ffree
	return s, err
}

func (f *folder) untouched() bool {
	now, err := f.state()
	return err == nil && now == f.fresh
}

// put writes files, which programs may read, change and run as far as the mount allows.
// Their pages are charged to the server, which wrote them.
func (f *folder) put(files []File) error {
	// A child that is forked meanwhile would hold a file open for writing, and exec refuses those.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for _, file := range files {
		if err := f.makeParents(file.Name); err != nil {
			return err
		}
		if strings.HasSuffix(file.Name, "/") {
			continue
		}
		out, err := f.root.Create(file.Name)
		if err != nil {
			return err
		}
		_, err = file.WriteTo(out)
		if err := errors.Join(err, out.Chmod(0o777), out.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) makeParents(name string) error {
	dir := path.Dir(name)
	if dir == "." || dir == name {
		return nil
	}
	if err := f.makeParents(dir); err != nil {
		return err
	}
	if err := f.root.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return f.root.Chmod(dir, 0o777)
}

func (f *folder) clear() error {
	entries, err := fs.ReadDir(f.root.FS(), ".")
	for _, entry := range entries {
		err = errors.Join(err, f.root.RemoveAll(entry.Name()))
	}
	return err
}

func (f *folder) close() {
	if f != nil {
		_ = f.root.Close()
		closeFD(f.fd)
	}
}
