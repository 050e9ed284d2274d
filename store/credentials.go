package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Credential is an API token or a browser's session. Only its secret's hash is kept.
type Credential struct {
	// ID names the credential in limits and logs, and reveals nothing of the secret.
	ID      string    `json:"id"`
	User    uint64    `json:"user"`
	Created time.Time `json:"created"`
	// Address and Device tell where a session was opened.
	Address string `json:"address,omitempty"`
	Device  string `json:"device,omitempty"`
	// Expires is zero for a token.
	Expires time.Time `json:"expires,omitzero"`
}

// IsSession reports whether the credential is a browser's.
func (c Credential) IsSession() bool { return !c.Expires.IsZero() }

func (c Credential) expired(now time.Time) bool { return c.IsSession() && now.After(c.Expires) }

type secretHash [sha256.Size]byte

func (a *accounts) grant(hash secretHash, c Credential) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.credentials[hash] = c
	a.held[c.User]++
}

func (a *accounts) revoke(hash secretHash) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if c, ok := a.credentials[hash]; ok {
		delete(a.credentials, hash)
		a.held[c.User]--
	}
}

// AddCredential stores c under a new secret, which it returns.
func (s *Store) AddCredential(c Credential) (secret string, err error) {
	secret = "gavel_" + rand.Text()
	hash := sha256.Sum256([]byte(secret))
	c.ID = hex.EncodeToString(hash[:6])
	return secret, s.update(func(tx *bolt.Tx) error {
		tx.OnCommit(func() { s.accounts.grant(hash, c) })
		return put(tx.Bucket(credentialsBucket), hash[:], c)
	})
}

// Credential returns what a secret stands for, unless it is unknown or has expired.
func (s *Store) Credential(secret string, now time.Time) (Credential, bool) {
	hash := sha256.Sum256([]byte(secret))
	s.accounts.mu.RLock()
	defer s.accounts.mu.RUnlock()
	c, ok := s.accounts.credentials[hash]
	return c, ok && !c.expired(now)
}

// CredentialCount is how many tokens and sessions an account holds.
func (s *Store) CredentialCount(user uint64) int {
	s.accounts.mu.RLock()
	defer s.accounts.mu.RUnlock()
	return s.accounts.held[user]
}

// Credentials returns the credentials that match, in no order.
func (s *Store) Credentials(match func(Credential) bool) (found []Credential) {
	for _, c := range s.matching(match) {
		found = append(found, c)
	}
	return found
}

func (s *Store) matching(match func(Credential) bool) map[secretHash]Credential {
	s.accounts.mu.RLock()
	defer s.accounts.mu.RUnlock()
	found := map[secretHash]Credential{}
	for hash, c := range s.accounts.credentials {
		if match(c) {
			found[hash] = c
		}
	}
	return found
}

// RemoveCredentials revokes every credential that matches.
func (s *Store) RemoveCredentials(match func(Credential) bool) error {
	doomed := s.matching(match)
	if len(doomed) == 0 {
		return nil
	}
	return s.update(func(tx *bolt.Tx) error { return s.removeCredentials(tx, doomed) })
}

func (s *Store) removeCredentials(tx *bolt.Tx, doomed map[secretHash]Credential) error {
	for hash := range doomed {
		if err := remove(tx.Bucket(credentialsBucket), hash[:]); err != nil {
			return err
		}
		tx.OnCommit(func() { s.accounts.revoke(hash) })
	}
	return nil
}
