package pages

import (
	"gavel/web/route"
	"gavel/web/service"
)

type setUpPage struct {
	// Token is empty for a visitor who came without the link.
	Token, Admin string
}

func (p *Pages) setUpForm(r *route.Request) error {
	if !p.service.NeedsSetUp() {
		return seeOther(r, "/sign-in")
	}
	page := setUpPage{Admin: service.AdminName}
	if token := r.Query("token"); p.service.CheckSetUpToken(token) == nil {
		page.Token = token
	}
	return p.render(r, "setup", page)
}

func (p *Pages) setUp(r *route.Request) error {
	page := setUpPage{Token: r.Query("token"), Admin: service.AdminName}
	if r.FormValue("password") != r.FormValue("again") {
		return p.refuse(r, "setup", page, mistake(r, "mismatch"))
	}
	session, err := p.service.SetUp(r.Scope(), r.Caller, page.Token, r.FormValue("password"))
	if err != nil {
		return p.refuse(r, "setup", page, err)
	}
	r.SetSession(session)
	return seeOther(r, "/")
}

type signInPage struct {
	Name, Next string
	// Registration means that pupils can make their own accounts.
	Registration bool
}

func (p *Pages) signInForm(r *route.Request) error {
	switch {
	case p.service.NeedsSetUp():
		return seeOther(r, "/setup")
	case r.Caller.User != nil:
		return seeOther(r, nextPath(r))
	}
	return p.render(r, "sign-in", signInPage{Next: nextPath(r), Registration: p.service.RegistrationOpen()})
}

func (p *Pages) signIn(r *route.Request) error {
	session, err := p.service.SignIn(r.Scope(), r.Caller, r.FormValue("name"), r.FormValue("password"))
	if err != nil {
		return err
	}
	r.SetSession(session)
	return seeOther(r, nextPath(r))
}

func (p *Pages) signOut(r *route.Request) error {
	if err := p.service.SignOut(r.Scope(), r.Caller); err != nil {
		return err
	}
	r.ClearSession()
	return seeOther(r, "/sign-in")
}
