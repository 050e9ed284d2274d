package systemd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const initVariable = "GAVEL_TEST_INIT"

func TestMain(m *testing.M) {
	switch {
	case os.Getenv(initVariable) == "":
		os.Exit(m.Run())
	case os.Getpid() == 1:
		panic(RunAsInit())
	}
	// The child of PID 1 makes an orphan, sees it reaped, and waits for a signal.
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	output, err := exec.Command("sh", "-c", "sleep 0.1 & echo $!").Output()
	var orphan int
	if _, scanErr := fmt.Sscan(string(output), &orphan); err != nil || scanErr != nil {
		panic(errors.Join(err, scanErr))
	}
	for syscall.Kill(orphan, 0) == nil { // A zombie still takes signals.
		time.Sleep(time.Millisecond)
	}
	fmt.Println("reaped")
	<-stop
	os.Exit(7)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPID1ReapsOrphansAndPassesSignalsOn(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, os.Args[0])
	command.Env, command.Stderr = append(os.Environ(), initVariable+"=1"), os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
	}
	output, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "reaped\n" {
		t.Errorf("the orphan was not reaped: %q", line)
	}
	check(t, command.Process.Signal(syscall.SIGTERM))
	if err := command.Wait(); command.ProcessState.ExitCode() != 7 {
		t.Errorf("PID 1 did not exit as its child did: %v", err)
	}
}

func TestTheWatchdogIsFedOnlyWhileTheServerIsAlive(t *testing.T) {
	address := &net.UnixAddr{Net: "unixgram", Name: filepath.Join(t.TempDir(), "notify")}
	manager, err := net.ListenUnixgram(address.Net, address)
	check(t, err)
	defer manager.Close()
	t.Setenv("NOTIFY_SOCKET", address.Name)
	t.Setenv("WATCHDOG_USEC", "4000")
	t.Setenv("WATCHDOG_PID", "")

	ctx, stop := context.WithCancel(t.Context())
	answers := []error{nil, errors.New("stuck"), errors.New("stuck"), nil}
	Supervise(ctx, func(context.Context) (answer error) {
		if len(answers) == 0 {
			stop()
			return context.Canceled
		}
		answer, answers = answers[0], answers[1:]
		return answer
	})
	stop()
	check(t, manager.SetReadDeadline(time.Now().Add(time.Minute)))
	for _, want := range []string{"READY=1", "WATCHDOG=1", "WATCHDOG=1", "STOPPING=1"} {
		got := make([]byte, 64)
		if n, err := manager.Read(got); string(got[:n]) != want {
			t.Fatalf("got %q (%v), want %s", got[:n], err, want)
		}
	}
}

func TestAUsersUnitKeepsOddPathsWhole(t *testing.T) {
	t.Setenv("HOME", "/home/ann lee")
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("PATH", `/opt/100%:/opt/"new"`)
	l, err := ForUser()
	check(t, err)
	unit, err := l.Unit()
	check(t, err)
	for _, want := range []string{`ExecStart="/home/ann lee/.local/bin/gavel" serve`, `Environment="PATH=/opt/100%%:/opt/\"new\""`, "WantedBy=default.target"} {
		if !strings.Contains(unit, want+"\n") {
			t.Errorf("the unit lacks %s:\n%s", want, unit)
		}
	}
	if strings.Contains(unit, "User=") {
		t.Errorf("a user's systemd cannot switch users:\n%s", unit)
	}
}

func TestADataFolderEndsUpItsOwners(t *testing.T) {
	data, outside := t.TempDir(), filepath.Join(t.TempDir(), "secret")
	owner := os.Geteuid()
	if IsRoot() {
		owner = 54321
	}
	check(t, errors.Join(
		os.Chown(data, owner, -1), os.WriteFile(outside, nil, 0o600), os.Symlink(outside, data+"/link"),
		os.MkdirAll(data+"/files/ab", 0o700), os.WriteFile(data+"/files/ab/test", nil, 0o600),
	))
	expect := func(path string, want int) {
		info, err := os.Lstat(path)
		check(t, err)
		if got, _ := ownerOf(info); got != want {
			t.Errorf("%s belongs to %d, want %d", path, got, want)
		}
	}
	check(t, HandBack(data))
	expect(data+"/files", os.Geteuid()) // With no store, it may be any folder.

	check(t, errors.Join(os.WriteFile(data+"/gavel.db", nil, 0o600), HandBack(data)))
	check(t, filepath.WalkDir(data, func(path string, _ fs.DirEntry, err error) error {
		expect(path, owner)
		return err
	}))
	expect(outside, os.Geteuid())
}
