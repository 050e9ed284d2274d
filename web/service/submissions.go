package service

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"gavel/admit"
	"gavel/judge/queue"
	"gavel/judge/verdict"
	"gavel/store"
)

// Status is how far a submission has come.
type Status string

// The statuses.
const (
	Queued  Status = "queued"
	Judging Status = "judging"
	Done    Status = "done"
)

const (
	defaultPage = 50
	maxPage     = 200
)

// Submission is a submission as its caller may see it.
type Submission struct {
	ID       uint64    `json:"id"`
	Status   Status    `json:"status"`
	User     string    `json:"user"`
	Problem  string    `json:"problem"`
	Language string    `json:"language,omitempty"`
	Time     time.Time `json:"time"`

	// Position and ExpectedWaitMS are set while it is queued.
	Position       *int   `json:"position,omitempty"`
	ExpectedWaitMS *int64 `json:"expected_wait_ms,omitempty"`
	// TestCount is the number of tests that the problem has. Lists leave it out.
	TestCount int `json:"test_count,omitempty"`
	// Tests are those that have ended so far, and at last the result's. Lists leave them out.
	Tests []verdict.Test `json:"tests,omitzero"`

	// Result is nil until the status is Done.
	*verdict.Result
	// Version is the version of the problem that gave the result.
	Version uint64 `json:"version,omitempty"`
	// Rejudging means that the result is about to be replaced.
	Rejudging bool `json:"rejudging,omitempty"`
}

// submissionView takes no result and no progress for a list.
func (s *Service) submissionView(c Caller, sub store.Submission, result *verdict.Result, progress *queue.Progress) Submission {
	v := Submission{ID: sub.ID, Status: Queued, User: s.store.User(sub.User).Name, Problem: sub.Problem, Language: sub.Language, Time: sub.Time}
	switch o := sub.Outcome; {
	case o != nil:
		v.Status, v.Version = Done, o.Version
		v.Result = &verdict.Result{Verdict: o.Verdict, Score: o.Score, TimeMS: o.TimeMS, MemoryKB: o.MemoryKB}
		if result != nil {
			v.Result = result
			result.Tests = c.visibleTests(result.Tests)
			v.Tests = result.Tests
			if result.Verdict == verdict.JE && !c.IsAdmin() {
				result.Message = "The judge failed, through no fault of this submission. An admin can see why."
			}
		}
	case progress != nil && progress.Judging:
		v.Status, v.Tests = Judging, c.visibleTests(progress.Tests)
	case progress != nil:
		v.Position, v.ExpectedWaitMS = new(progress.Position), new(progress.Wait.Milliseconds())
	}
	return v
}

// visibleTests withholds from all but admins what may quote a hidden test.
func (c Caller) visibleTests(tests []verdict.Test) []verdict.Test {
	visible := append([]verdict.Test{}, tests...)
	for i, t := range visible {
		if !c.IsAdmin() && (!t.Sample || t.Verdict == verdict.JE) {
			visible[i].Detail = ""
		}
	}
	return visible
}

// ownSubmission loads a submission of the caller's, or for an admin anyone's.
func (s *Service) ownSubmission(c Caller, id uint64) (store.Submission, *verdict.Result, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return store.Submission{}, nil, err
	}
	sub, result, err := s.store.Submission(id)
	if err == nil && !c.actsFor(sub.User) {
		err = store.ErrNotFound
	}
	return sub, result, orMissing(err, "submission", id)
}

// Submission returns a submission of the caller's, or for an admin anyone's.
func (s *Service) Submission(c Caller, id uint64) (Submission, error) {
	// The queue is asked first: work leaves it only after its result is stored.
	progress, queued := s.queue.Progress(id)
	return s.describe(c, id, progress, queued)
}

func (s *Service) describe(c Caller, id uint64, progress queue.Progress, queued bool) (Submission, error) {
	sub, result, err := s.ownSubmission(c, id)
	if err != nil {
		return Submission{}, err
	}
	v := s.submissionView(c, sub, result, &progress)
	if queued && v.Status == Done {
		_, err := s.store.Entry(id)
		v.Rejudging = err == nil
	}
	p, _ := s.store.Problem(sub.Problem)
	content, err := s.store.Version(p.ID, cmp.Or(v.Version, p.Version))
	if err != nil {
		return v, err
	}
	for range content.Tests.All() {
		v.TestCount++
	}
	return v, nil
}

// Watch is Submission, after waiting up to wait for the result. With seen at 0
// or more it also returns once more than seen tests have ended, or judging starts.
func (s *Service) Watch(ctx context.Context, c Caller, id uint64, wait time.Duration, seen int) (Submission, error) {
	progress, changed, queued := s.queue.Watch(id)
	v, err := s.describe(c, id, progress, queued)
	if err != nil || v.Status == Done && !v.Rejudging || wait <= 0 {
		return v, err
	}
	release, err := s.gate.Hold(ctx, admit.Live, 1)
	if err != nil {
		return v, nil //nolint:nilerr // with no room to wait, the present status is still a true answer
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, min(wait, MaxWait))
	defer cancel()
	wasJudging := progress.Judging
	news := func() bool {
		return seen >= 0 && !v.Rejudging && (len(progress.Tests) > seen || progress.Judging != wasJudging)
	}
	for queued && !news() && ctx.Err() == nil {
		select {
		case <-changed:
		case <-ctx.Done():
		}
		progress, changed, queued = s.queue.Watch(id)
	}
	return s.describe(c, id, progress, queued)
}

// SubmissionByKey returns the submission that the caller made with an idempotency key.
func (s *Service) SubmissionByKey(ctx context.Context, c Caller, key string) (Submission, error) {
	c.Key = key
	if err := s.claimKey(ctx, &c); err != nil {
		return Submission{}, err
	}
	c.claim.Release()
	if c.claim.First == 0 {
		return Submission{}, missing("submission with the key", key)
	}
	return s.Submission(c, c.claim.First)
}

// Source returns what was submitted, byte for byte, to its author or an admin.
// A pasted source is named after the submission.
func (s *Service) Source(c Caller, id uint64) (store.Source, error) {
	sub, _, err := s.ownSubmission(c, id)
	if err != nil {
		return store.Source{}, err
	}
	source, err := s.store.Source(id)
	if len(source.Files) == 1 && source.Files[0].Name == "" {
		extension := ".txt"
		if l, err := s.judge.Language(sub.Language); err == nil && len(l.Extensions) > 0 {
			extension = l.Extensions[0]
		}
		source.Files[0].Name = fmt.Sprint(id, extension)
	}
	return source, err
}

// SubmissionQuery selects submissions. Zero fields select all that the caller may see.
type SubmissionQuery struct {
	User    string
	Problem string
	Verdict verdict.Verdict
	// Before is the Next of the previous page.
	Before uint64
	Limit  int
}

// SubmissionList is a page of submissions, newest first.
type SubmissionList struct {
	Submissions []Submission `json:"submissions"`
	// Next is the Before of the next page, or 0 on the last.
	Next uint64 `json:"next,omitempty"`
	// AsOf is set when the list comes from the cache.
	AsOf time.Time `json:"as_of,omitzero"`
}

// Submissions lists the caller's submissions, or for an admin anyone's.
func (s *Service) Submissions(ctx context.Context, c Caller, q SubmissionQuery) (SubmissionList, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return SubmissionList{}, err
	}
	filter := store.Filter{Problem: q.Problem, Verdict: q.Verdict, Before: q.Before}
	if q.User != "" {
		user, err := s.managedUser(c, q.User)
		if err != nil {
			return SubmissionList{}, err
		}
		filter.User = user.ID
	} else if !c.IsAdmin() {
		filter.User = c.User.ID
	}
	if q.Limit <= 0 {
		q.Limit = defaultPage
	}
	q.Limit = min(q.Limit, maxPage)
	list, asOf, err := view(ctx, s, c, submissionsTopic, c.User.Name, q, func() (SubmissionList, error) {
		return s.listSubmissions(c, filter, q.Limit)
	})
	list.AsOf = asOf
	for i, sub := range list.Submissions {
		if sub.Status != Queued {
			continue
		}
		if progress, _ := s.queue.Progress(sub.ID); progress.Judging {
			list.Submissions[i].Status = Judging
		}
	}
	return list, err
}

func (s *Service) listSubmissions(c Caller, filter store.Filter, limit int) (SubmissionList, error) {
	list := SubmissionList{Submissions: []Submission{}}
	found, err := s.store.Submissions(filter, limit+1)
	if len(found) > limit {
		found = found[:limit]
		list.Next = found[limit-1].ID
	}
	for _, sub := range found {
		list.Submissions = append(list.Submissions, s.submissionView(c, sub, nil, nil))
	}
	return list, err
}
