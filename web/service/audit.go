package service

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"gavel/store"
)

// Change is writing, with an entry in the audit log if it succeeds. write must use the store that it is given.
func (s *Core) Change(ctx context.Context, c Caller, action, subject, detail string, write func(*store.Store) error) error {
	return s.Writing(ctx, func() error { return write(s.store.Audited(c.Did(action, subject, detail))) })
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

// Did is the audit log's entry for an act of the caller's.
func (c Caller) Did(action, subject, detail string) store.AuditEntry {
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
	log.Entries, log.Total, err = s.store.AuditLog(max(page.Offset, 0), page.Size())
	return log, err
}

// AsJSON words a change for the log.
func AsJSON(change any) string {
	text, _ := json.Marshal(change) // it came as JSON or from a form
	return string(text)
}
