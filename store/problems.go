package store

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/problem"
)

// maxLoadedVersions bounds the decoded versions in memory. Past it, one is dropped at random.
const maxLoadedVersions = 128

// Problem is a problem's entry in the list. What judges it is in its versions,
// which are numbered from 1 and never change.
type Problem struct {
	ID        string `json:"id"`
	Number    uint64 `json:"number"` // the order of first import
	Version   uint64 `json:"version"`
	Published bool   `json:"published"`
	// Owner is the teacher who may change it beside the admins, or 0.
	Owner uint64 `json:"owner,omitempty"`
	// MaxScores holds each version's full score, the first version's first.
	MaxScores []float64 `json:"max_scores"`
	// Name, Title, Tags and Limits repeat the current version's.
	Name   string         `json:"name"`
	Title  string         `json:"title"`
	Tags   []string       `json:"tags,omitempty"`
	Limits problem.Limits `json:"limits"`
	// Fingerprint identifies the package that the current version was read from.
	Fingerprint string    `json:"fingerprint"`
	Updated     time.Time `json:"updated"`
	Retested    Retested  `json:"retested"`
}

// Retested is the last version that changed how a problem is judged.
type Retested struct {
	Version uint64 `json:"version"`
	Digest  string `json:"digest"`
	// Before is larger than the id of every submission until then.
	Before uint64 `json:"before"`
}

// problems mirrors the problems bucket, and keeps the versions in use decoded.
type problems struct {
	mu     sync.RWMutex
	byID   map[string]Problem
	loaded map[string]*problem.Problem
	// removals counts deletions, after which an id and a version may mean other tests.
	removals int
	// ordered is nil after a change.
	ordered []Problem
}

func (ps *problems) load(tx *bolt.Tx) error {
	ps.byID, ps.loaded = map[string]Problem{}, map[string]*problem.Problem{}
	return each(tx, problemsBucket, func(_ []byte, p Problem) { ps.byID[p.ID] = p })
}

func versionKey(id string, version uint64) []byte {
	return append([]byte(id+"\x00"), key(version)...)
}

// AddVersion stores content, whose files are staged, as the next version of the
// problem id. A new problem starts hidden, and belongs to owner.
func (s *Store) AddVersion(id, fingerprint string, owner uint64, content *problem.Problem, now time.Time) (p Problem, err error) {
	digest, err := content.JudgingDigest()
	if err != nil {
		return p, err
	}
	err = s.updateWithFiles(content.Files(), func(tx *bolt.Tx) (err error) {
		list := tx.Bucket(problemsBucket)
		if stored := list.Get([]byte(id)); stored != nil {
			p, err = decode[Problem]([]byte(id), stored)
		} else {
			p = Problem{ID: id, Owner: owner}
			p.Number, err = nextID(list)
		}
		if err != nil {
			return err
		}
		if p.Version++; digest != p.Retested.Digest {
			p.Retested = Retested{p.Version, digest, lastID(tx.Bucket(submissionsBucket)) + 1}
		}
		p.MaxScores = append(p.MaxScores, content.MaxScore)
		p.Name, p.Title, p.Tags, p.Limits = content.Name, content.Title, content.Tags, content.Limits
		p.Fingerprint, p.Updated = fingerprint, now
		if err := put(tx.Bucket(versionsBucket), versionKey(id, p.Version), content); err != nil {
			return err
		}
		return s.putProblem(tx, p)
	})
	return p, err
}

// SetPublished shows or hides a problem.
func (s *Store) SetPublished(id string, published bool) (p Problem, err error) {
	err = s.update(func(tx *bolt.Tx) (err error) {
		if p, err = get[Problem](tx.Bucket(problemsBucket), []byte(id)); err != nil {
			return err
		}
		p.Published = published
		return s.putProblem(tx, p)
	})
	return p, err
}

func (s *Store) putProblem(tx *bolt.Tx, p Problem) error {
	tx.OnCommit(func() {
		s.problems.mu.Lock()
		defer s.problems.mu.Unlock()
		s.problems.byID[p.ID], s.problems.ordered = p, nil
	})
	return put(tx.Bucket(problemsBucket), []byte(p.ID), p)
}

// Problem returns one problem's entry.
func (s *Store) Problem(id string) (Problem, bool) {
	s.problems.mu.RLock()
	defer s.problems.mu.RUnlock()
	p, ok := s.problems.byID[id]
	return p, ok
}

// Problems returns every problem's entry, in the order of first import. The slice is shared.
func (s *Store) Problems() []Problem {
	s.problems.mu.Lock()
	defer s.problems.mu.Unlock()
	if s.problems.ordered == nil {
		s.problems.ordered = slices.SortedFunc(maps.Values(s.problems.byID), func(a, b Problem) int { return cmp.Compare(a.Number, b.Number) })
	}
	return s.problems.ordered
}

// MaxScore is the full score of one of the problem's versions, or 0 if there is none.
func (p Problem) MaxScore(version uint64) float64 {
	if version-1 >= uint64(len(p.MaxScores)) {
		return 0
	}
	return p.MaxScores[version-1]
}

// Version returns one version of a problem, with its files' paths in the store.
// The result is shared and must not be changed.
func (s *Store) Version(id string, version uint64) (*problem.Problem, error) {
	name := versionKey(id, version)
	s.problems.mu.RLock()
	content, removals := s.problems.loaded[string(name)], s.problems.removals
	s.problems.mu.RUnlock()
	if content != nil {
		return content, nil
	}
	content, err := read[*problem.Problem](s, versionsBucket, name)
	if err != nil {
		return nil, err
	}
	for f := range content.Files() {
		f.Path = s.filePath(f.Hash)
	}
	s.problems.mu.Lock()
	defer s.problems.mu.Unlock()
	if s.problems.removals != removals {
		return content, nil
	}
	for other := range s.problems.loaded {
		if len(s.problems.loaded) < maxLoadedVersions {
			break
		}
		delete(s.problems.loaded, other)
	}
	s.problems.loaded[string(name)] = content
	return content, nil
}
