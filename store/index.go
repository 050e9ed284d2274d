package store

import (
	"bytes"
	"math"
	"slices"
	"sort"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/verdict"
)

// The index bucket has empty values, and keys that are a term followed by a
// submission's id. A term's first byte tells its kind.
const (
	userTerm    = 'u' // user id; see unjudged
	problemTerm = 'p' // problem id, 0
	verdictTerm = 'v' // verdict, 0
	eventTerm   = 'e' // event, 0
	courseTerm  = 'c' // course id
	triedTerm   = 't' // user id, problem id, 0, then 1 for AC or 0
)

// Filter selects submissions. Zero fields select all.
type Filter struct {
	User    uint64
	Problem string
	Verdict verdict.Verdict
	Event   string
	Course  uint64
	// Before selects the submissions with a smaller id.
	Before uint64

	unjudged []uint64 // of User
}

func (f Filter) terms() (terms [][]byte) {
	if f.User != 0 {
		terms = append(terms, append([]byte{userTerm}, key(f.User)...))
	}
	if f.Problem != "" {
		terms = append(terms, []byte(string(problemTerm)+f.Problem+"\x00"))
	}
	if f.Verdict != "" {
		terms = append(terms, []byte(string(verdictTerm)+string(f.Verdict)+"\x00"))
	}
	if f.Event != "" {
		terms = append(terms, []byte(string(eventTerm)+f.Event+"\x00"))
	}
	if f.Course != 0 {
		terms = append(terms, append([]byte{courseTerm}, key(f.Course)...))
	}
	return terms
}

func triedPrefix(user uint64) []byte { return append([]byte{triedTerm}, key(user)...) }

func indexKeys(sub *Submission) [][]byte {
	if sub == nil {
		return nil
	}
	filter := Filter{Problem: sub.Problem, Event: sub.Event, Course: sub.Course}
	if sub.Outcome != nil {
		filter.User, filter.Verdict = sub.User, sub.Outcome.Verdict
	}
	keys := filter.terms()
	if filter.Verdict != "" && filter.Verdict != verdict.JE {
		solved := "\x00\x00"
		if filter.Verdict == verdict.AC {
			solved = "\x00\x01"
		}
		keys = append(keys, append(triedPrefix(sub.User), sub.Problem+solved...))
	}
	for i := range keys {
		keys[i] = append(keys[i], key(sub.ID)...)
	}
	return keys
}

func among(keys [][]byte, key []byte) bool {
	return slices.ContainsFunc(keys, func(other []byte) bool { return bytes.Equal(key, other) })
}

// reindex brings the index from one state of a submission, nil if it is new, to the next.
func reindex(tx *bolt.Tx, before, after *Submission) error {
	index, old, current := tx.Bucket(indexBucket), indexKeys(before), indexKeys(after)
	for _, key := range old {
		if !among(current, key) {
			if err := remove(index, key); err != nil {
				return err
			}
		}
	}
	for _, key := range current {
		if !among(old, key) {
			if err := set(index, key, []byte{}); err != nil {
				return err
			}
		}
	}
	return putTry(tx, after)
}

// newest returns the largest id that matches, or 0.
func (f Filter) newest(tx *bolt.Tx) uint64 { return f.below(f.open(tx), f.Before) }

// below is newest for terms that are open. They take turns to skip
// down to their own next id until all agree, so the rarest term sets the cost.
func (f Filter) below(terms []*term, before uint64) uint64 {
	candidate := before - 1 // wraps to the largest id when before is 0
	for i, agreed := 0, 0; agreed < len(terms) && candidate != 0; i++ {
		term := terms[i%len(terms)]
		id := term.atMost(candidate)
		if bytes.HasPrefix(term.prefix, []byte{userTerm}) {
			if above := sort.Search(len(f.unjudged), func(i int) bool { return f.unjudged[i] > candidate }); above > 0 {
				id = max(id, f.unjudged[above-1])
			}
		}
		if id == candidate {
			agreed++
		} else {
			candidate, agreed = id, 1
		}
	}
	return candidate
}

// term is a place among the ids under one prefix.
type term struct {
	prefix []byte
	cursor *bolt.Cursor
	at     uint64 // the id under the cursor, or 0
}

// open returns the filter's terms, or for one that has none the submissions themselves.
func (f Filter) open(tx *bolt.Tx) (terms []*term) {
	for _, prefix := range f.terms() {
		terms = append(terms, &term{prefix: prefix, cursor: tx.Bucket(indexBucket).Cursor()})
	}
	if terms == nil {
		return []*term{{cursor: tx.Bucket(submissionsBucket).Cursor()}}
	}
	return terms
}

// atMost returns the term's largest id that does not exceed limit, or 0. The very next one down takes no search.
func (t *term) atMost(limit uint64) uint64 {
	var found []byte
	if t.at != 0 && t.at-1 == limit {
		found, _ = t.cursor.Prev()
	} else if found, _ = t.cursor.Seek(slices.Concat(t.prefix, key(min(limit, math.MaxUint64-1)+1))); found == nil {
		found, _ = t.cursor.Last()
	} else {
		found, _ = t.cursor.Prev()
	}
	if t.at = 0; found != nil && bytes.HasPrefix(found, t.prefix) {
		t.at = number(found)
	}
	return t.at
}

// Submissions returns up to limit submissions that match, newest first.
func (s *Store) Submissions(f Filter, limit int) ([]Submission, error) {
	return s.Select([]Filter{f}, limit, func(Submission) bool { return true })
}

// EachSubmission yields every submission that matches, newest first.
func (s *Store) EachSubmission(f Filter, use func(Submission)) error {
	_, err := s.Select([]Filter{f}, 1, func(sub Submission) bool {
		use(sub)
		return false
	})
	return err
}

// Select returns up to limit submissions that match any of the filters and that
// keep accepts, newest first. keep runs within a read, and may not use the disk.
func (s *Store) Select(filters []Filter, limit int, keep func(Submission) bool) (list []Submission, err error) {
	filters = slices.Clone(filters)
	for i, f := range filters {
		filters[i].unjudged = s.unjudged.of(f.User)
	}
	err = s.view(func(tx *bolt.Tx) error {
		next, terms, submissions := make([]uint64, len(filters)), make([][]*term, len(filters)), tx.Bucket(submissionsBucket)
		for i, f := range filters {
			terms[i] = f.open(tx)
			next[i] = f.below(terms[i], f.Before)
		}
		for id := slices.Max(next); id != 0 && len(list) < limit; id = slices.Max(next) {
			sub, err := get[Submission](submissions, key(id))
			if err != nil {
				return err
			}
			if keep(sub) {
				list = append(list, sub)
			}
			for i, f := range filters {
				if next[i] == id {
					next[i] = f.below(terms[i], id)
				}
			}
		}
		return nil
	})
	return list, err
}

// Solved has a key for each problem on which a user has a verdict, which is
// true where one of them is AC.
func (s *Store) Solved(user uint64) (map[string]bool, error) {
	solved, prefix := map[string]bool{}, triedPrefix(user)
	return solved, s.view(func(tx *bolt.Tx) error {
		cursor := tx.Bucket(indexBucket).Cursor()
		for key, _ := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); {
			problem, rest, _ := bytes.Cut(key[len(prefix):], []byte{0})
			solved[string(problem)] = rest[0] == 1
			key, _ = cursor.Seek(slices.Concat(prefix, problem, []byte{0, rest[0] + 1}))
		}
		return nil
	})
}
