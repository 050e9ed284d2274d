package store

import (
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// ErrReferred says that a submission, an assignment, a contest or a collection has the problem.
var ErrReferred = errors.New("something refers to the problem")

// RemoveProblem deletes a problem with all its versions, unless something refers to it. Its files stay until Reclaim.
func (s *Store) RemoveProblem(id string) error {
	return s.update(func(tx *bolt.Tx) error {
		p, err := get[Problem](tx.Bucket(problemsBucket), []byte(id))
		if err != nil {
			return err
		}
		if err := mustBeUnused(tx, id); err != nil {
			return err
		}
		for version := range p.Version {
			if err := tx.Bucket(versionsBucket).Delete(versionKey(id, version+1)); err != nil {
				return err
			}
		}
		tx.OnCommit(func() {
			s.problems.mu.Lock()
			defer s.problems.mu.Unlock()
			delete(s.problems.byID, id)
			clear(s.problems.loaded)
			s.problems.ordered = nil
		})
		return tx.Bucket(problemsBucket).Delete([]byte(id))
	})
}

func mustBeUnused(tx *bolt.Tx, id string) error {
	used := Filter{Problem: id}.newest(tx) != 0
	err := errors.Join(
		each(tx.Bucket(assignmentsBucket), func(_ []byte, a Assignment) { used = used || slices.Contains(a.ProblemIDs(), id) }),
		each(tx.Bucket(contestsBucket), func(_ []byte, c Contest) {
			used = used || slices.ContainsFunc(c.Problems, func(p ContestProblem) bool { return p.ID == id })
		}),
		each(tx.Bucket(collectionsBucket), func(_ []byte, c Collection) {
			used = used || slices.ContainsFunc(c.Problems, func(p CollectedProblem) bool { return p.ID == id })
		}),
	)
	if used {
		return ErrReferred
	}
	return err
}
