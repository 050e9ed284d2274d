// Package tree shows a folder or a zip archive as one read-only tree of files.
//
// Names are UTF-8 whatever made them, and links are resolved inside the tree,
// never by the operating system, so no entry leads to a file outside its root.
// An archive is unpacked only as far as its entries are opened.
package tree

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// The limits of one tree, with the archives inside it.
const (
	MaxEntries = 200_000
	MaxDepth   = 40
)

var (
	errTooMany = fmt.Errorf("there are more than %d files and folders", MaxEntries)
	errTooDeep = fmt.Errorf("folders are nested more than %d deep", MaxDepth)
)

// node is a file, folder or link where it really lies.
type node struct {
	parent   *node
	children map[string]*node  // nil until a folder on disk is listed
	folded   map[string]string // the children's names by their lower case
	isDir    bool
	size     int64
	link     string
	disk     string
	zipped   *zip.File
	err      error
}

// Entry is a file or folder as a path from the root reaches it. A nil Entry is
// an absent one, on which Find, Children, Files, IsDir and IsFile find nothing.
// Only Open and Disk may be called from several goroutines.
type Entry struct {
	Name string
	Path string // from the root, with slashes
	// Err says why the entry cannot be read, such as a link that leaves the root.
	Err error

	node     *node
	parent   *Entry
	depth    int
	view     *view
	children []*Entry
}

// view is what the entries under one root share.
type view struct {
	root    *node
	entries int    // counted because links can multiply a folder without end
	room    *int64 // the bytes that archives may still unpack to
}

func newRoot(name string, n *node, room *int64) *Entry {
	return &Entry{Name: name, node: n, view: &view{root: n, room: room}}
}

// AsRoot returns the folder as a tree of its own, which no link may leave.
func (e *Entry) AsRoot() *Entry { return newRoot(e.Name, e.node, e.view.room) }

// IsDir reports whether the entry is a folder.
func (e *Entry) IsDir() bool { return e != nil && e.node.isDir }

// IsFile reports whether the entry is there and no folder. It may still have an Err.
func (e *Entry) IsFile() bool { return e != nil && !e.node.isDir }

// Size is a file's length in bytes.
func (e *Entry) Size() int64 { return e.node.size }

// Disk is the file's path on this machine, or empty inside an archive.
func (e *Entry) Disk() string { return e.node.disk }

// Identity is equal for the entries that links make of one file.
func (e *Entry) Identity() any { return e.node }

// Ext is the name's extension in lower case, with its dot.
func (e *Entry) Ext() string { return strings.ToLower(path.Ext(e.Name)) }

// Stem is the name without its extension.
func (e *Entry) Stem() string { return strings.TrimSuffix(e.Name, path.Ext(e.Name)) }

// Open reads a file.
func (e *Entry) Open() (io.ReadCloser, error) {
	switch {
	case e.Err != nil:
		return nil, e.Err
	case e.node.isDir:
		return nil, errors.New("a file is needed, but this is a folder")
	case e.node.zipped != nil:
		return openZipped(e.node.zipped)
	}
	return os.Open(e.node.disk)
}

// Children lists a folder in byte order of name, without dot files and what
// file managers leave behind. A folder that cannot be listed has one child,
// whose Err says why, so that a walk meets the fault.
func (e *Entry) Children() []*Entry {
	if !e.IsDir() {
		return nil
	}
	if e.children != nil {
		return e.children
	}
	e.node.list()
	e.view.entries += len(e.node.children)
	err := e.node.err
	if e.view.entries > MaxEntries {
		err = errTooMany
	} else if e.depth >= MaxDepth {
		err = errTooDeep
	}
	if err != nil {
		e.children = []*Entry{{Name: e.Name, Path: e.Path, Err: &ListError{err}, node: &node{}, view: e.view}}
		return e.children
	}
	e.children = []*Entry{}
	for _, name := range slices.Sorted(maps.Keys(e.node.children)) {
		if !isLitter(name) {
			e.children = append(e.children, e.child(name))
		}
	}
	return e.children
}

// ListError is the Err of the child that stands for a folder's unknown content.
type ListError struct{ error }

func isLitter(name string) bool {
	return strings.HasPrefix(name, ".") || name == "__MACOSX" || name == "__pycache__" ||
		strings.EqualFold(name, "Thumbs.db") || strings.EqualFold(name, "desktop.ini")
}

// Files lists the files beneath a folder at any depth, or a file by itself.
func (e *Entry) Files() []*Entry {
	if e.IsFile() {
		return []*Entry{e}
	}
	var files []*Entry
	for _, c := range e.Children() {
		files = append(files, c.Files()...)
	}
	return files
}

// Find returns the entry at the first of the relative paths that exists, or nil.
// Letter case matters only between names that differ in nothing else.
func (e *Entry) Find(paths ...string) *Entry {
	for _, p := range paths {
		found := e
		for name := range strings.SplitSeq(path.Clean(strings.ReplaceAll(p, `\`, "/")), "/") {
			found = found.find(name)
		}
		if found != nil {
			return found
		}
	}
	return nil
}

func (e *Entry) find(name string) *Entry {
	if !e.IsDir() {
		return nil
	}
	e.node.list()
	if e.node.children[name] == nil {
		name = e.node.spelling(name)
	}
	if e.node.children[name] == nil {
		return nil
	}
	return e.child(name)
}

// spelling returns the child's name that equals name apart from letter case.
func (n *node) spelling(name string) string {
	if n.folded == nil {
		n.folded = map[string]string{}
		for _, child := range slices.Sorted(maps.Keys(n.children)) {
			n.folded[strings.ToLower(child)] = child
		}
	}
	return n.folded[strings.ToLower(name)]
}

func (e *Entry) child(name string) *Entry {
	c := &Entry{Name: name, Path: path.Join(e.Path, name), parent: e, depth: e.depth + 1, view: e.view}
	n := e.node.children[name]
	hops := 0
	c.node, c.Err = e.view.follow(n, &hops)
	for above := e; above != nil && c.Err == nil; above = above.parent {
		if above.node == c.node {
			c.Err = errLoop
		}
	}
	if c.Err != nil {
		c.node = n
		c.Err = fmt.Errorf("the link to %s %w", n.link, c.Err)
	} else if !c.node.isDir {
		c.Err = c.node.err
	}
	return c
}
