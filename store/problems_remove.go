package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// ReferredError says what keeps a problem from being removed.
type ReferredError struct {
	// Kind is "submission", "assignment", "contest" or "collection", and Name its id or title.
	Kind, Name string
}

func (e *ReferredError) Error() string {
	return fmt.Sprintf("the %s %q has the problem", e.Kind, e.Name)
}

// RemoveProblem deletes a problem with all its versions, unless something refers to it. Its files stay until Reclaim.
func (s *Store) RemoveProblem(id string) error {
	return s.update(func(tx *bolt.Tx) error {
		p, err := get[Problem](tx.Bucket(problemsBucket), []byte(id))
		if err != nil {
			return err
		}
		if err := referrer(tx, id); err != nil {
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

func referrer(tx *bolt.Tx, id string) (found error) {
	if sub := (Filter{Problem: id}).newest(tx); sub != 0 {
		return &ReferredError{"submission", fmt.Sprint(sub)}
	}
	note := func(refers bool, kind, name string) {
		if refers {
			found = &ReferredError{kind, name}
		}
	}
	err := errors.Join(
		each(tx.Bucket(assignmentsBucket), func(_ []byte, a Assignment) { note(slices.Contains(a.ProblemIDs(), id), AssignmentKind, a.Title) }),
		each(tx.Bucket(contestsBucket), func(_ []byte, c Contest) {
			note(slices.ContainsFunc(c.Problems, func(p ContestProblem) bool { return p.ID == id }), ContestKind, c.Name)
		}),
		each(tx.Bucket(collectionsBucket), func(_ []byte, c Collection) {
			note(slices.ContainsFunc(c.Problems, func(p CollectedProblem) bool { return p.ID == id }), "collection", c.Name)
		}),
	)
	return cmp.Or(err, found)
}
