package check_test

import (
	"math"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
	"unicode/utf8"

	"gavel/judge/check"
	"gavel/judge/problem"
	"gavel/judge/verdict"
)

func FuzzCompare(f *testing.F) {
	rules := []problem.Comparison{tokens, strict, absolute, relative, byLines, exact}
	for _, name := range testlibRules {
		rules = append(rules, rule(name))
	}
	for i := range rules {
		f.Add(uint8(i), "1.0 \r\n-2e3\tyes", "1\n-2000.0000001 YES\n")
		f.Add(uint8(i), "Case 1: 7\n", "\ufeffCase 1: 7")
	}
	f.Fuzz(func(t *testing.T, i uint8, output, answer string) {
		c := rules[int(i)%len(rules)]
		want := reference(c, output, answer)
		got, message := decide(c, iotest.HalfReader(strings.NewReader(output)), strings.NewReader(answer))
		// A wrong output may be rejected before the answer's own flaw is reached.
		if got != want && (want != badAnswer || got != rejected || output == answer) || !utf8.ValidString(message) {
			t.Errorf("%+v: %s (%q), want %s", c, got, message, want)
		}
	})
}

func FuzzReply(f *testing.F) {
	protocols := []problem.Protocol{problem.Kattis, problem.Polygon, problem.Hydro, problem.Lemon, problem.SYZOJ, problem.HUSTOJ}
	for i := range protocols {
		for status, words := range map[uint8]string{0: "ok 50", 7: "points 0.5 half", 42: "2.5", 16: "partially correct (0.3) score(4)"} {
			f.Add(uint8(i), status, words, "7.5")
		}
	}
	f.Fuzz(func(t *testing.T, i, status uint8, words, score string) {
		test := &problem.Test{Points: 10, CheckerScore: problem.ScoreOptional}
		work := fstest.MapFS{"feedback/score.txt": {Data: []byte(score)}, "feedback/teammessage.txt": {Data: []byte(words)}}
		checker := &problem.Checker{Protocol: protocols[int(i)%len(protocols)], Percent: i >= 128}
		ruling, err := check.Read(checker, test, check.Reply{ExitCode: int(status), Stdout: []byte(score), Stderr: []byte(words), Work: work})
		if err != nil {
			return
		}
		if said := ruling.Message + ruling.Detail; !utf8.ValidString(said) || len(said) > 8*check.MaxWords {
			t.Errorf("unfit words %q", said)
		}
		v, points, err := ruling.Score(test)
		if err == nil && (v == verdict.JE || math.IsNaN(points) || math.IsInf(points, 0) || points < 0) {
			t.Errorf("%s with %v points", v, points)
		}
	})
}
