package admit

import (
	"encoding/binary"
	"sync/atomic"
	"time"

	"github.com/tidwall/buntdb"
)

const (
	denyFor    = time.Second
	mostDenied = 50_000
)

// denyCache remembers for a second the buckets that refused, which keeps a
// flooder away from the backend. When it is full, further ones are not remembered.
type denyCache struct {
	db *buntdb.DB
	// hints holds the latest expiry among the entries whose hashes end alike, so
	// that a caller who was not refused takes no lock here.
	hints [4096]hint
}

type hint struct {
	until atomic.Int64
	hash  atomic.Uint64
}

func (c *denyCache) hint(hash uint64) *hint { return &c.hints[hash>>1%uint64(len(c.hints))] }

// lookUp gives the time until a denied bucket is worth asking again, or 0.
func (c *denyCache) lookUp(now time.Duration, hash uint64) time.Duration {
	if c.hint(hash).until.Load() <= int64(now) {
		return 0
	}
	return c.read(now, hash)
}

// lately says that a bucket was still denied a second ago. It may miss one.
func (c *denyCache) lately(now time.Duration, hash uint64) bool {
	h := c.hint(hash)
	return h.hash.Load() == hash && h.until.Load() > int64(now-denyFor)
}

func (c *denyCache) read(now time.Duration, hash uint64) time.Duration {
	entry, ok := get(c.db, pack(hash))
	if !ok || now >= time.Duration(unpack(entry, 0)) {
		return 0
	}
	return time.Duration(unpack(entry, 1)) - now
}

// add denies a bucket that will have a token after wait, and gives the time to
// tell the caller, which outlasts the entry.
func (c *denyCache) add(now time.Duration, b *Bucket, wait time.Duration) time.Duration {
	hash, lasts, again := b.hash, denyFor, max(wait, denyFor)
	if b.Crowded() {
		// Keeping everyone out until it overflowed would admit less than the limit.
		lasts = min(denyFor, max(wait, b.Limit().span()/10))
	}
	if b.extra > 0 {
		again = denyFor // a request for one token need not wait as long
	}
	// Only a closed cache fails, and then the backend still refuses.
	_ = c.db.Update(func(tx *buntdb.Tx) error {
		if n, err := tx.Len(); n >= mostDenied {
			return err
		}
		c.hint(hash).until.Store(int64(now + denyFor))
		c.hint(hash).hash.Store(hash)
		_, _, err := tx.Set(pack(hash), pack(uint64(now+lasts), uint64(now+again)), &buntdb.SetOptions{Expires: true, TTL: denyFor})
		return err
	})
	return max(wait, denyFor)
}

func get(db *buntdb.DB, key string) (value string, ok bool) {
	err := db.View(func(tx *buntdb.Tx) (err error) {
		value, err = tx.Get(key)
		return err
	})
	return value, err == nil
}

// pack writes numbers as a string, eight bytes each.
func pack(numbers ...uint64) string {
	packed := make([]byte, 0, 32)
	for _, n := range numbers {
		packed = binary.BigEndian.AppendUint64(packed, n)
	}
	return string(packed)
}

// unpack reads the i-th number that pack wrote.
func unpack(packed string, i int) uint64 {
	return binary.BigEndian.Uint64([]byte(packed[8*i : 8*i+8]))
}
