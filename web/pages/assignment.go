package pages

import (
	"fmt"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"gavel/judge"
	"gavel/judge/contest"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
)

func (p *Pages) assignmentRoutes() []route.Route {
	const one = "/assignments/:assignment"
	page, pupil := shower(p.assignment), shower(p.assignmentPupil)
	return []route.Route{
		at(get, "/assignments/new", service.OpManage, p.newAssignment),
		at(post, "/assignments/new", service.OpManage, p.newAssignment),
		at(get, one, service.OpRead, page.page),
		at(get, one+"/edit", service.OpManage, p.editAssignment),
		at(post, one+"/edit", service.OpManage, p.editAssignment),
		at(post, one+"/copy", service.OpManage, page.form(p.copyAssignment)),
		at(post, one+"/delete", service.OpManage, page.form(p.deleteAssignment)),
		at(get, one+"/problems/:id", service.OpRead, p.assignedProblem),
		at(post, one+"/problems/:id"+submitEnding, service.OpSubmit, p.submitToAssignment),
		at(get, one+"/gradebook", service.OpWatch, p.gradebook),
		at(get, one+"/pupils/:name", service.OpManage, pupil.page),
		at(post, one+"/pupils/:name/extension", service.OpManage, pupil.form(p.extend)),
		at(post, one+"/pupils/:name/override", service.OpManage, pupil.form(p.override)),
		at(post, one+"/pupils/:name/seat", service.OpManage, pupil.form(p.freeSeat)),
	}
}

func assignmentPath(id uint64) string { return fmt.Sprint("/assignments/", id) }

// assignmentID is 0, which the service finds no assignment for, if the path holds no number.
func assignmentID(r *route.Request) uint64 {
	id, _ := numberNamed(r, "assignment")
	return id
}

type assignmentPage struct {
	school.Assignment
	// Courses are those that a teacher may copy it to.
	Courses []school.Course
}

// RefreshMS says when the page will be out of date, or is 0 if it will not be.
func (a assignmentPage) RefreshMS() int64 {
	const soon, atLatest = 2 * time.Second, 5 * time.Minute
	switch {
	case a.Course.Teaches:
		return 0
	case a.Phase == contest.HomeworkUpcoming:
		return min(max(time.Until(a.Start), 0)+soon/4, atLatest).Milliseconds()
	case slices.ContainsFunc(a.Problems, func(p school.AssignedProblem) bool { return p.Grade.Pending > 0 }):
		return soon.Milliseconds()
	}
	return 0
}

func (p *Pages) assignment(r *route.Request, refusal error) error {
	a, err := p.service.Assignment(r.Caller, assignmentID(r))
	if err != nil {
		return err
	}
	page := assignmentPage{Assignment: a}
	if a.Course.Teaches {
		list, err := p.service.Courses(r.Caller, allCourses)
		if err != nil {
			return err
		}
		page.Courses = list.Courses
	}
	return p.show(r, "assignment", page, refusal)
}

func (p *Pages) copyAssignment(r *route.Request) (string, error) {
	days, err := formDays(r)
	if err != nil {
		return "", err
	}
	a, err := p.service.CopyAssignment(r.Scope(), r.Caller, assignmentID(r), school.AssignmentCopy{Course: formID(r, "course"), ShiftDays: days})
	return done(assignmentPath(a.ID), "copied"), err
}

func (p *Pages) deleteAssignment(r *route.Request) (string, error) {
	a, err := p.service.Assignment(r.Caller, assignmentID(r))
	if err != nil {
		return "", err
	}
	return done(coursePath(a.Course.ID), "deleted"), p.service.DeleteAssignment(r.Scope(), r.Caller, a.ID)
}

func (p *Pages) assignedProblem(r *route.Request) error {
	a, err := p.service.Assignment(r.Caller, assignmentID(r))
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(a.Problems, func(p school.AssignedProblem) bool { return p.ID == r.Params("id") }) {
		return fiber.ErrNotFound
	}
	page, err := p.problemPage(r, r.Params("id"))
	if err != nil {
		return err
	}
	page.Assignment, page.Within = &a, &link{a.Title, assignmentPath(a.ID)}
	// Once it has closed, the form is for practice.
	if a.Phase.TakesWork() {
		page.Form.Action = assignmentPath(a.ID) + page.Form.Action
	}
	return p.render(r, "problem", page)
}

func (p *Pages) submitToAssignment(r *route.Request) error {
	return p.submitWith(r, func(source judge.Source) (service.Submission, error) {
		return p.service.SubmitTo(r.Scope(), r.Caller, assignmentID(r), r.Params("id"), source)
	})
}
