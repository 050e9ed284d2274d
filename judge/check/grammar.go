package check

import (
	"math/bits"
	"strconv"
)

// grammar is an automaton for tokens of one kind between white space. Each row
// packs the next state for every state, so a step is one shift and takes a cycle.
type grammar struct {
	name string
	rows [256]uint64
	// least and most bound the integers, where they are set.
	least, most string
}

// state is a bit offset into a row.
type state uint64

const (
	stateBits       = 6
	between   state = 0
	dead      state = 9 * stateBits
)

// step leads on the given bytes from one numbered state to another. State 0 is
// between tokens, and at most 8 may be used.
type step struct {
	from int
	on   string
	to   int
}

const (
	digits = "0123456789"
	blank  = " \t\n\r"
)

var (
	// Integers have one spelling: no plus, no leading zero and no "-0".
	integers = newGrammar("an integer", []step{
		{0, "-", 1}, {0, "0", 2}, {0, digits[1:], 3}, {1, digits[1:], 3}, {3, digits, 3},
		{2, blank, 0}, {3, blank, 0},
	})
	reals = newGrammar("a number", []step{
		{0, "+-", 1}, {0, digits, 2}, {1, digits, 2}, {2, digits, 2},
		{0, ".", 3}, {1, ".", 3}, {2, ".", 4}, {3, digits, 4}, {4, digits, 4},
		{2, "eE", 5}, {4, "eE", 5}, {5, "+-", 6}, {5, digits, 7}, {6, digits, 7}, {7, digits, 7},
		{2, blank, 0}, {4, blank, 0}, {7, blank, 0},
	})
	yesOrNo = newGrammar("YES or NO", []step{
		{0, "yY", 1}, {1, "eE", 2}, {2, "sS", 4}, {0, "nN", 3}, {3, "oO", 4}, {4, blank, 0},
	})
)

func newGrammar(name string, steps []step) *grammar {
	g := &grammar{name: name}
	for b := range g.rows {
		for from := between; from <= dead; from += stateBits {
			g.rows[b] |= uint64(dead) << from
		}
	}
	for _, s := range append(steps, step{0, blank, 0}) {
		for _, b := range []byte(s.on) {
			g.rows[b] ^= (uint64(dead) ^ uint64(s.to*stateBits)) << (s.from * stateBits)
		}
	}
	return g
}

func (g *grammar) within(size int) *grammar {
	least := int64(-1) << (size - 1)
	return &grammar{
		name: "a " + strconv.Itoa(size) + "-bit integer", rows: g.rows,
		least: strconv.FormatInt(least, 10), most: strconv.FormatInt(^least, 10),
	}
}

func (g *grammar) run(s state, text []byte) state {
	rows, at := &g.rows, uint64(s)
	for ; len(text) >= 4; text = text[4:] {
		at = rows[text[0]] >> (at & 63)
		at = rows[text[1]] >> (at & 63)
		at = rows[text[2]] >> (at & 63)
		at = rows[text[3]] >> (at & 63)
	}
	for _, b := range text {
		at = rows[b] >> (at & 63)
	}
	return state(at & 63)
}

// accepts reports whether a token may end in the state.
func (g *grammar) accepts(s state) bool {
	return s != between && state(g.rows[' ']>>s&63) == between
}

// fits reports whether a well-formed token is within the grammar's range.
func (g *grammar) fits(token []byte) bool {
	if g.most == "" || len(token) < len(g.most) {
		return true
	}
	bound := g.most
	if token[0] == '-' {
		bound = g.least
	}
	return len(token) < len(bound) || len(token) == len(bound) && string(token) <= bound
}

// allows reports whether a text that ends in white space has only good tokens.
// A range, if there is one, must be that of 64 bits.
func (g *grammar) allows(text []byte) bool {
	if g.run(between, text) != between {
		return false
	}
	if g.most == "" {
		return true
	}
	// Only a run of 19 digits can overflow. Digits alone have this bit set.
	const digitBits, safeDigits = 0x10 * eachByte, 18
	for i, run := 0, 0; i < len(text); i += 8 {
		var others uint64
		if i+8 <= len(text) {
			others = ^eightBytes(text[i:]) & digitBits
		}
		run += bits.TrailingZeros64(others) / 8
		if run > safeDigits && !g.fits(testlibSpace.before(text[len(testlibSpace.through(text[:i])):])) {
			return false
		}
		if others != 0 {
			run = bits.LeadingZeros64(others) / 8
		}
	}
	return true
}
