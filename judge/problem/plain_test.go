package problem

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPlainTests(t *testing.T) {
	for name, c := range map[string]struct {
		files pack
		want  string
	}{
		"numbers by value": {pairs(".out", "1", "2", "10", "11"), "(1=25 2=25 10=25 11=25)"},
		"samples first":    {pairs(".ans", "1", "sample1"), "(sample1=50 1=50)"},
		"macOS":            {onePlainTest.with(pack{"__MACOSX/._1.in": "x", "._2.in": "x", ".DS_Store": "x"}), "(1=100)"},
		"wrapping folder":  {onePlainTest.under("tests"), "(1=100)"},
		"letter case":      {pack{"A1.IN": "", "a1.Out": ""}, "(A1=100)"},
		"GBK":              {pairs(".out", "\xb2\xe2\xca\xd41", "\xc4\xbe2"), "(木2=50 测试1=50)"},
		"GBK backslash":    {pairs(".out", "\x95\x5c1"), "(昞1=100)"},
		"other code page":  {pairs(".out", "caf\x82", "caf\x8a"), "(cafè=50 café=50)"},
		"odd names":        {pairs(".out", "a #1", "b%d"), "(a #1=50 b%d=50)"},
		"side by side":     {pack{"input/1.in": "", "output/1.out": ""}, "(1=100)"},
		"equal answers":    {onePlainTest.with(pack{"1.ans": "answer\r\n"}), "(1=100)"},
	} {
		t.Run(name, func(t *testing.T) {
			c.files.gives(t, func(t *testing.T, p *Problem) { same(t, list(p.Name, outline(&p.Tests)), "[pkg "+c.want+"]") })
		})
	}
	same(t, outline(&readOne(t, saved(t, "a.zip", pairs(".out", `tests\1`).zipped(t))).Tests), "(1=100)")
}

func TestPlainProblem(t *testing.T) {
	onePlainTest.under("data").with(pack{
		"problem.md": "\xc7\xf3\xba\xcd ![](a.png)\r\n", "a.png": "png", "hidden.png": "png", "checker.cpp": "", "data/2.out": "",
	}).gives(t, func(t *testing.T, p *Problem) {
		same(t, list(p.Limits, p.Scoring, p.MaxScore, p.Checker.Protocol), "[{1s 268435456 67108864 0} per-test 100 polygon]")
		same(t, list(contentOf(t, p.Statements[0].Text), fileNames(p.Statements[0].Images)), "[求和 ![](a.png)\n [a.png]]")
		warns(t, p, "problem.md is not UTF-8 and was read as GBK")
		warns(t, p, "data/2.out has no input")
	})
	allRefused(t, map[string]pack{
		"2.in has no answer":              onePlainTest.with(pack{"2.in": ""}),
		"problem.conf holds the settings": onePlainTest.with(pack{"problem.conf": ""}),
		"two answers that differ":         onePlainTest.with(pack{"1.ans": "other\n"}),
		"spj.cpp: the only checker that ": onePlainTest.with(pack{"spj.cpp": ""}),
	})
}

func TestWindowsDataIsCleaned(t *testing.T) {
	for saved, want := range map[string]string{
		"1 2\r\n3\r\n":                       "1 2\n3\n",
		"\xef\xbb\xbf1\n":                    "1\n",
		"\xef\xbb\xbf":                       "",
		"\xff\xfe1\x00\r\x00\n\x00":          "1\n",
		"1\r2\r":                             "1\n2\n",
		"a\rb\n":                             "a\rb\n",
		"\x00binary\r\n":                     "\x00binary\r\n",
		strings.Repeat("1\n", 2e5) + "2\r\n": strings.Repeat("1\n", 2e5) + "2\n",
	} {
		pack{"1.in": saved, "1.out": saved}.gives(t, func(t *testing.T, p *Problem) {
			test := testsOf(p)[0]
			if input := contentOf(t, test.Input); input != want || contentOf(t, test.Answer) != want || p.Warnings != nil {
				t.Errorf("%.40q became %.40q, with the warnings %q", saved, input, p.Warnings)
			}
		})
	}
	onePlainTest.with(pack{"1.in": "1\r\r\n"}).gives(t, func(t *testing.T, p *Problem) {
		same(t, contentOf(t, testsOf(p)[0].Input), "1\n")
		warns(t, p, "1.in has lines that end in CR CR LF")
	})
}

func TestCleaningIsTheSameInAnyBlocks(t *testing.T) {
	lineEnd := regexp.MustCompile(`\r+(\n|$)`)
	rapid.Check(t, func(t *rapid.T) {
		text := "\n" + rapid.StringOf(rapid.RuneFrom([]rune("a \r\r\n"))).Draw(t, "text")
		var out bytes.Buffer
		size, doubled, err := copyClean(&out, strings.NewReader(text), make([]byte, rapid.IntRange(1, 9).Draw(t, "block")))
		want := lineEnd.ReplaceAllString(text, "$1")
		if err != nil || out.String() != want || size != int64(len(want)) || doubled != strings.Contains(text, "\r\r\n") {
			t.Fatalf("got %q, %d, %v, %v; want %q", out.String(), size, doubled, err, want)
		}
	})
}

func TestNaturalOrderFollowsNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		prefix := rapid.StringMatching(`([a-c0-9]*[a-c_])?`).Draw(t, "prefix")
		a, b := rapid.Uint64().Draw(t, "a"), rapid.Uint64().Draw(t, "b")
		got := compareNatural(fmt.Sprintf("%s%03d.x", prefix, a), fmt.Sprintf("%s%d.x", prefix, b))
		if a != b && got != cmp.Compare(a, b) {
			t.Fatalf("got %d", got)
		}
	})
}
