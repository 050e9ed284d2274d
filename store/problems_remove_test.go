package store

import (
	"errors"
	"testing"
)

func TestOfADeletionAndAReferenceTheLaterIsRefused(t *testing.T) {
	for kind, refer := range map[string]func(s *Store, id string) error{
		"submission": func(s *Store, id string) error {
			return s.AddSubmission(&Submission{Problem: id}, Source{}, &Entry{}, nil)
		},
		"homework": func(s *Store, id string) error {
			return s.Assignments.Add(&Assignment{Paper: Paper{Problems: []AssignedProblem{{ID: id}}}})
		},
		"contest": func(s *Store, id string) error {
			return s.Contests.Add(&Contest{Problems: []ContestProblem{{}, {ID: id}}})
		},
		"collection": func(s *Store, id string) error {
			return s.AddCollection(&Collection{Problems: []CollectedProblem{{ID: id}}}, nil)
		},
	} {
		s := open(t).withProblems("kept", "deleted")
		check(t, errors.Join(refer(s.Store, "kept"), s.RemoveProblem("deleted")))
		if deletion, reference := s.RemoveProblem("kept"), refer(s.Store, "deleted"); !errors.Is(deletion, ErrReferred) || !errors.Is(reference, ErrNoProblem) {
			t.Errorf("%s: %v, and %v", kind, deletion, reference)
		}
	}
}
