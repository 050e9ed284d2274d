package pages

import (
	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
)

type accountsPage struct {
	Users  []service.User
	Search string
	Pager  pager
	// Secret is that of a token just made for Subject.
	Subject, Secret string
}

func (p *Pages) accounts(r *route.Request, refusal error) error {
	return p.showAccounts(r, accountsPage{Search: r.Query("search")}, refusal)
}

func (p *Pages) showAccounts(r *route.Request, page accountsPage, refusal error) error {
	list, err := p.service.Users(r.Caller, service.UserQuery{Search: page.Search, Page: askedPage(r, pageSize)})
	if err != nil {
		return err
	}
	page.Users, page.Pager = list.Users, newPager(pageNumber(r), list.Total, "/admin/accounts", "search", page.Search)
	return p.show(r, "accounts", page, refusal)
}

func (p *Pages) createAccount(r *route.Request) (string, error) {
	draft := service.NewUser{Name: formLine(r, "name"), DisplayName: formLine(r, "display"), Role: store.Role(r.FormValue("role"))}
	if password := r.FormValue("password"); password != "" {
		draft.Password = &password
	}
	_, err := p.service.CreateUser(r.Scope(), r.Caller, draft)
	return done("/admin/accounts", "added"), err
}

func (p *Pages) createAccountToken(r *route.Request) error {
	name := r.FormValue("for")
	secret, err := p.newSecret(r, name)
	return p.showAccounts(r, accountsPage{Subject: name, Secret: secret}, err)
}
