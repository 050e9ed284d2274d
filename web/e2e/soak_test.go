package e2e

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"gavel/web/servertest"
)

var soak = flag.Duration("soak", 4*time.Second, "how long TestSoak keeps up its load")

const heapGoal = "heap goal, MiB"

// soaking is a server under a light load of every kind.
type soaking struct {
	classroom
	t       *testing.T
	contest *round
	tmp     string
	serial  atomic.Int64
	done    atomic.Int64
}

// steadily keeps the load up for a while, and returns once all of it has been judged.
func (s *soaking) steadily(length time.Duration) {
	ctx, stop := context.WithTimeout(s.t.Context(), length)
	defer stop()
	var load sync.WaitGroup
	every := func(interval time.Duration, work func(n int64)) {
		load.Go(func() {
			for ticks := time.Tick(interval); ctx.Err() == nil; {
				work(s.serial.Add(1))
				s.done.Add(1)
				select {
				case <-ticks:
				case <-ctx.Done():
				}
			}
		})
	}
	// A busy machine may refuse anything, but nothing may fail.
	try := func(c *servertest.Client, method, path string, body any) servertest.Reply {
		reply, err := c.Try(method, path, body)
		if err != nil || reply.Status >= 400 && reply.Header.Get("Retry-After") == "" {
			s.t.Errorf("%s %s: %v %d %.300s", method, path, err, reply.Status, reply.Body)
		}
		return reply
	}
	judge := func(c *servertest.Client, path, problem, language, source string) {
		if reply := try(c, post, path, object{"problem": problem, "language": language, "source": source}); reply.Status == http.StatusAccepted {
			try(c, http.MethodGet, submission(reply.Submission().ID)+"?wait=30s", nil)
		}
	}
	const c = "#include <stdio.h>\n#include <unistd.h>\nint main() { int a, b; scanf(\"%%d %%d\", &a, &b); %s; }\n"
	endings := []string{`printf("%d", a + b)`, `puts("0")`, "return 3", "*(volatile int *)0 = a", "fork(); fork()", "not C"}
	reads := strings.Fields("/ /problems /problems/set /submissions /assignments/1 /api/v1/submissions /api/v1/problems /contests/1/standings " + s.contest.path + "/standings")

	every(50*time.Millisecond, func(n int64) { try(s.ada, http.MethodGet, reads[n%int64(len(reads))], nil) })
	every(500*time.Millisecond, func(n int64) {
		judge(s.bob, "/api/v1/assignments/1/submissions", "set", "c", fmt.Sprintf(c, endings[n%int64(len(endings))]))
	})
	every(2*time.Second, func(n int64) {
		judge(s.contest.red, s.contest.path+"/submissions", "A", "python", fmt.Sprint(misadder, " # ", n))
	})
	every(20*time.Second, func(n int64) { judge(s.ada, submissions, "set", "c", fmt.Sprintf(c+"// %d", "for (;;)", n)) })
	every(3*time.Second, func(n int64) {
		try(s.ada, post, "/api/v1/runs", object{"language": "python", "source": "print(input())", "input": fmt.Sprint(n)})
	})
	every(2*time.Second, func(int64) { try(s.teacher, http.MethodGet, "/courses/1/gradebook", nil) })
	every(5*time.Second, func(n int64) {
		try(s.Admin, post, problems+"?problem=changing", servertest.Zip(s.t, map[string]string{"1.in": fmt.Sprint(n), "1.out": strings.Repeat(fmt.Sprintln(n), 9000)}))
	})
	every(time.Second, func(int64) { // a client that leaves in mid-request
		if conn, err := net.Dial("tcp", s.Address); err == nil {
			fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: gavel\r\nAuthorization: %s\r\nContent-Length: 99999\r\n\r\nPK", problems, s.Admin.Authorization)
			conn.Close()
		}
	})
	every(30*time.Second, func(int64) {
		if output, err := s.Command("backup", "--force", filepath.Join(filepath.Dir(s.tmp), "backup.zip")).CombinedOutput(); err != nil {
			s.t.Errorf("gavel backup: %v: %s", err, output)
		}
	})
	load.Wait()
	for _, sub := range listed(s.Admin, "?limit=20") {
		s.Admin.Wait(sub.ID)
	}
	run(s.t, s.Command("reclaim"), 0)
}

// holdings measures what the server holds. Each is the least of several readings, since a backup may be under way.
func (s *soaking) holdings() map[string]float64 {
	least := map[string]float64{}
	for range max(5, int(*soak/time.Minute)) {
		for name, value := range s.reading() {
			if old, seen := least[name]; !seen || value < old {
				least[name] = math.Round(value)
			}
		}
		time.Sleep(50 * time.Millisecond)
	}
	return least
}

func (s *soaking) reading() map[string]float64 {
	metrics := s.Admin.Get("/metrics").Want(http.StatusOK).Body
	metric := func(name string) float64 {
		value, err := strconv.ParseFloat(string(regexp.MustCompile(`\n` + name + ` (\S+)`).FindSubmatch(metrics)[1]), 64)
		check(s.t, err)
		return value
	}
	held := map[string]float64{heapGoal: metric("go_memstats_next_gc_bytes") / (1 << 20), "goroutines": metric("go_goroutines")}
	all, err := procfs.AllProcs()
	check(s.t, err)
	family := map[int]bool{s.PID(): true}
	for grown := true; grown; {
		grown = false
		for _, p := range all {
			if stat, err := p.Stat(); err == nil && family[stat.PPID] && !family[p.PID] {
				family[p.PID], grown = true, true
			}
		}
	}
	for _, p := range all {
		if status, err := p.NewStatus(); err == nil && family[p.PID] {
			open, _ := p.FileDescriptorsLen() // it may have ended
			held["processes"]++
			held["descriptors"] += float64(open)
			held["memory, MiB"] += float64(status.RssAnon+status.RssShmem) / (1 << 20)
		}
	}
	count := func(name, root string, counts func(path string, entry fs.DirEntry) bool) {
		held[name] += 0
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // what vanishes meanwhile is not counted
			if err == nil && counts(path, entry) {
				held[name]++
			}
			return nil
		})
	}
	count("cgroups", "/sys/fs/cgroup", func(path string, entry fs.DirEntry) bool {
		return entry.IsDir() && strings.Contains(path, fmt.Sprint("/gavel-runs-", s.PID(), "-"))
	})
	count("files", s.tmp, func(string, fs.DirEntry) bool { return true })
	count("files", s.Data, func(path string, entry fs.DirEntry) bool {
		return !strings.Contains(path, "/backups/") && (!entry.IsDir() || strings.Contains(path, "/scratch/"))
	})
	return held
}

// TestSoak compares what the server holds after a quarter of the time, when its caches
// and histories have filled, with what it holds at the end. make soak runs 20 minutes.
func TestSoak(t *testing.T) {
	tmp := filepath.Join(t.TempDir(), "tmp")
	check(t, os.Mkdir(tmp, 0o700))
	config := fmt.Sprintf("judge.slots = 1\nbackup = {every = '%v', keep = 2, contest_folder = %q, contest_every = '%v'}\n", *soak/8, t.TempDir(), *soak/20)
	server := startForLong(t, config, "TMPDIR="+tmp)
	s := &soaking{t: t, tmp: tmp, classroom: classroomOn(t, server, server.NewUser("ada", "student"))}
	s.WaitReady()
	s.assign(paper("set", 1, object{"start": in(-time.Hour), "deadline": in(48 * time.Hour)}))
	s.contest = newRound(t, s.Server, nil)

	s.steadily(*soak / 4)
	before := s.holdings()
	s.steadily(*soak * 3 / 4)
	// The room is for idle connections and for garbage, which may fill the heap up to its goal.
	// The goal is twice what is live, so it is the finer measure of the server's own memory.
	room := map[string]float64{"descriptors": 12, "goroutines": 24, heapGoal: 16, "memory, MiB": before[heapGoal]}
	if *soak < time.Minute { // backups then never pause, and caches are still filling
		room[heapGoal], room["memory, MiB"] = 128, 128
	}
	after, leak := s.holdings(), ""
	for began := time.Now(); time.Since(began) < time.Minute; { // the last requests may still be winding down
		leak = ""
		for name := range before {
			if after[name] > before[name]+room[name] {
				leak = name
			}
		}
		if leak == "" {
			break
		}
		after = s.holdings()
	}
	t.Logf("%d pieces of work, %d submissions; held after a quarter %v and at the end %v", s.done.Load(), listed(s.Admin, "?limit=1")[0].ID, before, after)
	if leak != "" || before["cgroups"] == 0 {
		t.Errorf("a leak of %s, or no cgroup found", leak)
	}
	run(t, s.Command("check"), 0, "sound")
}
