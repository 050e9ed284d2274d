package check_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gavel/judge/check"
)

func writeFiles(t *testing.T, folder string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func withTestlib(t *testing.T, args ...string) (folder string, compile *exec.Cmd) {
	t.Helper()
	folder = t.TempDir()
	writeFiles(t, folder, map[string]string{"testlib.h": string(check.Testlib)})
	return folder, exec.CommandContext(t.Context(), "g++", append(args, "-I", folder, "-o", filepath.Join(folder, "probe"))...)
}

func TestTestlibProgramsBehave(t *testing.T) {
	folder, compile := withTestlib(t, "-std=c++11", "-Wall", "-Werror", "testdata/testlib_probe.cpp")
	if messages, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, messages)
	}
	const dirt = "wrong output format Extra information"
	for _, c := range []struct {
		calls, text    string // the text is in every file, and on standard input
		status         int
		reply, printed string
	}{
		{"checker int ok", "\ufeff -5\r\n\n", 0, "ok 1 fine", "-5"},
		{"checker int ok", "5 6", 2, dirt, "5"},
		{"checker int points", "5 6", 2, dirt, "5"},
		{"checker int wa", "5 6", 1, "wrong answer no", "5"},
		{"checker int", "5", 3, "FAIL Checker must end", "5"},
		{"checker int", "", 2, "wrong output format Unexpected end of file", ""},
		{"checker int", "05", 2, "wrong output format Expected int32", ""},
		{"checker int", "2147483648", 2, "wrong output format", ""},
		{"checker digit", "10", 1, "wrong answer Integer parameter [name=d]", ""},
		{"checker answer", "10", 3, "FAIL", ""},
		{"checker longs ok", "-9223372036854775808 7", 0, "ok", "-9223372036854775808 7"},
		{"checker real ok", "25e-1", 0, "ok", "2.5"},
		{"checker real", "nan", 2, "wrong output format", ""},
		{"checker word word word", "NO abc. abcd", 1, "wrong answer Token", "NO abc."},
		{"checker line int eoln line line ok", " a b\r\n1 \r\nc", 0, "ok", "< a b> 1 1 <c> <>"},
		{"checker near near ok", "1000001 1000002", 0, "ok", "1 0"},
		{"checker random text ok", "", 0, "ok", "0.727564 02nd 64"},
		{"checker points", "", 7, "points 0.25 some", ""},
		{"checker partial", "", 50, "partially correct (50) half", ""},
		{"checker ensure", "", 3, `FAIL Condition failed: "1 > 2"`, ""},
		{"checker ensure-output", "", 1, "wrong answer bad 1", ""},
		{"interactor input log ok", "1 2", 0, "ok", "1 2"},
		{"validator input end", "1 2\n", 0, "", "1 2"},
		{"validator input end", "1  2\n", 3, "FAIL", ""},
		{"validator input", "1 2\n", 3, "FAIL Validator must end", "1 2"},
	} {
		writeFiles(t, folder, map[string]string{"in": c.text, "out": c.text, "ans": c.text})
		var reply, printed strings.Builder
		probe := exec.CommandContext(t.Context(), "./probe", "in", "out", "ans")
		probe.Dir, probe.Env = folder, []string{"CALLS=" + c.calls}
		probe.Stdin, probe.Stdout, probe.Stderr = strings.NewReader(c.text), &printed, &reply
		err := probe.Run()
		if probe.ProcessState.ExitCode() != c.status || !strings.HasPrefix(reply.String(), c.reply) ||
			strings.ReplaceAll(strings.TrimSuffix(printed.String(), "\n"), "\n", " ") != c.printed {
			t.Errorf("%s on %q: %v, replied %q, printed %q", c.calls, c.text, err, &reply, &printed)
		}
		if log, _ := os.ReadFile(filepath.Join(folder, "out")); strings.Contains(c.calls, "log") && string(log) != "1" {
			t.Errorf("the interactor's log is %q", log)
		}
	}
}

func TestWhatTestlibLacksDoesNotCompile(t *testing.T) {
	lacking := []string{"registerGen(0, 0, 1)", `rnd.next("[a-z]")`, "rnd.wnext(5, 1)", "rnd.next(1, 5LL)", "println(&ouf)"}
	_, compile := withTestlib(t, "-std=c++20", "-fsyntax-only", "-x", "c++", "-")
	source := "#include \"testlib.h\"\nint main() {\n"
	for _, call := range lacking {
		source += "#line 1 \"" + strings.ReplaceAll(call, `"`, `\"`) + "\"\n" + call + ";\n"
	}
	compile.Stdin = strings.NewReader(source + "}\n")
	messages, err := compile.CombinedOutput()
	for _, call := range lacking {
		if err == nil || !strings.Contains(string(messages), call+":1:") {
			t.Errorf("%s compiles", call)
		}
	}
}
