package api

import (
	"context"
	"net/http"

	"gavel/admit/monitor"
	"gavel/judge/queue/remote"
	"gavel/web/route"
	"gavel/web/service"
)

type jobChange struct {
	Paused *bool `json:"paused"`
}

func (a api) operatorRoutes() []route.Route {
	const ok = http.StatusOK
	return []route.Route{
		endpoint("GET /jobs", service.OpOperate, ok, "List rejudges", asCaller(a.JobPage)),
		endpoint("GET /jobs/:id", service.OpOperate, ok, "Get a rejudge's progress", get("job", a.Job)),
		endpoint("GET /jobs/:id/changes", service.OpOperate, ok, "List the verdicts that a rejudge changed", list("job", a.JobChanges)),
		endpoint("PATCH /jobs/:id", service.OpOperate, ok, "Pause or resume a rejudge", pausing("job", a.PauseJob)),
		endpoint("GET /admission", service.OpOperate, ok, "Get the state of quotas and capacity",
			func(r *route.Request, _ none) (monitor.Snapshot, error) { return a.Admission(r.Caller) }),
		endpoint("PUT /admission", service.OpOperate, ok, "Switch admission's live settings", a.switchAdmission),
		endpoint("GET /cluster", service.OpOperate, ok, "List a cluster's nodes",
			func(r *route.Request, _ none) (remote.Status, error) { return a.Nodes(r.Caller) }),
		endpoint("GET /audit", service.OpOperate, ok, "List what staff have changed", asCaller(a.AuditLog)),
	}
}

func (a api) switchAdmission(r *route.Request, change service.AdmissionChange) (monitor.Snapshot, error) {
	if err := a.SwitchAdmission(r.Caller, change); err != nil {
		return monitor.Snapshot{}, err
	}
	return a.Admission(r.Caller)
}

// pausing makes a handler of a use case that pauses or resumes a job.
func pausing[Out any](what string, pause func(context.Context, service.Caller, uint64, bool) (Out, error)) handler[jobChange, Out] {
	return numbered(what, func(r *route.Request, id uint64, change jobChange) (out Out, err error) {
		if change.Paused == nil {
			return out, service.Errorf(service.Invalid, `Set "paused" to true or false.`)
		}
		return pause(r.Scope(), r.Caller, id, *change.Paused)
	})
}
