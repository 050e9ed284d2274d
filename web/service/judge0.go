package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gavel/admit"
	"gavel/store"
	"gavel/web/judge0/runs"
	"gavel/web/judge0/wire"
)

// OpenRuns must come before any use of kept runs, and stop before Close.
func (s *Service) OpenRuns(settings runs.Settings) (stop func(), err error) {
	subject := func(owner uint64) admit.Subject {
		c := Caller{User: s.store.User(owner)}
		return c.subject(OpQueueRuns, c.tenant())
	}
	s.runs, err = runs.Open(s.store.Dir(), settings, s.judge, s.gate, runs.Host{Subject: subject, Guarded: s.core.Guarded})
	return func() { s.runs.Close() }, err
}

// RunTerms are what a server offers to kept runs.
type RunTerms struct {
	wire.Rules
	MaxQueue       int64
	TakesCallbacks bool
}

// RunTerms is for anyone who is signed in.
func (s *Service) RunTerms() RunTerms {
	return RunTerms{s.runs.Rules, s.runs.MaxQueue(), s.runs.TakesCallbacks()}
}

// Workers is the state of the judge's slots.
type Workers struct {
	Slots, Busy, Queued int
	Paused              bool
}

// Workers is for anyone who is signed in.
func (s *Service) Workers() Workers {
	stats := s.gate.Stats()
	return Workers{stats.Slots, stats.SlotsBusy, stats.Classes[admit.Interactive].Backlog, s.gate.Settings().Paused}
}

// mayKeepRuns shuts out whoever sits an exam, since kept runs hold earlier code.
func (s *Service) mayKeepRuns(c Caller) error {
	if err := c.MustBeSignedIn(); err != nil || s.core.Access(c).ConfinedTo == nil {
		return err
	}
	return Errorf(Forbidden, "Kept runs are closed to you during the exam.")
}

// QueueRuns accepts requests that RunTerms has read, and returns their tokens.
// With wait it returns once they have finished, or ctx has ended. Those that the caller must come back for are synced.
func (s *Service) QueueRuns(ctx context.Context, c Caller, requests []*wire.Request, wait bool) ([]string, error) {
	if err := s.mayKeepRuns(c); err != nil {
		return nil, err
	}
	if wait {
		release, err := s.gate.Hold(ctx, admit.Live, 1)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	tokens, err := s.runs.Add(ctx, c.User.ID, requests)
	if errors.Is(err, runs.ErrFull) {
		return nil, Errorf(Unavailable, "%s", err)
	}
	if err != nil {
		return nil, err
	}
	if wait {
		if s.runs.Await(ctx, tokens); ctx.Err() == nil {
			return tokens, nil // the reply holds the result, so nothing is owed
		}
	}
	if err := s.runs.Sync(tokens); err != nil {
		for _, token := range tokens {
			s.runs.Remove(token)
		}
		return nil, fmt.Errorf("%w: %w", store.ErrWrite, err)
	}
	return tokens, nil
}

// pollPatience is how long a poll waits for each unfinished run that it names. A client that asks
// for thousands over and over would otherwise take the cores that its runs are waiting for.
const pollPatience = 10 * time.Millisecond

// PollRuns is KeptRuns after a short wait for those that are unfinished, if there is room to wait.
func (s *Service) PollRuns(ctx context.Context, c Caller, tokens []string, withRequest bool) ([]*wire.Submission, error) {
	unfinished := slices.DeleteFunc(slices.Clone(tokens), func(token string) bool {
		e, kept := s.runs.Find(token)
		return !kept || !c.ActsFor(e.Owner) || e.Status.Final()
	})
	if len(unfinished) > 0 {
		brief, cancel := context.WithTimeout(ctx, time.Duration(len(unfinished))*pollPatience)
		defer cancel()
		if release, err := s.gate.Hold(brief, admit.Live, 1); err == nil {
			s.runs.Await(brief, unfinished)
			release()
		}
	}
	return s.KeptRuns(ctx, c, tokens, withRequest)
}

// KeptRuns reads runs, and gives nil for each that is unknown or not the caller's to see.
func (s *Service) KeptRuns(ctx context.Context, c Caller, tokens []string, withRequest bool) (found []*wire.Submission, err error) {
	if err := s.mayKeepRuns(c); err != nil {
		return nil, err
	}
	visible, size := make([]bool, len(tokens)), int64(0)
	for i, token := range tokens {
		if e, kept := s.runs.Find(token); kept && c.ActsFor(e.Owner) {
			visible[i], size = true, size+e.ReadSize(withRequest)
		}
	}
	if size > maxRunsRead {
		return nil, Errorf(Malformed, "these submissions hold more than %d MiB; ask for fewer at a time", maxRunsRead>>20)
	}
	if size >= largeBody {
		// The permit lasts to the request's end, as the reply is still to be made.
		if _, err := s.gate.Hold(ctx, admit.Uploads, int(4*size/largeBody)); err != nil {
			return nil, err
		}
	}
	found = make([]*wire.Submission, len(tokens))
	for i := 0; i < len(tokens) && err == nil; i++ {
		if visible[i] {
			found[i], err = s.runs.Read(tokens[i], withRequest)
		}
	}
	return found, err
}

// maxRunsRead has room for a batch of the largest body, whose runs all print 4 MiB.
const maxRunsRead = 144 << 20

// EachRun visits the caller's runs, or for an admin everyone's, newest first, and counts them.
func (s *Service) EachRun(c Caller, visit func(*runs.Entry) (more bool)) (total int, _ error) {
	if err := s.mayKeepRuns(c); err != nil {
		return 0, err
	}
	if c.IsAdmin() {
		return s.runs.Each(runs.Everyone, visit), nil
	}
	return s.runs.Each(c.User.ID, visit), nil
}

// DeleteRun removes a finished run, and returns it.
func (s *Service) DeleteRun(ctx context.Context, c Caller, token string) (*wire.Submission, error) {
	found, err := s.KeptRuns(ctx, c, []string{token}, true)
	if err != nil {
		return nil, err
	}
	run := found[0]
	if run == nil {
		return nil, Missing("run", token)
	}
	if !run.Status.Final() {
		return nil, Errorf(Malformed, "submission cannot be deleted because its status is %d (%s)", run.Status, run.Status)
	}
	s.runs.Remove(token)
	return run, nil
}
