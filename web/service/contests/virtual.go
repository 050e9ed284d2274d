package contests

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

const (
	// virtualTick is how often the recorded teams move on in a virtual run's standings.
	virtualTick = 10 * time.Second
	// recordedIDs lie above any submission's.
	recordedIDs = 1 << 40
	maxRecorded = 500_000
)

// virtualTeam is no real team's id, as those have no colon.
func virtualTeam(user uint64) string { return "virtual:" + strconv.FormatUint(user, 10) }

// virtualClock has no start unless the visitor has begun a virtual run.
func (v visit) virtualClock() contest.Clock {
	clock := contest.Clock{Length: v.Clock.Length, Freeze: v.Clock.Freeze}
	if v.caller.User == nil || !v.revealed(v.now) {
		return clock
	}
	runs, _ := v.room.service.store.Papers.VirtualRuns.All(v.ID) // a damaged record shows in the standings
	if at, found := slices.BinarySearchFunc(runs, v.caller.User.ID, func(r store.VirtualRun, user uint64) int { return cmp.Compare(r.User, user) }); found && v.over(runs[at].Start) {
		clock.Start = runs[at].Start
	}
	return clock
}

func (v visit) virtualPhase() contest.Phase { return v.virtualClock().Phase(v.now, 0) }

func (v visit) mayStartVirtual() error {
	if err := v.caller.MustBeSignedIn(); err != nil {
		return err
	}
	if !v.upsolves() {
		return service.Errorf(service.Forbidden, "A virtual run needs a contest whose results are out, and which is open to you for upsolving.")
	}
	var competed bool
	err := v.inRoom(func(_ *plan, r *room) {
		competed = slices.ContainsFunc(r.entries, func(e entry) bool { return e.user == v.caller.User.ID })
	})
	if competed || v.virtualPhase() != contest.Before {
		return service.Errorf(service.Conflict, "You have taken part in this contest already.")
	}
	return err
}

// StartVirtual starts the caller's one replay of a contest that is over, against its recorded teams.
func (s *Service) StartVirtual(ctx context.Context, c service.Caller, id uint64) (Contest, error) {
	v, err := s.enter(c, id, anyRole)
	if err != nil {
		return Contest{}, err
	}
	v.room.desk.Lock()
	defer v.room.desk.Unlock()
	if err := v.mayStartVirtual(); err != nil {
		return Contest{}, err
	}
	run := store.VirtualRun{User: c.User.ID, Start: v.now}
	if err := s.core.Writing(ctx, func() error { return s.store.Papers.VirtualRuns.Put(id, run.User, run) }); err != nil {
		return Contest{}, err
	}
	if err := v.inRoom(func(_ *plan, r *room) { r.runs[run.User] = run.Start }); err != nil {
		return Contest{}, err
	}
	return s.Contest(c, id)
}

// withVirtualBoard ranks the viewer among the teams as they stood at the same contest time.
func (w viewer) withVirtualBoard(use func(*plan, *contest.Board)) error {
	p, attempts, err := w.attempts()
	if err != nil {
		return err
	}
	running := w.virtualPhase() == contest.Running
	if elapsed := w.virtualClock().Elapsed(w.now); running {
		own := virtualTeam(w.caller.User.ID)
		attempts = slices.DeleteFunc(attempts, func(a contest.Attempt) bool { return a.Time > elapsed && a.Team != own })
	}
	setup, user := p.setup(running), w.caller.User
	setup.Teams = append(slices.Clip(setup.Teams), contest.Team{ID: virtualTeam(user.ID), Name: cmp.Or(user.DisplayName, user.Name)})
	use(p, contest.NewBoard(setup, attempts))
	return nil
}

// ImportContestFeed turns a contest into the record of one held elsewhere, for its director: it takes
// the rules, clock, teams and results of an event feed. Problems are matched by label.
func (s *Service) ImportContestFeed(ctx context.Context, c service.Caller, id uint64, r io.Reader) (Contest, error) {
	v, err := s.enter(c, id, ContestRole.Directs)
	if err != nil {
		return Contest{}, err
	}
	tried, err := v.triedProblems()
	if err != nil {
		return Contest{}, err
	}
	if len(tried) > 0 || v.PracticeFor != 0 || slices.ContainsFunc(v.Roster.Members, func(m store.Member) bool { return m.Team != "" }) {
		return Contest{}, service.Errorf(service.Conflict, "A feed can only be imported into a contest that has no teams with accounts.")
	}
	feed, err := contest.ReadFeed(r)
	if err != nil {
		return Contest{}, service.Errorf(service.Invalid, "The feed cannot be read: %v.", err)
	}
	if len(feed.Teams) > maxTeams || len(feed.Problems) > maxContestProblems || len(feed.Attempts) > maxRecorded ||
		feed.Clock.Length <= 0 || feed.Clock.Length > maxContestLength {
		return Contest{}, service.Errorf(service.TooLarge, "A feed may have up to %d teams, %d problems and %d submissions, and a length of up to a year.", maxTeams, maxContestProblems, maxRecorded)
	}
	labels := map[string]string{}
	for i, p := range feed.Problems {
		if !contestID.MatchString(p.Label) || slices.ContainsFunc(feed.Problems[:i], func(other contest.FeedProblem) bool { return strings.EqualFold(other.Label, p.Label) }) {
			return Contest{}, service.Errorf(service.Invalid, "The feed's problem label %.40q comes twice, or is not made of letters and digits.", p.Label)
		}
		labels[p.ID] = p.Label
	}
	short := func(text string) string { return fmt.Sprintf("%.*s", maxContestName, text) }
	for i := range feed.Teams {
		t := &feed.Teams[i]
		t.Name, t.Organization, t.Categories = short(t.Name), short(t.Organization), service.Mapped(t.Categories[:min(len(t.Categories), maxCategories)], short)
	}
	for i := range feed.Attempts {
		a := &feed.Attempts[i]
		a.ID, a.Problem = a.ID+recordedIDs, labels[a.Problem]
	}
	if latest := v.now.Add(-feed.Clock.Length).Round(0); feed.Clock.Start.IsZero() || feed.Clock.Start.After(latest) {
		feed.Clock.Start = latest
	}
	err = v.amendBy(ctx, "import-feed", fmt.Sprintf("%.200s", feed.Name), func(st *store.Store) error {
		return st.RecordContest(id, feed.Attempts, func(record *store.Contest) error { return takeFeed(record, feed, v.now) })
	})
	if err != nil {
		return Contest{}, err
	}
	return s.Contest(c, id)
}

func takeFeed(c *store.Contest, feed *contest.Feed, now time.Time) error {
	columns := service.Mapped(feed.Problems, func(p contest.FeedProblem) store.ContestProblem {
		column := store.ContestProblem{Label: p.Label, Color: p.Color}
		if rgbColor.MatchString(p.RGB) {
			column.RGB = p.RGB
		}
		return column
	})
	for _, own := range c.Problems {
		at := slices.IndexFunc(columns, func(column store.ContestProblem) bool { return column.Label == own.Label })
		if at >= 0 {
			columns[at].ID = own.ID
		} else if own.ID != "" {
			return service.Errorf(service.Invalid, "The feed has no problem labelled %s.", own.Label)
		}
	}
	c.Rules, c.Clock, c.Problems, c.Roster.Teams, c.Thawed = feed.Rules, feed.Clock, columns, feed.Teams, now
	c.Roster.Revision++
	c.Clock.Freeze = min(max(c.Clock.Freeze, 0), c.Clock.Length)
	return nil
}
