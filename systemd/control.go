package systemd

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/coreos/go-systemd/v22/util"
)

// Booted reports whether systemd runs this machine.
func Booted() bool { return util.IsRunningSystemd() }

// Lingers reports whether the caller's own systemd runs from boot on.
func Lingers() bool {
	account, err := user.Current()
	return err == nil && exists("/var/lib/systemd/linger/"+account.Username)
}

// Run runs a tool of the host, and returns its output. Its error holds what the tool said.
func Run(ctx context.Context, tool string, args ...string) (string, error) {
	// After su, PATH may lack root's tools, and nothing says where the user's systemd is.
	if _, err := exec.LookPath(tool); err != nil && exists("/usr/sbin/"+tool) {
		tool = "/usr/sbin/" + tool
	}
	command := exec.CommandContext(ctx, tool, args...)
	command.Env = append(os.Environ(), "XDG_RUNTIME_DIR="+runtimeFolder())
	var complaint bytes.Buffer
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %s", strings.Join(command.Args, " "), cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return string(output), err
}

func runtimeFolder() string { return "/run/user/" + strconv.Itoa(os.Geteuid()) }

// Control runs systemctl on the service, as in Control(ctx, "restart").
func (l Layout) Control(ctx context.Context, args ...string) error {
	_, err := l.systemctl(ctx, append(args, unitName)...)
	return err
}

// Reload has systemd read the units again.
func (l Layout) Reload(ctx context.Context) error {
	_, err := l.systemctl(ctx, "daemon-reload")
	return err
}

// LastWords returns what gavel last wrote to the journal, as far as the caller may read it.
func (l Layout) LastWords(ctx context.Context) string {
	unit := "--user-unit"
	if l.System {
		unit = "--unit"
	}
	log, _ := Run(ctx, "journalctl", unit, unitName, "--identifier=gavel", "--lines=1", "--output=cat", "--quiet")
	return strings.TrimSpace(log)
}

// Command is a systemctl or journalctl command as its user would type it.
func (l Layout) Command(tool, args string) string {
	if l.System {
		return "sudo " + tool + " " + args
	}
	return tool + " --user " + args
}

func (l Layout) systemctl(ctx context.Context, args ...string) (string, error) {
	if !l.System {
		args = append([]string{"--user"}, args...)
	}
	return Run(ctx, "systemctl", args...)
}

// RunAsService runs gavel with other arguments in a passing copy of the service's unit,
// with its drop-ins, and returns the standard output. gavel's exit status 1 is no error.
func (l Layout) RunAsService(ctx context.Context, args string) ([]byte, error) {
	unit, err := l.systemctl(ctx, "cat", unitName)
	if err != nil {
		return nil, err
	}
	folder := runtimeFolder() + "/systemd/user"
	if l.System {
		folder = "/run/systemd/system"
	}
	name := "gavel-" + rand.Text()[:8] + ".service"
	path := filepath.Join(folder, name)
	stdout, stderr := path+".out", path+".err"
	unit += strings.Join([]string{
		"\n[Unit]", "CollectMode=inactive-or-failed",
		"[Service]", "Type=oneshot", "Restart=no", "WatchdogSec=0", "SuccessExitStatus=1", "ExecStart=", "ExecStart=" + Quote(l.Binary) + " " + args,
		"StandardOutput=file:" + stdout, "StandardError=file:" + stderr, "",
	}, "\n")
	if err := errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(path, []byte(unit), 0o600)); err != nil {
		return nil, err
	}
	defer func() {
		_, _ = l.systemctl(context.WithoutCancel(ctx), "stop", name) // It has ended, unless ctx has.
		for _, file := range []string{path, stdout, stderr} {
			_ = os.Remove(file) // The folder is in memory.
		}
	}()
	if _, err := l.systemctl(ctx, "start", name); err != nil {
		complaint, _ := os.ReadFile(stderr)
		return nil, fmt.Errorf("run gavel as the service would: %s", cmp.Or(strings.TrimSpace(string(complaint)), err.Error()))
	}
	return os.ReadFile(stdout)
}
