package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"gavel/store/backup"
	"gavel/store/disk"
)

// mapRoom is address space for the database to grow into. To map more would wait
// for a backup's long read, and every other read would wait behind that.
const mapRoom = 8 << 30

// Open opens the data folder dir, creating it if need be.
func Open(dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{shared: &shared{dir: dir, writes: make(chan *write), closing: make(chan struct{})}}
	if s.lock, err = lockFolder(dir); err != nil {
		return nil, err
	}
	s.HealFrom(backup.DefaultFolder(dir))
	if err = s.guard(s.open); errors.Is(err, ErrDamaged) {
		err = fmt.Errorf("%w\nRestore a backup, as in: gavel restore --force --data %s %s", err, dir, backup.DefaultFolder(dir))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", dir, err), s.release())
	}
	s.background.Go(s.commitWrites)
	return s, nil
}

// Exists reports whether dir holds a judge's data, or the remains of it.
func Exists(dir string) bool {
	files, _ := os.ReadDir(filepath.Join(dir, disk.Files))
	backups, _ := backup.Vault{Dir: backup.DefaultFolder(dir)}.Labels()
	_, err := os.Stat(filepath.Join(dir, restoringFolder))
	return len(files) > 0 || len(backups) > 0 || databaseSize(dir) > 0 || err == nil
}

func databaseSize(dir string) int64 {
	info, err := os.Stat(filepath.Join(dir, disk.Database))
	if err != nil {
		return 0
	}
	return info.Size()
}

// lockFolder creates a data folder if need be, and takes it. The database's own
// lock would not do, since that file can be deleted or replaced.
func lockFolder(dir string) (io.Closer, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), time.Second, fmt.Errorf("open %s: %w", dir, ErrInUse))
	defer cancel()
	return disk.Lock(ctx, dir)
}

func (s *Store) open() error {
	// To start afresh would pass for a working judge, and clear away what is left.
	if databaseSize(s.dir) == 0 && Exists(s.dir) {
		return fmt.Errorf("%w: %s is missing or empty", ErrDamaged, disk.Database)
	}
	if err := os.MkdirAll(filepath.Join(s.dir, disk.Files), 0o700); err != nil {
		return err
	}
	format, err := s.openDatabase()
	if err == nil {
		err = s.migrate(format)
	}
	if err != nil {
		return err
	}
	err = s.view(func(tx *bolt.Tx) error {
		return errors.Join(checkIDs(tx), s.accounts.load(tx), s.problems.load(tx), s.keys.load(tx), s.unjudged.load(tx),
			s.loadCollections(tx), s.loadSchool(tx), s.loadContests(tx))
	})
	if err != nil {
		return err
	}
	return s.clearLeftovers()
}

// openDatabase returns the format that the data has, which is no newer than ours.
func (s *Store) openDatabase() (format uint64, err error) {
	s.db, err = bolt.Open(filepath.Join(s.dir, disk.Database), 0o600, &bolt.Options{
		Timeout:         time.Second,
		InitialMmapSize: int(databaseSize(s.dir)) + mapRoom,
		FreelistType:    bolt.FreelistMapType,
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return 0, ErrInUse
	}
	if _, ofSystem := errors.AsType[syscall.Errno](err); err != nil && !ofSystem {
		err = fmt.Errorf("%w: %s: %w", ErrDamaged, disk.Database, err)
	}
	if err != nil {
		return 0, err
	}
	var fresh bool
	err = s.view(func(tx *bolt.Tx) error {
		if tx.Size() > databaseSize(s.dir) {
			return fmt.Errorf("%w: %s has been cut short", ErrDamaged, disk.Database)
		}
		if tx.Size() <= quickSize {
			if err := checkLoops(tx); err != nil {
				return err
			}
		}
		first, _ := tx.Cursor().First()
		fresh = first == nil
		return nil
	})
	if err == nil && fresh {
		err = errors.Join(s.db.Update(create), disk.Sync(s.dir, filepath.Dir(s.dir)))
	}
	if err != nil {
		return 0, err
	}
	err = s.view(func(tx *bolt.Tx) (err error) {
		if format, err = get[uint64](tx.Bucket(metaBucket), formatKey); err == nil && format > currentFormat() {
			return fmt.Errorf("its data has format %d, from a newer gavel, and this one reads up to %d: upgrade gavel", format, currentFormat())
		}
		if err == nil {
			s.origin, err = get[string](tx.Bucket(metaBucket), originKey)
		}
		lacks := func(name []byte) bool { return tx.Bucket(name) == nil }
		if errors.Is(err, ErrNotFound) || format == currentFormat() && slices.ContainsFunc(buckets, lacks) {
			return fmt.Errorf("%w: a part of %s is missing", ErrDamaged, disk.Database)
		}
		return err
	})
	return format, err
}

func create(tx *bolt.Tx) error {
	for _, name := range buckets {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	meta := tx.Bucket(metaBucket)
	return errors.Join(put(meta, formatKey, currentFormat()), put(meta, originKey, strings.ToLower(rand.Text()[:8])))
}

// Close finishes the commit in progress and releases the folder.
func (s *Store) Close() error {
	close(s.closing)
	s.background.Wait()
	return s.release()
}

func (s *Store) release() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	return errors.Join(err, s.lock.Close())
}
