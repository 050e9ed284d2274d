package store

import (
	"errors"
	"slices"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/contest"
)

// Course is one class for one term.
type Course struct {
	ID   uint64 `json:"id"`
	Name string `json:"name"`
	Term string `json:"term,omitempty"`
	// Zone is the IANA name of the class's time zone. Empty means the server's.
	Zone     string   `json:"zone,omitempty"`
	Teachers []uint64 `json:"teachers"`
	Members  []uint64 `json:"members"` // in the roster's order
	// JoinCode lets pupils enrol themselves. Empty means that they cannot.
	JoinCode string    `json:"join_code,omitempty"`
	Archived bool      `json:"archived,omitempty"`
	Created  time.Time `json:"created"`
	// ArchivedAt is zero unless the course is archived.
	ArchivedAt time.Time `json:"archived_at,omitzero"`
}

// Assignment is homework or an exam, for one course.
type Assignment struct {
	ID     uint64 `json:"id"`
	Course uint64 `json:"course"`
	// Series is shared by the assignments that were set together, for several classes.
	Series string `json:"series"`
	Paper
	contest.Schedule
	// Extensions, Overrides and Seats are by pupil. A seat is the one device that an exam allows.
	Extensions map[uint64]time.Time           `json:"extensions,omitempty"`
	Overrides  map[uint64]map[string]Override `json:"overrides,omitempty"`
	Seats      map[uint64]string              `json:"seats,omitempty"`
}

// Paper is the part of an assignment that is the same for every class.
type Paper struct {
	Title       string            `json:"title"`
	Description string            `json:"description,omitempty"`
	Problems    []AssignedProblem `json:"problems"`
	Exam        bool              `json:"exam,omitempty"`
	// HideEarlier keeps a pupil from all other problems and submissions while the exam runs.
	HideEarlier bool `json:"hide_earlier,omitempty"`
	// OneSignIn allows each pupil one browser while the exam runs.
	OneSignIn bool `json:"one_sign_in,omitempty"`
}

// AssignedProblem is a problem and what it is worth.
type AssignedProblem struct {
	ID     string  `json:"id"`
	Points float64 `json:"points"`
}

// Override is a teacher's score in place of the judge's.
type Override struct {
	Score float64 `json:"score"`
	Note  string  `json:"note,omitempty"`
}

// AssignmentKind starts the Event of an assignment's submissions.
const AssignmentKind = "assignment"

// Event is what the assignment's submissions are filed under.
func (a *Assignment) Event() string { return AssignmentKind + ":" + strconv.FormatUint(a.ID, 10) }

// ScheduleOf is the schedule with a pupil's extension.
func (a *Assignment) ScheduleOf(user uint64) contest.Schedule { return a.Extended(a.Extensions[user]) }

// ProblemIDs lists the problems in order.
func (p Paper) ProblemIDs() []string {
	ids := make([]string, len(p.Problems))
	for i, problem := range p.Problems {
		ids[i] = problem.ID
	}
	return ids
}

// school finds courses and assignments by what they belong to.
type school struct {
	byMember, byTeacher grouping[Course]
	byCourse            grouping[Assignment]
}

func (s *Store) loadSchool(tx *bolt.Tx) error {
	return errors.Join(
		s.Courses.load(s, tx, coursesBucket, func(c *Course) *uint64 { return &c.ID }),
		s.Assignments.load(s, tx, assignmentsBucket, func(a *Assignment) *uint64 { return &a.ID }),
	)
}

// CoursesTaken lists a pupil's courses, oldest first. The slice is shared.
func (s *Store) CoursesTaken(user uint64) []*Course {
	return s.byMember.get(&s.Courses, user, func(c *Course) []uint64 { return c.Members })
}

// CoursesTaught lists a teacher's courses, oldest first. The slice is shared.
func (s *Store) CoursesTaught(user uint64) []*Course {
	return s.byTeacher.get(&s.Courses, user, func(c *Course) []uint64 { return c.Teachers })
}

// AssignmentsOf lists a course's assignments, oldest first. The slice is shared.
func (s *Store) AssignmentsOf(course uint64) []*Assignment {
	return s.byCourse.get(&s.Assignments, course, func(a *Assignment) []uint64 { return []uint64{a.Course} })
}

// AddCourse stores a new course with its assignments, all or none.
func (s *Store) AddCourse(course *Course, assignments []*Assignment) error {
	return s.update(func(tx *bolt.Tx) error {
		if err := s.Courses.add(tx, course); err != nil {
			return err
		}
		for _, a := range assignments {
			a.Course = course.ID
		}
		return s.Assignments.add(tx, assignments...)
	})
}

// UpdateAssignments applies change to several assignments, all or none.
func (s *Store) UpdateAssignments(ids []uint64, change func(*Assignment) error) error {
	return s.update(func(tx *bolt.Tx) error {
		for _, id := range ids {
			if _, err := s.Assignments.change(tx, id, change); err != nil {
				return err
			}
		}
		return nil
	})
}

// Enrol adds the users who are not yet members.
func (c *Course) Enrol(users ...uint64) {
	for _, user := range users {
		if !slices.Contains(c.Members, user) {
			c.Members = append(c.Members, user)
		}
	}
}
