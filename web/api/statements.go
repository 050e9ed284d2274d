package api

import (
	"net/http"
	"os"
	"path"

	"gavel/judge/problem"
	"gavel/web/route"
	"gavel/web/service"
)

// statementRoutes serve what a problem's page shows, to those who may see that page.
func (a api) statementRoutes() []route.Route {
	const ok = http.StatusOK
	return []route.Route{
		endpoint("GET /lookup", service.OpLookUp, ok, "Find the problem that a name means, and where to submit it", inScope(a.LookUp)),
		endpoint("GET /problems/:id/statements", service.OpLookUp, ok, "List a problem's statements and attachments",
			func(r *route.Request, _ none) (service.Statements, error) {
				return a.Statements(r.Scope(), r.Caller, r.Params("id"), func(f problem.File) string {
					return string(r.Prefix) + "/api/v1/problems/" + r.Params("id") + "/files/" + f.Hash
				})
			}),
		endpoint("GET /problems/:id/samples", service.OpLookUp, ok, "List a problem's samples, and how they are judged",
			func(r *route.Request, _ none) (service.Samples, error) {
				return a.Samples(r.Scope(), r.Caller, r.Params("id"))
			}),
		raw("GET /problems/:id/files/:hash", service.OpLookUp, ok, "Download a statement, image, attachment or sample", "", anyFile, a.problemFile),
	}
}

func (a api) problemFile(r *route.Request, _ none) (none, error) {
	f, err := a.PublicFile(r.Scope(), r.Caller, r.Params("id"), r.Params("hash"))
	if err != nil {
		return none{}, err
	}
	return none{}, sendFile(r, f)
}

func sendFile(r *route.Request, f problem.File) error {
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	r.Download(path.Base(f.Name))
	return r.SendStream(file, int(f.Size)) // which closes it
}
