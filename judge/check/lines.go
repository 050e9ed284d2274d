package check

import (
	"bytes"

	"gavel/judge/problem"
)

// A lineRule is asked wherever the two sides differ. It forgives the difference
// by consuming it, or refuses. last is the latest byte they shared, other than CR.
type lineRule func(p *pair, last byte) (forgiven bool)

var lineRules = map[problem.Rule]lineRule{
	problem.Lines: forgiveTrailingBlanks,
	problem.Exact: forgiveLineEnds,
	"fcmp":        forgiveLikeFcmp,
	"lcmp":        forgiveLikeLcmp,
}

var (
	returns     = setOf("\r")
	lineBlanks  = setOf(" \t\r")
	spaceInLine = setOf(" \t\v\f\r")
)

func (p *pair) compareLines(forgive lineRule) (difference string) {
	last := byte('\n')
	for {
		if shared, _ := p.common(); len(shared) > 0 {
			if text := bytes.TrimRight(shared, "\r"); len(text) > 0 {
				last = text[len(text)-1]
			}
			p.advance(len(shared))
			continue
		}
		if p.ended() {
			return ""
		}
		if !forgive(p, last) {
			return p.lineDifference()
		}
	}
}

func (p *pair) ended() bool { return p.answer.peek() == endOfFile && p.output.peek() == endOfFile }

func (s *stream) atLineEnd() bool {
	b := s.peek()
	return b == '\n' || b == endOfFile
}

// endLines skips the blanks, and reports whether both lines end there.
func (p *pair) endLines(blanks *byteSet) bool {
	p.answer.skip(blanks)
	p.output.skip(blanks)
	return p.answer.atLineEnd() && p.output.atLineEnd()
}

func forgiveTrailingBlanks(p *pair, _ byte) bool {
	if !p.endLines(lineBlanks) {
		return false
	}
	if p.answer.peek() == p.output.peek() {
		return true
	}
	p.answer.takeNewline()
	p.output.takeNewline()
	return true
}

func forgiveLineEnds(p *pair, last byte) bool {
	if !p.endLines(returns) {
		return false
	}
	if p.answer.peek() == p.output.peek() {
		return true
	}
	if last == '\n' {
		return false // one side has an empty line more
	}
	p.answer.takeNewline()
	p.output.takeNewline()
	return p.endLines(returns) && p.ended()
}

func forgiveLikeFcmp(p *pair, last byte) bool {
	if p.answer.skip(returns) || p.output.skip(returns) {
		return true
	}
	if last == '\n' && p.answer.atLastEmptyLine() || p.output.atLineEnd() && p.answer.peek() == endOfFile {
		return p.endBoth()
	}
	// An output that has ended reads as empty lines.
	return p.output.peek() == endOfFile && p.answer.takeNewline()
}

func forgiveLikeLcmp(p *pair, last byte) bool {
	if p.answer.skip(returns) || p.output.skip(returns) {
		return true
	}
	if last == '\n' && p.answer.atLastEmptyLine() {
		return p.endBoth()
	}
	answerSpaced := p.answer.skip(spaceInLine) || whiteSpace[last]
	outputSpaced := p.output.skip(spaceInLine) || whiteSpace[last]
	switch {
	case !p.answer.atLineEnd() || !p.output.atLineEnd():
		return answerSpaced == outputSpaced && p.answer.peek() == p.output.peek()
	case p.answer.peek() == endOfFile:
		return p.endBoth()
	case p.output.peek() == endOfFile:
		return p.answer.takeNewline()
	}
	return true
}

// atLastEmptyLine reports whether at most a newline is left. testlib does not
// count such a line as part of the answer.
func (s *stream) atLastEmptyLine() bool {
	rest := s.ahead(2)
	return len(rest) == 0 || string(rest) == "\n"
}

// endBoth applies testlib's rule that only white space may follow the answer.
func (p *pair) endBoth() bool {
	p.answer.takeNewline()
	p.output.skip(testlibSpace)
	return p.output.peek() == endOfFile
}
