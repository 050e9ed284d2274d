package store

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/verdict"
)

// Rejudge judges some of a contest's submissions again, and keeps the new results
// aside until they are applied together.
type Rejudge struct {
	ID          uint64    `json:"id"`
	Created     time.Time `json:"created"`
	Reason      string    `json:"reason,omitempty"`
	Submissions []uint64  `json:"submissions"`
	// Closed is when it was applied or cancelled.
	Closed  time.Time `json:"closed,omitzero"`
	Applied bool      `json:"applied,omitempty"`
}

// Ruling is a submission's outcome in a rejudge.
type Ruling struct {
	Submission uint64  `json:"submission"`
	New        Outcome `json:"new"`
	// Old is what it replaced, once it has.
	Old *Outcome `json:"old,omitempty"`
}

// Stage keeps a rejudge's result for one submission aside.
func (s *Store) Stage(rejudge, submission uint64, result verdict.Result, version uint64, now time.Time) error {
	ruling := Ruling{Submission: submission, New: *outcomeOf(result, version, now)}
	ruling.New.Groups = result.Groups
	return s.update(func(tx *bolt.Tx) error {
		return errors.Join(
			s.Papers.Rulings.put(tx, rejudge, submission, ruling),
			put(tx.Bucket(papersBucket), paperKey(stagedResultPaper, rejudge, submission), result),
		)
	})
}

// CloseRejudge ends a rejudge, and if asked applies all its results in the same
// transaction. A JE replaces nothing, and neither does a result for a submission
// that awaits its first. It returns ErrExists if the rejudge was closed before.
func (s *Store) CloseRejudge(contest, id uint64, apply bool, now time.Time) error {
	return s.update(func(tx *bolt.Tx) error {
		_, err := s.Papers.Rejudges.change(tx, contest, id, func(r *Rejudge) error {
			if !r.Closed.IsZero() {
				return ErrExists
			}
			r.Closed, r.Applied = now, apply
			return nil
		})
		if err != nil {
			return err
		}
		rulings, err := s.Papers.Rulings.all(tx, id)
		for _, ruling := range rulings {
			if apply && ruling.New.Verdict != verdict.JE {
				err = errors.Join(err, s.applyRuling(tx, id, ruling))
			}
			err = errors.Join(err, remove(tx.Bucket(papersBucket), paperKey(stagedResultPaper, id, ruling.Submission)))
		}
		return err
	})
}

func (s *Store) applyRuling(tx *bolt.Tx, rejudge uint64, ruling Ruling) error {
	id := key(ruling.Submission)
	before, err := get[Submission](tx.Bucket(submissionsBucket), id)
	if err != nil || before.Outcome == nil {
		return err
	}
	result, err := get[verdict.Result](tx.Bucket(papersBucket), paperKey(stagedResultPaper, rejudge, ruling.Submission))
	after := before
	after.Outcome, ruling.Old = &ruling.New, before.Outcome
	return errors.Join(
		err,
		s.Papers.Rulings.put(tx, rejudge, ruling.Submission, ruling),
		put(tx.Bucket(submissionsBucket), id, after),
		put(tx.Bucket(resultsBucket), id, result),
		reindex(tx, &before, &after),
	)
}
