package school

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gavel/judge"
	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

// Assignment is homework or an exam as its caller may see it. A pupil's has the
// pupil's own dates and marks, and before the start no description and no problems.
type Assignment struct {
	ID          uint64 `json:"id"`
	Course      Course `json:"course"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Exam        bool   `json:"exam"`
	HideEarlier bool   `json:"hide_earlier"`
	OneSignIn   bool   `json:"one_sign_in"`
	// Schedule is in the course's time zone.
	contest.Schedule
	Extended bool                  `json:"extended,omitempty"`
	Phase    contest.HomeworkPhase `json:"phase"`
	// Event selects its submissions.
	Event    string            `json:"event"`
	Problems []AssignedProblem `json:"problems"`
	Points   float64           `json:"points"`
	// Score is the pupil's own total.
	Score float64 `json:"score"`
	// Classes counts the caller's courses that were set it together, this one included. Lists leave it out.
	Classes int `json:"classes,omitempty"`
}

// AssignedProblem is one problem of an assignment, with a pupil's own Grade.
type AssignedProblem struct {
	ID     string  `json:"id"`
	Title  string  `json:"title"`
	Points float64 `json:"points"`
	Grade  *Grade  `json:"grade,omitempty"`
}

// assignmentView has the dates and the marks of pupil, unless that is 0.
func (s *Service) assignmentView(c service.Caller, a *store.Assignment, course *store.Course, pupil uint64) (Assignment, error) {
	v := Assignment{
		ID: a.ID, Course: s.courseView(c, course), Title: a.Title, Exam: a.Exam, HideEarlier: a.HideEarlier, OneSignIn: a.OneSignIn,
		Schedule: a.ScheduleOf(pupil).Shifted(0, location(course.Zone)), Extended: a.Extensions[pupil].After(a.Deadline),
		Phase: phase(a, course, pupil, time.Now()), Event: a.Event(), Problems: []AssignedProblem{},
	}
	if v.Phase == contest.HomeworkUpcoming && !v.Course.Teaches {
		return v, nil
	}
	v.Description, v.Points = a.Description, points(a)
	for _, assigned := range a.Problems {
		p, _ := s.store.Problem(assigned.ID)
		v.Problems = append(v.Problems, AssignedProblem{ID: assigned.ID, Title: p.Title, Points: assigned.Points})
	}
	if pupil == 0 {
		return v, nil
	}
	grades, err := s.grades(a, []uint64{pupil})
	for i := range v.Problems {
		v.Problems[i].Grade = &grades[0][i]
	}
	v.Score = total(grades[0])
	return v, err
}

// pupilIn is the caller's id, or 0 for the course's teacher.
func pupilIn(c service.Caller, course *store.Course) uint64 {
	if c.Teaches(course) {
		return 0
	}
	return c.User.ID
}

// Assignment returns an assignment of a course that the caller teaches or takes.
func (s *Service) Assignment(c service.Caller, id uint64) (Assignment, error) {
	a, course, err := s.visibleAssignment(c, id)
	if err != nil {
		return Assignment{}, err
	}
	v, err := s.assignmentView(c, a, course, pupilIn(c, course))
	v.Classes = len(s.series(c, a))
	return v, err
}

// AssignmentQuery selects assignments.
type AssignmentQuery struct {
	// Course selects one course's. Without it, those of all the caller's current courses.
	Course uint64 `json:"course"`
	// Unfinished leaves out those that are closed.
	Unfinished bool `json:"unfinished"`
	// User asks, for a teacher, for a pupil's dates and marks.
	User string `json:"user"`
	service.Page
}

// AssignmentList is a page of assignments: the unfinished by nearest deadline, then the closed, newest first.
type AssignmentList struct {
	Assignments []Assignment `json:"assignments"`
	Total       int          `json:"total"`
}

// Assignments lists assignments of courses that the caller teaches or takes.
func (s *Service) Assignments(c service.Caller, q AssignmentQuery) (AssignmentList, error) {
	pupil, courses, err := s.coursesFor(c, q)
	if err != nil {
		return AssignmentList{}, err
	}
	type listed struct {
		assignment *store.Assignment
		course     *store.Course
		pupil      uint64
		order      [2]int64
	}
	var found []listed
	now := time.Now()
	for _, course := range courses {
		pupil := cmp.Or(pupil, pupilIn(c, course))
		for _, a := range s.store.AssignmentsOf(course.ID) {
			deadline := a.ScheduleOf(pupil).Deadline.Unix()
			if phase(a, course, pupil, now) != contest.HomeworkClosed {
				found = append(found, listed{a, course, pupil, [2]int64{0, deadline}})
			} else if !q.Unfinished {
				found = append(found, listed{a, course, pupil, [2]int64{1, -deadline}})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b listed) int { return slices.Compare(a.order[:], b.order[:]) })
	list := AssignmentList{Assignments: []Assignment{}, Total: len(found)}
	for _, l := range service.Paged(found, q.Page) {
		v, err := s.assignmentView(c, l.assignment, l.course, l.pupil)
		if err != nil {
			return list, err
		}
		list.Assignments = append(list.Assignments, v)
	}
	return list, nil
}

// coursesFor returns the courses that a query covers, and the pupil if it names another than the caller.
func (s *Service) coursesFor(c service.Caller, q AssignmentQuery) (pupil uint64, courses []*store.Course, err error) {
	if err := c.MustBeSignedIn(); err != nil {
		return 0, nil, err
	}
	if q.Course != 0 {
		course, err := s.visibleCourse(c, q.Course)
		if err != nil {
			return 0, nil, err
		}
		courses = append(courses, course)
	}
	user, err := s.core.PupilOrSelf(c, q.User)
	if err != nil {
		return 0, nil, err
	}
	if q.Course == 0 {
		courses = slices.DeleteFunc(slices.Concat(s.store.CoursesTaken(user.ID), s.store.CoursesTaught(user.ID)), func(course *store.Course) bool {
			return course.Archived || !c.Teaches(course) && !s.takes(c.User.ID, course)
		})
	}
	if user.ID == c.User.ID {
		return 0, courses, nil
	}
	return user.ID, slices.DeleteFunc(courses, func(course *store.Course) bool { return !c.Teaches(course) || !s.takes(user.ID, course) }), nil
}

// SubmitTo is Submit for an assignment. What counts is when the submission's last byte
// arrived. The course's teachers may try it out, which is practice.
func (s *Service) SubmitTo(ctx context.Context, c service.Caller, assignment uint64, problemID string, source judge.Source) (service.Submission, error) {
	return s.core.Accept(ctx, c, problemID, source, func(arrived time.Time) (string, error) {
		a, course, err := s.visibleAssignment(c, assignment)
		if err != nil || c.Teaches(course) {
			return "", err
		}
		schedule := a.ScheduleOf(c.User.ID)
		switch phase := phase(a, course, c.User.ID, arrived); {
		case course.Archived:
			return "", service.Errorf(service.Conflict, "The course is archived, and takes no more work.")
		case phase == contest.HomeworkUpcoming:
			return "", service.Errorf(service.Conflict, "This starts at %s.", clockTime(schedule.Start, course))
		case !slices.Contains(a.ProblemIDs(), problemID):
			return "", service.Missing("problem", problemID)
		case phase == contest.HomeworkClosed:
			return "", service.Errorf(service.Conflict, "This closed at %s, and your submission arrived at %s. You can still practise the problem from the list of problems.",
				clockTime(cmp.Or(schedule.LateUntil, schedule.Deadline), course), clockTime(arrived, course))
		}
		return a.Event(), nil
	})
}

func clockTime(t time.Time, course *store.Course) string {
	return t.In(location(course.Zone)).Format("2006-01-02 15:04:05 -07:00")
}

// AssignmentFor returns an assignment with one pupil's dates and marks, for the course's teachers.
func (s *Service) AssignmentFor(c service.Caller, id uint64, name string) (Assignment, service.Person, error) {
	a, course, err := s.taughtAssignment(c, id)
	if err != nil {
		return Assignment{}, service.Person{}, err
	}
	pupil, err := s.member(course, name)
	if err != nil {
		return Assignment{}, service.Person{}, err
	}
	v, err := s.assignmentView(c, a, course, pupil.ID)
	return v, s.core.Person(pupil.ID), err
}
