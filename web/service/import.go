package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"gavel/judge"
	"gavel/judge/problem"
	"gavel/store"
)

// ImportOptions say what to do with the problems of a package or bank.
type ImportOptions struct {
	// Publish shows the problems at once. Without it a new problem is hidden,
	// and a known one stays as it is.
	Publish bool
	// Problem is the id for a single problem, replacing what has that id.
	Problem string
}

// Change is what an import did to a problem.
type Change string

// The changes. Updated means a new version.
const (
	Created   Change = "created"
	Updated   Change = "updated"
	Unchanged Change = "unchanged"
)

// ImportReport accounts for every problem of a package or bank.
type ImportReport struct {
	Problems []Imported `json:"problems"`
	Skipped  []Skipped  `json:"skipped"`
}

// Imported is a problem that is now stored.
type Imported struct {
	ProblemSummary
	Change   Change   `json:"change"`
	Warnings []string `json:"warnings,omitempty"`
}

// Skipped is a problem that left nothing behind, and why.
type Skipped struct {
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason"`
}

func (s Skipped) String() string { return strings.TrimPrefix(s.Name+": "+s.Reason, ": ") }

// Import reads a package or bank from body, problem by problem, for an admin.
// name is the file's name, if it is known. It is an error if no problem could be imported.
func (s *Service) Import(ctx context.Context, c Caller, name string, body io.Reader, options ImportOptions) (ImportReport, error) {
	return s.importing(ctx, c, options, func(scratch string) (string, error) {
		name = path.Base(strings.ReplaceAll(name, `\`, "/"))
		if !filepath.IsLocal(name) || name == "." || len(name) > maxFileName || strings.ContainsRune(name, 0) {
			name = nameless + ".zip"
		}
		file, err := os.Create(filepath.Join(scratch, name))
		if err != nil {
			return "", err
		}
		// The wrapper keeps os.File from choosing its own small buffer.
		_, err = io.CopyBuffer(struct{ io.Writer }{file}, body, make([]byte, 1<<20))
		return file.Name(), errors.Join(err, file.Close())
	})
}

// ImportPath is Import for a file or folder on this machine.
func (s *Service) ImportPath(ctx context.Context, c Caller, path string, options ImportOptions) (ImportReport, error) {
	return s.importing(ctx, c, options, func(string) (string, error) { return path, nil })
}

// ImportExamples publishes the named packages of examples, on the first start only.
func (s *Service) ImportExamples(ctx context.Context, examples fs.FS, names []string) error {
	return s.store.Once("examples", func() error {
		for _, name := range names {
			_, err := s.importing(ctx, Local(), ImportOptions{Publish: true}, func(scratch string) (string, error) {
				return filepath.Join(scratch, name), os.CopyFS(scratch, examples)
			})
			if refusal, ok := errors.AsType[*Error](err); ok {
				slog.Warn("this machine cannot offer an example problem", "name", name, "error", refusal)
			} else if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	})
}

// importing imports the package whose path fetch returns, given an empty folder.
func (s *Service) importing(ctx context.Context, c Caller, options ImportOptions, fetch func(dir string) (string, error)) (ImportReport, error) {
	if err := c.mustBeAdmin(); err != nil {
		return ImportReport{}, err
	}
	if options.Problem != "" && options.Problem != slug(options.Problem) {
		return ImportReport{}, Errorf(Invalid, "A problem's id has up to %d letters, digits and the marks _ . -, as in %q.", maxIDLength, slug(options.Problem))
	}
	scratch, err := s.store.NewScratch()
	if err != nil {
		return ImportReport{}, err
	}
	defer scratch.Remove()
	fetched, err := os.MkdirTemp(scratch.Dir, "package")
	if err != nil {
		return ImportReport{}, err
	}
	source, err := fetch(fetched)
	if err != nil {
		return ImportReport{}, err
	}
	defer s.gate.ForgetViews()
	batch := importBatch{Service: s, options: options, scratch: scratch, filed: map[string]bool{}}
	return batch.run(ctx, source)
}

// importBatch is one import in progress.
type importBatch struct {
	*Service
	options ImportOptions
	scratch store.Scratch
	// filed holds the ids given out so far. Two problems of one bank never share one.
	filed map[string]bool
}

func (b importBatch) run(ctx context.Context, source string) (ImportReport, error) {
	report := ImportReport{Problems: []Imported{}, Skipped: []Skipped{}}
	var reasons []string
	for content, err := range problem.Read(source, b.scratch.Dir) {
		var imported Imported
		if err == nil {
			if imported, err = b.add(ctx, content); err == nil {
				report.Problems = append(report.Problems, imported)
				continue
			}
		}
		// A fault of the machine is no fault of the package, and would meet the next problem too.
		if ctx.Err() != nil || IsDiskError(err) || errors.Is(err, judge.ErrTransient) {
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
		return report, Errorf(Invalid, "Nothing was imported. %.4000s", strings.Join(reasons, "\n"))
	}
	return report, nil
}

// IsDiskError reports whether err comes from a disk that takes no more.
func IsDiskError(err error) bool {
	return errors.Is(err, store.ErrWrite) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

func (b importBatch) add(ctx context.Context, content *problem.Problem) (Imported, error) {
	if b.options.Problem != "" && len(b.filed) > 0 {
		return Imported{}, fmt.Errorf("the id %q went to an earlier problem of this bank", b.options.Problem)
	}
	if err := b.scratch.Stage(content.Files()); err != nil {
		return Imported{}, err
	}
	identity, err := b.identify(content)
	if err != nil {
		return Imported{}, err
	}
	change := Unchanged
	p, same := b.find(identity)
	if !same {
		if err := b.prepare(ctx, content); err != nil {
			return Imported{}, err
		}
		if p, change, err = b.file(identity); err != nil {
			return Imported{}, err
		}
	}
	b.filed[p.ID] = true
	if b.options.Publish && !p.Published {
		p, err = b.store.SetPublished(p.ID, true)
	}
	b.gate.Changed(problemsTopic, "")
	return Imported{problemSummary(p), change, content.Warnings}, err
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
	return b.scratch.Stage(content.Files())
}

// file stores a prepared problem. It looks for its place again, under the lock,
// since the same upload may have been sent twice.
func (b importBatch) file(identity identity) (store.Problem, Change, error) {
	b.filing.Lock()
	defer b.filing.Unlock()
	p, same := b.find(identity)
	if same {
		return p, Unchanged, nil
	}
	p, err := b.store.AddVersion(p.ID, identity.fingerprint, identity.content, time.Now())
	if p.Version > 1 {
		return p, Updated, err
	}
	return p, Created, err
}
