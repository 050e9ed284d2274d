package store

import (
	"cmp"
	"strings"

	bolt "go.etcd.io/bbolt"
)

// SaveUsers stores accounts, all or none, and enrols them in a course unless that
// is 0. One without an ID is added and given its ID; a taken name is ErrExists.
// Of the others it takes the display name, and the password's hash if that is set,
// which ends their sessions.
func (s *Store) SaveUsers(users []*User, course uint64) error {
	return s.saveUsers(users, func(tx *bolt.Tx, ids []uint64) error {
		if course == 0 {
			return nil
		}
		_, err := s.Courses.change(tx, course, func(c *Course) error {
			c.Enrol(ids...)
			return nil
		})
		return err
	})
}

// SaveContestUsers is SaveUsers with a change to a contest, which runs once the accounts have their ids.
func (s *Store) SaveContestUsers(users []*User, contest uint64, change func(*Contest) error) error {
	return s.saveUsers(users, func(tx *bolt.Tx, _ []uint64) error {
		_, err := s.Contests.change(tx, contest, change)
		return err
	})
}

func (s *Store) saveUsers(users []*User, then func(tx *bolt.Tx, ids []uint64) error) error {
	added, reset := map[*User]bool{}, map[uint64]bool{}
	for _, u := range users {
		if u.ID != 0 {
			reset[u.ID] = u.PasswordHash != ""
			continue
		}
		name := strings.ToLower(u.Name)
		if _, taken := s.accounts.adding.LoadOrStore(name, nil); taken {
			return ErrExists
		}
		defer s.accounts.adding.Delete(name)
		if added[u] = true; s.UserNamed(name) != nil {
			return ErrExists
		}
	}
	return s.update(func(tx *bolt.Tx) error {
		ids := make([]uint64, len(users))
		for i, u := range users {
			if err := s.saveUser(tx, u, added[u]); err != nil {
				return err
			}
			ids[i] = u.ID
		}
		if err := s.removeCredentials(tx, s.matching(func(c Credential) bool { return reset[c.User] && c.IsSession() })); err != nil {
			return err
		}
		return then(tx, ids)
	})
}

func (s *Store) saveUser(tx *bolt.Tx, u *User, isNew bool) (err error) {
	if isNew {
		if u.ID, err = nextID(tx.Bucket(usersBucket)); err != nil {
			return err
		}
		return s.putUser(tx, u)
	}
	stored, err := get[*User](tx.Bucket(usersBucket), key(u.ID))
	if err != nil {
		return err
	}
	stored.DisplayName, stored.PasswordHash = u.DisplayName, cmp.Or(u.PasswordHash, stored.PasswordHash)
	return s.putUser(tx, stored)
}
