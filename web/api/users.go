package api

import (
	"net/http"

	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
)

type tokenList struct {
	Tokens []service.Token `json:"tokens"`
}

func (a api) userRoutes() []route.Route {
	const ok, created, done = http.StatusOK, http.StatusCreated, http.StatusNoContent
	return []route.Route{
		endpoint("GET /me", service.OpRead, ok, "Get the caller's account",
			func(r *route.Request, _ none) (service.User, error) { return a.Me(r.Caller) }),
		endpoint("PUT /me/password", service.OpWrite, done, "Change the caller's password",
			func(r *route.Request, in service.PasswordChange) (none, error) {
				return none{}, a.ChangePassword(r.Scope(), r.Caller, in)
			}),
		open(endpoint("POST /registrations", service.OpSignIn, done, "Create a student by a course's join code, and set its session cookie", a.register)),

		endpoint("GET /users", service.OpOperate, ok, "List accounts", asCaller(a.Users)),
		endpoint("POST /users", service.OpOperate, created, "Create an account", inScope(a.CreateUser)),
		endpoint("PATCH /users/:name", service.OpOperate, ok, "Change an account",
			func(r *route.Request, in service.UserChange) (service.User, error) {
				return a.UpdateUser(r.Scope(), r.Caller, r.Params("name"), in)
			}),
		endpoint("POST /users/:name/reset-password", service.OpOperate, ok, "Give an account a random password, and revoke its sign-ins and tokens",
			func(r *route.Request, _ none) (service.NewPassword, error) {
				return a.ResetPassword(r.Scope(), r.Caller, r.Params("name"))
			}),
		endpoint("GET /users/:name/progress", service.OpRead, ok, "Get what a pupil has solved and tried",
			func(r *route.Request, page service.Page) (service.Progress, error) {
				return a.Progress(r.Caller, r.Params("name"), page)
			}),

		endpoint("GET /users/:name/sessions", service.OpRead, ok, "List where an account is signed in",
			func(r *route.Request, _ none) (service.SessionList, error) {
				return a.Sessions(r.Caller, r.Params("name"))
			}),
		endpoint("DELETE /users/:name/sessions", service.OpWrite, done, "Sign an account out of all other browsers", a.endSession),
		endpoint("DELETE /users/:name/sessions/:id", service.OpWrite, done, "Sign an account out of one browser", a.endSession),

		endpoint("GET /users/:name/tokens", service.OpRead, ok, "List an account's tokens",
			func(r *route.Request, _ none) (tokenList, error) {
				tokens, err := a.Tokens(r.Caller, r.Params("name"))
				return tokenList{tokens}, err
			}),
		endpoint("POST /users/:name/tokens", service.OpWrite, created, "Create a token",
			func(r *route.Request, _ none) (service.Token, error) {
				return a.CreateToken(r.Scope(), r.Caller, r.Params("name"))
			}),
		endpoint("DELETE /users/:name/tokens/:id", service.OpWrite, done, "Revoke a token",
			func(r *route.Request, _ none) (none, error) {
				return none{}, a.RevokeToken(r.Scope(), r.Caller, r.Params("name"), r.Params("id"))
			}),
	}
}

func (a api) register(r *route.Request, in school.Registration) (none, error) {
	session, err := a.Register(r.Scope(), r.Caller, in)
	if err == nil {
		r.SetSession(session)
	}
	return none{}, err
}

func (a api) endSession(r *route.Request, _ none) (none, error) {
	return none{}, a.EndSession(r.Scope(), r.Caller, r.Params("name"), r.Params("id"))
}
