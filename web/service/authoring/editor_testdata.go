package authoring

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/verdict"
	"gavel/store"
	"gavel/web/service"
)

const (
	maxDroppedFiles = 10_000
	// staleSample is how many of the submissions from before a change are asked whether it has reached them.
	staleSample = 50
)

// TestList is a page of a problem's tests, in judging order.
type TestList struct {
	Problem service.ProblemSummary `json:"problem"`
	Tests   []TestEntry            `json:"tests"`
	Total   int                    `json:"total"`
	// Pictures are the names by which a statement can show them.
	Pictures []string `json:"pictures"`
	// Model is the model solution, if there is one that fits a form.
	Model *ModelSolution `json:"model,omitempty"`
	// Stale means that submissions were judged before the tests, limits or checker last changed.
	Stale bool `json:"stale"`
}

// TestEntry is a test as a list shows it. A missing answer has the size -1.
type TestEntry struct {
	Name       string  `json:"name"`
	Sample     bool    `json:"sample"`
	Points     float64 `json:"points"`
	InputSize  int64   `json:"input_size"`
	AnswerSize int64   `json:"answer_size"`
}

// ModelSolution is the solution that checks a problem, and makes the answers that it lacks.
type ModelSolution struct {
	Language string `json:"language"`
	Source   string `json:"source"`
}

func isModel(s problem.Solution) bool { return s.Main }

// Tests lists a problem's tests, for its owner or an admin.
func (s *Service) Tests(c service.Caller, id string, page service.Page) (TestList, error) {
	entry, content, err := s.core.ManagedContent(c, id)
	if err != nil {
		return TestList{}, err
	}
	tests := slices.Collect(content.Tests.All())
	list := TestList{Problem: service.SummaryOf(entry), Total: len(tests), Pictures: []string{}}
	list.Tests = service.Mapped(service.Paged(tests, page), func(t *problem.Test) TestEntry {
		if t.Answer.IsZero() {
			return TestEntry{t.Name, t.Sample, t.Points, t.Input.Size, -1}
		}
		return TestEntry{t.Name, t.Sample, t.Points, t.Input.Size, t.Answer.Size}
	})
	if len(content.Statements) > 0 {
		list.Pictures = service.Mapped(content.Statements[0].Images, func(f problem.File) string { return f.Name })
	}
	var t typist
	if i := slices.IndexFunc(content.Solutions, isModel); i >= 0 && len(content.Solutions[i].Files) == 1 {
		list.Model = ifTyped(&t, ModelSolution{content.Solutions[i].Language, t.read(content.Solutions[i].Files[0], service.SourceLimit)})
	}
	earlier, err := s.store.Submissions(store.Filter{Problem: id, Before: entry.Retested.Before}, staleSample)
	list.Stale = slices.ContainsFunc(earlier, func(sub store.Submission) bool {
		return sub.Outcome != nil && sub.Outcome.Version < entry.Retested.Version
	})
	return list, cmp.Or(t.err, err)
}

// TestFile finds the "input" or the "answer" of a test, for the problem's owner or an admin.
func (s *Service) TestFile(c service.Caller, id, name, side string) (problem.File, error) {
	_, content, err := s.core.ManagedContent(c, id)
	if err != nil {
		return problem.File{}, err
	}
	switch t := content.Test(name); {
	case t == nil:
	case side == "input":
		return problem.File{Name: t.Name + ".in", Size: t.Input.Size, Path: t.Input.Path}, nil
	case side == "answer" && !t.Answer.IsZero():
		return problem.File{Name: t.Name + ".out", Size: t.Answer.Size, Path: t.Answer.Path}, nil
	}
	return problem.File{}, service.Missing("test", name)
}

// RemoveTest makes a version of a problem without a test, for its owner or an admin.
func (s *Service) RemoveTest(ctx context.Context, c service.Caller, id, name string) (service.ProblemSummary, error) {
	entry, err := s.core.ManagedProblem(c, id)
	if err != nil {
		return service.ProblemSummary{}, err
	}
	return s.revise(ctx, c, entry, "problem.untest", func(r revision) (string, error) {
		t := r.Test(name)
		if t == nil {
			return "", service.Missing("test", name)
		}
		return name, blameSetter(ctx, r.RemoveTest(t))
	})
}

// TestReport says what became of uploaded files.
type TestReport struct {
	Problem  service.ProblemSummary `json:"problem"`
	Tests    int                    `json:"tests"`
	Pictures int                    `json:"pictures"`
	// Ignored names the files that are no tests and no pictures.
	Ignored []string `json:"ignored,omitempty"`
}

// PutTests makes a version of a problem with more tests, or with other files for
// those that it has, for its owner or an admin. files may also be zips and pictures.
func (s *Service) PutTests(ctx context.Context, c service.Caller, id string, files iter.Seq2[service.Upload, error]) (report TestReport, err error) {
	entry, err := s.core.ManagedProblem(c, id)
	if err != nil {
		return report, err
	}
	report.Problem, err = s.revise(ctx, c, entry, "problem.tests", func(r revision) (string, error) {
		folder := filepath.Join(r.scratch.Dir, "dropped")
		if err := receive(folder, files); err != nil {
			return "", err
		}
		dropped, err := r.ReadDropped(folder, r.scratch.Dir)
		if err == nil {
			err = r.PutTests(dropped.Tests)
		}
		if err != nil {
			return "", blameSetter(ctx, err)
		}
		report = TestReport{Tests: len(dropped.Tests), Pictures: len(dropped.Pictures), Ignored: dropped.Ignored}
		if err := r.addPictures(dropped.Pictures); err != nil {
			return "", err
		}
		return strings.Join(service.Mapped(dropped.Tests, func(t *problem.Test) string { return t.Name }), " "), r.scratch.Stage(r.Files())
	})
	return report, err
}

func receive(folder string, files iter.Seq2[service.Upload, error]) error {
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	names := map[string]bool{}
	for file, err := range files {
		switch name := safeFileName(file.Name); {
		case err != nil:
			return err
		case names[name]:
			return service.Errorf(service.Invalid, "Two of the files are named %q.", name)
		case len(names) == maxDroppedFiles:
			return service.Errorf(service.TooLarge, "Up to %d files go in one upload. Put more in a zip.", maxDroppedFiles)
		default:
			if names[name], err = true, service.SaveUpload(filepath.Join(folder, name), file.Body); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r revision) addPictures(pictures []problem.File) error {
	if len(pictures) > 0 && len(r.Statements) == 0 {
		if err := r.setStatements([]DraftStatement{{Markup: problem.Markdown}}); err != nil {
			return err
		}
	}
	for i := range r.Statements {
		s := &r.Statements[i]
		for _, picture := range pictures {
			s.Images = append(slices.DeleteFunc(s.Images, func(f problem.File) bool { return strings.EqualFold(f.Name, picture.Name) }), picture)
		}
	}
	return nil
}

// ModelCheck is how a model solution fared.
type ModelCheck struct {
	// Result is nil while the problem has no tests.
	Result *verdict.Result `json:"result"`
	// Kept means that it is now the problem's model solution.
	Kept bool `json:"kept"`
}

// CheckProblem judges a solution on every test, for the problem's owner or an admin.
// One that passes, or has no test to fail, becomes the model solution.
func (s *Service) CheckProblem(ctx context.Context, c service.Caller, id string, model ModelSolution) (check ModelCheck, err error) {
	entry, content, err := s.core.ManagedContent(c, id)
	if err != nil {
		return check, err
	}
	model.Source = typed(model.Source)
	source := judge.Source{Language: model.Language, Files: []judge.SourceFile{{Data: []byte(model.Source)}}}
	if err := s.core.CheckSource(*content, &source); err != nil {
		return check, err
	}
	if service.MustHaveTests(content) == nil {
		turns := s.queue.Turns(ctx)
		result, err := s.judge.Judge(ctx, judge.Job{Problem: content, Source: source, Turns: turns})
		if turns.Close(); err != nil || result.Verdict != verdict.AC {
			return ModelCheck{Result: &result}, blameSetter(ctx, err)
		}
		check.Result = &result
	}
	_, err = s.revise(ctx, c, entry, "problem.model", func(r revision) (string, error) {
		return source.Language, r.setModel(source.Language, s.core.ExtensionOf(source.Language), model.Source)
	})
	check.Kept = err == nil
	return check, err
}

func (r revision) setModel(language, extension, code string) error {
	file, err := r.write(fmt.Sprint("model", extension), code)
	r.Solutions = slices.DeleteFunc(r.Solutions, func(s problem.Solution) bool { return s.Main && s.Label == "model" })
	for i := range r.Solutions {
		r.Solutions[i].Main = false
	}
	r.Solutions = append(r.Solutions, problem.Solution{
		Program: problem.Program{Name: file.Name, Language: language, Files: []problem.File{file}},
		Label:   "model", Main: true, Expectations: []problem.Expectation{{Overall: []verdict.Verdict{verdict.AC}}},
	})
	return err
}
