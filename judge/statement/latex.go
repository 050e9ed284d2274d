package statement

import (
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"gavel/judge/problem"
)

// latex translates the LaTeX of problem statements. It writes an opening <p> wherever
// a paragraph may start, and leaves it to the HTML parser to close it.
type latex struct {
	out        strings.Builder
	words      words
	hasSamples bool
	references map[string]string // the number that each \label stands for
	floats     map[string]int    // how many figures and tables have had a caption
	footnotes  []string
	// float, list and typewriter describe what encloses the text being read.
	float, list string
	typewriter  bool
	depth       int
	err         error
}

func fromLaTeX(source string, p *problem.Problem, language string, files folder) (string, error) {
	e := expander{files: files, macros: map[string]macro{"timelimit": {body: fmt.Sprint(p.Limits.Time.Seconds())}}}
	if err := e.expand(scanner(source), 0); err != nil {
		return "", err
	}
	source = e.out.String()
	if err := checkText(source); err != nil {
		return "", err
	}
	if _, document, found := strings.Cut(source, `\begin{document}`); found {
		source = document
	}
	l := latex{words: wordsIn(language), hasSamples: len(p.Samples) > 0, references: numberLabels(source), floats: map[string]int{}}
	l.block("", source, "")
	if notes := l.footnotes; len(notes) > 0 { // those that notes have themselves are left out
		l.write(`<div class="footnotes"><ol>`)
		for i, note := range notes {
			l.wrap(fmt.Sprintf(`<li id="fn:%d">`, i+1), note, "</li>")
		}
		l.write("</ol></div>")
	}
	return l.out.String(), l.err
}

var numbered = regexp.MustCompile(`\\begin\{(?:wrap)?(figure|table)|\\(caption)\b|\\label\{([^}]*)\}`)

// numberLabels reads ahead, because a reference may come before its figure.
func numberLabels(source string) map[string]string {
	references, counts, kind := map[string]string{}, map[string]int{}, "figure"
	for _, m := range numbered.FindAllStringSubmatch(source, -1) {
		switch {
		case m[1] != "":
			kind = m[1]
		case m[2] != "":
			counts[kind]++
		default:
			references[m[3]] = strconv.Itoa(max(counts[kind], 1))
		}
	}
	return references
}

func (l *latex) write(markup string) { l.out.WriteString(markup) }
func (l *latex) literal(s string)    { l.write(html.EscapeString(s)) }

func (l *latex) wrap(before, tex, after string) {
	l.write(before)
	l.group(scanner(tex))
	l.write(after)
}

// block writes paragraphs inside a block element.
func (l *latex) block(before, tex, after string) { l.wrap(before+"<p>", tex, after+"<p>") }

// group translates s. Declarations such as \bf last to its end.
func (l *latex) group(s scanner) {
	if l.depth >= maxDepth {
		l.err = errTooDeep
		return
	}
	l.depth++
	typewriter := l.typewriter
	var declared []string
	for s != "" && l.err == nil {
		if tex, display, length := cutFormula(string(s)); length > 0 && s[0] != '[' {
			s.take(length)
			l.formula(tex, display)
		} else if s.at(`\`) {
			declared = append(declared, l.command(&s))
		} else {
			l.prose(&s)
		}
	}
	for i := len(declared) - 1; i >= 0; i-- {
		l.write(declared[i])
	}
	l.typewriter = typewriter
	l.depth--
}

func (l *latex) formula(tex string, display bool) {
	class := "inline"
	if display {
		class = "display"
	}
	l.write(`<span class="` + class + `" data-tex="` + html.EscapeString(tex) + `"></span>`)
}

func (l *latex) prose(s *scanner) {
	switch {
	case s.at("{"):
		l.group(scanner(s.argument()))
	case s.skip("}"):
	case s.skip("~"):
		l.write("&nbsp;")
	case isSpace((*s)[0]):
		if strings.Count(s.while(isSpace), "\n") > 1 {
			l.write("<p>")
		} else {
			l.write(" ")
		}
	default:
		for _, ligature := range ligatures {
			if !l.typewriter && s.skip(ligature[0]) {
				l.write(ligature[1])
				return
			}
		}
		l.literal(s.next() + s.while(isLetter))
	}
}

// command translates one command. For a declaration it returns the closing tag.
func (l *latex) command(s *scanner) (closing string) {
	start := *s
	s.take(1)
	if environment, content, found := s.verbatimAfterBackslash(); found {
		l.verbatim(environment, content)
		return ""
	}
	*s = start
	name := s.command()
	if name != "" && isLetter(name[0]) {
		s.skip("*")
	}
	if tag, found := fonts[name]; found {
		return l.font(name, tag, s)
	}
	if mark, found := accents[name]; found {
		letter := strings.NewReplacer(`\i`, "i", `\j`, "j").Replace(s.argument())
		if letter == "" {
			l.literal(name)
		} else {
			l.literal(norm.NFC.String(letter + mark))
		}
	} else if symbol, found := textSymbols[name]; found {
		l.literal(symbol)
		if len(name) <= 2 && isLetter(name[0]) { // "Stra\ss e"; after longer ones, a space is usually meant
			s.while(isSpaceInLine)
		}
	} else if count, found := ignored[name]; found {
		s.option()
		for range count[0] - '0' {
			s.argument()
		}
	} else if !l.structure(name, s) && !l.figure(name, s) {
		l.inline(name, s)
	}
	return ""
}

func (l *latex) font(name, tag string, s *scanner) (closing string) {
	element, _, _ := strings.Cut(tag, " ")
	before, after := "<"+tag+">", "</"+element+">"
	typewriter := l.typewriter
	l.typewriter = typewriter || element == "code"
	// Polygon's \bf{...} takes an argument, where LaTeX's is a declaration.
	if isDeclaration.MatchString(name) && !s.at("{") {
		s.while(isSpaceInLine)
		l.write(before)
		return after
	}
	l.wrap(before, s.argument(), after)
	l.typewriter = typewriter
	return ""
}

func (l *latex) inline(name string, s *scanner) {
	switch name {
	case `\`, "newline", "linebreak":
		s.skip("*")
		if s.at("[") {
			s.option()
		}
		l.write("<br>")
	case "url":
		address := addressEscapes.Replace(s.argument())
		l.write(`<a href="` + html.EscapeString(address) + `">` + html.EscapeString(address) + "</a>")
	case "href":
		l.wrap(`<a href="`+html.EscapeString(addressEscapes.Replace(s.argument()))+`">`, s.argument(), "</a>")
	case "textcolor":
		l.wrap(`<span style="color:`+html.EscapeString(s.argument())+`">`, s.argument(), "</span>")
	case "footnote":
		l.footnotes = append(l.footnotes, s.argument())
		l.write(fmt.Sprintf(`<sup><a href="#fn:%d">%[1]d</a></sup>`, len(l.footnotes)))
	case "ref", "autoref", "cref", "eqref":
		l.literal(l.references[s.argument()])
	case "ensuremath":
		l.formula(s.argument(), false)
	case "textunderscore":
		l.write("_")
	case "enquote":
		l.wrap("“", s.argument(), "”")
	case "symbol":
		if code, err := strconv.ParseInt(s.argument(), 10, 32); err == nil {
			l.literal(string(rune(code)))
		}
	default:
		l.unknown(name, s)
	}
}

// unknown keeps the words in a command's arguments. A bare command may stand for a
// value that matters, so it is shown as it was written.
func (l *latex) unknown(name string, s *scanner) {
	symbol, isMaths := mathSymbols[name]
	switch {
	case name == "" || !isLetter(name[0]):
		l.literal(name)
	case isMaths:
		l.literal(strings.TrimSpace(symbol))
	case !s.at("{") || s.at("{}"):
		l.literal(`\` + name)
	}
}

func (l *latex) verbatim(environment, content string) {
	s := scanner(content)
	switch environment {
	case "":
		l.write("<code>" + html.EscapeString(content) + "</code>")
		return
	case "comment":
		return
	case "minted":
		s.option()
		s.argument()
	case "lstlisting", "Verbatim":
		s.option()
	}
	l.write("<pre>" + html.EscapeString(strings.TrimRight(string(s), " \t\n")) + "</pre><p>")
}
