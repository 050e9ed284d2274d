package school

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

const (
	maxAssignments      = 500 // of one course
	maxAssignedProblems = 100
	maxDescription      = 64 << 10
	usualPoints         = 100
	maxPoints           = 1e6
	// Dates are between these years, which catches a slip of the finger.
	firstYear, lastYear = 2000, 2200
)

// Class is one course with its own dates.
type Class struct {
	Course uint64 `json:"course"`
	contest.Schedule
}

// NewAssignment describes homework or an exam to set. A problem without points is worth 100.
type NewAssignment struct {
	store.Paper
	Classes []Class `json:"classes"`
}

// CreateAssignment sets a paper to one or more of the caller's courses, all or none.
// It returns an assignment for each.
func (s *Service) CreateAssignment(ctx context.Context, c service.Caller, n NewAssignment) (AssignmentList, error) {
	if err := c.MustBeTeacher(); err != nil {
		return AssignmentList{}, err
	}
	if len(n.Classes) == 0 {
		return AssignmentList{}, service.Errorf(service.Invalid, "Choose at least one class.")
	}
	var created []*store.Assignment
	series := rand.Text()
	for i, class := range n.Classes {
		if slices.ContainsFunc(n.Classes[:i], func(other Class) bool { return other.Course == class.Course }) {
			return AssignmentList{}, service.Errorf(service.Invalid, "A class is named twice.")
		}
		if _, err := s.taughtCourse(c, class.Course); err != nil {
			return AssignmentList{}, err
		}
		created = append(created, &store.Assignment{Course: class.Course, Series: series, Schedule: class.Schedule})
	}
	if err := s.checkPaper(c, &n.Paper, nil); err != nil {
		return AssignmentList{}, err
	}
	for _, a := range created {
		a.Paper = n.Paper
	}
	return s.addAssignments(ctx, c, created)
}

func (s *Service) addAssignments(ctx context.Context, c service.Caller, created []*store.Assignment) (list AssignmentList, err error) {
	var classes []string
	for _, a := range created {
		course := s.store.Courses.Get(a.Course)
		if err := cmp.Or(mustBeCurrent(course), checkSchedule(a), s.core.MustBeWorkable(a, nil)); err != nil {
			return list, err
		}
		if len(s.store.AssignmentsOf(course.ID)) >= maxAssignments {
			return list, service.Errorf(service.Conflict, "A course may have %d assignments.", maxAssignments)
		}
		classes = append(classes, course.Name+" by "+clockTime(a.Deadline, course))
	}
	err = s.core.Change(ctx, c, "assignment.create", created[0].Title, strings.Join(classes, "; "), func(st *store.Store) error { return st.Assignments.Add(created...) })
	for i := 0; err == nil && i < len(created); i++ {
		s.courseChanged(created[i].Course)
		var v Assignment
		v, err = s.Assignment(c, created[i].ID)
		list.Assignments, list.Total = append(list.Assignments, v), i+1
	}
	return list, err
}

// checkPaper tidies a paper. Problems that it had before may stay, whoever may read them now.
func (s *Service) checkPaper(c service.Caller, paper *store.Paper, before []string) error {
	switch paper.Title = strings.TrimSpace(paper.Title); {
	case paper.Title == "":
		return service.Errorf(service.Invalid, "Give it a title.")
	case len(paper.Description) > maxDescription:
		return service.Errorf(service.Invalid, "A description has up to %d KiB.", maxDescription>>10)
	case len(paper.Problems) == 0 || len(paper.Problems) > maxAssignedProblems:
		return service.Errorf(service.Invalid, "Choose 1 to %d problems.", maxAssignedProblems)
	case !paper.Exam && (paper.HideEarlier || paper.OneSignIn):
		return service.Errorf(service.Invalid, "Only an exam can hide earlier code or allow one sign-in.")
	}
	access, ids := s.core.Access(c), paper.ProblemIDs()
	for i, assigned := range paper.Problems {
		switch p, ok := s.store.Problem(assigned.ID); {
		case !ok || !access.Practises(&p) && !slices.Contains(before, p.ID):
			return service.Errorf(service.Invalid, "There is no problem %.100q.", assigned.ID)
		case slices.Index(ids, p.ID) < i:
			return service.Errorf(service.Invalid, "The problem %q is named twice.", p.ID)
		case !within(assigned.Points, maxPoints):
			return service.Errorf(service.Invalid, "A problem is worth up to %d points.", int(maxPoints))
		}
		paper.Problems[i].Points = cmp.Or(assigned.Points, usualPoints)
	}
	return service.CheckLine("A title", paper.Title, maxTitleLength)
}

// within is false for NaN too.
func within(value, most float64) bool { return value >= 0 && value <= most }

func plausible(date time.Time) bool { return date.Year() >= firstYear && date.Year() < lastYear }

// checkSchedule makes an assignment without a start begin now.
func checkSchedule(a *store.Assignment) error {
	if a.Start.IsZero() {
		a.Start = time.Now().Truncate(time.Minute)
	}
	switch {
	case !plausible(a.Start) || !plausible(a.Deadline) || !plausible(cmp.Or(a.LateUntil, a.Deadline)):
		return service.Errorf(service.Invalid, "Give a deadline, and dates between the years %d and %d.", firstYear, lastYear)
	case !a.Deadline.After(a.Start):
		return service.Errorf(service.Invalid, "The deadline must come after the start.")
	case !a.LateUntil.IsZero() && a.LateUntil.Before(a.Deadline):
		return service.Errorf(service.Invalid, "Late work cannot end before the deadline.")
	case !within(a.LatePenalty, 100):
		return service.Errorf(service.Invalid, "The late penalty is a percentage from 0 to 100.")
	case a.LatePenalty > 0 && a.LateUntil.IsZero():
		return service.Errorf(service.Invalid, "With a late penalty, say until when late work is taken.")
	case a.Exam && !a.LateUntil.IsZero():
		return service.Errorf(service.Invalid, "An exam takes no late work. Give a pupil an extension instead.")
	}
	return nil
}

// AssignmentChange describes a change to an assignment. Nil fields stay as they are. Marks follow at once.
type AssignmentChange struct {
	Paper    *store.Paper      `json:"paper,omitempty"`
	Schedule *contest.Schedule `json:"schedule,omitempty"`
	// AllClasses gives the paper, but not the dates, to the caller's other classes that were set it.
	AllClasses bool `json:"all_classes,omitempty"`
}

// UpdateAssignment changes an assignment, for its course's teachers.
func (s *Service) UpdateAssignment(ctx context.Context, c service.Caller, id uint64, change AssignmentChange) (Assignment, error) {
	a, course, err := s.taughtAssignment(c, id)
	if err != nil {
		return Assignment{}, err
	}
	if err := mustBeCurrent(course); err != nil {
		return Assignment{}, err
	}
	if change.Paper != nil {
		if err := s.checkPaper(c, change.Paper, a.ProblemIDs()); err != nil {
			return Assignment{}, err
		}
	}
	changed := []*store.Assignment{a}
	if change.AllClasses {
		changed = s.series(c, a)
	}
	logged := change
	if change.Paper != nil {
		logged.Paper = new(*change.Paper)
		logged.Paper.Description = ""
	}
	err = s.core.Change(ctx, c, "assignment.update", subjectOf(a), service.AsJSON(logged), func(st *store.Store) error {
		return st.UpdateAssignments(service.Mapped(changed, func(a *store.Assignment) uint64 { return a.ID }), func(a *store.Assignment) error {
			service.Set(&a.Paper, change.Paper)
			if a.ID == id {
				service.Set(&a.Schedule, change.Schedule)
			}
			return cmp.Or(checkSchedule(a), s.core.MustBeWorkable(a, st.Assignments.Get(a.ID)))
		})
	})
	if err != nil {
		return Assignment{}, service.OrMissing(err, "assignment", id)
	}
	for _, a := range changed {
		s.courseChanged(a.Course)
	}
	return s.Assignment(c, id)
}

func subjectOf(a *store.Assignment) string { return fmt.Sprintf("%s (%d)", a.Title, a.ID) }

// series lists the assignments set together with one, in the current courses that the caller teaches.
func (s *Service) series(c service.Caller, a *store.Assignment) (series []*store.Assignment) {
	for _, other := range s.store.Assignments.All() {
		if other.Series != a.Series {
			continue
		}
		if course := s.store.Courses.Get(other.Course); c.Teaches(course) && !course.Archived {
			series = append(series, other)
		}
	}
	return series
}

// AssignmentCopy names the course that is to get a copy, and how many days later.
type AssignmentCopy struct {
	Course    uint64 `json:"course"`
	ShiftDays int    `json:"shift_days"`
}

// CopyAssignment sets an assignment again, without its extensions and marks.
func (s *Service) CopyAssignment(ctx context.Context, c service.Caller, id uint64, to AssignmentCopy) (Assignment, error) {
	a, course, err := s.taughtAssignment(c, id)
	if err != nil {
		return Assignment{}, err
	}
	if _, err := s.taughtCourse(c, to.Course); err != nil {
		return Assignment{}, err
	}
	copied, err := copyOf(a, course, to.ShiftDays)
	if err != nil {
		return Assignment{}, err
	}
	copied.Course = to.Course
	list, err := s.addAssignments(ctx, c, []*store.Assignment{copied})
	if err != nil {
		return Assignment{}, err
	}
	return list.Assignments[0], nil
}

// copyOf refuses dates that have passed, since they would show pupils the paper at once and take no work.
func copyOf(a *store.Assignment, course *store.Course, days int) (*store.Assignment, error) {
	copied := &store.Assignment{Series: rand.Text(), Paper: a.Paper, Schedule: a.Shifted(days, location(course.Zone))}
	if copied.Deadline.Before(time.Now()) {
		return nil, service.Errorf(service.Invalid, "The copy of %q would be due at %s, which has passed. Move the dates by more days.", a.Title, clockTime(copied.Deadline, course))
	}
	return copied, checkSchedule(copied)
}

// DeleteAssignment removes an assignment to which nothing has been submitted.
func (s *Service) DeleteAssignment(ctx context.Context, c service.Caller, id uint64) error {
	a, course, err := s.taughtAssignment(c, id)
	if err != nil {
		return err
	}
	work, err := s.store.Submissions(store.Filter{Event: a.Event()}, 1)
	if err := cmp.Or(err, mustBeCurrent(course)); err != nil {
		return err
	}
	if len(work) > 0 || len(a.Overrides) > 0 {
		return service.Errorf(service.Conflict, "Pupils have marks for this, so it stays.")
	}
	defer s.courseChanged(course.ID)
	return s.core.Change(ctx, c, "assignment.delete", subjectOf(a), "", func(st *store.Store) error { return st.Assignments.Remove(id) })
}
