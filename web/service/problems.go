package service

import (
	"context"
	"fmt"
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
	// Managed means that the caller may change it.
	Managed bool `json:"managed,omitempty"`
	// Tried and Solved are the caller's own progress, in lists. Overload skips them.
	Tried  bool `json:"tried,omitempty"`
	Solved bool `json:"solved,omitempty"`
}

// SummaryOf leaves out what depends on the caller.
func SummaryOf(p store.Problem) ProblemSummary {
	return ProblemSummary{
		ID: p.ID, Title: p.Title, Tags: p.Tags, Version: p.Version, Published: p.Published,
		TimeLimitMS: p.Limits.Time.Milliseconds(), MemoryLimitKB: p.Limits.Memory >> 10,
	}
}

// Problem is one problem's current version.
type Problem struct {
	ProblemSummary
	// Content is shared and must not be changed. For all but its staff it holds only
	// what a statement shows: no test, solution or jury program.
	Content *problem.Problem `json:"-"`
	// Languages are those that a submission may use.
	Languages []*language.Language `json:"-"`

	// ConfinedTo lists the events that keep the caller from its earlier code.
	ConfinedTo []string `json:"-"`

	includes map[string]problem.Include
	// Number, unlike the id, is never given to another problem after a deletion.
	Number uint64 `json:"-"`
}

// maxProblemPage holds most banks whole, so that a simple script needs no paging.
const maxProblemPage = 10_000

// ProblemQuery selects problems. Zero fields select all, up to maxProblemPage.
type ProblemQuery struct {
	Tag string `json:"tag"`
	// Search holds words, each of which is part of the id, the title or a tag, in any letter case.
	Search string `json:"search"`
	// Managed selects those that the caller may change.
	Managed bool `json:"managed"`
	Offset  int  `json:"offset"`
	Limit   int  `json:"limit"`
}

func (q ProblemQuery) matcher() func(*store.Problem) bool {
	words := strings.Fields(strings.ToLower(fmt.Sprintf("%.200s", q.Search)))
	return func(p *store.Problem) bool {
		if q.Tag != "" && !slices.Contains(p.Tags, q.Tag) {
			return false
		}
		if len(words) == 0 {
			return true
		}
		text := strings.ToLower(p.ID + " " + p.Title + " " + strings.Join(p.Tags, " "))
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
}

// ProblemList is a page of problems, in the order of their first import.
type ProblemList struct {
	Problems []ProblemSummary `json:"problems"`
	Total    int              `json:"total"` // on all pages
	// AsOf is set when the list comes from the cache.
	AsOf time.Time `json:"as_of,omitzero"`
}

// Problems lists the problems that the caller may read.
func (s *Service) Problems(ctx context.Context, c Caller, q ProblemQuery) (ProblemList, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return ProblemList{}, err
	}
	s.awaitExamples(ctx)
	access := s.core.Access(c)
	list, asOf, err := view(ctx, s, c, ProblemsTopic, access.audience(), q, func() (ProblemList, error) {
		return access.listProblems(q), nil
	})
	list.AsOf = asOf
	if err != nil || s.gate.Degraded() {
		return list, err
	}
	solved, err := s.core.Solved(c, c.User.ID)
	for i := range list.Problems {
		// A contest that lends a problem may be keeping its verdicts secret.
		if p, _ := s.store.Problem(list.Problems[i].ID); access.Practises(&p) {
			list.Problems[i].Solved, list.Problems[i].Tried = solved[p.ID]
		}
	}
	return list, err
}

func (a *Access) listProblems(q ProblemQuery) ProblemList {
	list, all, matches := ProblemList{Problems: []ProblemSummary{}}, a.service.store.Problems(), q.matcher()
	limit := maxProblemPage
	if q.Limit > 0 {
		limit = min(q.Limit, limit)
	}
	for i := range all {
		p := &all[i]
		if !a.Reads(p) || q.Managed && !a.caller.Manages(p) || !matches(p) {
			continue
		}
		if list.Total++; list.Total > q.Offset && len(list.Problems) < limit {
			list.Problems = append(list.Problems, a.summary(*p))
		}
	}
	return list
}

func (a *Access) summary(p store.Problem) ProblemSummary {
	summary := SummaryOf(p)
	summary.Managed = a.caller.Manages(&p)
	return summary
}

// Problem returns a problem that the caller may read.
func (s *Service) Problem(ctx context.Context, c Caller, id string) (Problem, error) {
	if err := c.MustBeSignedIn(); err != nil {
		return Problem{}, err
	}
	access := s.core.Access(c)
	p, content, err := access.openProblem(ctx, id)
	if err != nil {
		return Problem{}, err
	}
	var languages []*language.Language
	for _, l := range s.judge.Languages() {
		if !content.OutputOnly && (len(content.Languages) == 0 || slices.Contains(content.Languages, l.Family)) {
			languages = append(languages, l)
		}
	}
	found := Problem{access.summary(p), content, languages, access.ConfinedTo, content.Includes, p.Number}
	_, _ = s.store.Verify(publicPart(content).Files()) // to heal what the page shows; a loss raises an alert
	if !access.SeesTests(&p) {
		found.Content = publicPart(content)
	}
	return found, nil
}

func publicPart(p *problem.Problem) *problem.Problem {
	public := &problem.Problem{
		Name: p.Name, Title: p.Title, Source: p.Source, Tags: p.Tags,
		Statements: p.Statements, Samples: p.Samples, Attachments: p.Attachments, Starters: p.Starters,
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
func (a *Access) openProblem(ctx context.Context, id string) (store.Problem, *problem.Problem, error) {
	s := a.service
	p, ok := s.store.Problem(id)
	if !ok {
		s.awaitExamples(ctx)
		p, ok = s.store.Problem(id)
	}
	if !ok || !a.Reads(&p) {
		return p, nil, Missing("problem", id)
	}
	if err := s.gate.ForProblem(ctx, p.ID); err != nil {
		return p, nil, err
	}
	content, err := s.store.Version(p.ID, p.Version)
	return p, content, err
}

// Publish shows or hides a problem, for its owner.
func (s *Service) Publish(ctx context.Context, c Caller, id string, published bool) (ProblemSummary, error) {
	p, content, err := s.core.ManagedContent(c, id)
	if err == nil && published {
		err = MustHaveTests(content)
	}
	if err != nil {
		return ProblemSummary{}, err
	}
	err = s.core.Change(ctx, c, "problem.publish", id, fmt.Sprint("published: ", published), func(st *store.Store) (err error) {
		p, err = st.SetPublished(id, published)
		return OrMissing(err, "problem", id)
	})
	s.gate.ForgetViews()
	return SummaryOf(p), err
}

// Languages lists the installed languages.
func (s *Service) Languages() []*language.Language { return s.judge.Languages() }

// MustHaveTests refuses a problem fresh from the editor, which any program would pass.
func MustHaveTests(content *problem.Problem) error {
	if len(content.Tests.Members) == 0 {
		return Errorf(Conflict, "The problem has no tests yet.")
	}
	return nil
}

// ManagedContent is ManagedProblem with the current version.
func (s *Core) ManagedContent(c Caller, id string) (store.Problem, *problem.Problem, error) {
	entry, err := s.ManagedProblem(c, id)
	if err != nil {
		return entry, nil, err
	}
	content, err := s.store.Version(id, entry.Version)
	return entry, content, err
}

// ExtensionOf takes a language's id or family, and is empty for one that is not installed.
func (s *Core) ExtensionOf(language string) string {
	for _, l := range s.judge.Languages() {
		if (l.ID == language || l.Family == language) && len(l.Extensions) > 0 {
			return l.Extensions[0]
		}
	}
	return ""
}
