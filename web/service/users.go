package service

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"gavel/store"
)

const maxNameLength = 64

var namePattern = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.@-]*$`)

// User is an account as callers see it.
type User struct {
	Name        string     `json:"name"`
	Role        store.Role `json:"role"`
	HasPassword bool       `json:"has_password"`
	OwnTenant   bool       `json:"own_tenant"`
	Created     time.Time  `json:"created"`
}

func userView(u *store.User) User {
	return User{u.Name, u.Role, u.PasswordHash != "", u.OwnTenant, u.Created}
}

// NewUser describes an account to create. Without a password it has tokens only.
type NewUser struct {
	Name        string     `json:"name"`
	DisplayName string     `json:"display_name"`
	Password    *string    `json:"password"`
	Role        store.Role `json:"role"` // Student if empty
	OwnTenant   bool       `json:"own_tenant"`
}

// UserChange describes a change to an account. Nil fields stay as they are.
type UserChange struct {
	Password  *string     `json:"password"`
	Role      *store.Role `json:"role"`
	OwnTenant *bool       `json:"own_tenant"`
}

func checkRole(role store.Role) error {
	if !slices.Contains([]store.Role{store.Student, store.Teacher, store.Admin, store.Service}, role) {
		return Errorf(Invalid, "The role %.40q is none of student, teacher, admin and service.", role)
	}
	return nil
}

func checkName(name string) error {
	if !namePattern.MatchString(name) || utf8.RuneCountInString(name) > maxNameLength {
		return Errorf(Invalid, "A name has up to %d letters, digits and the marks _ . @ -, and starts with a letter or digit.", maxNameLength)
	}
	return nil
}

func checkDisplayName(name string) error { return checkLine("A display name", name, maxNameLength) }

// checkLine refuses a text that is no single line of up to limit characters.
func checkLine(what, text string, limit int) error {
	if !utf8.ValidString(text) || utf8.RuneCountInString(text) > limit || strings.ContainsFunc(text, unicode.IsControl) {
		return Errorf(Invalid, "%s is one line of up to %d characters.", what, limit)
	}
	return nil
}

// CreateUser adds an account, for an admin.
func (s *Service) CreateUser(ctx context.Context, c Caller, n NewUser) (_ User, err error) {
	if err := c.mustBeAdmin(); err != nil {
		return User{}, err
	}
	if err := cmp.Or(checkName(n.Name), checkDisplayName(n.DisplayName)); err != nil {
		return User{}, err
	}
	user := &store.User{Name: n.Name, Role: cmp.Or(n.Role, store.Student), OwnTenant: n.OwnTenant, Created: time.Now()}
	if err := checkRole(user.Role); err != nil {
		return User{}, err
	}
	if n.Password != nil {
		if user.PasswordHash, err = s.newPasswordHash(ctx, *n.Password); err != nil {
			return User{}, err
		}
	}
	err = s.writing(ctx, func() (err error) {
		user, err = s.store.AddUser(*user)
		return err
	})
	if errors.Is(err, store.ErrExists) {
		err = Errorf(Conflict, "The name %q is taken.", n.Name)
	}
	if err != nil {
		return User{}, err
	}
	return userView(user), nil
}

// UpdateUser changes an account, for an admin. A new password ends its other sessions.
func (s *Service) UpdateUser(ctx context.Context, c Caller, name string, change UserChange) (User, error) {
	if err := c.mustBeAdmin(); err != nil {
		return User{}, err
	}
	user, err := s.managedUser(c, name)
	if err != nil {
		return User{}, err
	}
	if change.Role != nil {
		if user.ID == c.User.ID && *change.Role != store.Admin {
			return User{}, Errorf(Conflict, "An admin cannot give up that role, lest none be left. Ask another admin.")
		}
		if err := checkRole(*change.Role); err != nil {
			return User{}, err
		}
	}
	var hash string
	if change.Password != nil {
		if hash, err = s.newPasswordHash(ctx, *change.Password); err != nil {
			return User{}, err
		}
	}
	err = s.writing(ctx, func() (err error) {
		user, err = s.store.UpdateUser(user.ID, func(u *store.User) {
			u.PasswordHash, u.Role, u.OwnTenant = cmp.Or(hash, u.PasswordHash), *cmp.Or(change.Role, &u.Role), *cmp.Or(change.OwnTenant, &u.OwnTenant)
		})
		if err != nil || hash == "" {
			return err
		}
		return s.store.RemoveCredentials(func(other store.Credential) bool {
			return other.User == user.ID && other.IsSession() && other.ID != c.Credential
		})
	})
	if err != nil {
		return User{}, err
	}
	s.gate.ForgetViews()
	return userView(user), nil
}

// Users lists the accounts, for an admin.
func (s *Service) Users(c Caller) ([]User, error) {
	if err := c.mustBeAdmin(); err != nil {
		return nil, err
	}
	var users []User
	for _, u := range s.store.Users() {
		users = append(users, userView(u))
	}
	return users, nil
}

// Me is the caller's own account.
func (s *Service) Me(c Caller) (User, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return User{}, err
	}
	return userView(c.User), nil
}

// managedUser finds an account that is the caller's own, or any for an admin.
func (s *Service) managedUser(c Caller, name string) (*store.User, error) {
	user := s.store.UserNamed(name)
	if user != nil && c.actsFor(user.ID) {
		return user, nil
	}
	return nil, cmp.Or(c.mustBeAdmin(), missing("user", name))
}
