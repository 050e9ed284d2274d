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
	return s.update(func(tx *bolt.Tx) (err error) {
		log := appending(tx, auditBucket)
		if entry.ID, err = log.NextSequence(); err != nil {
			return err
		}
		return put(log, key(entry.ID), entry)
	})
}

// AuditLog returns up to limit entries, newest first after skipping offset, and the number of all.
func (s *Store) AuditLog(offset, limit int) (entries []AuditEntry, total int, err error) {
	entries = []AuditEntry{}
	err = s.view(func(tx *bolt.Tx) error {
		log := tx.Bucket(auditBucket)
		total = int(log.Sequence())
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
