// Package disk holds what the store and its backups both ask of a file system.
package disk

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// Workers is how many files are written at once. It exceeds most machines' cores because a sync mostly waits.
const Workers = 16

// The names within a data folder. A backup has Files too.
const (
	Database = "gavel.db"
	Files    = "files"
)

// ErrAltered marks content that does not have the hash that names it.
var ErrAltered = errors.New("its content has changed")

// HashPath is where the content with a hash lies, below a data folder or a backup.
func HashPath(hash string) string { return Files + "/" + hash[:2] + "/" + hash }

// IsHash reports whether text is a SHA-256 in hexadecimal.
func IsHash(text string) bool {
	for _, c := range []byte(text) {
		if (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return false
		}
	}
	return len(text) == 64
}

var buffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}

// Copy is io.Copy in large pieces, and without a new buffer for each file.
func Copy(w io.Writer, r io.Reader) error {
	buffer := buffers.Get().(*[256 << 10]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, buffer[:])
	return err
}

// CopyHashed copies r to w, and fails unless it had that SHA-256.
func CopyHashed(w io.Writer, r io.Reader, hash string) error {
	sum := sha256.New()
	if err := Copy(io.MultiWriter(sum, w), r); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != hash {
		return ErrAltered
	}
	return nil
}

// Verify fails unless the file has that SHA-256.
func Verify(path, hash string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return CopyHashed(io.Discard, f, hash)
}

// Write makes a file that is either whole or absent: it gets its name once fill
// has succeeded and its content is synced. The name lasts once its folder is synced.
func Write(path string, mode os.FileMode, fill func(*os.File) error) error {
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*"+Unfinished)
	if err != nil {
		return err
	}
	// A file is made for its owner alone, and a FAT disk refuses to hear of modes.
	if err = fill(f); err == nil && mode != 0o600 {
		err = f.Chmod(mode)
	}
	if err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // the first error tells more
	}
	return err
}

// Unfinished ends the name of a file that Write has not completed.
const Unfinished = ".part"

// Flush syncs a file and drops it from memory, so that reading it back reads the disk.
func Flush(f *os.File) error {
	if err := f.Sync(); err != nil {
		return err
	}
	return unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED)
}

// Sync syncs files or folders.
func Sync(paths ...string) error {
	var workers errgroup.Group
	workers.SetLimit(Workers)
	for _, path := range paths {
		workers.Go(func() error {
			f, err := os.Open(path)
			if err != nil {
				return fmt.Errorf("sync: %w", err)
			}
			return errors.Join(f.Sync(), f.Close())
		})
	}
	return workers.Wait()
}

// Lock waits until no other process holds a folder, or ctx ends, and holds it until the result is closed.
func Lock(ctx context.Context, dir string) (io.Closer, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for {
		if err = unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			return f, nil
		}
		if !errors.Is(err, unix.EWOULDBLOCK) {
			return nil, errors.Join(fmt.Errorf("lock %s: %w", dir, err), f.Close())
		}
		select {
		case <-ctx.Done():
			_ = f.Close() // nothing was written
			return nil, context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Free is the room, in bytes, that is left on a folder's disk.
func Free(dir string) (int64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return int64(stat.Bavail) * stat.Bsize, err
}

// Same reports whether two folders exist on one file system.
func Same(a, b string) bool {
	var one, other unix.Stat_t
	return unix.Stat(a, &one) == nil && unix.Stat(b, &other) == nil && one.Dev == other.Dev
}

// Eagerly appends to a new file and has the disk start on each part at once, so
// that the final sync is short and no other writer's sync waits behind gigabytes.
func Eagerly(f *os.File) io.Writer { return &eager{file: f} }

type eager struct {
	file             *os.File
	written, started int64
}

func (e *eager) Write(data []byte) (int, error) {
	n, err := e.file.Write(data)
	if e.written += int64(n); e.written-e.started >= 4<<20 {
		_ = unix.SyncFileRange(int(e.file.Fd()), e.started, e.written-e.started, unix.SYNC_FILE_RANGE_WRITE) // only a hint
		e.started = e.written
	}
	return n, err
}
