package pages

import (
	"github.com/gofiber/fiber/v2"

	"gavel/web/route"
	"gavel/web/service"
)

type tokensPage struct {
	Tokens []service.Token
	// Secret is that of a token just made.
	Secret, Server string
}

func (p *Pages) tokens(r *route.Request) error { return p.showTokens(r, "") }

func (p *Pages) showTokens(r *route.Request, secret string) error {
	tokens, err := p.service.Tokens(r.Caller, r.Caller.User.Name)
	if err != nil {
		return err
	}
	return p.render(r, "tokens", tokensPage{tokens, secret, r.Site()})
}

func (p *Pages) createToken(r *route.Request) error {
	secret, err := p.newSecret(r, r.Caller.User.Name)
	if err != nil {
		return err
	}
	return p.showTokens(r, secret)
}

// newSecret makes a token, and keeps the page that shows it out of the browser's cache.
func (p *Pages) newSecret(r *route.Request, name string) (string, error) {
	r.Set(fiber.HeaderCacheControl, "no-store")
	token, err := p.service.CreateToken(r.Scope(), r.Caller, name)
	return token.Secret, err
}

func (p *Pages) revokeToken(r *route.Request) error {
	if err := p.service.RevokeToken(r.Scope(), r.Caller, r.Caller.User.Name, r.Params("id")); err != nil {
		return err
	}
	return seeOther(r, "/tokens")
}
