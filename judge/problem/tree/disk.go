package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Open returns the folder or file at a path on this machine.
func Open(path string) (*Entry, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(abs)
	if err != nil {
		return nil, withoutPath(err)
	}
	n := stat(resolved)
	if n.err != nil {
		return nil, n.err
	}
	name := filepath.Base(abs)
	return newRoot(nameDecoder([]string{name})(name), n, nil), nil
}

func stat(path string) *node {
	n := &node{disk: path}
	info, err := os.Lstat(path)
	switch {
	case err != nil:
	case info.Mode()&fs.ModeSymlink != 0:
		n.link, err = os.Readlink(path)
		n.link = nameDecoder([]string{n.link})(n.link)
	case info.IsDir():
		n.isDir = true
	case info.Mode().IsRegular():
		n.size = info.Size()
	default:
		err = errors.New("this is no ordinary file")
	}
	n.err = withoutPath(err)
	return n
}

// list reads a folder on disk the first time that its children are needed.
func (n *node) list() {
	if !n.isDir || n.children != nil {
		return
	}
	n.children = map[string]*node{}
	entries, err := os.ReadDir(n.disk)
	n.err = withoutPath(err)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	decode := nameDecoder(names)
	for _, name := range names {
		child := stat(filepath.Join(n.disk, name))
		child.parent = n
		n.children[decode(name)] = child
	}
}

// withoutPath leaves it to the caller to name the file, as the package calls it.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
