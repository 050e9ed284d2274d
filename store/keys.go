package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
)

// keyLifetime is how long an idempotency key is kept.
const keyLifetime = 24 * time.Hour

// Digest is the first half of a SHA-256 hash.
type Digest [16]byte

// keys finds a submission by its idempotency key. On disk the keys are in order
// of submission, as name, body and Unix time: storing one then dirties no page
// of its own, and the oldest come first.
type keys struct {
	mu      sync.Mutex
	used    map[Digest]keyUse
	claimed map[Digest]*Claim
}

type keyUse struct {
	submission uint64
	body       Digest
}

func (ks *keys) load(tx *bolt.Tx) error {
	ks.used, ks.claimed = map[Digest]keyUse{}, map[Digest]*Claim{}
	return walk(tx, keysBucket, func(id, record []byte) error {
		ks.used[Digest(record)] = keyUse{number(id), Digest(record[len(Digest{}):])}
		return nil
	})
}

// Claim is the outcome of presenting an idempotency key: either the submission
// that has used it, or the sole right to use it until Release.
type Claim struct {
	// First is the id of the submission that used the key, or 0.
	First uint64
	// Body identifies the content of First, or of the submission about to be added.
	Body Digest

	keys *keys
	name Digest
	held bool
	// released is made by the first who waits, since most claims meet no rival and many end in a refusal.
	released chan struct{}
}

// ClaimKey claims a user's idempotency key. While another request holds it, it
// waits that long to see how that ends.
func (s *Store) ClaimKey(ctx context.Context, user uint64, text string, patience time.Duration) (*Claim, error) {
	hash := sha256.Sum256(append(binary.BigEndian.AppendUint64(make([]byte, 0, 128), user), text...))
	claim := &Claim{keys: &s.keys, name: Digest(hash[:])}
	rival := claim.try()
	if rival == nil {
		return claim, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for ; rival != nil; rival = claim.try() {
		select {
		case <-rival:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return claim, nil
}

// try finds the key's use or takes the key. If another holds it, it returns what closes when that ends.
func (c *Claim) try() <-chan struct{} {
	ks := c.keys
	ks.mu.Lock()
	defer ks.mu.Unlock()
	if use, used := ks.used[c.name]; used {
		c.First, c.Body = use.submission, use.body
		return nil
	}
	holder := ks.claimed[c.name]
	if holder == nil {
		ks.claimed[c.name], c.held = c, true
		return nil
	}
	if holder.released == nil {
		holder.released = make(chan struct{})
	}
	return holder.released
}

// Release ends the claim. A key that no submission was stored with is free again.
func (c *Claim) Release() {
	if c == nil || !c.held {
		return
	}
	c.keys.mu.Lock()
	defer c.keys.mu.Unlock()
	delete(c.keys.claimed, c.name)
	if c.held = false; c.released != nil {
		close(c.released)
	}
}

func (c *Claim) put(tx *bolt.Tx, sub *Submission) error {
	if c == nil {
		return nil
	}
	tx.OnCommit(func() {
		c.keys.mu.Lock()
		defer c.keys.mu.Unlock()
		c.keys.used[c.name] = keyUse{sub.ID, c.Body}
	})
	return set(appending(tx, keysBucket), key(sub.ID), slices.Concat(c.name[:], c.Body[:], key(uint64(sub.Time.Unix()))))
}

func (s *Store) expireKeys(now time.Time) error {
	cutoff := uint64(now.Add(-keyLifetime).Unix())
	return s.update(func(tx *bolt.Tx) error {
		cursor := tx.Bucket(keysBucket).Cursor()
		for id, record := cursor.First(); id != nil && number(record) < cutoff; id, record = cursor.Seek(id) {
			name := Digest(record)
			if err := remove(cursor.Bucket(), id); err != nil {
				return err
			}
			tx.OnCommit(func() {
				s.keys.mu.Lock()
				defer s.keys.mu.Unlock()
				delete(s.keys.used, name)
			})
		}
		return nil
	})
}
