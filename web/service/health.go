package service

import (
	"context"

	"gavel/systemd/doctor"
	"gavel/systemd/version"
)

// About says what is running, and where.
type About struct {
	Version string `json:"version"`
	URL     string `json:"url"`
	// SetUpPath, below URL, is the set-up link while there is no admin.
	SetUpPath string `json:"set_up_path,omitempty"`
}

// ServeAt records the server's address. Call it before serving.
func (s *Service) ServeAt(url string) { s.url = url }

// About is for an admin. Before set-up, only the data folder's owner is one.
func (s *Service) About(c Caller) (About, error) {
	if err := c.mustBeAdmin(); err != nil {
		return About{}, err
	}
	status := About{Version: version.String(), URL: s.url}
	if s.NeedsSetUp() {
		status.SetUpPath = "/setup?token=" + s.SetUpToken()
	}
	return status, nil
}

// Examine runs the doctor's checks, or all if none is named, for an admin. Its programs take their turns like any other.
func (s *Service) Examine(ctx context.Context, c Caller, checks []string) (doctor.Report, error) {
	if err := c.mustBeAdmin(); err != nil {
		return doctor.Report{}, err
	}
	if err := doctor.Validate(checks); err != nil {
		return doctor.Report{}, AsInvalid(err)
	}
	if doctor.RunsPrograms(checks) && s.monitor.Snapshot().Paused {
		return doctor.Report{}, Errorf(Conflict, "Judging is paused, so no program can be tried.")
	}
	turns := s.queue.Turns(ctx)
	defer turns.Close()
	return doctor.Examine(ctx, doctor.Patient{Judge: s.judge, Turns: turns, Data: s.store.Dir()}, checks)
}

// Pulse returns once the store's writer, admission and the scheduler have each answered.
// It hangs with any of them. Overload and a full disk do not stop it: a restart would not help those.
func (s *Service) Pulse() {
	s.store.Ping()
	s.monitor.Snapshot()
}
