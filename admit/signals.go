package admit

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"gavel/admit/timing"
)

const (
	sampleEvery = 250 * time.Millisecond
	flushEvery  = 500 * time.Millisecond
	sweepEvery  = 2 * time.Second
	// stallThreshold is the share of time stalled on memory that counts as pressure 1.
	stallThreshold = 0.2
)

// Run samples the signals and saves the buckets until ctx ends, and then saves
// them once more.
func (g *Gate) Run(ctx context.Context) {
	flush := func() { g.SetFault("quotas", g.ledger.flush(g.stamp)) }
	g.sample()
	// Each has its own goroutine, so that a stuck disk does not blind the governor.
	var wg sync.WaitGroup
	wg.Go(func() { timing.Every(ctx, sampleEvery, g.sample) })
	wg.Go(func() { timing.Every(ctx, flushEvery, flush) })
	wg.Go(func() { timing.Every(ctx, sweepEvery, g.sweep) })
	wg.Wait()
	flush()
}

func (g *Gate) sweep() {
	now := g.now()
	g.ledger.buckets.sweep(now)
	g.views.sweep(now, g.config.Load().ViewMaxAge)
	g.limited.sweep(now)
	g.scheduler.sweep()
}

// Signal is one measure of saturation. A Pressure of 1 is its threshold.
type Signal struct {
	Name     string  `json:"name"`
	Pressure float64 `json:"pressure"`
}

// sensor is what one sample leaves for the next.
type sensor struct {
	last    time.Duration
	adapted time.Duration
	commit  time.Duration
	signals []Signal
}

func (g *Gate) sample() {
	room := g.host.Sample()
	g.mu.Lock()
	defer g.mu.Unlock()
	now, c, before := g.now(), g.config.Load(), g.condition.Load()
	// One long gap, such as a suspended machine's, is not lasting pressure.
	elapsed := min(max(now-g.sensor.last, 0), 4*sampleEvery)
	g.sensor.last = now

	inFlight, queueAge := g.poolPressure(now, max(elapsed, sampleEvery), before.state)
	patience := c.Overload.CPUDelay / 2
	lag := g.lag.read(patience)
	cpu := ratio(max(room.CPUDelay, lag.mean), c.Overload.CPUDelay)
	if lag.standing {
		// What is being shed would come back, so the short lag that shedding buys is no relief.
		cpu = max(cpu, min(1, lag.refused/shedThreshold))
	}
	disk := ratio(int64(c.Limits.FreeDiskMB)*mebibyte, room.FreeDisk)
	memory := ratio(int64(c.Limits.FreeMemoryMB)*mebibyte, room.FreeMemory)
	g.sensor.signals = []Signal{
		{"in-flight", inFlight},
		{"queue-age", queueAge},
		{"slots", ratio(g.scheduler.longestTurnWait(now), c.Overload.TurnWait)},
		{"commit", ratio(g.commitLatency(), c.Overload.CommitLatency)},
		{"cpu", cpu},
		{"memory", max(memory, room.MemoryStall/stallThreshold)},
		{"disk", disk},
	}
	worst := slices.MaxFunc(g.sensor.signals, func(a, b Signal) int { return cmp.Compare(a.Pressure, b.Pressure) })
	g.governor.observe(elapsed, worst.Pressure, c.Overload)

	next := &condition{
		state: g.governor.state(), open: openness[g.governor.stage],
		lowDisk: disk > 1, lowMemory: memory > 1,
	}
	if next.state != Normal {
		next.cause = before.cause
		if worst.Pressure >= 1 || next.cause == "" {
			next.cause = worst.Name
		}
		next.calmIn = g.governor.stageLength(c.Overload) - g.governor.calm
	}
	if lag.standing {
		beyondReserve := next.state != Normal && 100*lag.critical > float64(c.shares[Critical].Reserve)
		next.shedder, next.shed = shedder{patience: patience, grace: 2 * patience, critical: beyondReserve}, lag.refused
	} else if lag.mean >= patience {
		next.shedder = shedder{patience: burstPatience * patience, grace: patience}
	}
	next.follow(g.behind.Load())
	next.shedder.countAfter(&before.shedder)
	g.condition.Store(next)

	if now-g.sensor.adapted >= adaptEvery {
		g.sensor.adapted = now
		finished, latency := g.latency.drain()
		g.adaptive.observe(c.Adaptive, c.Limits.Requests, finished, latency)
	}
	g.applyLocked()
	if before.pausesBatch() != next.pausesBatch() {
		g.scheduler.reconsider()
	}
}

func ratio[T ~int64](a, b T) float64 { return min(float64(a)/float64(max(b, 1)), 100) }

// commitLatency is the mean since the last sample. Without commits it fades, but
// slowly, as a slow disk also makes them rare.
func (g *Gate) commitLatency() time.Duration {
	if n, latency := g.commits.drain(); n > 0 {
		g.sensor.commit = latency
	} else {
		g.sensor.commit = min(g.sensor.commit, 4*g.config.Load().Overload.CommitLatency) * 3 / 4
	}
	return g.sensor.commit
}

// poolPressure compares the work on offer with the permits, and the waiters' ages
// with half of their time to wait. The work on offer is arrivals times their
// duration, refused ones included, so that refusing does not look like relief.
func (g *Gate) poolPressure(now, elapsed time.Duration, state State) (inFlight, queueAge float64) {
	for _, r := range []Resource{Requests, Writes, Views} {
		p := g.pools[r]
		p.mu.Lock()
		for _, class := range []Class{Critical, Interactive} {
			c := &p.classes[class]
			offered := float64(c.offered) * ratio(c.holdTime, elapsed)
			inFlight = max(inFlight, offered/float64(c.fullCap))
			c.offered = 0
			// It is no news that a narrowed class waits, or a caller who is at its own cap.
			if (class == Critical || state == Normal) && (c.used >= c.cap || !p.hasRoomLocked(claim{class: class, cost: 1})) {
				queueAge = max(queueAge, 2*ratio(c.oldest(now), g.config.Load().longestWait(class, r)))
			}
		}
		p.mu.Unlock()
	}
	return inFlight, queueAge
}
