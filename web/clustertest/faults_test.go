package clustertest

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"gavel/admit/redis/redistest"
	"gavel/judge/queue/remote"
	"gavel/judge/verdict"
	"gavel/web/servertest"
)

// student submits and waits, over and over, through whichever node answers.
type student struct {
	callers []*servertest.Client
	// results holds the first result that it saw of each acknowledged submission.
	results map[uint64]servertest.Submission
}

// insist tries one node after another until one gives the status.
func (s *student) insist(t *testing.T, status int, method, path string, body any, headers ...string) (sub servertest.Submission) {
	for try, began := len(s.results), time.Now(); time.Since(began) < 2*time.Minute && t.Context().Err() == nil; try++ {
		reply, err := s.callers[try%len(s.callers)].Try(method, path, body, headers...)
		switch {
		case err == nil && reply.Status == status:
			if sub = reply.Submission(); method == post || sub.Status == "done" {
				return sub
			}
		case err == nil && reply.Status != http.StatusServiceUnavailable:
			t.Errorf("%s %s: %d %s", method, path, reply.Status, reply.Body)
			return sub
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Errorf("gave up on %s %s", method, path)
	return sub
}

func (s *student) work(ctx context.Context, t *testing.T, progress func()) {
	for n := 0; ctx.Err() == nil && !t.Failed(); n++ {
		source, want := "import time; time.sleep(0.15)\n"+adder, verdict.AC
		if n%2 == 1 {
			source, want = source+"\nprint(0)", verdict.WA
		}
		body := object{"problem": "sum", "language": "python", "source": source}
		id := s.insist(t, http.StatusAccepted, post, submissions, body, "Idempotency-Key", strconv.Itoa(n)).ID
		s.results[id] = s.insist(t, http.StatusOK, http.MethodGet, fmt.Sprint(submissions, "/", id, "?wait=10s"), nil)
		equal(t, fmt.Sprint("the verdict of submission ", id), s.results[id].Verdict, want)
		progress()
	}
}

func TestEveryAcknowledgedSubmissionGetsOneResult(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	options := servertest.Options{Config: "judge.slots = 1\nadmit.rules.judging.rate = 1000\n"}
	home := startHome(t, redis, options)
	first, second := home.Join(options), home.Join(options)
	awaitShare(t, home, first, second)

	ctx, stop := context.WithCancel(t.Context())
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	judged := make(chan struct{}, 1<<16)
	students := make([]student, 5)
	for i := range students {
		for caller, nodes := home.NewUser(fmt.Sprint("student", i), "student"), []*servertest.Server{home, first, second}; len(nodes) > 0; nodes = nodes[1:] {
			students[i].callers = append(students[i].callers, caller.At(nodes[0].Fixed()))
		}
		students[i].results = map[uint64]servertest.Submission{}
		working.Go(func() { students[i].work(ctx, t, func() { judged <- struct{}{} }) })
	}
	judgingGoesOn := func(when string) {
		before := len(judged)
		servertest.Eventually(t, "verdicts come "+when, func() bool { return len(judged) > before+len(students) })
	}
	nodesJudge := func(when string, nodes ...*servertest.Server) {
		for _, node := range nodes {
			before := row(home, node).Judged
			servertest.Eventually(t, "a joined node judges "+when, func() bool { return row(home, node).Judged > before+1 })
		}
	}
	nodesJudge("at first", first, second)

	redis.Kill()
	judgingGoesOn("while Redis is dead")
	redis.Restart()
	nodesJudge("after Redis has restarted", first)

	redis.Freeze()
	servertest.Eventually(t, "home finds Redis frozen", func() bool { return row(home, first).State == remote.CutOff })
	judgingGoesOn("while Redis is frozen")
	redis.Thaw()
	nodesJudge("after Redis has thawed", first)

	redis.Flush()
	nodesJudge("after Redis was flushed", first, second)

	before := status(home).Reclaimed
	servertest.Eventually(t, "a node is in mid-run", func() bool { return row(home, first).Busy > 0 })
	first.Kill()
	servertest.Eventually(t, "its work is reclaimed", func() bool { return row(home, first).State == remote.Lost && status(home).Reclaimed > before })
	servertest.Eventually(t, "the operator is told", func() bool { return home.Admin.Get("/api/v1/admission").Has("NodeLost") })

	home.Kill()
	reply := second.Admin.Get("/api/v1/problems").Want(http.StatusServiceUnavailable, "cannot be reached")
	equal(t, "it says when to try again", reply.Header.Get("Retry-After") != "", true)
	second.Anonymous().Get("/healthz").Want(http.StatusOK)
	home.Start()
	nodesJudge("after home has restarted", second)

	stop()
	working.Wait()
	total := 0
	for _, s := range students {
		total += len(s.results)
		for id, seen := range s.results {
			if now := home.Admin.Wait(id); now.Verdict != seen.Verdict || now.TimeMS != seen.TimeMS || now.MemoryKB != seen.MemoryKB {
				t.Errorf("submission %d had the result %+v, and now has %+v", id, seen, now)
			}
		}
	}
	// Ids are given out in order, so a submission that was stored twice would show here.
	equal(t, "the next id", home.Admin.Submit("sum", "python", adder), uint64(total+1))
}

func TestResultsOutliveHomeAndNodesDrain(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	home := startHome(t, redis, servertest.Options{Config: steady})
	node := home.Join(servertest.Options{Config: steady})
	awaitShare(t, home, node)
	// The second test leaves seconds in which to stop a server.
	home.AddProblem("nap", map[string]string{"config.yaml": "time: 10s\n", "1.in": "0", "1.out": "", "2.in": "3", "2.out": ""})
	// Of two submissions, one takes home's slot and the other the node's.
	submitTwo := func() (ids []uint64) {
		for range 2 {
			ids = append(ids, home.Admin.Submit("nap", "python", "import time; time.sleep(int(input()))"))
		}
		servertest.Eventually(t, "the node's first test is reported", func() bool {
			return row(home, node).Busy == 1 && len(home.Admin.Get(fmt.Sprint(submissions, "/", ids[1])).Submission().Tests) > 0
		})
		return ids
	}
	allAccepted := func(ids []uint64) {
		for _, id := range ids {
			equal(t, "the verdict", home.Admin.Wait(id).Verdict, verdict.AC)
		}
	}

	ids := submitTwo()
	home.Kill()
	servertest.Eventually(t, "the node is no longer ready", func() bool { return node.Anonymous().Get("/readyz").Status != http.StatusOK })
	home.Configure(steady + "admit.paused = true\n")
	home.Start()
	servertest.Eventually(t, "home takes the kept result", func() bool { return status(home).Adopted == 1 })
	home.Admin.Do(http.MethodPut, "/api/v1/admission", object{"paused": false}).Want(http.StatusOK)
	allAccepted(ids)

	awaitShare(t, home, node)
	before := status(home).Counts
	ids = submitTwo()
	node.Stop()
	allAccepted(ids)
	before.Judged++
	equal(t, "the counts after the node has drained", status(home).Counts, before)
	equal(t, "the nodes that are left", len(status(home).Nodes), 1)
}
