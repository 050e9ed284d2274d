package pages

import (
	"fmt"

	"gavel/web/route"
	"gavel/web/service"
)

type rejudgePage struct {
	Job service.Job
	service.JobChanges
	Pager pager
}

func rejudgePath(id uint64) string { return fmt.Sprint("/rejudges/", id) }

// rejudgeChanges follows one rejudge, and lists the results that it has changed.
func (p *Pages) rejudgeChanges(r *route.Request) error {
	id, err := numberInPath(r)
	if err != nil {
		return err
	}
	var page rejudgePage
	if page.Job, err = p.service.Job(r.Caller, id); err != nil {
		return err
	}
	number := pageNumber(r)
	if page.JobChanges, err = p.service.JobChanges(r.Caller, id, service.Page{Offset: (number - 1) * pageSize, Limit: pageSize}); err != nil {
		return err
	}
	page.Pager = newPager(number, page.Total, rejudgePath(id))
	return p.render(r, "problem-rejudge", page)
}
