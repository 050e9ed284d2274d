package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"iter"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sync/errgroup"

	"gavel/judge/problem"
	"gavel/store/disk"
)

const scratchFolder = "scratch"

func (s *Store) filePath(hash string) string {
	return filepath.Join(s.dir, disk.HashPath(hash))
}

// Scratch is a folder on the store's disk, from which files enter the store
// without being copied. One that outlives the process is cleared at the next Open.
type Scratch struct{ Dir string }

// NewScratch makes an empty scratch folder.
func (s *Store) NewScratch() (Scratch, error) {
	dir, err := os.MkdirTemp(filepath.Join(s.dir, scratchFolder), "")
	return Scratch{dir}, writeError(err)
}

// Remove deletes the folder. Files that entered the store stay there.
func (sc Scratch) Remove() {
	if err := os.RemoveAll(sc.Dir); err != nil {
		slog.Warn("cannot remove a scratch folder", "error", err)
	}
}

// Stage fills in the Hash of the files that lack one. It first copies in those
// that lie elsewhere, so that nobody can change them afterwards.
func (sc Scratch) Stage(files iter.Seq[*problem.File]) error {
	byPath := map[string][]*problem.File{}
	for f := range files {
		if f.Hash == "" {
			byPath[f.Path] = append(byPath[f.Path], f)
		}
	}
	root, err := filepath.EvalSymlinks(sc.Dir)
	if err != nil {
		return err
	}
	var workers errgroup.Group
	workers.SetLimit(disk.Workers)
	for path, same := range byPath {
		workers.Go(func() error {
			inside := strings.HasPrefix(path, root+"/") || strings.HasPrefix(path, sc.Dir+"/")
			staged, err := sc.stage(path, inside)
			for _, f := range same {
				f.Path, f.Hash, f.Size = staged.Path, staged.Hash, staged.Size
			}
			return err
		})
	}
	return workers.Wait()
}

func (sc Scratch) stage(path string, inside bool) (staged problem.File, err error) {
	in, err := os.Open(path)
	if err != nil {
		return staged, err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	hash := sha256.New()
	sink := io.Writer(hash)
	if !inside {
		out, createErr := os.CreateTemp(sc.Dir, "copy")
		if createErr != nil {
			return staged, writeError(createErr)
		}
		defer func() { err = errors.Join(err, writeError(out.Close())) }()
		sink, path = io.MultiWriter(hash, out), out.Name()
	}
	size, err := io.Copy(sink, in)
	return problem.File{Path: path, Size: size, Hash: hex.EncodeToString(hash.Sum(nil))}, err
}

// updateWithFiles makes staged files durable under their hashes, and only then
// commits the record that names them. If either fails, neither stays.
func (s *Store) updateWithFiles(files iter.Seq[*problem.File], apply func(*bolt.Tx) error) error {
	staged := map[string]string{}
	for f := range files {
		staged[f.Hash] = f.Path
	}
	// The slow syncs come before the lock. Under it only those are left whose
	// twin in the store has been removed meanwhile.
	synced := map[string]bool{}
	if err := s.syncMissing(staged, synced); err != nil {
		return err
	}
	s.placing.Lock()
	defer s.placing.Unlock()
	if err := s.syncMissing(staged, synced); err != nil {
		return err
	}
	placed, err := s.place(staged, synced)
	if err = writeError(err); err == nil {
		err = s.update(func(tx *bolt.Tx) error {
			for hash := range staged {
				if err := putSealed(tx.Bucket(filesBucket), []byte(hash), nil); err != nil {
					return err
				}
			}
			return apply(tx)
		})
	}
	if err != nil {
		return errors.Join(err, s.removeUnnamedLocked(placed))
	}
	return nil
}

// syncMissing syncs the staged files of which the store has no sound twin.
func (s *Store) syncMissing(staged map[string]string, synced map[string]bool) error {
	var workers errgroup.Group
	workers.SetLimit(disk.Workers)
	var mu sync.Mutex
	done := maps.Clone(synced)
	for hash, path := range staged {
		if done[hash] {
			continue
		}
		workers.Go(func() error {
			if path == s.filePath(hash) { // it is carried over from an earlier version
				_, err := s.intact(hash)
				return err
			}
			if _, err := s.examine(hash); err == nil {
				return nil
			}
			mu.Lock()
			synced[hash] = true
			mu.Unlock()
			return writeError(errors.Join(os.Chmod(path, 0o444), disk.Sync(path)))
		})
	}
	return workers.Wait()
}

// place links the synced files into the store, and returns their new paths. A
// link, unlike a move, leaves the file for other problems of the same bank.
func (s *Store) place(staged map[string]string, synced map[string]bool) (placed []string, err error) {
	folders := map[string]bool{}
	for hash := range synced {
		target := s.filePath(hash)
		if folder := filepath.Dir(target); !folders[folder] {
			folders[folder], folders[filepath.Dir(folder)] = true, true
			if err := os.MkdirAll(folder, 0o700); err != nil {
				return placed, err
			}
		}
		if _, err := s.examine(hash); err != nil { // unless a twin has come meanwhile
			_ = os.Remove(target) // a damaged one gives way, and Link tells if it did not
			if err := os.Link(staged[hash], target); err != nil {
				return placed, err
			}
			s.health.setLost(hash, false)
		}
		placed = append(placed, target)
	}
	return placed, disk.Sync(slices.Collect(maps.Keys(folders))...)
}

func (s *Store) removeUnnamedLocked(paths []string) error {
	return s.view(func(tx *bolt.Tx) (err error) {
		for _, path := range paths {
			if tx.Bucket(filesBucket).Get([]byte(filepath.Base(path))) == nil {
				err = errors.Join(err, os.Remove(path))
			}
		}
		return err
	})
}

// pathsOnDisk lists what lies among the stored files, whether or not a record names it.
func (s *Store) pathsOnDisk() []string {
	paths, _ := fs.Glob(os.DirFS(s.dir), disk.Files+"/*/*") // the pattern is sound
	for i := range paths {
		paths[i] = filepath.Join(s.dir, paths[i])
	}
	return paths
}

// clearLeftovers undoes, in the background, the imports that a crash cut short.
func (s *Store) clearLeftovers() error {
	root := filepath.Join(s.dir, scratchFolder)
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	leftovers, err := os.ReadDir(root)
	if len(leftovers) == 0 {
		return err
	}
	s.placing.Lock()
	s.background.Go(func() {
		defer s.placing.Unlock()
		// To a damaged list, files that are in use would look left over.
		err := s.view(func(tx *bolt.Tx) error {
			_, err := namedFiles(tx)
			return err
		})
		if err == nil {
			err = s.removeUnnamedLocked(s.pathsOnDisk())
		}
		if err != nil {
			slog.Warn("cannot remove the files of an unfinished import", "error", err)
			return
		}
		for _, entry := range leftovers {
			Scratch{filepath.Join(root, entry.Name())}.Remove()
		}
	})
	return nil
}
