package store

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Role is what an account may do.
type Role string

// The roles. Service is for bulk grading: it has no quota and no pending count.
const (
	Admin   Role = "admin"
	Teacher Role = "teacher"
	Student Role = "student"
	Service Role = "service"
)

// User is an account. The store never changes a User that it has handed out,
// and neither may the caller.
type User struct {
	ID   uint64 `json:"id"`
	Name string `json:"name"` // unique, whatever the letter case
	Role Role   `json:"role"`
	// DisplayName is what people call its owner. It need not be unique.
	DisplayName string `json:"display_name,omitempty"`
	// Creator is the teacher who made the account, or 0.
	Creator uint64 `json:"creator,omitempty"`
	// PasswordHash is empty for an account that has tokens only.
	PasswordHash string `json:"password_hash,omitempty"`
	// OwnTenant gives the account a tenant's share of the judge to itself.
	OwnTenant bool      `json:"own_tenant,omitempty"`
	Created   time.Time `json:"created"`
}

// accounts mirrors the users and credentials buckets.
type accounts struct {
	// adding holds the names on their way to the disk, so that each is given out once.
	adding sync.Map

	mu          sync.RWMutex
	byID        map[uint64]*User
	byName      map[string]*User
	credentials map[secretHash]Credential
	held        map[uint64]int // credentials per user
}

func (a *accounts) load(tx *bolt.Tx) error {
	a.byID, a.byName = map[uint64]*User{}, map[string]*User{}
	a.credentials, a.held = map[secretHash]Credential{}, map[uint64]int{}
	if err := each(tx, usersBucket, func(_ []byte, u *User) { a.remember(u) }); err != nil {
		return err
	}
	return each(tx, credentialsBucket, func(hash []byte, c Credential) { a.grant(secretHash(hash), c) })
}

func (a *accounts) remember(u *User) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.byID[u.ID], a.byName[strings.ToLower(u.Name)] = u, u
}

// AddUser stores a new account, giving it its ID, as a member of courses. A taken name is ErrExists.
func (s *Store) AddUser(u User, courses ...uint64) (*User, error) {
	name := strings.ToLower(u.Name)
	if _, taken := s.accounts.adding.LoadOrStore(name, nil); taken {
		return nil, ErrExists
	}
	defer s.accounts.adding.Delete(name)
	if s.UserNamed(u.Name) != nil {
		return nil, ErrExists
	}
	return &u, s.update(func(tx *bolt.Tx) (err error) {
		if u.ID, err = nextID(tx.Bucket(usersBucket)); err != nil {
			return err
		}
		for _, course := range courses {
			_, err := s.Courses.change(tx, course, func(c *Course) error {
				c.Enrol(u.ID)
				return nil
			})
			if err != nil {
				return err
			}
		}
		return s.putUser(tx, &u)
	})
}

// UpdateUser stores what change makes of an account, whose ID and name must stay.
// With a new password, those of its credentials that are void go in the same transaction.
func (s *Store) UpdateUser(id uint64, change func(*User), void func(Credential) bool) (u *User, err error) {
	err = s.update(func(tx *bolt.Tx) error {
		if u, err = get[*User](tx.Bucket(usersBucket), key(id)); err != nil {
			return err
		}
		password := u.PasswordHash
		if change(u); u.PasswordHash != password {
			if err := s.removeCredentials(tx, s.matching(func(c Credential) bool { return c.User == id && void(c) })); err != nil {
				return err
			}
		}
		return s.putUser(tx, u)
	})
	return u, err
}

func (s *Store) putUser(tx *bolt.Tx, u *User) error {
	tx.OnCommit(func() { s.accounts.remember(u) })
	return put(tx.Bucket(usersBucket), key(u.ID), u)
}

// User returns the account with that id, or nil.
func (s *Store) User(id uint64) *User {
	s.accounts.mu.RLock()
	defer s.accounts.mu.RUnlock()
	return s.accounts.byID[id]
}

// UserNamed returns the account with that name in any letter case, or nil.
func (s *Store) UserNamed(name string) *User {
	s.accounts.mu.RLock()
	defer s.accounts.mu.RUnlock()
	return s.accounts.byName[strings.ToLower(name)]
}

// Users lists every account, oldest first.
func (s *Store) Users() []*User {
	s.accounts.mu.RLock()
	defer s.accounts.mu.RUnlock()
	return slices.SortedFunc(maps.Values(s.accounts.byID), func(a, b *User) int { return cmp.Compare(a.ID, b.ID) })
}

// HasUsers reports whether any account exists.
func (s *Store) HasUsers() bool {
	s.accounts.mu.RLock()
	defer s.accounts.mu.RUnlock()
	return len(s.accounts.byID) > 0
}
