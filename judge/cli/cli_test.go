package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gavel/web/servertest"
)

var files = map[string]string{
	"double/problem.yaml":                       "name: Double",
	"double/.timelimit":                         "1",
	"double/data/secret/1.in":                   "1\n",
	"double/data/secret/1.ans":                  "2\n",
	"double/data/secret/2.in":                   "21\n",
	"double/data/secret/2.ans":                  "42\n",
	"double/input_validators/small.sh":          "read n; [ $n -lt 10 ] && exit 42; echo too large >&2; exit 43",
	"double/submissions/accepted/right.sh":      "read n; echo $((2 * n))",
	"double/submissions/accepted/old.hs":        "main = interact id",
	"double/submissions/wrong_answer/two.sh":    "echo 2",
	"double/submissions/run_time_error/fine.sh": "read n; echo $((n + n))",
	"count.sh":  "echo $1",
	"stress.in": "keep me",
}

const right, wrong = "double/submissions/accepted/right.sh", "double/submissions/wrong_answer/two.sh"

// gavel runs the real binary in a new folder of files, and checks its exit status and what it says.
func gavel(t *testing.T, args string, status int, says ...string) (dir string, stdout []byte) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	var stderr strings.Builder
	cmd := exec.Command(servertest.Binary(t), strings.Fields(args)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader("4\n"), &stderr
	stdout, _ = cmd.Output()
	all := string(stdout) + stderr.String()
	if cmd.ProcessState.ExitCode() != status {
		t.Errorf("gavel %s: %v, want %d:\n%s", args, cmd.ProcessState, status, all)
	}
	for _, text := range says {
		if !strings.Contains(all, text) {
			t.Errorf("gavel %s does not say %q:\n%s", args, text, all)
		}
	}
	if strings.Contains(args, "--json") && !json.Valid(stdout) {
		t.Errorf("gavel %s printed more than JSON:\n%s", args, stdout)
	}
	return dir, stdout
}

func TestJudge(t *testing.T) {
	gavel(t, "judge double "+right, 0, "secret/1  AC", "secret/2  AC", "score 100")
	gavel(t, "judge double "+wrong+" --json", 1, `"verdict": "WA"`, `"time_ms"`, `"memory_kb"`, `line 1: expected "42", found "2"`)
	gavel(t, "judge double "+right+" --time-limit 2500ms --memory-limit 64MiB", 0, "of 2500", "of 64")
	gavel(t, "judge double "+right+" --memory-limit 64", 2, "such as 256MiB")
	gavel(t, "judge double "+right+" --language cobol --json", 2, `"verdict": "JE"`, "unknown language")
	gavel(t, "judge nowhere "+right, 2, "nowhere")
}

func TestVerify(t *testing.T) {
	gavel(t, "verify double", 1, "rejects secret/2", "too large", "2 agree with their labels, 1 do not, 1 skipped", ".W")
	_, stdout := gavel(t, "verify double --json", 1)
	var report struct {
		Solutions []struct {
			Path, Verdict string
			OK            bool
		}
	}
	if err := json.Unmarshal(stdout, &report); err != nil || len(report.Solutions) != 4 {
		t.Fatalf("%v: %s", err, stdout)
	}
	for _, s := range report.Solutions {
		if s.OK == (s.Path == "submissions/run_time_error/fine.sh") || s.Path == "submissions/wrong_answer/two.sh" && s.Verdict != "WA" {
			t.Errorf("%+v", s)
		}
	}
}

func TestExamplesHoldTheirLabels(t *testing.T) {
	examples, err := filepath.Abs("../../assets/examples")
	if err != nil {
		t.Fatal(err)
	}
	gavel(t, "verify "+examples, 0, "0 do not, 0 skipped")
}

func TestRun(t *testing.T) {
	if _, stdout := gavel(t, "run "+right, 0); string(stdout) != "8\n" {
		t.Errorf("printed %q", stdout)
	}
	gavel(t, "run --json -l c "+right, 1, `"verdict": "CE"`)
}

func TestStress(t *testing.T) {
	gavel(t, "stress count.sh "+right+" "+right+" --rounds 3", 0, "agree on 3 inputs")
	dir, _ := gavel(t, "stress count.sh "+right+" "+wrong, 1, "In round 2", "stress-2.in")
	for name, want := range map[string]string{"stress.in": "keep me", "stress-2.in": "2\n"} {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s holds %q, %v", name, got, err)
		}
	}
}
