package pages

import (
	"html/template"
	"path"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"gavel/judge/problem/tree"
	"gavel/store"
)

const (
	// maxShown bounds the source on one page. What does not fit is a download.
	maxShown = 256 << 10
	// colourTime bounds highlighting, whose patterns can backtrack. The rest stays plain.
	colourTime = 200 * time.Millisecond
)

type sourceFile struct {
	Name string
	Size int64
	// Encoding is the one assumed, where the file is not in Unicode.
	Encoding string
	// Lines is empty for a file that is too long or is not text.
	Lines template.HTML
}

func showSource(files []store.SourceFile) []sourceFile {
	shown, room, deadline := make([]sourceFile, len(files)), maxShown, time.Now().Add(colourTime)
	for i, f := range files {
		shown[i] = sourceFile{Name: f.Name, Size: int64(len(f.Data))}
		if len(f.Data) > room {
			continue
		}
		room -= len(f.Data)
		if text, encoding := tree.Text(f.Data); !strings.ContainsRune(text, 0) {
			shown[i].Encoding, shown[i].Lines = encoding, highlight(f.Name, text, deadline)
		}
	}
	return shown
}

// highlight gives each line an element, so that the style sheet can number it.
func highlight(name, text string, deadline time.Time) template.HTML {
	const lineStart = `<span class="line">`
	var out strings.Builder
	write := func(class, piece string) {
		for i, line := range strings.Split(template.HTMLEscapeString(piece), "\n") {
			if i > 0 {
				out.WriteString("\n</span>" + lineStart)
			}
			if class != "" && line != "" {
				line = `<span class="` + class + `">` + line + "</span>"
			}
			out.WriteString(line)
		}
	}
	rest := strings.TrimSuffix(text, "\n")
	if lexer := lexers.Match("source" + strings.ToLower(path.Ext(name))); lexer != nil {
		next, err := lexer.Tokenise(nil, text)
		for err == nil && rest != "" && time.Now().Before(deadline) {
			token := next()
			piece := token.Value[:min(len(token.Value), len(rest))]
			if token == chroma.EOF || !strings.HasPrefix(rest, piece) {
				break
			}
			write(colourOf(token.Type), piece)
			rest = rest[len(piece):]
		}
	}
	write("", rest)
	return template.HTML(lineStart + out.String() + "</span>") //nolint:gosec // Every piece is escaped.
}

func colourOf(t chroma.TokenType) string {
	switch {
	case t == chroma.CommentPreprocFile || t.InSubCategory(chroma.LiteralString):
		return "string"
	case t == chroma.CommentPreproc || t == chroma.OperatorWord || t.InCategory(chroma.Keyword):
		return "keyword"
	case t.InCategory(chroma.Comment):
		return "comment"
	case t.InCategory(chroma.Literal):
		return "literal"
	case t == chroma.NameFunction || t == chroma.NameClass || t == chroma.NameBuiltin:
		return "name"
	}
	return ""
}
