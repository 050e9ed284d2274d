package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gavel/store"
)

// minOwnPassword is the shortest password that users may choose for themselves.
const minOwnPassword = 6

// CheckOwnPassword refuses a password that is too short for users to choose.
func CheckOwnPassword(password string) error {
	if utf8.RuneCountInString(password) < minOwnPassword {
		return Errorf(Invalid, "Choose a password of at least %d characters.", minOwnPassword)
	}
	return nil
}

// PupilOrSelf finds the caller's own account, also for an empty name, or one that it manages.
func (s *Core) PupilOrSelf(c Caller, name string) (*store.User, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return nil, err
	}
	if name == "" || strings.EqualFold(name, c.User.Name) {
		return c.User, nil
	}
	return s.managedAccount(c, name)
}

// managedAccount finds one of a teacher's pupils, or for an admin any account.
func (s *Service) managedAccount(c Caller, name string) (*store.User, error) {
	if err := c.MustBeTeacher(); err != nil {
		return nil, err
	}
	if user := s.store.UserNamed(name); user != nil && s.core.ManagesAccount(c, user) {
		return user, nil
	}
	return nil, Missing("user", name)
}

// NewPassword is an account's password after a reset. It is shown this once.
type NewPassword struct {
	Person
	Password string `json:"password"`
}

// ResetPassword gives an account a random password, signs it out everywhere and
// revokes its tokens, for the pupil's teacher or an admin.
func (s *Service) ResetPassword(ctx context.Context, c Caller, name string) (NewPassword, error) {
	user, err := s.managedAccount(c, name)
	if err != nil {
		return NewPassword{}, err
	}
	if err := s.contests.MustGainNoPlace(c, user); err != nil {
		return NewPassword{}, err
	}
	password := RandomPassword()
	hash, err := s.core.NewPasswordHash(ctx, password)
	if err != nil {
		return NewPassword{}, err
	}
	err = s.core.Change(ctx, c, "user.reset-password", user.Name, "", func(st *store.Store) error { return resetPassword(st, user.ID, hash, c.Credential) })
	return NewPassword{Person{user.Name, user.DisplayName}, password}, err
}

// ResetPasswordIn is ResetPassword for the owner of a data folder that no server has open.
func ResetPasswordIn(st *store.Store, name string) (NewPassword, error) {
	user := st.UserNamed(name)
	if user == nil {
		return NewPassword{}, Missing("user", name)
	}
	password := RandomPassword()
	if err := resetPassword(st.Audited(Local().Did("user.reset-password", user.Name, "")), user.ID, hashPassword(password), ""); err != nil {
		return NewPassword{}, err
	}
	return NewPassword{Person{user.Name, user.DisplayName}, password}, nil
}

// resetPassword revokes every credential but the one with the id keep.
func resetPassword(st *store.Store, user uint64, hash, keep string) error {
	_, err := st.UpdateUser(user, func(u *store.User) { u.PasswordHash = hash }, func(other store.Credential) bool { return other.ID != keep })
	return err
}

// PasswordChange is the caller's present password and its next.
type PasswordChange struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// ChangePassword sets the caller's own password, and ends its other sessions.
func (s *Service) ChangePassword(ctx context.Context, c Caller, change PasswordChange) error {
	if err := cmp.Or(c.MustBeSignedIn(), CheckOwnPassword(change.New)); err != nil {
		return err
	}
	if err := s.checkPassword(ctx, c, c.User, change.Old); err != nil {
		if errors.Is(err, errWrongPassword) {
			return Errorf(Invalid, "The present password is wrong.")
		}
		return err
	}
	hash, err := s.core.NewPasswordHash(ctx, change.New)
	if err != nil {
		return err
	}
	return s.core.Writing(ctx, func() error {
		_, err := s.store.UpdateUser(c.User.ID, func(u *store.User) { u.PasswordHash = hash }, sessionsBut(c.Credential))
		return err
	})
}

// EndSessions spares the session with the id keep.
func (s *Core) EndSessions(ctx context.Context, st *store.Store, user uint64, keep string) error {
	return s.revoke(ctx, st, func(other store.Credential) bool { return other.User == user && sessionsBut(keep)(other) })
}

// sessionsBut matches every session but the one with the id keep.
func sessionsBut(keep string) func(store.Credential) bool {
	return func(other store.Credential) bool { return other.IsSession() && other.ID != keep }
}

// SignedIn is one browser in which an account is signed in.
type SignedIn struct {
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	Address string    `json:"address,omitempty"`
	// Current marks the caller's own.
	Current bool `json:"current,omitempty"`
}

// SessionList holds all of an account's sessions, of which there are at most 100, oldest first.
type SessionList struct {
	Sessions []SignedIn `json:"sessions"`
}

// Sessions lists where the caller, or one of its pupils, is signed in.
func (s *Service) Sessions(c Caller, name string) (SessionList, error) {
	user, err := s.core.PupilOrSelf(c, name)
	if err != nil {
		return SessionList{}, err
	}
	return SessionList{Mapped(s.credentials(user.ID, true), func(session store.Credential) SignedIn {
		return SignedIn{session.ID, session.Created, session.Address, session.ID == c.Credential}
	})}, nil
}

// EndSession signs the caller, or one of its pupils, out of one browser, or with an empty id out of all but the caller's own.
func (s *Service) EndSession(ctx context.Context, c Caller, name, id string) error {
	user, err := s.core.PupilOrSelf(c, name)
	if err != nil {
		return err
	}
	st := s.auditedIf(user.ID != c.User.ID, c.Did("user.sign-out", user.Name, id))
	switch {
	case id == "":
		return s.core.EndSessions(ctx, st, user.ID, c.Credential)
	case slices.ContainsFunc(s.credentials(user.ID, true), func(session store.Credential) bool { return session.ID == id }):
		return s.revoke(ctx, st, func(other store.Credential) bool { return other.ID == id })
	}
	return Missing("session", id)
}

// Account returns the caller's own account, for an empty name too, or one that it manages.
func (s *Service) Account(c Caller, name string) (User, error) {
	user, err := s.core.PupilOrSelf(c, name)
	if err != nil {
		return User{}, err
	}
	return userView(user), nil
}
