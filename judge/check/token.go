package check

import "slices"

// shortToken is the size of the longest token that is looked at in one piece.
const shortToken = 512

// token is a word of the output or the answer.
type token struct {
	text []byte     // all of it, or of a long one the part worth showing
	long *longToken // what is known of the rest
}

// longToken sums up a token that passes by in pieces.
type longToken struct {
	rule    *tokenRule
	state   state // in the rule's grammar
	numeral numeral
}

func (t token) is(g *grammar) bool {
	if t.long != nil {
		return g.accepts(t.long.state) && g.fits(t.text)
	}
	return len(t.text) > 0 && g.accepts(g.run(between, t.text)) && g.fits(t.text)
}

func (t token) number() (value float64, ok bool) {
	if t.long != nil {
		return t.long.numeral.value()
	}
	if !t.is(reals) {
		return 0, false
	}
	return parseReal(t.text), true
}

// shortToken returns the next token without consuming it. A result longer than
// the constant of that name may be just the token's start.
func (s *stream) shortToken(space *byteSet) []byte {
	for size := 0; ; {
		window := s.buffer[s.next:min(s.end, s.next+shortToken+1)]
		size += len(space.before(window[size:]))
		if size < len(window) || size > shortToken || !s.fill() {
			return s.buffer[s.next : s.next+size]
		}
	}
}

// read consumes the token's next piece, which is empty at its end.
func (t *longToken) read(s *stream) []byte {
	piece := t.rule.space.before(s.window())
	s.next += len(piece)
	if t.rule.grammar != nil {
		t.state = t.rule.grammar.run(t.state, piece)
	}
	if t.rule.tolerance.within != nil {
		t.numeral.add(piece)
	}
	return piece
}

func (p *pair) nextLongTokens(shared *tokenRule) (expected, found token, equal bool) {
	rule := *shared // a copy, so that the caller's rule can stay on its stack
	expected = token{slices.Clone(p.answer.shortToken(rule.space)), &longToken{rule: &rule}}
	found = token{slices.Clone(p.output.shortToken(rule.space)), &longToken{rule: &rule}}

	var a, b []byte
	agreed := 0
	for {
		if len(a) == 0 {
			a = expected.long.read(&p.answer)
		}
		if len(b) == 0 {
			b = found.long.read(&p.output)
		}
		n := rule.agreement(a, b)
		if n == 0 {
			break
		}
		a, b, agreed = a[n:], b[n:], agreed+n
	}
	equal = len(a) == 0 && len(b) == 0
	if !equal && agreed >= shortToken {
		expected.text = p.answer.around(p.answer.next-len(a), rule.space)
		found.text = p.output.around(p.output.next-len(b), rule.space)
	}
	if rule.grammar != nil || rule.tolerance.within != nil {
		for len(expected.long.read(&p.answer))+len(found.long.read(&p.output)) > 0 {
		}
	}
	return expected, found, equal
}
