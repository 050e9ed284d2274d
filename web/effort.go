package web

import (
	"sync/atomic"
	"time"
)

// cheapEffort is a few times what a refusal takes.
const cheapEffort = 100 * time.Microsecond

// effort follows the median time of one route's handler. A mean would follow the waits for a core instead.
type effort struct{ median atomic.Int64 }

func (e *effort) note(took time.Duration) {
	median := e.median.Load()
	if step := median / 16; median == 0 {
		median = int64(took)
	} else if int64(took) > median {
		median += step + 1
	} else {
		median -= step
	}
	e.median.Store(median) // another request's note may be lost, which only slows the following
}

// cheap says that refusing the route's requests would save little.
func (e *effort) cheap() bool { return time.Duration(e.median.Load()) < cheapEffort }
