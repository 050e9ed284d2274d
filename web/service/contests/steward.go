package contests

import (
	"log/slog"
	"maps"
	"slices"
	"time"

	"gavel/judge/contest"
	"gavel/judge/problem"
	"gavel/store"
	"gavel/web/service"
)

// steward tells the core the contests' rules; see service.ContestSteward.
type steward struct{ *Service }

func (s steward) Events(user uint64, _ time.Time) (events []string) {
	for p := range s.plans {
		if p.members[user] != nil {
			events = append(events, p.Event())
		}
	}
	return events
}

func (s steward) Shape(c service.Caller, now time.Time, a *service.Access) {
	secrets := map[string]bool{}
	for p := range s.plans {
		v := p.visitAt(c, now)
		if !p.secret(now) || v.role.Judges() {
			continue
		}
		if v.role == AsTeam && p.Lockdown && v.phase() != contest.Before && !p.over(now) {
			a.Confine(p.Event(), slices.Collect(maps.Keys(p.labels))...)
		}
		for id := range p.labels {
			if v.role == AsTeam || p.owns(id) {
				secrets[id] = true
				a.Withhold(id)
			}
		}
	}
	for p := range s.plans {
		v := p.visitAt(c, now)
		phase, past, upsolves := v.phase(), !p.secret(now), v.upsolves()
		if v.role == AsVisitor && !upsolves {
			continue
		}
		for id := range p.labels {
			switch {
			case past && secrets[id]: // a later contest uses it again
			case v.role.Judges() && p.owns(id):
				a.Reveal(id)
			case v.role.Judges():
				a.Lend(id)
			case upsolves && p.owns(id):
				a.Open(id)
			case v.role == AsTeam && phase != contest.Before:
				a.Lend(id)
			}
		}
	}
}

func (s steward) Sight(c service.Caller, id uint64, sub store.Submission, now time.Time) service.Sight {
	p := s.plan(id)
	if p == nil {
		return service.SeesNothing
	}
	v := p.visitAt(c, now)
	author := p.members[sub.User]
	switch {
	case v.role.Judges():
		return service.SeesAll
	case sub.User == c.User.ID || v.team != nil && author != nil && author.Team == v.team.ID:
		return v.ownSight()
	}
	return service.SeesNothing
}

func (s steward) Oversees(c service.Caller, id uint64) bool {
	p := s.plan(id)
	return p != nil && p.visitAt(c, time.Time{}).role.Judges()
}

// criticalLead is how long before the start a contest's requests are critical: all teams load its pages then.
const criticalLead = 5 * time.Minute

func (s steward) Terms(c service.Caller, id uint64, now time.Time) (tenant string, critical bool) {
	p := s.plan(id)
	if p == nil || p.visitAt(c, now).role == AsVisitor {
		return "", false
	}
	return p.Event(), p.Clock.Phase(now.Add(criticalLead), 0) != contest.Before && !p.over(now)
}

func (s steward) Adapt(id uint64, original *problem.Problem) *problem.Problem {
	if p := s.plan(id); p != nil {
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

// AtWork returns the contest in which the caller is working on a problem, or nil.
func (s steward) AtWork(c service.Caller, problem string) *store.Contest {
	for p := range s.plans {
		if v := p.visitAt(c, time.Now()); p.labels[problem] != "" && (v.role == AsTeam && v.phase() == contest.Running || v.virtualPhase() == contest.Running) {
			return p.Contest
		}
	}
	return nil
}

func (s steward) Stored(id uint64, sub store.Submission) {
	p := s.plan(id)
	if p == nil {
		return
	}
	e, err := s.entryOf(sub)
	if err == nil {
		err = p.note(e)
	}
	if err != nil {
		slog.Error("the standings lack a submission, and will be read afresh", "contest", id, "submission", sub.ID, "error", err)
		_ = p.reload(nil, func() error { return nil }) // a lasting fault shows on the next request
	}
}
