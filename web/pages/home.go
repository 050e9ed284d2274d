package pages

import (
	"gavel/web/route"
	"gavel/web/service"
)

// homeRows is the length of each list on the home page.
const homeRows = 8

type homePage struct {
	Assignments []service.Assignment
	Contests    []service.Contest
	Courses     service.CourseList
	Problems    service.ProblemList
	Progress    service.Progress
}

// home leads each role to its work: what is due, one's courses, and something to practise.
func (p *Pages) home(r *route.Request) error {
	var page homePage
	due, err := p.service.Assignments(r.Caller, service.AssignmentQuery{Unfinished: true})
	if err != nil {
		return err
	}
	page.Assignments, page.Contests = due.Assignments, p.unfinishedContests(r)
	if page.Courses, err = p.service.Courses(r.Caller, service.CourseQuery{Page: service.Page{Limit: homeRows}}); err != nil {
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
