package monitor

import "gavel/admit"

// Snapshot is all that the operator's page shows.
type Snapshot struct {
	Mode     admit.Mode `json:"mode"`
	Percent  int        `json:"percent"`
	Adaptive bool       `json:"adaptive"`
	Paused   bool       `json:"paused"`

	State admit.State `json:"state"`
	// Cause is the signal behind an overload, and Open the stage of admission, up to 1.
	Cause string  `json:"cause"`
	Open  float64 `json:"open"`

	Slots       int `json:"slots"`
	SlotsBusy   int `json:"slots_busy"`
	SlotsWanted int `json:"slots_wanted"`

	Signals   []admit.Signal        `json:"signals"`
	Resources []admit.ResourceStats `json:"resources"`
	Classes   []Class               `json:"classes"`
	// Limited lists who is being refused and why, most refused first.
	Limited []admit.Limited `json:"limited"`
	Alerts  []Alert         `json:"alerts"`
	// Redis is absent on a single node.
	Redis *admit.SharedHealth `json:"redis,omitempty"`
	// History has a point for each second of the last five minutes, oldest first.
	History []Point `json:"history"`
}

// Class is the work of one class.
type Class struct {
	Name          string  `json:"name"`
	InFlight      int     `json:"in_flight"`
	Backlog       int     `json:"backlog"`
	OldestSeconds float64 `json:"oldest_seconds"`
}

// Snapshot reads the present, with the history that leads up to it.
func (m *Monitor) Snapshot() Snapshot {
	stats, settings := m.source.Stats(), m.source.Settings()
	s := Snapshot{
		Mode: settings.Mode, Percent: settings.Percent, Adaptive: settings.Adaptive.On, Paused: settings.Paused,
		State: stats.State, Cause: stats.Cause, Open: stats.Open,
		Slots: stats.Slots, SlotsBusy: stats.SlotsBusy,
		Signals: append([]admit.Signal{}, stats.Signals...), Resources: stats.Resources,
		Limited: m.source.Limited(50), Alerts: m.Alerts(), Redis: stats.Shared,
	}
	for _, class := range []admit.Class{admit.Control, admit.Critical, admit.SignIn, admit.Interactive, admit.Batch} {
		c := stats.Classes[class]
		s.Classes = append(s.Classes, Class{class.String(), c.InFlight, c.Backlog, oldest(c).Seconds()})
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	s.SlotsWanted, s.History = m.readings.slotsWanted(&stats), m.readings.points()
	return s
}
