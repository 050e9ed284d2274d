package api

import (
	"net/http"

	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
)

type reclaimQuery struct {
	DryRun bool `json:"dry_run"`
}

func (a api) storageRoutes() []route.Route {
	const ok = http.StatusOK
	return []route.Route{
		endpoint("GET /backups", service.OpOperate, ok, "Get the state of the scheduled backups",
			func(r *route.Request, _ none) (service.Backups, error) { return a.Backups(r.Caller) }),
		endpoint("POST /backups", service.OpOperate, http.StatusAccepted, "Start the scheduled backups now",
			func(r *route.Request, _ none) (service.Backups, error) { return a.BackUpNow(r.Caller) }),
		raw("GET /storage/archive", service.OpMaintain, ok, "Download a backup, through the data folder's socket only", "", zipFile,
			download(func(r *route.Request, _ none) (service.Package, error) { return a.Archive(r.Caller) })),
		endpoint("POST /storage/check", service.OpMaintain, ok, "Verify every record and stored file",
			func(r *route.Request, _ none) (store.Findings, error) { return a.CheckStore(r.Scope(), r.Caller) }),
		raw("POST /storage/reclaim", service.OpMaintain, ok, "Remove the files of older versions and of deleted problems", "", "",
			func(r *route.Request, q reclaimQuery) (store.Reclaimed, error) { return a.Reclaim(r.Caller, q.DryRun) }),
		endpoint("DELETE /problems/:id", service.OpOperate, http.StatusNoContent, "Delete a hidden problem that nothing refers to",
			func(r *route.Request, _ none) (none, error) {
				return none{}, a.DeleteProblem(r.Scope(), r.Caller, r.Params("id"))
			}),
	}
}
