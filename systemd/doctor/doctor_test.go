package doctor

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"gavel/systemd/apparmor"
)

// machine makes a host of path, content, path, content.
func machine(pairs ...string) host {
	files := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i][1:]] = &fstest.MapFile{Data: []byte(pairs[i+1] + "\n")}
	}
	return host{files}
}

func TestEachFaultComesWithItsFix(t *testing.T) {
	const booted, battery, label = "/run/systemd/system/x", "/sys/class/power_supply/BAT0/", "/proc/self/attr/current"
	one := func(f Finding) []Finding { return []Finding{f} }
	noise := func(pairs ...string) []Finding { return machine(pairs...).noiseCauses(2) }
	namespaces := func(root bool, pairs ...string) []Finding {
		return machine(pairs...).namespaceObstacles(root, "/opt/gavel")
	}
	cgroups := func(version int, root bool, pairs ...string) []Finding {
		return one(machine(pairs...).mendCgroups(Finding{Status: Failed}, version, root))
	}
	writing := func(data string, err error) []Finding {
		return one(machine("/proc/self/cgroup", "0::/system.slice/gavel.service").mendWriting(data, err))
	}
	built := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		findings []Finding
		status   Status // empty for no finding
		fix      string
	}{
		"old kernel":         {one(machine("/proc/sys/kernel/osrelease", "4.19.0-27").kernel()), Failed, "5.4"},
		"oldest kernel":      {one(machine("/proc/sys/kernel/osrelease", "5.4.0-216-generic").kernel()), OK, ""},
		"no namespaces":      {namespaces(true, "/proc/sys/user/max_user_namespaces", "0"), Failed, "user.max_user_namespaces=16384"},
		"Debian's switch":    {namespaces(false, "/proc/sys/kernel/unprivileged_userns_clone", "0"), Failed, "kernel.unprivileged_userns_clone=1"},
		"AppArmor":           {namespaces(false, apparmor.Switch, "1", label, "unconfined"), Failed, "apparmor_parser -r /etc/apparmor.d/opt.gavel"},
		"AppArmor, profile":  {namespaces(false, apparmor.Switch, "1", label, "opt.gavel (unconfined)"), "", ""},
		"AppArmor, root":     {namespaces(true, apparmor.Switch, "1", label, "unconfined"), "", ""},
		"v1 as a user":       {cgroups(1, false, booted, ""), Failed, "sudo gavel install"},
		"v2 with no login":   {cgroups(2, false, booted, ""), Failed, "enable-linger"},
		"no delegation":      {cgroups(2, false, booted, "", "/proc/self/cgroup", "0::/user.slice/user@1000.service/gavel.service"), Failed, "systemctl --user revert"},
		"container":          {cgroups(2, true), Failed, "--privileged"},
		"no memory cgroup":   {cgroups(2, true, "/proc/cmdline", "quiet cgroup_disable=memory"), Failed, "cgroup_enable=memory"},
		"full disk":          {one(room("/data", 1<<20)), Failed, "Make room"},
		"tight disk":         {one(room("/data", 1<<30)), Warning, "Make room"},
		"data in a home":     {writing("/home/ann/gavel", unix.EACCES), Failed, "/srv/gavel"},
		"data elsewhere":     {writing("/data/100% mine", unix.EROFS), Failed, `'"/data/100%% mine"' | sudo tee`},
		"another's folder":   {writing("/srv/gavel", unix.EACCES), Failed, "chown -R"},
		"data in memory":     {fileSystem(unix.TMPFS_MAGIC), Failed, "server.data"},
		"data on a disk":     {fileSystem(unix.EXT4_SUPER_MAGIC), "", ""},
		"flat clock battery": {one(timeOfDay(built.AddDate(-12, 0, 0), built, false)), Failed, "set-ntp"},
		"free-running clock": {one(timeOfDay(built, built, false)), Warning, "set-time"},
		"noisy":              {one(spread(200, 230)), Warning, "Stop other work"},
		"steady":             {one(spread(200, 210)), OK, ""},
		"Intel's turbo":      {noise(cpus+"/intel_pstate/no_turbo", "0"), Warning, "echo 1 | sudo tee " + cpus + "/intel_pstate/no_turbo"},
		"boost":              {noise(cpus+"/cpufreq/boost", "1"), Warning, "echo 0 |"},
		"governor":           {noise(cpus+"/cpu0/cpufreq/scaling_governor", "powersave"), Warning, "echo performance"},
		"battery":            {noise(battery+"status", "Discharging"), Warning, "Plug"},
		"a mouse's battery":  {noise(battery+"status", "Discharging", battery+"scope", "Device"), "", ""},
		"too many slots":     {noise(cpus+"/cpu0/topology/thread_siblings_list", "0-1", cpus+"/cpu1/topology/thread_siblings_list", "0-1"), Warning, "judge.slots"},
		"threads":            {noise(cpus+"/smt/active", "1"), Warning, "smt/control"},
		"neighbours":         {noise("/proc/stat", "cpu  800 0 100 9000 0 0 0 100 0 0"), Warning, "dedicated"},
		"a quiet machine":    {noise(cpus+"/cpufreq/boost", "0", battery+"status", "Full", "/proc/stat", "cpu  800 0 100 9000 0 0 0 1 0 0"), "", ""},
	} {
		got := append(c.findings, Finding{})[0]
		if len(c.findings) > 1 || got.Status != c.status || !strings.Contains(got.Fix+" "+got.Command, c.fix) {
			t.Errorf("%s: got %+v, want %q with %q", name, c.findings, c.status, c.fix)
		}
	}
}

func TestAPastedPathStaysOneWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.StringOf(rapid.RuneFrom([]rune("a/ '\"\\$`*\n数"))).Draw(t, "path")
		if got, err := exec.Command("sh", "-c", "printf %s "+shellWord(path)).Output(); string(got) != path {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestEverySentenceHasAPhrase(t *testing.T) {
	phrases, err := os.ReadFile("../../assets/translations/phrases/doctor.zh-Hans.toml")
	sources, _ := filepath.Glob("*.go")
	if err != nil || len(sources) == 0 {
		t.Fatal(sources, err)
	}
	for _, source := range sources {
		text, _ := os.ReadFile(source)
		for _, sentence := range regexp.MustCompile(`"[A-Z%][^"\n]* [^"\n]*(\.|: %v)"`).FindAllString(string(text), -1) {
			if !strings.HasSuffix(source, "_test.go") && !strings.Contains(string(phrases), sentence+" = ") {
				t.Errorf("%s: no phrase for %s", source, sentence)
			}
		}
	}
}
