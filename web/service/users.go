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

// MaxNameLength is in characters, and holds for display names too.
const MaxNameLength = 64

var namePattern = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.@-]*$`)

// User is an account as callers see it.
type User struct {
	Name        string     `json:"name"`
	DisplayName string     `json:"display_name,omitempty"`
	Role        store.Role `json:"role"`
	HasPassword bool       `json:"has_password"`
	OwnTenant   bool       `json:"own_tenant"`
	Created     time.Time  `json:"created"`
}

func userView(u *store.User) User {
	return User{u.Name, u.DisplayName, u.Role, u.PasswordHash != "", u.OwnTenant, u.Created}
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
	DisplayName *string     `json:"display_name,omitempty"`
	Password    *string     `json:"password,omitempty"`
	Role        *store.Role `json:"role,omitempty"`
	OwnTenant   *bool       `json:"own_tenant,omitempty"`
}

func checkRole(role store.Role) error {
	if !slices.Contains([]store.Role{store.Student, store.Teacher, store.Admin, store.Service}, role) {
		return Errorf(Invalid, "The role %.40q is none of student, teacher, admin and service.", role)
	}
	return nil
}

// CheckName refuses what cannot be a login.
func CheckName(name string) error {
	if !namePattern.MatchString(name) || utf8.RuneCountInString(name) > MaxNameLength {
		return Errorf(Invalid, "A name has up to %d letters, digits and the marks _ . @ -, and starts with a letter or digit.", MaxNameLength)
	}
	return nil
}

// CheckDisplayName refuses what cannot be shown as a name.
func CheckDisplayName(name string) error { return CheckLine("A display name", name, MaxNameLength) }

// CheckLine refuses a text that is no single line of up to limit characters.
func CheckLine(what, text string, limit int) error {
	if !utf8.ValidString(text) || utf8.RuneCountInString(text) > limit || strings.ContainsFunc(text, unicode.IsControl) {
		return Errorf(Invalid, "%s is one line of up to %d characters.", what, limit)
	}
	return nil
}

// CreateUser adds an account, for an admin. A teacher may add students.
func (s *Service) CreateUser(ctx context.Context, c Caller, n NewUser) (User, error) {
	permitted := c.MustBeTeacher()
	if cmp.Or(n.Role, store.Student) != store.Student || n.OwnTenant {
		permitted = c.mustBeAdmin()
	}
	if permitted != nil {
		return User{}, permitted
	}
	user, err := s.core.AddUser(ctx, s.store.Audited(c.Did("user.create", n.Name, string(cmp.Or(n.Role, store.Student)))), n, c.Owner())
	if err != nil {
		return User{}, err
	}
	return userView(user), nil
}

// AddUser creates an account, and enrols it in courses.
func (s *Core) AddUser(ctx context.Context, st *store.Store, n NewUser, creator uint64, courses ...uint64) (user *store.User, err error) {
	user = &store.User{
		Name: n.Name, DisplayName: strings.TrimSpace(n.DisplayName), Role: cmp.Or(n.Role, store.Student),
		OwnTenant: n.OwnTenant, Creator: creator, Created: time.Now(),
	}
	if err := cmp.Or(CheckName(user.Name), CheckDisplayName(user.DisplayName), checkRole(user.Role)); err != nil {
		return nil, err
	}
	if n.Password != nil {
		if user.PasswordHash, err = s.NewPasswordHash(ctx, *n.Password); err != nil {
			return nil, err
		}
	}
	err = s.Writing(ctx, func() (err error) {
		user, err = st.AddUser(*user, courses...)
		return err
	})
	if errors.Is(err, store.ErrExists) {
		err = Errorf(Conflict, "The name %q is taken.", n.Name)
	}
	return user, err
}

// UpdateUser changes an account, for an admin. A teacher may change a pupil's display
// name and password. A new password ends the account's other sessions.
func (s *Service) UpdateUser(ctx context.Context, c Caller, name string, change UserChange) (User, error) {
	user, err := s.managedAccount(c, name)
	if err != nil {
		return User{}, err
	}
	if err := change.check(c, user); err != nil {
		return User{}, err
	}
	var hash string
	logged := change
	if change.Password != nil {
		if err := s.contests.MustGainNoPlace(c, user); err != nil {
			return User{}, err
		}
		if hash, err = s.core.NewPasswordHash(ctx, *change.Password); err != nil {
			return User{}, err
		}
		logged.Password = new("changed")
	}
	err = s.core.Change(ctx, c, "user.update", user.Name, AsJSON(logged), func(st *store.Store) (err error) {
		user, err = st.UpdateUser(user.ID, func(u *store.User) {
			u.PasswordHash = cmp.Or(hash, u.PasswordHash)
			Set(&u.DisplayName, change.DisplayName)
			Set(&u.Role, change.Role)
			Set(&u.OwnTenant, change.OwnTenant)
		}, sessionsBut(c.Credential))
		return err
	})
	if err != nil {
		return User{}, err
	}
	s.gate.ForgetViews()
	return userView(user), nil
}

func (change UserChange) check(c Caller, user *store.User) error {
	role := *cmp.Or(change.Role, &user.Role)
	switch {
	case !c.IsAdmin() && (change.Role != nil || change.OwnTenant != nil):
		return c.mustBeAdmin()
	case user.ID == c.User.ID && role != store.Admin:
		return Errorf(Conflict, "An admin cannot give up that role, lest none be left. Ask another admin.")
	}
	return cmp.Or(checkRole(role), CheckDisplayName(*cmp.Or(change.DisplayName, new(""))))
}

// UserQuery selects accounts. Zero fields select all.
type UserQuery struct {
	// Search is part of a name or a display name, in any letter case.
	Search string     `json:"search"`
	Role   store.Role `json:"role"`
	Page
}

// UserList is a page of accounts, newest first.
type UserList struct {
	Users []User `json:"users"`
	Total int    `json:"total"`
}

// Users lists a teacher's pupils, or for an admin all accounts.
func (s *Service) Users(c Caller, q UserQuery) (UserList, error) {
	if err := c.MustBeTeacher(); err != nil {
		return UserList{}, err
	}
	search := strings.ToLower(strings.TrimSpace(q.Search))
	found := slices.DeleteFunc(s.store.Users(), func(u *store.User) bool {
		return q.Role != "" && u.Role != q.Role || !s.core.ManagesAccount(c, u) ||
			search != "" && !strings.Contains(strings.ToLower(u.Name+" "+u.DisplayName), search)
	})
	slices.Reverse(found)
	return UserList{Mapped(Paged(found, q.Page), userView), len(found)}, nil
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
	if user != nil && c.ActsFor(user.ID) {
		return user, nil
	}
	return nil, cmp.Or(c.mustBeAdmin(), Missing("user", name))
}

// Person names an account.
type Person struct {
	Name        string `json:"name"`
	DisplayName string `json:"display_name,omitempty"`
}

// Called is the display name, or else the account's.
func (p Person) Called() string { return cmp.Or(p.DisplayName, p.Name) }

// Person names the account with an id.
func (s *Core) Person(id uint64) Person {
	if user := s.store.User(id); user != nil {
		return Person{user.Name, user.DisplayName}
	}
	return Person{Name: Local().User.Name}
}
