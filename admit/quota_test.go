package admit

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestDefaultQuotas(t *testing.T) {
	withEachBackend(t, Settings{}, func(t *testing.T, r *rig) {
		equal(t, "judging", r.passes(3, by("ann", Submit))+r.passes(9, by("ann", Run)), 5)
		equal(t, "reads", r.passes(30, by("ann", Read))+r.passes(30, by("ann", View)), 50)
		equal(t, "a classmate at the same address", r.passes(9, by("bob", Submit)), 5)
		equal(t, "the operator's controls", r.passes(99, in(Control, by("ann", Read))), 99)
		bulk := by("grader", Submit)
		bulk.Role = ServiceRole
		equal(t, "the service role", r.passes(99, bulk), 99)
		equal(t, "a stranger", r.passes(6000, Request{Subject: Subject{Address: "10.0.0.1"}}), 5000)
		equal(t, "a user at the stranger's address", r.passes(1, by("cat", Read)), 1)
		time.Sleep(time.Second)
		equal(t, "a second later", r.passes(9, by("ann", Submit)), 5)
	})
}

func TestQuotaHeaders(t *testing.T) {
	withEachBackend(t, Settings{}, func(t *testing.T, r *rig) {
		_, ticket := r.enter(by("ann", Submit))
		ticket.Done(true)
		equal(t, "policy", ticket.Quota.Policy(), `"judging";q=5;w=1`)
		equal(t, "state", ticket.Quota.State(), `"judging";r=4;t=1`)
		r.passes(4, by("ann", Submit))
		refusal := r.refuses(by("ann", Submit), OverQuota, "judging")
		equal(t, "status", refusal.Status(), 429)
		equal(t, "state", refusal.Quota.State(), `"judging";r=0;t=1`)
		equal(t, "message", refusal.Error(), `too many requests (limit "judging"); try again in 1 s`)
		row := r.Limited(9)[0]
		equal(t, "limited", fmt.Sprint(row.Who, row.Rule, row.Count, row.Enforced), "annjudging1 true")
	})
}

func hourly(rate float64, key ...string) Rule {
	return Rule{On: []string{"judging"}, Key: append([]string{}, key...), Rate: rate, Per: time.Hour}
}

func TestARefusalSpendsNothingElsewhere(t *testing.T) {
	s := Settings{Rules: map[string]Rule{"judging": hourly(3, "user"), "course": hourly(4, "tenant")}}
	withEachBackend(t, s, func(t *testing.T, r *rig) {
		equal(t, "the flooder", r.passes(50, by("ann", Submit)), 3)
		equal(t, "what the tenant has left", r.passes(50, by("bob", Submit)), 1)
		r.refuses(by("bob", Submit), OverQuota, "course")

		r.host.set(func(h *Headroom) { h.FreeDisk = 0 })
		time.Sleep(time.Second)
		for range 9 {
			r.refuses(of("other", by("bob", Submit)), LowDisk, "free_disk_mb")
		}
		r.host.set(func(h *Headroom) { h.FreeDisk = 1 << 40 })
		time.Sleep(time.Second)
		equal(t, "what the user has left", r.passes(50, of("other", by("bob", Submit))), 2)
	})
}

func TestRulesKeyOnAnyDimension(t *testing.T) {
	base := Subject{"u", "k", "r", "t", "o", "p", "a", ""}
	others := map[string]Subject{
		"user": {"U", "k", "r", "t", "o", "p", "a", ""}, "token": {"u", "K", "r", "t", "o", "p", "a", ""},
		"role": {"u", "k", "R", "t", "o", "p", "a", ""}, "tenant": {"u", "k", "r", "", "o", "p", "a", ""},
		"route": {"u", "k", "r", "t", "O", "p", "a", ""}, "problem": {"u", "k", "r", "t", "o", "P", "a", ""},
		"address": {"u", "k", "r", "t", "o", "p", "A", ""},
	}
	for _, key := range [][]string{{}, {"token"}, {"role", "route"}, {"problem", "user"}, {"tenant", "address"}, dimensionNames} {
		withEachBackend(t, Settings{Rules: map[string]Rule{"judging": hourly(1, key...)}}, func(t *testing.T, r *rig) {
			equal(t, "the first", r.passes(2, Request{Subject: base, Kind: Submit}), 1)
			for differs, other := range others {
				ownBucket := r.try(Request{Subject: other, Kind: Submit}) == nil
				equal(t, fmt.Sprintf("another %s under %v", differs, key), ownBucket, strings.Contains(fmt.Sprint(key), differs))
			}
		})
	}
}

func TestARuleOnTheProblemWaitsForTheBody(t *testing.T) {
	rule := hourly(1, "user", "problem")
	rule.Only = map[string][]string{"problem": {"a", "b"}}
	withEachBackend(t, Settings{Rules: map[string]Rule{"per-problem": rule}}, func(t *testing.T, r *rig) {
		var got []Reason
		for _, problem := range []string{"a", "a", "a", "a", "b", "c", "c", "c"} {
			ctx, ticket := r.enter(by("ann", Submit))
			got = append(got, reasonOf(r.ForProblem(ctx, problem)))
			ticket.Done(true)
		}
		equal(t, "refusals", fmt.Sprintf("%q", got), `["" "quota" "quota" "quota" "" "" "" ""]`)
	})
}

func TestAQuotaDecisionDoesNotAllocate(t *testing.T) {
	c, err := Settings{}.compile(newFakeHost().Machine())
	if err != nil {
		t.Fatal(err)
	}
	q, now := quotas{backend: newBuckets(), denied: new(denyCache)}, time.Duration(0)
	equal(t, "allocations", testing.AllocsPerRun(1000, func() {
		now += time.Second
		if _, ok := q.spend(now, c.door[Submit], &Subject{User: "ann", Role: "user"}, 0, true); !ok {
			t.Error("refused")
		}
	}), 0)
}

func TestSpendingSurvivesAKill(t *testing.T) {
	const day = 24 * time.Hour
	s := Settings{Rules: map[string]Rule{"judging": hourly(10, "user"), "all": hourly(12)}}
	for name, c := range map[string]struct {
		boot     Boot
		wallStep time.Duration
		want     int
	}{
		"at once":                   {Boot{"first", 0}, 0, 2},
		"twelve minutes later":      {Boot{"first", 12 * time.Minute}, 12 * time.Minute, 4},
		"the clock set forward":     {Boot{"first", 0}, day, 2},
		"the clock set back":        {Boot{"first", 12 * time.Minute}, -day, 4},
		"switched off for a day":    {Boot{"second", 0}, day, 10},
		"rebooted with a bad clock": {Boot{"second", 6 * time.Minute}, -day, 3},
	} {
		synctest.Test(t, func(t *testing.T) {
			disk := new(mapStore)
			startRig(t, s, Options{Buckets: disk}).passes(8, by("ann", Submit))
			time.Sleep(time.Second)
			host := newFakeHost()
			host.boot = c.boot
			r := startRig(t, s, Options{Buckets: disk.afterKill(), Host: host, Now: func() time.Time { return time.Now().Add(c.wallStep) }})
			equal(t, name, r.passes(99, by("ann", Submit)), c.want)
			equal(t, name+", from the shared bucket", r.passes(99, by("bob", Submit)), 2)
		})
	}
}

func TestAFailedFlushRefusesNobodyAndIdleKeysGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk := &mapStore{broken: true}
		r := startRig(t, Settings{Rules: map[string]Rule{"judging": hourly(60, "user")}}, Options{Buckets: disk})
		for i := range 100 {
			equal(t, "admitted", r.passes(1, by(strconv.Itoa(i), Submit)), 1)
			time.Sleep(20 * ms)
		}
		equal(t, "fault", r.Stats().Faults["quotas"], "save quotas: disk full")
		disk.setBroken(false)
		time.Sleep(time.Second)
		equal(t, "saved with the clock", len(disk.afterKill().saved), 101)
		equal(t, "faults", len(r.Stats().Faults), 0)

		time.Sleep(70 * time.Second)
		synctest.Wait()
		equal(t, "still saved", len(disk.afterKill().saved), 1)
		for i := range r.ledger.buckets.shards {
			s := &r.ledger.buckets.shards[i]
			equal(t, "still in memory", s.inUse+len(s.durable), 0)
		}
	})
}

func TestFailedSignIns(t *testing.T) {
	withEachBackend(t, Settings{Mode: Observe}, func(t *testing.T, r *rig) {
		checked := func(n int, right bool, attempt func(i int) Attempt) int {
			var count atomic.Int64
			var all sync.WaitGroup
			for i := range n {
				all.Go(func() {
					ctx := WithTicket(t.Context(), r.ticket(t.Context()))
					_, _ = r.CheckPassword(ctx, attempt(i), func() bool { count.Add(1); time.Sleep(30 * ms); return right })
				})
			}
			all.Wait()
			return int(count.Load())
		}
		from := func(name, address, device string, known bool) func(int) Attempt {
			return func(int) Attempt { return Attempt{Name: name, Address: address, Device: device, Known: known} }
		}
		equal(t, "right passwords at once", checked(99, true, from("ann", "room", "", false)), 99)
		equal(t, "guesses at once", checked(99, false, from("ann", "room", "bob's", false)), 10)
		equal(t, "the right guess, too late", checked(1, true, from("ann", "room", "bob's", false)), 0)
		equal(t, "ann on a new device", checked(1, true, from("ann", "room", "ann's", false)), 1)
		equal(t, "bob as himself", checked(1, true, from("bob", "room", "bob's", false)), 1)
		equal(t, "guesses from ever new devices", checked(99, false, func(i int) Attempt {
			return Attempt{Name: "ann", Address: "room", Device: strconv.Itoa(i)}
		}), 40)
		equal(t, "ann on her usual device", checked(1, true, from("ann", "room", "ann's", true)), 1)
		equal(t, "ann from home", checked(1, true, from("ann", "home", "", false)), 1)
	})
}

func TestAFloodOfSignInsDoesNotLockOutTheRoom(t *testing.T) {
	withRig(t, Settings{}, func(t *testing.T, r *rig) {
		signIn := func(a Attempt, right bool) bool {
			ticket, refusal := r.Enter(t.Context(), Request{Subject: Subject{Address: "room"}, Class: SignIn, Kind: Write})
			if refusal != nil {
				return false
			}
			defer ticket.Done(true)
			a.Address = "room"
			ok, _ := r.CheckPassword(WithTicket(t.Context(), ticket), a, func() bool { time.Sleep(30 * ms); return right })
			return ok
		}
		for range 30_000 {
			signIn(Attempt{Name: "ann"}, false)
		}
		equal(t, "after a flood at one name", signIn(Attempt{Name: "bob"}, true), true)

		var flood sync.WaitGroup
		for i := range 2000 {
			flood.Go(func() { signIn(Attempt{Name: strconv.Itoa(i)}, false) })
		}
		time.Sleep(time.Second)
		began := time.Now()
		equal(t, "during a flood at many names", signIn(Attempt{Name: "bob", Device: "usual", Known: true}, true), true)
		equal(t, "without waiting behind it", time.Since(began) < 100*ms, true)
		flood.Wait()
	})
}

func TestForwardedAddressesCountOnlyFromProxies(t *testing.T) {
	withRig(t, Settings{Proxies: []string{"127.0.0.1", "10.1.0.0/16"}}, func(t *testing.T, r *rig) {
		for _, c := range [][3]string{
			{"192.0.2.9", "198.51.100.1", "192.0.2.9"},
			{"127.0.0.1", "", "127.0.0.1"},
			{"::ffff:127.0.0.1", "198.51.100.1", "198.51.100.1"},
			{"127.0.0.1", "203.0.113.5, 198.51.100.1:4711,10.1.2.3", "198.51.100.1"},
			{"127.0.0.1", "198.51.100.1, nonsense", "127.0.0.1"},
			{"2001:db8::1:2", "", "2001:db8::/64"},
		} {
			equal(t, c[0]+" for "+c[1], r.Address(netip.MustParseAddr(c[0]), c[1]), c[2])
		}
	})
}

func TestAFullTableForgetsTheFullestBuckets(t *testing.T) {
	m := newBuckets()
	hourly, brief := &rule{limit: Limit{time.Hour, 1}}, &rule{limit: Limit{time.Second, 1}}
	m.Take(0, Bucket{rule: hourly, hash: 1}, 0)
	for i := range uint64(3 * mostBuckets >> shardBits) {
		m.Take(0, Bucket{rule: brief, hash: (i+1)*0x9e3779b97f4a7c15>>shardBits | 1}, 0) // all in the first shard
	}
	equal(t, "within the bound", m.shards[0].inUse <= mostBuckets>>shardBits, true)
	equal(t, "the hourly bucket has a token", m.Take(0, Bucket{rule: hourly, hash: 1}, 0).OK, false)
}
