package contests

import (
	"cmp"
	"slices"
	"strconv"
	"sync"
	"time"

	"gavel/judge/contest"
	"gavel/judge/contest/clics"
	"gavel/judge/language"
	"gavel/store"
	"gavel/web/service"
)

// logIdle is how long a contest's log, and so its feed's tokens, outlive their last use.
const logIdle = 30 * time.Minute

// chronicle keeps a room's objects of the Contest API. It is brought up to date by
// whoever reads it, so a contest that nobody reads this way pays nothing.
type chronicle struct {
	mu     sync.Mutex // taken before the room's
	log    *clics.Log
	idle   *time.Timer
	basis  basis
	noted  int // of the room's
	spoken int // questions and answers
	state  clics.State
}

// basis is all whose change makes the log hear the whole contest again.
type basis struct {
	board             *contest.Board // new with each plan and rejudge
	problems          uint64         // the sum of their versions
	languages         int
	started, unsealed bool
}

// objects returns the contest's log, as of now or later.
func (p *plan) objects() (*clics.Log, error) {
	c := &p.room.chronicle
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.idle == nil {
		c.idle = time.AfterFunc(logIdle, c.forget)
	}
	c.idle.Reset(logIdle)
	if err := c.updateLocked(p); err != nil {
		c.log = nil
		return nil, err
	}
	return c.log, nil
}

func (c *chronicle) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.log, c.basis = nil, basis{}
}

func (c *chronicle) updateLocked(p *plan) error {
	s := p.room.service
	clarifications, err := s.store.Papers.Clarifications.All(p.ID)
	if err != nil {
		return err
	}
	spoken := len(clarifications)
	for i := range clarifications {
		spoken += len(clarifications[i].Answers)
	}
	var news clics.News
	var whole, changed bool
	failure := p.inRoom(func(current *plan, r *room) {
		p, news.Contest = current, current.described(time.Now())
		now, state := p.basis(r, news.Now), news.State()
		if whole = c.log == nil || now != c.basis; !whole {
			news.Attempts = r.notedLocked(p, c.noted)
		}
		changed = whole || len(news.Attempts) > 0 || spoken != c.spoken || state != c.state
		if c.log == nil || changed && c.log.Ended() { // nothing may follow the end of a feed
			c.log, whole = clics.NewLog(p.runs), true
		}
		if whole {
			news.Attempts, err = r.everyAttemptLocked(p)
		}
		if changed && p.over(news.Now) {
			news.Awards = r.jury.Awards(p.Medals)
		}
		c.basis, c.noted, c.state = now, len(r.noted), state
	})
	if err = cmp.Or(failure, err); err != nil || !changed {
		return err
	}
	if whole || spoken != c.spoken {
		news.Threads, c.spoken = service.Mapped(clarifications, threadOf), spoken
	}
	if whole {
		if news.Setup, err = p.describedSetup(); err != nil {
			return err
		}
	}
	c.log.Tell(news)
	return nil
}

func (p *plan) basis(r *room, now time.Time) basis {
	b := basis{
		board: r.jury, languages: len(p.offered()),
		started: p.Clock.Phase(now, 0) != contest.Before, unsealed: p.Rules.Kind == contest.OI && p.revealed(now),
	}
	for id := range p.labels {
		record, _ := r.service.store.Problem(id)
		b.problems += record.Version
	}
	return b
}

// notedLocked lists the teams' attempts that have come or been judged, after the first so many changes.
func (r *room) notedLocked(p *plan, from int) (attempts []clics.Attempt) {
	for _, id := range r.noted[from:] {
		at, _ := r.findLocked(id)
		if a := r.describedLocked(p, &r.entries[at]); p.teams[a.Team] != nil {
			attempts = append(attempts, a)
		}
	}
	return attempts
}

func (r *room) everyAttemptLocked(p *plan) ([]clics.Attempt, error) {
	recorded, err := r.service.store.Papers.Recorded.All(p.ID)
	attempts := make([]clics.Attempt, 0, len(r.entries))
	for _, a := range slices.Concat(recorded...) {
		attempts = append(attempts, clics.Attempt{Attempt: a, Recorded: true})
	}
	for i := range r.entries {
		attempts = append(attempts, r.describedLocked(p, &r.entries[i]))
	}
	return attempts, err
}

func (r *room) describedLocked(p *plan, e *entry) clics.Attempt {
	a := clics.Attempt{Attempt: r.attemptLocked(p, e)}
	if o := e.outcome; o != nil {
		a.Judged, a.RunTime = o.Time, time.Duration(o.TimeMS)*time.Millisecond
	}
	return a
}

func (p *plan) described(now time.Time) *clics.Contest {
	return &clics.Contest{
		ID: strconv.FormatUint(p.ID, 10), Name: p.Name, Rules: p.Rules, Clock: p.Clock, Teams: p.roster.Teams,
		Extra: p.extra, Now: now, Thawed: p.Thawed, Finalized: p.Finalized, GroupIDs: p.groupIDs, OrganizationIDs: p.organizationIDs,
	}
}

// idsByName turns an imported file's entries around. Of several with one name, the least id serves.
func idsByName[T any](entries map[string]T, name func(T) string) map[string]string {
	ids := map[string]string{}
	for id, entry := range entries {
		if other := ids[name(entry)]; contestID.MatchString(id) && (other == "" || id < other) {
			ids[name(entry)] = id
		}
	}
	return ids
}

func (p *plan) describedSetup() (*clics.Setup, error) {
	s := p.room.service
	setup := &clics.Setup{
		Languages: service.Mapped(p.offered(), func(l *language.Language) clics.Language { return clics.NewLanguage(l.ID, l.Name, l.Extensions) }),
		Accounts: service.Mapped(p.roster.Members, func(m store.Member) clics.Account {
			return p.visitAt(service.Caller{User: s.store.User(m.User)}, time.Time{}).account()
		}),
	}
	for i, column := range p.Problems {
		described := clics.Problem{ID: column.Label, Label: column.Label, Name: column.Label, Ordinal: i, RGB: column.RGB, Color: column.Color}
		var maxScore float64
		if record, known := s.store.Problem(column.ID); known {
			content, err := s.store.Version(record.ID, record.Version)
			if err != nil {
				return nil, err
			}
			described.Name, described.TimeLimit = record.Title, record.Limits.Time.Round(time.Millisecond).Seconds()
			described.Tests, maxScore = len(slices.Collect(content.Tests.All())), content.MaxScore
		}
		if p.Rules.Kind != contest.ICPC {
			described.MaxScore = &maxScore
		}
		setup.Problems = append(setup.Problems, described)
	}
	return setup, nil
}

func (v visit) account() clics.Account {
	return clics.NewAccount(v.caller.User.ID, v.caller.User.Name, string(v.role), cmp.Or(v.team, &contest.Team{}).ID)
}

func threadOf(c store.Clarification) clics.Thread {
	answers := service.Mapped(c.Answers, func(a store.Answer) clics.Answer { return clics.Answer(a) })
	return clics.Thread{ID: c.ID, Time: c.Time, Team: c.Team, Problem: c.Problem, Question: c.Question, Answers: answers}
}

// runs is the log's RunSource.
func (p *plan) runs(judgement string) ([]clics.Run, error) {
	id, err := strconv.ParseUint(judgement, 10, 64)
	if err != nil || id >= recordedIDs {
		return nil, err
	}
	sub, result, err := p.room.service.store.Submission(id)
	if err != nil || result == nil {
		return nil, err
	}
	return clics.NewRuns(id, result.Tests, sub.Outcome.Time, p.room.current.Load().Clock), nil
}
