package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"testing"

	"gavel/web/servertest"
)

type object = servertest.Object

const (
	post  = http.MethodPost
	patch = http.MethodPatch

	submissions = "/api/v1/submissions"
	problems    = "/api/v1/problems"

	adder   = "print(sum(map(int, input().split())))"
	sleeper = "import time; time.sleep(0.3)\n" + adder

	// unlimited lifts the quotas that a quick test would meet, and spares a benchmark the overload state.
	unlimited = "admit.overload.enter_after = '1h'\nadmit.rules.judging.off = true\nadmit.rules.read.off = true\n"
)

var sumTests = map[string]string{"1.in": "1 2\n", "1.out": "3\n", "2.in": "20 22\n", "2.out": "42\n"}

// start gives a server with the problem "sum", and a student.
func start(t *testing.T, config string) (*servertest.Server, *servertest.Client) {
	t.Helper()
	t.Parallel()
	s := servertest.Start(t, servertest.Options{Config: config, SkipExamples: true})
	s.AddProblem("sum", sumTests)
	return s, s.NewUser("ada", "student")
}

func submission(id uint64) string { return fmt.Sprint(submissions, "/", id) }

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func listed(c *servertest.Client, query string) []servertest.Submission {
	var list struct{ Submissions []servertest.Submission }
	c.Get(submissions + query).Want(http.StatusOK).Decode(&list)
	return list.Submissions
}

func pause(s *servertest.Server, paused bool) {
	s.Admin.Do(http.MethodPut, "/api/v1/admission", object{"paused": paused}).Want(http.StatusOK)
}

// storedFiles counts the files in the data folder, beside the database and the socket.
func storedFiles(t *testing.T, s *servertest.Server) (count int) {
	t.Helper()
	check(t, filepath.WalkDir(s.Data, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && entry.Name() != "gavel.db" {
			count++
		}
		return err
	}))
	return count
}
