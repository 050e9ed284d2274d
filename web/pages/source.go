package pages

import (
	"html/template"
	"slices"
	"strings"

	"gavel/judge/problem/tree"
	"gavel/store"
)

// maxShown bounds the source on one page. What does not fit is a download.
const maxShown = 128 << 10

type sourceFile struct {
	Name string
	Size int64
	// Encoding is the one assumed, where the file is not in Unicode.
	Encoding string
	// Lines is empty for a file that is too long or is not text.
	Lines template.HTML
}

// showSource takes marks for a source of one file.
func showSource(files []store.SourceFile, marks ...lineMark) []sourceFile {
	var marked []int
	for _, m := range marks {
		if !m.Warning {
			marked = append(marked, m.Line)
		}
	}
	slices.Sort(marked)
	shown, room := make([]sourceFile, len(files)), maxShown
	for i, f := range files {
		shown[i] = sourceFile{Name: f.Name, Size: int64(len(f.Data))}
		if len(f.Data) > room {
			continue
		}
		room -= len(f.Data)
		if text, encoding := tree.Text(f.Data); !strings.ContainsRune(text, 0) {
			shown[i].Encoding, shown[i].Lines = encoding, highlight(f.Name, text, marked...)
		}
	}
	return shown
}
