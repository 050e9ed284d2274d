package admit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// StartRedis makes an empty Redis backend that follows its callers' clock. It is
// set from outside, since that backend imports this package.
var StartRedis func(*testing.T) Shared

// sharedMemory lets several Gates share in-memory buckets.
type sharedMemory struct{ *buckets }

func (sharedMemory) Configure(Sharing)    {}
func (sharedMemory) Health() SharedHealth { return SharedHealth{} }

func eachBackend(t *testing.T, test func(*testing.T, Shared)) {
	t.Run("memory", func(t *testing.T) { test(t, sharedMemory{newBuckets()}) })
	t.Run("redis", func(t *testing.T) { test(t, StartRedis(t)) })
}

// boundless stands in for a node's own buckets, which would hide a fault of the shared ones.
type boundless struct{}

func (boundless) Give(time.Duration, Bucket, Decision) {}
func (boundless) Take(time.Duration, Bucket, time.Duration) Decision {
	return Decision{OK: true, Remaining: 1 << 30}
}

// withEachBackend runs a test on a single node, and on one where Redis alone decides.
func withEachBackend(t *testing.T, s Settings, test func(*testing.T, *rig)) {
	t.Run("memory", func(t *testing.T) { withRig(t, s, test) })
	t.Run("redis", func(t *testing.T) {
		shared := StartRedis(t)
		synctest.Test(t, func(t *testing.T) {
			r := startRig(t, s, Options{Slots: 2, Shared: shared})
			r.quotas.backend = boundless{}
			test(t, r)
		})
	})
}

type countingBackend struct {
	Shared
	takes atomic.Int64
}

func (b *countingBackend) Take(now time.Duration, bucket Bucket, patience time.Duration) Decision {
	b.takes.Add(1)
	return b.Shared.Take(now, bucket, patience)
}

func TestTheDenyCache(t *testing.T) {
	eachBackend(t, func(t *testing.T, shared Shared) {
		synctest.Test(t, func(t *testing.T) {
			backend := &countingBackend{Shared: shared}
			r := startRig(t, Settings{}, Options{Shared: backend})
			startRig(t, Settings{}, Options{Shared: shared}).passes(5, by("ann", Submit))
			equal(t, "Retry-After", r.refuses(by("ann", Submit), OverQuota, "judging").RetryAfter, time.Second)
			for i := 1; i < 10; i++ {
				time.Sleep(100 * ms) // the bucket itself has had a token since 200 ms
				equal(t, "Retry-After", r.refuses(by("ann", Submit), OverQuota, "judging").RetryAfter, time.Second-time.Duration(i)*100*ms)
			}
			equal(t, "calls to the backend, none of them for the tenant", backend.takes.Load(), 1)
			equal(t, "under another rule", r.passes(1, by("ann", Read)), 1)
			time.Sleep(100 * ms)
			equal(t, "a second after the first refusal", r.passes(9, by("ann", Submit)), 5)
		})
	})
}

func testBucket(name string, limit Limit) Bucket {
	return Bucket{rule: &rule{id: name, limit: limit, key: []dimension{byUser}}, hash: fold(0, name)}
}

func TestBucketsMatchACounterOfTokens(t *testing.T) {
	eachBackend(t, func(t *testing.T, m Shared) {
		const µs = time.Microsecond
		runs := 0
		rapid.Check(t, func(t *rapid.T) {
			limit := Limit{Every: time.Duration(rapid.IntRange(1, 50_000).Draw(t, "every")), Burst: rapid.IntRange(1, 9).Draw(t, "burst")}
			runs++
			b, now, credit := testBucket(fmt.Sprint(runs), limit), time.Duration(0), limit.span()
			for _, step := range rapid.SliceOf(rapid.IntRange(-40, 90)).Draw(t, "steps") {
				if passed := time.Duration(step) * µs; step > 0 {
					now, credit = now+passed, min(credit+passed, limit.span())
					if memory, ok := m.(sharedMemory); ok {
						memory.sweep(now)
					}
					continue
				}
				want := Decision{Wait: limit.Every - credit}
				if credit >= limit.Every {
					credit -= limit.Every
					want = Decision{OK: true, Remaining: int(credit / limit.Every), Wait: limit.span() - credit}
				}
				if got := m.Take(now, b, time.Minute); got != want {
					t.Fatalf("got %+v, want %+v", got, want)
				}
			}
		})
	})
}

func TestAClockThatGoesBackFreezesNoBucket(t *testing.T) {
	eachBackend(t, func(t *testing.T, m Shared) {
		b := testBucket("a", Limit{Every: time.Second, Burst: 1})
		m.Take(time.Hour, b, time.Minute)
		equal(t, "after the step", m.Take(0, b, time.Minute), Decision{Wait: time.Second})
		equal(t, "a second later", m.Take(time.Second, b, time.Minute).OK, true)
	})
}

func TestThePartsOfABucketAddUpToTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := Limit{Every: time.Duration(rapid.IntRange(1, 50).Draw(t, "every")), Burst: rapid.IntRange(1, 99).Draw(t, "burst")}
		b, parts := testBucket("a", limit), rapid.IntRange(1, limit.Burst).Draw(t, "parts")
		passed, tokens := time.Duration(rapid.IntRange(0, 9999).Draw(t, "passed")), 0
		for part := range parts {
			terms := b.Terms(part, parts)
			tokens += int((terms.Room+passed)/terms.Cost) + 1
		}
		if want := limit.Burst + int(passed/limit.Every); tokens != want {
			t.Fatalf("the parts give %d tokens, and the whole %d", tokens, want)
		}
	})
}

func TestADearRequestMayOverdrawAFullBucket(t *testing.T) {
	withEachBackend(t, Settings{Rules: map[string]Rule{"judging": hourly(5, "user")}}, func(t *testing.T, r *rig) {
		charge := func(user string, tokens int) Reason {
			ctx, ticket := r.enter(by(user, Run))
			defer ticket.Done(true)
			return reasonOf(r.Charge(ctx, tokens))
		}
		equal(t, "two of five", charge("ann", 2), "")
		equal(t, "four of three", charge("ann", 4), OverQuota)
		equal(t, "a single one waits", r.refuses(by("ann", Run), OverQuota, "judging").RetryAfter, time.Second)
		time.Sleep(time.Second)
		equal(t, "three of three", charge("ann", 3), "")
		equal(t, "what is left", r.passes(9, by("ann", Run)), 0)

		equal(t, "twenty of five", charge("bob", 20), "")
		equal(t, "in debt for", r.refuses(by("bob", Run), OverQuota, "judging").RetryAfter, 16*12*time.Minute)
	})
}

// The load is uneven in time as well: arrivals are at random.
func TestAGlobalLimitHoldsWithinTwoPercent(t *testing.T) {
	const rate, lasts = 100, 20 * time.Second
	for name, c := range map[string]struct {
		burst     int
		offered   float64 // times the rate
		skewed    bool    // nine tenths are one user's, at one node
		userQuota bool
	}{
		"even":          {burst: 100, offered: 3},
		"barely over":   {burst: 100, offered: 1.1},
		"skewed":        {burst: 100, offered: 3, skewed: true},
		"a flooder":     {burst: 100, offered: 10, skewed: true, userQuota: true},
		"a small burst": {burst: 20, offered: 3, skewed: true},
	} {
		s := Settings{Rules: noQuotas()}
		s.Rules["all"] = Rule{On: []string{"read"}, Rate: rate, Burst: c.burst}
		s.Rules["read"] = Rule{Off: !c.userQuota}
		t.Run(name, func(t *testing.T) {
			eachBackend(t, func(t *testing.T, shared Shared) {
				synctest.Test(t, func(t *testing.T) {
					var nodes [3]*rig
					for i := range nodes {
						nodes[i] = startRig(t, s, Options{Shared: shared})
					}
					random, admitted := rand.New(rand.NewPCG(1, 2)), 0
					for began := time.Now(); time.Since(began) < lasts; {
						user := random.IntN(500)
						if c.skewed && random.IntN(10) > 0 {
							user = 0
						}
						admitted += nodes[user%len(nodes)].passes(1, by(fmt.Sprint(user), Read))
						time.Sleep(time.Duration(random.ExpFloat64() / rate / c.offered * float64(time.Second)))
					}
					limit := float64(c.burst) + rate*lasts.Seconds()
					t.Logf("admitted %d of %v", admitted, limit)
					equal(t, "within 2%", math.Abs(float64(admitted)/limit-1) <= 0.02, true)
				})
			})
		})
	}
}

// slowBackend takes 15 ms over each answer.
type slowBackend struct{ sharedMemory }

func (b slowBackend) Take(now time.Duration, bucket Bucket, patience time.Duration) Decision {
	if time.Sleep(min(15*ms, patience)); patience < 15*ms {
		return Decision{OK: true, Unanswered: true}
	}
	return b.sharedMemory.Take(now, bucket, patience)
}

func TestAllOfARequestsRulesShareOneWait(t *testing.T) {
	s := Settings{Rules: map[string]Rule{"a": hourly(9, "problem"), "b": hourly(9, "user", "problem")}}
	synctest.Test(t, func(t *testing.T) {
		r, began := startRig(t, s, Options{Shared: slowBackend{sharedMemory{newBuckets()}}}), time.Now()
		ctx, ticket := r.enter(by("ann", Submit))
		defer ticket.Done(true)
		equal(t, "the problem's rules", r.ForProblem(ctx, "p"), nil)
		equal(t, "further tokens", r.Charge(ctx, 2), nil)
		equal(t, "waited", time.Since(began), 40*ms)
	})
}

func TestThePaceNeverAsksTheSharedBackend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backend := &countingBackend{Shared: sharedMemory{newBuckets()}}
		r := startRig(t, Settings{Rules: map[string]Rule{"pace": {Rate: 1}}}, Options{Shared: backend})
		var started atomic.Int64
		r.Scheduler().Consume(func(j *Job) { started.Add(1); go j.Close() })
		for i := range 9 {
			r.Scheduler().Add(t.Context(), uint64(i), Interactive, Subject{User: "ann"}, time.Now())
		}
		time.Sleep(2500 * ms)
		equal(t, "started", started.Load(), 3)
		equal(t, "calls to the backend", backend.takes.Load(), 0)
	})
}
