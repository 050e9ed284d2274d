package school

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"gavel/judge/similarity"
	"gavel/store"
	"gavel/web/service"
)

// Similarity is an assignment's search for copied code, with a page of what it has found.
type Similarity struct {
	Assignment uint64 `json:"assignment"`
	Title      string `json:"title"`
	// Status is empty until the first search.
	Status  service.JobStatus `json:"status,omitempty"`
	Created time.Time         `json:"created,omitzero"`
	// Done of Problems are searched, which had Compared submissions.
	Problems int `json:"problems"`
	Done     int `json:"done"`
	Compared int `json:"compared"`
	// Pairs are ranked, the most alike first.
	Pairs []SimilarPair `json:"pairs"`
	Total int           `json:"total"`
}

// SimilarPair is two submissions that are alike, the earlier first. Score is at most 1.
type SimilarPair struct {
	Rank    int           `json:"rank"`
	Problem string        `json:"problem"`
	Title   string        `json:"title"`
	Score   float64       `json:"score"`
	Sides   []SimilarSide `json:"sides"`
}

// SimilarSide is one submission of a pair. A list of pairs has no Files.
type SimilarSide struct {
	Submission  uint64        `json:"submission"`
	User        string        `json:"user"`
	DisplayName string        `json:"display_name,omitempty"`
	Course      string        `json:"course"`
	Time        time.Time     `json:"time"`
	Files       []SimilarFile `json:"files,omitempty"`
}

// SimilarFile is a file with the numbers, from 1, of the lines that the other side has too.
type SimilarFile struct {
	Name   string `json:"name"`
	Text   string `json:"text"`
	Shared []int  `json:"shared"`
}

// FindSimilar starts a search of an assignment for copied code, for its teacher.
// The teacher's other classes that were set the same work are searched with it.
func (s *Service) FindSimilar(ctx context.Context, c service.Caller, id uint64) (Similarity, error) {
	a, _, err := s.taughtAssignment(c, id)
	if err != nil {
		return Similarity{}, err
	}
	search := store.Comparison{Assignment: id, Created: time.Now(), Problems: a.ProblemIDs()}
	for _, other := range s.store.Assignments.All() {
		if (other.ID == id || a.Series != "" && other.Series == a.Series) && s.teachesAssignment(c, other.ID) {
			search.Classes = append(search.Classes, other.ID)
		}
	}
	return s.changeSimilarity(ctx, c, a, "similarity.start", func(st *store.Store) error { return st.StartComparison(search) })
}

// PauseSimilarity pauses or resumes an assignment's search, for its teacher.
func (s *Service) PauseSimilarity(ctx context.Context, c service.Caller, id uint64, paused bool) (Similarity, error) {
	a, _, err := s.taughtAssignment(c, id)
	if err != nil {
		return Similarity{}, err
	}
	action := "similarity.resume"
	if paused {
		action = "similarity.pause"
	}
	return s.changeSimilarity(ctx, c, a, action, func(st *store.Store) error {
		return service.OrMissing(st.PauseComparison(id, paused), "search of assignment", id)
	})
}

func (s *Service) changeSimilarity(ctx context.Context, c service.Caller, a *store.Assignment, action string, write func(*store.Store) error) (Similarity, error) {
	if err := s.core.Change(ctx, c, action, a.Title, "", write); err != nil {
		return Similarity{}, err
	}
	s.core.Announce(comparisonsTopic)
	return s.Similarity(c, a.ID, service.Page{})
}

func (s *Service) teachesAssignment(c service.Caller, id uint64) bool {
	_, _, err := s.taughtAssignment(c, id)
	return err == nil
}

// Similarity returns an assignment's latest search, for its teacher.
func (s *Service) Similarity(c service.Caller, id uint64, page service.Page) (Similarity, error) {
	result, pairs, err := s.similarity(c, id)
	result.Pairs = service.Mapped(service.Paged(pairs, page), s.similarPair)
	for i := range result.Pairs {
		result.Pairs[i].Rank = max(page.Offset, 0) + i + 1
	}
	return result, err
}

// similarity ranks the pairs that touch the assignment's own class, and that the caller may see.
func (s *Service) similarity(c service.Caller, id uint64) (Similarity, []store.SimilarPair, error) {
	a, _, err := s.taughtAssignment(c, id)
	if err != nil {
		return Similarity{}, nil, err
	}
	search, pairs, err := s.store.Comparison(id)
	if errors.Is(err, store.ErrNotFound) {
		return Similarity{Assignment: id, Title: a.Title}, nil, nil
	}
	pairs = slices.DeleteFunc(pairs, func(p store.SimilarPair) bool {
		first, second := p.Sides[0].Assignment, p.Sides[1].Assignment
		return first != id && second != id || !s.teachesAssignment(c, first) || !s.teachesAssignment(c, second)
	})
	slices.SortStableFunc(pairs, func(p, q store.SimilarPair) int { return cmp.Compare(q.Score, p.Score) })
	status := service.JobRunning
	if search.Done == len(search.Problems) {
		status = service.JobDone
	} else if search.Paused {
		status = service.JobPaused
	}
	return Similarity{
		Assignment: id, Title: a.Title, Status: status, Created: search.Created,
		Problems: len(search.Problems), Done: search.Done, Compared: search.Compared, Total: len(pairs),
	}, pairs, err
}

func (s *Service) similarPair(p store.SimilarPair) SimilarPair {
	entry, _ := s.store.Problem(p.Problem)
	return SimilarPair{Problem: p.Problem, Title: entry.Title, Score: p.Score, Sides: service.Mapped(p.Sides[:], func(side store.SimilarSide) SimilarSide {
		user := s.store.User(side.User)
		view := SimilarSide{Submission: side.Submission, User: user.Name, DisplayName: user.DisplayName, Time: side.Arrived}
		if a := s.store.Assignments.Get(side.Assignment); a != nil {
			view.Course = s.store.Courses.Get(a.Course).Name
		}
		return view
	})}
}

// SimilarPair returns the pair of that rank, from 1, with its code, for the assignment's teacher.
func (s *Service) SimilarPair(c service.Caller, id, rank uint64) (Similarity, error) {
	result, pairs, err := s.similarity(c, id)
	if err != nil {
		return result, err
	}
	if rank == 0 || rank > uint64(len(pairs)) {
		return result, service.Missing("pair", rank)
	}
	pair := s.similarPair(pairs[rank-1])
	pair.Rank = int(rank)
	_, starter, starterErr := s.starterOf(pair.Problem)
	first, firstErr := s.workOf(pair.Sides[0].Submission)
	second, secondErr := s.workOf(pair.Sides[1].Submission)
	works := []similarity.Work{first, second}
	for side, work := range works {
		for i, lines := range similarity.SharedLines(work, works[1-side], starter) {
			pair.Sides[side].Files = append(pair.Sides[side].Files, SimilarFile{work[i].Name, work[i].Text, lines})
		}
	}
	result.Pairs = []SimilarPair{pair}
	return result, errors.Join(starterErr, firstErr, secondErr)
}
