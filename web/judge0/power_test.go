package judge0_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"gavel/web/servertest"
)

func TestARunIsSyncedBeforeItsTokenIsGiven(t *testing.T) {
	t.Parallel()
	trace := filepath.Join(t.TempDir(), "trace")
	s := servertest.Start(t, servertest.Options{
		SkipExamples: true,
		Wrap:         []string{"strace", "-Dfqqy", "--detach-on=execve", "-e", "trace=fsync,write", "-s", "12", "-o", trace},
	})
	robot := caller{tb: t, server: s}.add("robot", "service")
	robot.pause()
	tokens := robot.queue(distinct(2)...)
	s.Stop()
	calls, err := os.ReadFile(trace)
	if err != nil {
		t.Fatal(err)
	}
	before := calls[:bytes.LastIndex(calls, []byte(`"HTTP/1.1 201"`))+1]
	for _, path := range append(tokens, "/runs>") {
		synced := false
		for call := range bytes.Lines(before) {
			synced = synced || bytes.Contains(call, []byte("fsync(")) && bytes.Contains(call, []byte(path))
		}
		if !synced {
			t.Errorf("%s was not synced before the reply, in\n%s", path, calls)
		}
	}
}

func TestAResultThatThePowerTookIsMadeAgain(t *testing.T) {
	t.Parallel()
	robot := start(t, "")
	tokens := robot.queue(distinct(1)...)
	robot.await(tokens...)
	robot.server.Kill()
	paths, _ := filepath.Glob(filepath.Join(robot.server.Data, "runs", "*"))
	file, err := os.ReadFile(paths[0])
	if err == nil {
		err = os.WriteFile(paths[0], file[:len(file)-9], 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	robot.server.Start()
	holds(t, "after the cut", robot.await(tokens...)[0], object{"status_id": 3, "stdout": "0\n"})
}
