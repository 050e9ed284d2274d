package service

import (
	"time"

	"gavel/admit"
	"gavel/web/drill/envelope"
)

// SavedEnvelope is what the drill last saved for this server.
type SavedEnvelope struct {
	// Figures is nil if there are none.
	Figures *envelope.Envelope
	// Changes lists what has put them out of date.
	Changes []string
}

// Envelope returns the saved envelope, for an admin.
func (s *Service) Envelope(c Caller) (SavedEnvelope, error) {
	if err := c.mustBeAdmin(); err != nil {
		return SavedEnvelope{}, err
	}
	switch saved, err := envelope.Load(s.store.Dir()); {
	case err != nil: // which must not take the operator's page away
		return SavedEnvelope{Changes: []string{"unreadable"}}, nil
	case saved == nil:
		return SavedEnvelope{}, nil
	default:
		return SavedEnvelope{saved, saved.Outdated(envelope.ThisMachine(s.judge.Slots()))}, nil
	}
}

// Vitals are the gate's figures with its graded tenants, for the drill's scratch server.
func (s *Service) Vitals() (admit.Stats, []admit.TenantStats) {
	return s.gate.Stats(), s.gate.Scheduler().Tenants(admit.Critical)
}

// SlowDown makes every commit and every computed view take that many times as long.
// It is for the drill's scratch server: no setting or route leads here.
func (s *Service) SlowDown(times int) { s.slowness.Store(int64(times - 1)) }

// Drag draws out a step that took so long, as SlowDown has asked, and returns its new length.
func (s *Core) Drag(took time.Duration) time.Duration {
	extra := took * time.Duration(s.slowness.Load())
	time.Sleep(extra)
	return took + extra
}
