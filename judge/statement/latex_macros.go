package statement

import (
	"strconv"
	"strings"
)

type macro struct {
	arguments int
	// optional means that the first argument is in brackets, and else is fallback.
	optional       bool
	fallback, body string
}

// expander rewrites LaTeX without its comments, macros, conditions and \input.
type expander struct {
	files  folder
	macros map[string]macro
	out    strings.Builder
	read   int
}

func (e *expander) expand(s scanner, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	if e.read += len(s) + 1; e.read > maxText {
		return errTooLong
	}
	for {
		e.out.WriteString(s.while(func(c byte) bool { return c != '\\' && c != '%' }))
		switch {
		case s == "":
			return nil
		case s.skip("%"):
			s.until("\n")
			if s.while(isSpaceInLine); s.at("\n") {
				e.out.WriteString("\n") // the empty line still ends a paragraph
			}
		default:
			if err := e.command(&s, depth); err != nil {
				return err
			}
		}
	}
}

func (e *expander) command(s *scanner, depth int) error {
	start := *s
	copyRead := func() { e.out.WriteString(string(start[:len(start)-len(*s)])) }
	s.take(1)
	if _, _, found := s.verbatimAfterBackslash(); found {
		copyRead()
		return nil
	}
	*s = start
	name := s.command()
	if m, defined := e.macros[name]; defined {
		return e.call(m, s, depth)
	}
	switch name {
	case "newcommand", "renewcommand", "providecommand", "def", "gdef", "DeclareMathOperator", "newenvironment":
		e.define(name, s)
	case "begin", "end":
		if m, defined := e.macros[name+" "+s.argument()]; defined {
			return e.call(m, s, depth)
		}
		copyRead()
	case "url", "href": // a percent sign in an address starts no comment
		s.argument()
		copyRead()
	case "input", "include", "verbatiminput", "lstinputlisting":
		s.option()
		return e.input(s.argument(), strings.HasPrefix(name, "in"), depth)
	case "iffalse":
		skipBranch(s, true)
	case "else":
		skipBranch(s, false)
	case "ifplastex", "iftrue", "fi":
	default:
		copyRead()
	}
	return nil
}

func skipBranch(s *scanner, stopAtElse bool) {
	for *s != "" {
		s.while(func(c byte) bool { return c != '\\' })
		if name := s.command(); name == "fi" || name == "else" && stopAtElse {
			return
		}
	}
}

func (e *expander) define(command string, s *scanner) {
	s.skip("*")
	name := strings.TrimPrefix(strings.TrimSpace(s.argument()), `\`)
	var m macro
	if strings.HasSuffix(command, "def") {
		m.arguments = strings.Count(s.while(func(c byte) bool { return c != '{' }), "#")
	} else {
		m.arguments, _ = strconv.Atoi(s.option())
		m.optional = s.at("[")
		m.fallback = s.option()
	}
	m.body = s.argument()
	switch command {
	case "DeclareMathOperator":
		m.body = `\operatorname{` + m.body + "}"
	case "newenvironment":
		e.macros["end "+name] = macro{body: s.argument()}
		name = "begin " + name
	}
	e.macros[name] = m
}

func (e *expander) call(m macro, s *scanner, depth int) error {
	var pairs []string
	for i := range min(m.arguments, 9) {
		argument := m.fallback
		if i > 0 || !m.optional {
			argument = s.argument()
		} else if s.at("[") {
			argument = s.option()
		}
		parameter := "#" + strconv.Itoa(i+1)
		if strings.Count(m.body, parameter)*len(argument) > maxText {
			return errTooLong
		}
		pairs = append(pairs, parameter, argument)
	}
	e.read += len(m.body)
	// A space keeps "\le\maxn" from becoming one command.
	if written := e.out.String(); endsInCommand(written[max(0, len(written)-32):]) {
		e.out.WriteString(" ")
	}
	return e.expand(scanner(strings.NewReplacer(pairs...).Replace(m.body)), depth+1)
}

func endsInCommand(s string) bool {
	rest := strings.TrimRightFunc(s, func(r rune) bool { return r < 0x80 && isLetter(byte(r)) }) //nolint:gosec // It is ASCII.
	return rest != s && strings.HasSuffix(rest, `\`)
}

func (e *expander) input(name string, isTeX bool, depth int) error {
	f, found := e.files.find(name + ".tex")
	if !found {
		if f, found = e.files.find(name); !found {
			e.out.WriteString(`\includegraphics{` + name + "}") // shown as missing
			return nil
		}
	}
	content, _, err := readText(f, maxText+1)
	if err != nil {
		return err
	}
	if !isTeX {
		content = `\begin{verbatim}` + content + `\end{verbatim}`
	}
	return e.expand(scanner(content), depth+1)
}
