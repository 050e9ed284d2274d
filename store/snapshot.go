package store

import (
	"crypto/sha256"
	"encoding/hex"
	"io"

	bolt "go.etcd.io/bbolt"
)

// Origin tells this judge's backups from others in one folder. The data folder's path is part
// of it, so that a copy restored for a trial never clears out the real judge's backups.
func (s *Store) Origin() string {
	sum := sha256.Sum256([]byte(s.origin + s.dir))
	return hex.EncodeToString(sum[:4])
}

// Snapshot writes the database as it is at one instant, and returns the hashes of
// the files that it names. They stay until release is called. Nothing waits for it but Reclaim.
func (s *Store) Snapshot(w io.Writer) (files []string, release func(), err error) {
	s.keeping.RLock()
	err = s.view(func(tx *bolt.Tx) (err error) {
		if files, err = namedFiles(tx); err == nil {
			_, err = tx.WriteTo(w)
		}
		return err
	})
	if err != nil {
		s.keeping.RUnlock()
		return nil, nil, err
	}
	return files, s.keeping.RUnlock, nil
}

func namedFiles(tx *bolt.Tx) (hashes []string, _ error) {
	err := walk(tx, filesBucket, func(hash, value []byte) error {
		_, err := unseal(hash, value)
		if err == nil {
			hashes = append(hashes, string(hash))
		}
		return err
	})
	return hashes, err
}
