package contests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

// Contest is a contest as its caller may see it.
type Contest struct {
	ID     uint64           `json:"id"`
	Name   string           `json:"name"`
	Rules  contest.Kind     `json:"rules"`
	Clock  ContestClock     `json:"clock"`
	Role   ContestRole      `json:"role"`
	Team   *ContestTeamName `json:"team,omitempty"`
	Public bool             `json:"public"`
	// PenaltyMinutes is what a rejection costs under ICPC rules.
	PenaltyMinutes int  `json:"penalty_minutes,omitempty"`
	Lockdown       bool `json:"lockdown"`
	// PracticeFor is the contest that this is a practice round of.
	PracticeFor uint64 `json:"practice_for,omitempty"`
	// Revealed means that the final results are out.
	Revealed  bool `json:"revealed"`
	Finalized bool `json:"finalized"`
	// Upsolving means that the caller may submit the problems as practice.
	Upsolving bool `json:"upsolving"`
	// CanStartVirtual means that StartVirtual would succeed. Lists leave it out.
	CanStartVirtual bool `json:"can_start_virtual"`
}

// ContestTeamName names a team.
type ContestTeamName struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	Seat         string `json:"seat,omitempty"`
	Disqualified bool   `json:"disqualified,omitempty"`
}

func (p *plan) teamName(id string) ContestTeamName {
	t := cmp.Or(p.teams[id], &contest.Team{Name: id})
	return ContestTeamName{id, t.Name, p.roster.Seats[id], t.Disqualified}
}

// ContestClock is the clock of the caller's team, with its extra time, or of the caller's virtual run while that lasts.
type ContestClock struct {
	Phase contest.Phase `json:"phase"`
	// Now is the server's time. Start and End are zero while unknown, as End is in a pause.
	Now   time.Time `json:"now"`
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`
	// Length includes Extra. RemainingMS is until the end, or before the start until that.
	Length      contest.RelTime `json:"length"`
	Extra       contest.RelTime `json:"extra,omitempty"`
	Freeze      contest.RelTime `json:"freeze,omitempty"`
	RemainingMS int64           `json:"remaining_ms"`
	Frozen      bool            `json:"frozen"`
	Virtual     bool            `json:"virtual,omitempty"`
}

func (v visit) clock() ContestClock {
	clock, extra, frozen := v.Clock, v.extraTime(), v.frozen(v.now)
	virtual := v.virtualPhase() == contest.Running
	if virtual {
		clock, extra = v.virtualClock(), 0
		frozen = clock.FrozenAt(v.now)
	}
	view := ContestClock{
		Phase: clock.Phase(v.now, extra), Now: v.now, Start: clock.Start, End: clock.Instant(clock.Length + extra), Frozen: frozen, Virtual: virtual,
		Length: contest.RelTime(clock.Length + extra), Extra: contest.RelTime(extra), Freeze: contest.RelTime(clock.Freeze),
	}
	if elapsed := clock.Elapsed(v.now); elapsed < 0 {
		view.RemainingMS = (-elapsed).Milliseconds()
	} else {
		view.RemainingMS = max(0, clock.Length+extra-elapsed).Milliseconds()
	}
	return view
}

func (v visit) view() Contest {
	view := Contest{
		ID: v.ID, Name: v.Name, Rules: v.Rules.Kind, Clock: v.clock(), Role: v.role, Public: v.Public,
		PenaltyMinutes: int(v.Rules.Penalty / time.Minute), Lockdown: v.Lockdown, PracticeFor: v.PracticeFor,
		Revealed: v.revealed(v.now), Finalized: !v.Finalized.IsZero(), Upsolving: v.caller.User != nil && v.upsolves(),
	}
	if v.team != nil {
		view.Team = new(v.teamName(v.team.ID))
	}
	return view
}

// ContestList is a page of contests, newest first.
type ContestList struct {
	Contests []Contest `json:"contests"`
	Total    int       `json:"total"`
}

// Contests lists the public contests, and those in which the caller has a role.
func (s *Service) Contests(c service.Caller, page service.Page) ContestList {
	visits := s.visits(c)
	slices.Reverse(visits)
	return ContestList{service.Mapped(service.Paged(visits, page), visit.view), len(visits)}
}

// Contest returns a contest that is public, or in which the caller has a role.
func (s *Service) Contest(c service.Caller, id uint64) (Contest, error) {
	v, err := s.enter(c, id, anyRole)
	if err != nil {
		return Contest{}, err
	}
	view := v.view()
	view.CanStartVirtual = view.Upsolving && v.mayStartVirtual() == nil
	return view, nil
}

// CreateContest adds a contest, for a teacher or an admin. Its problems are out of reach from then on.
func (s *Service) CreateContest(ctx context.Context, c service.Caller, settings ContestSettings) (Contest, error) {
	if err := c.MustBeTeacher(); err != nil {
		return Contest{}, err
	}
	record := &store.Contest{Owner: c.Owner(), PracticeFor: settings.PracticeFor}
	if settings.PracticeFor != 0 {
		main, err := s.enter(c, settings.PracticeFor, ContestRole.Directs)
		if err != nil {
			return Contest{}, err
		}
		record.Owner, record.PracticeFor = main.Owner, main.main.ID
		if settings.Languages == nil {
			settings.Languages = main.Languages
		}
	}
	if err := s.checkSettings(c, &settings, record); err != nil {
		return Contest{}, err
	}
	settings.applyTo(record, time.Now())
	if err := s.core.Change(ctx, c, "contest.create", record.Name, "", func(st *store.Store) error { return st.Contests.Add(record) }); err != nil {
		return Contest{}, err
	}
	s.gate.ForgetViews()
	return s.Contest(c, record.ID)
}

// ContestSettings returns what UpdateContest takes, for the jury.
func (s *Service) ContestSettings(c service.Caller, id uint64) (ContestSettings, error) {
	v, err := s.enter(c, id, ContestRole.Judges)
	if err != nil {
		return ContestSettings{}, err
	}
	return settingsOf(v.Contest), nil
}

// UpdateContest replaces a contest's settings, for its director.
func (s *Service) UpdateContest(ctx context.Context, c service.Caller, id uint64, settings ContestSettings) (Contest, error) {
	v, err := s.enter(c, id, ContestRole.Directs)
	if err != nil {
		return Contest{}, err
	}
	if err := s.checkSettings(c, &settings, v.Contest); err != nil {
		return Contest{}, err
	}
	tried, err := v.triedProblems()
	if err != nil {
		return Contest{}, err
	}
	// A form keeps whole minutes, and a contest may have been started by the button.
	if start := v.Clock.Start; settings.Start.Equal(start.Truncate(time.Minute)) || settings.Start.Equal(start.Truncate(time.Second)) {
		settings.Start = start
	}
	if len(tried) > 0 && !settings.Start.Equal(v.Clock.Start) {
		return Contest{}, service.Errorf(service.Conflict, "Teams have submitted, so the start cannot move. Pause or extend the contest instead.")
	}
	for problem := range tried {
		if !slices.ContainsFunc(settings.Problems, func(p store.ContestProblem) bool { return p.ID == problem }) {
			return Contest{}, service.Errorf(service.Conflict, "Teams have submitted to the problem %q, so it must stay.", problem)
		}
	}
	err = v.amend(ctx, "settings", "", func(record *store.Contest) error {
		before := *record
		settings.applyTo(record, v.now)
		if length := record.Clock.Length; record.Clock.Start.Equal(before.Clock.Start) && length != before.Clock.Length {
			if !before.Thawed.IsZero() {
				return errResultsOut
			}
			if len(tried) > 0 && length < min(before.Clock.Length, before.Clock.Elapsed(v.now)) {
				return errEndsInThePast
			}
		}
		if was, is := before.Clock, record.Clock; showedOIResults(&before, v.now) && is.Start.Equal(was.Start) && (is.Length != was.Length || is.Freeze != was.Freeze) {
			return errOIResultsOut
		}
		if !before.Finalized.IsZero() && (record.Rules != before.Rules || !slices.Equal(record.Problems, before.Problems) || record.Clock.Length != before.Clock.Length) {
			return errFinalized
		}
		return nil
	})
	if err != nil {
		return Contest{}, err
	}
	return s.Contest(c, id)
}

// triedProblems has the ids of the problems that teams have submitted to.
func (p *plan) triedProblems() (map[string]bool, error) {
	tried := map[string]bool{}
	return tried, p.inRoom(func(p *plan, r *room) {
		for _, e := range r.entries {
			if m := p.members[e.user]; m != nil && m.Team != "" {
				tried[e.problem] = true
			}
		}
	})
}

// DeleteContest removes a contest that has no submissions and no practice round, for its director.
func (s *Service) DeleteContest(ctx context.Context, c service.Caller, id uint64) error {
	v, err := s.enter(c, id, ContestRole.Directs)
	if err != nil {
		return err
	}
	tried, err := v.triedProblems()
	if err != nil {
		return err
	}
	if len(tried) > 0 || slices.ContainsFunc(s.store.Contests.All(), func(other *store.Contest) bool { return other.PracticeFor == id }) {
		return service.Errorf(service.Conflict, "A contest with teams' submissions or a practice round cannot be deleted.")
	}
	defer s.gate.ForgetViews()
	defer s.rooms.Delete(id)
	return errors.Join(s.core.Change(ctx, c, "contest.delete", v.Name, "", func(st *store.Store) error { return st.Contests.Remove(id) }), s.core.Requeue(ctx, v.Held))
}

var (
	errFinalized     = service.Errorf(service.Conflict, "The contest is finalized, so its results cannot change. Reopen it first.")
	errEndsInThePast = service.Errorf(service.Conflict, "That would move the end into the past, and void submissions that were in time.")
	errResultsOut    = service.Errorf(service.Conflict, "The standings have been thawed, so the contest's clock cannot change.")
	errOIResultsOut  = service.Errorf(service.Conflict, "The teams have been shown their results, so the contest's clock cannot change.")
)

// amend stores a change to the contest's record, and tells everyone who watches it or its practice rounds.
func (v visit) amend(ctx context.Context, action, detail string, change func(*store.Contest) error) error {
	return v.amendBy(ctx, action, detail, func(st *store.Store) error {
		_, err := st.Contests.Update(v.ID, change)
		return service.OrMissing(err, "contest", v.ID)
	})
}

func (v visit) amendBy(ctx context.Context, action, detail string, write func(*store.Store) error) error {
	s := v.room.service
	if err := v.record(ctx, action, detail, write); err != nil {
		return err
	}
	s.gate.ForgetViews()
	for p := range s.plans {
		if p.ID == v.ID || p.PracticeFor == v.ID {
			p.announce(newsTopic, deskTopic, juryBoard, publicBoard, virtualBoard)
		}
	}
	return nil
}

// record makes a change, and enters it in the audit log.
func (v visit) record(ctx context.Context, action, detail string, write func(*store.Store) error) error {
	return v.room.service.core.Change(ctx, v.caller, "contest."+action, fmt.Sprintf("%d %s", v.ID, v.Name), detail, write)
}
