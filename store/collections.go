package store

import (
	"bytes"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/collect"
)

// Collection is a round of collected folders. Its contestants are kept apart, one record each.
type Collection struct {
	ID      uint64          `json:"id"`
	Name    string          `json:"name"`
	Owner   uint64          `json:"owner"`
	Created time.Time       `json:"created"`
	Options collect.Options `json:"options"`
	// Problems are pinned to their versions, so that everyone meets the same tests.
	Problems []CollectedProblem `json:"problems"`
	Strays   []string           `json:"strays,omitempty"`
	// The first Done of Total contestants have been judged.
	Total int `json:"total"`
	Done  int `json:"done"`
}

// ProblemIDs lists the ids of its problems.
func (c *Collection) ProblemIDs() (ids []string) {
	for _, p := range c.Problems {
		ids = append(ids, p.ID)
	}
	return ids
}

// CollectedProblem is a problem of a Collection, with the name that its sources have.
type CollectedProblem struct {
	ID      string `json:"id"`
	Version uint64 `json:"version"`
	Name    string `json:"name"`
}

func (s *Store) loadCollections(tx *bolt.Tx) error {
	return s.Collections.load(s, tx, collectionsBucket, func(c *Collection) *uint64 { return &c.ID })
}

func contestantKey(collection uint64, index int) []byte {
	return append(key(collection), key(uint64(index))...)
}

// AddCollection stores a collection with its contestants' sources, and gives it its id.
func (s *Store) AddCollection(c *Collection, contestants []collect.Contestant) error {
	c.Total = len(contestants)
	return s.update(func(tx *bolt.Tx) error {
		for i, contestant := range contestants {
			if err := put(appending(tx, collectedBucket), contestantKey(lastID(tx.Bucket(collectionsBucket))+1, i), contestant); err != nil {
				return err
			}
		}
		return s.Collections.add(tx, c)
	})
}

// NextCollected returns the first contestant of a collection who is yet to be judged.
func (s *Store) NextCollected(c *Collection) (collect.Contestant, error) {
	return read[collect.Contestant](s, collectedBucket, contestantKey(c.ID, c.Done))
}

// FinishCollected stores that contestant's results, and moves on to the next.
func (s *Store) FinishCollected(c *Collection, contestant collect.Contestant) error {
	return s.update(func(tx *bolt.Tx) error {
		_, err := s.Collections.change(tx, c.ID, func(stored *Collection) error {
			stored.Done = c.Done + 1
			return put(tx.Bucket(collectedBucket), contestantKey(c.ID, c.Done), contestant)
		})
		return err
	})
}

// Collected returns the contestants of a collection who have been judged.
func (s *Store) Collected(c *Collection) (judged []collect.Contestant, err error) {
	judged = make([]collect.Contestant, c.Done)
	err = s.view(func(tx *bolt.Tx) (err error) {
		for i := 0; i < c.Done && err == nil; i++ {
			judged[i], err = get[collect.Contestant](tx.Bucket(collectedBucket), contestantKey(c.ID, i))
		}
		return err
	})
	return judged, err
}

// RemoveCollection deletes a collection with its contestants.
func (s *Store) RemoveCollection(id uint64) error {
	return s.update(func(tx *bolt.Tx) error {
		cursor := tx.Bucket(collectedBucket).Cursor()
		for k, _ := cursor.Seek(key(id)); bytes.HasPrefix(k, key(id)); k, _ = cursor.Seek(bytes.Clone(k)) {
			if err := remove(cursor.Bucket(), k); err != nil {
				return err
			}
		}
		tx.OnCommit(func() { s.Collections.replace(id) })
		return remove(tx.Bucket(collectionsBucket), key(id))
	})
}
