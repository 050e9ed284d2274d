package judge0_test

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

var like = regexp.MustCompile

func TestRuns(t *testing.T) {
	t.Parallel()
	robot := start(t, "judge.languages = [{id = 'perl', extensions = ['.pl'], runtime = 'perl', run = ['{runtime}', '{program}/{entry}']}]")
	const (
		deep    = "int f(int n) { volatile char a[1024]; a[0] = n; return n ? f(n - 1) + a[0] : 0; } int main() { f(20000); }"
		threads = "import threading, time\nfor _ in range(9): threading.Thread(target=time.sleep, args=(60,), daemon=True).start()"
	)
	scripts := func(files map[string]string) object { return program(multiFile, "", zipped(t, files)) }
	for name, test := range map[string]struct{ request, want object }{
		"trailing space":        {program(bash, `printf '1 \r\n2\n\n'`, object{"expected_output": "1\n2"}), object{"status_id": 3}},
		"leading space":         {program(bash, `echo ' 1'`, object{"expected_output": "1"}), object{"status_id": 4}},
		"nothing expected":      {program(bash, "true", object{"expected_output": ""}), object{"status_id": 3}},
		"something, unwanted":   {program(bash, "echo 1", object{"expected_output": ""}), object{"status_id": 4}},
		"right, then a crash":   {program(bash, "echo 1; kill -SEGV $$", object{"expected_output": "1"}), object{"status_id": 7, "exit_signal": 11, "exit_code": 139}},
		"abort":                 {program(bash, "kill -ABRT $$"), object{"status_id": 10}},
		"division":              {program(bash, "kill -FPE $$"), object{"status_id": 9}},
		"another signal":        {program(bash, "kill -USR1 $$"), object{"status_id": 12}},
		"time":                  {program(bash, "while :; do :; done", object{"cpu_time_limit": 0.05, "cpu_extra_time": 0.1}), object{"status_id": 5, "time": like(`^(0\.1[5-9]|0\.[2-9]|1\.)`)}},
		"wall time":             {program(bash, "sleep 60", object{"wall_time_limit": 1}), object{"status_id": 5, "message": "Time limit exceeded (wall clock)"}},
		"memory":                {program(python, "x = b'1' * 40_000_000", object{"memory_limit": 30000}), object{"status_id": 12, "message": "Memory limit exceeded"}},
		"output":                {program(bash, "yes 字字", object{"max_file_size": 1}), object{"status_id": 8, "stdout": like(`^(字字\n){146}$`)}},
		"a file":                {program(bash, "exec head -c 2000 /dev/zero > f", object{"max_file_size": 1}), object{"status_id": 8}},
		"a stack":               {program(c, deep), object{"status_id": 3}},
		"a small stack":         {program(c, deep, object{"stack_limit": 8000}), object{"status_id": 7}},
		"threads":               {program(python, threads), object{"status_id": 3}},
		"few threads":           {program(python, threads, object{"max_processes_and_or_threads": 1}), object{"stderr": like("can't start new thread")}},
		"joined streams":        {program(bash, "echo 1; echo 2 >&2; echo 3", object{"redirect_stderr_to_stdout": true}), object{"stdout": "1\n2\n3\n", "stderr": nil}},
		"repeats":               {program(bash, "ls; touch left", object{"number_of_runs": 3, "expected_output": ""}), object{"status_id": 3}},
		"a syntax error":        {program(113, "print("), object{"status_id": 11, "stderr": like(`(?s)script\.py.*SyntaxError`)}},
		"a compile error":       {program(c, "int main() { no }"), object{"status_id": 6, "compile_output": like(`main\.c:1`), "time": nil, "exit_code": nil, "memory": nil}},
		"a warning":             {program(103, "int main() { int x; }", object{"compiler_options": "-Wall"}), object{"status_id": 3, "compile_output": like("unused variable")}},
		"an object file":        {program(c, "int main() {}", object{"compiler_options": "-c"}), object{"status_id": 14}},
		"a configured language": {program(85, "print 6 * 7"), object{"stdout": "42"}},
		"arguments": {
			program(bash, `printf '[%s]' "$@"`, object{"command_line_arguments": `a "b c" $(id) ; * {memory}`}),
			object{"stdout": "[a][b c][$(id)][;][*][{memory}]"},
		},
		"a module and data": {
			program(python, "import lib.m; print(lib.m.x, open('.data').read())", zipped(t, map[string]string{"lib/m.py": "x = 1", ".data": "2", "script.py": "print('replaced')"})),
			object{"stdout": "1 2\n"},
		},
		"only the source is compiled": {
			program(cpp, "#include \"a.cpp\"\nint b(); int main() { return a() + b(); }", object{"compiler_options": "b.cpp -std=c++11"},
				zipped(t, map[string]string{"a.cpp": "int a() { return 1; }", "b.cpp": "int b() { return __cplusplus % 100; }", "c.cpp": "nonsense"})),
			object{"exit_code": 4},
		},
		"classes": {
			program(java, "public class Main { public static void main(String[] a) { System.out.print(Other.x + a[0]); } }",
				object{"command_line_arguments": "b"}, zipped(t, map[string]string{"Other.java": "class Other { static String x = \"a\"; }"})),
			object{"stdout": "ab"},
		},
		"scripts from Windows": {
			scripts(map[string]string{"compile": "\ufeffecho built\r\necho 1 > made\r\n", "run": "echo 2 >> made\r\ncat made .env\r\n", ".env": "3"}),
			object{"stdout": "1\n2\n3", "compile_output": "built"},
		},
		"only a run script": {scripts(map[string]string{"run": "./tool", "tool": "echo ran"}), object{"stdout": "ran\n"}},
		"a failing script":  {scripts(map[string]string{"compile": "echo no >&2; exit 1", "run": "true"}), object{"status_id": 6, "compile_output": "no"}},
	} {
		holds(t, name, robot.run(test.request), test.want)
	}
}

func TestABatchCompilesOnce(t *testing.T) {
	t.Parallel()
	robot := start(t, "")
	// Each compilation leaves another number, in the program or in its message.
	for _, script := range []string{"echo $RANDOM$RANDOM > number", "echo $RANDOM$RANDOM; false"} {
		files := zipped(t, map[string]string{"compile": script, "run": "cat number - # " + rand.Text()})
		var requests []object
		for i := range 20 {
			requests = append(requests, program(multiFile, "", files, object{"stdin": i}))
		}
		results := robot.await(robot.queue(requests...)...)
		first, _ := results[0]["stdout"].(string)
		for i, result := range results {
			want := object{"status_id": 6, "compile_output": results[0]["compile_output"]}
			if number, _, ran := strings.Cut(first, "\n"); ran || !strings.HasSuffix(script, "false") {
				want = object{"status_id": 3, "stdout": fmt.Sprint(number, "\n", i)}
			}
			holds(t, script, result, want)
		}
	}
}

func TestOptionsAndScriptsStayInTheSandbox(t *testing.T) {
	t.Parallel()
	robot := start(t, "judge.slots = 1")
	source := "#ifndef N\n#define N 1\n#endif\nint main() { return N; } // " + rand.Text()
	holds(t, "with an option", robot.run(program(c, source, object{"compiler_options": "-DN=2"})), object{"exit_code": 2})
	holds(t, "the same without", robot.run(program(c, source)), object{"exit_code": 1})
	holds(t, "the database as a header", robot.run(program(c, source, object{"compiler_options": "-include " + robot.server.Data + "/gavel.db"})),
		object{"status_id": 6, "compile_output": like("No such file")})

	look := "ls -A /box/program " + robot.server.Data + " 2>/dev/null | grep -v :; touch /box/shared/planted 2>/dev/null && echo planted; echo end # " + rand.Text()
	holds(t, "the run before", robot.run(program(bash, "true")), object{"status_id": 3})
	holds(t, "a look around", robot.run(program(multiFile, "", zipped(t, map[string]string{"compile": look, "run": look}))), object{"compile_output": "end", "stdout": "end\n"})
}
