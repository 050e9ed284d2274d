package problem

import (
	"html"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"gavel/judge/problem/tree"
)

// markups gives a statement's markup by its extension. Plain text is wrapped in HTML.
var markups = map[string]Markup{".md": Markdown, ".tex": LaTeX, ".html": HTML, ".htm": HTML, ".txt": HTML, ".pdf": PDF}

// statement reads a statement's file, whose images lie under dir. Edit, if not
// nil, sees its text and may change it.
func (r *reading) statement(dir, e *tree.Entry, lang string, edit func(string) string) Statement {
	s := Statement{Language: languageTag(lang), Markup: markups[e.Ext()]}
	if s.Markup == PDF {
		s.Text, s.HasSamples = r.file(e, e.Name), true
		return s
	}
	text := r.text(e)
	if edit != nil {
		text = edit(text)
	}
	s.Images = r.illustrations(dir, text)
	if e.Ext() == ".txt" {
		text = "<pre>" + html.EscapeString(text) + "</pre>\n"
	}
	if e.Disk() != "" && text == string(r.bytes(e)) {
		s.Text = r.file(e, e.Name)
	} else {
		s.Text = r.write(e.Name, text)
	}
	return s
}

// addStatement keeps one statement in each language, and prefers any text to a PDF.
func (r *reading) addStatement(s Statement) {
	i := slices.IndexFunc(r.Statements, func(other Statement) bool { return other.Language == s.Language })
	if i < 0 {
		r.Statements = append(r.Statements, s)
	} else if r.Statements[i].Markup == PDF {
		r.Statements[i] = s
	}
}

var imageExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".bmp", ".pdf"}

func isImage(e *tree.Entry) bool { return slices.Contains(imageExtensions, e.Ext()) }

var listing = regexp.MustCompile(`\\(?:verbatiminput|lstinputlisting)(?:\[[^\]]*\])?\{([^}]+)\}`)

// illustrations returns the files under dir that a statement names, with those
// that the LaTeX files among them name. The rest, such as an editorial, stay private.
func (r *reading) illustrations(dir *tree.Entry, text string) []File {
	taken := map[*tree.Entry]bool{}
	files := dir.Files()
	for texts := []string{text}; len(texts) > 0; texts = texts[1:] {
		lower, listed := strings.ToLower(texts[0]), map[string]bool{}
		for _, m := range listing.FindAllStringSubmatch(lower, -1) {
			listed[path.Clean(m[1])] = true
		}
		for _, e := range files {
			if taken[e] || !listed[strings.ToLower(relative(dir, e))] && (!isImage(e) && e.Ext() != ".tex" || !mentions(lower, e)) {
				continue
			}
			taken[e] = true
			if e.Ext() == ".tex" && e.Err == nil {
				texts = append(texts, r.text(e))
			}
		}
	}
	return r.optionalFiles(dir, func(e *tree.Entry) bool { return taken[e] })
}

// mentions reports whether a text in lower case names a file, as a URL or as LaTeX does.
func mentions(text string, e *tree.Entry) bool {
	name, stem := strings.ToLower(e.Name), strings.ToLower(e.Stem())
	forms := []string{
		name, strings.ToLower(url.PathEscape(e.Name)), "{" + stem + "}", "/" + stem + "}", `\input ` + stem,
		stem + ".eps", // which a browser cannot draw, so a sibling stands in
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) })
}

// languageTag turns "zh_TW" into "zh-TW", and what is no language into nothing.
func languageTag(code string) string {
	tag, err := language.Raw.Parse(code)
	if err != nil || tag == language.Und {
		return ""
	}
	return tag.String()
}
