package statement

import (
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
)

// structure translates the commands that shape a statement, and reports whether name is one.
func (l *latex) structure(name string, s *scanner) bool {
	switch name {
	case "section", "subsection", "subsubsection", "paragraph":
		s.option()
		tag := map[string]string{"section": "h2", "subsection": "h3", "subsubsection": "h4", "paragraph": "h4"}[name]
		l.wrap("<"+tag+">", s.argument(), "</"+tag+"><p>")
	case "InputFile", "OutputFile", "Interaction", "Scoring", "Note", "Notes", "Explanation", "Constraints":
		l.heading(name)
	case "par":
		l.write("<p>")
	case "item":
		l.item(s.option())
	case "begin":
		environment := s.argument()
		l.environment(environment, scanner(s.body(environment)))
	case "nextsample":
		l.write("<p>" + nextSample + "<p>")
	case "remainingsamples", "Example", "Examples":
		l.write("<p>" + remainingSamples + "<p>")
	case "exmp":
		input, output := s.argument(), s.argument()
		if !l.hasSamples {
			l.write(fence("input", input) + fence("output", output) + "<p>")
		}
	case "epigraph":
		l.block("<blockquote>", s.argument()+`\par---\,`+s.argument(), "</blockquote>")
	default:
		return false
	}
	return true
}

func fence(side, content string) string {
	content = addressEscapes.Replace(strings.TrimLeft(content, "\n"))
	return `<pre><code class="language-` + side + `">` + html.EscapeString(content) + "</code></pre>"
}

func (l *latex) heading(name string) {
	l.write("<h2>" + l.words[strings.TrimSuffix(strings.TrimSuffix(name, "File"), "s")] + "</h2><p>")
}

func (l *latex) item(label string) {
	switch {
	case l.list == "dl":
		l.wrap("<dt>", label, "</dt><dd><p>")
	case label != "":
		l.wrap("<li><p><b>", label, "</b> ")
	default:
		l.write("<li><p>")
	}
}

func (l *latex) environment(name string, body scanner) {
	switch kind := strings.TrimSuffix(name, "*"); kind {
	case "problem": // Polygon repeats the title, the streams and the limits
		for range 5 {
			body.argument()
		}
		l.group(body)
	case "Input", "Output", "Interaction":
		l.heading(kind)
		l.block("", string(body), "")
	case "example", "examplewide":
		l.write("<p>" + remainingSamples + "<p>")
		l.group(body)
	case "itemize", "enumerate", "description", "compactitem", "compactenum", "shortitems", "shortnums":
		l.items(kind, body)
	case "center", "flushright":
		l.block(`<div align="`+strings.TrimPrefix(kind, "flush")+`">`, string(body), "</div>")
	case "quote", "quotation", "verse":
		l.block("<blockquote>", string(body), "</blockquote>")
	case "figure", "table", "wrapfigure", "wraptable":
		l.floating(kind, body)
	case "minipage", "subfigure":
		body.option()
		l.block(`<div class="minipage" style="width:`+cssLength(body.argument())+`">`, string(body), "</div>")
	case "tabular", "tabularx", "longtable":
		if name == "tabular*" || name == "tabularx" {
			body.argument()
		}
		body.option()
		l.tabular(body.argument(), body)
	case "equation", "displaymath", "math":
		l.formula(string(body), kind != "math")
	case "align", "gather", "alignat", "eqnarray", "multline":
		l.formula(`\begin{`+kind+"*}"+string(body)+`\end{`+kind+"*}", true)
	case "tikzpicture", "pspicture", "picture": // only TeX can draw these
		l.write("<details><summary>" + l.words["figure"] + " (" + kind + ")</summary>")
		l.verbatim("verbatim", string(body))
		l.write("</details><p>")
	case "multicols":
		body.argument()
		fallthrough
	default:
		l.block("", string(body), "")
	}
}

var itemLabel = regexp.MustCompile(`^\(?([aAiI])[.)]?$|\\(alph|Alph|roman|Roman)`)

func (l *latex) items(kind string, body scanner) {
	outer := l.list
	l.list = "ul"
	if kind == "description" {
		l.list = "dl"
	} else if strings.Contains(kind, "num") {
		l.list = "ol"
	}
	numbering := "1"
	if m := itemLabel.FindStringSubmatch(body.option()); m != nil {
		numbering = strings.NewReplacer("r", "i", "R", "I").Replace((m[1] + m[2])[:1])
	}
	l.wrap("<"+l.list+` type="`+numbering+`">`, string(body), "</"+l.list+"><p>")
	l.list = outer
}

func (l *latex) floating(kind string, body scanner) {
	outer, before := l.float, "<figure>"
	body.option()
	kind, wrapped := strings.CutPrefix(kind, "wrap")
	if wrapped {
		body.argument()
		before = illustration(body.argument())
	}
	l.float = kind
	l.block(before, string(body), "</figure>")
	l.float = outer
}

func illustration(width string) string {
	return `<figure class="illustration" style="width:` + cssLength(width) + `">`
}

var graphicsOption = regexp.MustCompile(`\b(width|height)\s*=([^,]*)`)

// figure translates the commands for pictures, and reports whether name is one.
func (l *latex) figure(name string, s *scanner) bool {
	switch name {
	case "includegraphics":
		style := ""
		for _, m := range graphicsOption.FindAllStringSubmatch(s.option(), 2) {
			style += strings.Replace(m[1], "height", "max-height", 1) + ":" + cssLength(m[2]) + ";"
		}
		l.write(`<img style="` + style + `" src="` + html.EscapeString(s.argument()) + `">`)
	case "illustration":
		l.write(illustration(s.argument() + `\textwidth`))
		l.wrap(`<img src="`+html.EscapeString(s.argument())+`"><figcaption>`, s.argument(), "</figcaption></figure><p>")
	case "caption":
		s.option()
		kind := "figure"
		if l.float == "table" {
			kind = l.float
		}
		l.floats[kind]++
		l.wrap(fmt.Sprintf("<figcaption><b>%s %d.</b> ", l.words[kind], l.floats[kind]), s.argument(), "</figcaption><p>")
	case "minipage":
		l.environment(name, scanner(s.until(`\endminipage`)))
	default:
		return false
	}
	return true
}

var (
	texLength = regexp.MustCompile(`^\s*([\d.]*)\s*(\\\w*width|cm|mm|in|pt|px|em)`)
	pixels    = map[string]float64{"cm": 37.8, "mm": 3.78, "in": 96, "pt": 1.33, "px": 1, "em": 16}
)

func cssLength(tex string) string {
	m := texLength.FindStringSubmatch(tex)
	if m == nil {
		return "auto"
	}
	factor, err := strconv.ParseFloat(m[1], 64)
	if err != nil {
		factor = 1
	}
	if size, absolute := pixels[m[2]]; absolute {
		return fmt.Sprintf("%.0fpx", factor*size)
	}
	return fmt.Sprintf("%.0f%%", factor*100)
}

var rules = regexp.MustCompile(`^\[[\d.]+\w\w\]|\\(hline|toprule|midrule|bottomrule|endhead|(cline|cmidrule)(\(\w*\))?\{[^}]*\})`)

func (l *latex) tabular(columns string, body scanner) {
	alignments := alignmentsOf(columns)
	covered := map[int]int{} // by column, the rows that a \multirow above still fills
	l.write("<table>")
	for _, row := range body.split(`\\`) {
		if row = rules.ReplaceAllString(row, ""); strings.TrimSpace(row) == "" {
			continue
		}
		l.write("<tr>")
		column := 0
		for _, content := range scanner(row).split("&") {
			if covered[column] > 0 {
				covered[column]--
				column++
				continue
			}
			c := readCell(content, alignments[min(column, len(alignments)-1)])
			l.wrap(fmt.Sprintf(`<td align="%s" colspan="%d" rowspan="%d">`, c.alignment, c.columns, c.rows), c.content, "</td>")
			covered[column] = c.rows - 1
			column += c.columns
		}
	}
	l.write("</table><p>")
}

type cell struct {
	content, alignment string
	columns, rows      int
}

func readCell(content, alignment string) cell {
	c := cell{alignment: alignment}
	s := scanner(strings.TrimSpace(content))
	if s.skip(`\multicolumn`) {
		c.columns, _ = strconv.Atoi(s.argument())
		c.alignment = alignmentsOf(s.argument())[0]
		s = scanner(s.argument())
	}
	if s.skip(`\multirow`) {
		c.rows, _ = strconv.Atoi(s.argument())
		s.argument()
	}
	c.content, c.columns, c.rows = string(s), max(c.columns, 1), max(c.rows, 1)
	return c
}

// alignmentsOf reads a column specification. The result is never empty.
func alignmentsOf(columns string) (alignments []string) {
	for s := scanner(columns); s != ""; {
		if s.at("{") {
			s.argument()
			continue
		}
		switch s.next() {
		case "c":
			alignments = append(alignments, "center")
		case "r":
			alignments = append(alignments, "right")
		case "l", "p", "m", "b", "X":
			alignments = append(alignments, "left")
		}
	}
	return append(alignments, "left")
}
