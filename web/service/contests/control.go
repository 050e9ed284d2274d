package contests

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"gavel/judge/contest"
	"gavel/judge/verdict"
	"gavel/store"
	"gavel/web/service"
)

// ContestAction is something that the jury does to a whole contest.
type ContestAction string

// The actions. Reopen takes back Finalize.
const (
	StartNow ContestAction = "start"
	Pause    ContestAction = "pause"
	Resume   ContestAction = "resume"
	Extend   ContestAction = "extend"
	EndNow   ContestAction = "end"
	Thaw     ContestAction = "thaw"
	Finalize ContestAction = "finalize"
	Reopen   ContestAction = "reopen"
)

// ContestControl is an action, and for Extend by how much, which may be negative.
type ContestControl struct {
	Action ContestAction   `json:"action"`
	By     contest.RelTime `json:"by,omitempty"`
}

// ControlContest runs a contest's clock, and publishes its results, for the jury.
func (s *Service) ControlContest(ctx context.Context, c service.Caller, id uint64, control ContestControl) (Contest, error) {
	v, err := s.enter(c, id, ContestRole.Judges)
	if err == nil && control.Action == Finalize {
		err = v.mustBeSettled()
	}
	if err != nil {
		return Contest{}, err
	}
	detail := ""
	if control.Action == Extend {
		detail = control.By.String()
		after := *v.Contest
		if err := cmp.Or(extend(&after, time.Duration(control.By), v.now), s.core.MustSpareHomework(&after, v.Contest)); err != nil {
			return Contest{}, err
		}
	}
	err = v.amend(ctx, fmt.Sprintf("%.10s", control.Action), detail, func(record *store.Contest) error {
		return control.apply(record, v.extra, time.Now().Round(0))
	})
	if err != nil {
		return Contest{}, err
	}
	return s.Contest(c, id)
}

func (control ContestControl) apply(c *store.Contest, extra time.Duration, now time.Time) error {
	clock := &c.Clock
	phase := clock.Phase(now, extra)
	needs := map[ContestAction][]contest.Phase{
		StartNow: {contest.Before}, Pause: {contest.Running}, Resume: {contest.Paused}, EndNow: {contest.Running, contest.Paused},
		Extend: {contest.Before, contest.Running, contest.Paused, contest.Ended},
		Thaw:   {contest.Ended}, Finalize: {contest.Ended}, Reopen: {contest.Ended},
	}[control.Action]
	if needs == nil {
		return service.Errorf(service.Invalid, "The action %.40q is none of start, pause, resume, extend, end, thaw, finalize and reopen.", control.Action)
	}
	if !slices.Contains(needs, phase) {
		return service.Errorf(service.Conflict, "The action %q is not possible in the contest's present phase, %q.", control.Action, phase)
	}
	if phase == contest.Paused && (control.Action == Resume || control.Action == EndNow) {
		clock.Pauses[len(clock.Pauses)-1].To = now
	}
	switch control.Action {
	case StartNow:
		clock.Start = now
	case Pause:
		clock.Pauses = append(clock.Pauses, contest.Pause{From: now})
	case EndNow:
		// Extra time runs on, unless it is all that is left. The freeze keeps its start, so what has been shown stays shown.
		elapsed := clock.Elapsed(now).Truncate(time.Millisecond) // as fine as settings are written
		if elapsed >= clock.Length {
			for i := range c.Roster.Teams {
				c.Roster.Teams[i].Extra = min(c.Roster.Teams[i].Extra, elapsed-clock.Length)
			}
			c.Roster.Revision++
		}
		length := min(elapsed, clock.Length)
		clock.Length, clock.Freeze = length, max(0, clock.Freeze+length-clock.Length)
	case Extend:
		return extend(c, time.Duration(control.By), now)
	case Thaw:
		c.Thawed = now
	case Finalize:
		c.Finalized = now
	case Reopen:
		c.Finalized = time.Time{}
	case Resume:
	}
	return nil
}

func extend(c *store.Contest, by time.Duration, now time.Time) error {
	switch length := c.Clock.Length + by; {
	case !c.Finalized.IsZero():
		return errFinalized
	case !c.Thawed.IsZero():
		return errResultsOut
	case showedOIResults(c, now):
		return errOIResultsOut
	case by == 0 || by.Abs() > maxContestLength || length < time.Second || length > maxContestLength:
		return service.Errorf(service.Invalid, `Say by how much, as in "by": "0:15:00". A contest lasts up to a year.`)
	case by < 0 && length < c.Clock.Elapsed(now):
		return errEndsInThePast
	default:
		c.Clock = c.Clock.WithLength(length, now)
		return nil
	}
}

// showedOIResults reports whether an OI contest has ended with no freeze to keep its results back.
func showedOIResults(c *store.Contest, now time.Time) bool {
	return c.Rules.Kind == contest.OI && c.Clock.Freeze == 0 && c.Clock.Phase(now, contest.MostExtra(c.Roster.Teams)) == contest.Ended
}

// mustBeSettled says what still stands in the way of final results.
func (v visit) mustBeSettled() error {
	s, pending := v.room.service, 0
	err := v.inRoom(func(p *plan, r *room) {
		for i := range r.entries {
			if a := r.attemptLocked(p, &r.entries[i]); a.Pending() && !a.Ignored && p.teams[a.Team] != nil {
				pending++
			}
		}
	})
	if err != nil {
		return err
	}
	if pending > 0 {
		return service.Errorf(service.Conflict, "%d submissions have no verdict yet, or %s. Wait for them, rejudge them or ignore them.", pending, verdict.JE)
	}
	clarifications, err := s.store.Papers.Clarifications.All(v.ID)
	if open := unanswered(clarifications); open > 0 {
		return service.Errorf(service.Conflict, "%d clarifications are unanswered.", open)
	}
	if err != nil {
		return err
	}
	rejudge, err := v.openRejudge()
	if rejudge != nil {
		return service.Errorf(service.Conflict, "Rejudge %d is neither applied nor cancelled.", rejudge.ID)
	}
	return err
}

// HoldProblem stops or resumes the judging of one problem in a contest, for the jury.
// Submissions are still taken, and wait with their times.
func (s *Service) HoldProblem(ctx context.Context, c service.Caller, id uint64, label string, held bool) error {
	v, err := s.enter(c, id, ContestRole.Judges)
	if err != nil {
		return err
	}
	p, err := v.problem(label)
	if err != nil {
		return err
	}
	err = v.record(ctx, "hold", fmt.Sprint(p.Label, " ", held), func(st *store.Store) error {
		_, err := st.Contests.Update(id, func(record *store.Contest) error {
			record.Held = toggled(record.Held, p.ID, held)
			return nil
		})
		return err
	})
	if v.announce(deskTopic); err != nil || held {
		return err
	}
	return s.core.Requeue(ctx, []string{p.ID})
}

// IgnoreSubmission takes a submission out of the standings or puts it back, for the jury.
func (s *Service) IgnoreSubmission(ctx context.Context, c service.Caller, id, submission uint64, ignored bool) error {
	v, err := s.enter(c, id, ContestRole.Judges)
	if err != nil {
		return err
	}
	if _, err := v.submission(submission); err != nil {
		return err
	}
	return v.amend(ctx, "ignore", fmt.Sprint(submission, " ", ignored), func(record *store.Contest) error {
		if !record.Finalized.IsZero() {
			return errFinalized
		}
		record.Ignored = toggled(record.Ignored, submission, ignored)
		return nil
	})
}

// toggled puts an item into a sorted set, or takes it out.
func toggled[T string | uint64](set []T, item T, in bool) []T {
	switch at, found := slices.BinarySearch(set, item); {
	case in && !found:
		return slices.Insert(set, at, item)
	case !in && found:
		return slices.Delete(set, at, at+1)
	}
	return set
}
