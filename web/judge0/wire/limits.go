package wire

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The names of the limits, in seconds or KiB, and of the switches.
const (
	CPUTime   = "cpu_time_limit"
	ExtraTime = "cpu_extra_time"
	WallTime  = "wall_time_limit"
	Memory    = "memory_limit"
	Stack     = "stack_limit"
	Processes = "max_processes_and_or_threads"
	FileSize  = "max_file_size"
	Repeats   = "number_of_runs"

	JoinStderr       = "redirect_stderr_to_stdout"
	network          = "enable_network"
	perProcessTime   = "enable_per_process_and_thread_time_limit"
	perProcessMemory = "enable_per_process_and_thread_memory_limit"
)

// The fixed limits.
const (
	MaxBatch      = 20
	MaxZipEntries = 1000
	MaxUnzipped   = 10 << 20
	maxWords      = 512
	maxURL        = 2048
)

// limit is a numeric attribute. No configuration can raise its most past ceiling.
type limit struct {
	least, usual, most, ceiling float64
	seconds                     bool
}

var (
	limits = map[string]limit{
		CPUTime:   {0, 5, 15, 3600, true},
		ExtraTime: {0, 1, 5, 3600, true},
		WallTime:  {1, 10, 20, 3600, true},
		Memory:    {2048, 128_000, 512_000, 64 << 20, false},
		Stack:     {0, 64_000, 128_000, 64 << 20, false},
		Processes: {1, 60, 120, 1024, false},
		FileSize:  {0, 1024, 4096, 16 << 10, false},
		Repeats:   {1, 1, 20, 1000, false},
	}
	switches = []string{JoinStderr, network, perProcessTime, perProcessMemory}
)

// Bounds changes Judge0's defaults and maximums, by the limit's name.
type Bounds struct {
	Default, Max map[string]float64
}

// Validate returns an error that starts with the key at fault.
func (b Bounds) Validate() error {
	for table, values := range map[string]map[string]float64{"max": b.Max, "default": b.Default} {
		for name, value := range values {
			l, known := limits[name]
			if !known {
				return fmt.Errorf("%s.%s: is not one of %s", table, name, strings.Join(slices.Sorted(maps.Keys(limits)), ", "))
			}
			least, most := l.least, l.ceiling
			if table == "default" {
				most = b.Most(name)
			} else if name != ExtraTime {
				least = max(least, 1) // A request's 0 stands for the maximum.
			}
			if ok := value >= least && value <= most; !ok {
				return fmt.Errorf("%s.%s: must be between %.10g and %.10g", table, name, least, most)
			}
		}
	}
	return nil
}

// Most is the highest value that a request may give a limit.
func (b Bounds) Most(name string) float64 {
	if value, set := b.Max[name]; set {
		return value
	}
	return limits[name].most
}

func (b Bounds) usual(name string) float64 {
	if value, set := b.Default[name]; set {
		return value
	}
	return min(limits[name].usual, b.Most(name))
}

// Info is the part of /config_info that tells of the attributes.
func (b Bounds) Info() map[string]any {
	info := map[string]any{}
	for name := range limits {
		info[name], info["max_"+name] = b.usual(name), b.Most(name)
	}
	for _, name := range switches {
		if info[name] = false; name != JoinStderr {
			info["allow_"+name] = name != network
		}
	}
	return info
}

// format writes seconds as Ruby does, always with a point.
func (l limit) format(value float64) string {
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if l.seconds && !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
