package check_test

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"gavel/judge/check"
	"gavel/judge/problem"
)

var (
	tokens   = problem.Comparison{Rule: problem.Tokens, IgnoreCase: true}
	strict   = problem.Comparison{Rule: problem.Tokens, StrictSpace: true}
	absolute = problem.Comparison{Rule: problem.Tokens, IgnoreCase: true, AbsoluteTolerance: new(1e-6)}
	relative = problem.Comparison{Rule: problem.Tokens, RelativeTolerance: new(1e-6)}
	byLines  = rule(problem.Lines)
	exact    = rule(problem.Exact)
)

func rule(name problem.Rule) problem.Comparison { return problem.Comparison{Rule: name} }

func decide(c problem.Comparison, output, answer io.Reader) (outcome, string) {
	difference, err := check.Compare(c, output, answer)
	if err != nil {
		return badAnswer, err.Error()
	}
	return acceptedIf(difference == ""), difference
}

func TestCompareDecides(t *testing.T) {
	zeros := strings.Repeat("0", 200_000)
	for _, c := range []struct {
		rule           problem.Comparison
		output, answer string
		want           outcome
	}{
		{tokens, "1  2\n\nYes", "1 2 yES\r\n", accepted},
		{tokens, "1.0", "1", rejected},
		{tokens, "é", "É", rejected},
		{tokens, "1\x00", "1", rejected},
		{tokens, "1", "\ufeff1", accepted},
		{tokens, "\ufeff1", "\ufeff1", accepted},
		{tokens, "\ufeff1", "1", rejected},
		{strict, "1 2\n", "\ufeff1 2\n", accepted},
		{strict, "1 2\n", "1 2\r\n", rejected},
		{strict, "1 2", "1 2\n", rejected},
		{absolute, "nan", "1.5", rejected},
		{absolute, "0", "inf", rejected},
		{absolute, "-inf", "inf", rejected},
		{absolute, "inf NaN", "inf nan", accepted},
		{absolute, "+.15E1 2. -0", "1.5000009 2 0", accepted},
		{absolute, "1_0", "10", rejected},
		{absolute, "1000000.5", "1000000", rejected},
		{absolute, "1.5" + zeros + "1", "1.5", accepted},
		{absolute, "15" + zeros + "e-200001", "1.5", accepted},
		{absolute, "-0." + zeros + "15e200001", "-1.5", accepted},
		{absolute, "1.5" + zeros + "x", "1.5", rejected},
		{absolute, "1" + zeros + "1", "1" + zeros + "2", rejected},
		{relative, "1000000.5", "1000000", accepted},
		{relative, "1e-9", "0", rejected},
		{byLines, "a \t\nb", "a\r\nb  \r\n\r\n", accepted},
		{byLines, "a  b", "a b", rejected},
		{byLines, "\na", "a", rejected},
		{byLines, "A", "a", rejected},
		{exact, "a\nb", "a\r\nb\r\n", accepted},
		{exact, "a \n", "a\n", rejected},
		{exact, "a\n\n", "a\n", rejected},
		{rule("wcmp"), "\ufeffa\nb", "a b", accepted},
		{rule("wcmp"), "a\vb", "a b", rejected},
		{rule("fcmp"), "a\n \n", "a\r\n", accepted},
		{rule("fcmp"), "a \n", "a\n", rejected},
		{rule("lcmp"), " a  b \nc", "a b\nc\n", accepted},
		{rule("lcmp"), "a\nb", "a b", rejected},
		{rule("ncmp"), "01", "1", rejected},
		{rule("ncmp"), "-9223372036854775808\n", "-9223372036854775808\n", accepted},
		{rule("ncmp"), "1 9223372036854775808\n", "1 9223372036854775808\n", badAnswer},
		{rule("uncmp"), "3 1 2 1", "1 1 2 3", accepted},
		{rule("uncmp"), "3 2 2 1", "1 1 2 3", rejected},
		{rule("icmp"), "1", "1 2", accepted},
		{rule("icmp"), "1 2", "1 2", rejected},
		{rule("icmp"), "2147483648", "2147483648", badAnswer},
		{rule("hcmp"), "1" + zeros, "1" + zeros + "\n", accepted},
		{rule("yesno"), "yEs", "YES", accepted},
		{rule("yesno"), "", "", badAnswer},
		{rule("rcmp6"), "1000001 0.000001", "1000000 0", accepted},
		{rule("rcmp6"), "0.0000011", "0", rejected},
		{rule("rcmp4"), "0.0001000000000009", "0", accepted},
		{rule("rcmp4"), "0.0001000000000011", "0", rejected},
		{rule("acmp"), "0.0000015", "0", accepted},
	} {
		got, message := decide(c.rule, strings.NewReader(c.output), strings.NewReader(c.answer))
		if got != c.want {
			t.Errorf("%s: output %.30q for answer %.30q: %s (%s), want %s",
				c.rule.Rule, c.output, c.answer, got, message, c.want)
		}
	}
}

func TestCompareSaysWhereTheOutputDiffers(t *testing.T) {
	many, long := strings.Repeat("1 2\n", 100_000), strings.Repeat("ab", 100_000)
	for _, c := range []struct {
		rule                 problem.Comparison
		output, answer, want string
	}{
		{tokens, many + "3 5\n", many + "3\n4\n", `line 100001: expected "4", found "5"`},
		{tokens, "", "4", `line 1: expected "4", found the end of the output`},
		{tokens, "4\ndebug", "4", `line 2: expected the end of the output, found "debug"`},
		{tokens, "\x1b[0m\xff\u200b", "是", `line 1: expected "是", found "\x1b[0m\xff\u200b"`},
		{tokens, long + "x" + long, long + "y", `line 1: expected ..."ababababababababababababy", ` +
			`found ..."ababababababababababababxabababababababababa"...`},
		{tokens, strings.Repeat("是", 20), "x", `line 1: expected "x", found "是是是是是是是是是是是是是是"...`},
		{byLines, many + "a  b\nc", many + "a b\r\nc", `line 100001: expected "a b", found "a  b"`},
		{byLines, "a\n\nb", "a\nb", `line 2: expected "b", found an empty line`},
		{exact, "a\n", "a\nb\n", `line 2: expected "b", found the end of the output`},
		{strict, "a\n", "a\r\n", `line 1: expected "a\r\n", found "a\n"`},
		{rule("uncmp"), "2 x", "1 2", `line 1: expected a 64-bit integer, found "x"`},
		{rule("rcmp6"), many + "x\n", many + "x\n", `line 100001 of the answer file: expected a number, found "x"`},
	} {
		if _, got := decide(c.rule, strings.NewReader(c.output), strings.NewReader(c.answer)); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestFailedReadIsNoVerdict(t *testing.T) {
	failure := errors.New("disk on fire")
	broken := func() io.Reader { return io.MultiReader(strings.NewReader("1 2"), iotest.ErrReader(failure)) }
	for _, c := range []problem.Comparison{tokens, byLines} {
		for _, whole := range []string{"1 2", "1 2 3"} {
			_, outputErr := check.Compare(c, broken(), strings.NewReader(whole))
			_, answerErr := check.Compare(c, strings.NewReader(whole), broken())
			if !errors.Is(outputErr, failure) || !errors.Is(answerErr, failure) {
				t.Errorf("%s against %q: errors %v and %v", c.Rule, whole, outputErr, answerErr)
			}
		}
	}
}

func TestEveryNamedRuleIsKnown(t *testing.T) {
	for _, name := range testlibRules {
		if !check.Known(name) || !name.IsTestlib() {
			t.Errorf("%s is not known", name)
		}
	}
	if _, err := check.Compare(rule("pointscmp"), strings.NewReader(""), strings.NewReader("")); err == nil {
		t.Error("an unknown rule gave a verdict")
	}
}

// repeating yields a block again and again.
type repeating struct {
	block string
	at    int
}

func (r *repeating) Read(p []byte) (int, error) {
	n := copy(p, r.block[r.at:])
	r.at = (r.at + n) % len(r.block)
	return n, nil
}

func repeat(block string, times int) io.Reader {
	return io.LimitReader(&repeating{block: block}, int64(len(block)*times))
}

func TestHugeTokenNeedsNoMemory(t *testing.T) {
	block := strings.Repeat("7", 100_000)
	huge := func(end string) io.Reader {
		return io.MultiReader(strings.NewReader("0."), repeat(block, 2000), strings.NewReader(end))
	}
	for c, want := range map[*problem.Comparison]outcome{&tokens: rejected, &absolute: accepted, &byLines: rejected} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got, _ := decide(*c, huge("1"), huge("2"))
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; got != want || allocated > 1<<20 {
			t.Errorf("%+v: %s with %d bytes allocated, want %s", *c, got, allocated, want)
		}
	}
}
