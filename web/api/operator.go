package api

import (
	"net/http"

	"gavel/web/route"
	"gavel/web/service"
)

func (a api) admission(r *route.Request) error { return reply(r, http.StatusOK)(a.Admission(r.Caller)) }

func (a api) switchAdmission(r *route.Request) error {
	change, err := decode[service.AdmissionChange](r)
	if err != nil {
		return err
	}
	if err := a.SwitchAdmission(r.Caller, change); err != nil {
		return err
	}
	return a.admission(r)
}

func (a api) rejudge(r *route.Request) error {
	return reply(r, http.StatusAccepted)(a.Rejudge(r.Scope(), r.Caller, r.Params("id")))
}

func (a api) jobs(r *route.Request) error {
	jobs, err := a.Jobs(r.Caller)
	return reply(r, http.StatusOK)(map[string]any{"jobs": jobs}, err)
}

func (a api) job(r *route.Request) error {
	id, err := pathNumber(r, "job")
	if err != nil {
		return err
	}
	return reply(r, http.StatusOK)(a.Job(r.Caller, id))
}

func (a api) pauseJob(r *route.Request) error {
	id, err := pathNumber(r, "job")
	if err != nil {
		return err
	}
	change, err := decode[struct{ Paused *bool }](r)
	if err != nil {
		return err
	}
	if change.Paused == nil {
		return service.Errorf(service.Invalid, `Set "paused" to true or false.`)
	}
	return reply(r, http.StatusOK)(a.PauseJob(r.Scope(), r.Caller, id, *change.Paused))
}
