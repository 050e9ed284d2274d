package contests

import (
	"cmp"
	"slices"
	"time"

	"gavel/judge/contest"
	"gavel/web/service"
)

// ContestRole is what a caller is in one contest.
type ContestRole string

// The roles. A director is an admin, or the teacher who created the contest.
const (
	AsVisitor  ContestRole = "visitor"
	AsTeam     ContestRole = "team"
	AsRunner   ContestRole = "balloon"
	AsFeed     ContestRole = "feed"
	AsJury     ContestRole = "jury"
	AsDirector ContestRole = "director"
)

// Judges reports whether the role has the jury's powers.
func (r ContestRole) Judges() bool { return r == AsJury || r == AsDirector }

// SeesThrough reports whether the role sees the verdicts that a freeze hides.
func (r ContestRole) SeesThrough() bool { return r.Judges() || r == AsFeed }

// Delivers reports whether the role works the balloon and print queues.
func (r ContestRole) Delivers() bool { return r.Judges() || r == AsRunner }

// Directs reports whether the role may change the settings and the roster.
func (r ContestRole) Directs() bool { return r == AsDirector }

func anyRole(ContestRole) bool { return true }

// roleOf also returns the caller's team, if it has one.
func (p *plan) roleOf(c service.Caller) (ContestRole, *contest.Team) {
	if c.User == nil {
		return AsVisitor, nil
	}
	switch m := p.members[c.User.ID]; {
	case c.IsAdmin() || c.IsTeacher() && p.Owner == c.User.ID:
		return AsDirector, nil
	case m == nil:
		return AsVisitor, nil
	default:
		return ContestRole(m.Role), p.teams[m.Team]
	}
}

// visit is a caller in a contest, at one instant.
type visit struct {
	*plan
	caller service.Caller
	role   ContestRole
	team   *contest.Team
	now    time.Time
}

func (p *plan) visitAt(c service.Caller, now time.Time) visit {
	role, team := p.roleOf(c)
	return visit{p, c, role, team, now}
}

// enter finds a contest that the caller may know of, and checks the caller's role in it.
func (s *Service) enter(c service.Caller, id uint64, allowed func(ContestRole) bool) (visit, error) {
	p := s.plan(id)
	if p == nil {
		return visit{}, cmp.Or(c.MustBeSignedIn(), service.Missing("contest", id))
	}
	switch v := p.visitAt(c, time.Now()); {
	case v.role == AsVisitor && !p.Public:
		return v, cmp.Or(c.MustBeSignedIn(), service.Missing("contest", id))
	case !allowed(v.role):
		return v, cmp.Or(c.MustBeSignedIn(), service.Errorf(service.Forbidden, "Your role in this contest, %s, does not allow this.", v.role))
	default:
		return v, nil
	}
}

// phase is where the contest stands for the visitor's team, or else for the last team to end.
func (v visit) phase() contest.Phase { return v.Clock.Phase(v.now, v.extraTime()) }

func (v visit) extraTime() time.Duration {
	if v.team != nil {
		return v.team.Extra
	}
	return v.extra
}

// upsolves reports whether the problems are open to the visitor for practice.
func (v visit) upsolves() bool {
	return !v.NoUpsolving && v.revealed(v.now) && (v.role == AsTeam || v.role == AsVisitor && v.Public)
}

// owns reports whether a contest's director manages one of its problems. Only then does the
// contest keep it from outsiders and show its tests to the jury: borrowing a problem gives no power over it.
func (p *plan) owns(id string) bool { return p.room.service.core.OwnedBy(p.Contest, id) }

// secret reports whether the contest keeps its problems to itself. Under OI rules that
// lasts until the thaw, since a practice submission would tell a team its result.
func (p *plan) secret(now time.Time) bool {
	return !p.over(now) || p.Rules.Kind == contest.OI && p.frozen(now)
}

// mustBeUnconfined keeps whoever is in another event's lockdown from what was left in this contest.
func (v visit) mustBeUnconfined() error {
	if v.role == AsVisitor {
		return nil
	}
	if events := v.room.service.core.Access(v.caller).ConfinedTo; events != nil && !slices.Contains(events, v.Event()) {
		return service.Errorf(service.Forbidden, "This is hidden while your present contest or exam runs.")
	}
	return nil
}

// ownSight is how much a team or a virtual contestant sees of its own submissions.
func (v visit) ownSight() service.Sight {
	switch {
	case v.Rules.Kind == contest.IOI:
		return service.SeesTests
	case v.Rules.Kind == contest.ICPC:
		return service.SeesVerdict
	case v.revealed(v.now) && v.virtualPhase() != contest.Running:
		return service.SeesTests
	}
	return service.SeesReceipt
}
