package statement

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	markdownext "github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	// Raw HTML passes through, because the sanitiser comes later.
	markdown = goldmark.New(
		goldmark.WithExtensions(markdownext.Table, markdownext.Strikethrough, markdownext.Footnote, markdownext.CJK),
		goldmark.WithParserOptions(parser.WithInlineParsers(util.Prioritized(formulaGuard{}, 50))),
		goldmark.WithRendererOptions(html.WithUnsafe()),
	)
	embeddedPDF  = regexp.MustCompile(`@\[pdf\]\(([^)\s"]+)\)`)
	displayBlock = regexp.MustCompile("(?ms)^```.*?^```|^ *\\$\\$ *\n[^$`]*\\$\\$ *$")
)

func fromMarkdown(s string) (string, error) {
	if err := checkMarkdown(s); err != nil {
		return "", err
	}
	s = embeddedPDF.ReplaceAllString(s, `<img class="document" src="$1">`)
	// On one line, no part of a displayed formula can pass for a list or a heading.
	s = displayBlock.ReplaceAllStringFunc(s, func(block string) string {
		if strings.HasPrefix(block, "```") {
			return block
		}
		return strings.ReplaceAll(block, "\n", " ")
	})
	var out strings.Builder
	err := markdown.Convert([]byte(s), &out)
	return out.String(), err
}

// formulaGuard keeps formulas and escaped dollars exactly as they were written, so
// that they are found later just as in an HTML statement.
type formulaGuard struct{}

func (formulaGuard) Trigger() []byte { return []byte{'$', '\\'} }

func (formulaGuard) Parse(_ ast.Node, block source.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if line[0] == '\\' {
		if !bytes.HasPrefix(line, []byte(`\$`)) {
			return nil
		}
		return verbatim(block, `\$`)
	}
	before := byte(min(block.PrecendingCharacter(), 0x7f)) //nolint:gosec // It is within ASCII.
	ahead := lookAhead(block)
	if _, _, length := cutProseFormula(before, ahead); length > 0 {
		return verbatim(block, ahead[:length])
	}
	return nil
}

// lookAhead returns the rest of the paragraph, as far as a formula may reach.
func lookAhead(block source.Reader) string {
	row, position := block.Position()
	defer block.SetPosition(row, position)
	var ahead strings.Builder
	for line, _ := block.PeekLine(); line != nil && ahead.Len() < maxFormula; line, _ = block.PeekLine() {
		ahead.Write(line[:min(len(line), maxFormula)])
		block.AdvanceLine()
	}
	return ahead.String()
}

func verbatim(block source.Reader, s string) ast.Node {
	block.Advance(len(s))
	node := ast.NewString([]byte(s))
	node.SetRaw(true)
	return node
}
