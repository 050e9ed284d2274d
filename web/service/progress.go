package service

import (
	"slices"
	"strings"

	"gavel/store"
)

// Progress is how far a pupil has come, among the problems that the caller may practise.
// Assignments and Submissions give the rest of the pupil's history.
type Progress struct {
	Person
	Solved []ProblemSummary `json:"solved"`
	// Unsolved have been tried.
	Unsolved []ProblemSummary `json:"unsolved"`
	// SolvedCount and UnsolvedCount cover all pages.
	SolvedCount   int `json:"solved_count"`
	UnsolvedCount int `json:"unsolved_count"`
	// Tags counts the solved problems by tag, the commonest first.
	Tags []TagCount `json:"tags"`
}

// TagCount is how many problems have a tag.
type TagCount struct {
	Tag   string `json:"tag"`
	Count int    `json:"count"`
}

// Progress returns the progress of the caller, if name is empty, or of one of its pupils. The page applies to both lists.
func (s *Service) Progress(c Caller, name string, page Page) (Progress, error) {
	user, err := s.core.PupilOrSelf(c, name)
	if err != nil {
		return Progress{}, err
	}
	tried, err := s.core.Solved(c, user.ID)
	access := s.core.Access(c)
	solved, unsolved := access.practised(func(p *store.Problem) bool { return tried[p.ID] }), access.practised(func(p *store.Problem) bool {
		done, begun := tried[p.ID]
		return begun && !done
	})
	summary := func(p *store.Problem) ProblemSummary { return access.summary(*p) }
	return Progress{
		Person: s.core.Person(user.ID), Solved: Mapped(Paged(solved, page), summary), Unsolved: Mapped(Paged(unsolved, page), summary),
		SolvedCount: len(solved), UnsolvedCount: len(unsolved), Tags: Paged(countTags(solved), Page{}),
	}, err
}

// Solved tells of each problem that a user has tried whether it is solved. It leaves
// out those of the user's contests whose results the caller may not know yet.
func (s *Core) Solved(c Caller, user uint64) (map[string]bool, error) {
	tried, err := s.store.Solved(user)
	s.contests.Conceal(c, user, tried)
	return tried, err
}

// TagList is a page of tags, the commonest first.
type TagList struct {
	Tags  []TagCount `json:"tags"`
	Total int        `json:"total"`
}

// Tags counts the tags of the problems that the caller may practise.
func (s *Service) Tags(c Caller, page Page) (TagList, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return TagList{}, err
	}
	tags := countTags(s.core.Access(c).practised(func(p *store.Problem) bool { return len(p.Tags) > 0 }))
	return TagList{Paged(tags, page), len(tags)}, nil
}

// practised lists the problems that the caller may practise and that keep accepts.
func (a *Access) practised(keep func(*store.Problem) bool) (found []*store.Problem) {
	all := a.service.store.Problems()
	for i := range all {
		if keep(&all[i]) && a.Practises(&all[i]) {
			found = append(found, &all[i])
		}
	}
	return found
}

func countTags(problems []*store.Problem) []TagCount {
	counts := map[string]int{}
	for _, p := range problems {
		for _, tag := range p.Tags {
			counts[tag]++
		}
	}
	tags := make([]TagCount, 0, len(counts))
	for tag, count := range counts {
		tags = append(tags, TagCount{tag, count})
	}
	slices.SortFunc(tags, func(a, b TagCount) int {
		if a.Count != b.Count {
			return b.Count - a.Count
		}
		return strings.Compare(a.Tag, b.Tag)
	})
	return tags
}
