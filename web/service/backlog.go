package service

import (
	"errors"
	"strconv"
	"time"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/queue"
	"gavel/judge/verdict"
	"gavel/store"
)

// backlog is the store as the queue sees it. A lease's attempt is the id of the
// job that queued it, so a late result of earlier judging is never taken for it.
type backlog struct{ *Service }

func (s *Service) queueEntry(e store.Entry) queue.Entry {
	entry := queue.Entry{ID: e.Submission, Since: e.Since, Subject: admit.Subject{Tenant: e.Tenant, Problem: e.Problem, Route: OpSubmit.Name}}
	if user := s.store.User(e.User); user != nil {
		entry.Subject.User, entry.Subject.Role = user.Name, string(user.Role)
	}
	if entry.Class.UnmarshalText([]byte(e.Class)) != nil {
		entry.Class = admit.Interactive // acknowledged work is never dropped
	}
	return entry
}

func (b backlog) Waiting(each func(queue.Entry)) error {
	entries, err := b.store.Queue()
	for _, e := range entries {
		each(b.queueEntry(e))
	}
	return err
}

// Lease takes the problem's newest version, so that a repair reaches waiting work too.
func (b backlog) Lease(id uint64) (queue.Lease, error) {
	entry, err := b.store.Entry(id)
	if err != nil {
		return queue.Lease{}, orGone(err)
	}
	p, _ := b.store.Problem(entry.Problem)
	lease := queue.Lease{ID: id, Attempt: int(entry.Job), Version: strconv.FormatUint(p.Version, 10)}
	sub, _, submissionErr := b.store.Submission(id)
	source, sourceErr := b.store.Source(id)
	lease.Source = judge.Source{Language: sub.Language, Entry: source.Entry}
	for _, f := range source.Files {
		lease.Source.Files = append(lease.Source.Files, judge.SourceFile(f))
	}
	lease.Problem, err = b.store.Version(p.ID, p.Version)
	lease.Problem = b.adapted(sub.Event, lease.Problem)
	return lease, errors.Join(err, submissionErr, sourceErr)
}

func (b backlog) Finish(lease queue.Lease, result verdict.Result) error {
	version, _ := strconv.ParseUint(lease.Version, 10, 64) // 0 if the work could not be loaded
	if err := b.store.Finish(lease.ID, uint64(lease.Attempt), result, version, time.Now()); err != nil {
		return orGone(err)
	}
	b.gate.Changed(submissionsTopic, "")
	if sub, err := b.store.Summary(lease.ID); err == nil {
		b.tellSteward(sub)
	}
	if lease.Attempt != 0 {
		b.wakeJobs()
	}
	return nil
}

func orGone(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return queue.ErrGone
	}
	return err
}
