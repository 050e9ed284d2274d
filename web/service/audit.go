package service

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"gavel/store"
)

// change is writing, with an entry in the audit log if it succeeds. write must use the store that it is given.
func (s *Service) change(ctx context.Context, c Caller, action, subject, detail string, write func(*store.Store) error) error {
	return s.writing(ctx, func() error { return write(s.store.Audited(c.did(action, subject, detail))) })
}

// auditedIf is the store for a change that only sometimes belongs in the audit log.
func (s *Service) auditedIf(audited bool, entry store.AuditEntry) *store.Store {
	if audited {
		return s.store.Audited(entry)
	}
	return s.store
}

// audit records an act that no transaction holds. The act stands even if the record fails.
func audit(st *store.Store, entry store.AuditEntry) {
	if err := st.AddAuditEntry(entry); err != nil {
		slog.Error("the audit log lacks an entry", "entry", entry, "error", err)
	}
}

func (c Caller) did(action, subject, detail string) store.AuditEntry {
	return store.AuditEntry{
		Time: time.Now(), User: c.User.Name, Address: c.Address,
		Action: action, Subject: fmt.Sprintf("%.200s", subject), Detail: fmt.Sprintf("%.2000s", detail),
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
