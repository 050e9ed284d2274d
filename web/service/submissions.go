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

// Submission is a submission as its caller may see it.
type Submission struct {
	ID          uint64 `json:"id"`
	Status      Status `json:"status"`
	User        string `json:"user"`
	DisplayName string `json:"display_name,omitempty"`
	Problem     string `json:"problem"`
	// Event is the assignment or contest that it is for, as "assignment:12".
	Event    string    `json:"event,omitempty"`
	Language string    `json:"language,omitempty"`
	Time     time.Time `json:"time"`

	// Position and ExpectedWaitMS are set while it is queued.
	Position       *int   `json:"position,omitempty"`
	ExpectedWaitMS *int64 `json:"expected_wait_ms,omitempty"`
	// TestCount is the number of tests that the problem has. Lists leave it out.
	TestCount int `json:"test_count,omitempty"`
	// Tests are those that have ended so far, and at last the result's. Lists leave them out.
	Tests []verdict.Test `json:"tests,omitzero"`

	// Withheld means that the caller may not know the result yet.
	Withheld bool `json:"withheld,omitempty"`
	// Sight is how much of it the caller is shown.
	Sight Sight `json:"-"`
	// Result is nil until the status is Done, and while it is withheld.
	*verdict.Result
	// Version is the version of the problem that gave the result.
	Version uint64 `json:"version,omitempty"`
	// Rejudging means that the result is about to be replaced.
	Rejudging bool `json:"rejudging,omitempty"`
}

// submissionView takes no result and no progress for a list.
func (s *Service) submissionView(sight Sight, sub store.Submission, result *verdict.Result, progress *queue.Progress) Submission {
	author := s.store.User(sub.User)
	v := Submission{
		ID: sub.ID, Status: Queued, User: author.Name, DisplayName: author.DisplayName,
		Problem: sub.Problem, Event: sub.Event, Language: sub.Language, Time: sub.Time, Sight: sight,
	}
	switch o := sub.Outcome; {
	case sight < SeesVerdict:
		// How long judging takes would tell on the result.
		v.Status, v.Withheld = Done, true
	case o != nil:
		v.Status, v.Version = Done, o.Version
		v.Result = sight.result(*cmp.Or(result, &verdict.Result{Verdict: o.Verdict, Score: o.Score, TimeMS: o.TimeMS, MemoryKB: o.MemoryKB}))
		if result != nil {
			v.Tests = sight.tests(result.Tests)
		}
	case progress != nil && progress.Judging:
		v.Status, v.Tests = Judging, sight.tests(progress.Tests)
	case progress != nil:
		v.Position, v.ExpectedWaitMS = new(progress.Position), new(progress.Wait.Milliseconds())
	}
	return v
}

func (sight Sight) result(r verdict.Result) *verdict.Result {
	r.Tests = sight.tests(r.Tests)
	if r.Verdict == verdict.JE && sight < SeesAll {
		r.Message = "The judge failed, through no fault of this submission. An admin can see why."
	}
	if sight < SeesTests {
		return &verdict.Result{Verdict: r.Verdict, Language: r.Language, Message: r.Message}
	}
	return &r
}

// tests withholds what may quote a hidden test.
func (sight Sight) tests(tests []verdict.Test) []verdict.Test {
	if sight < SeesTests {
		return nil
	}
	return Mapped(tests, func(t verdict.Test) verdict.Test {
		if sight < SeesAll && (!t.Sample || t.Verdict == verdict.JE) {
			t.Detail = ""
		}
		return t
	})
}

// VisibleSubmission loads a submission of which the caller may see something.
func (s *Core) VisibleSubmission(c Caller, id uint64) (store.Submission, Sight, error) {
	return s.visible(c, id, s.store.Summary)
}

func (s *Core) visible(c Caller, id uint64, read func(uint64) (store.Submission, error)) (store.Submission, Sight, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return store.Submission{}, SeesNothing, err
	}
	sub, err := read(id)
	if err != nil {
		return sub, SeesNothing, OrMissing(err, "submission", id)
	}
	sight := s.Access(c).sight(sub)
	if sight == SeesNothing {
		return store.Submission{}, sight, Missing("submission", id)
	}
	return sub, sight, nil
}

// Submission returns as much of a submission as the caller may see.
func (s *Service) Submission(c Caller, id uint64) (Submission, error) {
	// The queue is asked first: work leaves it only after its result is stored.
	progress, queued := s.queue.Progress(id)
	return s.describe(c, id, progress, queued)
}

func (s *Service) describe(c Caller, id uint64, progress queue.Progress, queued bool) (Submission, error) {
	var result *verdict.Result
	sub, sight, err := s.core.visible(c, id, func(id uint64) (sub store.Submission, err error) {
		sub, result, err = s.store.Submission(id)
		return sub, err
	})
	if err != nil {
		return Submission{}, err
	}
	v := s.submissionView(sight, sub, result, &progress)
	if queued && v.Result != nil {
		_, err := s.store.Entry(id)
		v.Rejudging = err == nil
	}
	if sight < SeesTests {
		return v, nil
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

// heldWait is how long a request waits for the verdict of a held submission.
const heldWait = 2 * time.Second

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
		return seen >= 0 && !v.Rejudging && (v.Sight >= SeesTests && len(progress.Tests) > seen || progress.Judging != wasJudging)
	}
	if !queued { // its problem is held, and asking again at once would not help
		ctx, cancel := context.WithTimeout(ctx, heldWait)
		defer cancel()
		<-ctx.Done()
		progress, queued = s.queue.Progress(id)
		return s.describe(c, id, progress, queued)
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
		return Submission{}, Missing("submission with the key", key)
	}
	return s.Submission(c, c.claim.First)
}

// Source returns what was submitted, byte for byte, to who may see the submission.
// A pasted source is named after the submission.
func (s *Service) Source(c Caller, id uint64) (store.Source, error) {
	sub, _, err := s.core.VisibleSubmission(c, id)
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
