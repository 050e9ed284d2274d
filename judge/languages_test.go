package judge

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/simplifiedchinese"

	"gavel/judge/language"
	"gavel/judge/verdict"
)

func TestEveryLanguage(t *testing.T) {
	const cpp = "#include <bits/stdc++.h>\nint main() { int a; std::cin >> a; std::thread([&] { a *= 2; }).join(); std::cout << a; }"
	const python = "print(2 * int(input()))"
	p := oneTest(t, "21\n", "42\n")
	p.Limits.Memory = 64 << 20
	for id, text := range map[string]string{
		"c": `int main() { int a; scanf("%d", &a); printf("%d", 2 * a); }`, "cpp11": cpp, "cpp14": cpp, "cpp17": cpp, "cpp20": cpp,
		"java":   "class Main { public static void main(String[] a) { System.out.println(2 * new java.util.Scanner(System.in).nextInt()); } }",
		"python": python, "pypy": python,
		"go":         "package main\nimport (\"fmt\"; \"unicode/utf16\")\nfunc main() { var a rune; fmt.Scan(&a); fmt.Println(2 * utf16.Encode([]rune{a})[0]) }",
		"rust":       `fn main() { let mut s = String::new(); std::io::stdin().read_line(&mut s).unwrap(); print!("{}", 2 * s.trim().parse::<i32>().unwrap()); }`,
		"javascript": `const deep = n => n ? deep(n - 1) : 2; console.log(deep(200000) * require("fs").readFileSync("/dev/stdin", "utf8"))`,
		"kotlin":     "fun main() { println(2 * readLine()!!.toInt()) }",
		"pascal":     "var a: longint; begin read(a); writeln(2 * a) end.",
		"bash":       "read a\r\necho $((2 * a))\r\n",
	} {
		t.Run(id, func(t *testing.T) {
			if id == "c" {
				text = "#include <stdio.h>\n" + text
			}
			expect(t, p, source(id, text), verdict.AC)
		})
	}
}

func TestKotlinsMessagesAreAboutTheSourceAlone(t *testing.T) {
	result := expect(t, oneTest(t, "", ""), source("kotlin", "fun main() { println(missing) }"), verdict.CE, "unresolved reference")
	if strings.Contains(result.Message, "VM warning") {
		t.Error(result.Message)
	}
}

func TestJavaAsPeopleWriteIt(t *testing.T) {
	p := oneTest(t, "", "你好\n")
	const main = `public static void main(String[] a) { System.out.println("你好"); }`
	expect(t, p, source("java", "\uFEFFpackage week.one;\n// public class Old {\npublic class Solution { "+main+" }"), verdict.AC)
	expect(t, p, source("java", "public class Main { public static void Main(String[] a) {} }"), verdict.CE, "void main")
	expect(t, p, source("java", `class A { static int f(int n) { return n == 0 ? 0 : f(n - 1) + 1; }
		public static void main(String[] a) { int[] large = new int[50_000_000]; f(500000); System.out.println("你好"); } }`), verdict.AC)
	expect(t, p, source("java", "class A { public static void main(String[] a) { int[] large = new int[100_000_000]; } }"), verdict.MLE)
	expect(t, p, source("java", "class A { public static void main(String[] a) { new Thread(() -> { int[] large = new int[100_000_000]; }).start(); } }"), verdict.MLE)
}

func TestPythonReadsLongNumbers(t *testing.T) {
	p := oneTest(t, strings.Repeat("1", 5000), strings.Repeat("2", 5000))
	for _, id := range []string{"python", "pypy"} {
		expect(t, p, source(id, "print(2 * int(input()))"), verdict.AC)
	}
}

func TestSourcesThatMakeNoProgram(t *testing.T) {
	p := oneTest(t, "", "")
	expect(t, p, source("go", "package solution\nfunc main() {}"), verdict.CE, "not to a program")
	expect(t, p, source("pascal", "unit main; interface implementation end."), verdict.CE, "not to a program")
	expect(t, p, source("rust", `#![crate_type = "lib"]`), verdict.CE, "not to a program")
	expect(t, p, c("static volatile int a[30000][30000]; a[1][1] = 1;"), verdict.CE, "under 2 GiB")
	twice := []byte("public class Main { public static void main(String[] a) {} }")
	expect(t, p, Source{Files: []SourceFile{{"Main.java", twice}, {"Main (1).java", twice}}}, verdict.CE, "Main (1).java")
}

func TestGBKSources(t *testing.T) {
	gbk := func(text string) string {
		encoded, err := simplifiedchinese.GBK.NewEncoder().String(text)
		must(t, err)
		return encoded
	}
	// The second byte of 誠 is a backslash.
	cSource := source("c", gbk("#include <stdio.h>\nint main() { // 誠\nputs(\"你好誠\"); }"))
	p := oneTest(t, "", "你好誠\n")
	expect(t, p, cSource, verdict.AC)
	expect(t, oneTest(t, "", gbk("你好誠\n")), cSource, verdict.AC)
	expect(t, p, source("python", gbk("print('你好誠')")), verdict.AC)
	expect(t, p, source("python", gbk("# -*- coding: gbk -*-\nprint('你好誠')")), verdict.AC)
	expect(t, p, source("java", gbk(`class A { public static void main(String[] a) { System.out.println("你好誠"); } }`)), verdict.AC)
}

func TestPrecompiledHeaderChangesNothing(t *testing.T) {
	cpp, err := shared.Language("cpp")
	must(t, err)
	must(t, shared.compiler.Warmer.Warm(t.Context(), cpp))
	p, fresh := oneTest(t, "", ""), "\n// "+time.Now().String()
	const header, outOfRange = "#include <bits/stdc++.h>\n", "int main() { std::vector<int> v(1); v.reserve(9); return v[1] * 0; }"
	expect(t, p, source("cpp", header+header+outOfRange+fresh), verdict.AC)
	expect(t, p, source("cpp", "#define _GLIBCXX_ASSERTIONS\n"+header+outOfRange), verdict.RE)
	expect(t, p, source("cpp", "#include <cstdio>\nint vector, count;\nint main() { std::vector<int> v; }"), verdict.CE)
	expect(t, p, source("cpp", header+"#define NDEBUG\n"+header+"int main() { assert(0); }"), verdict.AC)
	expect(t, p, source("cpp", header+"using namespace std;\nint main() { return abs(1i) != 1 || sizeof(1if) != 8; }"), verdict.AC)
	expect(t, p, source("cpp", header+"using namespace std;\nint future;\nint main() { return future; }"), verdict.CE, "ambiguous")
	expect(t, p, source("cpp", "#include <cstdio>\n#include <iostream>\nusing namespace std;\nint vector;\nint main() { return vector; }"), verdict.AC)
	expect(t, p, source("cpp", "#include <vector>\n#include <iostream>\nint main() { std::set<int> s; }"), verdict.CE)
}

func TestABrokenCompilerGivesNoVerdict(t *testing.T) {
	tools, p := t.TempDir(), oneTest(t, "", "")
	compiler := tools + "/bin/cc"
	must(t, errors.Join(os.Mkdir(tools+"/bin", 0o755), os.Chmod(tools, 0o755)))
	install := func(script string) { must(t, os.WriteFile(compiler, []byte("#!/bin/sh\n"+script), 0o755)) }
	install(`exec /usr/bin/gcc "$@"`)
	j := open(t, Settings{Languages: []language.Language{{ID: "c", Compiler: compiler}}})
	judge := func(body string, want verdict.Verdict, cause string) {
		t.Helper()
		r, err := j.Judge(t.Context(), Job{Problem: p, Source: c(body)})
		if r.Verdict != want || errors.Is(err, ErrTransient) != (cause != "") || !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("got %q, %v; want %q, %s", r.Verdict, err, want, cause)
		}
	}
	judge("", verdict.AC, "")
	judge("mistake", verdict.CE, "")
	install("echo cannot execute cc1 >&2; exit 1")
	judge("", "", "cannot execute cc1")
	must(t, os.Remove(compiler))
	judge("", "", "has been removed")
	install(`exec /usr/bin/gcc "$@" # upgraded`)
	judge("", verdict.AC, "")
}

func TestEverySampleAdds(t *testing.T) {
	p := oneTest(t, "20 22\n", "42\n")
	for _, l := range shared.Languages() {
		expect(t, p, source(l.ID, l.Sample), verdict.AC)
	}
}

func TestNoCommandShowsAPlaceholder(t *testing.T) {
	for _, l := range shared.Languages() {
		if command := l.Command(nil); strings.ContainsAny(command, "{}") {
			t.Errorf("%s is shown as %s", l.ID, command)
		}
	}
}

func TestSeveralFilesAndVersions(t *testing.T) {
	p := oneTest(t, "", "42\n")
	several := func(files ...string) (s Source) {
		for pair := range slices.Chunk(files, 2) {
			s.Files = append(s.Files, SourceFile{pair[0], []byte(pair[1])})
		}
		return s
	}
	expect(t, p, several("-a.c", "#include <stdio.h>\n#include \"lib/f.h\"\nint main() { printf(\"%d\", f()); }", "lib/f.h", "int f();", "lib/F.c", "int f() { return 42; }"), verdict.AC)
	expect(t, p, several("a.py", "n = 42", "main.py", "import a; print(a.n)"), verdict.AC)
	if r := expect(t, p, several("A.CPP", "#include <cstdio>\nconsteval int f() { return 42; }\nint main() { printf(\"%d\", f()); }"), verdict.AC); r.Language != "cpp20" {
		t.Errorf("compiled as %s", r.Language)
	}
}

func TestToolchainInAVirtualEnvironment(t *testing.T) {
	project := t.TempDir()
	must(t, exec.Command("/usr/bin/python3", "-m", "venv", "--without-pip", "--system-site-packages", project).Run())
	packages, err := filepath.Glob(project + "/lib/*/site-packages")
	must(t, err)
	must(t, os.WriteFile(packages[0]+"/own.py", []byte("n = 6"), 0o644))
	must(t, os.WriteFile(project+"/secret", nil, 0o644))
	j := open(t, Settings{Languages: []language.Language{{ID: "science", Like: "python", Runtime: project + "/bin/python"}}})
	trial := Trial{Source: source("science", `import multiprocessing, numpy, os, own
if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        print(numpy.sum(pool.map(abs, [-3, 4])) * own.n, os.path.exists("`+project+`/secret"))`)}
	trial.Limits.Time = 10 * time.Second
	if out, err := j.Run(t.Context(), trial); err != nil || string(out.Stdout) != "42 False\n" {
		t.Errorf("%v: %s %s %s", err, out.Message, out.Stdout, out.Stderr)
	}
}

func TestCacheSurvivesDamageAndStaysBounded(t *testing.T) {
	cache, p := t.TempDir(), oneTest(t, "", "1")
	j := open(t, Settings{Cache: cache, CacheMiB: 2})
	judge := func(s Source) (turns int) {
		counter := &countingTurns{Turns: j.newWork(nil).turns}
		if r, err := j.Judge(t.Context(), Job{Problem: p, Source: s, Turns: counter}); err != nil || r.Verdict != verdict.AC {
			t.Fatalf("%v, %v", r, err)
		}
		return counter.taken
	}
	entries := func() []string {
		found, err := filepath.Glob(cache + "/programs/*")
		must(t, err)
		return found
	}
	if first, second := judge(c(`puts("1");`)), judge(c(`puts("1");`)); first != 2 || second != 1 {
		t.Errorf("took %d turns and then %d, want 2 and 1", first, second)
	}
	file, err := os.OpenFile(entries()[0], os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt(make([]byte, 4096), 8192)
	must(t, err)
	must(t, file.Close())
	if turns := judge(c(`puts("1");`)); turns != 2 {
		t.Error("a damaged program was not compiled again")
	}
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		judge(c(`int ` + name + `; puts("1");`))
	}
	if kept := entries(); len(kept) > 3 {
		t.Errorf("2 MiB hold %d static programs", len(kept))
	}
	must(t, os.RemoveAll(cache+"/programs")) // As on a full disk, nothing can be written.
	judge(c(`int f; puts("1");`))
}
