package school

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"slices"
	"time"

	"gavel/admit"
	"gavel/judge/language/syntax"
	"gavel/judge/problem"
	"gavel/judge/problem/tree"
	"gavel/judge/similarity"
	"gavel/store"
	"gavel/web/service"
)

const (
	comparisonsTopic = "comparisons"
	// comparisonRetry is how soon a search that failed is tried again.
	comparisonRetry = 30 * time.Second
)

// runComparisons gives each unfinished search one problem in turn, from its stored progress.
func (s *Service) runComparisons(ctx context.Context) {
	for ctx.Err() == nil {
		changed, advanced := s.core.Topic(comparisonsTopic).Changed, false
		searches, err := s.store.Comparisons()
		for _, search := range searches {
			if !search.Paused && search.Done < len(search.Problems) {
				failure := s.core.InBatch(ctx, "similarity", admit.Jobs, func() error { return s.compareNext(ctx, search) })
				err, advanced = errors.Join(err, failure), advanced || failure == nil
			}
		}
		var retry <-chan time.Time
		if err != nil && ctx.Err() == nil {
			slog.Warn("a search for copied code cannot advance", "error", err)
			retry = time.After(comparisonRetry)
		}
		if !advanced {
			service.Idle(ctx, changed, retry)
		}
	}
}

func (s *Service) compareNext(ctx context.Context, search store.Comparison) error {
	id := search.Problems[search.Done]
	content, starter, err := s.starterOf(id)
	if err != nil {
		return err
	}
	var sides []store.SimilarSide
	if !content.OutputOnly {
		if sides, err = s.gradedTries(search.Classes, id); err != nil {
			return err
		}
	}
	works := make([]similarity.Work, len(sides))
	for i, side := range sides {
		if works[i], err = s.workOf(side.Submission); err != nil {
			return err
		}
	}
	pairs, err := similarity.Rank(ctx, works, starter)
	if err != nil {
		return err
	}
	return s.store.AdvanceComparison(search, len(works), service.Mapped(pairs, func(p similarity.Pair) store.SimilarPair {
		return store.SimilarPair{Problem: id, Score: p.Score, Sides: [2]store.SimilarSide{sides[p.A], sides[p.B]}}
	}))
}

// gradedTries picks, oldest first, each pupil's submission that first reached its
// best score, or else its last. Handing in something else afterwards hides nothing.
func (s *Service) gradedTries(classes []uint64, problemID string) ([]store.SimilarSide, error) {
	sides, best := map[uint64]store.SimilarSide{}, map[uint64]float64{}
	for _, id := range classes {
		a := s.store.Assignments.Get(id)
		if a == nil {
			continue
		}
		err := s.store.EachTry(a.Event(), s.store.Courses.Get(a.Course).Members, func(t store.Try) {
			if t.Problem == problemID && (t.Score > best[t.User] || best[t.User] <= 0) {
				sides[t.User], best[t.User] = store.SimilarSide{Submission: t.Submission, User: t.User, Assignment: id, Arrived: t.Arrived}, t.Score
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(sides), func(a, b store.SimilarSide) int { return cmp.Compare(a.Submission, b.Submission) }), nil
}

func (s *Service) workOf(submission uint64) (similarity.Work, error) {
	sub, _, submissionErr := s.store.Submission(submission)
	source, err := s.store.Source(submission)
	return service.Mapped(source.Files, func(f store.SourceFile) similarity.File {
		text, _ := tree.Text(f.Data)
		if syntax.Of(f.Name) == syntax.Plain {
			f.Name = cmp.Or(f.Name, "main") + s.core.ExtensionOf(sub.Language)
		}
		return similarity.File{Name: f.Name, Text: text}
	}), errors.Join(submissionErr, err)
}

// starterOf returns a problem and the code that it hands out, as starter code or as attachments.
func (s *Service) starterOf(id string) (*problem.Problem, similarity.Work, error) {
	p, _ := s.store.Problem(id)
	content, err := s.store.Version(id, p.Version)
	if err != nil {
		return nil, nil, err
	}
	var starter similarity.Work
	for family, text := range content.Starters {
		starter = append(starter, similarity.File{Name: "starter" + s.core.ExtensionOf(family), Text: text})
	}
	for _, f := range content.Attachments {
		if syntax.Of(f.Name) != syntax.Plain && f.Size <= service.SourceLimit {
			data, err := os.ReadFile(f.Path)
			if err != nil {
				return nil, nil, err
			}
			text, _ := tree.Text(data)
			starter = append(starter, similarity.File{Name: f.Name, Text: text})
		}
	}
	return content, starter, nil
}
