package cli

import (
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"gavel/web/client"
)

// submissionView prints what is new each time that it is shown a submission.
type submissionView struct {
	results, notes  io.Writer
	position, tests int
}

func (v *submissionView) show(s client.Submission) {
	if s.Position != v.position && s.ExpectedWaitMS >= 1000 {
		wait := (time.Duration(s.ExpectedWaitMS) * time.Millisecond).Round(time.Second)
		_, _ = fmt.Fprintf(v.notes, "Queued at position %d, about %v to wait.\n", s.Position, wait)
	}
	v.position = s.Position
	if len(s.Tests) < v.tests {
		_, _ = fmt.Fprintln(v.notes, "The server is judging it again.")
		v.tests = 0
	}
	for _, t := range s.Tests[v.tests:] {
		v.print(fmt.Sprintf("%-7s %6d ms %7d KB  %s", t.Verdict, t.TimeMS, t.MemoryKB, t.Name), t.Message, t.Detail)
	}
	v.tests = len(s.Tests)
	if s.Done() {
		v.print(s.Message, "")
		v.print(fmt.Sprintf("%s, score %g, %d ms, %d KB", s.Verdict, s.Score, s.TimeMS, s.MemoryKB))
	}
}

func (v *submissionView) print(line string, details ...string) {
	for _, detail := range details {
		if detail != "" {
			line += "\n        " + detail
		}
	}
	if line != "" {
		_, _ = fmt.Fprintln(v.results, printable(strings.TrimRight(line, "\n")))
	}
}

// printable keeps a server's or a program's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
