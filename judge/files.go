package judge

import (
	"io"
	"os"
	"slices"

	"gavel/judge/problem"
	"gavel/judge/sandbox"
)

// onDisk is a problem's file as the sandbox takes it. No file is an empty one.
func onDisk(f problem.File) sandbox.File {
	if f.IsZero() {
		return sandbox.Bytes("", nil)
	}
	return sandbox.OnDisk(f.Name, f.Path, f.Size)
}

func allOnDisk(files []problem.File) (all []sandbox.File) {
	for _, f := range files {
		all = append(all, onDisk(f))
	}
	return all
}

func named(name string, f sandbox.File) sandbox.File {
	f.Name = name
	return f
}

func findFile(files []sandbox.File, name string) (sandbox.File, bool) {
	if i := slices.IndexFunc(files, func(f sandbox.File) bool { return f.Name == name }); i >= 0 {
		return files[i], true
	}
	return sandbox.Bytes(name, nil), false
}

// spool keeps an output outside the heap until a checker has read it.
type spool struct {
	file *os.File
	size int64
}

func (s *spool) fill(r io.Reader) (err error) {
	if s.file, err = sandbox.MemoryFile(); err == nil {
		s.size, err = io.Copy(s.file, r)
	}
	return err
}

func (s *spool) content() sandbox.File {
	return sandbox.File{Size: s.size, Open: func() (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(s.file, 0, s.size)), nil
	}}
}

func (s *spool) close() { _ = s.file.Close() } // A nil file is refused, and memory cannot fail.

// readInto keeps the start of a program's standard output.
func readInto(data *[]byte, limit int64) func(io.Reader) error {
	return func(r io.Reader) (err error) {
		*data, err = io.ReadAll(io.LimitReader(r, limit))
		return err
	}
}

// readFrom hands a file's content to read.
func readFrom(f sandbox.File, read func(io.Reader) error) error {
	r, err := f.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	return read(r)
}
