package store

import (
	"errors"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"

	"gavel/store/disk"
)

// A checksum cannot speak for a record that is gone, and one wrong bit in a page's header
// hides records. So each bucket counts its own, in the lower half of its sequence, which
// bbolt writes with every change anyway. The upper half is the last id given out.
// Every change to a bucket must go through set or remove.
const countBits = 32

func recordCount(b *bolt.Bucket) uint64 { return b.Sequence() & (1<<countBits - 1) }

func lastID(b *bolt.Bucket) uint64 { return b.Sequence() >> countBits }

func nextID(b *bolt.Bucket) (uint64, error) {
	err := b.SetSequence(b.Sequence() + 1<<countBits)
	return lastID(b), err
}

// set needs a value that is not nil.
func set(b *bolt.Bucket, key, value []byte) error {
	if b.Get(key) == nil {
		if _, err := b.NextSequence(); err != nil {
			return err
		}
	}
	return b.Put(key, value)
}

func remove(b *bolt.Bucket, key []byte) error {
	if b.Get(key) == nil {
		return nil
	}
	if err := b.SetSequence(b.Sequence() - 1); err != nil {
		return err
	}
	return b.Delete(key)
}

// walk visits a whole bucket, and fails unless it has all the records that were stored.
func walk(tx *bolt.Tx, name []byte, visit func(key, value []byte) error) error {
	b, found := tx.Bucket(name), uint64(0)
	err := b.ForEach(func(key, value []byte) error {
		if found++; value == nil { // bbolt takes it for a bucket
			return fmt.Errorf("%w: the record %.40x has no content", ErrDamaged, key)
		}
		return visit(key, value)
	})
	if err == nil && found != recordCount(b) {
		err = fmt.Errorf("%w: %d records were stored, and %d are there", ErrDamaged, recordCount(b), found)
	}
	return inBucket(name, err)
}

// inBucket says where damage was met.
func inBucket(name []byte, err error) error {
	if !errors.Is(err, ErrDamaged) {
		return err
	}
	return fmt.Errorf("%s, %.40s: %w", disk.Database, name, err)
}

// These buckets have their ids as keys. Nothing is deleted from the permanent ones.
var (
	permanent = [][]byte{usersBucket, submissionsBucket, auditBucket, jobsBucket}
	numbered  = slices.Concat(permanent, [][]byte{coursesBucket, assignmentsBucket, collectionsBucket, contestsBucket})
)

// checkIDs makes sure that no new record will take the place of an old one. It reads a few pages.
func checkIDs(tx *bolt.Tx) error {
	for _, name := range numbered {
		b := tx.Bucket(name)
		last, _ := b.Cursor().Last()
		if last != nil && number(last) > lastID(b) || among(permanent, name) && lastID(b) != recordCount(b) {
			return inBucket(name, fmt.Errorf("%w: the last id that was given out is not %d", ErrDamaged, lastID(b)))
		}
	}
	return nil
}
