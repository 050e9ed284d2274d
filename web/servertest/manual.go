package servertest

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// RunManual types a page's console sessions into one shell, in which GAVEL is the server's
// address. It returns what they print, and what the page says that they do.
func (s *Server) RunManual(path string, env ...string) (got, want string) {
	s.tb.Helper()
	page, err := os.ReadFile(path)
	s.must(err)
	script := "set -e\n"
	for _, session := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllSubmatch(page, -1) {
		for line := range strings.Lines(string(session[1])) {
			if command, typed := strings.CutPrefix(line, "$ "); typed {
				script += command
			} else {
				want += line
			}
		}
	}
	// A file, since a pipe would be waited for until every background command has ended.
	printed, err := os.CreateTemp(s.tb.TempDir(), "")
	s.must(err)
	defer printed.Close()
	shell := exec.CommandContext(s.tb.Context(), "bash", "-c", script)
	shell.Dir, shell.Stdout, shell.Stderr = s.tb.TempDir(), printed, printed
	shell.Env = slices.Concat(os.Environ(), []string{"GAVEL=" + s.URL, "no_proxy=*"}, env)
	failure := shell.Run()
	output, err := os.ReadFile(printed.Name())
	if s.must(err); failure != nil || want == "" {
		s.tb.Fatalf("the sessions of %s: %v\n%s", path, failure, output)
	}
	return string(output), want
}
