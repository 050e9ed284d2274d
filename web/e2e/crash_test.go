package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"gavel/web/servertest"
)

var kills = flag.Int("kills", 4, "how many times TestCrashes kills the server")

// startForLong is start with a copy of the binary, which a build during a long run does not replace.
func startForLong(t *testing.T, config string, env ...string) *servertest.Server {
	t.Helper()
	t.Parallel()
	s := servertest.Start(t, servertest.Options{Config: unlimited + config, SkipExamples: true, Binary: servertest.CopyOfBinary(t), Env: env})
	s.AddProblem("sum", sumTests)
	return s
}

// promise is something that the server has acknowledged, as a test that it still holds.
type promise func()

// crashing is a server under every kind of load that writes.
type crashing struct {
	*round
	t    *testing.T
	bulk *servertest.Client
	dir  string

	mu       sync.Mutex
	promises []promise
	counts   map[string]int
	// results holds each result as it was first seen.
	results map[uint64]string
}

func (c *crashing) promise(kind string, holds promise) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.promises = append(c.promises, holds)
	c.counts[kind]++
}

func (c *crashing) promised() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.promises)
}

// acknowledged is false where the kill, or a limit, came first.
func (c *crashing) acknowledged(reply servertest.Reply, err error) bool {
	if err == nil && reply.Status >= 400 && reply.Header.Get("Retry-After") == "" {
		c.t.Errorf("a request failed: %d %s", reply.Status, reply.Body)
	}
	return err == nil && reply.Status < 300
}

func (c *crashing) submit(who *servertest.Client, path, problem, mark string) {
	code, verdict := adder, "AC"
	if rand.N(2) == 0 {
		code, verdict = misadder, "WA"
	}
	source := code + " # " + mark
	if rand.N(10) == 0 {
		source += strings.Repeat(".", 300<<10) // so large that it becomes a stored file
	}
	reply, err := who.Try(post, path, object{"problem": problem, "language": "python", "source": source}, "Idempotency-Key", mark)
	if !c.acknowledged(reply, err) {
		return
	}
	id := reply.Submission().ID
	c.promise("submissions", func() {
		equal(c.t, "source", string(c.Admin.Get(submission(id)+"/source").Want(http.StatusOK).Body), source)
		equal(c.t, "verdict", string(c.Admin.Wait(id).Verdict), verdict)
		result := string(c.Admin.Get(submission(id)).Body)
		if first, seen := c.results[id]; seen {
			equal(c.t, "result", result, first)
		}
		c.results[id] = result
	})
}

// importProblem stores a new problem twice, which leaves files to reclaim.
func (c *crashing) importProblem(mark string) {
	for version := range 2 {
		answer := strings.Repeat(fmt.Sprintln(mark, version), 2000)
		pack := servertest.Zip(c.t, map[string]string{"1.in": mark, "1.out": answer, "2.in": "1 2\n", "2.out": "3\n"})
		if !c.acknowledged(c.Admin.Try(post, problems+"?problem=p"+mark, pack)) {
			return
		}
		c.promise("imports", func() {
			got := string(c.Admin.Get(problems + "/p" + mark + "/tests/answer?name=1").Want(http.StatusOK).Body)
			if got != answer && got != strings.Repeat(fmt.Sprintln(mark, 1), 2000) {
				c.t.Errorf("version %d of p%s is lost", version+1, mark)
			}
		})
	}
}

func (c *crashing) addUser(mark string) {
	if c.acknowledged(c.Admin.Try(post, "/api/v1/users", object{"name": "u" + mark})) {
		c.promise("accounts", func() { c.Admin.Get("/api/v1/users/u" + mark + "/tokens").Want(http.StatusOK) })
	}
}

// backUp leaves either no file or a sound one, whenever the server dies.
func (c *crashing) backUp(mark string) {
	file := filepath.Join(c.dir, mark)
	output, failed := c.Command("backup", file).CombinedOutput()
	if _, absent := os.Stat(file); (failed == nil) != (absent == nil) {
		c.t.Errorf("gavel backup ended with %v, and its file with %v: %s", failed, absent, output)
	}
	if failed == nil {
		c.promise("backups", sync.OnceFunc(func() {
			run(c.t, c.Command("check", file), 0)
			check(c.t, os.Remove(file))
		}))
	}
}

// loadAndKill kills the server at a random moment, once the load has had some effect.
func (c *crashing) loadAndKill(kill int) {
	ctx, stop := context.WithCancel(c.t.Context())
	before := c.promised()
	var load sync.WaitGroup
	for i, work := range []func(mark string){
		func(mark string) { c.submit(c.bulk, submissions, "sum", mark) },
		func(mark string) { c.submit(c.red, c.path+"/submissions", "A", mark) },
		c.importProblem, c.addUser, c.backUp,
		func(string) { c.acknowledged(c.Admin.Try(post, "/api/v1/storage/reclaim", nil)) },
	} {
		load.Go(func() {
			for n := 0; ctx.Err() == nil; n++ {
				work(fmt.Sprint(kill, "-", i, "-", n))
				time.Sleep(rand.N(150 * time.Millisecond))
			}
		})
	}
	enough := before + 1 + rand.N(12)
	servertest.Eventually(c.t, "some work is acknowledged", func() bool { return c.promised() >= enough })
	time.Sleep(rand.N(400 * time.Millisecond))
	stop()
	time.Sleep(rand.N(time.Millisecond))
	c.Kill()
	load.Wait()
}

// TestCrashes kills the server under load. After each kill the data and the scheduled
// backups pass gavel check, and all that was acknowledged is there. make crash-test runs 200.
func TestCrashes(t *testing.T) {
	usb := t.TempDir()
	s := startForLong(t, fmt.Sprintf("backup = {every = '200ms', keep = 2, contest_folder = %q, contest_every = '100ms'}\n", usb))
	s.AddProblem("race", map[string]string{"1.in": "5 5\n", "1.out": "10\n"})
	c := &crashing{
		round: newRound(t, s, object{"problems": []object{{"id": "race"}}}), t: t, bulk: s.NewUser("bulk", "service"), dir: t.TempDir(),
		counts: map[string]int{}, results: map[uint64]string{},
	}
	servertest.Eventually(t, "both kinds of backup exist", func() bool { all := schedules(s).Schedules; return all[0].Kept*all[1].Kept > 0 })
	for kill := 0; kill < *kills && !t.Failed(); kill++ {
		checked := len(c.promises)
		c.loadAndKill(kill)
		run(t, s.Command("check", usb), 0)
		run(t, s.Command("check", filepath.Join(s.Data, "backups")), 0)
		// The check must not be what makes the folder fit for the server, so they take turns to come first.
		if kill%2 == 0 {
			run(t, s.Command("check"), 0, "sound")
			s.Start()
		} else {
			c.killWhileStarting()
			s.Start()
			run(t, s.Command("check"), 0, "sound")
		}
		for _, holds := range c.promises[checked:] {
			holds()
		}
	}
	for _, holds := range c.promises {
		holds()
	}
	if strings.Contains(s.Log(), "damaged") {
		t.Error("the server met damage")
	}
	t.Logf("%d kills under load, and acknowledged meanwhile: %v", *kills, c.counts)
}

func (c *crashing) killWhileStarting() {
	server := c.Command("serve", "--listen", "127.0.0.1:0")
	check(c.t, server.Start())
	time.Sleep(rand.N(100 * time.Millisecond))
	check(c.t, server.Process.Kill())
	_ = server.Wait() // it was killed
}
