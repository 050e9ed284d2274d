package api

import (
	"net/http"

	"github.com/gofiber/fiber/v2"

	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/authoring"
)

type problemDetails struct {
	service.ProblemSummary
	Languages   []string `json:"languages"`
	MaxScore    float64  `json:"max_score"`
	Interactive bool     `json:"interactive"`
	OutputOnly  bool     `json:"output_only"`
	InputFile   string   `json:"input_file,omitempty"`
	OutputFile  string   `json:"output_file,omitempty"`
}

type importQuery struct {
	authoring.ImportOptions
	// Name is the file's name, where the body is no form.
	Name string `json:"name"`
}

type publication struct {
	Published *bool `json:"published"`
}

type exportQuery struct {
	Version uint64 `json:"version"`
}

type installedLanguage struct {
	ID         string   `json:"id"`
	Name       string   `json:"name"`
	Extensions []string `json:"extensions"`
}

type languageList struct {
	Languages []installedLanguage `json:"languages"`
}

func (a api) problemRoutes() []route.Route {
	const ok = http.StatusOK
	return []route.Route{
		endpoint("GET /problems", service.OpList, ok, "List and search problems", a.problems),
		raw("POST /problems", service.OpImport, http.StatusCreated, "Import a package or a bank", zipFile+", "+fiber.MIMEMultipartForm, "", a.importProblems),
		endpoint("GET /problems/:id", service.OpRead, ok, "Get a problem", a.problem),
		endpoint("PATCH /problems/:id", service.OpOperate, ok, "Publish or hide a problem", a.publish),
		raw("GET /problems/:id/export", service.OpExport, ok, "Download a problem as a Kattis package", "", zipFile,
			download(func(r *route.Request, q exportQuery) (service.Package, error) {
				return a.Export(r.Caller, r.Params("id"), q.Version)
			})),
		endpoint("POST /problems/:id/rejudge", service.OpOperate, http.StatusAccepted, "Judge a problem's submissions again",
			func(r *route.Request, _ none) (service.Job, error) {
				return a.Rejudge(r.Scope(), r.Caller, r.Params("id"))
			}),
		endpoint("GET /tags", service.OpRead, ok, "List the problems' tags", asCaller(a.Tags)),
		endpoint("GET /languages", service.OpRead, ok, "List the installed languages", a.languages),
	}
}

func (a api) problems(r *route.Request, q service.ProblemQuery) (service.ProblemList, error) {
	found, err := a.Problems(r.Scope(), r.Caller, q)
	r.MarkAge(found.AsOf)
	return found, err
}

func (a api) problem(r *route.Request, _ none) (problemDetails, error) {
	p, err := a.Problem(r.Scope(), r.Caller, r.Params("id"))
	if err != nil {
		return problemDetails{}, err
	}
	return detailsOf(p), nil
}

func detailsOf(p service.Problem) problemDetails {
	languages := []string{}
	for _, l := range p.Languages {
		languages = append(languages, l.ID)
	}
	c := p.Content
	return problemDetails{p.ProblemSummary, languages, c.MaxScore, c.Interactor != nil, c.OutputOnly, c.InputFile, c.OutputFile}
}

func (a api) importProblems(r *route.Request, q importQuery) (authoring.ImportReport, error) {
	name, file, err := r.Upload()
	if err == nil {
		err = readQuery(r, &q) // again, with the form's fields
	}
	if err != nil {
		return authoring.ImportReport{}, err
	}
	return a.Import(r.Scope(), r.Caller, name, file, q.ImportOptions)
}

func (a api) publish(r *route.Request, change publication) (service.ProblemSummary, error) {
	if change.Published == nil {
		return service.ProblemSummary{}, service.Errorf(service.Invalid, `Set "published" to true or false.`)
	}
	return a.Publish(r.Scope(), r.Caller, r.Params("id"), *change.Published)
}

func (a api) languages(*route.Request, none) (languageList, error) {
	languages := []installedLanguage{}
	for _, l := range a.Languages() {
		languages = append(languages, installedLanguage{l.ID, l.Name, l.Extensions})
	}
	return languageList{languages}, nil
}
