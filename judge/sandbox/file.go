package sandbox

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"gavel/judge/sandbox/slot"
)

// File is a file to put into a box, or to give to a program as its input.
type File struct {
	Name string // a slash-separated relative path; one that ends in a slash is an empty folder
	Size int64
	// Open is nil for an empty file.
	Open func() (io.ReadCloser, error)
}

// Bytes makes a File of data.
func Bytes(name string, data []byte) File {
	return File{name, int64(len(data)), func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}
}

// OnDisk makes a File of the file at path.
func OnDisk(name, path string, size int64) File {
	return File{name, size, func() (io.ReadCloser, error) {
		// os.Open would spend four more system calls on finding that it cannot poll a file.
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if err != nil {
			return nil, &os.PathError{Op: "open", Path: path, Err: err}
		}
		return os.NewFile(uintptr(fd), path), nil
	}}
}

// ListFiles returns the regular files beneath dir in a work folder, named by their whole path.
func ListFiles(work fs.FS, dir string) (files []File, err error) {
	err = fs.WalkDir(work, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files = append(files, File{name, info.Size(), func() (io.ReadCloser, error) { return work.Open(name) }})
		}
		return err
	})
	return files, err
}

// WriteTo copies the file's content to w.
func (f File) WriteTo(w io.Writer) (written int64, err error) {
	if f.Open == nil {
		return 0, nil
	}
	r, err := f.Open()
	if err != nil {
		return 0, err
	}
	defer r.Close()
	in, fromFile := r.(*os.File)
	out, toFile := w.(*os.File)
	if !fromFile || !toFile {
		return io.Copy(w, r)
	}
	// io.Copy would go through a buffer, since the two file systems differ.
	for {
		n, err := unix.Sendfile(int(out.Fd()), int(in.Fd()), nil, 1<<30)
		if n <= 0 && !errors.Is(err, unix.EINTR) {
			return written, os.NewSyscallError("sendfile", err)
		}
		written += int64(max(n, 0))
	}
}

// sealInto copies the file into a MemoryFile, which nobody can then change. A program
// can seek in it, map it and open it again; its pages are charged to the server, and it
// tells nothing of where the test lies.
func (f File) sealInto(memory *os.File) error {
	if _, err := f.WriteTo(memory); err != nil {
		return err
	}
	// On older kernels, F_SEAL_WRITE would refuse even a shared mapping that only reads.
	if _, err := unix.FcntlInt(memory.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_SEAL|unix.F_SEAL_SHRINK|unix.F_SEAL_GROW|unix.F_SEAL_FUTURE_WRITE); err != nil {
		return err
	}
	_, err := memory.Seek(0, io.SeekStart)
	return err
}

// MemoryFile makes a nameless file that needs no disk and no heap.
func MemoryFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("data", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "data"), nil
}

// Pipe makes a blocking pipe for a program's standard input or output.
func Pipe() (r, w *os.File, err error) {
	ends, err := slot.Pipe()
	if err != nil {
		return nil, nil, os.NewSyscallError("pipe", err)
	}
	return os.NewFile(uintptr(ends[0]), "pipe"), os.NewFile(uintptr(ends[1]), "pipe"), nil
}
