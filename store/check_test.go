package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	bolt "go.etcd.io/bbolt"

	"gavel/store/disk"
)

// Whichever byte changes in the page that leads to a bucket's records, either the damage is reported or all are found.
func TestADamagedBranchIsNeverSilent(t *testing.T) {
	t.Parallel()
	const records, branchSize = 250, 120
	dir := t.TempDir()
	s, err := Open(dir)
	check(t, err)
	check(t, s.update(func(tx *bolt.Tx) (err error) {
		for id := range uint64(records) {
			err = errors.Join(err, put(tx.Bucket(commentsBucket), key(id), "a comment"))
		}
		return err
	}))
	var branch int
	check(t, s.view(func(tx *bolt.Tx) error {
		branch = int(tx.Bucket(commentsBucket).Root()) * s.db.Info().PageSize
		return nil
	}))
	check(t, s.Close())
	path := filepath.Join(dir, disk.Database)
	sound, err := os.ReadFile(path)
	check(t, err)
	reopen := func(place int, value byte) (*Store, error) {
		damaged := bytes.Clone(sound)
		damaged[place] = value
		check(t, errors.Join(os.Remove(path), os.WriteFile(path, damaged, 0o600)))
		return Open(dir)
	}
	const secondChild = 40
	if _, err := reopen(branch+secondChild, sound[branch]); !errors.Is(err, ErrDamaged) {
		t.Errorf("with a page that leads to itself: %v", err)
	}
	for place := branch; place < branch+branchSize; place++ {
		s, err := reopen(place, sound[place]^0x10)
		if errors.Is(err, ErrDamaged) {
			continue
		}
		check(t, err)
		found, err := s.Check(t.Context())
		check(t, err)
		for id := uint64(0); id < records && len(found.Faults) == 0; id++ {
			if _, err := read[string](s, commentsBucket, key(id)); err != nil {
				t.Fatalf("with byte %d changed, record %d gives %v, and the check passed", place-branch, id, err)
			}
		}
		check(t, s.Close())
	}
}
