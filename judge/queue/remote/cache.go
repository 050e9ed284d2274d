package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"gavel/judge/problem"
	"gavel/store/disk"
)

// fetchers is how many of one problem's files are fetched at once.
const fetchers = 4

// Cache keeps test data in files named by their hash. At its limit, those unused for longest go.
type Cache struct {
	dir   string
	limit int64

	mu    sync.Mutex
	files map[string]*cached
	size  int64
}

type cached struct {
	size  int64
	users int
	used  time.Time

	filling sync.Mutex
	// verified is false for a file from an earlier run, which a crash may have left short.
	verified atomic.Bool
}

// OpenCache takes over what dir holds.
func OpenCache(dir string, s Settings) (*Cache, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	c := &Cache{dir: dir, limit: cmp.Or(s.TestDataMiB, DefaultTestDataMiB) << 20, files: map[string]*cached{}}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		c.files[entry.Name()] = &cached{size: info.Size(), used: info.ModTime()}
		c.size += info.Size()
	}
	return c, c.makeRoomLocked()
}

type fetcher func(ctx context.Context, hash string) (io.ReadCloser, error)

// provide points p's files at verified copies, which stay until release is called, even after an error.
func (c *Cache) provide(ctx context.Context, p *problem.Problem, fetch fetcher) (release func(), err error) {
	sizes := map[string]int64{}
	for f := range p.Files() {
		if sum, err := hex.DecodeString(f.Hash); err != nil || len(sum) != sha256.Size {
			return func() {}, fmt.Errorf("%s has no hash", f.Name)
		}
		f.Path, sizes[f.Hash] = filepath.Join(c.dir, f.Hash), f.Size
	}
	held, err := c.hold(sizes)
	if err == nil {
		filling, ctx := errgroup.WithContext(ctx)
		filling.SetLimit(fetchers)
		for hash, file := range held {
			if !c.has(hash, file) {
				filling.Go(func() error { return c.fill(ctx, hash, file, fetch) })
			}
		}
		err = filling.Wait()
	}
	return func() { c.release(held) }, err
}

// hold sets room aside for files, before any is fetched.
func (c *Cache) hold(sizes map[string]int64) (map[string]*cached, error) {
	var total int64
	for _, size := range sizes {
		total += size
	}
	if total > c.limit {
		return nil, c.full()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	held, now := map[string]*cached{}, time.Now()
	for hash, size := range sizes {
		file := cmp.Or(c.files[hash], &cached{})
		if file.size != size {
			c.size, file.size = c.size+size-file.size, size
		}
		file.users, file.used = file.users+1, now
		c.files[hash], held[hash] = file, file
	}
	return held, c.makeRoomLocked()
}

func (c *Cache) release(held map[string]*cached) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, file := range held {
		file.users--
	}
}

func (c *Cache) full() error {
	return fmt.Errorf("the test data does not fit in the node's %d MiB (cluster.test_data_mib)", c.limit>>20)
}

func (c *Cache) makeRoomLocked() error {
	if c.size <= c.limit {
		return nil
	}
	byAge := func(a, b string) int { return c.files[a].used.Compare(c.files[b].used) }
	for _, name := range slices.SortedFunc(maps.Keys(c.files), byAge) {
		file := c.files[name]
		if file.users > 0 {
			continue
		}
		if err := os.Remove(filepath.Join(c.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		delete(c.files, name)
		if c.size -= file.size; c.size <= c.limit {
			return nil
		}
	}
	return c.full()
}

// has looks at the disk too, so that the folder can be emptied while the node runs.
func (c *Cache) has(hash string, file *cached) bool {
	if !file.verified.Load() {
		return false
	}
	info, err := os.Stat(filepath.Join(c.dir, hash))
	return err == nil && info.Size() == file.size
}

func (c *Cache) fill(ctx context.Context, hash string, file *cached, fetch fetcher) error {
	file.filling.Lock()
	defer file.filling.Unlock()
	if c.has(hash, file) {
		return nil
	}
	path := filepath.Join(c.dir, hash)
	old, err := os.Open(path)
	intact := err == nil && errors.Join(copyVerified(io.Discard, old, hash, file.size), old.Close()) == nil
	if file.verified.Store(intact); intact {
		return nil
	}
	content, err := fetch(ctx, hash)
	if err != nil {
		return fmt.Errorf("fetch test data: %w", err)
	}
	defer content.Close()
	out, err := os.Create(path)
	if err == nil {
		err = errors.Join(copyVerified(out, content, hash, file.size), out.Close())
	}
	file.verified.Store(err == nil)
	return err
}

func copyVerified(to io.Writer, from io.Reader, hash string, size int64) error {
	err := disk.CopyHashed(to, io.LimitReader(from, size+1), hash)
	if errors.Is(err, disk.ErrAltered) {
		return fmt.Errorf("the file %s does not match its hash", hash)
	}
	return err
}
