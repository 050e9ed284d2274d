package export

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
	"go.yaml.in/yaml/v3"

	"gavel/judge/problem"
)

// entry is a file of the package: a copy of file or, if that is zero, text.
type entry struct {
	path    string
	file    problem.File
	text    string
	derived bool // the extension does not refer to it
}

func (e entry) read(use func(content io.Reader) error) error {
	if e.file.IsZero() {
		return use(strings.NewReader(e.text))
	}
	f, err := os.Open(e.file.Path)
	if err != nil {
		return fmt.Errorf("%s: %w", e.path, err)
	}
	defer func() { _ = f.Close() }()
	return use(f)
}

// content returns a statement or a source file.
func (b *builder) content(f problem.File) string {
	data, err := os.ReadFile(f.Path)
	b.err = cmp.Or(b.err, err)
	return string(data)
}

var notInName = regexp.MustCompile(`^[.-]|[^a-zA-Z0-9_.-]`)

// safeName is the nearest name that the format allows, with room for additions.
func safeName(name string) string {
	name = notInName.ReplaceAllString(name, "_")
	if extra := len(name) - 200; extra > 0 {
		name = "_" + name[extra+1:]
	}
	return cmp.Or(name, "_")
}

func safePath(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		parts[i] = safeName(part)
	}
	return strings.Join(parts, "/")
}

// claim reserves a path, numbering it if another differs in letter case at most.
func (b *builder) claim(wanted string) string {
	free, extension := wanted, path.Ext(wanted)
	for n := 2; b.taken[strings.ToLower(free)]; n++ {
		free = strings.TrimSuffix(wanted, extension) + "_" + strconv.Itoa(n) + extension
	}
	b.taken[strings.ToLower(free)] = true
	return free
}

// place adds one of the problem's files, and returns it as the extension names it.
func (b *builder) place(wanted string, f problem.File) problem.File {
	at := b.claim(wanted)
	b.extendIf(at != wanted)
	b.entries = append(b.entries, entry{path: at, file: f})
	return located(at, f)
}

func located(at string, f problem.File) problem.File {
	if f.Name != at && f.Name != "" {
		at += ":" + f.Name
	}
	return problem.File{Name: at, Size: f.Size}
}

func pathOf(placed problem.File) string {
	at, _, _ := strings.Cut(placed.Name, ":")
	return at
}

func (b *builder) placeAll(prefix string, files []problem.File) (placed []problem.File) {
	for _, f := range files {
		b.extendIf(safePath(f.Name) != f.Name)
		placed = append(placed, b.place(prefix+safePath(f.Name), f))
	}
	return placed
}

// copy adds a file for other judges alone.
func (b *builder) copy(wanted string, f problem.File) {
	b.entries = append(b.entries, entry{path: b.claim(wanted), file: f, derived: true})
}

// write adds a text for other judges alone.
func (b *builder) write(wanted, text string) {
	b.entries = append(b.entries, entry{path: b.claim(wanted), text: text, derived: true})
}

func (b *builder) yaml(value any) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	b.err = cmp.Or(b.err, encoder.Encode(value), encoder.Close())
	return text.String()
}

// linkSize is the size from which repeated test data becomes a link. Subtasks
// often share large tests, yet a package without links suits more tools.
const linkSize = 1 << 20

// modified dates every entry, so that one problem always gives the same archive.
var modified = time.Date(2025, time.September, 1, 0, 0, 0, 0, time.UTC)

func (b *builder) writeZip(w io.Writer, folder string) error {
	archive := zip.NewWriter(w)
	deflater, err := flate.NewWriter(nil, flate.BestSpeed)
	if err != nil {
		return err
	}
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		deflater.Reset(w)
		return deflater, nil
	})
	firstAt := map[string]string{}
	for _, e := range b.entries {
		header := &zip.FileHeader{Name: folder + "/" + e.path, Method: zip.Deflate, Modified: modified}
		header.SetMode(0o644)
		if name := path.Base(e.path); name == "build" || name == "run" || path.Ext(name) == ".sh" {
			header.SetMode(0o755)
		}
		if first := firstAt[e.file.Path]; first != "" && strings.HasPrefix(e.path, "data/") {
			e = entry{text: strings.Repeat("../", strings.Count(e.path, "/")) + first}
			header.Method = zip.Store
			header.SetMode(fs.ModeSymlink | 0o777)
		} else if e.file.Size >= linkSize {
			firstAt[e.file.Path] = e.path
		}
		if err := e.read(func(content io.Reader) error {
			body, err := archive.CreateHeader(header)
			if err == nil {
				_, err = io.Copy(body, content)
			}
			return err
		}); err != nil {
			return err
		}
	}
	return archive.Close()
}
