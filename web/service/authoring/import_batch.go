package authoring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"
	"time"

	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/statement"
	"gavel/store"
	"gavel/web/service"
)

// importBatch is one import in progress.
type importBatch struct {
	*Service
	caller  service.Caller
	options ImportOptions
	scratch store.Scratch
	// filed holds the ids given out so far. Two problems of one bank never share one.
	filed map[string]bool
}

func (b importBatch) run(ctx context.Context, source string) (ImportReport, error) {
	report := ImportReport{Problems: []Imported{}, Skipped: []Skipped{}}
	var reasons []string
	problems := problem.Read(source, b.scratch.Dir)
	if b.options.Problem != "" {
		problems = only(problems)
	}
	for content, err := range problems {
		var imported Imported
		if err == nil {
			if imported, err = b.add(ctx, content); err == nil {
				report.Problems = append(report.Problems, imported)
				continue
			}
		}
		// A fault of the machine is no fault of the package, and would meet the next problem too.
		if ctx.Err() != nil || service.IsDiskError(err) || errors.Is(err, judge.ErrTransient) {
			return report, cmp.Or(ctx.Err(), err)
		}
		skipped := Skipped{Reason: err.Error()}
		if unread, ok := errors.AsType[*problem.ReadError](err); ok {
			skipped = Skipped{unread.Name, unread.Err.Error()}
		} else if content != nil {
			skipped.Name = content.Name
		}
		report.Skipped = append(report.Skipped, skipped)
		reasons = append(reasons, skipped.String())
	}
	if len(report.Problems) == 0 {
		return report, service.Errorf(service.Invalid, "Nothing was imported. %.4000s", strings.Join(reasons, "\n"))
	}
	return report, nil
}

// only yields the one problem of a package, or an error if it is a bank.
func only(problems iter.Seq2[*problem.Problem, error]) iter.Seq2[*problem.Problem, error] {
	return func(yield func(*problem.Problem, error) bool) {
		next, stop := iter.Pull2(problems)
		defer stop()
		content, err, _ := next()
		if _, _, more := next(); more {
			content, err = nil, errors.New("one id was given, but there are several problems")
		}
		yield(content, err)
	}
}

func (b importBatch) add(ctx context.Context, content *problem.Problem) (Imported, error) {
	if err := b.scratch.Stage(content.Files()); err != nil {
		return Imported{}, err
	}
	identity, err := b.identify(content)
	if err != nil {
		return Imported{}, err
	}
	change := service.Unchanged
	p, same := b.find(identity)
	if !same {
		if err := b.prepare(ctx, content); err != nil {
			return Imported{}, err
		}
		if p, change, err = b.file(identity); err != nil {
			return Imported{}, err
		}
	} else if err := b.mend(ctx, p, content); err != nil {
		return Imported{}, err
	}
	b.filed[p.ID] = true
	if b.options.Publish && !p.Published {
		p, err = b.store.Audited(b.caller.Did("problem.publish", p.ID, "published: true")).SetPublished(p.ID, true)
	}
	b.gate.Changed(service.ProblemsTopic, "")
	return Imported{service.SummaryOf(p), change, content.Warnings}, err
}

// mend repairs a stored problem's damaged files from the package that it was read from.
func (b importBatch) mend(ctx context.Context, p store.Problem, content *problem.Problem) error {
	if _, err := b.store.VerifiedVersion(p.ID, p.Version); !errors.Is(err, store.ErrDamaged) {
		return err
	}
	if err := b.prepare(ctx, content); err != nil {
		return err
	}
	return b.store.Mend(content.Files())
}

func (b importBatch) prepare(ctx context.Context, content *problem.Problem) error {
	generated, err := os.MkdirTemp(b.scratch.Dir, "generated")
	if err != nil {
		return err
	}
	turns := b.queue.Turns(ctx)
	defer turns.Close()
	if err := b.judge.Prepare(ctx, content, generated, turns); err != nil {
		return err
	}
	for _, s := range content.Statements {
		if _, err := statement.Render(content, s, func(problem.File) string { return "/" }); err != nil {
			content.Warnings = append(content.Warnings, fmt.Sprintf("the statement %s cannot be shown: %v", s.Text.Name, err))
		}
	}
	return b.scratch.Stage(content.Files())
}

// file stores a prepared problem. It looks for its place again, under the lock,
// since the same upload may have been sent twice.
func (b importBatch) file(identity identity) (store.Problem, service.Change, error) {
	b.filing.Lock()
	defer b.filing.Unlock()
	p, same := b.find(identity)
	if p.Version > 0 && !b.caller.Manages(&p) {
		return p, "", errForeignProblem
	}
	if same {
		return p, service.Unchanged, nil
	}
	st := b.store.Audited(b.caller.Did("problem.import", p.ID, fmt.Sprint("version ", p.Version+1)))
	p, err := st.AddVersion(p.ID, identity.fingerprint, b.caller.Owner(), identity.content, time.Now())
	if p.Version > 1 {
		return p, service.Updated, err
	}
	return p, service.Created, err
}
