package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gavel/web/servertest"
)

func TestSubmitFollowsARealServer(t *testing.T) {
	s := servertest.Start(t, servertest.Options{SkipExamples: true, Config: "admit.rules.judging = {rate = 2, burst = 1}\n"})
	s.AddProblem("echo", map[string]string{"first.in": "1\n", "first.ans": "1\n", "second.in": "2\n", "second.ans": "2\n"})
	token := strings.TrimPrefix(s.NewUser("ada", "student").Authorization, "Bearer ")
	dir := t.TempDir()
	for name, source := range map[string]string{
		"right.py": "# coding: gbk\r\n# \xc4\xe3\xba\xc3\r\nprint(input())\r\n",
		"wrong.py": "print(1)\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	submit := func(status int, args string, texts ...string) (stdout []byte) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), servertest.Binary(t), strings.Fields("submit --server "+s.URL+" "+args)...)
		var stderr bytes.Buffer
		cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"HOME=" + dir, "GAVEL_TOKEN=" + token}, &stderr
		stdout, _ = cmd.Output()
		for _, text := range texts {
			if all := string(stdout) + stderr.String(); cmd.ProcessState.ExitCode() != status || !strings.Contains(all, text) {
				t.Errorf("%s: want status %d and %q, got %v:\n%s", args, status, text, cmd.ProcessState, all)
			}
		}
		return stdout
	}

	submit(0, "echo right.py --key k", "Submitted as 1.", "first", "second", "AC")
	submit(0, "echo right.py --key k", "Submitted as 1.")
	submit(2, "echo wrong.py --key k", "other content")
	var result struct{ ID int }
	if err := json.Unmarshal(submit(1, "echo wrong.py --json", "WA"), &result); err != nil || result.ID != 2 {
		t.Errorf("got %+v, %v", result, err)
	}
	submit(2, "nothing right.py", `no problem "nothing"`)
	submit(2, "echo absent.py", "absent.py")
	submit(2, "echo right.py --token wrong", "GAVEL_TOKEN")
}
