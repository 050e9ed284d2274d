package pages

import (
	"strings"

	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
)

type accountsPage struct {
	Users []service.User
	Pager pager
	// Draft is a new account that was refused.
	Draft service.NewUser
	// Done names the message about what was just done to Subject.
	Done, Subject, Secret string
}

func (p *Pages) accounts(r *route.Request) error { return p.showAccounts(r, accountsPage{}, nil) }

// showAccounts adds the list, newest first, to the outcome of a form.
func (p *Pages) showAccounts(r *route.Request, page accountsPage, outcome error) error {
	number := pageNumber(r)
	list, err := p.service.Users(r.Caller, service.UserQuery{Page: service.Page{Offset: (number - 1) * pageSize, Limit: pageSize}})
	if err != nil {
		return err
	}
	page.Users, page.Pager = list.Users, newPager(number, list.Total, "/admin/accounts")
	if outcome != nil {
		page.Done = ""
		return p.refuse(r, "accounts", page, outcome)
	}
	page.Draft = service.NewUser{}
	return p.render(r, "accounts", page)
}

func (p *Pages) createAccount(r *route.Request) error {
	draft := service.NewUser{Name: strings.TrimSpace(r.FormValue("name")), Role: store.Role(r.FormValue("role"))}
	if password := r.FormValue("password"); password != "" {
		draft.Password = &password
	}
	_, err := p.service.CreateUser(r.Scope(), r.Caller, draft)
	return p.showAccounts(r, accountsPage{Draft: draft, Done: "accounts.added", Subject: draft.Name}, err)
}

func (p *Pages) setPassword(r *route.Request) error {
	name := r.FormValue("name")
	_, err := p.service.UpdateUser(r.Scope(), r.Caller, name, service.UserChange{Password: new(r.FormValue("password"))})
	return p.showAccounts(r, accountsPage{Done: "accounts.changed", Subject: name}, err)
}

func (p *Pages) createAccountToken(r *route.Request) error {
	name := r.FormValue("name")
	secret, err := p.newSecret(r, name)
	return p.showAccounts(r, accountsPage{Done: "accounts.issued", Subject: name, Secret: secret}, err)
}
