package remote

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"gavel/admit/monitor"
)

// Collect gives the cluster's metrics.
func (h *Hub) Collect(out chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("gavel_"+name, help, nil, labels), kind, value)
	}
	s := h.Status()
	for outcome, n := range map[string]uint64{"judged": s.Judged, "reclaimed": s.Reclaimed, "late": s.Late, "adopted": s.Adopted} {
		emit(prometheus.CounterValue, "leases_total", "Work that went to other nodes, by what became of it.", float64(n), prometheus.Labels{"outcome": outcome})
	}
	emit(prometheus.GaugeValue, "deadly_submissions", "Submissions on which nodes kept dying, in the last hour.", float64(len(s.Deadly)), nil)
	states, named := map[State]float64{Warming: 0, Ready: 0, CutOff: 0, Draining: 0, Lost: 0}, map[string]bool{}
	for _, n := range s.Nodes[1:] {
		if states[n.State]++; named[n.Name] {
			continue // a node that has restarted is listed twice for a moment
		}
		named[n.Name] = true
		gauge := func(name, help string, value float64) {
			emit(prometheus.GaugeValue, "node_"+name, help, value, prometheus.Labels{"node": n.Name})
		}
		gauge("slots", "A joined node's judge slots.", float64(n.Slots))
		gauge("share_slots", "The slots for which it is given work.", float64(n.Share))
		gauge("busy_slots", "The slots that have work.", float64(n.Busy))
		gauge("slowness_ratio", "Its time for a fixed piece of work, where home's is 1.", n.Slowness)
		gauge("flags", "Reasons why it might judge differently from home.", float64(len(n.Flags)))
		gauge("warm_up_seconds", "Time from its start until it was ready.", n.WarmUpSeconds)
		gauge("ramp_seconds", "Time from then until it had its full share.", n.RampSeconds)
	}
	for state, n := range states {
		emit(prometheus.GaugeValue, "nodes", "Joined nodes, by state.", n, prometheus.Labels{"state": string(state)})
	}
}

// Alerts lists what needs the operator.
func (h *Hub) Alerts() (alerts []monitor.Alert) {
	var deadly, lost []string
	s := h.Status()
	for _, d := range s.Deadly {
		deadly = append(deadly, strconv.FormatUint(d.Submission, 10))
	}
	for _, n := range s.Nodes {
		if n.State == Lost {
			lost = append(lost, n.Name)
		}
	}
	if deadly != nil {
		message := fmt.Sprintf("Nodes kept dying on these submissions, which now have JE: %s. Find the cause, then rejudge them.", strings.Join(deadly, ", "))
		alerts = append(alerts, monitor.Alert{Name: "DeadlySubmission", Message: message})
	}
	if lost != nil {
		message := fmt.Sprintf("These nodes have fallen silent, and others have their work: %s.", strings.Join(lost, ", "))
		alerts = append(alerts, monitor.Alert{Name: "NodeLost", Message: message})
	}
	return alerts
}
