package store

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sync/errgroup"

	"gavel/judge/problem"
	"gavel/store/backup"
	"gavel/store/disk"
)

// ErrReclaimed says that Reclaim has taken the files of a problem's older version.
var ErrReclaimed = errors.New("the files of this version have been removed to reclaim space")

// trustedFor is how long a file that looks untouched goes without being read again.
const trustedFor = time.Hour

// stamp changes whenever a file is written or replaced.
type stamp struct {
	inode    uint64
	size     int64
	modified syscall.Timespec
}

type sighting struct {
	stamp
	at time.Time
}

func stampOf(path string) (stamp, error) {
	var stat syscall.Stat_t
	err := syscall.Stat(path, &stat)
	return stamp{stat.Ino, stat.Size, stat.Mtim}, err
}

// known reports whether a file looks as it did when it last matched its hash.
func (s *Store) known(hash string) (stamp, bool) {
	now, err := stampOf(s.filePath(hash))
	seen, _ := s.health.sound.Load(hash)
	before, found := seen.(sighting)
	return now, err == nil && found && before.stamp == now
}

// examine fails unless a file matches its hash.
func (s *Store) examine(hash string) (stamp, error) {
	if now, sound := s.known(hash); sound {
		return now, nil
	}
	now, err, _ := s.health.reading.Do(hash, func() (any, error) {
		now, err := stampOf(s.filePath(hash))
		if err == nil {
			err = disk.Verify(s.filePath(hash), hash)
		}
		if err == nil {
			s.health.sound.Store(hash, sighting{now, time.Now()})
			s.health.setLost(hash, false)
		}
		return now, err
	})
	return now.(stamp), err
}

// intact is examine, but first puts a backup's copy in the place of a damaged file.
func (s *Store) intact(hash string) (stamp, error) {
	now, cause := s.examine(hash)
	if cause == nil || errors.Is(cause, syscall.EMFILE) || errors.Is(cause, syscall.ENFILE) || errors.Is(cause, syscall.ENOMEM) {
		return now, cause
	}
	_, err, _ := s.health.healing.Do(hash, func() (any, error) { return nil, s.heal(hash, cause) })
	if err != nil {
		return now, err
	}
	return s.examine(hash)
}

func (s *Store) heal(hash string, cause error) error {
	if _, healed := s.known(hash); healed {
		return nil
	}
	var named bool
	err := s.view(func(tx *bolt.Tx) error {
		named = tx.Bucket(filesBucket).Get([]byte(hash)) != nil
		return nil
	})
	if err != nil || !named {
		return cmp.Or(err, ErrReclaimed)
	}
	s.health.mu.Lock()
	vaults, told := s.health.vaults, s.health.lost[hash]
	s.health.mu.Unlock()
	path := s.filePath(hash)
	for _, dir := range vaults {
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if err == nil {
			err = disk.Write(path, 0o444, func(f *os.File) error { return backup.Vault{Dir: dir}.CopyFile(f, hash) })
		}
		if err == nil {
			slog.Warn("replaced a damaged file with its copy in a backup", "file", path, "cause", cause, "backup", dir)
			return disk.Sync(filepath.Dir(path), filepath.Join(s.dir, disk.Files), s.dir)
		}
	}
	if !told {
		slog.Error("a stored file is damaged, and no backup could replace it", "file", path, "cause", cause)
	}
	s.health.setLost(hash, true)
	return fmt.Errorf("%w: a file is missing or altered, and no backup could replace it", ErrDamaged)
}

// IntactFile returns the path of the stored file with a hash, once it is known to match it.
func (s *Store) IntactFile(hash string) (string, error) {
	_, err := s.intact(hash)
	return s.filePath(hash), err
}

// Verify makes sure that a problem's stored files are as they were stored, and heals those
// that it can. Work that read them counts only if unchanged still returns true after it.
func (s *Store) Verify(files iter.Seq[*problem.File]) (unchanged func() bool, err error) {
	stamps := map[string]*stamp{}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for f := range files {
		if f.Hash == "" || stamps[f.Path] != nil || f.Path != s.filePath(f.Hash) {
			continue
		}
		now, sound := s.known(f.Hash)
		if stamps[f.Path] = &now; !sound {
			workers.Go(func() (err error) {
				if now, err = s.intact(f.Hash); err != nil {
					return fmt.Errorf("%s: %w", f.Name, err)
				}
				return nil
			})
		}
	}
	return func() bool {
		for path, before := range stamps {
			if now, err := stampOf(path); err != nil || now != *before {
				return false
			}
		}
		return true
	}, workers.Wait()
}

// VerifiedVersion is Version for those who will read the files.
func (s *Store) VerifiedVersion(id string, version uint64) (*problem.Problem, error) {
	content, err := s.Version(id, version)
	if err == nil {
		_, err = s.Verify(content.Files())
	}
	return content, err
}

// Mend puts staged files in the place of damaged ones with the same hashes.
func (s *Store) Mend(files iter.Seq[*problem.File]) error {
	return s.updateWithFiles(files, func(*bolt.Tx) error { return nil })
}
