package store

import (
	"errors"
	"testing"
	"time"
)

func TestAnAuditEntryCommitsWithItsChange(t *testing.T) {
	s := open(t)
	commits := 0
	s.OnCommit(func(time.Duration) { commits++ })
	audited := func(action string) *Store { return s.Audited(AuditEntry{Action: action}) }
	var question Clarification
	check(t, audited("course").Courses.Add(&Course{Name: "7A"}))
	check(t, audited("question").Papers.Clarifications.Add(1, &question, &question.ID))
	if _, err := audited("refused").Courses.Update(1, func(*Course) error { return ErrExists }); !errors.Is(err, ErrExists) {
		t.Fatal(err)
	}
	check(t, s.Courses.Add(&Course{Name: "unaudited"}))
	entries, total, err := s.AuditLog(0, 10)
	check(t, err)
	questions, err := s.Papers.Clarifications.All(1)
	check(t, err)
	if commits != 3 || total != 2 || entries[0].Action != "question" || len(s.Courses.All()) != 2 || len(questions) != 1 {
		t.Errorf("%d commits gave the log %v, the courses %v and the questions %v", commits, entries, s.Courses.All(), questions)
	}
}
