package api

import (
	"net/http"

	"gavel/web/route"
	"gavel/web/service"
)

func (a api) problems(r *route.Request) error {
	q := query{Request: r}
	selection := service.ProblemQuery{Tag: r.Query("tag"), Search: r.Query("search"), Offset: q.number("offset", 0), Limit: q.number("limit", 0)}
	if q.err != nil {
		return q.err
	}
	list, err := a.Problems(r.Scope(), r.Caller, selection)
	r.MarkAge(list.AsOf)
	return reply(r, http.StatusOK)(list, err)
}

func (a api) problem(r *route.Request) error {
	p, err := a.Problem(r.Scope(), r.Caller, r.Params("id"))
	if err != nil {
		return err
	}
	languages := []string{}
	for _, l := range p.Languages {
		languages = append(languages, l.ID)
	}
	return r.JSON(struct {
		service.ProblemSummary
		Languages   []string `json:"languages"`
		MaxScore    float64  `json:"max_score"`
		Interactive bool     `json:"interactive"`
		OutputOnly  bool     `json:"output_only"`
		InputFile   string   `json:"input_file,omitempty"`
		OutputFile  string   `json:"output_file,omitempty"`
	}{p.ProblemSummary, languages, p.Content.MaxScore, p.Content.Interactor != nil, p.Content.OutputOnly, p.Content.InputFile, p.Content.OutputFile})
}

func (a api) importProblems(r *route.Request) error {
	name, file, err := r.Upload()
	if err != nil {
		return err
	}
	q := query{Request: r}
	options := service.ImportOptions{Publish: q.flag("publish"), Problem: r.Query("problem")}
	if q.err != nil {
		return q.err
	}
	return reply(r, http.StatusCreated)(a.Import(r.Scope(), r.Caller, name, file, options))
}

func (a api) publish(r *route.Request) error {
	change, err := decode[struct{ Published *bool }](r)
	if err != nil {
		return err
	}
	if change.Published == nil {
		return service.Errorf(service.Invalid, `Set "published" to true or false.`)
	}
	return reply(r, http.StatusOK)(a.Publish(r.Scope(), r.Caller, r.Params("id"), *change.Published))
}

func (a api) export(r *route.Request) error {
	q := query{Request: r}
	version := q.number("version", 0)
	if q.err != nil {
		return q.err
	}
	pkg, err := a.Export(r.Caller, r.Params("id"), uint64(version))
	if err != nil {
		return err
	}
	r.Download(pkg.FileName)
	r.Type("zip")
	r.Writer = pkg.Write
	return nil
}

func (a api) languages(r *route.Request) error {
	type language struct {
		ID         string   `json:"id"`
		Name       string   `json:"name"`
		Extensions []string `json:"extensions"`
	}
	languages := []language{}
	for _, l := range a.Languages() {
		languages = append(languages, language{l.ID, l.Name, l.Extensions})
	}
	return r.JSON(map[string]any{"languages": languages})
}
