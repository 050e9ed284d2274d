package service

import (
	"context"
	"crypto/sha256"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"gavel/store"
)

const (
	// rememberFor is how long a verified Basic credential needs no hashing.
	rememberFor = 5 * time.Minute
	// maxMisses is how many wrong passwords make it forgotten. Until then its owner
	// outlasts a neighbour's guessing; for ever, and guesses would meet no limit.
	maxMisses = 200
)

// basicMemory remembers the Basic credential last verified for an account at an address.
type basicMemory struct {
	salt     string
	checking singleflight.Group

	mu       sync.Mutex
	verified map[basicKey]remembered
}

type basicKey struct {
	user    uint64
	address string
}

type remembered struct {
	proof  [sha256.Size]byte
	until  time.Time
	misses int
}

func (m *basicMemory) knows(key basicKey, proof [sha256.Size]byte, now time.Time) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	seen := m.verified[key]
	if now.After(seen.until) || seen.misses >= maxMisses {
		return false
	}
	if seen.proof != proof {
		seen.misses++
		m.verified[key] = seen
	}
	return seen.proof == proof
}

func (m *basicMemory) remember(key basicKey, proof [sha256.Size]byte, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.verified[key] = remembered{proof: proof, until: now.Add(rememberFor)}
}

func (m *basicMemory) expire(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.verified, func(_ basicKey, seen remembered) bool { return now.After(seen.until) })
}

// IdentifyPassword signs the caller in by HTTP Basic credentials.
func (s *Service) IdentifyPassword(ctx context.Context, c *Caller, name, password string) error {
	user := s.claimant(name)
	key := basicKey{user.ID, c.Address}
	// The stored hash is part of the proof, so a changed password is forgotten at once.
	proof := sha256.Sum256([]byte(s.basic.salt + user.Name + ":" + user.PasswordHash + ":" + password))
	if !s.basic.knows(key, proof, time.Now()) {
		// A script's parallel first requests share one hashing.
		_, err, _ := s.basic.checking.Do(string(proof[:])+c.Address, func() (any, error) {
			return nil, s.verifyBasic(ctx, *c, user, password)
		})
		if err != nil {
			return err
		}
		s.basic.remember(key, proof, time.Now())
	}
	if err := s.homework.TakeSeat(user, ""); err != nil {
		return err
	}
	c.User = user
	return nil
}

func (s *Service) verifyBasic(ctx context.Context, c Caller, user *store.User, password string) error {
	ctx, cancel := context.WithTimeout(ctx, OpSignIn.Timeout)
	defer cancel()
	ctx, pass, err := s.Admit(ctx, &c, Arrival{Operation: OpSignIn})
	if err != nil {
		return err
	}
	defer pass.Done(true)
	return s.checkPassword(ctx, c, user, password)
}
