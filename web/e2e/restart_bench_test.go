package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"gavel/web/servertest"
)

// BenchmarkRestart stops and starts the server in the middle of a contest of 2,000 teams and 100,000
// submissions, with every slot busy, every team waiting on the standings, event feeds open and clients stalled.
// It times SIGTERM to the next accepted submission, and to the next standings. The target is two seconds.
// The baseline is a server with nothing to do.
func BenchmarkRestart(b *testing.B) {
	idle := startWarm(b, servertest.Options{})
	baseline := timed(func() {
		idle.Stop()
		idle.Start()
		idle.Admin.Submit("sum", "python", adder)
	})
	idle.Stop()

	r, tokens := startLargeContest(b)
	team := func(n int) *servertest.Client {
		c := r.Anonymous()
		c.Authorization = "Bearer " + tokens[n]
		return c
	}
	next := fmt.Sprint("/contests/1/standings/live?seen=", r.standings(r.Anonymous()).Version)
	for range 3 {
		feed := rawly(b, r.Server, rawGet(r.Admin, "/api/contests/1/event-feed"))
		status := make([]byte, len("HTTP/1.1 200"))
		_, err := io.ReadFull(feed, status)
		check(b, err)
		equal(b, "the feed", string(status), "HTTP/1.1 200")
	}
	for n := range largeTeams {
		rawly(b, r.Server, rawGet(team(n), next))
	}
	rawly(b, r.Server, "GET / HTTP/1.1\r\nHo")
	time.Sleep(time.Second) // for all to be let in
	var interrupted []uint64
	for n := range 2 * admission(r.Server).Slots {
		interrupted = append(interrupted, r.send(team(n), strings.Replace(sleeper, "0.3", "0.8", 1)).Want(http.StatusAccepted).Submission().ID)
	}
	servertest.Eventually(b, "every slot is busy", func() bool { state := admission(r.Server); return state.SlotsBusy == state.Slots })

	stop := timed(r.Stop)
	accepted := stop + timed(func() {
		r.Start()
		r.send(team(largeTeams-1), adder).Want(http.StatusAccepted)
	})
	standings := accepted + timed(func() { team(0).Get("/contests/1/standings").Want(http.StatusOK, "The team0") })
	for _, id := range interrupted {
		equal(b, "an interrupted submission", r.Admin.Wait(id).Verdict, "AC")
	}
	report(b, map[string]float64{
		"stop-ms": stop, "to-accepted-ms": accepted, "to-standings-ms": standings, "idle-restart-ms": baseline, "contest/idle": accepted / baseline,
	})
}
