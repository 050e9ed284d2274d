package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// File is a file that has been read whole.
type File struct {
	Name string // its path, with slashes
	Data []byte
}

// Index lists the files of a small zip archive, dot files too, in order of name.
// It may hold maxEntries files and folders, and maxSize bytes once unpacked.
func Index(archive []byte, maxEntries int, maxSize int64) (files []*Entry, _ error) {
	root, err := newRoot("", &node{size: int64(len(archive))}, nil).Unzip(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	entries, size := 0, int64(0)
	for left := []*Entry{root}; len(left) > 0; {
		e := left[len(left)-1]
		left, size = left[:len(left)-1], size+e.Size()
		switch entries += len(e.node.children); {
		case entries > maxEntries:
			return nil, fmt.Errorf("the zip archive has more than %d files and folders", maxEntries)
		case size > maxSize:
			return nil, fmt.Errorf("the zip archive unpacks to more than %d KiB", maxSize>>10)
		case e.Err != nil:
			return nil, fmt.Errorf("%s: %w", e.Path, e.Err)
		case e.IsFile():
			files = append(files, e)
		}
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(e.node.children))) {
			if name != "__MACOSX" {
				left = append(left, e.child(name))
			}
		}
	}
	return files, nil
}

// Unpack reads the files that Index lists.
func Unpack(archive []byte, maxEntries int, maxSize int64) (files []File, _ error) {
	entries, err := Index(archive, maxEntries, maxSize)
	for _, e := range entries {
		data, err := e.readAll()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.Path, err)
		}
		files = append(files, File{e.Path, data})
	}
	return files, err
}

func (e *Entry) readAll() ([]byte, error) {
	r, err := e.Open()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(r)
	return data, errors.Join(err, r.Close())
}
