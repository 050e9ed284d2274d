package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"gavel/web/servertest"
)

func TestTheLogIsStructuredAndHoldsNoSecretOrSource(t *testing.T) {
	s, ada := start(t, unlimited+"log = {level = 'debug', format = 'json'}\n")
	const form = "application/x-www-form-urlencoded"
	s.Admin.Do(post, "/api/v1/users", object{"name": "bob", "password": "SECRET-1"}).Want(http.StatusCreated)
	signedIn := s.Anonymous().Do(post, "/sign-in", []byte("name=bob&password=SECRET-1"), "Content-Type", form).Want(http.StatusSeeOther)
	s.Anonymous().Do(post, "/sign-in", []byte("name=SECRET-2&password=SECRET-3"), "Content-Type", form).Want(http.StatusUnauthorized)
	s.WithPassword("bob", "SECRET-4").Get(problems).Want(http.StatusUnauthorized)
	s.Anonymous().Get("/setup?token=SECRET-5", "Authorization", "Bearer SECRET-6")
	ada.Do(post, submissions, []byte(`{"source": "SECRET-7`)).Want(http.StatusBadRequest)
	ada.Do(post, "/api/v1/runs", object{"language": "python", "source": "SECRET-8", "input": "SECRET-9"}).Want(http.StatusOK)
	equal(t, "verdict", ada.Wait(ada.Submit("sum", "python", "SECRET 10")).Verdict, "CE")
	// A checker that fails is the judge's own fault, and this one repeats what it was given.
	s.AddProblem("broken", map[string]string{
		"problem.yaml": "validation: custom\n", "data/secret/1.in": "", "data/secret/1.ans": "", ".timelimit": "5",
		"output_validators/v/check.py": "import sys\nsys.exit(sys.stdin.read())\n",
	})
	equal(t, "verdict", ada.Wait(ada.Submit("broken", "python", "print('SECRET-11')")).Verdict, "JE")
	s.Configure("admit.webhook = 'ftp://me:SECRET-12@chat.test/SECRET-13'\n")
	servertest.Eventually(t, "the mistake is logged", func() bool { return strings.Contains(s.Log(), "admit.webhook") })
	s.Stop()

	secrets := []string{"SECRET", servertest.AdminPassword, ada.Authorization[len("Bearer "):], s.Admin.Authorization[len("Bearer "):]}
	for _, cookie := range (&http.Response{Header: signedIn.Header}).Cookies() {
		secrets = append(secrets, cookie.Value)
	}
	var requests []string
	for line := range strings.Lines(s.Log()) {
		for _, secret := range secrets {
			if strings.Contains(line, secret) {
				t.Errorf("the log has %s in %s", secret, line)
			}
		}
		if strings.HasPrefix(line, "gavel is serving") || strings.HasPrefix(line, "Its data") {
			continue // standard output
		}
		var event struct {
			Level, Msg, Path, User string
			Status                 int
		}
		if err := json.Unmarshal([]byte(line), &event); err != nil || event.Level == "" || event.Msg == "" {
			t.Errorf("%q is no event: %v", line, err)
		}
		requests = append(requests, fmt.Sprintln(event.User, event.Path, event.Status))
	}
	equal(t, "requests are logged", strings.Contains(strings.Join(requests, ""), "ada /api/v1/runs 200\n"), true)
}

func TestAReloadSaysWhichChangesNeedARestart(t *testing.T) {
	s, ada := start(t, "")
	s.Configure("judge.slots = 7\nserver.prefix = '/oj'\nadmit.max_pending = 3\nlog.level = 'debug'\n")
	servertest.Eventually(t, "the keys are named", func() bool { return strings.Contains(s.Log(), `next start" keys="server.prefix judge.slots"`) })
	ada.Get(problems).Want(http.StatusOK)
	equal(t, "the new level holds", strings.Contains(s.Log(), "path="+problems), true)
}

func TestAFlagWinsOverTheEnvironmentAndThatOverTheFile(t *testing.T) {
	t.Parallel()
	const shell = `export GAVEL_SERVER_PREFIX=/variable; exec "$0" "$@" `
	for flag, want := range map[string]string{"": "/variable", "--prefix /flag": "/flag"} {
		s := servertest.Start(t, servertest.Options{Config: "server.prefix = '/file'\n", SkipExamples: true, NoAdmin: true, Wrap: []string{"sh", "-c", shell + flag}})
		equal(t, "the address", s.URL, "http://"+s.Address+want)
	}
}
