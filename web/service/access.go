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

// access is the one rule of what a caller may do with problems and see of
// submissions, at one instant. Stewards shape it.
type access struct {
	service *Service
	caller  Caller
	now     time.Time
	grants  map[string]grant
	// confinedTo lists the events that keep the caller from everything else.
	confinedTo []string
}

// access takes a caller who is signed in.
func (s *Service) access(c Caller) *access { return s.accessAt(c, time.Now()) }

func (s *Service) accessAt(c Caller, now time.Time) *access {
	a := &access{service: s, caller: c, now: now, grants: map[string]grant{}}
	if !c.IsAdmin() {
		for _, steward := range s.stewards {
			steward.shape(c, a.now, a)
		}
	}
	return a
}

func (a *access) add(g grant, problems []string) {
	for _, id := range problems {
		a.grants[id] |= g
	}
}

// open treats problems as published.
func (a *access) open(problems ...string) { a.add(opened, problems) }

// withhold treats problems as hidden, even if published or opened.
func (a *access) withhold(problems ...string) { a.add(withheld, problems) }

// lend lets problems be read, even if withheld. It allows no practice submissions.
func (a *access) lend(problems ...string) { a.add(lent, problems) }

// reveal shows all of problems, their tests too.
func (a *access) reveal(problems ...string) { a.add(revealed, problems) }

// confine leaves the caller only these problems, and only the event's submissions.
func (a *access) confine(event string, problems ...string) {
	a.confinedTo = append(a.confinedTo, event)
	a.add(onPaper, problems)
}

func (a *access) seesTests(p *store.Problem) bool {
	return a.caller.manages(p) || a.grants[p.ID]&revealed != 0
}

func (a *access) practises(p *store.Problem) bool {
	g := a.grants[p.ID]
	return a.seesTests(p) || a.confinedTo == nil && g&withheld == 0 && (p.Published || g&opened != 0)
}

func (a *access) reads(p *store.Problem) bool {
	g := a.grants[p.ID]
	return a.practises(p) || g&onPaper != 0 || a.confinedTo == nil && g&lent != 0
}

// audience is equal for callers who may read the same problems.
func (a *access) audience() string {
	who := string(a.caller.User.Role)
	if a.caller.User.Role == store.Teacher {
		who = a.caller.User.Name
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %#v", who, a.confinedTo, a.grants)))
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

func (a *access) sight(sub store.Submission) Sight {
	s, c := a.service, a.caller
	switch steward, id := s.stewardOf(sub.Event); {
	case c.IsAdmin():
		return SeesAll
	case a.confinedTo != nil && !slices.Contains(a.confinedTo, sub.Event):
		return SeesNothing
	case steward != nil:
		return steward.sight(c, id, sub, a.now)
	}
	p, _ := s.store.Problem(sub.Problem)
	switch own := sub.User == c.User.ID; {
	case own && a.seesTests(&p):
		return SeesAll
	case own:
		return SeesTests
	case a.practises(&p) && s.managesAccount(c, s.store.User(sub.User)):
		return SeesAll
	}
	return SeesNothing
}

// manages reports whether the caller may change a problem.
func (c Caller) manages(p *store.Problem) bool {
	return c.IsAdmin() || c.IsTeacher() && p.Owner == c.User.ID
}

// owner is the Owner of the problems that the caller creates.
func (c Caller) owner() uint64 {
	if c.IsAdmin() {
		return 0
	}
	return c.User.ID
}

// managedProblem finds a problem of the caller's own, or for an admin any.
func (s *Service) managedProblem(c Caller, id string) (store.Problem, error) {
	if err := c.mustBeTeacher(); err != nil {
		return store.Problem{}, err
	}
	p, ok := s.store.Problem(id)
	switch {
	case ok && c.manages(&p):
		return p, nil
	case ok && s.access(c).reads(&p):
		return store.Problem{}, Errorf(Forbidden, "Only its owner or an admin may do this to the problem %q.", id)
	}
	return store.Problem{}, missing("problem", id)
}

// managesAccount reports whether the caller may set an account's password and see its practice:
// an admin, or a teacher who created the student or teaches it.
func (s *Service) managesAccount(c Caller, user *store.User) bool {
	if c.IsAdmin() || !c.IsTeacher() || user.Role != store.Student {
		return c.IsAdmin()
	}
	return user.Creator == c.User.ID || slices.ContainsFunc(s.store.CoursesTaken(user.ID), c.teaches)
}

func (c Caller) teaches(course *store.Course) bool {
	return c.IsAdmin() || c.IsTeacher() && slices.Contains(course.Teachers, c.User.ID)
}

func (s *Service) takes(user uint64, course *store.Course) bool {
	return slices.ContainsFunc(s.store.CoursesTaken(user), func(taken *store.Course) bool { return taken.ID == course.ID })
}

// visibleCourse finds a course that the caller teaches or takes.
func (s *Service) visibleCourse(c Caller, id uint64) (*store.Course, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return nil, err
	}
	course := s.store.Courses.Get(id)
	if course == nil || !c.teaches(course) && !s.takes(c.User.ID, course) {
		return nil, missing("course", id)
	}
	return course, nil
}

// taughtCourse finds a course that the caller teaches, or for an admin any.
func (s *Service) taughtCourse(c Caller, id uint64) (*store.Course, error) {
	course, err := s.visibleCourse(c, id)
	if err == nil && !c.teaches(course) {
		return nil, errNotItsTeacher
	}
	return course, err
}

var errNotItsTeacher = &Error{Forbidden, "Only the course's teachers may do this."}

// visibleAssignment finds an assignment of a course that the caller teaches or takes.
func (s *Service) visibleAssignment(c Caller, id uint64) (*store.Assignment, *store.Course, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return nil, nil, err
	}
	if a := s.store.Assignments.Get(id); a != nil {
		if course, err := s.visibleCourse(c, a.Course); err == nil {
			return a, course, nil
		}
	}
	return nil, nil, missing("assignment", id)
}

// taughtAssignment finds an assignment of a course that the caller teaches, or for an admin any.
func (s *Service) taughtAssignment(c Caller, id uint64) (*store.Assignment, *store.Course, error) {
	a, course, err := s.visibleAssignment(c, id)
	if err == nil && !c.teaches(course) {
		return nil, nil, errNotItsTeacher
	}
	return a, course, err
}
