package api

import (
	"net/http"

	"gavel/systemd/doctor"
	"gavel/web/route"
	"gavel/web/service"
)

type examination struct {
	Checks []string `json:"checks,omitempty"`
}

func (a api) healthRoutes() []route.Route {
	return []route.Route{
		endpoint("GET /status", service.OpOperate, http.StatusOK, "Get the server's version and address",
			func(r *route.Request, _ none) (service.About, error) { return a.About(r.Caller) }),
		endpoint("POST /doctor", service.OpDoctor, http.StatusOK, "Check the machine",
			func(r *route.Request, e examination) (doctor.Report, error) {
				return a.Examine(r.Scope(), r.Caller, e.Checks)
			}),
	}
}
