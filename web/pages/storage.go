package pages

import (
	"gavel/web/route"
	"gavel/web/service"
)

func (p *Pages) storageRoutes() []route.Route {
	return []route.Route{
		at(get, "/admin/backups", service.OpOperate, p.backups),
		at(post, "/admin/backups", service.OpOperate, p.backUpNow),
		at(post, "/problems/:id/delete", service.OpOperate, p.deleteProblem),
	}
}

func (p *Pages) backups(r *route.Request) error {
	backups, err := p.service.Backups(r.Caller)
	if err != nil {
		return err
	}
	return p.render(r, "backups", backups)
}

func (p *Pages) backUpNow(r *route.Request) error {
	if _, err := p.service.BackUpNow(r.Caller); err != nil {
		return err
	}
	return seeOther(r, "/admin/backups")
}

func (p *Pages) deleteProblem(r *route.Request) error {
	if err := p.service.DeleteProblem(r.Scope(), r.Caller, r.Params("id")); err != nil {
		return err
	}
	return seeOther(r, "/problems")
}
