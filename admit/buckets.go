package admit

import (
	"maps"
	"sync"
	"time"
)

const (
	shardBits = 6
	// mostBuckets bounds the table. Past it a new key evicts another, which then
	// starts again with a full bucket.
	mostBuckets = 2 << 20
	// durableDebt is the least spending that is worth storing: anything smaller
	// would have refilled by the time that the server was back.
	durableDebt = time.Second
)

// buckets is the in-memory Backend. A bucket is one number, the time at which it
// will be full, so a full bucket needs no entry.
type buckets struct {
	shards [1 << shardBits]shard
}

type shard struct {
	mu     sync.Mutex
	fullAt map[uint64]time.Duration
	// durable holds the keys of the buckets that are stored, or are about to be.
	durable map[uint64]string
	dirty   map[uint64]struct{}
	peak    int
	_       [24]byte // one cache line each
}

func newBuckets() *buckets {
	m := new(buckets)
	for i := range m.shards {
		s := &m.shards[i]
		s.fullAt, s.durable, s.dirty = map[uint64]time.Duration{}, map[uint64]string{}, map[uint64]struct{}{}
	}
	return m
}

func (m *buckets) shard(hash uint64) *shard { return &m.shards[hash>>(64-shardBits)] }

// Take implements Backend.
func (m *buckets) Take(now time.Duration, b Bucket) Decision {
	limit, s := b.Limit(), m.shard(b.hash)
	s.mu.Lock()
	defer s.mu.Unlock()
	fullAt, known := s.fullAt[b.hash]
	debt := limit.Every
	if known {
		if fullAt > now+limit.span() {
			// The clock went back or the rule was changed: be empty, not frozen.
			fullAt = now + limit.span()
			s.fullAt[b.hash] = fullAt
		}
		debt += max(fullAt-now, 0)
	} else if len(s.fullAt) >= mostBuckets>>shardBits {
		s.evictLocked()
	}
	if debt > limit.span() {
		return Decision{Wait: debt - limit.span()}
	}
	s.fullAt[b.hash] = now + debt
	if debt > durableDebt {
		if _, ok := s.durable[b.hash]; !ok {
			s.durable[b.hash] = b.Key()
		}
		s.dirty[b.hash] = struct{}{}
	}
	return Decision{OK: true, Remaining: int((limit.span() - debt) / limit.Every), Wait: debt}
}

// Give implements Backend.
func (m *buckets) Give(_ time.Duration, b Bucket) {
	s := m.shard(b.hash)
	s.mu.Lock()
	defer s.mu.Unlock()
	if fullAt, known := s.fullAt[b.hash]; known {
		s.fullAt[b.hash] = fullAt - b.Limit().Every
		s.touchLocked(b.hash)
	}
}

func (s *shard) touchLocked(hash uint64) {
	if _, ok := s.durable[hash]; ok {
		s.dirty[hash] = struct{}{}
	}
}

// evictLocked drops the fullest of a few buckets.
func (s *shard) evictLocked() {
	var victim uint64
	seen := 0
	for hash, fullAt := range s.fullAt {
		if seen == 0 || fullAt < s.fullAt[victim] {
			victim = hash
		}
		if seen++; seen == 8 {
			break
		}
	}
	delete(s.fullAt, victim)
	s.touchLocked(victim)
}

// sweep forgets the buckets that have filled.
func (m *buckets) sweep(now time.Duration) {
	for i := range m.shards {
		s := &m.shards[i]
		s.mu.Lock()
		s.peak = max(s.peak, len(s.fullAt))
		for hash, fullAt := range s.fullAt {
			if fullAt <= now {
				delete(s.fullAt, hash)
				s.touchLocked(hash)
			}
		}
		if len(s.fullAt) < s.peak/4 {
			s.fullAt, s.durable, s.peak = shrunk(s.fullAt), shrunk(s.durable), len(s.fullAt)
		}
		s.mu.Unlock()
	}
}

// shrunk copies a map, since a map never gives memory back.
func shrunk[K comparable, V any](m map[K]V) map[K]V { return maps.Collect(maps.All(m)) }

// changes reports each durable bucket that has changed since the last call.
func (m *buckets) changes(each func(key string, fullAt time.Duration, exists bool)) {
	for i := range m.shards {
		s := &m.shards[i]
		s.mu.Lock()
		for hash := range s.dirty {
			fullAt, exists := s.fullAt[hash]
			each(s.durable[hash], fullAt, exists)
			if !exists {
				delete(s.durable, hash)
			}
		}
		if len(s.dirty) > 0 {
			s.dirty = map[uint64]struct{}{}
		}
		s.mu.Unlock()
	}
}

func (m *buckets) restore(key string, fullAt time.Duration) {
	hash := hashKey(key)
	s := m.shard(hash)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fullAt[hash], s.durable[hash] = fullAt, key
}
