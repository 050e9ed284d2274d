package api

import (
	"net/http"

	"gavel/web/route"
	"gavel/web/service"
)

func (a api) me(r *route.Request) error { return reply(r, http.StatusOK)(a.Me(r.Caller)) }

func (a api) users(r *route.Request) error {
	return reply(r, http.StatusOK)(a.Users(r.Caller, service.UserQuery{}))
}

func (a api) createUser(r *route.Request) error {
	user, err := decode[service.NewUser](r)
	if err != nil {
		return err
	}
	return reply(r, http.StatusCreated)(a.CreateUser(r.Scope(), r.Caller, user))
}

func (a api) updateUser(r *route.Request) error {
	change, err := decode[service.UserChange](r)
	if err != nil {
		return err
	}
	return reply(r, http.StatusOK)(a.UpdateUser(r.Scope(), r.Caller, r.Params("name"), change))
}

func (a api) tokens(r *route.Request) error {
	tokens, err := a.Tokens(r.Caller, r.Params("name"))
	return reply(r, http.StatusOK)(map[string]any{"tokens": tokens}, err)
}

func (a api) createToken(r *route.Request) error {
	return reply(r, http.StatusCreated)(a.CreateToken(r.Scope(), r.Caller, r.Params("name")))
}

func (a api) revokeToken(r *route.Request) error {
	r.Status(http.StatusNoContent)
	return a.RevokeToken(r.Scope(), r.Caller, r.Params("name"), r.Params("id"))
}
