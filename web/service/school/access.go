package school

import (
	"slices"

	"gavel/store"
	"gavel/web/service"
)

func (s *Service) takes(user uint64, course *store.Course) bool {
	return slices.ContainsFunc(s.store.CoursesTaken(user), func(taken *store.Course) bool { return taken.ID == course.ID })
}

// visibleCourse finds a course that the caller teaches or takes.
func (s *Service) visibleCourse(c service.Caller, id uint64) (*store.Course, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return nil, err
	}
	course := s.store.Courses.Get(id)
	if course == nil || !c.Teaches(course) && !s.takes(c.User.ID, course) {
		return nil, service.Missing("course", id)
	}
	return course, nil
}

// taughtCourse finds a course that the caller teaches, or for an admin any.
func (s *Service) taughtCourse(c service.Caller, id uint64) (*store.Course, error) {
	course, err := s.visibleCourse(c, id)
	if err == nil && !c.Teaches(course) {
		return nil, errNotItsTeacher
	}
	return course, err
}

var errNotItsTeacher = service.Errorf(service.Forbidden, "Only the course's teachers may do this.")

// visibleAssignment finds an assignment of a course that the caller teaches or takes.
func (s *Service) visibleAssignment(c service.Caller, id uint64) (*store.Assignment, *store.Course, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return nil, nil, err
	}
	if a := s.store.Assignments.Get(id); a != nil {
		if course, err := s.visibleCourse(c, a.Course); err == nil {
			return a, course, nil
		}
	}
	return nil, nil, service.Missing("assignment", id)
}

// taughtAssignment finds an assignment of a course that the caller teaches, or for an admin any.
func (s *Service) taughtAssignment(c service.Caller, id uint64) (*store.Assignment, *store.Course, error) {
	a, course, err := s.visibleAssignment(c, id)
	if err == nil && !c.Teaches(course) {
		return nil, nil, errNotItsTeacher
	}
	return a, course, err
}

// TaughtCourse is Course for the pages that only its teachers may see.
func (s *Service) TaughtCourse(c service.Caller, id uint64) (Course, error) {
	if _, err := s.taughtCourse(c, id); err != nil {
		return Course{}, err
	}
	return s.Course(c, id)
}

// TaughtAssignment is Assignment for the pages that only its teachers may see.
func (s *Service) TaughtAssignment(c service.Caller, id uint64) (Assignment, error) {
	if _, _, err := s.taughtAssignment(c, id); err != nil {
		return Assignment{}, err
	}
	return s.Assignment(c, id)
}
