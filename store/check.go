package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sync/errgroup"

	"gavel/store/disk"
)

// maxFaults bounds a report, since one bad page can spoil thousands of records.
const maxFaults = 100

// Findings is the report of a Check.
type Findings struct {
	Submissions int `json:"submissions"`
	Files       int `json:"files"`
	// Repaired counts the files that were replaced from a backup.
	Repaired int `json:"repaired"`
	// Faults is empty if the store is sound.
	Faults []string `json:"faults"`
}

func (f *Findings) fault(format string, args ...any) {
	if len(f.Faults) < maxFaults {
		f.Faults = append(f.Faults, fmt.Sprintf(format, args...))
	}
}

// unsealed are the buckets whose values are no records. All that they hold can be made again, or expires.
var unsealed = [][]byte{indexBucket, keysBucket, quotasBucket}

const maxUnsealed = 1 << 10

// CheckRecords reads the whole database, and fails at the first record that is missing or not as it was stored.
func (s *Store) CheckRecords(ctx context.Context) error {
	return s.view(func(tx *bolt.Tx) error {
		if err := checkLoops(tx); err != nil {
			return err
		}
		return tx.ForEach(func(name []byte, _ *bolt.Bucket) error {
			sealed := !among(unsealed, name)
			var last []byte
			return walk(tx, name, func(key, data []byte) (err error) {
				switch {
				case last != nil && bytes.Compare(last, key) >= 0:
					err = fmt.Errorf("%w: the keys are out of order", ErrDamaged)
				case sealed:
					_, err = unseal(key, data)
				case len(data) > maxUnsealed:
					err = fmt.Errorf("%w: the entry %.40x is too long", ErrDamaged, key)
				}
				last = key
				return cmp.Or(err, ctx.Err())
			})
		})
	})
}

// Check verifies the database's records, pages and references, and reads every stored
// file. It replaces damaged files from backups. Changes wait while the pages are counted.
func (s *Store) Check(ctx context.Context) (Findings, error) {
	s.keeping.RLock()
	defer s.keeping.RUnlock()
	f := Findings{Faults: []string{}}
	var users map[string]string
	var files []string
	// The pages come last: bbolt counts them on a goroutine of its own, where a wild pointer cannot be caught.
	err := s.CheckRecords(ctx)
	if err == nil {
		err = s.view(checkBranches)
	}
	if err == nil {
		err = s.guard(func() error { return s.checkPages(&f) })
	}
	if err == nil {
		err = s.view(func(tx *bolt.Tx) (err error) {
			if err := checkIDs(tx); err != nil {
				return err
			}
			if files, err = namedFiles(tx); err != nil {
				return err
			}
			if users, err = filesInUse(tx); err != nil {
				return err
			}
			return f.checkSubmissions(ctx, tx)
		})
	}
	if errors.Is(err, ErrDamaged) {
		f.fault("%v. Restore a backup.", err)
		return f, nil
	}
	if err != nil {
		return f, err
	}
	for _, hash := range slices.Sorted(maps.Keys(users)) {
		if _, listed := slices.BinarySearch(files, hash); !listed {
			f.fault("%s is not in the list of files, so backups leave it out", users[hash])
		}
	}
	err = s.checkFiles(ctx, &f, files, users)
	return f, err
}

// checkBranches reads what a walk from record to record does not: the keys that lead to them.
// Those lead to pages, so it looks up only the first record of each. checkPages compares them with the rest.
func checkBranches(tx *bolt.Tx) error {
	var last uintptr
	return tx.ForEach(func(name []byte, b *bolt.Bucket) error {
		return b.ForEach(func(key, _ []byte) error {
			page := reflect.ValueOf(key).Pointer() / uintptr(os.Getpagesize()) // a key lies in the mapped file
			if page != last && b.Get(key) == nil {
				return inBucket(name, fmt.Errorf("%w: the record %.40x cannot be found", ErrDamaged, key))
			}
			last = page
			return nil
		})
	})
}

// checkPages needs the writer's lock, because it reads the list of free pages.
func (s *Store) checkPages(f *Findings) error {
	tx, err := s.db.Begin(true)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it changed nothing
	// bbolt believes a page's length, and would count to billions.
	for id, pages := 2, int(tx.Size())/s.db.Info().PageSize; id < pages; id++ {
		page, err := tx.Page(id)
		if err != nil {
			return err
		}
		if page.Type != "free" {
			if id += page.OverflowCount; id >= pages {
				return fmt.Errorf("%s: %w: page %d runs past the end", disk.Database, ErrDamaged, page.ID)
			}
		}
	}
	for fault := range tx.Check(bolt.WithKVStringer(brief{})) {
		f.fault("%s: %.200v", disk.Database, fault)
	}
	return nil
}

// brief names a key in a fault by its start, since its length may be what is false.
type brief struct{}

func (brief) KeyToString(key []byte) string       { return fmt.Sprintf("%.16x", key) }
func (b brief) ValueToString(value []byte) string { return b.KeyToString(value) }

func (s *Store) checkFiles(ctx context.Context, f *Findings, files []string, users map[string]string) error {
	var mu sync.Mutex
	var workers errgroup.Group
	workers.SetLimit(2 * runtime.GOMAXPROCS(0))
	for _, hash := range files {
		workers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			s.health.sound.Delete(hash)
			if _, err := s.examine(hash); err == nil {
				return nil
			}
			_, err := s.intact(hash)
			mu.Lock()
			defer mu.Unlock()
			switch user, used := users[hash]; {
			case err == nil:
				f.Repaired++
			case !errors.Is(err, ErrDamaged):
				return err
			case !used:
				f.fault("%s, of an older version of a problem, is missing or altered. gavel reclaim drops such files.", disk.HashPath(hash))
			case strings.HasPrefix(user, "problem"):
				f.fault("%s is missing or altered (%s). Import its package again, and then rejudge what got JE.", user, disk.HashPath(hash))
			default:
				f.fault("%s is missing or altered (%s)", user, disk.HashPath(hash))
			}
			return nil
		})
	}
	f.Files = len(files)
	return workers.Wait()
}
