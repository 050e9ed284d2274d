package contests

import (
	"slices"
	"time"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

// mustTellNoMore refuses a problem on which the visitor is competing in a contest that tells teams less than this one.
func (v visit) mustTellNoMore(problem string) error {
	for p := range v.room.service.plans {
		other := p.visitAt(v.caller, v.now)
		competes := other.role == AsTeam && p.labels[problem] != "" && other.phase() != contest.Before && !p.over(v.now)
		if competes && (v.role.Judges() || other.ownSight() < v.ownSight()) {
			return service.Errorf(service.Forbidden, "This problem is in the contest %q too. Submit it there until that ends.", p.Name)
		}
	}
	return nil
}

// MustGainNoPlace refuses a password that would let the caller into someone else's contest before its results are out.
func (s steward) MustGainNoPlace(c service.Caller, user *store.User) error {
	for p := range s.plans {
		if v := p.visitAt(c, time.Now()); p.members[user.ID] != nil && !v.role.Directs() && !p.revealed(v.now) {
			return service.Errorf(service.Forbidden, "%s is in someone else's unfinished contest. Ask an admin for the new password.", user.Name)
		}
	}
	return nil
}

// CheckSeat refuses an account that a contest has bound to another address.
func (s steward) CheckSeat(user *store.User, address string) error {
	if user == nil || user.Role == store.Admin || !s.store.HasSeat(user.ID) {
		return nil
	}
	for p := range s.plans {
		if m := p.members[user.ID]; m != nil && m.Address != "" && m.Address != address && !p.over(time.Now()) {
			return service.Errorf(service.Forbidden, "This account works only from its own seat, and this computer (%s) is another. Ask the jury.", address)
		}
	}
	return nil
}

// Holds reports whether a submission must wait for its problem's repair.
func (s steward) Holds(sub store.Submission) bool {
	p := s.plan(service.EventID(sub.Event, store.ContestKind))
	if p == nil || !slices.Contains(p.Held, sub.Problem) {
		return false
	}
	m := p.members[sub.User]
	return m != nil && m.Team != "" // the jury may try the repair
}

// MustNotBeUnderWay refuses a plain rejudge of a problem whose contest has no final results yet.
func (s steward) MustNotBeUnderWay(problemID string) error {
	for p := range s.plans {
		if now := time.Now(); p.labels[problemID] != "" && p.Clock.Phase(now, 0) != contest.Before && !p.revealed(now) {
			return service.Errorf(service.Conflict, "This problem is in a contest that is under way. Rejudge it there, with a preview.")
		}
	}
	return nil
}

// Conceal deletes from a user's tried problems those whose results the caller may not know yet.
func (s steward) Conceal(c service.Caller, user uint64, tried map[string]bool) {
	now := time.Now()
	for p := range s.plans {
		if m := p.members[user]; m == nil || m.Team == "" || p.revealed(now) || p.Clock.Phase(now, 0) == contest.Before {
			continue
		}
		if v := p.visitAt(c, now); v.role.SeesThrough() || c.User.ID == user && v.ownSight() >= service.SeesVerdict {
			continue
		}
		for id := range p.labels {
			delete(tried, id)
		}
	}
}

// KeepsSecret reports whether an event is a contest that still keeps its problems to itself.
func (s steward) KeepsSecret(event string, now time.Time) bool {
	p := s.plan(service.EventID(event, store.ContestKind))
	return p != nil && p.secret(now)
}
