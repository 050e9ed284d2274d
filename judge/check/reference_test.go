package check_test

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gavel/judge/problem"
)

// outcome is what a comparison decides.
type outcome string

const (
	accepted  outcome = "accepted"
	rejected  outcome = "rejected"
	badAnswer outcome = "bad answer"
)

func acceptedIf(ok bool) outcome {
	if ok {
		return accepted
	}
	return rejected
}

// reference states every rule in the plainest way, with both files in memory.
func reference(c problem.Comparison, output, answer string) outcome {
	answer, marked := strings.CutPrefix(answer, "\ufeff")
	if marked || c.Rule.IsTestlib() {
		output = strings.TrimPrefix(output, "\ufeff")
	}
	switch c.Rule {
	case problem.Tokens:
		return acceptedIf(sameTokens(c, output, answer))
	case problem.Lines:
		tidy := func(s string) string { return strings.TrimRight(trailingBlanks.ReplaceAllString(s, "$1"), "\n") }
		return acceptedIf(tidy(output) == tidy(answer))
	case problem.Exact:
		tidy := func(s string) []string { return lines(trailingReturns.ReplaceAllString(s, "$1")) }
		return acceptedIf(slices.Equal(tidy(output), tidy(answer)))
	case "fcmp", "lcmp":
		return acceptedIf(sameTestlibLines(c.Rule, output, answer))
	default:
		return testlibTokens(c.Rule, split(output, " \t\n\r"), split(answer, " \t\n\r"))
	}
}

var (
	trailingBlanks  = regexp.MustCompile(`[ \t\r]+(\n|$)`)
	trailingReturns = regexp.MustCompile(`\r+(\n|$)`)
	word            = regexp.MustCompile(`[^ \t\n\v\f\r]+`)
	decimal         = regexp.MustCompile(`^[+-]?(\d*\.\d+|\d+\.?)([eE][+-]?\d+)?$`)
	integer         = regexp.MustCompile(`^(0|-?[1-9]\d*)$`)
)

const anySpace = " \t\n\v\f\r"

func split(text, space string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(space, r) })
}

func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func asciiUpper(text string) string {
	upper := []byte(text)
	for i, b := range upper {
		if 'a' <= b && b <= 'z' {
			upper[i] -= 'a' - 'A'
		}
	}
	return string(upper)
}

// number is exact for a token of any length, which strconv is not.
func number(token string) (float64, bool) {
	if !decimal.MatchString(token) {
		return 0, false
	}
	if _, exponent, _ := strings.Cut(asciiUpper(token), "E"); len(strings.TrimLeft(exponent, "+-0")) > 4 {
		value, _ := strconv.ParseFloat(token, 64)
		return value, true
	}
	exact, _ := new(big.Rat).SetString(token)
	value, _ := exact.Float64()
	return value, true
}

func sameTokens(c problem.Comparison, output, answer string) bool {
	if c.StrictSpace && word.ReplaceAllString(output, "x") != word.ReplaceAllString(answer, "x") {
		return false
	}
	return slices.EqualFunc(split(output, anySpace), split(answer, anySpace), func(found, expected string) bool {
		a, isNumber := number(expected)
		if !isNumber || math.IsInf(a, 0) || c.AbsoluteTolerance == nil && c.RelativeTolerance == nil {
			return found == expected || c.IgnoreCase && asciiUpper(found) == asciiUpper(expected)
		}
		b, isNumber := number(found)
		return isNumber && (c.AbsoluteTolerance != nil && math.Abs(a-b) <= *c.AbsoluteTolerance ||
			c.RelativeTolerance != nil && math.Abs(a-b) <= *c.RelativeTolerance*math.Abs(a))
	})
}

func sameTestlibLines(rule problem.Rule, output, answer string) bool {
	expected := lines(strings.ReplaceAll(answer, "\r", ""))
	if n := len(expected); n > 0 && expected[n-1] == "" {
		expected = expected[:n-1]
	}
	output = strings.ReplaceAll(output, "\r", "")
	for _, want := range expected {
		var line string
		line, output, _ = strings.Cut(output, "\n")
		if line != want && (rule == "fcmp" || !slices.Equal(split(line, anySpace), split(want, anySpace))) {
			return false
		}
	}
	return strings.Trim(output, " \t\n") == ""
}

func testlibTokens(rule problem.Rule, found, expected []string) outcome {
	valid, same := testlibToken(rule)
	if slices.Contains([]problem.Rule{"icmp", "hcmp", "yesno", "dcmp", "acmp", "rcmp"}, rule) {
		if len(expected) == 0 || rule == "hcmp" && len(expected) > 1 {
			return badAnswer
		}
		expected = expected[:1]
	}
	if slices.ContainsFunc(expected, func(token string) bool { return !valid(token) }) {
		return badAnswer
	}
	if rule == "uncmp" {
		slices.Sort(found)
		slices.Sort(expected)
	}
	return acceptedIf(slices.EqualFunc(found, expected, func(f, e string) bool { return valid(f) && same(f, e) }))
}

func testlibToken(rule problem.Rule) (valid func(string) bool, same func(found, expected string) bool) {
	equal := func(a, b string) bool { return a == b }
	sized := func(bits int) func(string) bool {
		return func(token string) bool {
			_, err := strconv.ParseInt(token, 10, bits)
			return err == nil && integer.MatchString(token)
		}
	}
	near := func(absolute, relative float64) func(string, string) bool {
		return func(found, expected string) bool {
			a, _ := number(expected)
			b, _ := number(found)
			if relative > 0 && max(math.Abs(a), math.Abs(b)) > 1e300 {
				return min(math.Abs(a), math.Abs(b)) > 1e300 && a > 0 == (b > 0)
			}
			return a == b || math.Abs(a-b) <= absolute+1e-15 || relative > 0 && math.Abs(a-b) <= relative*math.Abs(a)
		}
	}
	switch rule {
	case "ncmp", "uncmp":
		return sized(64), equal
	case "icmp":
		return sized(32), equal
	case "hcmp":
		return integer.MatchString, equal
	case "yesno", "nyesno":
		return func(token string) bool { return asciiUpper(token) == "YES" || asciiUpper(token) == "NO" }, strings.EqualFold
	case "rcmp4":
		return decimal.MatchString, near(1e-4, 1e-4)
	case "rcmp6", "dcmp":
		return decimal.MatchString, near(1e-6, 1e-6)
	case "rcmp9":
		return decimal.MatchString, near(1e-9, 1e-9)
	case "acmp", "rcmp":
		return decimal.MatchString, near(1.5e-6, 0)
	case "rncmp":
		return decimal.MatchString, near(1.5e-5, 0)
	default:
		return func(string) bool { return true }, equal
	}
}
