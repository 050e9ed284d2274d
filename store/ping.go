package store

import (
	"errors"

	bolt "go.etcd.io/bbolt"
)

var errPing = errors.New("rolled back on purpose")

// Ping returns once the writer has begun a transaction. It writes nothing, so a full disk does not matter.
func (s *Store) Ping() {
	_ = s.update(func(*bolt.Tx) error { return errPing })
}
