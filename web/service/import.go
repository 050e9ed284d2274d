package service

import (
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
	"time"
)

var errForeignProblem = &Error{Forbidden, "That id belongs to a problem of someone else's. Choose another."}

// ImportOptions say what to do with the problems of a package or bank.
type ImportOptions struct {
	// Publish shows the problems at once. Without it a new problem is hidden,
	// and a known one stays as it is.
	Publish bool `json:"publish"`
	// Problem is the id for a single problem, replacing what has that id.
	Problem string `json:"problem"`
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

// Import reads a package or bank from body, problem by problem, for a teacher.
// name is the file's name, if it is known. It is an error if no problem could be imported.
func (s *Service) Import(ctx context.Context, c Caller, name string, body io.Reader, options ImportOptions) (ImportReport, error) {
	return s.importing(ctx, c, options, func(scratch string) (string, error) {
		file := filepath.Join(scratch, safeFileName(name))
		return file, saveUpload(file, body)
	})
}

func safeFileName(name string) string {
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	if !filepath.IsLocal(name) || name == "." || len(name) > maxFileName || strings.ContainsRune(name, 0) {
		return nameless + ".zip"
	}
	return name
}

func saveUpload(path string, body io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	// The wrapper keeps os.File from choosing its own small buffer.
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, body, make([]byte, 1<<20))
	return errors.Join(err, file.Close())
}

// ImportPath is Import for a file or folder on this machine.
func (s *Service) ImportPath(ctx context.Context, c Caller, path string, options ImportOptions) (ImportReport, error) {
	return s.importing(ctx, c, options, func(string) (string, error) { return path, nil })
}

// ExpectExamples makes readers of problems wait until done is called, so that the very
// first page lists the examples. It must be called before the first request.
func (s *Service) ExpectExamples() (done func()) {
	s.examples = make(chan struct{})
	return func() { close(s.examples) }
}

func (s *Service) awaitExamples(ctx context.Context) {
	const patience = 10 * time.Second
	if s.examples == nil {
		return
	}
	select {
	case <-s.examples:
	case <-ctx.Done():
	case <-time.After(patience):
	}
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
	if err := c.mustBeTeacher(); err != nil {
		return ImportReport{}, err
	}
	if err := checkProblemID(options.Problem); err != nil && options.Problem != "" {
		return ImportReport{}, err
	}
	if p, taken := s.store.Problem(options.Problem); taken && !c.manages(&p) {
		return ImportReport{}, errForeignProblem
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
	batch := importBatch{Service: s, caller: c, options: options, scratch: scratch, filed: map[string]bool{}}
	return batch.run(ctx, source)
}
