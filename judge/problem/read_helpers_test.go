package problem

import (
	"archive/zip"
	"bytes"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// pack is a package's files by path. A content of "-> target" makes a link.
type pack map[string]string

func (p pack) with(more pack) pack {
	all := maps.Clone(p)
	maps.Copy(all, more)
	return all
}

func (p pack) without(names ...string) pack {
	rest := maps.Clone(p)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

func (p pack) under(folder string) pack {
	moved := pack{}
	for name, content := range p {
		moved[folder+"/"+name] = content
	}
	return moved
}

// pairs makes a test of each name, whose answer has the given ending.
func pairs(answer string, names ...string) pack {
	p := pack{}
	for _, name := range names {
		p[name+".in"], p[name+answer] = "input\n", "answer\n"
	}
	return p
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func (p pack) folder(tb testing.TB) string {
	tb.Helper()
	root := filepath.Join(tb.TempDir(), "pkg")
	for name, content := range p {
		path := filepath.Join(root, name)
		must(tb, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			must(tb, os.Symlink(target, path))
		} else {
			must(tb, os.WriteFile(path, []byte(content), 0o644))
		}
	}
	return root
}

// zipped marks no name as UTF-8, as Windows does not.
func (p pack) zipped(tb testing.TB) string {
	tb.Helper()
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(p)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, NonUTF8: true}
		content, isLink := strings.CutPrefix(p[name], "-> ")
		if isLink {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		f, err := w.CreateHeader(header)
		must(tb, err)
		_, err = f.Write([]byte(content))
		must(tb, err)
	}
	must(tb, w.Close())
	return b.String()
}

// spoiled is a zip whose headers need not tell the truth.
func (p pack) spoiled(tb testing.TB, spoil func(*zip.FileHeader)) string {
	tb.Helper()
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(p)) {
		data, size := []byte(p[name]), uint64(len(p[name]))
		header := &zip.FileHeader{Name: name, CRC32: crc32.ChecksumIEEE(data), CompressedSize64: size, UncompressedSize64: size}
		spoil(header)
		f, err := w.CreateRaw(header)
		must(tb, err)
		_, err = f.Write(data)
		must(tb, err)
	}
	must(tb, w.Close())
	return b.String()
}

func saved(tb testing.TB, name, content string) string {
	tb.Helper()
	return filepath.Join(pack{name: content}.folder(tb), name)
}

func readAll(tb testing.TB, path string) (problems []*Problem, faults []string) {
	tb.Helper()
	for p, err := range Read(path, tb.TempDir()) {
		if err != nil {
			faults = append(faults, err.Error())
			continue
		}
		for f := range p.Files() {
			if size := int64(len(contentOf(tb, *f))); size != f.Size {
				tb.Errorf("%s has %d bytes, but its Size is %d", f.Name, size, f.Size)
			}
		}
		problems = append(problems, p)
	}
	return problems, faults
}

func readOne(tb testing.TB, path string) *Problem {
	tb.Helper()
	problems, faults := readAll(tb, path)
	if len(problems) != 1 || len(faults) > 0 {
		tb.Fatalf("got %d problems and the faults %q, want one problem", len(problems), faults)
	}
	return problems[0]
}

// eachForm runs check on the package as a folder, as a zip, and as a zip of its folder.
func (p pack) eachForm(t *testing.T, check func(t *testing.T, path string)) {
	t.Helper()
	t.Run("folder", func(t *testing.T) { check(t, p.folder(t)) })
	t.Run("zip", func(t *testing.T) { check(t, saved(t, "pkg.zip", p.zipped(t))) })
	t.Run("wrapped", func(t *testing.T) { check(t, saved(t, "upload", p.under("pkg").zipped(t))) })
}

func (p pack) gives(t *testing.T, check func(t *testing.T, p *Problem)) {
	t.Helper()
	p.eachForm(t, func(t *testing.T, path string) { check(t, readOne(t, path)) })
}

func refused(t *testing.T, path, cause string) {
	t.Helper()
	problems, faults := readAll(t, path)
	if len(problems) > 0 || len(faults) != 1 || !strings.Contains(faults[0], cause) {
		t.Errorf("got %d problems and the faults %q, want only a fault with %q", len(problems), faults, cause)
	}
}

// allRefused checks that each package is refused with the words that are its key.
func allRefused(t *testing.T, cases map[string]pack) {
	t.Helper()
	for cause, p := range cases {
		t.Run(cause, func(t *testing.T) {
			p.eachForm(t, func(t *testing.T, path string) { refused(t, path, cause) })
		})
	}
}

func contentOf(tb testing.TB, f File) string {
	tb.Helper()
	data, err := os.ReadFile(f.Path)
	must(tb, err)
	return string(data)
}

// same compares a value by the way it prints.
func same(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func list(values ...any) []any { return values }

func fileNames(files []File) (names []string) {
	for _, f := range files {
		names = append(names, f.Name)
	}
	return names
}

func testsOf(p *Problem) []*Test { return slices.Collect(p.Tests.All()) }

func warns(t *testing.T, p *Problem, words string) {
	t.Helper()
	if !strings.Contains(strings.Join(p.Warnings, "\n"), words) {
		t.Errorf("the warnings %q lack %q", p.Warnings, words)
	}
}

// outline writes a group as name<rules>(members), and a test as name=points.
func outline(g *Group) string {
	rules := []string{string(g.Aggregation), string(g.VerdictRule)}
	for word, set := range map[string]bool{
		"stop": g.StopAtFailure, "ignored": g.Ignored, "any": g.AcceptIfAny,
		"after:" + strings.Join(g.Requires, "+"): g.Requires != nil, fmt.Sprint(g.Points): g.Points != 0,
	} {
		if set {
			rules = append(rules, word)
		}
	}
	slices.Sort(rules)
	var members []string
	for _, m := range g.Members {
		if m.Group != nil {
			members = append(members, outline(m.Group))
		} else {
			members = append(members, strings.TrimSuffix(fmt.Sprintf("%s=%.4g", m.Test.Name, m.Test.Points), "=0"))
		}
	}
	head := strings.TrimSuffix(g.Name+"<"+strings.TrimSpace(strings.Join(rules, " "))+">", "<>")
	return head + "(" + strings.Join(members, " ") + ")"
}

// promises writes each solution with its language and expectations.
func promises(p *Problem) string {
	var lines []string
	for _, s := range p.Solutions {
		line := s.Name[strings.Index(s.Name, "/")+1:] + " " + s.Language
		if s.SetsLimit {
			line += " limit"
		}
		for _, e := range s.Expectations {
			parts := list("tests", e.Tests, "overall", e.Overall, "only", e.Permitted, "some", e.Required)
			if e.Score != nil {
				parts = append(parts, "score"+e.Group, *e.Score)
			}
			for part := range slices.Chunk(parts, 2) {
				if text := fmt.Sprint(part[1]); text != "[]" {
					line += fmt.Sprint(" ", part[0], text)
				}
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
