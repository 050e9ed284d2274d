package store

import (
	"time"

	bolt "go.etcd.io/bbolt"
)

// AuditEntry is one change made by staff.
type AuditEntry struct {
	ID      uint64    `json:"id"`
	Time    time.Time `json:"time"`
	User    string    `json:"user"`
	Address string    `json:"address,omitempty"`
	// Action is a fixed name, such as "course.create".
	Action  string `json:"action"`
	Subject string `json:"subject,omitempty"`
	Detail  string `json:"detail,omitempty"`
}

// AddAuditEntry appends to the audit log, which nothing shortens.
func (s *Store) AddAuditEntry(entry AuditEntry) error {
	return s.update(entry.put)
}

// Audited returns the same store, on which each change also appends entry to the
// audit log, in the change's own transaction. A crash then keeps both or neither.
func (s *Store) Audited(entry AuditEntry) *Store {
	a := new(*s)
	a.audit = &entry
	a.Courses.store, a.Assignments.store, a.Collections.store, a.Contests.store = a, a, a, a
	a.Papers.open(a)
	return a
}

func (e AuditEntry) put(tx *bolt.Tx) (err error) {
	log := appending(tx, auditBucket)
	if e.ID, err = nextID(log); err != nil {
		return err
	}
	return put(log, key(e.ID), e)
}

// AuditLog returns up to limit entries, newest first after skipping offset, and the number of all.
func (s *Store) AuditLog(offset, limit int) (entries []AuditEntry, total int, err error) {
	entries = []AuditEntry{}
	err = s.view(func(tx *bolt.Tx) error {
		log := tx.Bucket(auditBucket)
		total = int(lastID(log))
		for id := total - offset; id > 0 && len(entries) < limit; id-- {
			entry, err := get[AuditEntry](log, key(uint64(id)))
			if err != nil {
				return err
			}
			entries = append(entries, entry)
		}
		return nil
	})
	return entries, total, err
}
