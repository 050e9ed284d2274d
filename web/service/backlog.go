package service

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/queue"
	"gavel/judge/verdict"
	"gavel/store"
)

// backlog is the store as the queue sees it. A lease's attempt is the id of the
// job that queued it, so a late result of earlier judging is never taken for it.
type backlog struct{ *Service }

func (s *Service) queueEntry(e store.Entry) queue.Entry {
	entry := queue.Entry{ID: e.Submission, Since: e.Since, Deaths: e.Deaths, Needs: s.needs(e), Subject: admit.Subject{Tenant: e.Tenant, Problem: e.Problem, Route: OpSubmit.Name}}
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
	sub, err := b.store.Summary(id)
	if err != nil {
		return lease, err
	}
	if b.contests.Holds(sub) {
		return lease, queue.ErrGone // its entry stays, and is queued again on release
	}
	if lease.Problem, lease.Source, err = b.core.StoredWork(sub, p.Version); err == nil {
		lease.Unchanged, err = b.store.Verify(lease.Problem.Files())
	}
	return lease, err
}

// StoredWork loads a submission's source, and a version of its problem as its event judges it.
func (s *Core) StoredWork(sub store.Submission, version uint64) (*problem.Problem, judge.Source, error) {
	stored, sourceErr := s.store.Source(sub.ID)
	source := judge.Source{Language: sub.Language, Fallbacks: stored.Fallbacks, Entry: stored.Entry}
	for _, f := range stored.Files {
		source.Files = append(source.Files, judge.SourceFile(f))
	}
	content, err := s.store.Version(sub.Problem, version)
	return s.adapted(sub.Event, content), source, errors.Join(err, sourceErr)
}

func (b backlog) Finish(lease queue.Lease, result verdict.Result) error {
	if result.Verdict != verdict.JE && !lease.Unchanged() {
		return queue.ErrGone // the next lease heals the files, or fails
	}
	version, _ := strconv.ParseUint(lease.Version, 10, 64) // 0 if the work could not be loaded
	if err := b.store.Finish(lease.ID, uint64(lease.Attempt), result, version, time.Now()); err != nil {
		return orGone(err)
	}
	b.gate.Changed(submissionsTopic, "")
	if sub, err := b.store.Summary(lease.ID); err == nil {
		b.tellSteward(sub)
	}
	if lease.Attempt != 0 {
		b.jobChanged.Ring()
	}
	return nil
}

func (b backlog) SetDeaths(id uint64, deaths int) error { return b.store.SetEntryDeaths(id, deaths) }

// Guarded is the queue's Guard for work that has no queue entry. Its name must never mean other work.
func (s *Core) Guarded(ctx context.Context, name string, turns *admit.Job, work func() error) error {
	deaths, err := s.store.Deaths(name)
	if err != nil {
		return err
	}
	risk := queue.Risk{Name: name, Deaths: deaths, SetDeaths: func(n int) error { return s.store.SetDeaths(name, n) }, Turns: turns}
	if err = s.queue.Guard(ctx, risk, work); err == nil {
		turns.Release()
		_ = risk.SetDeaths(0) // a count that stays does no harm to finished work
	}
	return err
}

func orGone(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return queue.ErrGone
	}
	return err
}

// Requeue hands the queue the stored entries of problems that are held no longer.
func (s *Core) Requeue(ctx context.Context, problems []string) error {
	entries, err := s.store.Queue()
	for _, e := range entries {
		if slices.Contains(problems, e.Problem) {
			s.queue.Add(context.WithoutCancel(ctx), s.queueEntry(e))
		}
	}
	return err
}
