package store

import (
	"slices"
	"sync"

	bolt "go.etcd.io/bbolt"
)

// unjudged stands in for the index by user until a submission has its first result.
// On disk that index would cost each acknowledgement a page of its own.
type unjudged struct {
	mu     sync.Mutex
	byUser map[uint64][]uint64 // ascending ids
}

func (u *unjudged) load(tx *bolt.Tx) error {
	u.byUser = map[uint64][]uint64{}
	return each(tx, queueBucket, func(_ []byte, e Entry) {
		if e.Job == 0 {
			u.add(e.User, e.Submission)
		}
	})
}

func (u *unjudged) add(user, id uint64) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.byUser[user] = append(u.byUser[user], id)
}

func (u *unjudged) remove(user, id uint64) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if i, found := slices.BinarySearch(u.byUser[user], id); found {
		u.byUser[user] = slices.Delete(u.byUser[user], i, i+1)
	}
	if len(u.byUser[user]) == 0 {
		delete(u.byUser, user)
	}
}

// of must be called before the read transaction begins, or a submission that
// gets its result in between is in neither index.
func (u *unjudged) of(user uint64) []uint64 {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.byUser[user])
}
