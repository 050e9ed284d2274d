package service

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"gavel/store"
)

// grant is a set of what events say about one problem and one caller.
type grant uint8

const (
	withheld grant = 1 << iota
	lent
	opened
	revealed
	onPaper // of an event that confines the caller
)

// Access is the one rule of what a caller may do with problems and see of
// submissions, at one instant. Stewards shape it.
type Access struct {
	service *Service
	caller  Caller
	now     time.Time
	grants  map[string]grant
	// ConfinedTo lists the events that keep the caller from everything else.
	ConfinedTo []string
}

// Access takes a caller who is signed in.
func (s *Core) Access(c Caller) *Access { return s.AccessAt(c, time.Now()) }

// AccessAt is Access at another instant.
func (s *Core) AccessAt(c Caller, now time.Time) *Access {
	a := &Access{service: s.useCases, caller: c, now: now, grants: map[string]grant{}}
	if !c.IsAdmin() {
		s.homework.Shape(c, now, a)
		s.contests.Shape(c, now, a)
	}
	return a
}

func (a *Access) add(g grant, problems []string) {
	for _, id := range problems {
		a.grants[id] |= g
	}
}

// Open treats problems as published.
func (a *Access) Open(problems ...string) { a.add(opened, problems) }

// Withhold treats problems as hidden, even if published or opened.
func (a *Access) Withhold(problems ...string) { a.add(withheld, problems) }

// Lend lets problems be read, even if withheld. It allows no practice submissions.
func (a *Access) Lend(problems ...string) { a.add(lent, problems) }

// Reveal shows all of problems, their tests too.
func (a *Access) Reveal(problems ...string) { a.add(revealed, problems) }

// Confine leaves the caller only these problems, and only the event's submissions.
func (a *Access) Confine(event string, problems ...string) {
	a.ConfinedTo = append(a.ConfinedTo, event)
	a.add(onPaper, problems)
}

// SeesTests reports whether the caller may see all of a problem.
func (a *Access) SeesTests(p *store.Problem) bool {
	return a.caller.Manages(p) || a.grants[p.ID]&revealed != 0
}

// Practises reports whether the caller may submit to a problem outside any event.
func (a *Access) Practises(p *store.Problem) bool {
	g := a.grants[p.ID]
	return a.SeesTests(p) || a.ConfinedTo == nil && g&withheld == 0 && (p.Published || g&opened != 0)
}

// Reads reports whether the caller may read a problem's statement.
func (a *Access) Reads(p *store.Problem) bool {
	g := a.grants[p.ID]
	return a.Practises(p) || g&onPaper != 0 || a.ConfinedTo == nil && g&lent != 0
}

// audience is equal for callers who may read the same problems.
func (a *Access) audience() string {
	who := string(a.caller.User.Role)
	if a.caller.User.Role == store.Teacher {
		who = a.caller.User.Name
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %#v", who, a.ConfinedTo, a.grants)))
}

// Sight is how much of a submission a caller sees. Each includes the one before.
type Sight int

// The sights.
const (
	SeesNothing Sight = iota
	SeesReceipt       // that it arrived, and its code
	SeesVerdict       // the verdict and the compiler's message
	SeesTests         // the score and each test's outcome, with details on samples
	SeesAll           // what may quote hidden tests, and the cause of a JE
)

func (a *Access) sight(sub store.Submission) Sight {
	s, c := a.service, a.caller
	switch steward, id := s.stewardOf(sub.Event); {
	case c.IsAdmin():
		return SeesAll
	case a.ConfinedTo != nil && !slices.Contains(a.ConfinedTo, sub.Event):
		return SeesNothing
	case steward != nil:
		return steward.Sight(c, id, sub, a.now)
	}
	p, _ := s.store.Problem(sub.Problem)
	switch own := sub.User == c.User.ID; {
	case own && a.SeesTests(&p):
		return SeesAll
	case own:
		return SeesTests
	case a.Practises(&p) && s.core.ManagesAccount(c, s.store.User(sub.User)):
		return SeesAll
	}
	return SeesNothing
}

// Manages reports whether the caller may change a problem.
func (c Caller) Manages(p *store.Problem) bool {
	return c.IsAdmin() || c.IsTeacher() && p.Owner == c.User.ID
}

// Owner is the Owner of the problems that the caller creates.
func (c Caller) Owner() uint64 {
	if c.IsAdmin() {
		return 0
	}
	return c.User.ID
}

// ManagedProblem finds a problem of the caller's own, or for an admin any.
func (s *Core) ManagedProblem(c Caller, id string) (store.Problem, error) {
	if err := c.MustBeTeacher(); err != nil {
		return store.Problem{}, err
	}
	p, ok := s.store.Problem(id)
	switch {
	case ok && c.Manages(&p):
		return p, nil
	case ok && s.Access(c).Reads(&p):
		return store.Problem{}, Errorf(Forbidden, "Only its owner or an admin may do this to the problem %q.", id)
	}
	return store.Problem{}, Missing("problem", id)
}

// ManagesAccount reports whether the caller may set an account's password and see its practice:
// an admin, or a teacher who created the student or teaches it.
func (s *Core) ManagesAccount(c Caller, user *store.User) bool {
	if c.IsAdmin() || !c.IsTeacher() || user.Role != store.Student {
		return c.IsAdmin()
	}
	return user.Creator == c.User.ID || slices.ContainsFunc(s.store.CoursesTaken(user.ID), c.Teaches)
}

// Teaches reports whether the caller may manage a course.
func (c Caller) Teaches(course *store.Course) bool {
	return c.IsAdmin() || c.IsTeacher() && slices.Contains(course.Teachers, c.User.ID)
}
