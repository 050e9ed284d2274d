package pages

import (
	"strings"

	"gavel/systemd/doctor"
	"gavel/web/route"
	"gavel/web/service"
)

func (p *Pages) doctorRoutes() []route.Route {
	return []route.Route{
		at(get, "/admin/doctor", service.OpOperate, func(r *route.Request) error { return p.examine(r, doctor.Disk, doctor.Clock) }),
		at(post, "/admin/doctor", service.OpDoctor, func(r *route.Request) error { return p.examine(r, strings.Fields(r.FormValue("checks"))...) }),
	}
}

type doctorPage struct {
	doctor.Report
	// Whole says that every check was run.
	Whole bool
}

func (p *Pages) examine(r *route.Request, checks ...string) error {
	report, err := p.service.Examine(r.Scope(), r.Caller, checks)
	if err != nil {
		return err
	}
	return p.render(r, "doctor", doctorPage{report, len(checks) == 0})
}
