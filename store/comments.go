package store

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Comment is a teacher's remark on a submission.
type Comment struct {
	ID     uint64    `json:"id"`
	Author uint64    `json:"author"`
	Text   string    `json:"text"`
	Time   time.Time `json:"time"`
}

// Comments returns a submission's comments, oldest first.
func (s *Store) Comments(submission uint64) ([]Comment, error) {
	comments, err := read[[]Comment](s, commentsBucket, key(submission))
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return comments, err
}

// UpdateComments stores what change makes of a submission's comments. It is given an unused id.
func (s *Store) UpdateComments(submission uint64, change func(comments []Comment, id uint64) ([]Comment, error)) error {
	return s.update(func(tx *bolt.Tx) error {
		bucket := tx.Bucket(commentsBucket)
		comments, err := get[[]Comment](bucket, key(submission))
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		id, err := nextID(bucket)
		if err != nil {
			return err
		}
		if comments, err = change(comments, id); err != nil {
			return err
		}
		return put(bucket, key(submission), comments)
	})
}
