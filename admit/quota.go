package admit

import (
	"hash/maphash"
	"math/bits"
	"strings"
	"time"
)

// Backend keeps token buckets. It cannot fail: one that has lost its state lets
// the caller through. now is the Gate's steady clock, which a backend with a
// clock of its own may ignore.
type Backend interface {
	// Take spends one token if the bucket has one, and otherwise changes nothing.
	Take(now time.Duration, b Bucket) Decision
	// Give puts back a token that Take spent.
	Give(now time.Duration, b Bucket)
}

// Decision is a bucket's answer.
type Decision struct {
	OK        bool
	Remaining int
	// Wait is the time until the bucket is full or, if not OK, has a token.
	Wait time.Duration
}

// Limit is the shape of a bucket: it gains a token at Every, and holds Burst.
type Limit struct {
	Every time.Duration
	Burst int
}

// span is how long an empty bucket takes to fill.
func (l Limit) span() time.Duration { return l.Every * time.Duration(l.Burst) }

// Bucket identifies one rule's bucket for one subject.
type Bucket struct {
	rule  *rule
	hash  uint64
	parts [byTenant + 1]string
}

// Limit is the bucket's shape.
func (b *Bucket) Limit() Limit { return b.rule.limit }

// Key is the rule's name and rate and the values of its dimensions, joined by NULs.
func (b *Bucket) Key() string {
	return b.rule.id + keySeparator + strings.Join(b.parts[:len(b.rule.key)], keySeparator)
}

const (
	keySeparator = "\x00"
	// longestPart cuts values, such as a name tried at sign-in, that a stranger chooses.
	longestPart = 200
)

func (b *Bucket) locate(r *rule, s *Subject) {
	b.rule, b.hash = r, r.hash
	for i, d := range r.key {
		part := s.get(d)
		b.parts[i] = part[:min(len(part), longestPart)]
		if d == byUser && s.era != "" {
			b.parts[i] += " " + s.era
		}
		b.hash = fold(b.hash, b.parts[i])
	}
	if len(r.key) == 0 {
		b.hash = fold(b.hash, "")
	}
}

// hashSeed is secret, so nobody can choose a name that shares another's bucket.
var hashSeed = maphash.MakeSeed()

// fold adds a part to a hash. The result is never 0.
func fold(hash uint64, part string) uint64 {
	return (bits.RotateLeft64(hash, 23)*0x9e3779b97f4a7c15 + maphash.String(hashSeed, part)) | 1
}

// hashKey gives the hash of the Bucket whose Key this is.
func hashKey(key string) (hash uint64) {
	for part := range strings.SplitSeq(key, keySeparator) {
		hash = fold(hash, part)
	}
	return hash
}

// quotas applies rules to subjects.
type quotas struct {
	backend Backend
	denied  *denyCache
}

// spend takes a token for every rule that applies, or none at all. If it is ok
// the Quota is the tightest one, and otherwise the one that refused. Refusals
// go through the deny cache if remember is set.
func (q *quotas) spend(now time.Duration, rules []*rule, s *Subject, remember bool) (tightest Quota, ok bool) {
	var b Bucket
	for i, r := range rules {
		if !r.applies(s) {
			continue
		}
		b.locate(r, s)
		if wait := q.denied.lookUp(now, b.hash); wait > 0 && remember {
			q.refund(now, rules[:i], s)
			return Quota{rule: r, Reset: wait}, false
		}
		d := q.backend.Take(now, b)
		if !d.OK {
			q.refund(now, rules[:i], s)
			if remember {
				d.Wait = q.denied.add(now, b.hash, d.Wait)
			}
			return Quota{rule: r, Reset: d.Wait}, false
		}
		if tightest.rule == nil || d.Remaining < tightest.Remaining {
			tightest = Quota{rule: r, Remaining: d.Remaining, Reset: d.Wait}
		}
	}
	return tightest, true
}

func (q *quotas) refund(now time.Duration, rules []*rule, s *Subject) {
	var b Bucket
	for _, r := range rules {
		if r.applies(s) {
			b.locate(r, s)
			q.backend.Give(now, b)
		}
	}
}

func overQuota(q Quota) *Refusal {
	return &Refusal{Reason: OverQuota, Rule: q.rule.name, RetryAfter: q.Reset, Quota: q}
}
