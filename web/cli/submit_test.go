package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gavel/web/servertest"
)

// laptop is a contestant's machine: a home folder, which holds some sources.
type laptop struct {
	t     *testing.T
	home  string
	env   []string
	typed string
}

func newLaptop(t *testing.T, sources map[string]string) *laptop {
	l := &laptop{t: t, home: t.TempDir()}
	for name, source := range sources {
		path := filepath.Join(l.home, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(source), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return l
}

// gavel checks a command's exit status, and that it says each text, or does not if that starts with "!".
func (l *laptop) gavel(status int, args string, texts ...string) (stdout []byte) {
	l.t.Helper()
	cmd := exec.CommandContext(l.t.Context(), servertest.Binary(l.t), strings.Fields(args)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = l.home, strings.NewReader(l.typed), &stderr
	cmd.Env = slices.Concat(os.Environ(), []string{"XDG_CONFIG_HOME=" + l.home}, l.env)
	stdout, _ = cmd.Output()
	all := string(stdout) + stderr.String()
	for _, text := range append(texts, "") {
		text, absent := strings.CutPrefix(text, "!")
		if cmd.ProcessState.ExitCode() != status || strings.Contains(all, text) == absent {
			l.t.Fatalf("%s: want status %d and %q (absent: %t), got %v:\n%s", args, status, text, absent, cmd.ProcessState, all)
		}
	}
	return stdout
}

func (l *laptop) use(s *servertest.Server, user string) {
	l.env = []string{"GAVEL_SERVER=" + s.URL, "GAVEL_TOKEN=" + strings.TrimPrefix(s.NewUser(user, "student").Authorization, "Bearer ")}
}

func startWithEcho(t *testing.T, config string) *servertest.Server {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{SkipExamples: true, Config: config})
	s.AddProblem("echo", map[string]string{"first.in": "1\n", "first.ans": "1\n", "second.in": "2\n", "second.ans": "2\n"})
	return s
}

const echo, noQuota = "print(input())\n", "admit.rules.judging.off = true\n"

func TestSubmitFollowsARealServer(t *testing.T) {
	s := startWithEcho(t, "admit.rules.judging = {rate = 2, burst = 1}\n")
	l := newLaptop(t, map[string]string{
		"Echo.py": "# coding: gbk\r\n# \xc4\xe3\xba\xc3\r\nprint(input())\r\n", "wrong.py": "print(1)\n", "echo/main.py": echo,
	})
	l.use(s, "ada")
	l.gavel(0, "submit Echo.py --key k", "as practice", "Submitted as 1.", "first", "second", "AC")
	l.gavel(0, "submit Echo.py --key k", "Submitted as 1.")
	l.gavel(2, "submit echo wrong.py --key k", "other content")
	var result struct{ ID int }
	if err := json.Unmarshal(l.gavel(1, "submit -p echo wrong.py --json", "WA"), &result); err != nil || result.ID != 2 {
		t.Errorf("got %+v, %v", result, err)
	}
	l.gavel(0, "submit echo/main.py", "Submitted as 3.")
	l.gavel(2, "submit wrong.py", "no problem named wrong", "--problem")
	l.gavel(2, "submit nothing Echo.py", `no problem "nothing"`)
	l.gavel(2, "submit absent.py", "absent.py")
	l.gavel(2, "submit Echo.py --token wrong", "gavel login")
}

func addContest(s *servertest.Server, id int, settings servertest.Object) {
	all := servertest.Object{"name": fmt.Sprint("Cup", id), "start": time.Now().Add(-time.Hour), "length": "5h", "problems": []servertest.Object{{"id": "echo"}}}
	maps.Copy(all, settings)
	s.Admin.Do(http.MethodPost, "/api/v1/contests", all).Want(http.StatusCreated)
	s.Admin.Do(http.MethodPut, fmt.Sprint("/api/v1/contests/", id, "/members/ada"), servertest.Object{"role": "team"}).Want(http.StatusNoContent)
}

func TestSubmitFindsTheContestOrHomework(t *testing.T) {
	s := startWithEcho(t, noQuota)
	for _, id := range []string{"a", "secret", "set"} {
		s.AddProblem(id, map[string]string{"1.in": "1\n", "1.ans": "1\n"})
	}
	l := newLaptop(t, map[string]string{"a.py": echo, "echo.py": echo, "set.py": echo, "secret.py": echo})
	l.use(s, "ada")
	act := func(id int, action string) {
		s.Admin.Do(http.MethodPost, fmt.Sprint("/api/v1/contests/", id, "/actions"), servertest.Object{"action": action}).Want(http.StatusOK)
	}
	addContest(s, 1, nil)
	addContest(s, 2, servertest.Object{"rules": "oi", "start": time.Now().Add(time.Hour), "problems": []servertest.Object{{"id": "secret"}}})
	l.gavel(0, "submit a.py", `A (echo) to the contest "Cup1"`, "AC", "!first")
	l.gavel(0, "submit echo.py", `to the contest "Cup1"`)
	s.Admin.Get("/api/v1/contests/1/submissions").Want(http.StatusOK, `"total":2`)
	l.gavel(2, "submit secret.py", "no problem named secret", "!Cup2")
	act(2, "start")
	l.gavel(2, "submit a.py", "several", "--contest")
	l.gavel(3, "submit a.py -c 2", "withheld", "!AC")
	act(1, "end")
	act(2, "end")
	l.gavel(2, "submit a.py", "too late")

	s.Admin.Do(http.MethodPost, "/api/v1/courses", servertest.Object{"name": "7A"}).Want(http.StatusCreated)
	s.Admin.Do(http.MethodPost, "/api/v1/courses/1/members", servertest.Object{"names": []string{"ada"}})
	s.Admin.Do(http.MethodPost, "/api/v1/assignments", servertest.Object{
		"title": "Week 1", "problems": []servertest.Object{{"id": "set", "points": 100}},
		"classes": []servertest.Object{{"course": 1, "start": time.Now().Add(-time.Hour), "deadline": time.Now().Add(time.Hour)}},
	}).Want(http.StatusCreated)
	l.gavel(0, "submit set.py", `for the assignment "Week 1"`)
	s.Admin.Get("/api/v1/submissions?event=assignment:1").Want(http.StatusOK, `"problem":"set"`)
}

func TestALoginIsKeptPrivateAndForOneServer(t *testing.T) {
	s := startWithEcho(t, noQuota)
	s.Admin.Do(http.MethodPost, "/api/v1/users", servertest.Object{"name": "ada", "password": " a secret "}).Want(http.StatusCreated)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if shown := r.Header.Get("Authorization"); shown != "" && shown != "Bearer its-own" {
			t.Errorf("another server was sent %q", shown)
		}
		http.Redirect(w, r, s.URL+r.URL.Path, http.StatusTemporaryRedirect)
	}))
	defer other.Close()
	tokens := func(want int) {
		t.Helper()
		if list := s.Admin.Get("/api/v1/users/ada/tokens").Body; bytes.Count(list, []byte(`"id"`)) != want {
			t.Errorf("want %d tokens, got %s", want, list)
		}
	}
	l := newLaptop(t, map[string]string{"echo.py": echo})
	l.gavel(2, "submit echo.py --server "+s.URL, "gavel login "+s.URL)
	l.typed = "ada\nwrong\n"
	l.gavel(2, "login "+other.URL, "redirects to "+s.URL)
	l.gavel(2, "login "+s.URL+"/problems/echo", "not the address")
	l.gavel(2, "login "+s.URL, "not signed in")
	l.typed = "\ufeffADA \r\n a secret \r\n"
	l.gavel(0, "login "+strings.TrimPrefix(s.URL, "http://")+"/", "Signed in as ada")
	l.gavel(0, "login", s.URL)
	tokens(1)
	path := filepath.Join(l.home, "gavel", "logins.json")
	stored, _ := os.ReadFile(path)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || bytes.Contains(stored, []byte("secret")) {
		t.Errorf("%v, %v: %s", info, err, stored)
	}
	l.gavel(0, "submit echo.py")
	l.gavel(2, "submit echo.py --user bob", "bob is not signed in")
	l.gavel(2, "submit echo.py --server "+other.URL, "not signed in at "+other.URL)
	l.gavel(2, "submit echo.py --token its-own --server "+other.URL, "redirects")
	l.gavel(0, "logout")
	tokens(0)
	l.gavel(2, "submit echo.py --server "+s.URL, "not signed in")

	l.typed = strings.TrimPrefix(s.Admin.TokenFor("ada").Authorization, "Bearer ")
	l.gavel(0, "login --token "+s.URL, "Signed in as ada")
	l.gavel(0, "logout")
	tokens(1)
}

func TestTestJudgesTheSamples(t *testing.T) {
	s := startWithEcho(t, noQuota)
	add := func(id, yaml string, more map[string]string) {
		files := map[string]string{
			"problem.yaml": "name: Half\n" + yaml, ".timelimit": "10", "data/sample/1.in": "1\n", "data/sample/1.ans": "0.5\n",
			"data/secret/1.in": "7001\n", "data/secret/1.ans": "3500.5\n",
		}
		maps.Copy(files, more)
		s.AddProblem(id, files)
	}
	add("half", "validator_flags: float_tolerance 0.01\nlimits: {memory: 64}\n", nil)
	add("quick", "", map[string]string{".timelimit": "0.3"})
	add("checked", "validation: custom\n", map[string]string{"output_validators/v.sh": "exit 42 # JURY-CODE"})
	add("talk", "validation: custom interactive\n", map[string]string{"output_validators/v.sh": "echo 1; read x; exit 42"})
	l := newLaptop(t, map[string]string{
		"half.py": "print(int(input()) / 2 + 0.001)", "wrong.py": "print(0.6)", "slow.py": "while True: pass", "fat.py": "x = b'x' * (100 << 20)",
		"a.c": "#include <stdio.h>\nint main() { puts(ANSWER); }", "elsewhere.toml": "[judge]\ncache = '/dev/null/cache'\n",
	})
	l.use(s, "ada")
	l.gavel(0, "test half.py", "sample/1  AC", "!secret", "!server")
	l.gavel(1, "test half wrong.py --json --submit", `"verdict":"WA"`, `expected "0.5", found "0.6"`)
	l.gavel(1, "test quick slow.py", "TLE", "300ms")
	l.gavel(1, "test half fat.py", "MLE", "64 MiB")
	l.gavel(0, "test checked wrong.py", "checker of its own", "Asking the server", "AC", "!secret")
	l.gavel(0, "test talk half.py", "interactive")
	l.gavel(0, "test half.py --config elsewhere.toml", "This machine cannot", "AC")
	l.gavel(2, "test echo half.py", "no samples")
	s.Admin.Get("/api/v1/submissions").Want(http.StatusOK, `"submissions":[]`)
	l.gavel(0, "test half.py --submit", "Submitted as 1.", "secret/1")

	addContest(s, 1, servertest.Object{"problems": []servertest.Object{{"id": "half"}}, "languages": []servertest.Object{{"id": "c", "flags": []string{`-DANSWER="0.5"`}}}})
	l.gavel(0, "test a.c", "A (Half)", "AC", "!server")
}
