package store

import (
	"errors"

	bolt "go.etcd.io/bbolt"
)

// Deaths counts the times that the server died during a named piece of work. A queued submission's are in its Entry.
func (s *Store) Deaths(work string) (int, error) {
	deaths, err := read[int](s, deathsBucket, []byte(work))
	if errors.Is(err, ErrNotFound) {
		return 0, nil
	}
	return deaths, err
}

// SetDeaths changes that count.
func (s *Store) SetDeaths(work string, deaths int) error {
	return s.update(func(tx *bolt.Tx) error {
		if deaths == 0 {
			return remove(tx.Bucket(deathsBucket), []byte(work))
		}
		return put(tx.Bucket(deathsBucket), []byte(work), deaths)
	})
}
