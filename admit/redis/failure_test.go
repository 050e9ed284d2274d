package redis_test

import (
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"gavel/admit"
	"gavel/admit/redis/redistest"
)

func TestFailOpenAndRecover(t *testing.T) {
	t.Parallel()
	// These mostly sleep, so they run at once however few the cores.
	var all sync.WaitGroup
	defer all.Wait()
	type server = *redistest.Server
	for name, c := range map[string]struct {
		harm, mend func(server)
		cause      string
	}{
		"killed": {server.Kill, server.Restart, "refused"},
		"frozen": {server.Freeze, server.Thaw, "does not answer"},
		"full":   {func(s server) { s.Do("config", "set", "maxmemory", 1) }, func(s server) { s.Do("config", "set", "maxmemory", 0) }, "OOM"},
	} {
		test := func(t *testing.T) {
			s := redistest.StartWith(t, redistest.Options{Password: "secret"})
			n := startNode(t, s.URL, daily(5, 1e8, patient))
			equal(t, "before", n.reads("ann", 2), 2)

			c.harm(s)
			equal(t, "the default wait", n.Reload(daily(5, 1e8, admit.Sharing{})), nil)
			equal(t, "what this node knows to be left", n.reads("ann", 9), 3)
			users := 0
			newUser := func() { users++; equal(t, "a new user", n.reads(strconv.Itoa(users), 1), 1) }
			n.await(t, "the breaker opens on "+c.cause, func(h admit.SharedHealth) bool {
				newUser()
				equal(t, "the password shows", strings.Contains(h.Error+h.Address, "secret"), false)
				return down(h) && strings.Contains(h.Error, c.cause)
			})
			before := n.backend.Health().FailedOpen
			equal(t, "a flooder", n.reads("bob", 99), 5)
			before.Breaker += 2 * 5
			equal(t, "nobody waited for Redis", n.backend.Health().FailedOpen, before)

			c.mend(s)
			equal(t, "a long wait", n.Reload(daily(5, 1e8, patient)), nil)
			n.await(t, "probes alone close the breaker", func(h admit.SharedHealth) bool { return !down(h) })
			passedOver := n.backend.Health().FailedOpen.Breaker
			n.await(t, "all is well", func(h admit.SharedHealth) bool { newUser(); return recovered(h) })
			equal(t, "recovery was gradual", n.backend.Health().FailedOpen.Breaker > passedOver, true)
			equal(t, "shared again", n.reads("cat", 3)+startNode(t, s.URL, daily(5, 1e8, patient)).reads("cat", 9), 5)
		}
		all.Go(func() { t.Run(name, test) })
	}
}

func TestAFullBulkheadFailsOpen(t *testing.T) {
	t.Parallel()
	const callers = 3000
	s := redistest.Start(t)
	n := startNode(t, s.URL, daily(5, 1e8, patient))
	n.reads("first", 1)
	s.Freeze()
	admitted := make(chan int)
	go func() { admitted <- together(callers, func(i int) int { return n.reads(strconv.Itoa(i), 1) }) }()
	n.await(t, "those who do not fit have passed", func(h admit.SharedHealth) bool { return h.FailedOpen.Full > callers/10 })
	s.Thaw()
	equal(t, "admitted", <-admitted, callers)
}

func TestALateAnswerCountsAsAFailure(t *testing.T) {
	t.Parallel()
	s := redistest.Start(t)
	n := startNode(t, s.URL, daily(1e6, 1e8, patient))
	n.reads("ann", 1)
	equal(t, "a short wait", n.Reload(daily(1e6, 1e8, admit.Sharing{Wait: time.Millisecond})), nil)
	n.await(t, "the breaker opens", func(h admit.SharedHealth) bool {
		s.Do("client", "pause", 30, "write")
		equal(t, "admitted", n.reads("ann", 1), 1)
		s.Do("set", "this waits", "for the pause to end")
		return down(h) && h.Error == "it answers too slowly" && h.FailedOpen.Slow > 0
	})
}

func TestANodeThatIsShortOfCPUDoesNotBlameRedis(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	n := startNode(t, redistest.Start(t).URL, daily(1e6, 1e8, admit.Sharing{Wait: time.Millisecond}))
	// This holds the only core during each round trip.
	n.backend.UseClock(func() time.Duration {
		for began := time.Now(); time.Since(began) < 5*time.Millisecond; {
		}
		return 0
	})
	var before admit.SharedHealth
	n.await(t, "a late round trip is no failure", func(h admit.SharedHealth) bool {
		excused := h.RoundTrips > before.RoundTrips && h.Failures == before.Failures && h.LatencyMS >= 5
		before = h
		return n.reads("ann", 1) == 1 && excused
	})
}
