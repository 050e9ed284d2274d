package api

import (
	"bytes"
	"io"
	"net/http"
	"time"

	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
)

type rosterQuery struct {
	school.RosterOptions
	DryRun bool `json:"dry_run"`
	// Background answers at once, with an import to ask after.
	Background bool `json:"background"`
}

type rosterImportList struct {
	Imports []school.RosterImport `json:"imports"`
}

func (a api) rosterRoutes() []route.Route {
	const ok, search = http.StatusOK, " /assignments/:assignment/similarity"
	return []route.Route{
		raw("POST /users/import", service.OpRoster, ok, "Import a roster, or preview it", sheets, "", a.importRoster),
		endpoint("GET /rosters", service.OpOperate, ok, "List your roster imports of the last hour", func(r *route.Request, _ none) (rosterImportList, error) {
			imports, err := a.RosterImports(r.Caller)
			return rosterImportList{imports}, err
		}),
		endpoint("GET /rosters/:id", service.OpOperate, ok, "Read a roster import", func(r *route.Request, _ none) (school.RosterImport, error) {
			return a.RosterImport(r.Scope(), r.Caller, r.Params("id"), 0)
		}),

		endpoint("POST"+search, service.OpOperate, http.StatusAccepted, "Search for copied code",
			numbered("assignment", func(r *route.Request, id uint64, _ none) (school.Similarity, error) {
				return a.FindSimilar(r.Scope(), r.Caller, id)
			})),
		endpoint("PATCH"+search, service.OpOperate, ok, "Pause or resume the search",
			pausing("assignment", a.PauseSimilarity)),
		endpoint("GET"+search, service.OpOperate, ok, "List the similar pairs", list("assignment", a.Similarity)),
		endpoint("GET"+search+"/:rank", service.OpOperate, ok, "Read a similar pair, with its code",
			numbered("assignment", func(r *route.Request, id uint64, _ none) (school.Similarity, error) {
				rank, err := pathNumber(r, "rank")
				if err != nil {
					return school.Similarity{}, err
				}
				return a.SimilarPair(r.Caller, id, rank)
			})),
	}
}

func (a api) importRoster(r *route.Request, q rosterQuery) (result school.RosterImport, err error) {
	r.Stream = bytes.NewReader(r.Body())
	_, file, err := r.Upload()
	if err != nil {
		return result, err
	}
	table, err := io.ReadAll(file)
	if err != nil {
		return result, err
	}
	if q.DryRun {
		result.Roster, err = a.PreviewRoster(r.Caller, table, q.RosterOptions)
		result.Total = result.Count(service.Created)
		return result, err
	}
	if result, err = a.ImportRoster(r.Scope(), r.Caller, table, q.RosterOptions); err != nil || q.Background {
		return result, err
	}
	// The wait ends before the request's own time does, so that the reply names the import.
	return a.RosterImport(r.Scope(), r.Caller, result.ID, service.OpRoster.Timeout-time.Minute)
}
