package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"gavel/store/disk"
)

// hideARecord closes a store, and lowers the count in the header of a bucket's page by one.
func hideARecord(t *testing.T, s *Store, name []byte) {
	t.Helper()
	// A large record keeps the bucket from lying inside its parent's page.
	check(t, s.update(func(tx *bolt.Tx) error {
		last, _ := tx.Bucket(name).Cursor().Last()
		return putSealed(tx.Bucket(name), append(bytes.Clone(last), 0xff), append([]byte("{}"), bytes.Repeat([]byte(" "), 1020)...))
	}))
	var page int
	check(t, s.view(func(tx *bolt.Tx) error {
		page = int(tx.Bucket(name).Root()) * s.db.Info().PageSize
		return nil
	}))
	check(t, s.Close())
	path := filepath.Join(s.dir, disk.Database)
	data, err := os.ReadFile(path)
	check(t, err)
	count := data[page+10:] // after the page's id and flags
	binary.NativeEndian.PutUint16(count, binary.NativeEndian.Uint16(count)-1)
	check(t, errors.Join(os.Remove(path), os.WriteFile(path, data, 0o600)))
}

func copyOfSample(t *testing.T) *Store {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(samplePath(currentFormat()))))
	s, err := Open(dir)
	check(t, err)
	return s
}

func TestAHiddenRecordIsNamedInEveryBucket(t *testing.T) {
	t.Parallel()
	readAtStart := [][]byte{usersBucket, credentialsBucket, problemsBucket, keysBucket, queueBucket, coursesBucket, assignmentsBucket, collectionsBucket, contestsBucket}
	for _, name := range buckets {
		s := copyOfSample(t)
		hideARecord(t, s, name)
		s, err := Open(s.dir)
		if !among(readAtStart, name) && err == nil {
			// A later write makes the page consistent again, without the record.
			check(t, s.update(func(tx *bolt.Tx) error { return putSealed(tx.Bucket(name), []byte{0}, nil) }))
			err = errors.Join(s.CheckRecords(t.Context()), s.Close())
		}
		if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "gavel.db, "+string(name)+":") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNoIDIsGivenOutTwice(t *testing.T) {
	t.Parallel()
	for _, name := range numbered {
		s := copyOfSample(t)
		check(t, s.update(func(tx *bolt.Tx) error { return tx.Bucket(name).SetSequence(recordCount(tx.Bucket(name))) }))
		check(t, s.Close())
		if _, err := Open(s.dir); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestADamagedListRemovesNoFile(t *testing.T) {
	t.Parallel()
	s := copyOfSample(t)
	before := len(s.pathsOnDisk())
	_, err := s.NewScratch() // as a crash leaves one
	check(t, err)
	check(t, s.update(func(tx *bolt.Tx) error {
		first, _ := tx.Bucket(filesBucket).Cursor().First()
		return tx.Bucket(filesBucket).Delete(first)
	}))
	check(t, s.Close())
	s, err = Open(s.dir)
	check(t, err)
	if _, err := s.Reclaim(false); !errors.Is(err, ErrDamaged) || len(s.pathsOnDisk()) != before {
		t.Errorf("%v, and %d of %d files are left", err, len(s.pathsOnDisk()), before)
	}
	check(t, s.Close())
}
