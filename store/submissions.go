package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/verdict"
)

// Submission is what a list shows. Its source and its full result are records of their own.
type Submission struct {
	ID       uint64    `json:"id"`
	User     uint64    `json:"user"`
	Problem  string    `json:"problem"`
	Language string    `json:"language,omitempty"`
	Time     time.Time `json:"time"` // when its last byte arrived
	// Event is what graded work is for, such as "assignment:12". It is empty for practice.
	Event string `json:"event,omitempty"`
	// Course is that of the assignment, if the event is one.
	Course uint64 `json:"course,omitempty"`
	// Outcome is nil until a result is stored.
	Outcome *Outcome `json:"outcome,omitempty"`
}

// Outcome sums up a submission's result.
type Outcome struct {
	Verdict  verdict.Verdict `json:"verdict"`
	Score    float64         `json:"score"`
	TimeMS   int64           `json:"time_ms"`
	MemoryKB int64           `json:"memory_kb"`
	Version  uint64          `json:"version"` // of the problem, as it judged
	Time     time.Time       `json:"time"`
	// Groups repeat the result's for a contest, whose standings take each subtask's best.
	Groups []verdict.Group `json:"groups,omitempty"`
}

func outcomeOf(result verdict.Result, version uint64, now time.Time) *Outcome {
	return &Outcome{Verdict: result.Verdict, Score: result.Score, TimeMS: result.TimeMS, MemoryKB: result.MemoryKB, Version: version, Time: now}
}

// Differs reports whether the verdict or the score is another.
func (o *Outcome) Differs(other *Outcome) bool {
	return o.Verdict != other.Verdict || o.Score != other.Score
}

// InContest reports whether the submission is for a contest.
func (sub *Submission) InContest() bool { return strings.HasPrefix(sub.Event, ContestKind+":") }

// Entry is a submission's place in the durable queue. It stays until a result is stored.
type Entry struct {
	Submission uint64    `json:"submission"`
	User       uint64    `json:"user"`
	Problem    string    `json:"problem"`
	Tenant     string    `json:"tenant,omitempty"`
	Class      string    `json:"class"`
	Since      time.Time `json:"since"`
	// Job is the rejudge that queued it, or 0.
	Job uint64 `json:"job,omitempty"`
	// Deaths counts the times that the server died while judging it.
	Deaths int `json:"deaths,omitempty"`
}

// AddSubmission stores a submission, its source, its queue entry and the claimed
// idempotency key, if any, in one transaction. It sets sub.ID and entry.Submission.
func (s *Store) AddSubmission(sub *Submission, source Source, entry *Entry, claim *Claim) error {
	stored, scratch, err := s.spill(source)
	if scratch.Dir != "" {
		defer scratch.Remove()
	}
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(stored) // here, to spare the one writer
	if err != nil {
		return err
	}
	apply := func(tx *bolt.Tx) (err error) {
		if err := mustHaveProblems(tx, sub.Problem); err != nil {
			return err
		}
		submissions := tx.Bucket(submissionsBucket)
		if sub.ID, err = nextID(submissions); err != nil {
			return err
		}
		id := key(sub.ID)
		entry.Submission = sub.ID
		tx.OnCommit(func() { s.unjudged.add(sub.User, sub.ID) })
		return errors.Join(
			put(submissions, id, sub),
			putSealed(appending(tx, sourcesBucket), id, encoded),
			put(appending(tx, queueBucket), id, entry),
			claim.put(tx, sub),
			reindex(tx, nil, sub),
		)
	}
	if scratch.Dir != "" {
		return s.updateWithFiles(stored.spilled, apply)
	}
	return s.update(apply)
}

// Finish stores the result of a queued submission and removes its entry. Unless
// the entry is there, and from that job, it returns ErrNotFound, so each entry
// yields exactly one result. A rejudge that ends in JE leaves the earlier result standing,
// and so does any for a contest, whose results only its own Rejudge changes.
func (s *Store) Finish(id, job uint64, result verdict.Result, version uint64, now time.Time) error {
	encoded, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return s.update(func(tx *bolt.Tx) error {
		entry, err := get[Entry](tx.Bucket(queueBucket), key(id))
		if err != nil {
			return err
		}
		if entry.Job != job {
			return ErrNotFound
		}
		before, err := get[Submission](tx.Bucket(submissionsBucket), key(id))
		if err != nil {
			return err
		}
		after := before
		after.Language = cmp.Or(before.Language, result.Language) // the judge may have had to guess
		if after.Outcome = outcomeOf(result, version, now); before.InContest() {
			after.Outcome.Groups = result.Groups
		}
		if err := remove(tx.Bucket(queueBucket), key(id)); err != nil {
			return err
		}
		tx.OnCommit(func() { s.unjudged.remove(before.User, id) })
		if entry.Job != 0 {
			if before.InContest() {
				after.Outcome = before.Outcome
			}
			err := s.countRejudged(tx, entry.Job, Ruling{id, *after.Outcome, before.Outcome})
			if err != nil || result.Verdict == verdict.JE || before.InContest() {
				return err
			}
		}
		return errors.Join(
			put(tx.Bucket(submissionsBucket), key(id), after),
			putSealed(appending(tx, resultsBucket), key(id), encoded),
			reindex(tx, &before, &after),
		)
	})
}

// Submission returns a submission, with its result if it has one.
func (s *Store) Submission(id uint64) (sub Submission, result *verdict.Result, err error) {
	err = s.view(func(tx *bolt.Tx) (err error) {
		if sub, err = get[Submission](tx.Bucket(submissionsBucket), key(id)); err != nil || sub.Outcome == nil {
			return err
		}
		result, err = get[*verdict.Result](tx.Bucket(resultsBucket), key(id))
		return err
	})
	return sub, result, err
}

// Summary returns a submission without its result.
func (s *Store) Summary(id uint64) (Submission, error) {
	return read[Submission](s, submissionsBucket, key(id))
}

// Entry returns a submission's queue entry.
func (s *Store) Entry(id uint64) (Entry, error) { return read[Entry](s, queueBucket, key(id)) }

// SetEntryDeaths changes that field of a submission's queue entry.
func (s *Store) SetEntryDeaths(id uint64, deaths int) error {
	return s.update(func(tx *bolt.Tx) error {
		entry, err := get[Entry](tx.Bucket(queueBucket), key(id))
		if err != nil {
			return err
		}
		entry.Deaths = deaths
		return put(tx.Bucket(queueBucket), key(id), entry)
	})
}

// Queue returns the entries that still await a result, oldest first.
func (s *Store) Queue() ([]Entry, error) { return readAll[Entry](s, queueBucket) }
