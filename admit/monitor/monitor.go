// Package monitor shows admission to the operator: as Prometheus metrics, as a
// snapshot with a short history, and as alerts that need no Prometheus.
//
// It only reads what the Gate counts anyway, once a second and when scraped, so
// it adds nothing to the path of a request.
package monitor

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"gavel/admit"
	"gavel/admit/timing"
)

// remembered is how many readings are kept, at one a second.
const remembered = 301

// Source is what a Monitor watches; *admit.Gate is one.
type Source interface {
	Stats() admit.Stats
	Settings() admit.Settings
	Limited(n int) []admit.Limited
}

// Monitor watches one Source. It is safe for concurrent use.
type Monitor struct {
	source   Source
	log      *slog.Logger
	registry *prometheus.Registry
	outbox   chan notice
	// others give the alerts of what is not the Source's to know.
	others []func() []Alert

	mu       sync.Mutex
	readings history
	alerts   []Alert // replaced, never changed
}

// New makes a Monitor. Call Run to drive it.
func New(source Source, log *slog.Logger) *Monitor {
	m := &Monitor{source: source, log: log, registry: prometheus.NewRegistry(), outbox: make(chan notice, 64)}
	m.registry.MustRegister(
		prometheus.CollectorFunc(m.collect),
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return m
}

// Include adds another part's metrics and alerts. Call it before Run.
func (m *Monitor) Include(collect func(chan<- prometheus.Metric), alerts func() []Alert) {
	m.registry.MustRegister(unchecked(collect))
	m.others = append(m.others, alerts)
}

// unchecked is a collector whose metrics cannot be described in advance.
type unchecked func(chan<- prometheus.Metric)

func (unchecked) Describe(chan<- *prometheus.Desc)       {}
func (u unchecked) Collect(out chan<- prometheus.Metric) { u(out) }

// Run takes a reading every second, and raises and clears alerts, until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { m.deliver(ctx) })
	m.observe()
	timing.Every(ctx, time.Second, m.observe)
}

func (m *Monitor) observe() {
	stats := m.source.Stats()
	var others []Alert
	for _, alerts := range m.others {
		for _, a := range alerts() {
			a.Since = stats.Time
			others = append(others, a)
		}
	}
	m.mu.Lock()
	m.readings = append(m.readings[max(0, len(m.readings)+1-remembered):], read(&stats))
	before, after := m.alerts, append(evaluate(m.readings, &stats), others...)
	for i := range after {
		if old := slices.IndexFunc(before, after[i].is); old >= 0 {
			after[i].Since = before[old].Since
		}
	}
	m.alerts = after
	m.mu.Unlock()

	for _, a := range after {
		if !slices.ContainsFunc(before, a.is) {
			m.announce(a, firing)
		}
	}
	for _, a := range before {
		if !slices.ContainsFunc(after, a.is) {
			m.announce(a, resolved)
		}
	}
}

// Alerts lists the alerts that are firing, for the admins' banner.
func (m *Monitor) Alerts() []Alert {
	m.mu.Lock()
	defer m.mu.Unlock()
	return append([]Alert{}, m.alerts...)
}
