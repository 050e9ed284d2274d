package api

import (
	"context"
	"net/http"
	"time"

	"gavel/judge"
	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
)

type extension struct {
	Deadline time.Time `json:"deadline"`
}

type override struct {
	Score *float64 `json:"score"`
	Note  string   `json:"note"`
}

func (a api) assignmentRoutes() []route.Route {
	const kind, one, pupil = "assignment", " /assignments/:assignment", " /assignments/:assignment/pupils/:name"
	const ok, done = http.StatusOK, http.StatusNoContent
	return []route.Route{
		endpoint("GET /assignments", service.OpRead, ok, "List homework and exams", asCaller(a.Assignments)),
		endpoint("POST /assignments", service.OpManage, http.StatusCreated, "Set homework or an exam to one or more classes", inScope(a.CreateAssignment)),
		endpoint("GET"+one, service.OpRead, ok, "Get an assignment, with a pupil's own marks", get(kind, a.Assignment)),
		endpoint("PATCH"+one, service.OpManage, ok, "Change an assignment", act(kind, a.UpdateAssignment)),
		endpoint("DELETE"+one, service.OpManage, done, "Delete an assignment that has no marks",
			numbered(kind, func(r *route.Request, id uint64, _ none) (none, error) {
				return none{}, a.DeleteAssignment(r.Scope(), r.Caller, id)
			})),
		endpoint("POST"+one+"/copies", service.OpManage, http.StatusCreated, "Copy an assignment to a course", act(kind, a.CopyAssignment)),
		endpoint("GET"+one+"/problems/:id", service.OpRead, ok, "Get a problem, in the assignment's class of admission", a.problem),
		takingDraft(raw("POST"+one+"/submissions", service.OpSubmit, http.StatusAccepted, "Submit to an assignment", "", "", numbered(kind, a.submitTo))),
		endpoint("GET"+one+"/gradebook", service.OpWatch, ok, "Get the grid of pupils against problems", act(kind, a.Gradebook)),
		raw("GET"+one+"/gradebook/export", service.OpManage, ok, "Download the grid", "", sheets, download(list(kind, a.ExportGradebook))),

		endpoint("PUT"+pupil+"/extension", service.OpManage, done, "Give a pupil a later deadline", numbered(kind, a.extend)),
		endpoint("DELETE"+pupil+"/extension", service.OpManage, done, "Take an extension back",
			onPupil(kind, func(ctx context.Context, c service.Caller, id uint64, name string) error {
				return a.Extend(ctx, c, id, name, time.Time{})
			})),
		endpoint("PUT"+pupil+"/overrides/:problem", service.OpManage, done, "Override a pupil's score", numbered(kind, a.override)),
		endpoint("DELETE"+pupil+"/overrides/:problem", service.OpManage, done, "Take an override back",
			numbered(kind, func(r *route.Request, id uint64, _ none) (none, error) {
				return none{}, a.Override(r.Scope(), r.Caller, id, r.Params("name"), r.Params("problem"), nil)
			})),
		endpoint("DELETE"+pupil+"/seat", service.OpManage, done, "Let a pupil sign in to an exam at another computer", onPupil(kind, a.FreeSeat)),
	}
}

func (a api) submitTo(r *route.Request, id uint64, _ none) (service.Submission, error) {
	return submitDraft(r, func(ctx context.Context, c service.Caller, problem string, source judge.Source) (service.Submission, error) {
		return a.SubmitTo(ctx, c, id, problem, source)
	})
}

func (a api) extend(r *route.Request, id uint64, in extension) (none, error) {
	if in.Deadline.IsZero() {
		return none{}, service.Errorf(service.Invalid, `Give the new "deadline".`)
	}
	return none{}, a.Extend(r.Scope(), r.Caller, id, r.Params("name"), in.Deadline)
}

func (a api) override(r *route.Request, id uint64, in override) (none, error) {
	if in.Score == nil {
		return none{}, service.Errorf(service.Invalid, `Give the "score".`)
	}
	return none{}, a.Override(r.Scope(), r.Caller, id, r.Params("name"), r.Params("problem"), &store.Override{Score: *in.Score, Note: in.Note})
}
