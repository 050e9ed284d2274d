package problem

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"gavel/judge/problem/tree"
)

const (
	kib = 1 << 10
	mib = 1 << 20

	maxTextSize = 16 * mib // a statement, a source, problem.xml
	maxTests    = 50_000
	maxWarnings = 20
	maxTime     = time.Hour
	maxMemory   = 1 << 40
	fullScore   = 100
)

// reading is one problem on its way from a package into the model. It keeps the
// first fault, so a reader states its format without an error check on each line.
type reading struct {
	*Problem
	root *tree.Entry
	err  error
	// defaultOutput is the format's output limit for a package that states none.
	defaultOutput int64

	scratch string
	folder  string // this problem's own, under scratch, once it needs one
	files   int
	pending map[string]*transfer // by the File.Path that stands for it
	known   map[transferKey]*transfer
}

func newReading(format, name, scratch string) *reading {
	return &reading{
		Problem: &Problem{Name: name, Format: format},
		scratch: scratch, defaultOutput: 64 * mib,
		pending: map[string]*transfer{}, known: map[transferKey]*transfer{},
	}
}

func (r *reading) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// check reports whether err is nil, and otherwise fails in the name of a file.
func (r *reading) check(name string, err error) bool {
	if err != nil {
		r.fail("%s: %w", name, err)
	}
	return err == nil
}

func (r *reading) warn(format string, args ...any) {
	switch text := fmt.Sprintf(format, args...); {
	case len(r.Warnings) == maxWarnings:
		r.Warnings = append(r.Warnings, "further warnings are left out")
	case len(r.Warnings) < maxWarnings && !slices.Contains(r.Warnings, text):
		r.Warnings = append(r.Warnings, text)
	}
}

// usable reports whether a file that judging can do without is there and readable.
func (r *reading) usable(e *tree.Entry) bool {
	if e != nil && e.Err != nil {
		r.warn("%s is left out: %v", e.Path, e.Err)
	}
	return e.IsFile() && e.Err == nil
}

// bytes returns a small file's content; an absent file is empty.
func (r *reading) bytes(e *tree.Entry) []byte {
	if e == nil {
		return nil
	}
	data, err := readSmall(e)
	r.check(e.Path, err)
	return data
}

func readSmall(e *tree.Entry) ([]byte, error) {
	if e.Size() > maxTextSize {
		return nil, fmt.Errorf("the file is larger than %d MiB", maxTextSize/mib)
	}
	f, err := e.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(f)
}

// text returns a small file's content as UTF-8.
func (r *reading) text(e *tree.Entry) string {
	text, guess := tree.Text(r.bytes(e))
	if guess != "" {
		r.warn("%s is not UTF-8 and was read as %s", e.Path, guess)
	}
	return text
}

// finish brings the files to disk, fills in what every format leaves open and
// checks what every format must hold.
func (r *reading) finish() error {
	r.checkTests()
	if r.err == nil {
		r.transferFiles()
	}
	if r.err != nil {
		return r.err
	}
	r.Title = cmp.Or(strings.Join(strings.Fields(r.Title), " "), r.Name)
	if r.Limits.Output == 0 {
		r.Limits.Output = r.defaultOutput
		for t := range r.Tests.All() {
			r.Limits.Output = max(r.Limits.Output, 2*t.Answer.Size)
		}
	}
	for _, name := range []string{r.InputFile, r.OutputFile} {
		if strings.ContainsAny(name, `/\`) || name == "." || name == ".." {
			return fmt.Errorf("%q cannot be the name of an input or output file", name)
		}
	}
	return nil
}

func (r *reading) checkTests() {
	names := map[string]bool{}
	for t := range r.Tests.All() {
		if names[t.Name] {
			r.fail("two tests are named %s", t.Name)
		}
		names[t.Name] = true
	}
	if len(names) > maxTests {
		r.fail("there are more than %d tests", maxTests)
	}
	if len(names) == 0 && r.err == nil {
		r.err = errors.New("the package has no tests")
	}
}

// discard removes what a refused problem has put under scratch.
func (r *reading) discard() {
	if r.folder != "" {
		_ = os.RemoveAll(r.folder) // what remains goes with scratch
	}
}

// timeLimit turns a package's number of seconds into a limit.
func (r *reading) timeLimit(seconds float64) time.Duration {
	if !(seconds >= 0.001 && seconds <= maxTime.Seconds()) {
		r.fail("a time limit of %g s is not between 1 ms and %g s", seconds, maxTime.Seconds())
		return 0
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Microsecond)
}

// sizeLimit turns a package's number of bytes into a limit.
func (r *reading) sizeLimit(what string, size float64) int64 {
	if !(size >= kib && size <= maxMemory) {
		r.fail("a %s limit of %g bytes is not between 1 KiB and 1 TiB", what, size)
		return 0
	}
	return int64(size)
}
