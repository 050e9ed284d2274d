package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/problem"
	"gavel/store/disk"
)

// Reclaimed says what Reclaim freed, or would.
type Reclaimed struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
	// Slack is the free room within the database, which new records use and Compact gives back.
	Slack int64 `json:"slack"`
}

// filesInUse maps the hash of each file that judging may still read to a name for it.
func filesInUse(tx *bolt.Tx) (map[string]string, error) {
	var live []CollectedProblem
	err := errors.Join(
		each(tx, problemsBucket, func(_ []byte, p Problem) { live = append(live, CollectedProblem{ID: p.ID, Version: p.Version}) }),
		each(tx, collectionsBucket, func(_ []byte, c Collection) {
			if c.Done < c.Total {
				live = append(live, c.Problems...)
			}
		}),
	)
	if err != nil {
		return nil, err
	}
	used := map[string]string{}
	for _, p := range live {
		content, err := get[problem.Problem](tx.Bucket(versionsBucket), versionKey(p.ID, p.Version))
		if errors.Is(err, ErrNotFound) {
			err = fmt.Errorf("%w: problem %s lacks its version %d", ErrDamaged, p.ID, p.Version)
		}
		if err != nil {
			return nil, err
		}
		for f := range content.Files() {
			used[f.Hash] = fmt.Sprintf("problem %s: %s", p.ID, f.Name)
		}
	}
	return used, walk(tx, sourcesBucket, func(id, data []byte) error {
		if _, err := unseal(id, data); err != nil || !bytes.Contains(data, []byte(`"spilled"`)) {
			return err
		}
		record, err := decode[sourceRecord](id, data)
		for f := range record.spilled {
			used[f.Hash] = fmt.Sprint("the source of submission ", number(id))
		}
		return err
	})
}

// Reclaim removes the files that only older versions of problems have, or nothing at all.
// The versions' records stay, since results and standings refer to them. It waits for backups in progress.
func (s *Store) Reclaim(dryRun bool) (freed Reclaimed, err error) {
	// A waiting Lock would hold up new backups behind a stalled one.
	for !s.keeping.TryLock() {
		time.Sleep(50 * time.Millisecond)
	}
	defer s.keeping.Unlock()
	s.placing.Lock()
	defer s.placing.Unlock()
	var used map[string]string
	var named []string
	err = s.view(func(tx *bolt.Tx) (err error) {
		if named, err = namedFiles(tx); err == nil {
			used, err = filesInUse(tx)
		}
		return err
	})
	if err != nil {
		return freed, err
	}
	inUse := func(path string) bool { return used[filepath.Base(path)] != "" }
	named, paths := slices.DeleteFunc(named, inUse), slices.DeleteFunc(s.pathsOnDisk(), inUse)
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			freed.Files, freed.Bytes = freed.Files+1, freed.Bytes+info.Size()
		}
	}
	freed.Slack = int64(s.db.Stats().FreePageN) * int64(os.Getpagesize())
	if dryRun {
		return freed, nil
	}
	forget := func(tx *bolt.Tx) error {
		for _, hash := range named {
			tx.OnCommit(func() { s.health.setLost(hash, false) })
			if err := remove(tx.Bucket(filesBucket), []byte(hash)); err != nil {
				return err
			}
		}
		return nil
	}
	// The list goes first, so that a crash leaves spare files and never missing ones. Only a
	// disk too full to commit reverses that, and then a repeat ends the job.
	unlisted := s.update(forget)
	for _, path := range paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return freed, err
		}
	}
	if unlisted != nil {
		return freed, s.update(forget)
	}
	return freed, nil
}

// Compact rewrites the database of a folder that no server has open without its free room, and returns the bytes saved.
func Compact(dir string) (saved int64, err error) {
	s, err := Open(dir)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	// A copy with sound pages would hide damage to the pages, and keep its effects.
	if err := s.CheckRecords(context.Background()); err != nil {
		return 0, err
	}
	scratch, err := s.NewScratch()
	if err != nil {
		return 0, err
	}
	defer scratch.Remove()
	path := filepath.Join(scratch.Dir, disk.Database)
	compact, err := bolt.Open(path, 0o600, &bolt.Options{NoSync: true, NoGrowSync: true})
	if err != nil {
		return 0, err
	}
	const perTransaction = 32 << 20
	err = s.guard(func() error { return bolt.Compact(compact, s.db, perTransaction) })
	if err := errors.Join(err, compact.Sync(), compact.Close()); err != nil {
		return 0, fmt.Errorf("compact the database: %w", err)
	}
	if saved = databaseSize(s.dir) - databaseSize(scratch.Dir); saved <= 0 {
		return 0, nil
	}
	if err := os.Rename(path, filepath.Join(s.dir, disk.Database)); err != nil {
		return 0, err
	}
	return saved, disk.Sync(s.dir)
}
