package drill

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"gavel/judge/problem"
	"gavel/judge/verdict"
	"gavel/web/client"
)

// solution is one of a package's own, and what judging it cost.
type solution struct {
	name  string
	draft client.Draft
	cost  cost
}

// afresh ends the source with blanks of its own, so that it is compiled like a team's. Every language allows those.
func (s solution) afresh() client.Draft {
	blanks := strings.NewReplacer("0", "\n", "1", " \n").Replace(fmt.Sprintf("0%b", rand.Uint32()))
	draft := s.draft
	draft.Files = slices.Clone(draft.Files)
	draft.Files[0].Content = slices.Concat(draft.Files[0].Content, []byte(blanks))
	return draft
}

// costSolutions imports the packages, and judges a sample of their solutions one at a time.
func (s *stage) costSolutions(ctx context.Context, folder string, sample int, r *Rehearsal) (costed []solution, err error) {
	fmt.Fprintln(s.progress, "Importing the problems")
	byProblem, err := s.importSolutions(ctx, folder, r)
	if err != nil {
		return nil, err
	}
	var ids []string
	for id := range byProblem {
		ids = append(ids, id)
	}
	if slices.Sort(ids); len(ids) > mostProblems {
		return nil, fmt.Errorf("%s has %d problems, and a contest may have %d", folder, len(ids), mostProblems)
	}
	// As in the contest itself, judging ends at the first failed test.
	contest, err := openContest(ctx, s.server, "costing", ids)
	if err != nil {
		return nil, err
	}
	problems := map[string]bool{}
	for _, sol := range interleave(ids, byProblem) {
		if len(costed) == max(sample, len(ids)) {
			break
		}
		draft := sol.afresh()
		draft.Problem = contest.problems[slices.Index(ids, draft.Problem)]
		result, slotTime, err := judgeAlone(ctx, s.server, contest.path, draft)
		if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Status < http.StatusInternalServerError {
			r.Notes = append(r.Notes, fmt.Sprintf("%s: %s", sol.name, refusal))
			continue
		} else if err != nil {
			return nil, err
		}
		if result.Verdict == verdict.CE || result.Verdict == verdict.JE {
			r.Notes = append(r.Notes, fmt.Sprintf("%s: it gets %s here", sol.name, result.Verdict))
			continue
		}
		fmt.Fprintf(s.progress, "  %-3s %5.1f s  %s\n", result.Verdict, slotTime.Seconds(), sol.name)
		sol.cost, problems[sol.draft.Problem] = costOf(result, slotTime), true
		costed = append(costed, sol)
	}
	if r.Problems, r.Solutions = len(problems), len(costed); len(costed) == 0 {
		return nil, errors.New(strings.Join(append([]string{folder + " has no package with a solution that this machine can judge"}, r.Notes...), "\n"))
	}
	return costed, nil
}

// importSolutions returns the solutions by their problem's id.
func (s *stage) importSolutions(ctx context.Context, folder string, r *Rehearsal) (map[string][]solution, error) {
	report, err := s.server.Import(ctx, folder)
	if err != nil {
		return nil, err
	}
	for _, skipped := range report.Skipped {
		r.Notes = append(r.Notes, skipped.String())
	}
	if len(report.Problems) == 0 {
		return nil, fmt.Errorf("no problem could be imported: %s", strings.Join(r.Notes, "\n"))
	}
	if err := os.MkdirAll(s.server.Files(), 0o700); err != nil {
		return nil, err
	}
	byProblem, imported := map[string][]solution{}, report.Problems
	// The import has told of the packages that cannot be read, and kept the order of the others.
	for p, err := range problem.Read(folder, s.server.Files()) {
		if err != nil || len(imported) == 0 || imported[0].Title != p.Title {
			continue
		}
		id := imported[0].ID
		if imported = imported[1:]; len(p.Solutions) == 0 {
			r.Notes = append(r.Notes, id+": it has no solutions")
		}
		for _, own := range p.Solutions {
			sol := solution{name: id + "/" + own.Name, draft: client.Draft{Problem: id, Entry: own.Entry}}
			for _, f := range own.Files {
				content, err := os.ReadFile(f.Path)
				if err != nil {
					return nil, err
				}
				sol.draft.Files = append(sol.draft.Files, client.File{Name: f.Name, Content: content})
			}
			if len(sol.draft.Files) > 0 {
				byProblem[id] = append(byProblem[id], sol)
			}
		}
	}
	if len(byProblem) == 0 {
		return nil, fmt.Errorf("the packages in %s have no solutions to rehearse with", folder)
	}
	return byProblem, nil
}

// interleave takes a random solution of each problem in turn, so that any first few are a fair sample.
func interleave(ids []string, byProblem map[string][]solution) (all []solution) {
	decks, longest := map[string]*deck[solution]{}, 0
	for id, solutions := range byProblem {
		decks[id], longest = deckOf(solutions), max(longest, len(solutions))
	}
	for round := range longest {
		for _, id := range ids {
			if round < len(byProblem[id]) {
				all = append(all, decks[id].deal())
			}
		}
	}
	return all
}

func costOf(result verdict.Result, slotTime time.Duration) cost {
	c := cost{total: slotTime.Seconds(), tests: max(1, len(result.Tests))}
	var slowest float64
	for _, t := range result.Tests {
		c.parallel, slowest = c.parallel+float64(t.TimeMS)/1000, max(slowest, float64(t.TimeMS)/1000)
	}
	// No number of cores shortens a compilation, or the slowest test.
	c.parallel = min(c.parallel-slowest, c.total)
	return c
}
