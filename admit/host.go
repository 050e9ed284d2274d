package admit

import (
	"math"
	"os"
	"runtime"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// Host is the machine, as admission sees it.
type Host interface {
	Machine() Machine
	Boot() Boot
	// Sample is called from one goroutine, a few times a second.
	Sample() Headroom
}

// Machine is the size that the static limits are derived from.
type Machine struct {
	Cores  int
	Memory int64
}

// Boot is a clock that cannot be set: it counts from the machine's start.
type Boot struct {
	ID     string        `json:"id"`
	Uptime time.Duration `json:"uptime"`
}

// Headroom is what the machine has left.
type Headroom struct {
	// FreeMemory and FreeDisk are in bytes, and math.MaxInt64 if they are unknown.
	FreeMemory, FreeDisk int64
	// CPUDelay is how long the server's own work has lately waited for a core.
	// How busy the cores are says little, since judging is meant to fill them.
	CPUDelay time.Duration
	// MemoryStall is the fraction of time that everything waited for memory, or 0
	// where the kernel has no pressure files.
	MemoryStall float64
}

// linux is the real Host.
type linux struct {
	dataDir string
	memory  int64
	// waits is the runtime's histogram of waits for a core, and seen its last counts.
	waits []metrics.Sample
	seen  []uint64
}

// NewHost describes this machine. Free disk is measured at dataDir.
func NewHost(dataDir string) Host {
	memory, _ := memlimit.FromSystem()
	if limit, err := memlimit.FromCgroup(); err == nil {
		memory = min(memory, limit)
	}
	return &linux{dataDir: dataDir, memory: int64(memory), waits: []metrics.Sample{{Name: "/sched/latencies:seconds"}}}
}

func (h *linux) Machine() Machine { return Machine{Cores: runtime.GOMAXPROCS(0), Memory: h.memory} }

func (*linux) Boot() Boot {
	// Without an id every start counts as the same boot, which refills nothing early.
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // fails only for an unknown clock
	return Boot{ID: strings.TrimSpace(string(id)), Uptime: time.Duration(uptime.Nano())}
}

func (h *linux) Sample() Headroom {
	room := Headroom{FreeMemory: math.MaxInt64, FreeDisk: math.MaxInt64, CPUDelay: h.cpuDelay()}
	var disk unix.Statfs_t
	if unix.Statfs(h.dataDir, &disk) == nil && disk.Blocks > 0 {
		room.FreeDisk = int64(disk.Bavail) * disk.Bsize
	}
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return room
	}
	if info, err := proc.Meminfo(); err == nil && info.MemAvailableBytes != nil {
		room.FreeMemory = int64(*info.MemAvailableBytes)
	}
	if stall, err := proc.PSIStatsForResource("memory"); err == nil && stall.Full != nil {
		room.MemoryStall = stall.Full.Avg10 / 100
	}
	return room
}

// cpuDelay is the 90th percentile of the waits since the last call. It is 0 when
// there were too few of them to mean a queue.
func (h *linux) cpuDelay() time.Duration {
	const enough = 20
	metrics.Read(h.waits)
	histogram := h.waits[0].Value.Float64Histogram()
	if h.seen == nil {
		h.seen = make([]uint64, len(histogram.Counts))
	}
	defer copy(h.seen, histogram.Counts)
	var total, sofar uint64
	for i, n := range histogram.Counts {
		total += n - h.seen[i]
	}
	for i, n := range histogram.Counts {
		if sofar += n - h.seen[i]; total >= enough && sofar*10 >= total*9 {
			return time.Duration(max(0, histogram.Buckets[i]) * float64(time.Second))
		}
	}
	return 0
}
