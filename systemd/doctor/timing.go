package doctor

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"gavel/judge/problem"
	"gavel/judge/verdict"
)

const (
	// tolerance is the spread, in percent, that a second run of a borderline test makes up for.
	tolerance = 10
	timedRuns = 7
	timedMS   = 200

	cpus = "/sys/devices/system/cpu"
)

func (e exam) timing(ctx context.Context) []Finding {
	if e.Judge == nil {
		return e.untried("Noise")
	}
	return append([]Finding{e.noise(ctx)}, e.noiseCauses(e.Judge.Slots())...)
}

// noise times one piece of work several times.
func (e exam) noise(ctx context.Context) Finding {
	steps := int64(10000)
	var times []int64
	for run := range timedRuns + 1 {
		out, err := e.runScript(ctx, fmt.Sprintf("for ((i = 0; i < %d; i++)); do :; done", steps), problem.Limits{Time: generous})
		if err != nil || out.Verdict != verdict.AC {
			return e.untried("Noise")[0]
		}
		if run == 0 { // It sizes the work.
			steps = steps * timedMS / max(out.TimeMS, 1)
		} else {
			times = append(times, out.TimeMS)
		}
	}
	return spread(slices.Min(times), slices.Max(times))
}

func spread(fastest, slowest int64) Finding {
	percent := 100 * (slowest - fastest) / max(fastest, 1)
	f := found("Noise", OK, "The same work took from %d to %d ms, a spread of %d%%.", fastest, slowest, percent)
	if percent > tolerance {
		f.Status = Warning
		return f.fix("Stop other work on this machine, mend any cause listed here, and check again. Until then, leave room in time limits.", "")
	}
	return f
}

// noiseCauses lists what makes this machine's speed vary.
func (h host) noiseCauses(slots int) (causes []Finding) {
	warn := func(subject, detail, advice, command string, values ...any) {
		causes = append(causes, found(subject, Warning, detail, values...).fix(advice, command))
	}
	for _, turbo := range [][3]string{{cpus + "/intel_pstate/no_turbo", "0", "1"}, {cpus + "/cpufreq/boost", "1", "0"}} {
		if h.read(turbo[0]) == turbo[1] {
			warn("Turbo", "A core runs faster while the others are idle or cool.", "Switch it off before a contest. That lasts until a reboot.",
				"echo "+turbo[2]+" | sudo tee "+turbo[0])
		}
	}
	if governor := h.read(cpus + "/cpu0/cpufreq/scaling_governor"); governor != "" && governor != "performance" {
		warn("Governor", "The governor %s slows the cores down to save power.", "Hold them at full speed. That lasts until a reboot.",
			"echo performance | sudo tee "+cpus+"/cpu*/cpufreq/scaling_governor", governor)
	}
	if slices.ContainsFunc(h.glob("/sys/class/power_supply/*/status"), func(status string) bool {
		return h.read(status) == "Discharging" && h.read(path.Dir(status)+"/scope") != "Device" // A mouse has a battery too.
	}) {
		warn("Battery", "The machine runs on its battery, which may slow it down.", "Plug it in.", "")
	}
	cores := map[string]bool{}
	for _, siblings := range h.glob(cpus + "/cpu[0-9]*/topology/thread_siblings_list") {
		cores[h.read(siblings)] = true
	}
	switch {
	case len(cores) > 0 && slots > len(cores):
		warn("Shared cores", "%d slots share %d physical cores.", "Remove judge.slots from the config file, and restart gavel.", "", slots, len(cores))
	case h.read(cpus+"/smt/active") == "1":
		warn("Shared cores", "Each core has several threads, so other work can slow a program down.",
			"Switch it off before a contest. That lasts until a reboot.", "echo off | sudo tee "+cpus+"/smt/control")
	}
	if stolen := h.stolenPercent(); stolen >= 1 {
		warn("Shared cores", "Other virtual machines have taken %d%% of this one's working time.", "Ask for a virtual machine with dedicated cores.", "", stolen)
	}
	return causes
}

// stolenPercent is how much of its busy time since boot the machine has waited for its hypervisor.
func (h host) stolenPercent() int64 {
	const user, nice, system, steal = 1, 2, 3, 8 // The columns of /proc/stat.
	line, _, _ := strings.Cut(h.read("/proc/stat"), "\n")
	fields := strings.Fields(line)
	if len(fields) <= steal {
		return 0
	}
	ticks := func(column int) int64 {
		n, _ := strconv.ParseInt(fields[column], 10, 64)
		return n
	}
	return 100 * ticks(steal) / max(ticks(user)+ticks(nice)+ticks(system)+ticks(steal), 1)
}
