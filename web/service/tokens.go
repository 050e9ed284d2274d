package service

import (
	"context"
	"slices"
	"time"

	"gavel/store"
)

// Token is an API token. Its Secret is known only when it is created.
type Token struct {
	ID      string    `json:"id"`
	Secret  string    `json:"token,omitempty"`
	Created time.Time `json:"created"`
}

// CreateToken makes a token for the caller's own account or, for an admin, anyone's.
func (s *Service) CreateToken(ctx context.Context, c Caller, name string) (Token, error) {
	user, err := s.managedUser(c, name)
	if err != nil {
		return Token{}, err
	}
	if s.store.CredentialCount(user.ID) >= maxCredentials && len(s.credentials(user.ID, false)) >= maxCredentials {
		return Token{}, Errorf(Conflict, "An account may hold %d tokens. Revoke one first.", maxCredentials)
	}
	token := Token{Created: time.Now()}
	st := s.auditedIf(c.IsTeacher(), c.Did("token.create", user.Name, ""))
	err = s.core.Writing(ctx, func() (err error) {
		token.Secret, err = st.AddCredential(store.Credential{User: user.ID, Created: token.Created})
		return err
	})
	credential, _ := s.store.Credential(token.Secret, token.Created)
	token.ID = credential.ID
	return token, err
}

// Tokens lists an account's tokens, oldest first.
func (s *Service) Tokens(c Caller, name string) ([]Token, error) {
	user, err := s.managedUser(c, name)
	if err != nil {
		return nil, err
	}
	tokens := []Token{}
	for _, credential := range s.credentials(user.ID, false) {
		tokens = append(tokens, Token{ID: credential.ID, Created: credential.Created})
	}
	return tokens, nil
}

// RevokeToken removes one of an account's tokens.
func (s *Service) RevokeToken(ctx context.Context, c Caller, name, id string) error {
	tokens, err := s.Tokens(c, name)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(tokens, func(t Token) bool { return t.ID == id }) {
		return Missing("token", id)
	}
	return s.revoke(ctx, s.auditedIf(c.IsTeacher(), c.Did("token.revoke", name, id)), func(other store.Credential) bool { return other.ID == id })
}
