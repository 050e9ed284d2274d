package store

import (
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// LoadBuckets calls each on the saved state of every token bucket. The value is
// valid only during the call.
func (s *Store) LoadBuckets(each func(key string, value []byte)) error {
	return s.view(func(tx *bolt.Tx) error {
		return walk(tx, quotasBucket, func(key, value []byte) error {
			each(string(key), value)
			return nil
		})
	})
}

// SaveBuckets saves the state of token buckets. A nil value deletes its key.
func (s *Store) SaveBuckets(changes map[string][]byte) error {
	// In order, because bbolt shifts a growing page for each key put into its middle.
	keys := slices.Sorted(maps.Keys(changes))
	return s.update(func(tx *bolt.Tx) (err error) {
		quotas := tx.Bucket(quotasBucket)
		for _, key := range keys {
			if value := changes[key]; value == nil {
				err = remove(quotas, []byte(key))
			} else {
				err = set(quotas, []byte(key), value)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
