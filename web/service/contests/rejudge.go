package contests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"gavel/judge"
	"gavel/judge/contest"
	"gavel/judge/verdict"
	"gavel/store"
	"gavel/web/service"
)

// RejudgeStatus is how far a contest's rejudge has come.
type RejudgeStatus string

// The statuses. Nothing changes for anyone until a ready rejudge is applied.
const (
	RejudgeRunning   RejudgeStatus = "running"
	RejudgeReady     RejudgeStatus = "ready"
	RejudgeApplied   RejudgeStatus = "applied"
	RejudgeCancelled RejudgeStatus = "cancelled"
)

// NewRejudge selects the submissions to judge again.
type NewRejudge struct {
	Selection
	Reason string `json:"reason,omitempty"`
}

// ContestRejudge is a rejudge with its preview.
type ContestRejudge struct {
	ID      uint64        `json:"id"`
	Status  RejudgeStatus `json:"status"`
	Created time.Time     `json:"created"`
	Reason  string        `json:"reason,omitempty"`
	Total   int           `json:"total"`
	Done    int           `json:"done"`
	// Failed counts those that ended in JE, and so keep their result.
	Failed int `json:"failed"`
	// Changes and Moves are left out of lists. Moves are those of the jury's standings, while it is open.
	Changes []VerdictChange `json:"changes,omitempty"`
	Moves   []RankMove      `json:"moves,omitempty"`
}

// VerdictChange is a submission with its old result, and its new one.
type VerdictChange struct {
	ContestSubmission
	NewVerdict verdict.Verdict `json:"new_verdict"`
	NewScore   float64         `json:"new_score"`
}

// RankMove is a team whose rank a rejudge changes.
type RankMove struct {
	Team ContestTeamName `json:"team"`
	From int             `json:"from"`
	To   int             `json:"to"`
}

func (p *plan) openRejudge() (*store.Rejudge, error) {
	all, err := p.room.service.store.Papers.Rejudges.All(p.ID)
	if at := slices.IndexFunc(all, func(r store.Rejudge) bool { return r.Closed.IsZero() }); at >= 0 {
		return &all[at], nil
	}
	return nil, err
}

// StartRejudge judges submissions again in the background, for the jury. A contest has one open rejudge at a time.
func (s *Service) StartRejudge(ctx context.Context, c service.Caller, id uint64, n NewRejudge) (ContestRejudge, error) {
	v, err := s.enter(c, id, ContestRole.Judges)
	if err = cmp.Or(err, service.CheckLine("A reason", n.Reason, maxContestName)); err != nil {
		return ContestRejudge{}, err
	}
	v.room.desk.Lock()
	defer v.room.desk.Unlock()
	open, err := v.openRejudge()
	rejudge := store.Rejudge{Created: v.now, Reason: n.Reason}
	err = errors.Join(err, v.inRoom(func(p *plan, r *room) {
		for i := range r.entries {
			if a := r.attemptLocked(p, &r.entries[i]); n.matches(&a) {
				rejudge.Submissions = append(rejudge.Submissions, a.ID)
			}
		}
	}))
	switch {
	case err != nil:
	case !v.Finalized.IsZero():
		err = errFinalized
	case open != nil:
		err = service.Errorf(service.Conflict, "Apply or cancel rejudge %d first.", open.ID)
	case len(rejudge.Submissions) == 0:
		err = service.Errorf(service.Invalid, "No submission matches.")
	default:
		err = v.record(ctx, "rejudge", fmt.Sprintf("%d submissions: %s", len(rejudge.Submissions), n.Reason), func(st *store.Store) error {
			return st.Papers.Rejudges.Add(id, &rejudge, &rejudge.ID)
		})
	}
	if err != nil {
		return ContestRejudge{}, err
	}
	s.work.Ring()
	view, _, err := s.rejudgeSummary(rejudge)
	return view, err
}

func (s *Service) rejudgeSummary(r store.Rejudge) (ContestRejudge, []store.Ruling, error) {
	rulings, err := s.store.Papers.Rulings.All(r.ID)
	view := ContestRejudge{ID: r.ID, Status: RejudgeRunning, Created: r.Created, Reason: r.Reason, Total: len(r.Submissions), Done: len(rulings)}
	switch {
	case r.Applied:
		view.Status = RejudgeApplied
	case !r.Closed.IsZero():
		view.Status = RejudgeCancelled
	case view.Done == view.Total:
		view.Status = RejudgeReady
	}
	for _, ruling := range rulings {
		if ruling.New.Verdict == verdict.JE {
			view.Failed++
		}
	}
	return view, rulings, err
}

// ContestRejudges lists a contest's rejudges, newest first, for the jury.
func (s *Service) ContestRejudges(c service.Caller, id uint64) ([]ContestRejudge, error) {
	if _, err := s.enter(c, id, ContestRole.Judges); err != nil {
		return nil, err
	}
	all, err := s.store.Papers.Rejudges.All(id)
	list := []ContestRejudge{}
	for _, r := range slices.Backward(all) {
		view, _, failure := s.rejudgeSummary(r)
		list, err = append(list, view), cmp.Or(err, failure)
	}
	return list, err
}

// ContestRejudge returns a rejudge with what it changes, or has changed, for the jury.
func (s *Service) ContestRejudge(c service.Caller, id, rejudge uint64) (ContestRejudge, error) {
	v, err := s.enter(c, id, ContestRole.Judges)
	if err != nil {
		return ContestRejudge{}, err
	}
	record, err := s.store.Papers.Rejudges.Get(id, rejudge)
	if err != nil {
		return ContestRejudge{}, service.OrMissing(err, "rejudge", rejudge)
	}
	view, rulings, err := s.rejudgeSummary(record)
	if err != nil {
		return view, err
	}
	failure := v.inRoom(func(p *plan, r *room) {
		var next []contest.Attempt
		for _, ruling := range rulings {
			at, found := r.findLocked(ruling.Submission)
			if !found || ruling.New.Verdict == verdict.JE {
				continue
			}
			old := r.entries[at]
			if old.outcome = cmp.Or(ruling.Old, old.outcome); old.outcome == nil {
				continue
			}
			if ruling.New.Differs(old.outcome) {
				view.Changes = append(view.Changes, VerdictChange{p.submissionLine(&old, r.attemptLocked(p, &old), service.SeesAll), ruling.New.Verdict, ruling.New.Score})
			}
			renewed, failure := s.entryOf(store.Submission{ID: old.id, User: old.user, Problem: old.problem, Time: old.time, Outcome: &ruling.New})
			next, err = append(next, r.attemptLocked(p, &renewed)), cmp.Or(err, failure)
		}
		if len(next) > 0 && record.Closed.IsZero() {
			view.Moves = r.movesLocked(p, next)
		}
	})
	return view, cmp.Or(failure, err)
}

// movesLocked says whose ranks would change if attempts were replaced. It tries them on the jury's board, and takes them back.
func (r *room) movesLocked(p *plan, replacements []contest.Attempt) (moves []RankMove) {
	before := r.jury.All()
	for _, a := range replacements {
		r.jury.Put(a)
	}
	for _, row := range before {
		if after, _ := r.jury.Row(row.Team); after.Rank != row.Rank {
			moves = append(moves, RankMove{p.teamName(row.Team), row.Rank, after.Rank})
		}
	}
	for _, a := range replacements {
		at, _ := r.findLocked(a.ID)
		r.jury.Put(r.attemptLocked(p, &r.entries[at]))
	}
	return moves
}

// CloseRejudge applies all of a ready rejudge's results at once, or cancels a rejudge, for the jury.
func (s *Service) CloseRejudge(ctx context.Context, c service.Caller, id, rejudge uint64, apply bool) (ContestRejudge, error) {
	view, err := s.ContestRejudge(c, id, rejudge)
	if err != nil {
		return view, err
	}
	if apply && view.Status == RejudgeRunning {
		return view, service.Errorf(service.Conflict, "Only %d of the %d submissions have been judged again so far.", view.Done, view.Total)
	}
	v, err := s.enter(c, id, ContestRole.Judges)
	if err != nil {
		return view, err
	}
	record, err := s.store.Papers.Rejudges.Get(id, rejudge)
	if err != nil {
		return view, err
	}
	closeIt := func() error {
		return v.record(ctx, "close-rejudge", fmt.Sprintf("%d applied=%t changes=%d", rejudge, apply, len(view.Changes)), func(st *store.Store) error {
			return st.CloseRejudge(id, rejudge, apply, time.Now())
		})
	}
	if apply {
		err = v.reload(record.Submissions, closeIt)
	} else if err = closeIt(); err == nil {
		v.announce(deskTopic)
	}
	if errors.Is(err, store.ErrExists) {
		return view, service.Errorf(service.Conflict, "This rejudge has been applied or cancelled already.")
	}
	if s.gate.ForgetViews(); err != nil {
		return view, err
	}
	return s.ContestRejudge(c, id, rejudge)
}

// runContests does the contests' background judging, and picks up after a restart.
func (s *Service) runContests(ctx context.Context) {
	for ctx.Err() == nil {
		var retry <-chan time.Time
		for p := range s.plans {
			if err := errors.Join(p.advanceRejudge(ctx), p.checkSolutions(ctx)); err != nil && ctx.Err() == nil {
				slog.Warn("a contest's background judging will be retried", "contest", p.ID, "error", err)
				retry = time.After(5 * service.JobRetry)
			}
		}
		service.Idle(ctx, s.work, retry)
	}
}

func (p *plan) advanceRejudge(ctx context.Context) error {
	s := p.room.service
	rejudge, err := p.openRejudge()
	if rejudge == nil {
		return err
	}
	done, err := s.store.Papers.Rulings.All(rejudge.ID)
	if err != nil {
		return err
	}
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(s.judge.Slots())
	for _, id := range rejudge.Submissions {
		if open, _ := p.openRejudge(); open == nil || open.ID != rejudge.ID || ctx.Err() != nil {
			break
		}
		if _, staged := slices.BinarySearchFunc(done, id, func(r store.Ruling, id uint64) int { return cmp.Compare(r.Submission, id) }); !staged {
			workers.Go(func() error { return p.stage(ctx, rejudge.ID, id) })
		}
	}
	defer p.announce(deskTopic)
	return workers.Wait()
}

func (p *plan) stage(ctx context.Context, rejudge, submission uint64) error {
	s := p.room.service
	job, version, err := p.job(submission)
	var result verdict.Result
	if err == nil {
		turns := s.queue.Turns(ctx)
		job.Turns = turns
		err = s.core.Guarded(ctx, fmt.Sprintf("submission %d in rejudge %d", submission, rejudge), turns, func() error {
			return s.core.WithSoundFiles(job.Problem, func() (err error) {
				result, err = s.judge.Judge(ctx, job)
				return err
			})
		})
		turns.Close()
	}
	if ctx.Err() != nil || errors.Is(err, judge.ErrTransient) {
		return cmp.Or(ctx.Err(), err)
	}
	if err != nil {
		slog.Error("could not judge again", "submission", submission, "error", err)
		result = verdict.Result{Verdict: verdict.JE}
	}
	return s.store.Stage(rejudge, submission, result, version, time.Now())
}
