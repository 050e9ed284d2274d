package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestGuards(t *testing.T) {
	inherited, err := unix.Open("/dev/null", unix.O_RDONLY, 0) // It stays open across exec.
	must(t, err)
	defer closeFD(inherited)
	box := newBox(t, Config{})
	if allowed := output(t, box, probing(t, "guards")); allowed != "" {
		t.Error(allowed)
	}
	status := output(t, box, shell("cat /proc/self/status"))
	for _, want := range []string{"CapInh", "CapPrm", "CapEff", "CapBnd", "CapAmb"} {
		if !strings.Contains(status, want+":\t0000000000000000") {
			t.Errorf("%s is not empty:\n%s", want, status)
		}
	}
	if !strings.Contains(status, "NoNewPrivs:\t1") || !strings.Contains(status, "Seccomp:\t2") {
		t.Errorf("not confined:\n%s", status)
	}
	if devices := output(t, box, shell("tail -n +3 /proc/self/net/dev | grep -vE '^ *(lo|tunl0|sit0|ip6tnl0|gre.*0|erspan0|ip6?_?vti0|ip6gre0):' || true")); devices != "" {
		t.Errorf("network devices: %s", devices)
	}
}

func TestSignalsDoNotReachTheSlot(t *testing.T) {
	box := newBox(t, Config{})
	must(t, box.Start())
	before := box.process
	for range 5 {
		output(t, box, probing(t, "signals"))
	}
	if changed := output(t, box, probing(t, "dispositions")); changed != "" {
		t.Errorf("signals ignored or blocked in a program: %s", changed)
	}
	if box.process != before {
		t.Error("the slot process died")
	}
}

func TestHostIsHidden(t *testing.T) {
	t.Setenv("SERVER_SECRET", "x")
	tools, private := t.TempDir(), t.TempDir()
	for _, file := range []string{tools + "/tool", tools + "/data/answer", private + "/answer"} {
		must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		must(t, os.WriteFile(file, []byte("x"), 0o644))
	}
	must(t, os.Chmod(tools, 0o755))
	box := newBox(t, Config{Paths: []string{tools}, Hide: []string{tools + "/data"}})
	seen := output(t, box, shell("for f in "+tools+"/tool "+tools+"/data/answer "+private+"/answer /etc/passwd /proc/1/cmdline /proc/cmdline; do "+
		"if cat $f >/dev/null 2>&1; then echo $f; fi; done; env | grep SECRET; true"))
	if seen != tools+"/tool\n" {
		t.Errorf("a program sees:\n%s", seen)
	}
}

func TestNothingReachesTheNextRun(t *testing.T) {
	box := newBox(t, Config{})
	const look = "stat -c '%a %Y %X' .; ls -A . /tmp/ /dev/shm/ /box/program; ulimit -n; ulimit -s; umask"
	fresh := output(t, box, shell(look))
	for _, change := range []string{
		"echo x > note", "echo x > /tmp/note", "mkdir -p /dev/shm/a/b", "chmod 700 . || true", "touch -d @5 . || true",
		"echo x > note; rm note", "ulimit -n 20; ulimit -s 100; umask 777",
	} {
		c := shell(change)
		c.Program = Program{ID: "secret", Files: []File{Bytes("dir/secret", []byte("x"))}}
		output(t, box, c)
		if now := output(t, box, shell(look)); now != fresh {
			t.Errorf("after %q the next run sees\n%s\nin place of\n%s", change, now, fresh)
		}
	}
}

func TestFilesGoInAndOut(t *testing.T) {
	c := shell("cat in/a /box/program/b > out/c")
	c.Files, c.Program = []File{Bytes("in/a", []byte("1")), {Name: "out/"}}, Program{ID: "b", Files: []File{Bytes("b", []byte("2"))}}
	var got []byte
	c.Collect = func(work *os.Root, _ *Usage) (err error) {
		got, err = work.ReadFile("out/c")
		return err
	}
	if output(t, newBox(t, Config{}), c); string(got) != "12" {
		t.Errorf("got %q", got)
	}
}
