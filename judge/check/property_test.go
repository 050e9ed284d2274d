package check_test

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"gavel/judge/problem"
)

var testlibRules = []problem.Rule{
	"acmp", "caseicmp", "casencmp", "casewcmp", "dcmp", "fcmp", "hcmp", "icmp", "lcmp", "ncmp",
	"nyesno", "rcmp", "rcmp4", "rcmp6", "rcmp9", "rncmp", "uncmp", "wcmp", "yesno",
}

// Each family holds tokens that some rules take for the same, and others do not.
var (
	spaces   = []string{" ", "\n", "\n", "\r\n", "  ", "\t", " \n", "\n\n", "\r", "\v", "", "\ufeff"}
	families = [][]string{
		{"0", "1", "-1", "7", "12345678", "2147483648", "-9223372036854775808", "9223372036854775808", "-0", "01"},
		{"1", "1.0", "1.00000000001", "1.0000005", "1.00001", "+1", "10e-1", ".1E1", "1.", "1e", "1e999", "1e305", "."},
		{"YES", "yes", "Yes", "NO", "no", "ye", "é", "\xff", "\x00"},
		{
			"1", "1." + strings.Repeat("0", 600), strings.Repeat("0", 511) + "1", "1" + strings.Repeat("0", 900) + "e-900",
			strings.Repeat("9", 513), strings.Repeat("ab", 400), strings.Repeat("aB", 400), strings.Repeat("ab", 400) + "c",
		},
	}
)

// nearlyEqual makes an answer, and an output that differs from it in a few places.
func nearlyEqual(random *rand.Rand) (output, answer string) {
	family := families[random.IntN(len(families))]
	pick := func(from []string) string { return from[random.IntN(1+random.IntN(len(from)))] }
	part := func(i int) string {
		if i%2 == 0 {
			return pick(spaces)
		}
		return pick(family)
	}
	parts := make([]string, random.IntN(1+[]int{3, 8, 60}[random.IntN(3)]))
	for i := range parts {
		parts[i] = part(i)
	}
	if len(parts) > 0 && random.IntN(2) == 0 {
		parts[0] = ""
	}
	changed := append(slices.Clone(parts), "")
	for range random.IntN(4) {
		i := random.IntN(len(changed))
		changed[i] = part(i)
	}
	return strings.Join(changed, ""), strings.Join(parts, "")
}

// chunked delivers a text in pieces of random sizes, empty ones too.
type chunked struct {
	io.Reader
	random  *rand.Rand
	largest int
}

func (c chunked) Read(p []byte) (int, error) {
	return c.Reader.Read(p[:min(len(p), c.random.IntN(c.largest+1))])
}

func TestCompareAgreesWithTheReference(t *testing.T) {
	rules := []problem.Comparison{tokens, strict, absolute, relative, byLines, exact}
	for _, name := range testlibRules {
		rules = append(rules, rule(name))
	}
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		pieces := func(text string) io.Reader {
			return chunked{strings.NewReader(text), random, []int{1, 7, 700, 1 << 20}[random.IntN(4)]}
		}
		for range 20 {
			output, answer := nearlyEqual(random)
			for _, c := range rules {
				want := reference(c, output, answer)
				got, message := decide(c, pieces(output), pieces(answer))
				// A wrong output may be rejected before the answer's own flaw is reached.
				if got != want && (want != badAnswer || got != rejected || output == answer) {
					t.Fatalf("%+v: output %q for answer %q: %s (%s), want %s", c, output, answer, got, message, want)
				}
				if len(message) > 500 || !utf8.ValidString(message) || strings.ContainsFunc(message, unicode.IsControl) {
					t.Fatalf("unfit message %q", message)
				}
			}
		}
	})
}
