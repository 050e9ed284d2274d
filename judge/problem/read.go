package problem

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path"
	"path/filepath"

	"gavel/judge/problem/tree"
)

// maxArchiveDepth admits a zip of contests that are zips of zipped problems.
const maxArchiveDepth = 3

// ReadError says why a problem, or a whole archive of them, was left out.
type ReadError struct {
	Name string // the problem or archive, by its place in what was read
	Err  error
}

func (e *ReadError) Error() string { return e.Name + ": " + e.Err.Error() }
func (e *ReadError) Unwrap() error { return e.Err }

// Read yields the problems in a folder, a zip archive or an FPS file, which may
// hold one problem or a whole bank. A problem that cannot be read yields a
// *ReadError, and the others follow. At least one problem or error is yielded.
//
// The problems have distinct names, the same on every reading. A package that
// has no name of its own is called after its folder or file.
//
// Files that were unpacked or changed lie under scratch, which the caller removes
// when done with the problems. The others stay where they are, untouched.
func Read(path, scratch string) iter.Seq2[*Problem, error] {
	return func(yield func(*Problem, error) bool) {
		b := &bank{scratch: scratch, yield: yield, names: map[string]int{}}
		root, err := tree.Open(path)
		switch {
		case err != nil:
			b.refuse(filepath.Base(path), err)
		case root.IsDir():
			b.readTree(root, root.Name, "", 0)
		default:
			b.readFile(root, root.Name, 0)
		}
	}
}

// bank is one call of Read.
type bank struct {
	scratch string
	yield   func(*Problem, error) bool
	stopped bool
	names   map[string]int
}

func (b *bank) refuse(place string, err error) {
	b.stopped = b.stopped || !b.yield(nil, &ReadError{place, err})
}

// deliver completes a reading and yields its problem or its fault.
func (b *bank) deliver(r *reading, place string) {
	r.Name = b.distinct(r.Name) // a problem that fails keeps its name, so that mending it renames no other
	if err := r.finish(); err != nil {
		r.discard()
		b.refuse(place, err)
		return
	}
	b.stopped = b.stopped || !b.yield(r.Problem, nil)
}

func (b *bank) distinct(name string) string {
	for b.names[name]++; b.names[name] > 1; b.names[name]++ {
		name = fmt.Sprintf("%s-%d", name, b.names[name])
	}
	return name
}

// readTree reads the packages under root. Errors call root itself place, and
// start the paths beneath it with prefix.
func (b *bank) readTree(root *tree.Entry, place, prefix string, depth int) {
	packages := discover(root)
	if len(packages) == 0 {
		b.refuse(place, errors.New("no problem found: expected tests such as 1.in with 1.out, "+
			"or a Kattis, Polygon, Hydro or FPS package"))
	}
	for _, found := range packages {
		at := place
		if found.Path != "" {
			at = path.Join(prefix, found.Path)
		}
		switch {
		case b.stopped:
			return
		case found.format == nil:
			b.readFile(found.Entry, at, depth)
		default:
			r := newReading(found.format.name, packageName(root, found.Entry), b.scratch)
			r.root = found.AsRoot()
			found.format.read(r)
			b.deliver(r, at)
		}
	}
}

func (b *bank) readFile(file *tree.Entry, place string, depth int) {
	head, err := readHead(file)
	switch {
	case err != nil:
	case isZip(head):
		err = b.readZip(file, place, depth)
	case isFPS(head):
		err = b.readFPS(file, place)
	case file.Name == "problem.xml" || file.Name == "problem.yaml":
		err = errors.New("give the package's folder, not this file in it")
	default:
		err = errors.New("this is neither a zip archive nor an FPS XML file")
	}
	if err != nil {
		b.refuse(place, err)
	}
}

func (b *bank) readZip(file *tree.Entry, place string, depth int) error {
	if depth == maxArchiveDepth {
		return fmt.Errorf("archives are nested more than %d deep", maxArchiveDepth)
	}
	content, err := b.openSeekable(file)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	root, err := file.Unzip(content)
	if err != nil {
		return err
	}
	prefix := place
	if file.Path == "" {
		prefix = "" // the archive that Read was given goes without saying
	}
	b.readTree(root, place, prefix, depth+1)
	return nil
}

// openSeekable opens a file on disk, or a copy of a zipped one that ends with Close.
func (b *bank) openSeekable(file *tree.Entry) (*os.File, error) {
	if file.Disk() != "" {
		return os.Open(file.Disk())
	}
	src, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = src.Close() }()
	if err := os.MkdirAll(b.scratch, 0o755); err != nil {
		return nil, err
	}
	dst, err := os.CreateTemp(b.scratch, "archive")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(dst.Name()); err == nil {
		_, err = io.Copy(dst, src)
	}
	if err != nil {
		return nil, errors.Join(err, dst.Close())
	}
	return dst, nil
}
