package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"slices"
	"strings"
	"time"

	"gavel/store"
)

const (
	// AdminName is the account that set-up creates.
	AdminName       = "admin"
	sessionLifetime = 30 * 24 * time.Hour
	// maxCredentials bounds an account's tokens, and apart from them its sessions.
	maxCredentials = 100
)

// Session is a browser's sign-in.
type Session struct {
	Secret string
	Device string
}

// NeedsSetUp reports whether there is no account yet.
func (s *Service) NeedsSetUp() bool { return !s.store.HasUsers() }

// SetUpToken is the secret of the set-up link. It lasts until set-up or a restart.
func (s *Service) SetUpToken() string { return s.setUpToken }

// CheckSetUpToken returns an error unless token would be accepted by SetUp.
func (s *Service) CheckSetUpToken(token string) error {
	if !s.NeedsSetUp() {
		return Errorf(Conflict, "This judge is already set up. Sign in instead.")
	}
	if subtle.ConstantTimeCompare([]byte(token), []byte(s.setUpToken)) != 1 {
		return Errorf(Forbidden, "Use the set-up link that the command gavel status shows on the server.")
	}
	return nil
}

// SetUp creates the admin's account for the holder of the set-up link, and signs it in.
func (s *Service) SetUp(ctx context.Context, c Caller, token, password string) (Session, error) {
	if err := s.CheckSetUpToken(token); err != nil {
		return Session{}, err
	}
	admin, err := s.CreateUser(ctx, Local(), NewUser{Name: AdminName, Password: &password, Role: store.Admin})
	if err != nil {
		return Session{}, err
	}
	return s.core.OpenSession(ctx, c, s.store.UserNamed(admin.Name))
}

// SignIn opens a session.
func (s *Service) SignIn(ctx context.Context, c Caller, name, password string) (Session, error) {
	user := s.claimant(strings.TrimSpace(name))
	if err := s.checkPassword(ctx, c, user, password); err != nil {
		return Session{}, err
	}
	return s.core.OpenSession(ctx, c, user)
}

// OpenSession signs in a user who has been authenticated.
func (s *Core) OpenSession(ctx context.Context, c Caller, user *store.User) (Session, error) {
	if err := s.contests.CheckSeat(user, c.Address); err != nil {
		return Session{}, err
	}
	now, device := time.Now(), cmp.Or(c.deviceID(), rand.Text())
	if err := s.homework.TakeSeat(user, device); err != nil {
		return Session{}, err
	}
	session := Session{Device: knownDevice(device, user)}
	err := s.Writing(ctx, func() (err error) {
		if s.store.CredentialCount(user.ID) >= maxCredentials {
			if sessions := s.credentials(user.ID, true); len(sessions) >= maxCredentials {
				err = s.store.RemoveCredentials(func(other store.Credential) bool { return other.ID == sessions[0].ID })
			}
		}
		if err == nil {
			session.Secret, err = s.store.AddCredential(store.Credential{
				User: user.ID, Created: now, Expires: now.Add(sessionLifetime), Address: c.Address, Device: device,
			})
		}
		return err
	})
	return session, err
}

// SignOut ends the caller's session.
func (s *Service) SignOut(ctx context.Context, c Caller) error {
	return s.revoke(ctx, s.store, func(other store.Credential) bool { return other.IsSession() && other.ID == c.Credential })
}

func (s *Service) revoke(ctx context.Context, st *store.Store, match func(store.Credential) bool) error {
	return s.core.Writing(ctx, func() error { return st.RemoveCredentials(match) })
}

// credentials lists an account's sessions or its tokens, oldest first.
func (s *Service) credentials(user uint64, sessions bool) []store.Credential {
	found := s.store.Credentials(func(c store.Credential) bool { return c.User == user && c.IsSession() == sessions })
	slices.SortFunc(found, func(a, b store.Credential) int { return a.Created.Compare(b.Created) })
	return found
}
