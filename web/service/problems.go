package service

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/store"
)

// ProblemSummary is a problem as a list shows it.
type ProblemSummary struct {
	ID            string   `json:"id"`
	Title         string   `json:"title"`
	Tags          []string `json:"tags,omitempty"`
	Version       uint64   `json:"version"`
	Published     bool     `json:"published"`
	TimeLimitMS   int64    `json:"time_limit_ms"`
	MemoryLimitKB int64    `json:"memory_limit_kb"`
	// Tried and Solved are the caller's own progress, in lists. Overload skips them.
	Tried  bool `json:"tried,omitempty"`
	Solved bool `json:"solved,omitempty"`
}

func problemSummary(p store.Problem) ProblemSummary {
	return ProblemSummary{
		ID: p.ID, Title: p.Title, Tags: p.Tags, Version: p.Version, Published: p.Published,
		TimeLimitMS: p.Limits.Time.Milliseconds(), MemoryLimitKB: p.Limits.Memory >> 10,
	}
}

// Problem is one problem's current version.
type Problem struct {
	ProblemSummary
	// Content is shared and must not be changed. For all but admins it holds only
	// what a statement shows: no test, solution or jury program.
	Content *problem.Problem `json:"-"`
	// Languages are those that a submission may use.
	Languages []*language.Language `json:"-"`
}

// ProblemQuery selects problems. Zero fields select all.
type ProblemQuery struct {
	Tag string
	// Search is part of an id or a title, in any letter case.
	Search        string
	Offset, Limit int
}

func (q ProblemQuery) matches(p store.Problem) bool {
	return (q.Tag == "" || slices.Contains(p.Tags, q.Tag)) &&
		(q.Search == "" || strings.Contains(strings.ToLower(p.ID+" "+p.Title), strings.ToLower(q.Search)))
}

// ProblemList is a page of problems, in the order of their first import.
type ProblemList struct {
	Problems []ProblemSummary `json:"problems"`
	Total    int              `json:"total"` // on all pages
	// AsOf is set when the list comes from the cache.
	AsOf time.Time `json:"as_of,omitzero"`
}

func (c Caller) sees(p store.Problem) bool { return p.Published || c.IsAdmin() }

// Problems lists the published problems, and for an admin the hidden ones too.
func (s *Service) Problems(ctx context.Context, c Caller, q ProblemQuery) (ProblemList, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return ProblemList{}, err
	}
	list, asOf, err := view(ctx, s, c, problemsTopic, string(c.User.Role), q, func() (ProblemList, error) {
		all := slices.DeleteFunc(s.store.Problems(), func(p store.Problem) bool { return !c.sees(p) || !q.matches(p) })
		slices.SortFunc(all, func(a, b store.Problem) int { return cmp.Compare(a.Number, b.Number) })
		page := all[min(max(q.Offset, 0), len(all)):]
		if q.Limit > 0 {
			page = page[:min(q.Limit, len(page))]
		}
		list := ProblemList{Problems: make([]ProblemSummary, len(page)), Total: len(all)}
		for i, p := range page {
			list.Problems[i] = problemSummary(p)
		}
		return list, nil
	})
	list.AsOf = asOf
	if err != nil || s.gate.Degraded() {
		return list, err
	}
	solved, err := s.store.Solved(c.User.ID)
	for i := range list.Problems {
		p := &list.Problems[i]
		p.Solved, p.Tried = solved[p.ID]
	}
	return list, err
}

// Problem returns a published problem, or for an admin any.
func (s *Service) Problem(ctx context.Context, c Caller, id string) (Problem, error) {
	p, content, err := s.openProblem(ctx, c, id)
	if err != nil {
		return Problem{}, err
	}
	var languages []*language.Language
	for _, l := range s.judge.Languages() {
		if !content.OutputOnly && (len(content.Languages) == 0 || slices.Contains(content.Languages, l.Family)) {
			languages = append(languages, l)
		}
	}
	if !c.IsAdmin() {
		content = publicPart(content)
	}
	return Problem{problemSummary(p), content, languages}, nil
}

func publicPart(p *problem.Problem) *problem.Problem {
	public := &problem.Problem{
		Name: p.Name, Title: p.Title, Source: p.Source, Tags: p.Tags,
		Statements: p.Statements, Samples: p.Samples, Attachments: p.Attachments,
		Limits: p.Limits, Languages: p.Languages, TimeFactors: p.TimeFactors, MemoryFactors: p.MemoryFactors,
		InputFile: p.InputFile, OutputFile: p.OutputFile, OutputOnly: p.OutputOnly, Passes: p.Passes,
		MaxScore: p.MaxScore, Scoring: p.Scoring,
	}
	if p.Interactor != nil {
		public.Interactor = &problem.Checker{}
	}
	return public
}

// openProblem loads the current version of a problem that the caller may see,
// and charges the quota rules that are keyed on it.
func (s *Service) openProblem(ctx context.Context, c Caller, id string) (store.Problem, *problem.Problem, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return store.Problem{}, nil, err
	}
	p, ok := s.store.Problem(id)
	if !ok || !c.sees(p) {
		return p, nil, missing("problem", id)
	}
	if err := s.gate.ForProblem(ctx, p.ID); err != nil {
		return p, nil, err
	}
	content, err := s.store.Version(p.ID, p.Version)
	return p, content, err
}

// Publish shows or hides a problem, for an admin.
func (s *Service) Publish(ctx context.Context, c Caller, id string, published bool) (ProblemSummary, error) {
	if err := c.mustBeAdmin(); err != nil {
		return ProblemSummary{}, err
	}
	var p store.Problem
	err := s.writing(ctx, func() (err error) {
		p, err = s.store.SetPublished(id, published)
		return orMissing(err, "problem", id)
	})
	s.gate.ForgetViews()
	return problemSummary(p), err
}

// Languages lists the installed languages.
func (s *Service) Languages() []*language.Language { return s.judge.Languages() }
