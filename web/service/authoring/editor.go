package authoring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/statement"
	"gavel/store"
	"gavel/web/service"
)

// revision is a problem's next version in the making.
type revision struct {
	*problem.Problem
	entry   store.Problem // with Version 0 for a new problem
	scratch store.Scratch
}

// write makes a file of the problem.
func (r revision) write(name, text string) (problem.File, error) {
	file, err := os.CreateTemp(r.scratch.Dir, "typed")
	if err != nil {
		return problem.File{}, err
	}
	_, err = file.WriteString(text)
	f := problem.File{Name: name, Path: file.Name()}
	if err := errors.Join(err, file.Close()); err != nil {
		return f, err
	}
	err = r.scratch.Stage(slices.Values([]*problem.File{&f}))
	return f, err
}

// drafting lends use a copy of a problem, which may be a new one.
func (s *Service) drafting(entry store.Problem, use func(revision) error) (err error) {
	r := revision{Problem: problem.New(entry.ID), entry: entry}
	if entry.Version > 0 {
		if r.Problem, err = s.store.Version(entry.ID, entry.Version); err != nil {
			return err
		}
		if r.Problem, err = r.Clone(); err != nil {
			return err
		}
	}
	if r.scratch, err = s.store.NewScratch(); err != nil {
		return err
	}
	defer r.scratch.Remove()
	return use(r)
}

var errChangedMeanwhile = service.Errorf(service.Conflict, "The problem was changed meanwhile, so this was not saved. Look at it in another tab, or save again to replace those changes.")

// revise stores what change makes of a problem as its next version, if that differs.
func (s *Service) revise(ctx context.Context, c service.Caller, entry store.Problem, action string, change func(revision) (detail string, err error)) (service.ProblemSummary, error) {
	err := s.drafting(entry, func(r revision) error {
		before, err := fingerprintOf(r.Problem)
		if err != nil {
			return err
		}
		detail, err := change(r)
		if err != nil {
			return err
		}
		if after, err := fingerprintOf(r.Problem); err != nil || after == before && entry.Version > 0 {
			return err
		}
		if err := s.complete(ctx, r); err != nil {
			return err
		}
		return s.core.Change(ctx, c, action, entry.ID, detail, func(st *store.Store) (err error) {
			s.filing.Lock()
			defer s.filing.Unlock()
			if now, _ := st.Problem(entry.ID); now.Version != entry.Version {
				return errChangedMeanwhile
			}
			defer s.gate.ForgetViews()
			entry, err = st.AddVersion(entry.ID, "", c.Owner(), r.Problem, time.Now())
			return err
		})
	})
	return service.SummaryOf(entry), err
}

// complete compiles the jury's programs and makes the missing answers.
func (s *Service) complete(ctx context.Context, r revision) error {
	for t := range r.Tests.All() {
		if t.Answer.IsZero() && r.Interactor == nil && !slices.ContainsFunc(r.Solutions, isModel) {
			return service.Errorf(service.Invalid, "The test %s has no answer. Upload it together with its input, or first give a model solution to make it.", t.Name)
		}
	}
	if _, err := s.store.Verify(r.Files()); err != nil {
		return err
	}
	turns := s.queue.Turns(ctx)
	defer turns.Close()
	err := s.judge.Prepare(ctx, r.Problem, r.scratch.Dir, turns)
	if err == nil {
		err = r.scratch.Stage(r.Files())
	}
	r.ShowAnswers()
	return blameSetter(ctx, err)
}

// blameSetter words an error for the problem's setter, unless it is the machine's.
func blameSetter(ctx context.Context, err error) error {
	_, refused := errors.AsType[*admit.Refusal](err)
	if err == nil || refused || ctx.Err() != nil || service.IsDiskError(err) || errors.Is(err, judge.ErrTransient) {
		return err
	}
	return service.AsInvalid(err)
}

// NewProblem describes a problem to create. Without an ID it gets the next of p1, p2 and so on.
type NewProblem struct {
	ID string `json:"id"`
	Draft
}

// CreateProblem adds a hidden problem, for a teacher.
func (s *Service) CreateProblem(ctx context.Context, c service.Caller, n NewProblem) (service.ProblemSummary, error) {
	if err := c.MustBeTeacher(); err != nil {
		return service.ProblemSummary{}, err
	}
	id := n.ID
	for number := 1; id == ""; number++ {
		if _, taken := s.store.Problem(fmt.Sprint("p", number)); !taken {
			id = fmt.Sprint("p", number)
		}
	}
	if err := checkProblemID(id); err != nil {
		return service.ProblemSummary{}, err
	}
	if _, taken := s.store.Problem(id); taken {
		return service.ProblemSummary{}, service.Errorf(service.Conflict, "The id %q is taken.", id)
	}
	n.Title = cmp.Or(n.Title, new(""))
	return s.revise(ctx, c, store.Problem{ID: id}, "problem.create", func(r revision) (string, error) { return s.apply(r, n.Draft) })
}

// EditProblem makes a new version of a problem, for its owner or an admin.
func (s *Service) EditProblem(ctx context.Context, c service.Caller, id string, d Draft) (service.ProblemSummary, error) {
	entry, err := s.core.ManagedProblem(c, id)
	if err != nil {
		return service.ProblemSummary{}, err
	}
	if d.Version != 0 && d.Version != entry.Version {
		return service.SummaryOf(entry), errChangedMeanwhile
	}
	return s.revise(ctx, c, entry, "problem.edit", func(r revision) (string, error) { return s.apply(r, d) })
}

// Draft returns what the editor can change of a problem, for its owner or an
// admin. An empty id gives that of a new problem, for a teacher.
func (s *Service) Draft(c service.Caller, id string) (d Draft, err error) {
	entry, err := s.editedProblem(c, id)
	if err != nil {
		return d, err
	}
	content := problem.New("")
	if id != "" {
		if content, err = s.store.Version(id, entry.Version); err != nil {
			return d, err
		}
	}
	d, err = draftOf(content)
	d.Version = entry.Version
	return d, err
}

func (s *Service) editedProblem(c service.Caller, id string) (store.Problem, error) {
	if id == "" {
		return store.Problem{}, c.MustBeTeacher()
	}
	return s.core.ManagedProblem(c, id)
}

// PreviewStatements renders a draft's statements with its samples, one after
// another, and stores nothing. id is empty for a new problem.
func (s *Service) PreviewStatements(c service.Caller, id string, d Draft, link statement.Linker) (shown [][]statement.Part, err error) {
	entry, err := s.editedProblem(c, id)
	if err != nil {
		return nil, err
	}
	err = s.drafting(entry, func(r revision) error {
		r.Tests.Members = nil // so that no rule about tests keeps samples from showing
		if _, err := s.apply(r, Draft{Statements: d.Statements, Samples: d.Samples}); err != nil {
			return err
		}
		for _, text := range r.Statements {
			parts, err := statement.Render(r.Problem, text, link)
			if shown = append(shown, parts); err != nil {
				return blameStatement(err)
			}
		}
		return nil
	})
	return shown, err
}

func blameStatement(err error) error {
	return service.Errorf(service.Invalid, "The statement cannot be shown: %v.", err)
}

// DeleteProblem removes a hidden problem that nothing refers to, for its owner or an admin.
func (s *Service) DeleteProblem(ctx context.Context, c service.Caller, id string) error {
	p, err := s.core.ManagedProblem(c, id)
	if err != nil {
		return err
	}
	if p.Published {
		return service.Errorf(service.Conflict, "Hide the problem before you delete it.")
	}
	defer s.gate.ForgetViews()
	err = s.core.Change(ctx, c, "problem.delete", id, p.Title, func(st *store.Store) error {
		s.filing.Lock()
		defer s.filing.Unlock()
		return st.RemoveProblem(id)
	})
	if errors.Is(err, store.ErrReferred) {
		return service.Errorf(service.Conflict, "The problem has submissions, or belongs to homework, a contest or collected folders, so it can only be hidden.")
	}
	return service.OrMissing(err, "problem", id)
}
