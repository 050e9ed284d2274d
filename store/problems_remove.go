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
			if err := remove(tx.Bucket(versionsBucket), versionKey(id, version+1)); err != nil {
				return err
			}
		}
		tx.OnCommit(func() {
			s.problems.mu.Lock()
			defer s.problems.mu.Unlock()
			delete(s.problems.byID, id)
			clear(s.problems.loaded)
			s.problems.removals++
			s.problems.ordered = nil
		})
		return remove(tx.Bucket(problemsBucket), []byte(id))
	})
}

// referrer is a record that names problems.
type referrer interface{ ProblemIDs() []string }

func mustBeUnused(tx *bolt.Tx, id string) error {
	used := Filter{Problem: id}.newest(tx) != 0
	look := func(r referrer) { used = used || slices.Contains(r.ProblemIDs(), id) }
	err := errors.Join(
		each(tx, assignmentsBucket, func(_ []byte, a *Assignment) { look(a) }),
		each(tx, contestsBucket, func(_ []byte, c *Contest) { look(c) }),
		each(tx, collectionsBucket, func(_ []byte, c *Collection) { look(c) }),
	)
	if used {
		return ErrReferred
	}
	return err
}

// mustHaveProblems is the other half of mustBeUnused: of a deletion and a new reference, the later is refused.
func mustHaveProblems(tx *bolt.Tx, ids ...string) error {
	for _, id := range ids {
		if id != "" && tx.Bucket(problemsBucket).Get([]byte(id)) == nil {
			return ErrNoProblem
		}
	}
	return nil
}
