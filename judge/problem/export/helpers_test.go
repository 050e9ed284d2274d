package export_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gavel/judge/problem"
	"gavel/judge/problem/export"
)

// tester is what testing and rapid have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must[T any](value T, err error) func(tester) T {
	return func(t tester) T {
		t.Helper()
		if err != nil {
			t.Fatalf("%v", err)
		}
		return value
	}
}

// files is a package, by path.
type files map[string]string

func (f files) save(t tester, folder string) string {
	t.Helper()
	for name, text := range f {
		path := filepath.Join(folder, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))(t)
		must(0, os.WriteFile(path, []byte(text), 0o600))(t)
	}
	return folder
}

func read(path, scratch string) (*problem.Problem, error) {
	for p, err := range problem.Read(path, scratch) {
		return p, err
	}
	return nil, io.EOF
}

// readBack reads the files as a package named like an exported one.
func (f files) readBack(t tester, folder string) (*problem.Problem, error) {
	t.Helper()
	folder = must(os.MkdirTemp(folder, ""))(t)
	return read(f.save(t, filepath.Join(folder, "sum")), filepath.Join(folder, "scratch"))
}

func zipped(t tester, p *problem.Problem) []byte {
	t.Helper()
	var archive bytes.Buffer
	must(0, export.Write(&archive, p))(t)
	return archive.Bytes()
}

func roundTrip(t tester, p *problem.Problem, folder string) *problem.Problem {
	t.Helper()
	path := filepath.Join(folder, export.FileName(p))
	must(0, os.WriteFile(path, zipped(t, p), 0o600))(t)
	return must(read(path, filepath.Join(folder, "scratch")))(t)
}

var allowedPath = regexp.MustCompile(`^[a-z0-9]+(/\w[\w.-]{0,254})+$`)

// exported unpacks the problem's archive, whose names must be fit for the format.
func exported(t tester, p *problem.Problem) files {
	t.Helper()
	data, unpacked, seen := zipped(t, p), files{}, map[string]bool{}
	for _, f := range must(zip.NewReader(bytes.NewReader(data), int64(len(data))))(t).File {
		if !allowedPath.MatchString(f.Name) || seen[strings.ToLower(f.Name)] {
			t.Fatalf("the archive has a bad or repeated name: %q", f.Name)
		}
		seen[strings.ToLower(f.Name)] = true
		_, name, _ := strings.Cut(f.Name, "/")
		unpacked[name] = string(must(io.ReadAll(must(f.Open())(t)))(t))
	}
	return unpacked
}

// forOtherJudges is what a judge sees that knows nothing of the extension.
func forOtherJudges(t tester, p *problem.Problem, folder string) *problem.Problem {
	t.Helper()
	unpacked := exported(t, p)
	delete(unpacked, problem.ExtensionFile)
	return must(unpacked.readBack(t, folder))(t)
}
