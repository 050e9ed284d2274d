package cli

import (
	"archive/zip"
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// openPackage returns a file as it is, and a folder as a stream of a zip.
func openPackage(path string) (name string, content io.ReadCloser, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", nil, err
	}
	if name = filepath.Base(path); !info.IsDir() {
		content, err = os.Open(path)
		return name, content, err
	}
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(zipFolder(writer, path)) }()
	return name + ".zip", reader, nil
}

// zipFolder keeps links as links, so that the server judges which may be followed.
func zipFolder(w io.Writer, dir string) error {
	buffered := bufio.NewWriterSize(w, 1<<20)
	archive := zip.NewWriter(buffered)
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() && entry.Type() != fs.ModeSymlink {
			return nil
		}
		header := &zip.FileHeader{Name: filepath.Join(filepath.Base(dir), name), Method: zip.Store}
		header.SetMode(entry.Type() | 0o644)
		out, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		return copyEntry(out, filepath.Join(dir, name), entry.Type())
	})
	if err != nil {
		return err
	}
	return errors.Join(archive.Close(), buffered.Flush())
}

func copyEntry(out io.Writer, path string, kind fs.FileMode) error {
	if kind == fs.ModeSymlink {
		target, err := os.Readlink(path)
		if err == nil {
			_, err = io.WriteString(out, target)
		}
		return err
	}
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, in.Close())
}
