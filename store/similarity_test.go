package store

import (
	"errors"
	"testing"
	"time"
)

func TestAComparisonResumesAndIsReplaced(t *testing.T) {
	dir := t.TempDir()
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	first := Comparison{Assignment: 1, Created: time.Unix(1, 0), Problems: []string{"a", "b"}}
	err = errors.Join(s.StartComparison(first), s.AdvanceComparison(first, 9, []SimilarPair{{Problem: "a"}}), s.PauseComparison(1, true), s.Close())
	if err != nil {
		t.Fatal(err)
	}
	if s, err = Open(dir); err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if c, pairs, err := s.Comparison(1); err != nil || c.Done != 1 || c.Compared != 9 || !c.Paused || len(pairs) != 1 {
		t.Errorf("after a restart: %+v, %v, %v", c, pairs, err)
	}
	second := first
	second.Created = time.Unix(2, 0)
	if err := errors.Join(s.StartComparison(second), s.AdvanceComparison(first, 9, []SimilarPair{{Problem: "b"}})); err != nil {
		t.Fatal(err)
	}
	if c, pairs, err := s.Comparison(1); err != nil || c.Done != 0 || len(pairs) != 0 {
		t.Errorf("the replaced search advanced the new one: %+v, %v, %v", c, pairs, err)
	}
}
