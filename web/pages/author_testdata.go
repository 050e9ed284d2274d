package pages

import (
	"cmp"

	"gavel/judge/language"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/authoring"
)

type testsPage struct {
	authoring.TestList
	Path      string
	Pager     pager
	Languages []*language.Language
	Solution  authoring.ModelSolution
	// One of these is the outcome of a form.
	Uploaded *authoring.TestReport
	Imported *authoring.Imported
	Check    *authoring.ModelCheck
}

func (p *Pages) tests(r *route.Request) error { return p.showTests(r, testsPage{}, nil) }

// showTests adds the problem as it is now to the outcome of a form.
func (p *Pages) showTests(r *route.Request, page testsPage, outcome error) (err error) {
	id, number := r.Params("id"), pageNumber(r)
	if page.TestList, err = p.service.Tests(r.Caller, id, service.Page{Offset: (number - 1) * pageSize, Limit: pageSize}); err != nil {
		return err
	}
	page.Path, page.Languages = problemPath(id), p.service.Languages()
	page.Pager = newPager(number, page.Total, page.Path+"/tests")
	page.Solution = cmp.Or(page.Solution, *cmp.Or(page.Model, &authoring.ModelSolution{Language: "cpp"}))
	if outcome != nil {
		page.Uploaded, page.Check = nil, nil
		return p.refuse(r, "problem-tests", page, outcome)
	}
	return p.render(r, "problem-tests", page)
}

func (p *Pages) putTests(r *route.Request) error {
	report, err := p.service.PutTests(r.Scope(), r.Caller, r.Params("id"), r.Uploads)
	return p.showTests(r, testsPage{Uploaded: &report}, err)
}

func (p *Pages) removeTest(r *route.Request) error {
	if _, err := p.service.RemoveTest(r.Scope(), r.Caller, r.Params("id"), r.Query("name")); err != nil {
		return p.showTests(r, testsPage{}, err)
	}
	return seeOther(r, problemPath(r.Params("id"))+"/tests")
}

func (p *Pages) replacePackage(r *route.Request) error {
	if _, err := p.service.Tests(r.Caller, r.Params("id"), service.Page{Limit: 1}); err != nil {
		return err // or the import would create the problem
	}
	name, file, err := r.Upload()
	var report authoring.ImportReport
	if err == nil {
		report, err = p.service.Import(r.Scope(), r.Caller, name, file, authoring.ImportOptions{Problem: r.Params("id")})
	}
	if err != nil {
		return p.showTests(r, testsPage{}, err)
	}
	return p.showTests(r, testsPage{Imported: &report.Problems[0]}, nil)
}

func (p *Pages) checkProblem(r *route.Request) error {
	model := authoring.ModelSolution{Language: r.FormValue("language"), Source: r.FormValue("code")}
	check, err := p.service.CheckProblem(r.Scope(), r.Caller, r.Params("id"), model)
	return p.showTests(r, testsPage{Solution: model, Check: &check}, err)
}
