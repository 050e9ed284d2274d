package pages

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gavel/judge/language"
	"gavel/judge/verdict"
	"gavel/web/service"
)

// goSource is the text of the project's Go files below a folder, without tests.
func goSource(folder string) string {
	var all strings.Builder
	files := os.DirFS(folder)
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			all.Write(must(fs.ReadFile(files, name)))
		}
		return nil
	})
	return all.String()
}

func TestEveryRefusalHasAPhrase(t *testing.T) {
	// What is missing, malformed or unauthenticated is the API's business, or has a page's own words.
	refusal := regexp.MustCompile(`(?:Errorf\(|Error\{)(?:service\.)?(?:Invalid|Conflict|Forbidden|TooLarge|Unavailable), ("(?:\\.|[^"\\])*")`)
	for _, match := range refusal.FindAllStringSubmatch(goSource(".."), -1) {
		format := must(strconv.Unquote(match[1]))
		for _, l := range locales[1:] {
			if strings.Contains(format, " ") && !slices.ContainsFunc(l.phrases(), func(p phrase) bool { return p.format == format }) {
				t.Errorf("%s lacks the phrase %s", l.Tag, match[1])
			}
		}
	}
}

func TestPhrasesUseOnlyTheirValues(t *testing.T) {
	for _, l := range locales {
		for _, p := range l.phrases() {
			for _, use := range regexp.MustCompile(`\{(\d+)\}`).FindAllStringSubmatch(p.translation, -1) {
				if must(strconv.Atoi(use[1])) > len(p.verbs) {
					t.Errorf("%q has no value %s", p.format, use[0])
				}
			}
		}
	}
}

func TestPhrasesKeepWhatIsQuoted(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{`"`, `\`, ", found ", "{2}", "an empty line", "字", "\n"})), func(pieces []string) string {
		return strings.Join(pieces, "")
	})
	rapid.Check(t, func(t *rapid.T) {
		expected := text.Draw(t, "expected")
		got := locales[1].say(fmt.Sprintf("line 12: expected %q, found the end of the output", expected))
		if want := fmt.Sprintf("第 12 行：应为 %q，你的输出是 （输出结束）", expected); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestLineMarks(t *testing.T) {
	for output, want := range map[string]string{
		"main.cpp: In function 'int main()':\nmain.cpp:2:5: warning: unused\nmain.cpp:4:1: error: expected ';'\nmain.cpp:1:1: note: here": "[{4 error: expected ';' false} {2 warning: unused true}]",
		"/usr/include/c++/12/vector:9:1: error: no\ngrader.cpp:3:1: error: no":                                                            "[]",
		"Main.java:3: error: ';' expected":              "[{3 error: ';' expected false}]",
		"./main.go:5:2: undefined: x":                   "[{5 undefined: x false}]",
		"main.pas(3,5) Fatal: Syntax error":             "[{3 Fatal: Syntax error false}]",
		"error[E0425]: cannot find x\n --> main.rs:2:5": "[{2 error[E0425]: cannot find x false}]",
		"  File \"main.py\", line 9, in <module>\n    f()\n  File \"main.py\", line 2, in f\n    1/0\nZeroDivisionError: division": "[{2 ZeroDivisionError: division false}]",
	} {
		if got := fmt.Sprint(lineMarks(&verdict.Result{Message: output}, 0)); got != want {
			t.Errorf("%q gave %s, want %s", output, got, want)
		}
	}
	if got := fmt.Sprint(lineMarks(&verdict.Result{Message: "main.c:2:1: error: a\nmain.c:5:1: error: b"}, 3)); got != "[{2 error: b false}]" {
		t.Errorf("after three lines of the problem's own: %s", got)
	}
}

func TestFullWidthPunctuationIsPointedOut(t *testing.T) {
	p := service.Problem{Languages: []*language.Language{{ID: "cpp", Extensions: []string{".cpp"}}}}
	result := &verdict.Result{Message: "main.cpp:4:5: error: expected initializer"}
	marks := sourceMarks(result, p, "cpp", []byte("// 求和，输出\nauto s = \"和：\";\nint a, b；\nint c;"))
	if len(marks) != 2 || marks[0] != (lineMark{Line: 3}) {
		t.Errorf("got %v", marks)
	}
}

func TestTypedTimes(t *testing.T) {
	for _, c := range [][3]string{
		{"Asia/Shanghai", "2030-09-01T08:00", "2030-09-01 08:00 UTC+8"},
		{"Asia/Kolkata", " 2030-9-1  8:00 ", "2030-09-01 08:00 UTC+5:30"},
		{"America/Chicago", "2030-07-01T08:00", "2030-07-01 08:00 UTC-5"},
		{"Australia/Brisbane", "2030-07-01T08:00", "2030-07-01 08:00 UTC+10"},
		{"UTC", "2030-07-01T08:00", "2030-07-01 08:00 UTC"},
		{"Europe/Berlin", "2030-03-31T02:30", `The clocks skip "2030-03-31T02:30" in this time zone. Choose another time.`},
		{"UTC", "1/9/2030", `Write "1/9/2030" as a date and a time, such as 2030-09-01 08:00.`},
	} {
		typed, err := parseTime(c[1], must(time.LoadLocation(c[0])))
		got := zoned(typed)
		if err != nil {
			got = err.Error()
		}
		if got != c[2] {
			t.Errorf("%s in %s is %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestEveryAlertHasAPhrase(t *testing.T) {
	sentences := regexp.MustCompile(`"([A-Z][^"\n]*\.)"`).FindAllStringSubmatch(string(must(os.ReadFile("../../admit/monitor/alerts.go"))), -1)
	if len(sentences) == 0 {
		t.Fatal("found no alerts")
	}
	for _, match := range sentences {
		if !slices.ContainsFunc(locales[1].phrases(), func(p phrase) bool { return p.format == match[1] }) {
			t.Errorf("%s lacks the phrase %s", locales[1].Tag, match[0])
		}
	}
}
