package statement

import (
	"strings"
	"unicode/utf8"
)

// maxOption bounds the search for the end of an optional argument, in bytes.
const maxOption = 500

// scanner is the TeX that is still to be read. It forgives what TeX would not: an
// argument or environment that is never closed runs to the end.
type scanner string

func (s *scanner) take(n int) string {
	n = min(n, len(*s))
	taken := (*s)[:n]
	*s = (*s)[n:]
	return string(taken)
}

// next reads one character.
func (s *scanner) next() string {
	_, size := utf8.DecodeRuneInString(string(*s))
	return s.take(size)
}

func (s *scanner) at(prefix string) bool { return strings.HasPrefix(string(*s), prefix) }

func (s *scanner) skip(prefix string) bool {
	found := s.at(prefix)
	if found {
		s.take(len(prefix))
	}
	return found
}

func (s *scanner) while(wanted func(byte) bool) string {
	n := 0
	for n < len(*s) && wanted((*s)[n]) {
		n++
	}
	return s.take(n)
}

// until reads through end, and returns what came before it.
func (s *scanner) until(end string) string {
	before, after, _ := strings.Cut(string(*s), end)
	*s = scanner(after)
	return before
}

func isSpace(c byte) bool       { return c == ' ' || c == '\t' || c == '\n' }
func isSpaceInLine(c byte) bool { return c == ' ' || c == '\t' }

// command reads a backslash and returns the name after it.
func (s *scanner) command() string {
	s.take(1)
	if name := s.while(isLetter); name != "" {
		return name
	}
	return s.next()
}

// argument reads a group, without its braces, or else a single token.
func (s *scanner) argument() string {
	s.while(isSpace)
	start := *s
	switch {
	case s.at(`\`):
		s.command()
		return string(start[:len(start)-len(*s)])
	case !s.skip("{"):
		return s.next()
	}
	for depth := 1; *s != ""; {
		switch s.take(1) {
		case `\`:
			if s.at("verb") || s.at(`begin{`) {
				s.verbatimAfterBackslash()
			} else {
				s.take(1)
			}
		case "{":
			depth++
		case "}":
			if depth--; depth == 0 {
				return string(start[1 : len(start)-len(*s)-1])
			}
		}
	}
	return string(start[1:])
}

// verbatimEnvironments hold text that is not TeX.
var verbatimEnvironments = []string{"verbatim", "verbatim*", "Verbatim", "lstlisting", "minted", "comment"}

// verbatimAfterBackslash reads a \verb or a verbatim environment, if one is next, and
// returns its content. Otherwise it reads nothing.
func (s *scanner) verbatimAfterBackslash() (environment, content string, found bool) {
	for _, name := range verbatimEnvironments {
		if s.at("begin{") && s.skip("begin{"+name+"}") {
			return name, s.until(`\end{` + name + "}"), true
		}
	}
	rest := *s
	if name := rest.while(isLetter); name != "verb" && name != "lstinline" {
		return "", "", false
	}
	rest.skip("*")
	content = rest.until(strings.Replace(rest.next(), "{", "}", 1))
	*s = rest
	return "", content, true
}

// option reads an optional argument in square brackets, if there is one.
func (s *scanner) option() string {
	rest := *s
	rest.while(isSpaceInLine)
	if !rest.skip("[") || !strings.Contains(string(rest[:min(len(rest), maxOption)]), "]") {
		return ""
	}
	option := rest.until("]")
	*s = rest
	return option
}

// body reads through the end of the named environment, and returns what it holds.
func (s *scanner) body(name string) string {
	begin, end := `\begin{`+name+"}", `\end{`+name+"}"
	start := *s
	for open := 1; open > 0; {
		if !strings.Contains(string(*s), end) {
			*s = ""
			return string(start)
		}
		open += strings.Count(s.until(end), begin) - 1
	}
	return string(start[:len(start)-len(*s)-len(end)])
}

// split cuts s at each separator that is outside all groups and environments.
func (s scanner) split(separator string) (pieces []string) {
	start := s
	for s != "" {
		switch length := len(start) - len(s); {
		case s.skip(separator):
			pieces, start = append(pieces, string(start[:length])), s
		case s.at("{"):
			s.argument()
		case s.skip(`\`):
			if _, _, found := s.verbatimAfterBackslash(); found {
				continue
			}
			if s.skip("begin") {
				s.body(s.argument())
			} else {
				s.take(1)
			}
		default:
			s.take(1)
		}
	}
	return append(pieces, string(start))
}
