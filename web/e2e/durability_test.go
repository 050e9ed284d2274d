package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"gavel/web/servertest"
)

func TestWhatWasAcknowledgedGetsOneResultAcrossKills(t *testing.T) {
	s, _ := start(t, unlimited)
	bulk := s.NewUser("bulk", "service")
	var acknowledged []uint64
	for range 3 {
		ids := make(chan uint64, 16)
		var senders sync.WaitGroup
		for range 4 {
			senders.Go(func() {
				for range cap(ids) / 4 {
					if reply, err := bulk.Try(post, submissions, object{"problem": "sum", "language": "python", "source": adder}); err == nil {
						ids <- reply.Want(http.StatusAccepted).Submission().ID
					}
				}
			})
		}
		acknowledged = append(acknowledged, <-ids, <-ids, <-ids)
		bulk.Get(submission(acknowledged[len(acknowledged)-3]) + "?wait=30s&seen=0")
		s.Kill()
		senders.Wait()
		for close(ids); len(ids) > 0; {
			acknowledged = append(acknowledged, <-ids)
		}
		s.Start()
	}
	results := map[uint64]string{}
	for _, id := range acknowledged {
		equal(t, "verdict", bulk.Wait(id).Verdict, "AC")
		results[id] = string(bulk.Get(submission(id)).Body)
	}
	equal(t, "distinct ids", len(results), len(acknowledged))
	s.Kill()
	s.Start()
	bulk.Wait(bulk.Submit("sum", "python", adder))
	for id, result := range results {
		equal(t, "the result after a further kill", string(bulk.Get(submission(id)).Body), result)
	}
}

func TestStoppingPutsRunningWorkBack(t *testing.T) {
	s, ada := start(t, unlimited)
	id := ada.Submit("sum", "python", sleeper)
	ada.Get(submission(id) + "?wait=30s&seen=0")
	s.Stop()
	s.Start()
	equal(t, "verdict", ada.Wait(id).Verdict, "AC")
}

func TestASecondServerIsToldOfTheFirst(t *testing.T) {
	s, _ := start(t, "")
	run(t, s.Command("serve", "--listen", "127.0.0.1:0"), 2, "another gavel")
	run(t, s.Command("serve", "--data", t.TempDir(), "--listen", strings.TrimPrefix(s.URL, "http://")), 2, "--listen")
}

// inPrivateMounts wraps a command so that it runs after script, with mounts of its own.
func inPrivateMounts(script string) []string {
	wrap := []string{"unshare", "--mount"}
	if os.Geteuid() != 0 {
		wrap = append(wrap, "--map-current-user", "--keep-caps")
	}
	return append(wrap, "sh", "-c", script+` && exec "$@"`, "sh")
}

func TestWithoutASandboxNothingIsServed(t *testing.T) {
	t.Parallel()
	s := servertest.New(t, servertest.Options{Wrap: inPrivateMounts("mount -t tmpfs -o ro none /sys/fs/cgroup")})
	run(t, s.Command("serve", "--listen", "127.0.0.1:0"), 2, "cgroup")
}

// startOnASmallDisk gives a server with the problem "sum", whose data folder holds 8 MiB.
func startOnASmallDisk(t *testing.T) *servertest.Server {
	t.Helper()
	t.Parallel()
	data := t.TempDir()
	s := servertest.Start(t, servertest.Options{
		Data: data, SkipExamples: true, Config: unlimited + "admit.limits.free_disk_mb = 1\n",
		Wrap: inPrivateMounts("mount -t tmpfs -o size=8m none " + data),
	})
	s.AddProblem("sum", sumTests)
	return s
}

func TestAFullDiskRefusesWorkAndRecovers(t *testing.T) {
	s := startOnASmallDisk(t)
	s.Admin.Do(post, problems, make([]byte, 9<<20)).Want(http.StatusServiceUnavailable, "disk")
	pause(s, true)
	var queued servertest.Reply
	accepts := func() bool {
		queued = s.Admin.Send("sum", "python", adder)
		return queued.Status == http.StatusAccepted
	}
	servertest.Eventually(t, "the failed upload's room is free", accepts)

	filler := fmt.Sprintf("/proc/%d/root%s/filler", s.PID(), s.Data)
	if err := os.WriteFile(filler, make([]byte, 8<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	s.Admin.Send("sum", "python", strings.Repeat("#", 200<<10)).Want(http.StatusServiceUnavailable, `"reason":"disk"`, `"retry":true`)
	pause(s, false)
	id := queued.Submission().ID
	s.Admin.Get(submission(id) + "?wait=30s&seen=1").Want(http.StatusOK)
	s.Admin.Get(problems).Want(http.StatusOK, "sum")
	servertest.Eventually(t, "the operator is told", func() bool { return strings.Contains(s.Log(), "disk") })

	check(t, os.Remove(filler))
	equal(t, "verdict", s.Admin.Wait(id).Verdict, "AC")
	servertest.Eventually(t, "work is accepted again", accepts)
	equal(t, "stored submissions", len(listed(s.Admin, "")), 2)
}

// run checks a command's exit status and that it prints each of the texts.
func run(t *testing.T, command *exec.Cmd, status int, texts ...string) {
	t.Helper()
	output, err := command.CombinedOutput()
	if command.ProcessState == nil || command.ProcessState.ExitCode() != status {
		t.Fatalf("%v: %v, want status %d\n%s", command.Args[1:], err, status, output)
	}
	for _, text := range texts {
		if !strings.Contains(string(output), text) {
			t.Errorf("%v did not print %q in\n%s", command.Args[1:], text, output)
		}
	}
}
