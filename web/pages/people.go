package pages

import (
	"net/url"

	"github.com/gofiber/fiber/v2"

	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
)

func (p *Pages) peopleRoutes() []route.Route {
	account, register := shower(p.account), shower(p.registration)
	return []route.Route{
		public(at(get, "/register", service.OpSignIn, register.page)),
		public(at(post, "/register", service.OpSignIn, register.form(p.register))),
		at(get, "/users/:name", service.OpRead, p.progress),
		at(get, "/users/:name/account", service.OpRead, account.page),
		at(post, "/users/:name/account", service.OpManage, account.form(p.updateAccount)),
		at(post, "/users/:name/password", service.OpWrite, account.form(p.changePassword)),
		at(post, "/users/:name/sign-out", service.OpWrite, account.form(p.endSession)),
		at(post, "/users/:name/reset", service.OpManage, p.resetPassword),
		at(get, "/admin/audit", service.OpOperate, p.audit),
	}
}

func userPath(name string) string { return "/users/" + url.PathEscape(name) }

func accountPath(r *route.Request) string { return userPath(r.Params("name")) + "/account" }

// personPage serves the tabs about an account, one's own or a pupil's.
type personPage struct {
	User        service.User
	Own         bool
	Progress    service.Progress
	Assignments []school.Assignment
	Submissions []service.Submission
	Sessions    []service.SignedIn
}

func (p *Pages) personPage(r *route.Request) (personPage, error) {
	user, err := p.service.Account(r.Caller, r.Params("name"))
	return personPage{User: user, Own: err == nil && user.Name == r.Caller.User.Name}, err
}

func (p *Pages) progress(r *route.Request) error {
	page, err := p.personPage(r)
	if err != nil {
		return err
	}
	name := page.User.Name
	if page.Progress, err = p.service.Progress(r.Caller, name, service.Page{Limit: classSize}); err != nil {
		return err
	}
	assignments, err := p.service.Assignments(r.Caller, school.AssignmentQuery{User: name})
	if err != nil {
		return err
	}
	recent, err := p.service.Submissions(r.Scope(), r.Caller, service.SubmissionQuery{User: name, Limit: homeRows})
	if err != nil {
		return err
	}
	page.Assignments, page.Submissions = assignments.Assignments, recent.Submissions
	return p.render(r, "user", page)
}

func (p *Pages) account(r *route.Request, refusal error) error {
	page, err := p.personPage(r)
	if err != nil {
		return err
	}
	list, err := p.service.Sessions(r.Caller, page.User.Name)
	if err != nil {
		return err
	}
	page.Sessions = list.Sessions
	return p.show(r, "user-account", page, refusal)
}

func (p *Pages) updateAccount(r *route.Request) (string, error) {
	change := service.UserChange{DisplayName: new(formLine(r, "display"))}
	if role := r.FormValue("role"); role != "" {
		change.Role = new(store.Role(role))
	}
	if password := r.FormValue("password"); password != "" {
		change.Password = &password
	}
	_, err := p.service.UpdateUser(r.Scope(), r.Caller, r.Params("name"), change)
	return done(accountPath(r), "saved"), err
}

// changePassword changes the caller's own, whatever name the path has.
func (p *Pages) changePassword(r *route.Request) (string, error) {
	if r.FormValue("new") != r.FormValue("again") {
		return "", mistake(r, "mismatch")
	}
	err := p.service.ChangePassword(r.Scope(), r.Caller, service.PasswordChange{Old: r.FormValue("old"), New: r.FormValue("new")})
	return done(userPath(r.Caller.User.Name)+"/account", "password"), err
}

func (p *Pages) endSession(r *route.Request) (string, error) {
	return done(accountPath(r), "signedout"), p.service.EndSession(r.Scope(), r.Caller, r.Params("name"), r.FormValue("session"))
}

func (p *Pages) resetPassword(r *route.Request) error {
	reset, err := p.service.ResetPassword(r.Scope(), r.Caller, r.Params("name"))
	if err != nil {
		return err
	}
	r.Set(fiber.HeaderCacheControl, "no-store")
	return p.render(r, "user-reset", struct {
		service.NewPassword
		Back string
	}{reset, nextPath(r)})
}

type registerPage struct {
	Open bool
	Code string
}

func (p *Pages) registration(r *route.Request, refusal error) error {
	if r.Caller.User != nil && refusal == nil {
		return seeOther(r, "/courses")
	}
	return p.show(r, "register", registerPage{p.service.RegistrationOpen(), r.Query("code")}, refusal)
}

func (p *Pages) register(r *route.Request) (string, error) {
	if r.FormValue("password") != r.FormValue("again") {
		return "", mistake(r, "mismatch")
	}
	session, err := p.service.Register(r.Scope(), r.Caller, school.Registration{
		Code: r.FormValue("code"), Name: r.FormValue("name"), DisplayName: r.FormValue("display"), Password: r.FormValue("password"),
	})
	if err == nil {
		r.SetSession(session)
	}
	return done("/", "joined"), err
}
