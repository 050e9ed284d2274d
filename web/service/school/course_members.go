package school

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"slices"
	"strings"

	"gavel/store"
	"gavel/web/service"
)

// MemberList is a page of a course's pupils, in the roster's order.
type MemberList struct {
	Members []service.Person `json:"members"`
	Total   int              `json:"total"`
}

// Members lists a course's pupils, for its teachers.
func (s *Service) Members(c service.Caller, id uint64, page service.Page) (MemberList, error) {
	course, err := s.taughtCourse(c, id)
	if err != nil {
		return MemberList{}, err
	}
	return MemberList{service.Mapped(service.Paged(course.Members, page), s.core.Person), len(course.Members)}, nil
}

// Enrolment names accounts to add to a course, and a course whose pupils are all added.
type Enrolment struct {
	Names      []string `json:"names,omitempty"`
	FromCourse uint64   `json:"from_course,omitempty"`
}

// Enrol adds existing students to a course, all or none. A teacher may add only
// those that it already manages, since it can then reset their passwords.
func (s *Service) Enrol(ctx context.Context, c service.Caller, id uint64, e Enrolment) (Course, error) {
	course, err := s.taughtCourse(c, id)
	if err != nil {
		return Course{}, err
	}
	if len(e.Names) > maxMembers {
		return Course{}, service.Errorf(service.Invalid, "A course has up to %d pupils.", maxMembers)
	}
	var pupils []uint64
	if e.FromCourse != 0 {
		from, err := s.taughtCourse(c, e.FromCourse)
		if err != nil {
			return Course{}, err
		}
		pupils = slices.Clone(from.Members)
	}
	for _, name := range e.Names {
		user := s.store.UserNamed(strings.TrimSpace(name))
		if user == nil || user.Role != store.Student || !s.core.ManagesAccount(c, user) {
			return Course{}, service.Errorf(service.Invalid, "%.100q is no pupil of yours. An admin can add any student, and a student can join by the course's code.", name)
		}
		pupils = append(pupils, user.ID)
	}
	return s.changeCourse(ctx, c, course, "course.enrol", service.AsJSON(e), func(course *store.Course) error {
		course.Enrol(pupils...)
		return mustBeCurrent(course)
	})
}

// RemoveMember takes a pupil off a course. The account and its work stay, and enrolling it again brings its marks back.
func (s *Service) RemoveMember(ctx context.Context, c service.Caller, id uint64, name string) error {
	course, err := s.taughtCourse(c, id)
	if err != nil {
		return err
	}
	pupil, err := s.member(course, name)
	if err != nil {
		return err
	}
	_, err = s.changeCourse(ctx, c, course, "course.remove", pupil.Name, func(course *store.Course) error {
		course.Members = slices.DeleteFunc(course.Members, func(member uint64) bool { return member == pupil.ID })
		return mustBeCurrent(course)
	})
	return err
}

func (s *Service) member(course *store.Course, name string) (*store.User, error) {
	user := s.store.UserNamed(name)
	if user == nil || !s.takes(user.ID, course) {
		return nil, service.Missing("pupil", name)
	}
	return user, nil
}

// newJoinCode has 50 bits, in letters and the digits 2 to 7.
func newJoinCode() string {
	code := rand.Text()
	return code[:5] + "-" + code[5:10]
}

// joinCodeSpelling forgives what a pupil makes of a code on a blackboard.
var joinCodeSpelling = strings.NewReplacer("-", "", " ", "", "0", "O", "1", "I", "8", "B")

func (s *Service) courseWithCode(code string) (*store.Course, error) {
	typed := []byte(joinCodeSpelling.Replace(strings.ToUpper(code)))
	for _, course := range s.store.Courses.All() {
		if course.JoinCode != "" && subtle.ConstantTimeCompare(typed, []byte(joinCodeSpelling.Replace(course.JoinCode))) == 1 {
			if len(course.Members) >= maxMembers {
				return nil, service.Errorf(service.Conflict, "The course is full.")
			}
			return course, nil
		}
	}
	return nil, service.Errorf(service.Invalid, "No course has this join code. Ask your teacher.")
}

// RegistrationOpen reports whether any course has a join code.
func (s *Service) RegistrationOpen() bool {
	return slices.ContainsFunc(s.store.Courses.All(), func(course *store.Course) bool { return course.JoinCode != "" })
}

// Join enrols the caller, a student, in the course that has a join code.
func (s *Service) Join(ctx context.Context, c service.Caller, code string) (Course, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return Course{}, err
	}
	if c.User.Role != store.Student {
		return Course{}, service.Errorf(service.Forbidden, "Only a student can join a course.")
	}
	course, err := s.courseWithCode(code)
	if err != nil {
		return Course{}, err
	}
	err = s.core.Writing(ctx, func() (err error) {
		course, err = s.store.Courses.Update(course.ID, func(course *store.Course) error {
			course.Enrol(c.User.ID)
			return nil
		})
		return err
	})
	if err != nil {
		return Course{}, err
	}
	s.core.Announce(courseTopic(course.ID))
	return s.courseView(c, course), nil
}

// Registration is a pupil's request for an account.
type Registration struct {
	Code        string `json:"code"`
	Name        string `json:"name"`
	DisplayName string `json:"display_name"`
	Password    string `json:"password"`
}

// Register creates a student in the course that has the join code, and signs it in.
func (s *Service) Register(ctx context.Context, c service.Caller, r Registration) (service.Session, error) {
	course, err := s.courseWithCode(r.Code)
	if err != nil {
		return service.Session{}, err
	}
	if err := service.CheckOwnPassword(r.Password); err != nil {
		return service.Session{}, err
	}
	n := service.NewUser{Name: strings.TrimSpace(r.Name), DisplayName: r.DisplayName, Password: &r.Password}
	user, err := s.core.AddUser(ctx, s.store, n, 0, course.ID)
	if err != nil {
		return service.Session{}, err
	}
	s.core.Announce(courseTopic(course.ID))
	return s.core.OpenSession(ctx, c, user)
}
