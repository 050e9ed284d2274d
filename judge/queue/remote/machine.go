package remote

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gavel/admit"
	"gavel/judge/language"
)

const (
	// muchSlower is the ratio to home's probe from which a node is flagged.
	muchSlower = 1.3
	// probeEvery repeats the trial: the first may have shared its core with the warm-up, and compilers are upgraded.
	probeEvery = 30 * time.Second
)

// Machine is what a node has to judge with.
type Machine struct {
	Name, Version string
	Slots         int
	// Toolchains are by language id.
	Toolchains map[string]Toolchain
	// Probe is the CPU time of a fixed piece of work.
	Probe time.Duration
	// Arch is the kind of processor, which decides such things as the sign of a char.
	Arch string

	languages []*language.Language
}

// Toolchain is what has to match for two nodes to judge a language alike.
type Toolchain struct {
	Version string `json:"version"`
	Command string `json:"command"`
	// Running is how programs are started, with their environment and their extra memory.
	Running string `json:"running"`
}

// Number is the version without the words around it.
func (t Toolchain) Number() string { return regexp.MustCompile(`\d+(\.\d+)+`).FindString(t.Version) }

// Tried is m with what trying its processor and its languages' tools shows, which takes a while.
func (m Machine) Tried(languages []*language.Language) Machine {
	m.languages, m.Arch, m.Probe = languages, runtime.GOARCH, probe()
	return m.withToolchains()
}

// retried keeps the best time so far, since all that can disturb a probe makes it slower.
func (m Machine) retried() Machine {
	m.Probe = min(m.Probe, probe())
	return m.withToolchains()
}

func (m Machine) withToolchains() Machine {
	if m.languages != nil {
		m.Toolchains = map[string]Toolchain{} // the old one may be in use
	}
	for _, l := range m.languages {
		m.Toolchains[l.ID] = Toolchain{l.Version(), l.Command(nil), fmt.Sprint(l.Run, l.Env, l.ExtraMemoryMiB)}
	}
	return m
}

// probe times the sorting of fixed numbers, in CPU time so that a busy machine does not look slow.
func probe() time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cpuTime := func() time.Duration {
		var now unix.Timespec
		_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // every Linux has this clock
		return time.Duration(now.Nano())
	}
	numbers := rand.New(rand.NewPCG(1, 1)).Perm(1 << 15)
	times := make([]time.Duration, 10)
	for i := range times {
		unsorted := slices.Clone(numbers)
		began := cpuTime()
		slices.Sort(unsorted)
		times[i] = cpuTime() - began
	}
	return slices.Min(times)
}

// flags says, in sentences, why m might give another verdict than home.
func (m Machine) flags(home Machine) []string {
	flags := []string{}
	if ratio := m.slowness(home); ratio >= muchSlower {
		flags = append(flags, fmt.Sprintf("It takes %.1f times as long as the home node.", ratio))
	}
	if m.Arch != home.Arch && m.Arch != "" && home.Arch != "" { // it is empty while warming up
		flags = append(flags, fmt.Sprintf("Its processor is %s, and the home node's is %s.", m.Arch, home.Arch))
	}
	var different []string
	for _, id := range slices.Sorted(maps.Keys(m.Toolchains)) {
		if homes, both := home.Toolchains[id]; both && homes != m.Toolchains[id] {
			different = append(different, id)
		}
	}
	if different != nil {
		flags = append(flags, fmt.Sprintf("Its compilers differ from the home node's: %s.", strings.Join(different, ", ")))
	}
	return flags
}

func (m Machine) slowness(home Machine) float64 {
	if home.Probe == 0 {
		return 0
	}
	return float64(m.Probe) / float64(home.Probe)
}

// accepts tells the work that m may be given.
func (m Machine) accepts(home Machine, trustFlagged bool) func(admit.Needs) bool {
	trusted := trustFlagged || len(m.flags(home)) == 0
	has := func(id string) bool { _, ok := m.Toolchains[id]; return ok }
	hasAll := true
	for id := range home.Toolchains {
		hasAll = hasAll && has(id)
	}
	return func(n admit.Needs) bool { return (trusted || !n.Graded) && (hasAll || has(n.Language)) }
}
