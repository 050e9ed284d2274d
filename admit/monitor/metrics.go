package monitor

import (
	"fmt"
	"io"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"gavel/admit"
)

// ContentType is that of what WriteMetrics writes.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// WriteMetrics writes every metric in Prometheus' text format.
func (m *Monitor) WriteMetrics(w io.Writer) error {
	families, err := m.registry.Gather()
	if err != nil {
		return fmt.Errorf("gather metrics: %w", err)
	}
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return fmt.Errorf("write metrics: %w", err)
		}
	}
	return nil
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("gavel_"+name, help, labels, nil)
}

// No label holds a user, a tenant or a path, so their number is bounded.
var (
	requests = describe("requests_total", "Requests, by what happened to them.", "class", "operation", "event")
	refusals = describe("refusals_total", "Requests refused or expired, by reason.", "class", "operation", "reason")
	latency  = describe("request_duration_seconds", "Latency of useful completions, without long polls' waits.", "class", "operation")
	attempts = describe("attempts_per_request", "Attempts per logical request, since the start.", "class", "operation")
	refusing = describe("refusing_seconds_total", "Time spent on deciding refusals.")

	inFlight     = describe("requests_in_flight", "Requests that hold a permit.", "class")
	oldestWaiter = describe("oldest_waiting_seconds", "Age of the oldest waiting item.", "class", "queue")
	jobs         = describe("jobs", "Judging jobs that have not ended.", "class", "state")
	toVerdict    = describe("verdict_duration_seconds", "Time from a submission's acceptance to its result.", "class")
	slotTime     = describe("slot_seconds_total", "Time for which judge slots were held.", "class")
	fairness     = describe("tenant_fairness", "Jain's index of recent CPU time, among tenants with work waiting.", "class")

	saturation  = describe("saturation_ratio", "The part of a resource that is in use.", "resource")
	limit       = describe("resource_limit", "The size of a resource, in permits, slots or MiB.", "resource")
	waiting     = describe("resource_waiters", "Requests that wait for a resource.", "resource")
	pressure    = describe("pressure", "A signal of saturation; 1 is the threshold of overload.", "signal")
	open        = describe("admission_open_ratio", "The stage of admission; below 1 in overload and recovery.")
	overload    = describe("overload_seconds_total", "Time spent in overload and recovery.")
	stepBacks   = describe("recovery_step_backs_total", "Stages of recovery that were given up.")
	slotsWanted = describe("slots_wanted", "Judge slots that the load calls for.")
	faults      = describe("faults", "Faults of the machine that are being retried.")

	redisShare      = describe("redis_share_ratio", "The part of quota decisions put to Redis; 0 while the breaker is open.")
	redisLatency    = describe("redis_latency_seconds", "Duration of the latest round trip to Redis for quotas.")
	redisRoundTrips = describe("redis_round_trips_total", "Round trips to Redis for quotas, probes included.")
	redisFailures   = describe("redis_failures_total", "Those round trips that failed or came too late.")
	failedOpen      = describe("redis_failed_open_total", "Shared buckets passed without Redis' answer.", "reason")
)

var eventNames = [len(admit.OperationStats{}.Events)]string{
	admit.Admitted: "admitted", admit.Queued: "queued", admit.Completed: "completed", admit.Failed: "failed",
	admit.Degraded: "degraded", admit.Excused: "excused", admit.Retried: "retried", admit.Missed: "missed",
}

type emitter chan<- prometheus.Metric

func (e emitter) counter(d *prometheus.Desc, value float64, labels ...string) {
	e <- prometheus.MustNewConstMetric(d, prometheus.CounterValue, value, labels...)
}

func (e emitter) gauge(d *prometheus.Desc, value float64, labels ...string) {
	e <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...)
}

func (e emitter) histogram(d *prometheus.Desc, h admit.Histogram, labels ...string) {
	var count uint64
	buckets := make(map[float64]uint64, len(admit.Bounds))
	for i, bound := range admit.Bounds {
		count += h.Counts[i]
		buckets[bound.Seconds()] = count
	}
	e <- prometheus.MustNewConstHistogram(d, count+h.Counts[len(admit.Bounds)], h.Sum.Seconds(), buckets, labels...)
}

func (m *Monitor) collect(out chan<- prometheus.Metric) {
	e, s := emitter(out), m.source.Stats()
	for _, op := range s.Operations {
		e.operation(op)
	}
	for i, c := range s.Classes {
		e.class(admit.Class(i).String(), c)
	}
	for _, r := range s.Resources {
		e.resource(r)
	}
	for _, signal := range s.Signals {
		e.gauge(pressure, signal.Pressure, signal.Name)
	}
	e.counter(refusing, s.Refusing.Seconds())
	e.gauge(open, s.Open)
	e.counter(overload, s.InOverload.Seconds())
	e.counter(stepBacks, float64(s.StepBacks))
	e.gauge(faults, float64(len(s.Faults)))
	if s.Shared != nil {
		e.redis(s.Shared)
	}
	m.mu.Lock()
	wanted := m.readings.slotsWanted(&s)
	m.mu.Unlock()
	e.gauge(slotsWanted, float64(wanted))
}

func (e emitter) operation(op admit.OperationStats) {
	class, tries := op.Class.String(), op.Events[admit.Admitted]
	for event, n := range op.Events {
		e.counter(requests, float64(n), class, op.Route, eventNames[event])
	}
	for i, n := range op.Refused {
		e.counter(refusals, float64(n), class, op.Route, string(admit.Reasons[i]))
		tries += n
	}
	e.histogram(latency, op.Latency, class, op.Route)
	e.gauge(attempts, float64(max(tries, 1))/max(float64(tries)-float64(op.Events[admit.Retried]), 1), class, op.Route)
}

func (e emitter) class(name string, c admit.ClassStats) {
	e.gauge(inFlight, float64(c.InFlight), name)
	e.gauge(oldestWaiter, c.OldestWaiter.Seconds(), name, "permits")
	e.gauge(oldestWaiter, c.OldestQueued.Seconds(), name, "judging")
	e.gauge(jobs, float64(c.Backlog), name, "queued")
	e.gauge(jobs, float64(c.Judging), name, "judging")
	e.histogram(toVerdict, c.ToVerdict, name)
	e.counter(slotTime, c.SlotTime.Seconds(), name)
	e.gauge(fairness, c.Fairness, name)
}

func (e emitter) resource(r admit.ResourceStats) {
	e.gauge(saturation, float64(r.Used)/float64(max(r.Limit, 1)), r.Name)
	e.gauge(limit, float64(r.Limit), r.Name)
	e.gauge(waiting, float64(r.Waiting), r.Name)
}

func (e emitter) redis(h *admit.SharedHealth) {
	e.gauge(redisShare, h.Share)
	e.gauge(redisLatency, h.LatencyMS/1000)
	e.counter(redisRoundTrips, float64(h.RoundTrips))
	e.counter(redisFailures, float64(h.Failures))
	e.counter(failedOpen, float64(h.FailedOpen.Breaker), "breaker")
	e.counter(failedOpen, float64(h.FailedOpen.Error), "error")
	e.counter(failedOpen, float64(h.FailedOpen.Slow), "slow")
	e.counter(failedOpen, float64(h.FailedOpen.Full), "full")
}
