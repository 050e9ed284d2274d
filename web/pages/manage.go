package pages

import (
	"slices"

	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/authoring"
)

func (p *Pages) importForm(r *route.Request) error {
	return p.render(r, "import", authoring.ImportReport{})
}

func (p *Pages) importProblems(r *route.Request) error {
	name, file, err := r.Upload()
	var report authoring.ImportReport
	if err == nil {
		report, err = p.service.Import(r.Scope(), r.Caller, name, file, authoring.ImportOptions{Publish: r.Query("publish") != ""})
	}
	// With nothing imported, the error only repeats the list of what was skipped.
	if err != nil && (len(report.Skipped) == 0 || route.Explain(err).Reason != string(service.Invalid)) {
		return p.refuse(r, "import", report, err)
	}
	if err != nil {
		return p.refuse(r, "import", report, mistake(r, "nothing"))
	}
	return p.render(r, "import", report)
}

func (p *Pages) publish(r *route.Request) error {
	if _, err := p.service.Publish(r.Scope(), r.Caller, r.Params("id"), r.FormValue("published") == "true"); err != nil {
		return err
	}
	return seeOther(r, nextPath(r))
}

func (p *Pages) rejudge(r *route.Request) error {
	job, err := p.service.Rejudge(r.Scope(), r.Caller, r.Params("id"))
	if err != nil {
		return err
	}
	return seeOther(r, rejudgePath(job.ID))
}

type rejudgesPage struct {
	Jobs    []service.Job
	Running bool
	Pager   pager
}

func (p *Pages) rejudges(r *route.Request) error {
	jobs, err := p.service.Jobs(r.Caller)
	if err != nil {
		return err
	}
	page := rejudgesPage{Running: slices.ContainsFunc(jobs, func(j service.Job) bool { return j.Status == service.JobRunning })}
	page.Jobs, page.Pager = pageOf(r, jobs, "/admin/rejudges")
	return p.render(r, "rejudges", page)
}

func (p *Pages) pauseRejudge(r *route.Request) error {
	id, err := numberInPath(r)
	if err == nil {
		_, err = p.service.PauseJob(r.Scope(), r.Caller, id, r.FormValue("paused") == "true")
	}
	if err != nil {
		return err
	}
	return seeOther(r, nextPath(r))
}

// pageOf cuts the requested page out of a whole list.
func pageOf[T any](r *route.Request, all []T, path string) ([]T, pager) {
	number := pageNumber(r)
	rest := all[min((number-1)*pageSize, len(all)):]
	return rest[:min(pageSize, len(rest))], newPager(number, len(all), path)
}
