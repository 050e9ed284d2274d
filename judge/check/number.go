package check

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"unsafe"
)

// tolerance is how far a number may be from the answer's. The zero value allows nothing.
type tolerance struct {
	absolute, relative float64
	within             func(t tolerance, expected, found float64) bool
}

func (t tolerance) accepts(expected, found token) bool {
	if t.within == nil {
		return false
	}
	a, ok := expected.number()
	if !ok {
		return false
	}
	b, ok := found.number()
	return ok && t.within(t, a, b)
}

func kattisTolerance(absolute, relative *float64) tolerance {
	t := tolerance{absolute: -1, relative: -1}
	if absolute != nil {
		t.absolute = *absolute
	}
	if relative != nil {
		t.relative = *relative
	}
	if t.absolute >= 0 || t.relative >= 0 {
		t.within = withinEither
	}
	return t
}

// withinEither leaves numbers that overflow to be compared as text.
func withinEither(t tolerance, expected, found float64) bool {
	distance := math.Abs(expected - found)
	return !math.IsInf(expected, 0) && !math.IsInf(found, 0) &&
		(distance <= t.absolute || distance <= t.relative*math.Abs(expected))
}

const (
	testlibSlack    = 1e-15
	testlibInfinity = 1e300
)

func testlibAbsolute(limit float64) tolerance {
	return tolerance{absolute: limit + testlibSlack, within: func(t tolerance, expected, found float64) bool {
		return expected == found || math.Abs(expected-found) <= t.absolute
	}}
}

func testlibRelative(limit float64) tolerance {
	return tolerance{relative: limit + testlibSlack, within: func(t tolerance, expected, found float64) bool {
		if math.Abs(expected) > testlibInfinity || math.Abs(found) > testlibInfinity {
			return min(expected, found) > testlibInfinity || max(expected, found) < -testlibInfinity
		}
		a, b := expected*(1-t.relative), expected*(1+t.relative)
		return math.Abs(expected-found) <= t.relative || min(a, b) <= found && found <= max(a, b)
	}}
}

// parseReal reads text that the grammar of reals accepts. Overflow gives an infinity.
func parseReal(text []byte) float64 {
	value, _ := strconv.ParseFloat(unsafe.String(unsafe.SliceData(text), len(text)), 64)
	return value
}

// numeral reads a number of any length in pieces, as ±0.digits × 10^(scale ± exponent).
type numeral struct {
	state                      state
	digits                     []byte
	scale, exponent            int
	negative, negativeExponent bool
	inFraction, inExponent     bool
}

const (
	// keptDigits is as many as can decide the rounding to a float64.
	keptDigits = 770
	// hugeExponent outweighs the scale of any output.
	hugeExponent = 1 << 50
)

func (n *numeral) add(piece []byte) {
	if n.state == dead {
		return
	}
	n.state = reals.run(n.state, piece)
	if !n.inExponent {
		mantissa, exponent, found := bytes.Cut(piece, []byte{'e'})
		if !found {
			mantissa, exponent, found = bytes.Cut(piece, []byte{'E'})
		}
		whole, fraction, point := bytes.Cut(mantissa, []byte{'.'})
		n.negative = n.negative || bytes.HasPrefix(whole, []byte{'-'})
		n.addDigits(bytes.TrimLeft(whole, "+-"))
		n.inFraction = n.inFraction || point
		n.addDigits(fraction)
		piece, n.inExponent = exponent, found
	}
	n.negativeExponent = n.negativeExponent || bytes.HasPrefix(piece, []byte{'-'})
	for _, digit := range bytes.TrimLeft(piece, "+-") {
		n.exponent = min(n.exponent*10+int(digit-'0'), hugeExponent)
	}
}

func (n *numeral) addDigits(run []byte) {
	if !n.inFraction {
		n.scale += len(run)
	}
	if len(n.digits) == 0 {
		significant := bytes.TrimLeft(run, "0")
		n.scale -= len(run) - len(significant)
		run = significant
	}
	n.digits = append(n.digits, run[:min(len(run), keptDigits-len(n.digits))]...)
}

func (n *numeral) value() (value float64, ok bool) {
	if !reals.accepts(n.state) {
		return 0, false
	}
	exponent := n.exponent
	if n.negativeExponent {
		exponent = -exponent
	}
	value = parseReal(fmt.Appendf(nil, "0.%se%d", n.digits, n.scale+exponent))
	if n.negative {
		value = -value
	}
	return value, true
}
