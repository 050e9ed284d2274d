package problem

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"gavel/judge/problem/tree"
)

// transfer brings one of the package's files to disk. Readers only order
// transfers; they run together at the end, once the package has proved sound.
type transfer struct {
	entry *tree.Entry
	clean bool // it is test data
	path  string
	size  int64

	doubledCR bool
	err       error
}

type transferKey struct {
	identity any
	clean    bool
}

// file refers to a file of the package, byte for byte.
func (r *reading) file(e *tree.Entry, name string) File { return r.order(e, name, false) }

// data refers to test data, as a clean text file. Absent data is the zero File.
func (r *reading) data(e *tree.Entry) File {
	if e == nil {
		return File{}
	}
	return r.order(e, e.Path, true)
}

func (r *reading) order(e *tree.Entry, name string, clean bool) File {
	r.check(e.Path, e.Err)
	key := transferKey{e.Identity(), clean}
	t := r.known[key]
	if t == nil {
		t = &transfer{entry: e, clean: clean, path: "pending " + strconv.Itoa(len(r.pending))}
		r.known[key], r.pending[t.path] = t, t
	}
	return File{Name: name, Size: e.Size(), Path: t.path}
}

// optionalFiles refers to the readable files under dir that keep accepts, by
// their paths from there.
func (r *reading) optionalFiles(dir *tree.Entry, keep func(*tree.Entry) bool) []File {
	var files []File
	for _, e := range dir.Files() {
		if (keep == nil || keep(e)) && r.usable(e) {
			files = append(files, r.file(e, relative(dir, e)))
		}
	}
	return files
}

// relative is e's path from dir, or its name where dir is that file itself.
func relative(dir, e *tree.Entry) string {
	if dir.IsFile() {
		return e.Name
	}
	return strings.TrimPrefix(e.Path, dir.Path+"/")
}

// write makes a file that the package does not hold as such.
func (r *reading) write(name, content string) File {
	path := r.newPath()
	if r.err == nil {
		r.check(name, os.WriteFile(path, []byte(content), 0o644))
	}
	return File{Name: name, Size: int64(len(content)), Path: path}
}

// newPath numbers the files under scratch, so no name from a package is ever a path.
func (r *reading) newPath() string {
	if r.folder == "" {
		scratch, err := filepath.Abs(r.scratch)
		if err == nil {
			err = os.MkdirAll(scratch, 0o755)
		}
		if err == nil {
			r.folder, err = os.MkdirTemp(scratch, "problem")
		}
		r.check("scratch folder", err)
	}
	r.files++
	return filepath.Join(r.folder, strconv.Itoa(r.files))
}

// transferFiles runs the transfers that the problem refers to, on every core.
func (r *reading) transferFiles() {
	uses := map[*transfer][]*File{}
	var queue []*transfer
	for f := range r.Files() {
		if t := r.pending[f.Path]; t != nil {
			if uses[t] == nil {
				queue = append(queue, t)
			}
			uses[t] = append(uses[t], f)
		}
	}
	largestFirst := slices.SortedStableFunc(slices.Values(queue), func(a, b *transfer) int {
		return cmp.Compare(b.entry.Size(), a.entry.Size())
	})
	r.runTransfers(largestFirst)
	for _, t := range queue {
		r.check(t.entry.Path, t.err)
		if t.doubledCR {
			r.warnDoubledCR(t.entry.Path)
		}
		for _, f := range uses[t] {
			f.Path, f.Size = t.path, t.size
		}
	}
}

func (r *reading) warnDoubledCR(name string) {
	r.warn("%s has lines that end in CR CR LF, as after a faulty conversion; they now end in LF", name)
}

func (r *reading) runTransfers(queue []*transfer) {
	var (
		next    atomic.Int64
		paths   sync.Mutex
		workers sync.WaitGroup
	)
	create := func() (*os.File, error) {
		paths.Lock()
		path, err := r.newPath(), r.err
		paths.Unlock()
		if err != nil {
			return nil, err
		}
		return os.Create(path)
	}
	for range min(runtime.GOMAXPROCS(0), len(queue), 8) {
		workers.Go(func() {
			block := make([]byte, blockSize)
			for i := next.Add(1) - 1; i < int64(len(queue)); i = next.Add(1) - 1 {
				if queue[i].err = queue[i].run(block, create); queue[i].err != nil {
					next.Store(int64(len(queue)))
				}
			}
		})
	}
	workers.Wait()
}

func (t *transfer) run(block []byte, create func() (*os.File, error)) error {
	if inPlace, err := t.fitsInPlace(block); inPlace || err != nil {
		t.path, t.size = t.entry.Disk(), t.entry.Size()
		return err
	}
	src, err := t.entry.Open()
	if err != nil {
		return err
	}
	defer func() { _ = src.Close() }()
	dst, err := create()
	if err != nil {
		return err
	}
	t.path = dst.Name()
	if t.clean {
		t.size, t.doubledCR, err = copyClean(dst, src, block)
	} else {
		t.size, err = io.Copy(dst, src)
	}
	return errors.Join(err, dst.Close())
}

// fitsInPlace reports whether the file is on disk and needs no change.
func (t *transfer) fitsInPlace(block []byte) (bool, error) {
	if t.entry.Disk() == "" {
		return false, nil
	}
	f, err := t.entry.Open()
	if err != nil {
		return false, err
	}
	defer func() { _ = f.Close() }()
	if !t.clean {
		return true, nil
	}
	return isClean(f, block)
}
