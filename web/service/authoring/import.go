package authoring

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

	"gavel/web/service"
)

var errForeignProblem = service.Errorf(service.Forbidden, "That id belongs to a problem of someone else's. Choose another.")

// ImportOptions say what to do with the problems of a package or bank.
type ImportOptions struct {
	// Publish shows the problems at once. Without it a new problem is hidden,
	// and a known one stays as it is.
	Publish bool `json:"publish"`
	// Problem is the id for a single problem, replacing what has that id.
	Problem string `json:"problem"`
}

// ImportReport accounts for every problem of a package or bank.
type ImportReport struct {
	Problems []Imported `json:"problems"`
	Skipped  []Skipped  `json:"skipped"`
}

// Imported is a problem that is now stored.
type Imported struct {
	service.ProblemSummary
	Change   service.Change `json:"change"`
	Warnings []string       `json:"warnings,omitempty"`
}

// Skipped is a problem that left nothing behind, and why.
type Skipped struct {
	Name   string `json:"name,omitempty"`
	Reason string `json:"reason"`
}

func (s Skipped) String() string { return strings.TrimPrefix(s.Name+": "+s.Reason, ": ") }

// Import reads a package or bank from body, problem by problem, for a teacher.
// name is the file's name, if it is known. It is an error if no problem could be imported.
func (s *Service) Import(ctx context.Context, c service.Caller, name string, body io.Reader, options ImportOptions) (ImportReport, error) {
	return s.importing(ctx, c, options, func(scratch string) (string, error) {
		file := filepath.Join(scratch, safeFileName(name))
		return file, service.SaveUpload(file, body)
	})
}

func safeFileName(name string) string {
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	if !filepath.IsLocal(name) || name == "." || len(name) > service.MaxFileName || strings.ContainsRune(name, 0) {
		return service.Nameless + ".zip"
	}
	return name
}

// ImportPath is Import for a file or folder on this machine.
func (s *Service) ImportPath(ctx context.Context, c service.Caller, path string, options ImportOptions) (ImportReport, error) {
	return s.importing(ctx, c, options, func(string) (string, error) { return path, nil })
}

// ImportExamples publishes the named packages of examples, on the first start only.
func (s *Service) ImportExamples(ctx context.Context, examples fs.FS, names []string) error {
	return s.store.Once("examples", func() error {
		for _, name := range names {
			_, err := s.importing(ctx, service.Local(), ImportOptions{Publish: true}, func(scratch string) (string, error) {
				return filepath.Join(scratch, name), os.CopyFS(scratch, examples)
			})
			if refusal, ok := errors.AsType[*service.Error](err); ok {
				slog.Warn("this machine cannot offer an example problem", "name", name, "error", refusal)
			} else if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil
	})
}

// importing imports the package whose path fetch returns, given an empty folder.
func (s *Service) importing(ctx context.Context, c service.Caller, options ImportOptions, fetch func(dir string) (string, error)) (ImportReport, error) {
	if err := c.MustBeTeacher(); err != nil {
		return ImportReport{}, err
	}
	if err := checkProblemID(options.Problem); err != nil && options.Problem != "" {
		return ImportReport{}, err
	}
	if p, taken := s.store.Problem(options.Problem); taken && !c.Manages(&p) {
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
