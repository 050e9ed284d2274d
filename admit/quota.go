package admit

import (
	"hash/maphash"
	"math/bits"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Backend keeps token buckets. It cannot fail: one that cannot tell lets
// the caller through. now is the Gate's steady clock, which a backend with a
// clock of its own may ignore.
type Backend interface {
	// Take spends what the bucket's Terms say, or else changes nothing. It answers within patience.
	Take(now time.Duration, b Bucket, patience time.Duration) Decision
	// Give puts back what Take spent with that decision. It does not wait.
	Give(now time.Duration, b Bucket, taken Decision)
}

// Decision is a bucket's answer.
type Decision struct {
	OK bool
	// Unanswered means that it is OK only because the backend could not tell.
	Unanswered bool
	// Part is where the tokens of a split bucket came from.
	Part      int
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
	// extra is the tokens wanted by a request that has one already; 0 asks for that first one.
	extra int
	// Flooding says that the caller has just been refused, and will likely ask for all that it can get.
	Flooding bool
}

// Crowded says that many callers draw on the bucket.
func (b *Bucket) Crowded() bool { return b.rule.width() > byAddress }

// Name is Key for people and other programs to read, as in "judging/200ms/5:user=ann".
func (b *Bucket) Name() string {
	name := b.rule.id + "/" + strconv.Itoa(b.rule.limit.Burst)
	for i, d := range b.rule.key {
		name += ":" + dimensionNames[d] + "=" + url.QueryEscape(b.parts[i])
	}
	return name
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
	shared  Shared // nil on a single node
	denied  *denyCache
}

// spend takes a token, or extra ones, from this node's bucket of every rule that
// applies, or none at all. If it is ok the Quota is the tightest one, and otherwise
// the one that refused. Refusals go through the deny cache if remember is set.
func (q *quotas) spend(now time.Duration, rules []*rule, s *Subject, extra int, remember bool) (tightest Quota, ok bool) {
	b := Bucket{extra: extra}
	for i, r := range rules {
		if !r.applies(s) {
			continue
		}
		b.locate(r, s)
		if wait := q.denied.lookUp(now, b.hash); wait > 0 && remember {
			q.refund(now, rules[:i], s, extra)
			return Quota{rule: r, Reset: wait}, false
		}
		d := q.backend.Take(now, b, 0)
		if !d.OK {
			q.refund(now, rules[:i], s, extra)
			if remember {
				d.Wait = q.denied.add(now, &b, d.Wait)
			}
			return Quota{rule: r, Reset: d.Wait}, false
		}
		if tightest.rule == nil || d.Remaining < tightest.Remaining {
			tightest = Quota{rule: r, Remaining: d.Remaining, Reset: d.Wait}
		}
	}
	return tightest, true
}

func (q *quotas) refund(now time.Duration, rules []*rule, s *Subject, extra int) {
	b := Bucket{extra: extra}
	for _, r := range rules {
		if r.applies(s) {
			b.locate(r, s)
			q.backend.Give(now, b, Decision{})
		}
	}
}

func overQuota(q Quota) *Refusal {
	return &Refusal{Reason: OverQuota, Rule: q.rule.name, RetryAfter: q.Reset, Quota: q}
}
