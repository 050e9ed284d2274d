package pages

import (
	"html/template"
	"slices"
	"strings"

	"gavel/judge/language/syntax"
)

var tokenClasses = map[syntax.Kind]string{syntax.Comment: "comment", syntax.String: "string", syntax.Number: "literal", syntax.Keyword: "keyword"}

// highlight colours a file by its name. It gives each line an element, for the
// style sheet to number. marked lists, in order and from 1, the lines to set off.
func highlight(name, text string, marked ...int) template.HTML {
	var out strings.Builder
	line := 0
	startLine := func() {
		line++
		if _, found := slices.BinarySearch(marked, line); found {
			out.WriteString(`<span class="line marked">`)
		} else {
			out.WriteString(`<span class="line">`)
		}
	}
	write := func(class, piece string) {
		for i, part := range strings.Split(template.HTMLEscapeString(piece), "\n") {
			if i > 0 {
				out.WriteString("\n</span>")
				startLine()
			}
			if class != "" {
				part = `<span class="` + class + `">` + part + "</span>"
			}
			out.WriteString(part)
		}
	}
	startLine()
	text, written := strings.TrimSuffix(text, "\n"), 0
	if language := syntax.Of(name); language != syntax.Plain {
		for token := range language.Tokens(text) {
			if class := tokenClasses[token.Kind]; class != "" {
				write("", text[written:token.Start])
				write(class, text[token.Start:token.End])
				written = token.End
			}
		}
	}
	write("", text[written:])
	return template.HTML(out.String() + "</span>") //nolint:gosec // Every piece is escaped.
}
