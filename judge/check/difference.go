package check

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"
)

// excerptSize is how many bytes a message shows on each side of a difference.
const excerptSize = 24

const endOfOutput = "the end of the output"

var newline = setOf("\n")

func (p *pair) differs(expected, found string) string {
	return fmt.Sprintf("line %d: expected %s, found %s", p.output.line(), expected, found)
}

func (p *pair) tokenDifference(rule *tokenRule, expected, found []byte) string {
	if rule.unordered && len(expected) > 0 {
		return p.differs(rule.grammar.name, quoteOr(endOfOutput, found, 0))
	}
	at := rule.agreement(expected, found)
	return p.differs(quoteOr(endOfOutput, expected, at), quoteOr(endOfOutput, found, at))
}

// lineDifference reports the lines that the two sides have reached.
func (p *pair) lineDifference() string {
	expected, found := p.answer.quoteLine(false), p.output.quoteLine(false)
	if expected == found {
		expected, found = p.answer.quoteLine(true), p.output.quoteLine(true)
	}
	return p.differs(expected, found)
}

func (s *stream) quoteLine(withEnd bool) string {
	ahead := s.ahead(lookBack)
	behind := s.buffer[max(0, s.next-lookBack):s.next]
	behind = behind[len(newline.through(behind)):]
	size := len(newline.before(ahead))
	if withEnd {
		size = min(size+1, len(ahead))
	}
	line := slices.Concat(behind, ahead[:size])
	if !withEnd {
		line = bytes.TrimSuffix(line, []byte{'\r'})
	}
	if len(ahead) > 0 {
		return quoteOr("an empty line", line, len(behind))
	}
	return quoteOr(endOfOutput, line, len(behind))
}

// around copies the part of a long token that lies around an offset in the buffer.
func (s *stream) around(at int, space *byteSet) []byte {
	return slices.Clone(space.before(s.buffer[max(0, at-lookBack):min(s.end, at+lookBack)]))
}

// quoteOr shows the text around an offset, escaped so that all of it is visible.
func quoteOr(ifEmpty string, text []byte, at int) string {
	if len(text) == 0 {
		return ifEmpty
	}
	start := max(0, min(at, len(text))-excerptSize)
	end := min(len(text), start+2*excerptSize-utf8.UTFMax)
	start, end = runeStart(text, start), runeStart(text, end)
	quoted := strconv.Quote(string(text[start:end]))
	if start > 0 {
		quoted = "..." + quoted
	}
	if end < len(text) {
		quoted += "..."
	}
	return quoted
}

// runeStart moves an offset back out of the middle of a character.
func runeStart(text []byte, at int) int {
	for back := 0; back < utf8.UTFMax && at-back >= 0; back++ {
		if at == len(text) || utf8.RuneStart(text[at-back]) {
			return at - back
		}
	}
	return at
}
