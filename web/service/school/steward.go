package school

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"gavel/judge/contest"
	"gavel/judge/problem"
	"gavel/store"
	"gavel/web/service"
)

// dueSoon is how long before a deadline homework is critical. An exam is so throughout.
const dueSoon = time.Hour

// steward tells the core the rules of homework and exams; see service.HomeworkSteward.
type steward struct{ *Service }

func (s steward) find(id uint64) (*store.Assignment, *store.Course) {
	a := s.store.Assignments.Get(id)
	if a == nil {
		return nil, nil
	}
	return a, s.store.Courses.Get(a.Course)
}

// phase is where an assignment stands for a pupil. An archived course takes no work, and starts nothing.
func phase(a *store.Assignment, course *store.Course, user uint64, at time.Time) contest.HomeworkPhase {
	if !course.ArchivedAt.IsZero() && a.Start.After(course.ArchivedAt) {
		return contest.HomeworkUpcoming
	}
	phase := a.ScheduleOf(user).Phase(at)
	if course.Archived && phase.TakesWork() {
		return contest.HomeworkClosed
	}
	return phase
}

// assigned yields every assignment of a pupil's courses, with its phase.
func (s *Service) assigned(user uint64, at time.Time) iter.Seq2[*store.Assignment, contest.HomeworkPhase] {
	return func(yield func(*store.Assignment, contest.HomeworkPhase) bool) {
		for _, course := range s.store.CoursesTaken(user) {
			for _, a := range s.store.AssignmentsOf(course.ID) {
				if !yield(a, phase(a, course, user, at)) {
					return
				}
			}
		}
	}
}

// DueEvent is the assignment that a pupil's submission to a problem counts for when it
// names none, so that no grade is lost by coming through the list of problems.
// An exam goes first, then work that is still on time, then the nearest deadline.
func (s steward) DueEvent(user uint64, problem string, at time.Time) (event string) {
	var best []int64
	for a, phase := range s.assigned(user, at) {
		if !phase.TakesWork() || !slices.Contains(a.ProblemIDs(), problem) {
			continue
		}
		rank := []int64{1, 1, a.ScheduleOf(user).Deadline.UnixNano()}
		if a.Exam {
			rank[0] = 0
		}
		if phase == contest.HomeworkOpen {
			rank[1] = 0
		}
		if best == nil || slices.Compare(rank, best) < 0 {
			event, best = a.Event(), rank
		}
	}
	return event
}

func (s steward) Events(user uint64, now time.Time) (events []string) {
	for a := range s.assigned(user, now) {
		events = append(events, a.Event())
	}
	return events
}

func (s steward) Shape(c service.Caller, now time.Time, access *service.Access) {
	for a, phase := range s.assigned(c.User.ID, now) {
		if phase != contest.HomeworkUpcoming {
			access.Open(a.ProblemIDs()...)
		}
		if a.HideEarlier && phase == contest.HomeworkOpen {
			access.Confine(a.Event(), a.ProblemIDs()...)
		}
	}
	if !c.IsTeacher() {
		return
	}
	for _, course := range s.store.CoursesTaught(c.User.ID) {
		for _, a := range s.store.AssignmentsOf(course.ID) {
			access.Open(a.ProblemIDs()...)
		}
	}
}

func (s steward) Sight(c service.Caller, id uint64, sub store.Submission, _ time.Time) service.Sight {
	switch {
	case s.Oversees(c, id):
		return service.SeesAll
	case sub.User == c.User.ID:
		return service.SeesTests
	}
	return service.SeesNothing
}

func (s steward) Oversees(c service.Caller, id uint64) bool {
	_, course := s.find(id)
	return course != nil && c.Teaches(course)
}

func (s steward) Terms(c service.Caller, id uint64, now time.Time) (tenant string, critical bool) {
	a, course := s.find(id)
	if a == nil || !s.takes(c.User.ID, course) {
		return "", false
	}
	schedule := a.ScheduleOf(c.User.ID)
	switch phase(a, course, c.User.ID, now) {
	case contest.HomeworkOpen:
		critical = a.Exam || schedule.Deadline.Sub(now) <= dueSoon
	case contest.HomeworkLate:
		critical = schedule.LateUntil.Sub(now) <= dueSoon
	case contest.HomeworkUpcoming, contest.HomeworkClosed:
	}
	return fmt.Sprint("course:", course.ID), critical
}

func (steward) Adapt(_ uint64, p *problem.Problem) *problem.Problem { return p }

func (s steward) Stored(_ uint64, sub store.Submission) { s.core.Announce(courseTopic(sub.Course)) }

// courseTopic changes with anything that a course's gradebooks show.
func courseTopic(id uint64) string { return fmt.Sprint("course:", id) }
