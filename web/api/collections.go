package api

import (
	"net/http"

	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
)

type collectionList struct {
	Collections []*store.Collection `json:"collections"`
}

func (a api) collectionRoutes() []route.Route {
	return []route.Route{
		raw("POST /collections", service.OpImport, http.StatusAccepted, "Judge a zip of collected folders", zipFile, "",
			func(r *route.Request, in contests.NewCollection) (*store.Collection, error) {
				_, archive, err := r.Upload()
				if err != nil {
					return nil, err
				}
				return a.Collect(r.Scope(), r.Caller, in, archive)
			}),
		endpoint("GET /collections", service.OpOperate, http.StatusOK, "List the rounds of collected folders",
			func(r *route.Request, _ none) (list collectionList, err error) {
				list.Collections, err = a.Collections(r.Caller)
				return list, err
			}),
		endpoint("GET /collections/:id", service.OpOperate, http.StatusOK, "Get the results of collected folders so far", get("collection", a.Collection)),
	}
}
