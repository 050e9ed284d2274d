package redis_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gavel/admit"
	"gavel/admit/redis"
	"gavel/admit/redis/redistest"
)

// holdsAcross spends one user's quota and then everyone's, from three nodes at once.
func holdsAcross(t *testing.T, url string) {
	s := daily(30, 1000, patient)
	nodes := []*node{startNode(t, url, s), startNode(t, url, s), startNode(t, url, s)}
	equal(t, "one user", together(24, func(i int) int { return nodes[i%3].reads("ann", 9) }), 30)
	others := together(90, func(i int) int { return nodes[i%3].reads(strconv.Itoa(i), 20) })
	if total := 30 + others; total < 980 || total > 1001 {
		t.Errorf("admitted %d of everyone's 1000", total)
	}
	for _, n := range nodes {
		equal(t, "failed open", n.backend.Health().FailedOpen.Total(), 0)
	}
}

func TestQuotasHoldAcrossNodes(t *testing.T) {
	t.Parallel()
	holdsAcross(t, redistest.StartWith(t, redistest.Options{Password: "word", TLS: true}).URL)
}

func TestRedisCluster(t *testing.T) {
	t.Parallel()
	c := redistest.StartCluster(t)
	holdsAcross(t, c.URL)
	for _, master := range c.Masters {
		equal(t, "a master has parts of the global bucket", len(master.Do("keys", "gavel:quota:all/*").([]any)) > 0, true)
		master.Flush()
	}
	holdsAcross(t, c.URL)

	mistaken := startNode(t, c.Masters[0].URL, daily(5, 5, patient))
	mistaken.await(t, "the URL is blamed", func(h admit.SharedHealth) bool { return strings.Contains(h.Error, "cluster=true") })
}

func TestRedisClusterReplacesASilentMaster(t *testing.T) {
	t.Parallel()
	c := redistest.StartCluster(t)
	client, err := redis.Open(c.URL)
	equal(t, "error", err, nil)
	defer client.Close()
	// This key lies with the first master.
	works := func() bool { return client.Set(t.Context(), "b", 1, 0).Err() == nil }
	redistest.Eventually(t, "it is written", works)
	equal(t, "at the first master", c.Masters[0].Do("exists", "b"), any(int64(1)))
	c.Replace(c.Masters[0])
	began := time.Now()
	redistest.Eventually(t, "it is written again", works)
	equal(t, "sooner than go-redis would look by itself", time.Since(began) < 45*time.Second, true)
}

func TestSentinelFailover(t *testing.T) {
	t.Parallel()
	w := redistest.StartSentinel(t)
	a, b := startNode(t, w.URL, daily(5, 1e6, patient)), startNode(t, w.URL, daily(5, 1e6, patient))
	equal(t, "before", a.reads("ann", 3), 3)
	redistest.Eventually(t, "the replica has it", func() bool { return len(w.Replica.Do("keys", "*user=ann").([]any)) == 1 })
	w.Master.Do("set", "after", "ann")
	redistest.Eventually(t, "the replica has all of it", func() bool { return w.Replica.Do("exists", "after") == int64(1) })

	w.Master.Kill()
	equal(t, "meanwhile", a.reads("bob", 9), 5)
	redistest.Eventually(t, "the replica is master", func() bool { return w.Replica.Do("role").([]any)[0] == "master" })
	for _, n := range []*node{a, b} {
		trips := n.backend.Health().RoundTrips
		n.await(t, "it is used", func(h admit.SharedHealth) bool { return h.RoundTrips > trips && recovered(h) })
	}
	equal(t, "what was left before", b.reads("ann", 9), 2)
	equal(t, "a new user", a.reads("cat", 3)+b.reads("cat", 9), 5)
}

func TestKeysNameTheirDimensionsAndExpire(t *testing.T) {
	t.Parallel()
	s := redistest.Start(t)
	settings := daily(24, 400, patient)
	settings.Shared.Keys = 4
	settings.Rules["brief"] = admit.Rule{On: []string{"read"}, Key: []string{"role", "user"}, Rate: 1000}
	n := startNode(t, s.URL, settings)
	n.reads("a:{b}", 1)
	if ttl := s.Do("pttl", "gavel:quota:read/1h0m0s/24:user=a%3A%7Bb%7D").(int64); ttl < 3_500_000 || ttl > 3_601_000 {
		t.Errorf("a bucket that fills in an hour expires in %d ms", ttl)
	}
	for i := range 200 {
		n.reads(strconv.Itoa(i), 1)
	}
	redistest.Eventually(t, "a key of two dimensions is seen", func() bool {
		n.reads("last", 1)
		return s.Do("exists", "gavel:quota:brief/1ms/1000:user=last:role=user") == int64(1)
	})
	var parts []string
	for _, key := range s.Do("keys", "gavel:quota:all/*").([]any) {
		parts = append(parts, strings.TrimPrefix(key.(string), "gavel:quota:all/3m36s/400:"))
	}
	slices.Sort(parts)
	equal(t, "parts", fmt.Sprint(parts), "[1/4 2/4 3/4 4/4]")
	redistest.Eventually(t, "idle keys are gone", func() bool { return len(s.Do("keys", "*brief*").([]any)) == 0 })
}

func TestBucketsRefillOnRedisClock(t *testing.T) {
	t.Parallel()
	s, settings := redistest.Start(t), daily(1, 1e6, patient)
	settings.Rules["read"] = admit.Rule{Rate: 1, Per: 500 * time.Millisecond}
	began := time.Now()
	for range 3 {
		// A new node has neither a bucket nor a clock that could know.
		redistest.Eventually(t, "a token is there", func() bool { return startNode(t, s.URL, settings).try("ann", admit.Read) })
	}
	equal(t, "three tokens took a second", time.Since(began) >= time.Second, true)
}

func TestForgottenScriptsAndForeignValues(t *testing.T) {
	t.Parallel()
	s := redistest.Start(t)
	a, b := startNode(t, s.URL, daily(5, 1e6, patient)), startNode(t, s.URL, daily(5, 1e6, patient))
	s.Do("set", "gavel:quota:read/4h48m0s/5:user=ann", "nonsense")
	s.Do("lpush", "gavel:quota:read/4h48m0s/5:user=bob", "nonsense")
	equal(t, "before", a.reads("ann", 2), 2)
	s.Do("script", "flush")
	equal(t, "without the script", a.reads("ann", 1)+b.reads("ann", 9), 3)
	equal(t, "failed open", a.backend.Health().FailedOpen.Total(), 0)
	equal(t, "over a list", a.reads("bob", 5)+b.reads("bob", 5), 5)

	s.Restart()
	equal(t, "a node remembers its own part", a.reads("bob", 5), 0)
	a.reads("first", 1) // these may meet the dead connections
	b.reads("first", 1)
	a.await(t, "all is well", recovered)
	b.await(t, "all is well", recovered)
	equal(t, "after a restart", a.reads("cat", 3)+b.reads("cat", 9), 5)
}

// asked counts the calls that reach Redis during something, less those that time alone explains.
func asked(s *redistest.Server, aSecond int, during func()) int {
	before, began := s.Calls("evalsha"), time.Now()
	during()
	return s.Calls("evalsha") - before - int(time.Since(began).Seconds()*float64(aSecond))
}

func TestAFlooderIsKeptAwayFromRedis(t *testing.T) {
	t.Parallel()
	s := redistest.Start(t)
	a, b := startNode(t, s.URL, daily(5, 1e6, patient)), startNode(t, s.URL, daily(5, 1e6, patient))
	a.reads("ann", 5)
	for name, n := range map[string]*node{"its own node": a, "another": b} {
		if calls := asked(s, 3, func() { equal(t, "admitted", n.reads("ann", 20_000), 0) }); calls > 3 {
			t.Errorf("a flood at %s made %d calls", name, calls)
		}
	}
}

func TestAFloodersTokensAreFetchedManyAtOnce(t *testing.T) {
	t.Parallel()
	s := redistest.Start(t)
	n := startNode(t, s.URL, admit.Settings{Shared: patient})
	redistest.Eventually(t, "a second's 50 reads cost under 20 calls", func() bool {
		for n.try("ann", admit.Read) {
		}
		before := s.Calls("evalsha")
		time.Sleep(time.Second)
		return n.reads("ann", 50) >= 45 && s.Calls("evalsha")-before < 20
	})
}

func TestARefusalForCapacityCostsNoCallsAndNoTokens(t *testing.T) {
	t.Parallel()
	s, settings := redistest.Start(t), daily(5, 1e6, patient)
	settings.MaxPending = 1
	settings.Rules["judging"] = admit.Rule{Rate: 5, Per: 24 * time.Hour}
	a, b := startNode(t, s.URL, settings), startNode(t, s.URL, settings)
	pending, refusal := a.Enter(t.Context(), admit.Request{Subject: admit.Subject{User: "ann", Role: "user"}, Kind: admit.Submit})
	equal(t, "the first", refusal, nil)
	defer pending.Done(true)
	calls := asked(s, 10, func() {
		for range 20_000 {
			equal(t, "admitted", a.try("ann", admit.Submit), false)
		}
	})
	equal(t, fmt.Sprint(calls, " calls are few"), calls <= 3, true)

	admitted := 0
	redistest.Eventually(t, "the other four can be spent elsewhere", func() bool {
		if b.try("ann", admit.Submit) {
			admitted++
		}
		return admitted == 4
	})
	equal(t, "a sixth", b.try("ann", admit.Submit), false)
}

func TestAnEmptyGlobalBucketCausesNoStampede(t *testing.T) {
	t.Parallel()
	const callers = 50
	s, settings := redistest.Start(t), daily(1000, 100, patient)
	equal(t, "drained", startNode(t, s.URL, settings).reads("ann", 200), 100)
	n := startNode(t, s.URL, settings)
	// Once a second, those who are at the door together find it empty: each asks for
	// its own bucket, one part and a survey, and gives its token back.
	calls := asked(s, 4*callers, func() {
		equal(t, "admitted", together(callers, func(i int) (admitted int) {
			for j := range 1000 {
				admitted += n.reads(fmt.Sprint(i, "-", j), 1)
			}
			return admitted
		}), 0)
	})
	equal(t, fmt.Sprint(calls, " calls for 50,000 users are few"), calls <= 4*callers, true)
}
