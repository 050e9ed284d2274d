package slot

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// pauseGap is a time between two readings that no busy scheduler explains.
const pauseGap = time.Second

// stopwatch measures wall time on a clock that cannot be set and that counts
// through a suspend, so that a suspend or a freeze shows as a gap.
type stopwatch struct {
	start, last time.Duration
	paused      bool
}

func startStopwatch() stopwatch {
	now := sinceBoot()
	return stopwatch{start: now, last: now}
}

func (s *stopwatch) read() (elapsed time.Duration, paused bool) {
	now := sinceBoot()
	s.paused = s.paused || now-s.last > pauseGap
	s.last = now
	return now - s.start, s.paused
}

func sinceBoot() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // Every supported kernel has this clock.
	return time.Duration(now.Nano())
}

// timeQueued is the longest that any of the program's threads has waited for a core.
func timeQueued() (longest time.Duration) {
	proc := os.DirFS("/proc")
	threads, _ := fs.Glob(proc, "[0-9]*/task/*/schedstat")
	for _, thread := range threads {
		if strings.HasPrefix(thread, "1/") {
			continue
		}
		var running, queued time.Duration
		text, _ := fs.ReadFile(proc, thread) // It may have ended.
		if _, err := fmt.Sscan(string(text), &running, &queued); err == nil {
			longest = max(longest, queued)
		}
	}
	return longest
}
