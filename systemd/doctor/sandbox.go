package doctor

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/sandbox/cgroup"
	"gavel/judge/verdict"
	"gavel/systemd/apparmor"
)

func (e exam) sandbox(ctx context.Context) []Finding {
	findings := []Finding{e.kernel(), e.cgroups()}
	if e.Judge != nil {
		return append(findings, found("Namespaces", OK, "A program runs in namespaces of its own."), e.limits(ctx))
	}
	binary, _ := os.Executable()
	if obstacles := e.namespaceObstacles(os.Geteuid() == 0, binary); len(obstacles) > 0 || findings[1].Status == Failed {
		return append(findings, obstacles...)
	}
	return append(findings, found("Sandbox", Failed, "%v", e.Refusal).
		fix("Do as the message says. A container needs --privileged and --cgroupns=private.", ""))
}

func (h host) kernel() Finding {
	release := h.read("/proc/sys/kernel/osrelease")
	var major, minor int
	if _, err := fmt.Sscanf(release, "%d.%d", &major, &minor); err == nil && (major < 5 || major == 5 && minor < 4) {
		return found("Kernel", Failed, "Linux %s is too old.", release).fix("Upgrade to Linux 5.4 or later.", "")
	}
	return found("Kernel", OK, "Linux %s", release)
}

func (e exam) cgroups() Finding {
	if e.Judge == nil {
		home, err := cgroup.Open()
		if err == nil {
			err = home.Close()
		}
		if err != nil {
			return e.mendCgroups(found("Cgroups", Failed, "%v", err), cgroup.Version(), os.Geteuid() == 0)
		}
	}
	return found("Cgroups", OK, "gavel may divide its cgroup (v%d).", cgroup.Version())
}

func (h host) mendCgroups(f Finding, version int, root bool) Finding {
	switch booted := h.has("/run/systemd/system"); {
	case strings.Contains(h.read("/proc/cmdline"), "cgroup_disable=memory"):
		return f.fix("The memory controller is switched off. Add cgroup_enable=memory to the kernel's command line, and reboot.", "")
	case !booted && root:
		return f.fix("A container needs --privileged and --cgroupns=private, so that /sys/fs/cgroup is writable.", "")
	case !booted:
		return f.fix("Without systemd, gavel must run as root.", "sudo gavel serve")
	case h.inService() && version == 2:
		return f.fix("The unit needs Delegate=yes. Remove what overrides gavel's own unit.", h.systemctl("revert gavel"))
	case version == 1 || root:
		return f.fix("Run gavel as the system's service.", "sudo gavel install")
	}
	return f.fix("Start your own systemd, which hands out cgroups.", `sudo loginctl enable-linger "$USER"`)
}

// ownUnit matches gavel's unit, and the copy of it that the doctor runs in.
var ownUnit = regexp.MustCompile(`/gavel(-\w+)?\.service`)

func (h host) inService() bool { return ownUnit.MatchString(h.read("/proc/self/cgroup")) }

// underUser reports whether a user's own systemd runs this process.
func (h host) underUser() bool { return strings.Contains(h.read("/proc/self/cgroup"), "/user@") }

// systemctl is a command for the systemd that runs this process.
func (h host) systemctl(args string) string {
	if h.underUser() {
		return "systemctl --user " + args
	}
	return "sudo systemctl " + args
}

// namespaceObstacles finds the settings that keep user namespaces from this process.
func (h host) namespaceObstacles(root bool, binary string) (findings []Finding) {
	forbid := func(sysctl, value string) {
		if h.read("/proc/sys/"+strings.ReplaceAll(sysctl, ".", "/")) == "0" {
			findings = append(findings, found("Namespaces", Failed, "The sysctl %s forbids user namespaces.", sysctl).fix("Allow them.",
				fmt.Sprintf("echo %s=%s | sudo tee -a /etc/sysctl.d/99-zz-gavel.conf && sudo sysctl -p /etc/sysctl.d/99-zz-gavel.conf", sysctl, value)))
		}
	}
	forbid("user.max_user_namespaces", "16384")
	if root {
		return findings
	}
	forbid("kernel.unprivileged_userns_clone", "1")
	if h.read(apparmor.Switch) == "1" && !strings.HasSuffix(h.read("/proc/self/attr/current"), "(unconfined)") {
		path := apparmor.Path(binary)
		findings = append(findings, found("Namespaces", Failed, "AppArmor keeps user namespaces from programs that have no profile.").fix("Give gavel one.",
			fmt.Sprintf("echo %s | sudo tee %s && sudo apparmor_parser -r %[2]s", shellWord(apparmor.Profile(binary)), path)))
	}
	return findings
}

// limits has programs break the limits, and sees that they are stopped.
func (e exam) limits(ctx context.Context) Finding {
	for _, breach := range []struct {
		script string
		limits problem.Limits
		want   verdict.Verdict
	}{
		{"while :; do :; done", problem.Limits{Time: 100 * time.Millisecond}, verdict.TLE},
		{"exec dd if=/dev/zero of=/dev/null bs=64M count=1", problem.Limits{Time: generous, Memory: 16 << 20}, verdict.MLE},
	} {
		out, err := e.runScript(ctx, breach.script, breach.limits)
		if err == nil && out.Verdict != breach.want {
			err = fmt.Errorf("%s instead of %s", out.Verdict, breach.want)
		}
		if err != nil {
			return found("Limits", Failed, "A program that breaks a limit was not judged so: %v", err).
				fix("Check that bash and coreutils are installed, and that the kernel has the memory and pids controllers.", "cat /proc/cgroups")
		}
	}
	return found("Limits", OK, "Programs are stopped at their time and memory limits.")
}

func (e exam) runScript(ctx context.Context, script string, limits problem.Limits) (judge.Output, error) {
	return e.Judge.Run(ctx, judge.Trial{Source: sourceIn("bash", script), Limits: limits, Turns: e.Turns})
}
