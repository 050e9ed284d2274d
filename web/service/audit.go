package service

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"gavel/store"
)

// change is writing, with an entry in the audit log if it succeeds.
func (s *Service) change(ctx context.Context, c Caller, action, subject, detail string, write func() error) error {
	return s.writing(ctx, func() error {
		err := write()
		if err == nil {
			s.audit(c, action, subject, detail)
		}
		return err
	})
}

// audit records what staff have changed. The change stands even if the record fails.
func (s *Service) audit(c Caller, action, subject, detail string) {
	entry := store.AuditEntry{
		Time: time.Now(), User: c.User.Name, Address: c.Address,
		Action: action, Subject: fmt.Sprintf("%.200s", subject), Detail: fmt.Sprintf("%.2000s", detail),
	}
	if err := s.store.AddAuditEntry(entry); err != nil {
		slog.Error("the audit log lacks an entry", "entry", entry, "error", err)
	}
}

// AuditLog is a page of the audit log, newest first.
type AuditLog struct {
	Entries []store.AuditEntry `json:"entries"`
	Total   int                `json:"total"`
}

// AuditLog lists what staff have changed, for an admin.
func (s *Service) AuditLog(c Caller, page Page) (log AuditLog, err error) {
	if err := c.mustBeAdmin(); err != nil {
		return log, err
	}
	log.Entries, log.Total, err = s.store.AuditLog(max(page.Offset, 0), page.size())
	return log, err
}

// asJSON words a change for the log.
func asJSON(change any) string {
	text, _ := json.Marshal(change) // it came as JSON or from a form
	return string(text)
}
