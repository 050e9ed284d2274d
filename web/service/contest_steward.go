package service

import (
	"cmp"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"

	"gavel/judge/contest"
	"gavel/judge/problem"
	"gavel/store"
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
func (p *plan) roleOf(c Caller) (ContestRole, *contest.Team) {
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
	caller Caller
	role   ContestRole
	team   *contest.Team
	now    time.Time
}

func (p *plan) visitAt(c Caller, now time.Time) visit {
	role, team := p.roleOf(c)
	return visit{p, c, role, team, now}
}

// enter finds a contest that the caller may know of, and checks the caller's role in it.
func (s *Service) enter(c Caller, id uint64, allowed func(ContestRole) bool) (visit, error) {
	p := s.plan(id)
	if p == nil {
		return visit{}, cmp.Or(c.MustBeSignedIn(), missing("contest", id))
	}
	switch v := p.visitAt(c, time.Now()); {
	case v.role == AsVisitor && !p.Public:
		return v, cmp.Or(c.MustBeSignedIn(), missing("contest", id))
	case !allowed(v.role):
		return v, cmp.Or(c.MustBeSignedIn(), Errorf(Forbidden, "Your role in this contest, %s, does not allow this.", v.role))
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

// contests is the steward of contests.
type contests struct{ *Service }

func (s contests) find(id string) *plan {
	number, _ := strconv.ParseUint(id, 10, 64) // 0 is no contest's
	return s.plan(number)
}

// contestOf returns the contest behind an event, or nil.
func (s *Service) contestOf(event string) *plan {
	if steward, id := s.stewardOf(event); steward == (contests{s}) {
		return contests{s}.find(id)
	}
	return nil
}

// owns reports whether a contest's director manages one of its problems. Only then does the
// contest keep it from outsiders and show its tests to the jury: borrowing a problem gives no power over it.
func (p *plan) owns(id string) bool { return p.room.service.ownedBy(p.Contest, id) }

func (s *Service) ownedBy(c *store.Contest, problem string) bool {
	record, _ := s.store.Problem(problem)
	return c.Owner == 0 || record.Owner == c.Owner
}

// secret reports whether the contest keeps its problems to itself. Under OI rules that
// lasts until the thaw, since a practice submission would tell a team its result.
func (v visit) secret() bool {
	return !v.over(v.now) || v.Rules.Kind == contest.OI && v.frozen(v.now)
}

// mustBeUnconfined keeps whoever is in another event's lockdown from what was left in this contest.
func (v visit) mustBeUnconfined() error {
	if v.role == AsVisitor {
		return nil
	}
	if events := v.room.service.access(v.caller).confinedTo; events != nil && !slices.Contains(events, v.Event()) {
		return Errorf(Forbidden, "This is hidden while your present contest or exam runs.")
	}
	return nil
}

func (s contests) shape(c Caller, now time.Time, a *access) {
	secrets := map[string]bool{}
	for p := range s.plans {
		v := p.visitAt(c, now)
		if !v.secret() || v.role.Judges() {
			continue
		}
		if v.role == AsTeam && p.Lockdown && v.phase() != contest.Before && !p.over(now) {
			a.confine(p.Event(), slices.Collect(maps.Keys(p.labels))...)
		}
		for id := range p.labels {
			if v.role == AsTeam || p.owns(id) {
				secrets[id] = true
				a.withhold(id)
			}
		}
	}
	for p := range s.plans {
		v := p.visitAt(c, now)
		phase, past, upsolves := v.phase(), !v.secret(), v.upsolves()
		if v.role == AsVisitor && !upsolves {
			continue
		}
		for id := range p.labels {
			switch {
			case past && secrets[id]: // a later contest uses it again
			case v.role.Judges() && p.owns(id):
				a.reveal(id)
			case v.role.Judges():
				a.lend(id)
			case upsolves && p.owns(id):
				a.open(id)
			case v.role == AsTeam && phase != contest.Before:
				a.lend(id)
			}
		}
	}
}

func (s contests) sight(c Caller, id string, sub store.Submission, now time.Time) Sight {
	p := s.find(id)
	if p == nil {
		return SeesNothing
	}
	v := p.visitAt(c, now)
	author := p.members[sub.User]
	switch {
	case v.role.Judges():
		return SeesAll
	case sub.User == c.User.ID || v.team != nil && author != nil && author.Team == v.team.ID:
		return v.ownSight()
	}
	return SeesNothing
}

// ownSight is how much a team or a virtual contestant sees of its own submissions.
func (v visit) ownSight() Sight {
	switch {
	case v.Rules.Kind == contest.IOI:
		return SeesTests
	case v.Rules.Kind == contest.ICPC:
		return SeesVerdict
	case v.revealed(v.now) && v.virtualPhase() != contest.Running:
		return SeesTests
	}
	return SeesReceipt
}

func (s contests) oversees(c Caller, id string) bool {
	p := s.find(id)
	return p != nil && p.visitAt(c, time.Time{}).role.Judges()
}

// criticalLead is how long before the start a contest's requests are critical: all teams load its pages then.
const criticalLead = 5 * time.Minute

func (s contests) terms(c Caller, id string, now time.Time) (tenant string, critical bool) {
	p := s.find(id)
	if p == nil || p.visitAt(c, now).role == AsVisitor {
		return "", false
	}
	return p.Event(), p.Clock.Phase(now.Add(criticalLead), 0) != contest.Before && !p.over(now)
}

func (s contests) adapt(id string, original *problem.Problem) *problem.Problem {
	if p := s.find(id); p != nil {
		return p.adapt(original)
	}
	return original
}

func (p *plan) adapt(original *problem.Problem) *problem.Problem {
	adapted := *original
	if p.Rules.Kind == contest.ICPC {
		contest.StopAtFirstFailure(&adapted)
	}
	adapted.LanguageTerms = map[string]problem.LanguageTerms{}
	for _, l := range p.Languages {
		adapted.LanguageTerms[l.ID] = problem.LanguageTerms{Flags: l.Flags, TimeFactor: l.TimeFactor}
	}
	return &adapted
}

// asInContest gives a custom run the flags and time factors of a running contest in which the caller has the problem.
func (s *Service) asInContest(c Caller, id string, content *problem.Problem) *problem.Problem {
	if p := s.runningContest(c, id); p != nil {
		return p.adapt(content)
	}
	return content
}

// runningContest is the one in which the caller is working on a problem, or nil.
func (s *Service) runningContest(c Caller, problem string) *plan {
	for p := range s.plans {
		if v := p.visitAt(c, time.Now()); p.labels[problem] != "" && (v.role == AsTeam && v.phase() == contest.Running || v.virtualPhase() == contest.Running) {
			return p
		}
	}
	return nil
}

func (s contests) stored(id string, sub store.Submission) {
	p := s.find(id)
	if p == nil {
		return
	}
	e, err := s.entryOf(sub)
	if err == nil {
		err = p.note(e)
	}
	if err != nil {
		slog.Error("the standings lack a submission, and will be read afresh", "contest", id, "submission", sub.ID, "error", err)
		_ = p.reload(func() error { return nil }) // a lasting fault shows on the next request
	}
}

// checkSeat refuses an account that a contest has bound to another address.
func (s *Service) checkSeat(user *store.User, address string) error {
	if user == nil || user.Role == store.Admin {
		return nil
	}
	for p := range s.plans {
		if m := p.members[user.ID]; m != nil && m.Address != "" && m.Address != address && !p.over(time.Now()) {
			return Errorf(Forbidden, "This account works only from its own seat, and this computer (%s) is another. Ask the jury.", address)
		}
	}
	return nil
}
