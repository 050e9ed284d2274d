package statement

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"gavel/judge/problem"
)

// pictureTypes are the extensions that a browser can show, best first.
var pictureTypes = []string{".png", ".jpg", ".jpeg", ".svg", ".gif", ".webp", ".bmp", ".pdf"}

// Linked finds, by its hash, a file that a rendered statement of p may link to. The
// hash is known only from such a link, which keeps the rest of a statement's folder private.
func Linked(p *problem.Problem, hash string) (problem.File, bool) {
	files := slices.Clone(p.Attachments)
	for _, s := range p.Statements {
		files = append(append(files, s.Images...), s.Text)
	}
	for _, s := range p.Samples {
		files = append(files, s.Input, s.Output, s.Interaction)
	}
	for _, f := range files {
		if !f.IsZero() && f.Hash == hash {
			return f, true
		}
	}
	return problem.File{}, false
}

// folder holds the files that a text may name. Letter case does not matter, as on
// the systems where most statements are written.
type folder map[string]problem.File

func newFolder(images, attachments []problem.File) folder {
	d := folder{}
	for _, f := range slices.Concat(attachments, images) {
		d[strings.ToLower(path.Base(f.Name))] = f
	}
	for _, f := range slices.Concat(attachments, images) {
		d[strings.ToLower(f.Name)] = f
	}
	return d
}

// find looks a reference up as it is written, and then as a URL.
func (d folder) find(reference string) (problem.File, bool) {
	for _, name := range spellings(reference) {
		if f, ok := d[name]; ok {
			return f, true
		}
	}
	return problem.File{}, false
}

// picture is like find, but supplies a missing extension, and prefers a copy that a
// browser can draw to a figure in PDF or PostScript.
func (d folder) picture(reference string) (problem.File, bool) {
	for _, name := range spellings(reference) {
		if ext := path.Ext(name); ext == ".pdf" || ext == ".eps" {
			name = strings.TrimSuffix(name, ext)
		}
		for _, ext := range slices.Concat([]string{""}, pictureTypes) {
			if f, ok := d[name+ext]; ok {
				return f, true
			}
		}
	}
	return problem.File{}, false
}

func spellings(reference string) []string {
	written := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(reference), "file://"))
	address, _, _ := strings.Cut(written, "?")
	decoded, _ := url.PathUnescape(address)
	decoded = strings.ToLower(decoded)
	return []string{written, path.Clean(decoded), path.Base(decoded)}
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }
