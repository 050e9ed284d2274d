package service

import (
	"cmp"
	"io"

	"gavel/admit"
	"gavel/admit/monitor"
)

// AdmissionChange describes a switch of admission's live settings. Nil fields stay as they are.
type AdmissionChange struct {
	Mode *admit.Mode `json:"mode"`
	// Percent goes with the mode that enforces for a percentage.
	Percent  *int  `json:"percent"`
	Adaptive *bool `json:"adaptive"`
	// Paused stops judging. Submissions are still accepted.
	Paused *bool `json:"paused"`
}

// Admission returns the live state of quotas and capacity, for an admin.
func (s *Service) Admission(c Caller) (snapshot monitor.Snapshot, err error) {
	if err := c.mustBeAdmin(); err != nil {
		return snapshot, err
	}
	return s.monitor.Snapshot(), nil
}

// SwitchAdmission changes live settings, for an admin.
func (s *Service) SwitchAdmission(c Caller, change AdmissionChange) error {
	if err := c.mustBeAdmin(); err != nil {
		return err
	}
	if change.Mode != nil {
		if err := s.gate.SetMode(*change.Mode, *cmp.Or(change.Percent, new(0))); err != nil {
			return AsInvalid(err)
		}
	} else if change.Percent != nil {
		return Errorf(Invalid, "A percentage needs its mode.")
	}
	if change.Adaptive != nil {
		s.gate.SetAdaptive(*change.Adaptive)
	}
	if change.Paused != nil {
		s.gate.SetPaused(*change.Paused)
	}
	audit(s.store, c.Did("admission.switch", "", AsJSON(change)))
	return nil
}

// Alerts returns the alerts that are firing, for an admin's banner. Others get none.
func (s *Service) Alerts(c Caller) []monitor.Alert {
	if !c.IsAdmin() {
		return nil
	}
	return s.monitor.Alerts()
}

// WriteMetrics writes Prometheus text, for an admin.
func (s *Service) WriteMetrics(c Caller, w io.Writer) error {
	if err := c.mustBeAdmin(); err != nil {
		return err
	}
	return s.monitor.WriteMetrics(w)
}
