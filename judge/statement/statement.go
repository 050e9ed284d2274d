// Package statement turns a problem's text into HTML that is safe to put in a page.
//
// Markdown and LaTeX are first translated into HTML that is trusted no more than
// a statement written in HTML. That is parsed into a tree, where pictures are tied
// to the problem's own files, formulas are marked and samples find their places.
// The last step is always the sanitiser, so a fault in an earlier one cannot run a
// script or fetch anything.
//
// A formula becomes a span of class "math". Its data-tex attribute is for KaTeX,
// and its content is a plain rendering for browsers that do not run it.
package statement

import (
	"errors"
	"fmt"
	"html/template"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"gavel/judge/problem"
	"gavel/judge/problem/tree"
)

// Part is a stretch of a statement with the samples that follow it.
type Part struct {
	HTML    template.HTML
	Samples []Sample
}

// Linker gives the path on this server at which one of the problem's files is served.
type Linker func(problem.File) string

// Render lays out one of p's statements with p's samples. The zero Statement gives
// the samples alone.
func Render(p *problem.Problem, s problem.Statement, link Linker) ([]Part, error) {
	r := rewriter{files: newFolder(s.Images, p.Attachments), link: link, findFormulas: s.Markup != problem.LaTeX}
	markup, err := translate(p, s, &r)
	if err != nil {
		return nil, err
	}
	root := &html.Node{Type: html.ElementNode, DataAtom: atom.Div, Data: "div"}
	nodes, err := html.ParseFragment(strings.NewReader(escapeStrayAngles(markup)), root)
	if err != nil {
		return nil, fmt.Errorf("reading the statement: %w", err)
	}
	for _, n := range nodes {
		root.AppendChild(n)
	}
	r.children(root)
	return layOut(root, p.Samples, !s.HasSamples)
}

// translate gives the statement as untrusted HTML, and tells r of the files and
// pictures that only this HTML names.
func translate(p *problem.Problem, s problem.Statement, r *rewriter) (string, error) {
	if s.Text.IsZero() {
		return "", nil
	}
	if s.Markup == problem.PDF {
		r.files["statement.pdf"] = s.Text
		return `<img class="document" src="statement.pdf">`, nil
	}
	text, cut, err := readText(s.Text, maxFile)
	if err != nil {
		return "", err
	}
	if cut {
		return "", errTooLong
	}
	text, r.inline = liftPictures(text)
	if err := checkText(text); err != nil {
		return "", err
	}
	switch s.Markup {
	case problem.Markdown:
		return fromMarkdown(text)
	case problem.LaTeX:
		return fromLaTeX(text, p, s.Language, r.files)
	default:
		return text, nil
	}
}

// readText returns up to limit bytes of a text file.
func readText(f problem.File, limit int) (text string, cut bool, err error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return "", false, err
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return "", false, err
	}
	if cut = len(data) > limit; cut {
		for limit > 0 && !utf8.RuneStart(data[limit]) {
			limit--
		}
		data = data[:limit]
	}
	text, _ = tree.Text(data)
	return text, cut, nil
}
