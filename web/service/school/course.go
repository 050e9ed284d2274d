package school

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a small server may have no zone files

	"gavel/store"
	"gavel/web/service"
)

const (
	maxTitleLength = 200
	maxTeachers    = 50
	// maxMembers bounds a course, and so its gradebook.
	maxMembers = 5000
	// maxCourses bounds the courses of one teacher.
	maxCourses = 1000
)

// Course is a course as its caller may see it.
type Course struct {
	ID       uint64           `json:"id"`
	Name     string           `json:"name"`
	Term     string           `json:"term,omitempty"`
	Zone     string           `json:"zone,omitempty"`
	Teachers []service.Person `json:"teachers"`
	Members  int              `json:"members"`
	Archived bool             `json:"archived"`
	// Teaches means that the caller may manage it. Only then is JoinCode shown, if joining is on.
	Teaches  bool   `json:"teaches"`
	JoinCode string `json:"join_code,omitempty"`
}

// Location is the time zone in which the course's dates are typed and shown.
func (c Course) Location() *time.Location { return location(c.Zone) }

var locations sync.Map // zone's name → *time.Location

// location gives the server's own zone for an empty name.
func location(zone string) *time.Location {
	if known, ok := locations.Load(zone); ok {
		return known.(*time.Location) //nolint:forcetypeassert // nothing else is stored
	}
	loaded, err := time.LoadLocation(zone)
	if zone == "" || err != nil {
		return time.Local
	}
	locations.Store(zone, loaded)
	return loaded
}

func (s *Service) courseView(c service.Caller, course *store.Course) Course {
	v := Course{
		ID: course.ID, Name: course.Name, Term: course.Term, Zone: course.Zone, Teachers: service.Mapped(course.Teachers, s.core.Person),
		Members: len(course.Members), Archived: course.Archived, Teaches: c.Teaches(course),
	}
	if v.Teaches {
		v.JoinCode = course.JoinCode
	}
	return v
}

// CourseQuery selects the current courses, or the archived ones.
type CourseQuery struct {
	Archived bool `json:"archived"`
	service.Page
}

// CourseList is a page of courses, newest first.
type CourseList struct {
	Courses []Course `json:"courses"`
	Total   int      `json:"total"`
}

// Courses lists the courses that the caller teaches or takes, or for an admin all.
func (s *Service) Courses(c service.Caller, q CourseQuery) (CourseList, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return CourseList{}, err
	}
	var found []*store.Course
	for _, course := range slices.Backward(s.store.Courses.All()) {
		if course.Archived == q.Archived && (c.Teaches(course) || s.takes(c.User.ID, course)) {
			found = append(found, course)
		}
	}
	return CourseList{service.Mapped(service.Paged(found, q.Page), func(course *store.Course) Course { return s.courseView(c, course) }), len(found)}, nil
}

// Course returns a course that the caller teaches or takes.
func (s *Service) Course(c service.Caller, id uint64) (Course, error) {
	course, err := s.visibleCourse(c, id)
	if err != nil {
		return Course{}, err
	}
	return s.courseView(c, course), nil
}

// NewCourse describes a course to create.
type NewCourse struct {
	Name string `json:"name"`
	Term string `json:"term"`
	// Zone is an IANA name, such as Asia/Shanghai. Empty means the server's zone.
	Zone string `json:"zone"`
	// CopyOf is a course whose assignments are copied, without pupils or marks, ShiftDays later.
	CopyOf    uint64 `json:"copy_of"`
	ShiftDays int    `json:"shift_days"`
}

func checkCourse(course *store.Course) error {
	if course.Name = strings.TrimSpace(course.Name); course.Name == "" {
		return service.Errorf(service.Invalid, "A course needs a name.")
	}
	if _, err := time.LoadLocation(course.Zone); err != nil {
		return service.Errorf(service.Invalid, "%.60q is not a time zone, such as Asia/Shanghai.", course.Zone)
	}
	if len(course.Members) > maxMembers || len(course.Teachers) > maxTeachers {
		return service.Errorf(service.Invalid, "A course has up to %d pupils and %d teachers.", maxMembers, maxTeachers)
	}
	return cmp.Or(service.CheckLine("A course's name", course.Name, maxTitleLength), service.CheckLine("A term", course.Term, maxTitleLength))
}

// CreateCourse adds a course that the caller teaches.
func (s *Service) CreateCourse(ctx context.Context, c service.Caller, n NewCourse) (Course, error) {
	if err := c.MustBeTeacher(); err != nil {
		return Course{}, err
	}
	if len(s.store.CoursesTaught(c.User.ID)) >= maxCourses {
		return Course{}, service.Errorf(service.Conflict, "A teacher may have %d courses.", maxCourses)
	}
	course := &store.Course{Name: n.Name, Term: n.Term, Zone: n.Zone, Teachers: []uint64{c.User.ID}, Created: time.Now()}
	var copies []*store.Assignment
	if n.CopyOf != 0 {
		original, err := s.taughtCourse(c, n.CopyOf)
		if err != nil {
			return Course{}, err
		}
		course.Zone = cmp.Or(course.Zone, original.Zone)
		for _, a := range s.store.AssignmentsOf(original.ID) {
			copied, err := copyOf(a, original, n.ShiftDays)
			if err != nil {
				return Course{}, err
			}
			copies = append(copies, copied)
		}
	}
	if err := checkCourse(course); err != nil {
		return Course{}, err
	}
	err := s.core.Change(ctx, c, "course.create", course.Name, service.AsJSON(n), func(st *store.Store) error { return st.AddCourse(course, copies) })
	return s.courseView(c, course), err
}

// CourseChange describes a change to a course. Nil fields stay as they are.
type CourseChange struct {
	Name *string `json:"name,omitempty"`
	Term *string `json:"term,omitempty"`
	Zone *string `json:"zone,omitempty"`
	// Teachers are the names of all its teachers.
	Teachers []string `json:"teachers,omitempty"`
	// Archived keeps the course readable, and stops its submissions and changes.
	Archived *bool `json:"archived,omitempty"`
	// Joinable switches self-registration. Each switching on makes a new join code.
	Joinable *bool `json:"joinable,omitempty"`
}

// UpdateCourse changes a course, for its teachers.
func (s *Service) UpdateCourse(ctx context.Context, c service.Caller, id uint64, change CourseChange) (Course, error) {
	course, err := s.taughtCourse(c, id)
	if err != nil {
		return Course{}, err
	}
	teachers, err := s.teachersNamed(change.Teachers)
	if err != nil {
		return Course{}, err
	}
	return s.changeCourse(ctx, c, course, "course.update", service.AsJSON(change), func(course *store.Course) error {
		service.Set(&course.Name, change.Name)
		service.Set(&course.Term, change.Term)
		service.Set(&course.Zone, change.Zone)
		if service.Set(&course.Archived, change.Archived); !course.Archived {
			course.ArchivedAt = time.Time{}
		} else if course.ArchivedAt.IsZero() {
			course.ArchivedAt = time.Now()
		}
		if len(teachers) > 0 {
			course.Teachers = teachers
		}
		if joinable := *cmp.Or(change.Joinable, new(course.JoinCode != "")); !joinable || course.Archived {
			course.JoinCode = ""
		} else if course.JoinCode == "" {
			course.JoinCode = newJoinCode()
		}
		return nil
	})
}

func (s *Service) teachersNamed(names []string) (ids []uint64, err error) {
	for _, name := range names {
		user := s.store.UserNamed(strings.TrimSpace(name))
		if !(service.Caller{User: user}).IsTeacher() {
			return nil, service.Errorf(service.Invalid, "There is no teacher %.100q.", name)
		}
		if !slices.Contains(ids, user.ID) {
			ids = append(ids, user.ID)
		}
	}
	return ids, nil
}

func (s *Service) changeCourse(ctx context.Context, c service.Caller, course *store.Course, action, detail string, change func(*store.Course) error) (Course, error) {
	err := s.core.Change(ctx, c, action, fmt.Sprintf("%s (%d)", course.Name, course.ID), detail, func(st *store.Store) (err error) {
		course, err = st.Courses.Update(course.ID, func(course *store.Course) error {
			if err := change(course); err != nil {
				return err
			}
			return checkCourse(course)
		})
		return err
	})
	if err != nil {
		return Course{}, err
	}
	s.courseChanged(course.ID)
	return s.courseView(c, course), nil
}

func (s *Service) courseChanged(id uint64) {
	s.gate.ForgetViews()
	s.core.Announce(courseTopic(id))
}

func mustBeCurrent(course *store.Course) error {
	if course.Archived {
		return service.Errorf(service.Conflict, "The course %q is archived. Bring it back first.", course.Name)
	}
	return nil
}
