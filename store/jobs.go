package store

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/verdict"
)

// Job is a rejudge of one problem's submissions, newest first, with its progress.
type Job struct {
	ID      uint64    `json:"id"`
	Problem string    `json:"problem"`
	Created time.Time `json:"created"`
	Paused  bool      `json:"paused"`
	// Before is the cursor: the submissions with a smaller id are yet to be queued.
	Before uint64 `json:"before"`
	// Total submissions are to be rejudged. Queued have entered the queue, and Done have left it.
	Total  int `json:"total"`
	Queued int `json:"queued"`
	Done   int `json:"done"`
	// Changed counts new verdicts or scores, and Failed the rejudgings that ended in JE.
	Changed int `json:"changed"`
	Failed  int `json:"failed"`
}

// AddJob stores a job that covers the submissions that a problem has now.
func (s *Store) AddJob(problem string, now time.Time) (Job, error) {
	job := Job{Problem: problem, Created: now}
	// Counted apart, to keep a long scan from holding up the writer.
	err := s.view(func(tx *bolt.Tx) error {
		job.Before = lastID(tx.Bucket(submissionsBucket)) + 1
		f := Filter{Problem: problem, Before: job.Before}
		for f.Before = f.newest(tx); f.Before != 0; f.Before = f.newest(tx) {
			job.Total++
		}
		return nil
	})
	if err != nil {
		return job, err
	}
	err = s.update(func(tx *bolt.Tx) (err error) {
		if job.ID, err = nextID(tx.Bucket(jobsBucket)); err != nil {
			return err
		}
		return put(tx.Bucket(jobsBucket), key(job.ID), job)
	})
	return job, err
}

// AdvanceJob queues the job's next submission under entry, which it
// completes, and moves the cursor in the same transaction. It returns ErrExists
// while that submission is in the queue already, and ErrNotFound if none is left.
func (s *Store) AdvanceJob(id uint64, entry *Entry) error {
	return s.update(func(tx *bolt.Tx) error {
		_, err := changeJob(tx, id, func(job *Job) error {
			job.Before = Filter{Problem: job.Problem, Before: job.Before}.newest(tx)
			if job.Before == 0 {
				return ErrNotFound
			}
			if tx.Bucket(queueBucket).Get(key(job.Before)) != nil {
				return ErrExists
			}
			sub, err := get[Submission](tx.Bucket(submissionsBucket), key(job.Before))
			if err != nil {
				return err
			}
			job.Queued++
			entry.Submission, entry.User, entry.Problem, entry.Job = sub.ID, sub.User, sub.Problem, id
			return put(tx.Bucket(queueBucket), key(job.Before), entry)
		})
		return err
	})
}

// PauseJob pauses or resumes a job.
func (s *Store) PauseJob(id uint64, paused bool) (job Job, err error) {
	err = s.update(func(tx *bolt.Tx) (err error) {
		job, err = changeJob(tx, id, func(job *Job) error {
			job.Paused = paused
			return nil
		})
		return err
	})
	return job, err
}

func (s *Store) countRejudged(tx *bolt.Tx, id uint64, r Ruling) error {
	_, err := changeJob(tx, id, func(job *Job) error {
		job.Done++
		switch {
		case r.New.Verdict == verdict.JE:
			job.Failed++
		case r.New.Differs(r.Old):
			job.Changed++
			return s.Papers.JobChanges.put(tx, id, r.Submission, r)
		}
		return nil
	})
	return err
}

func changeJob(tx *bolt.Tx, id uint64, change func(*Job) error) (Job, error) {
	job, err := get[Job](tx.Bucket(jobsBucket), key(id))
	if err != nil {
		return job, err
	}
	err = change(&job)
	return job, errors.Join(err, put(tx.Bucket(jobsBucket), key(id), job))
}

// Job returns one job.
func (s *Store) Job(id uint64) (Job, error) { return read[Job](s, jobsBucket, key(id)) }

// Jobs returns every job, oldest first.
func (s *Store) Jobs() ([]Job, error) { return readAll[Job](s, jobsBucket) }
