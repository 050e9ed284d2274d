package store

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Comparison is the search of an assignment for copied code, with its progress.
// An assignment keeps only its latest.
type Comparison struct {
	Assignment uint64    `json:"assignment"`
	Created    time.Time `json:"created"`
	// Classes are the assignments whose submissions are compared with one another.
	Classes []uint64 `json:"classes"`
	// Problems are compared in turn. Done of them are finished, with Compared submissions.
	Problems []string `json:"problems"`
	Done     int      `json:"done"`
	Compared int      `json:"compared"`
	Paused   bool     `json:"paused"`
}

// SimilarPair is two submissions that are alike, the earlier first.
type SimilarPair struct {
	Problem string         `json:"problem"`
	Score   float64        `json:"score"`
	Sides   [2]SimilarSide `json:"sides"`
}

// SimilarSide is one submission of a pair.
type SimilarSide struct {
	Submission uint64    `json:"submission"`
	User       uint64    `json:"user"`
	Assignment uint64    `json:"assignment"`
	Arrived    time.Time `json:"arrived"`
}

// StartComparison stores a comparison in place of the assignment's earlier one.
func (s *Store) StartComparison(c Comparison) error {
	return s.update(func(tx *bolt.Tx) error {
		id := key(c.Assignment)
		return errors.Join(put(tx.Bucket(comparisonsBucket), id, c), put(tx.Bucket(pairsBucket), id, []SimilarPair{}))
	})
}

// AdvanceComparison records the outcome of the next problem of c, unless c has been replaced.
func (s *Store) AdvanceComparison(c Comparison, compared int, found []SimilarPair) error {
	return s.changeComparison(c.Assignment, func(tx *bolt.Tx, stored *Comparison) error {
		if !stored.Created.Equal(c.Created) {
			return nil
		}
		stored.Done++
		stored.Compared += compared
		pairs, err := get[[]SimilarPair](tx.Bucket(pairsBucket), key(c.Assignment))
		return errors.Join(err, put(tx.Bucket(pairsBucket), key(c.Assignment), append(pairs, found...)))
	})
}

// PauseComparison pauses or resumes an assignment's comparison.
func (s *Store) PauseComparison(assignment uint64, paused bool) error {
	return s.changeComparison(assignment, func(_ *bolt.Tx, c *Comparison) error {
		c.Paused = paused
		return nil
	})
}

func (s *Store) changeComparison(assignment uint64, change func(*bolt.Tx, *Comparison) error) error {
	return s.update(func(tx *bolt.Tx) error {
		c, err := get[Comparison](tx.Bucket(comparisonsBucket), key(assignment))
		if err == nil {
			err = change(tx, &c)
		}
		return errors.Join(err, put(tx.Bucket(comparisonsBucket), key(assignment), c))
	})
}

// Comparison returns an assignment's comparison, and the pairs that it has found so far.
func (s *Store) Comparison(assignment uint64) (c Comparison, pairs []SimilarPair, err error) {
	err = s.view(func(tx *bolt.Tx) (err error) {
		if c, err = get[Comparison](tx.Bucket(comparisonsBucket), key(assignment)); err == nil {
			pairs, err = get[[]SimilarPair](tx.Bucket(pairsBucket), key(assignment))
		}
		return err
	})
	return c, pairs, err
}

// Comparisons returns every assignment's comparison.
func (s *Store) Comparisons() ([]Comparison, error) { return readAll[Comparison](s, comparisonsBucket) }
