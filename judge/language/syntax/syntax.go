// Package syntax cuts source code into tokens, for colouring and comparing it.
// It takes any text, in time proportional to its length. A general lexer would
// load hundreds of languages at every start, and backtrack on hostile code.
package syntax

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is a token's class.
type Kind uint8

// The kinds. A Mark is one character of punctuation. Blanks are not tokens.
const (
	Mark Kind = iota
	Name
	Keyword
	Number
	String
	Comment
	Newline
)

// Token is a piece of a source.
type Token struct {
	Kind Kind
	// Text is in lower case where the language ignores case.
	Text string
	// Start and End are offsets in bytes.
	Start, End int
}

// Tokens yields the tokens of a text in order.
func (s *Syntax) Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		keywords := map[string]bool{}
		for word := range strings.FieldsSeq(s.keywords) {
			keywords[word] = true
		}
		for at := 0; at < len(text); {
			if r, size := utf8.DecodeRuneInString(text[at:]); r != '\n' && unicode.IsSpace(r) {
				at += size
				continue
			}
			kind, size := s.next(text[at:], at == 0 || text[at-1] <= ' ')
			t := Token{kind, text[at : at+size], at, at + size}
			if kind == Name && s.anyCase {
				t.Text = strings.ToLower(t.Text)
			}
			if kind == Name && keywords[t.Text] {
				t.Kind = Keyword
			}
			if at += size; !yield(t) {
				return
			}
		}
	}
}

// next finds the kind and the length of the token that starts rest.
func (s *Syntax) next(rest string, apart bool) (Kind, int) {
	for _, e := range s.comments {
		if strings.HasPrefix(rest, e.open) && (apart || !e.apart) {
			return Comment, e.length(rest)
		}
	}
	for _, e := range s.strings {
		if strings.HasPrefix(rest, e.open) {
			return String, e.length(rest)
		}
	}
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case first == '\n':
		return Newline, size
	case '0' <= first && first <= '9':
		return Number, size + span(rest[size:], func(r rune) bool { return inName(r) || r == '.' || r == '\'' && s.runes })
	case inName(first) || first == '#':
		return Name, size + span(rest[size:], inName)
	case first == '\'' && s.runes:
		if length := runeLength(rest); length > 0 {
			return String, length
		}
	}
	return Mark, size
}

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func span(text string, within func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, within))
}

// runeLength is 0 for an apostrophe that opens no character, such as a lifetime's in Rust.
func runeLength(rest string) int {
	const longest = len(`'\U0010FFFF'`)
	literal := rest[:single.length(rest[:min(len(rest), longest)])]
	if len(literal) > 2 && strings.HasSuffix(literal, "'") && (literal[1] == '\\' || utf8.RuneCountInString(literal) == 3) {
		return len(literal)
	}
	return 0
}

func (e enclosure) length(rest string) int {
	for at := len(e.open); at < len(rest); at++ {
		switch {
		case e.oneLine && rest[at] == '\n':
			return at
		case e.escapes && rest[at] == '\\':
			at++
		case e.close != "" && strings.HasPrefix(rest[at:], e.close):
			return at + len(e.close)
		}
	}
	return len(rest)
}
