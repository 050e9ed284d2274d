package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/queue"
	"gavel/store"
)

const (
	// SourceLimit is the largest source, where a problem states no limit of its own.
	SourceLimit = 512 << 10
	MaxFileName = 255
)

// Submit stores a submission and queues it. Once it has returned, the submission
// gets a result whatever happens. It is practice, unless the caller has the problem
// as open homework. An empty language is guessed from the files' names. A repeat
// of the caller's idempotency key returns the first submission.
func (s *Service) Submit(ctx context.Context, c Caller, problemID string, source judge.Source) (Submission, error) {
	return s.core.Accept(ctx, c, problemID, source, func(arrived time.Time) (string, error) {
		return s.homework.DueEvent(c.User.ID, problemID, arrived), nil
	})
}

// Accept is the one way in. enter refuses a submission by its time of arrival, or
// returns the event that it is for, which is empty for practice.
func (s *Core) Accept(ctx context.Context, c Caller, problemID string, source judge.Source, enter func(arrived time.Time) (event string, err error)) (Submission, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return Submission{}, err
	}
	arrived := cmp.Or(c.Arrived, time.Now())
	if c.claim != nil {
		body := digest(problemID, source)
		if c.claim.First != 0 {
			return s.repeat(c, body)
		}
		c.claim.Body = body
	}
	event, err := enter(arrived)
	if err != nil {
		return Submission{}, err
	}
	access := s.AccessAt(c, arrived)
	p, content, err := access.openProblem(ctx, problemID)
	if err != nil {
		return Submission{}, err
	}
	// Homework or a contest that is over would tell what the problem's present contest does not.
	elsewhere := !s.contests.KeepsSecret(event, arrived)
	if event == "" && !access.Practises(&p) || elsewhere && access.grants[p.ID]&withheld != 0 && !access.SeesTests(&p) {
		return Submission{}, Errorf(Forbidden, "This problem takes no practice submissions at present. Submit it in its contest.")
	}
	if err := cmp.Or(MustHaveTests(content), s.CheckSource(*s.adapted(event, content), &source)); err != nil {
		return Submission{}, err
	}

	sub := store.Submission{User: c.User.ID, Problem: p.ID, Language: source.Language, Time: arrived, Event: event}
	if a := s.AssignmentOf(event); a != nil {
		sub.Course = a.Course
	}
	class, tenant := s.terms(c, OpSubmit, event, arrived)
	entry := store.Entry{User: sub.User, Problem: p.ID, Tenant: tenant, Class: class.String(), Since: arrived}
	stored := store.Source{Entry: source.Entry, Fallbacks: source.Fallbacks}
	for _, f := range source.Files {
		stored.Files = append(stored.Files, store.SourceFile(f))
	}
	if err := s.Writing(ctx, func() error { return s.store.AddSubmission(&sub, stored, &entry, c.claim) }); err != nil {
		return Submission{}, err
	}
	s.gate.Changed(submissionsTopic, c.User.Name)
	s.tellSteward(sub)
	s.queue.Add(ctx, s.queueEntry(entry))

	// The reply says "queued" even if a slot was quicker than this line.
	progress, _ := s.queue.Progress(sub.ID)
	return s.submissionView(access.sight(sub), sub, nil, &queue.Progress{Position: max(1, progress.Position), Wait: progress.Wait}), nil
}

func (s *Service) repeat(c Caller, body store.Digest) (Submission, error) {
	if body != c.claim.Body {
		return Submission{}, Errorf(KeyReused, "This idempotency key was used for submission %d, which has other content. Use a new key.", c.claim.First)
	}
	return s.Submission(c, c.claim.First)
}

func digest(problemID string, source judge.Source) store.Digest {
	hash := sha256.New()
	hash.Write(fmt.Appendf(nil, "%q %q %q", problemID, source.Language, source.Entry))
	for _, f := range source.Files {
		hash.Write(fmt.Appendf(nil, "%q %d ", f.Name, len(f.Data)))
		hash.Write(f.Data)
	}
	return store.Digest(hash.Sum(nil))
}

// CheckSource refuses a source that a problem would not take, and spells out its language's id.
func (s *Core) CheckSource(p problem.Problem, source *judge.Source) error {
	overlong := func(f judge.SourceFile) bool { return len(f.Name) > MaxFileName }
	if max(len(source.Language), len(source.Entry)) > MaxFileName || slices.ContainsFunc(source.Files, overlong) {
		return Errorf(Invalid, "The name of a file or a language may have up to %d bytes.", MaxFileName)
	}
	p.Limits.Source = cmp.Or(p.Limits.Source, SourceLimit)
	if err := s.judge.Check(&p, *source); err != nil {
		return AsInvalid(err)
	}
	if p.OutputOnly {
		source.Language = ""
	} else if l, err := s.judge.Language(source.Language); err == nil {
		source.Language = l.ID
	}
	return nil
}
