package check

import (
	"bytes"
	"fmt"
	"hash/maphash"

	"gavel/judge/problem"
)

// tokenRule compares the words between white space.
type tokenRule struct {
	space       *byteSet
	ignoreCase  bool
	strictSpace bool
	tolerance   tolerance
	grammar     *grammar // what each token of the answer must be, if anything
	single      bool     // only the answer's first token counts
	alone       bool     // and no other may follow it
	unordered   bool
}

// testlibTokenRules lacks the two checkers that read lines. The "Case 1:"
// checkers accept the same outputs as wcmp does, since integers have one spelling.
var testlibTokenRules = map[problem.Rule]*tokenRule{
	"wcmp":     {},
	"caseicmp": {},
	"casencmp": {},
	"casewcmp": {},
	"ncmp":     {grammar: integers.within(64)},
	"uncmp":    {grammar: integers.within(64), unordered: true},
	"icmp":     {grammar: integers.within(32), single: true},
	"hcmp":     {grammar: integers, single: true, alone: true},
	"yesno":    {grammar: yesOrNo, ignoreCase: true, single: true},
	"nyesno":   {grammar: yesOrNo, ignoreCase: true},
	"rcmp4":    {grammar: reals, tolerance: testlibRelative(1e-4)},
	"rcmp6":    {grammar: reals, tolerance: testlibRelative(1e-6)},
	"rcmp9":    {grammar: reals, tolerance: testlibRelative(1e-9)},
	"dcmp":     {grammar: reals, tolerance: testlibRelative(1e-6), single: true},
	"acmp":     {grammar: reals, tolerance: testlibAbsolute(1.5e-6), single: true},
	"rcmp":     {grammar: reals, tolerance: testlibAbsolute(1.5e-6), single: true},
	"rncmp":    {grammar: reals, tolerance: testlibAbsolute(1.5e-5)},
}

func tokenRuleFor(c problem.Comparison) tokenRule {
	if c.Rule == problem.Tokens {
		return tokenRule{
			space: whiteSpace, ignoreCase: c.IgnoreCase, strictSpace: c.StrictSpace,
			tolerance: kattisTolerance(c.AbsoluteTolerance, c.RelativeTolerance),
		}
	}
	rule := *testlibTokenRules[c.Rule]
	rule.space = testlibSpace
	return rule
}

// equalStreak is how many equal tokens in a row make it worth trying to skip in bulk.
const equalStreak = 8

func (p *pair) compareTokens(rule *tokenRule) (difference string, err error) {
	var balance multiset
	bulk, streak := !rule.single, equalStreak
	for first := true; ; first = false {
		if bulk && streak >= equalStreak {
			bulk, streak = p.skipEqualTokens(rule), 0
		}
		if rule.strictSpace && !p.skipEqualSpace() {
			return p.lineDifference(), nil
		}
		p.answer.skip(rule.space)
		p.output.skip(rule.space)
		if rule.single && !first {
			return p.afterSingleToken(rule)
		}
		expected, found, equal := p.nextTokens(rule)
		ended := len(expected.text) == 0
		if rule.grammar != nil && (!ended || rule.single) && !expected.is(rule.grammar) {
			return "", p.badAnswer(rule.grammar.name, expected.text)
		}
		switch {
		case equal && ended:
			return balance.difference(), nil
		case equal:
			streak++
		case rule.tolerance.accepts(expected, found):
			streak = 0
		case rule.unordered && !ended && found.is(rule.grammar):
			balance.exchange(expected.text, found.text)
		default:
			return p.tokenDifference(rule, expected.text, found.text), nil
		}
	}
}

// skipEqualTokens passes whole tokens that are the same byte for byte. It
// reports false if one breaks the grammar, which the caller will then come upon.
func (p *pair) skipEqualTokens(rule *tokenRule) bool {
	for {
		shared, exhausted := p.common()
		whole := rule.space.through(shared)
		if rule.grammar != nil && !rule.grammar.allows(whole) {
			return false
		}
		p.advance(len(whole))
		if !exhausted || len(whole) < len(shared) {
			return true
		}
	}
}

func (p *pair) skipEqualSpace() bool {
	isSpace := func(b int) bool { return b != endOfFile && whiteSpace[b] }
	for {
		expected, found := p.answer.peek(), p.output.peek()
		if !isSpace(expected) && !isSpace(found) {
			return true
		}
		if expected != found {
			return false
		}
		p.advance(1)
	}
}

func (p *pair) afterSingleToken(rule *tokenRule) (difference string, err error) {
	if extra := p.answer.shortToken(rule.space); rule.alone && len(extra) > 0 {
		return "", p.badAnswer("the end of the file", extra)
	}
	if extra := p.output.shortToken(rule.space); len(extra) > 0 {
		return p.tokenDifference(rule, nil, extra), nil
	}
	return "", nil
}

func (p *pair) badAnswer(wanted string, found []byte) error {
	return fmt.Errorf("line %d of the answer file: expected %s, found %s",
		p.answer.line(), wanted, quoteOr("nothing", found, 0))
}

// nextTokens consumes a token on each side. At the end of a file it is empty.
func (p *pair) nextTokens(rule *tokenRule) (expected, found token, equal bool) {
	a, b := p.answer.shortToken(rule.space), p.output.shortToken(rule.space)
	if len(a) > shortToken || len(b) > shortToken {
		return p.nextLongTokens(rule)
	}
	p.answer.next += len(a)
	p.output.next += len(b)
	return token{text: a}, token{text: b}, len(a) == len(b) && rule.agreement(a, b) == len(a)
}

// agreement is how many leading bytes the rule takes for the same.
func (rule *tokenRule) agreement(a, b []byte) int {
	n := min(len(a), len(b))
	if bytes.Equal(a[:n], b[:n]) {
		return n
	}
	i := 0
	for i < n && (a[i] == b[i] || rule.ignoreCase && lower(a[i]) == lower(b[i])) {
		i++
	}
	return i
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// multiset tells in constant memory whether two collections hold the same
// members: it sums their hashes. The seeds are secret, so it errs once in 2^128.
type multiset [2]uint64

var multisetSeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func (m *multiset) exchange(added, removed []byte) {
	for i, seed := range multisetSeeds {
		m[i] += maphash.Bytes(seed, added) - maphash.Bytes(seed, removed)
	}
}

func (m *multiset) difference() string {
	if *m == (multiset{}) {
		return ""
	}
	return "the output has as many numbers as the answer, but not the same ones"
}
