package api

import (
	"net/http"

	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/authoring"
)

// testQuery names a test in the query, since a name may hold any character.
type testQuery struct {
	Name string `json:"name"`
}

func (a api) editorRoutes() []route.Route {
	const ok, one = http.StatusOK, " /problems/:id"
	return []route.Route{
		endpoint("POST /drafts", service.OpEdit, http.StatusCreated, "Create a hidden problem", inScope(a.CreateProblem)),
		endpoint("GET"+one+"/draft", service.OpOperate, ok, "Read what can be edited", func(r *route.Request, _ none) (authoring.Draft, error) {
			return a.Draft(r.Caller, r.Params("id"))
		}),
		endpoint("PATCH"+one+"/draft", service.OpEdit, ok, "Edit a problem", func(r *route.Request, in authoring.Draft) (service.ProblemSummary, error) {
			return a.EditProblem(r.Scope(), r.Caller, r.Params("id"), in)
		}),
		endpoint("GET"+one+"/tests", service.OpOperate, ok, "List the tests", func(r *route.Request, page service.Page) (authoring.TestList, error) {
			return a.Tests(r.Caller, r.Params("id"), page)
		}),
		raw("POST"+one+"/tests", service.OpImport, ok, "Add or replace tests: a zip, one named file, or a form of files", anyFile, "",
			func(r *route.Request, _ testQuery) (authoring.TestReport, error) {
				return a.PutTests(r.Scope(), r.Caller, r.Params("id"), r.Uploads)
			}),
		endpoint("DELETE"+one+"/tests", service.OpEdit, ok, "Remove a test", func(r *route.Request, q testQuery) (service.ProblemSummary, error) {
			return a.RemoveTest(r.Scope(), r.Caller, r.Params("id"), q.Name)
		}),
		raw("GET"+one+"/tests/:side", service.OpExport, ok, "Download a test's input or answer", "", anyFile, a.testFile),
		endpoint("POST"+one+"/check", service.OpEdit, ok, "Check the tests with a model solution", func(r *route.Request, in authoring.ModelSolution) (authoring.ModelCheck, error) {
			return a.CheckProblem(r.Scope(), r.Caller, r.Params("id"), in)
		}),
	}
}

func (a api) testFile(r *route.Request, q testQuery) (none, error) {
	f, err := a.TestFile(r.Caller, r.Params("id"), q.Name, r.Params("side"))
	if err != nil {
		return none{}, err
	}
	return none{}, sendFile(r, f)
}
