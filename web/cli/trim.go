package cli

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"gavel/admit/timing"
)

// trimWhenIdle returns freed memory to the system once a burst of work is over.
// The runtime would keep it for minutes, and one password hash alone takes 19 MiB.
func trimWhenIdle(ctx context.Context) {
	const interval, idle, burst = 500 * time.Millisecond, 256 << 10, 8 << 20
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var atTick, atTrim uint64
	timing.Every(ctx, interval, func() {
		metrics.Read(allocated)
		total := allocated[0].Value.Uint64()
		if total-atTick < idle && total-atTrim > burst {
			debug.FreeOSMemory()
			atTrim = total
		}
		atTick = total
	})
}
