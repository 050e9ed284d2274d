package language

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// Cache is a folder of files named by a hash of all that went into them, which
// several gavels may share. It is never needed: a failure only costs time.
// Past its size, or a tenth of the disk's free space, the least recently used go.
type Cache struct {
	dir  string
	size int64
}

// Open returns an entry, or nil.
func (c *Cache) Open(key string) *os.File {
	path := filepath.Join(c.dir, key)
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // At worst it is evicted early.
	return file
}

// Put stores an entry. It is not synced, so its reader must be able to tell damage.
func (c *Cache) Put(key string, content io.Reader) {
	size, err := c.write(key, content)
	if err != nil {
		slog.Warn("could not write to the compile cache", "error", err)
	}
	// A sweep by chance, for each sixteenth of the size written, needs no count shared between processes.
	if bound := c.bound(0); err != nil || mathrand.Int64N(bound/16+1) < size {
		c.sweep()
	}
}

func (c *Cache) write(key string, content io.Reader) (int64, error) {
	temporary := filepath.Join(c.dir, rand.Text())
	file, err := os.Create(temporary)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		return 0, errors.Join(err, os.Remove(temporary))
	}
	return size, os.Rename(temporary, filepath.Join(c.dir, key))
}

func (c *Cache) bound(used int64) int64 {
	var disk unix.Statfs_t
	if unix.Statfs(c.dir, &disk) != nil {
		return c.size
	}
	return min(c.size, (int64(disk.Bavail)*disk.Bsize+used)/10)
}

func (c *Cache) sweep() {
	entries, _ := os.ReadDir(c.dir)
	var files []fs.FileInfo
	var used int64
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files, used = append(files, info), used+info.Size()
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for bound := c.bound(used); used > bound; files = files[1:] {
		_ = os.Remove(filepath.Join(c.dir, files[0].Name())) // Another gavel may have been first.
		used -= files[0].Size()
	}
}
