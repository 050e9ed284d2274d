package contests

import (
	"cmp"
	"fmt"
	"time"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

// plan is one state of a contest's record, with its roster indexed. It never changes.
type plan struct {
	*store.Contest
	room *room
	// main holds the roster: the contest itself, unless it is a practice round.
	main    *store.Contest
	roster  store.Roster
	members map[uint64]*store.Member
	teams   map[string]*contest.Team
	labels  map[string]string // by problem id
	// groupIDs and organizationIDs are those of the imported files, by name.
	groupIDs, organizationIDs map[string]string
	// extra is how long after the end its last team ends.
	extra time.Duration
}

// plan returns a contest's present state from memory, or nil.
func (s *Service) plan(id uint64) *plan {
	record := s.store.Contests.Get(id)
	if record == nil {
		return nil
	}
	main := cmp.Or(s.store.Contests.Get(record.PracticeFor), record)
	found, known := s.rooms.Load(id)
	if !known {
		found, _ = s.rooms.LoadOrStore(id, &room{service: s})
	}
	r := found.(*room)
	if p := r.current.Load(); p != nil && p.Contest == record && p.main == main {
		return p
	}
	p := &plan{
		Contest: record, room: r, main: main, roster: main.Roster,
		members: map[uint64]*store.Member{}, teams: map[string]*contest.Team{}, labels: map[string]string{},
	}
	if main != record { // the jury's rulings on teams are for the contest itself
		p.roster.Teams = service.Mapped(p.roster.Teams, func(t contest.Team) contest.Team {
			t.Extra, t.Adjustment, t.Disqualified = 0, 0, false
			return t
		})
	}
	p.extra = contest.MostExtra(p.roster.Teams)
	p.groupIDs = idsByName(p.roster.Groups, func(g store.Group) string { return g.Name })
	p.organizationIDs = idsByName(p.roster.Organizations, func(name string) string { return name })
	for i, m := range main.Roster.Members {
		p.members[m.User] = &main.Roster.Members[i]
	}
	for i, t := range p.roster.Teams {
		p.teams[t.ID] = &p.roster.Teams[i]
	}
	for _, problem := range record.Problems {
		p.labels[problem.ID] = problem.Label
	}
	r.current.Store(p)
	return p
}

// plans yields every contest, oldest first.
func (s *Service) plans(yield func(*plan) bool) {
	for _, record := range s.store.Contests.All() {
		if p := s.plan(record.ID); p != nil && !yield(p) {
			return
		}
	}
}

// over reports whether the contest has ended for every team.
func (p *plan) over(now time.Time) bool { return p.Clock.Phase(now, p.extra) == contest.Ended }

// frozen reports whether the freeze hides verdicts at present.
func (p *plan) frozen(now time.Time) bool { return p.Thawed.IsZero() && p.Clock.FrozenAt(now) }

// revealed reports whether the final results are out.
func (p *plan) revealed(now time.Time) bool { return p.over(now) && !p.frozen(now) }

func (p *plan) setup(frozen bool) contest.Setup {
	setup := contest.Setup{Rules: p.Rules, Length: p.Clock.Length, Teams: p.roster.Teams}
	if frozen {
		setup.Freeze = p.Clock.Freeze
	}
	for _, problem := range p.Problems {
		setup.Problems = append(setup.Problems, problem.Label)
	}
	return setup
}

// The topics of a contest. Each board has its own, so that not even the moment of a frozen verdict shows.
const (
	newsTopic    = "news"
	deskTopic    = "desk"
	juryBoard    = "jury"
	publicBoard  = "public"
	virtualBoard = "virtual"
	// feedTopic changes with anything. Event feeds tell no reader that it did.
	feedTopic = "feed"
)

func (p *plan) topic(name string) string { return fmt.Sprint("contest:", p.ID, ":", name) }

func (p *plan) announce(topics ...string) {
	for _, name := range append(topics, feedTopic) {
		p.room.service.core.Announce(p.topic(name))
	}
}
