package cli_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gavel/systemd/config"
	"gavel/systemd/doctor"
	"gavel/web/servertest"
)

func output(t *testing.T, command *exec.Cmd, status int) string {
	t.Helper()
	var complaint strings.Builder
	command.Stderr = &complaint
	text, err := command.Output()
	if command.ProcessState.ExitCode() != status {
		t.Fatalf("%s: %v, want status %d\n%s%s", command, err, status, text, &complaint)
	}
	return string(text)
}

func examine(t *testing.T, s *servertest.Server, status int, checks ...string) map[string]doctor.Finding {
	t.Helper()
	var report doctor.Report
	if err := json.Unmarshal([]byte(output(t, s.Command(append([]string{"doctor", "--json"}, checks...)...), status)), &report); err != nil {
		t.Fatal(err)
	}
	findings := map[string]doctor.Finding{}
	for _, f := range report.Findings {
		if findings[f.Subject] = f; f.Status != doctor.OK && f.Fix == "" {
			t.Errorf("no fix comes with %+v", f)
		}
	}
	return findings
}

func TestTheDoctorJudgesEachLanguageInTheRunningServer(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{SkipExamples: true, Config: `
[[judge.languages]]
id = "mute"
name = "Mute"
like = "bash"
run = ["/bin/true"]`})
	s.Configure("") // Only the server still knows that language.
	findings := examine(t, s, 1, "sandbox", "languages")
	for subject, f := range findings {
		if (f.Status == doctor.Failed) != (subject == "Mute") {
			t.Errorf("got %+v", f)
		}
	}
	if findings["C++17"].Status != doctor.OK || findings["Limits"].Status != doctor.OK || !strings.Contains(findings["Mute"].Detail, "WA") {
		t.Errorf("got %+v", findings)
	}

	s.Admin.Do(http.MethodPut, "/api/v1/admission", servertest.Object{"paused": true}).Want(http.StatusOK)
	output(t, s.Command("doctor", "timing"), 2)
	output(t, s.Command("doctor", "clock"), 0)
}

func TestTheDoctorNeedsNoServer(t *testing.T) {
	t.Parallel()
	s := servertest.New(t, servertest.Options{})
	if findings := examine(t, s, 0, "sandbox", "timing"); !strings.Contains(findings["Noise"].Detail, "a spread of") {
		t.Errorf("got %+v", findings)
	}
	s.Data = "/dev/shm/no-such-folder"
	if findings := examine(t, s, 1, "disk"); findings["File system"].Status != doctor.Failed {
		t.Errorf("got %+v", findings)
	}
}

func TestTheSetUpLinkIsInTheStatusAndNotInTheJournal(t *testing.T) {
	t.Parallel()
	// systemd names the journal's stream by its device and inode.
	journal := []string{"sh", "-c", `[ "$1" != serve ] || export JOURNAL_STREAM="$(stat -Lc %d:%i /proc/$$/fd/1)"; exec "$0" "$@"`}
	s := servertest.Start(t, servertest.Options{SkipExamples: true, NoAdmin: true, Wrap: journal})
	s.Anonymous().Get("/api/v1/status").Want(http.StatusUnauthorized)
	link := regexp.MustCompile(`http://\S+/setup\S+`)
	reply, err := http.PostForm(link.FindString(output(t, s.Command("status"), 0)), url.Values{"password": {"first"}, "again": {"first"}})
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	s.WithPassword("admin", "first").Get("/api/v1/status").Want(http.StatusOK)
	if status := output(t, s.Command("status"), 0); link.MatchString(status) || !strings.Contains(status, s.URL) {
		t.Errorf("after set-up: %s", status)
	}
	s.Stop()
	output(t, s.Command("status"), 2)
	if log := s.Log(); link.MatchString(log) || !strings.Contains(log, "gavel status") {
		t.Errorf("the journal holds: %s", log)
	}
}

func TestThePackagesFilesFollowTheGrammar(t *testing.T) {
	t.Parallel()
	s, root := servertest.New(t, servertest.Options{}), t.TempDir()
	output(t, s.Command("stage", root), 0)
	plain := filepath.Join(root, "plain.toml")
	if err := os.WriteFile(plain, []byte(config.Template), 0o600); err != nil {
		t.Fatal(err)
	}
	want, _ := config.File(plain).Load() // A failure shows below.
	want.Server.Listen = ":8080"
	if got, err := config.File(root + "/etc/gavel/gavel.toml").Load(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the service would have the settings %+v (%v)", got, err)
	}
	page, err := os.ReadFile(filepath.Join(root, "usr/share/man/man1/gavel.1"))
	if err != nil {
		t.Fatal(err)
	}
	complete := func(line string) []string {
		command := s.Command()
		command.Env = append(command.Env, "COMP_LINE="+line)
		return strings.Fields(output(t, command, 0))
	}
	commands := complete("gavel ")
	if !slices.Contains(commands, "serve") || slices.Contains(commands, "stage") || !slices.Equal(complete("gavel serve --lis"), []string{"--listen"}) {
		t.Errorf("completed to %v", commands)
	}
	manual := strings.ReplaceAll(string(page), `\-`, "-")
	for _, command := range commands {
		for _, word := range append(complete("gavel "+command+" --"), `.SS "gavel `+command) {
			if !strings.Contains(manual, word) {
				t.Errorf("the manual lacks %s of %s", word, command)
			}
		}
	}
}
