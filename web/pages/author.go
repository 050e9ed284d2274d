package pages

import (
	"cmp"
	"slices"

	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/statement"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/authoring"
)

func (p *Pages) authorRoutes() []route.Route {
	return []route.Route{
		at(get, "/editor", service.OpOperate, p.editForm),
		at(post, "/editor", service.OpEdit, p.saveProblem),
		at(post, "/editor/preview", service.OpPreview, p.previewProblem),
		at(get, "/problems/:id/edit", service.OpOperate, p.editForm),
		at(post, "/problems/:id/edit", service.OpEdit, p.saveProblem),
		at(post, "/problems/:id/edit/preview", service.OpPreview, p.previewProblem),

		at(get, "/problems/:id/tests", service.OpOperate, p.tests),
		at(post, "/problems/:id/tests", service.OpImport, p.putTests),
		at(post, "/problems/:id/tests/remove", service.OpEdit, p.removeTest),
		at(post, "/problems/:id/package", service.OpImport, p.replacePackage),
		at(post, "/problems/:id/check", service.OpEdit, p.checkProblem),
		at(get, "/rejudges/:id", service.OpOperate, p.rejudgeChanges),
	}
}

type editPage struct {
	// ID is empty for a new problem.
	ID string
	problemForm
	Previews [][]statement.Part
	// Fault says why there is no preview.
	Fault string

	Families  []string
	Protocols []problem.Protocol
	Languages []*language.Language
}

// Action is where the form goes.
func (p editPage) Action() string {
	if p.ID == "" {
		return "/editor"
	}
	return problemPath(p.ID) + "/edit"
}

// editPage shows a form with its preview, and room for another sample and statement.
func (p *Pages) editPage(r *route.Request, form problemForm) editPage {
	page := editPage{ID: r.Params("id"), problemForm: form, Protocols: authoring.CheckerProtocols, Languages: p.service.Languages()}
	var err error
	link := func(f problem.File) string { return filePath(page.ID, f) }
	if page.Previews, err = p.service.PreviewStatements(r.Caller, page.ID, form.texts(), link); err != nil {
		page.Fault = route.Explain(err).Detail
	}
	page.Samples = append(page.Samples, authoring.DraftSample{})
	page.Statements = append(page.Statements, authoring.DraftStatement{Markup: problem.Markdown})
	page.Families = p.service.Families()
	for family := range form.Starters {
		if !slices.Contains(page.Families, family) {
			page.Families = append(page.Families, family)
		}
	}
	return page
}

func (p *Pages) editForm(r *route.Request) error {
	draft, err := p.service.Draft(r.Caller, r.Params("id"))
	if err != nil {
		return err
	}
	form := formOf(draft)
	if r.Params("id") == "" {
		form.Statements = []authoring.DraftStatement{{Markup: problem.Markdown, Text: localeOf(r).term("author", "outline")}}
	}
	return p.render(r, "problem-edit", p.editPage(r, form))
}

func (p *Pages) previewProblem(r *route.Request) error {
	form, err := p.sentProblem(r)
	if err != nil {
		return err
	}
	return p.render(r, "problem-edit", p.editPage(r, form))
}

func (p *Pages) sentProblem(r *route.Request) (problemForm, error) {
	draft, err := p.service.Draft(r.Caller, r.Params("id"))
	if err != nil {
		return problemForm{}, err
	}
	form := formOf(draft)
	err = form.read(r)
	return form, err
}

func (p *Pages) saveProblem(r *route.Request) error {
	form, err := p.sentProblem(r)
	if err != nil {
		return err
	}
	var saved service.ProblemSummary
	draft, next := form.draft(), ""
	if id := r.Params("id"); id == "" {
		saved, err = p.service.CreateProblem(r.Scope(), r.Caller, authoring.NewProblem{ID: form.NewID, Draft: draft})
		next = "/tests"
	} else if saved, err = p.service.EditProblem(r.Scope(), r.Caller, id, draft); err == nil {
		// The page of the tests is the one that offers a rejudge.
		if tests, _ := p.service.Tests(r.Caller, id, service.Page{Limit: 1}); tests.Stale {
			next = "/tests"
		}
	}
	if err != nil {
		form.Version = cmp.Or(saved.Version, form.Version)
		return p.refuse(r, "problem-edit", p.editPage(r, form), err)
	}
	return seeOther(r, problemPath(saved.ID)+next)
}
