package pages

import (
	"fmt"
	"testing"

	"gavel/judge/language"
	"gavel/judge/verdict"
	"gavel/web/service"
)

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
