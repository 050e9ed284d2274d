package admit

import (
	"maps"
	"math/bits"
	"sync"
	"time"
)

const (
	shardBits = 6
	// mostBuckets bounds the table. At the bound, the buckets that are nearest to
	// full are forgotten, and start again full.
	mostBuckets = 1 << 20
	// durableDebt is the least spending that is worth storing: anything smaller
	// would have refilled by the time that the server was back.
	durableDebt = time.Second
)

// buckets is the in-memory Backend. A bucket is one number, the time at which it
// will be full, so a full bucket needs no entry.
type buckets struct {
	shards [1 << shardBits]shard
}

// shard is a hash table with linear probing. It costs one cache miss where a map
// costs several, and that miss is most of a decision's time.
type shard struct {
	mu      sync.Mutex
	entries []entry // a power of two of them, under three quarters in use
	inUse   int
	// durable holds the keys of the buckets that are stored, or are about to be.
	durable map[uint64]string
	dirty   map[uint64]struct{}
	_       [8]byte // one cache line each
}

type entry struct {
	hash   uint64 // 0 if the entry is free
	fullAt time.Duration
}

func newBuckets() *buckets {
	m := new(buckets)
	for i := range m.shards {
		s := &m.shards[i]
		s.entries, s.durable, s.dirty = make([]entry, 8), map[uint64]string{}, map[uint64]struct{}{}
	}
	return m
}

func (m *buckets) shard(hash uint64) *shard { return &m.shards[hash>>(64-shardBits)] }

// Take implements Backend.
func (m *buckets) Take(now time.Duration, b Bucket, _ time.Duration) Decision {
	terms, s := b.Terms(0, 1), m.shard(b.hash)
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.findLocked(b.hash)
	if e.hash == 0 {
		e = s.addLocked(now, b.hash)
	}
	debt := max(0, e.fullAt-now)
	if debt > terms.Room && debt > mostTokens*terms.limit.Every {
		// This is no overdraft. If the clock went back or the burst was lowered, be empty but not frozen.
		debt = min(debt, terms.limit.span())
		e.fullAt = now + debt
	}
	d := terms.Decide(debt)
	if !d.OK {
		return d
	}
	e.fullAt = now + d.Wait
	if d.Wait > durableDebt {
		if _, ok := s.durable[b.hash]; !ok {
			s.durable[b.hash] = b.Key()
		}
		s.dirty[b.hash] = struct{}{}
	}
	return d
}

// Give implements Backend.
func (m *buckets) Give(_ time.Duration, b Bucket, _ Decision) {
	s := m.shard(b.hash)
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.findLocked(b.hash); e.hash != 0 {
		e.fullAt -= b.Terms(0, 1).Cost
		s.touchLocked(b.hash)
	}
}

// findLocked gives the hash's entry, or the free one where it belongs.
func (s *shard) findLocked(hash uint64) *entry {
	for i := hash >> 1; ; i++ {
		if e := &s.entries[i&uint64(len(s.entries)-1)]; e.hash == hash || e.hash == 0 {
			return e
		}
	}
}

func (s *shard) addLocked(now time.Duration, hash uint64) *entry {
	for ahead := time.Duration(0); s.inUse >= min(len(s.entries)*3/4, mostBuckets>>shardBits); ahead = 2*ahead + time.Second {
		if s.inUse < mostBuckets>>shardBits || s.countLocked(now+ahead) < s.inUse*3/4 {
			s.keepLocked(now + ahead)
		}
	}
	e := s.findLocked(hash)
	*e = entry{hash, now}
	s.inUse++
	return e
}

// countLocked counts the buckets that will not be full by a time.
func (s *shard) countLocked(by time.Duration) (n int) {
	for _, e := range s.entries {
		if e.hash != 0 && e.fullAt > by {
			n++
		}
	}
	return n
}

// keepLocked rebuilds the table, with room to grow, from the buckets that will
// not be full by a time.
func (s *shard) keepLocked(by time.Duration) {
	old := s.entries
	s.inUse = s.countLocked(by)
	s.entries = make([]entry, max(8, 1<<bits.Len(uint(s.inUse*3/2))))
	for _, e := range old {
		switch {
		case e.hash == 0:
		case e.fullAt > by:
			*s.findLocked(e.hash) = e
		default:
			s.touchLocked(e.hash)
		}
	}
}

func (s *shard) touchLocked(hash uint64) {
	if _, ok := s.durable[hash]; ok {
		s.dirty[hash] = struct{}{}
	}
}

// sweep forgets the buckets that have filled, where they are many enough to matter.
func (m *buckets) sweep(now time.Duration) {
	for i := range m.shards {
		s := &m.shards[i]
		s.mu.Lock()
		if s.countLocked(now)*2 < s.inUse {
			s.keepLocked(now)
		}
		s.mu.Unlock()
	}
}

// changes reports each durable bucket that has changed since the last call.
func (m *buckets) changes(each func(key string, fullAt time.Duration, exists bool)) {
	for i := range m.shards {
		s := &m.shards[i]
		s.mu.Lock()
		before := len(s.durable)
		for hash := range s.dirty {
			e := s.findLocked(hash)
			each(s.durable[hash], e.fullAt, e.hash != 0)
			if e.hash == 0 {
				delete(s.durable, hash)
			}
		}
		// A map never gives memory back, so these are replaced.
		if len(s.durable) < before/2 {
			s.durable = maps.Collect(maps.All(s.durable))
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
	s.addLocked(0, hash).fullAt, s.durable[hash] = fullAt, key
}
