package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sync/errgroup"

	"gavel/judge/problem"
)

const (
	filesFolder   = "files"
	scratchFolder = "scratch"
	// fileWorkers exceeds most machines' cores because a sync mostly waits.
	fileWorkers = 16
)

func (s *Store) filePath(hash string) string {
	return filepath.Join(s.dir, filesFolder, hash[:2], hash)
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
	workers.SetLimit(fileWorkers)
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
		return writeError(err)
	}
	s.placing.Lock()
	defer s.placing.Unlock()
	if err := s.syncMissing(staged, synced); err != nil {
		return writeError(err)
	}
	placed, err := s.place(staged, synced)
	if err = writeError(err); err == nil {
		err = s.update(func(tx *bolt.Tx) error {
			for hash := range staged {
				if err := tx.Bucket(filesBucket).Put([]byte(hash), []byte{1}); err != nil {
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

func (s *Store) syncMissing(staged map[string]string, synced map[string]bool) error {
	var workers errgroup.Group
	workers.SetLimit(fileWorkers)
	for hash, path := range staged {
		if synced[hash] {
			continue
		}
		if _, err := os.Stat(s.filePath(hash)); err != nil {
			synced[hash] = true
			workers.Go(func() error { return errors.Join(os.Chmod(path, 0o444), syncPath(path)) })
		}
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
		if err := os.Link(staged[hash], target); err != nil && !errors.Is(err, fs.ErrExist) {
			return placed, err
		}
		placed = append(placed, target)
	}
	var workers errgroup.Group
	workers.SetLimit(fileWorkers)
	for folder := range folders {
		workers.Go(func() error { return syncPath(folder) })
	}
	return placed, workers.Wait()
}

func (s *Store) removeUnnamedLocked(paths []string) error {
	return s.db.View(func(tx *bolt.Tx) (err error) {
		for _, path := range paths {
			if tx.Bucket(filesBucket).Get([]byte(filepath.Base(path))) == nil {
				err = errors.Join(err, os.Remove(path))
			}
		}
		return err
	})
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
		files := filepath.Join(s.dir, filesFolder)
		paths, err := fs.Glob(os.DirFS(files), "*/*")
		for i := range paths {
			paths[i] = filepath.Join(files, paths[i])
		}
		if err = errors.Join(err, s.removeUnnamedLocked(paths)); err != nil {
			slog.Warn("cannot remove the files of an unfinished import", "error", err)
			return
		}
		for _, entry := range leftovers {
			Scratch{filepath.Join(root, entry.Name())}.Remove()
		}
	})
	return nil
}

func syncPath(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("sync: %w", err)
	}
	return errors.Join(f.Sync(), f.Close())
}
