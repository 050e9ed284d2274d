package pages

import (
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
	"gavel/web/service/school"
)

// homeRows is the length of each list on the home page.
const homeRows = 8

type homePage struct {
	Assignments []school.Assignment
	Contests    []contests.Contest
	Courses     school.CourseList
	Problems    service.ProblemList
	Progress    service.Progress
}

// home leads each role to its work: what is due, one's courses, and something to practise.
func (p *Pages) home(r *route.Request) error {
	var page homePage
	due, err := p.service.Assignments(r.Caller, school.AssignmentQuery{Unfinished: true})
	if err != nil {
		return err
	}
	page.Assignments, page.Contests = due.Assignments, p.unfinishedContests(r)
	if page.Courses, err = p.service.Courses(r.Caller, school.CourseQuery{Page: service.Page{Limit: homeRows}}); err != nil {
		return err
	}
	if page.Problems, err = p.service.Problems(r.Scope(), r.Caller, service.ProblemQuery{Limit: homeRows}); err != nil {
		return err
	}
	r.MarkAge(page.Problems.AsOf)
	if page.Progress, err = p.service.Progress(r.Caller, "", service.Page{Limit: homeRows}); err != nil {
		return err
	}
	return p.render(r, "home", page)
}
