package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"gavel/admit"
	"gavel/store"
)

const (
	// jobWindow is how many of a job's submissions are queued for each slot. It
	// keeps the slots busy, and a pause prompt.
	jobWindow = 2
	// JobRetry is how soon a job that could not advance is tried again.
	JobRetry = time.Second
	maxJobs  = 100
)

// JobStatus is how far a job has come.
type JobStatus string

// The statuses of a job. In overload a running job waits, and goes on by itself.
const (
	JobRunning JobStatus = "running"
	JobPaused  JobStatus = "paused"
	JobDone    JobStatus = "done"
)

// Job is a rejudge and its progress.
type Job struct {
	ID      uint64    `json:"id"`
	Problem string    `json:"problem"`
	Status  JobStatus `json:"status"`
	Created time.Time `json:"created"`
	Total   int       `json:"total"`
	Done    int       `json:"done"`
	// Changed counts new verdicts or scores. Failed counts the submissions that
	// ended in JE, and so kept their earlier result.
	Changed int `json:"changed"`
	Failed  int `json:"failed"`
}

func jobView(j store.Job) Job {
	status := JobRunning
	if j.Done == j.Total {
		status = JobDone
	} else if j.Paused {
		status = JobPaused
	}
	return Job{j.ID, j.Problem, status, j.Created, j.Total, j.Done, j.Changed, j.Failed}
}

// Rejudge starts judging a problem's submissions again, for its owner.
func (s *Service) Rejudge(ctx context.Context, c Caller, problemID string) (Job, error) {
	if _, err := s.core.ManagedProblem(c, problemID); err != nil {
		return Job{}, err
	}
	if err := s.contests.MustNotBeUnderWay(problemID); err != nil {
		return Job{}, err
	}
	jobs, err := s.Jobs(c)
	if err != nil {
		return Job{}, err
	}
	unfinished := 0
	for _, job := range jobs {
		if job.Status != JobDone {
			unfinished++
		}
	}
	if unfinished >= maxJobs {
		return Job{}, Errorf(Conflict, "%d rejudges are unfinished. Let some end first.", maxJobs)
	}
	return s.changeJob(ctx, c, "rejudge.start", problemID, "", func(st *store.Store) (store.Job, error) { return st.AddJob(problemID, time.Now()) })
}

// PauseJob pauses or resumes a job, for its problem's owner.
func (s *Service) PauseJob(ctx context.Context, c Caller, id uint64, paused bool) (Job, error) {
	job, err := s.Job(c, id)
	if err != nil {
		return Job{}, err
	}
	detail := fmt.Sprintf("job %d, paused: %t", id, paused)
	job, err = s.changeJob(ctx, c, "rejudge.pause", job.Problem, detail, func(st *store.Store) (store.Job, error) { return st.PauseJob(id, paused) })
	return job, OrMissing(err, "job", id)
}

func (s *Service) changeJob(ctx context.Context, c Caller, action, problem, detail string, change func(*store.Store) (store.Job, error)) (Job, error) {
	var job store.Job
	err := s.core.Change(ctx, c, action, problem, detail, func(st *store.Store) (err error) {
		job, err = change(st)
		return err
	})
	s.jobChanged.Ring()
	return jobView(job), err
}

// Job returns one job, for its problem's owner.
func (s *Service) Job(c Caller, id uint64) (Job, error) {
	if err := c.MustBeTeacher(); err != nil {
		return Job{}, err
	}
	job, err := s.store.Job(id)
	if p, _ := s.store.Problem(job.Problem); err == nil && !c.Manages(&p) {
		return Job{}, Missing("job", id)
	}
	return jobView(job), OrMissing(err, "job", id)
}

// Jobs lists the jobs on the caller's problems, newest first.
func (s *Service) Jobs(c Caller) ([]Job, error) {
	if err := c.MustBeTeacher(); err != nil {
		return nil, err
	}
	stored, err := s.store.Jobs()
	jobs := []Job{}
	for _, job := range slices.Backward(stored) {
		if p, _ := s.store.Problem(job.Problem); c.Manages(&p) {
			jobs = append(jobs, jobView(job))
		}
	}
	return jobs, err
}

// JobList is a page of jobs, newest first.
type JobList struct {
	Jobs  []Job `json:"jobs"`
	Total int   `json:"total"`
}

// JobPage is a page of Jobs.
func (s *Service) JobPage(c Caller, page Page) (JobList, error) {
	jobs, err := s.Jobs(c)
	return JobList{Paged(jobs, page), len(jobs)}, err
}

// runJobs feeds the queue from the jobs' stored cursors, oldest job first.
func (s *Service) runJobs(ctx context.Context) {
	for ctx.Err() == nil {
		var retry <-chan time.Time
		if err := s.feedJobs(ctx); err != nil {
			retry = time.After(JobRetry)
			if !errors.Is(err, store.ErrExists) {
				slog.Warn("a rejudge cannot advance", "error", err)
			}
		}
		Idle(ctx, s.jobChanged, retry)
	}
}

// feedJobs returns ErrExists when a job waits for a submission's earlier judging to end.
func (s *Service) feedJobs(ctx context.Context) error {
	jobs, err := s.store.Jobs()
	room := jobWindow * s.gate.Scheduler().Slots()
	for _, job := range jobs {
		room -= job.Queued - job.Done
	}
	for _, job := range jobs {
		for ; room > 0 && !job.Paused && job.Queued < job.Total; job.Queued++ {
			entry := store.Entry{Class: admit.Batch.String(), Since: time.Now()}
			if err = s.store.AdvanceJob(job.ID, &entry); err != nil {
				break
			}
			s.queue.Add(ctx, s.queueEntry(entry))
			room--
		}
	}
	return err
}
