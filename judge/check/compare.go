package check

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"sync"

	"gavel/judge/problem"
)

// Compare judges an output by a built-in rule, in constant memory. An empty
// difference means accepted; otherwise it says where the output first differs,
// and the rest of the output is left unread. An error is a failed read, or an
// answer that the rule cannot parse.
func Compare(c problem.Comparison, output, answer io.Reader) (difference string, err error) {
	if !Known(c.Rule) {
		return "", fmt.Errorf("unknown comparison rule %q", c.Rule)
	}
	p := pairs.Get().(*pair)
	defer p.release()
	p.output.open(output)
	p.answer.open(answer)

	// An output may repeat the answer's byte order mark. testlib allows one anyway.
	if p.answer.skipBOM() || c.Rule.IsTestlib() {
		p.output.skipBOM()
	}
	if rule, ok := lineRules[c.Rule]; ok {
		difference = p.compareLines(rule)
	} else {
		rule := tokenRuleFor(c)
		difference, err = p.compareTokens(&rule)
	}
	// A failed read looks like the end of a file, so it overrules what was found.
	if failure := cmp.Or(p.output.failure("output"), p.answer.failure("answer")); failure != nil {
		return "", failure
	}
	return difference, err
}

// Known reports whether Compare has the rule.
func Known(rule problem.Rule) bool {
	return rule == problem.Tokens || lineRules[rule] != nil || testlibTokenRules[rule] != nil
}

// pair is an output and its answer, read side by side.
type pair struct{ output, answer stream }

var pairs = sync.Pool{New: func() any { return new(pair) }}

func (p *pair) release() {
	p.output.open(nil)
	p.answer.open(nil)
	pairs.Put(p)
}

// common returns unread bytes that both sides share, and whether one side's
// window ended before they differed.
func (p *pair) common() (shared []byte, exhausted bool) {
	answer, output := p.answer.window(), p.output.window()
	n := commonPrefix(answer, output)
	return answer[:n], n > 0 && n == min(len(answer), len(output))
}

func (p *pair) advance(n int) {
	p.answer.next += n
	p.output.next += n
}

func commonPrefix(a, b []byte) int {
	n := min(len(a), len(b))
	if bytes.Equal(a[:n], b[:n]) {
		return n
	}
	i := 0
	for i+8 <= n && eightBytes(a[i:]) == eightBytes(b[i:]) {
		i += 8
	}
	for a[i] == b[i] {
		i++
	}
	return i
}
