package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"

	"gavel/judge/problem"
	"gavel/judge/verdict"
)

// printable keeps a package's or a program's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// paint colours text by a verdict, on a terminal.
func paint(w io.Writer, v verdict.Verdict, text string) string {
	if !isTerminal(w) || os.Getenv("NO_COLOR") != "" {
		return text
	}
	const red, green, yellow = 31, 32, 33
	colour := red
	switch v {
	case verdict.AC:
		colour = green
	case verdict.Partial, verdict.CE, verdict.JE:
		colour = yellow
	default:
	}
	return fmt.Sprintf("\x1b[1;%dm%s\x1b[0m", colour, text)
}

func figures(timeMS, memoryKB int64) string {
	return fmt.Sprintf("%5d ms %7.1f MiB", timeMS, float64(memoryKB)/1024)
}

func score(s float64) string { return strconv.FormatFloat(s, 'f', -1, 64) }

// testPrinter returns a function that prints a problem's tests in aligned columns.
func testPrinter(w io.Writer, p *problem.Problem) func(verdict.Test) {
	width := 0
	for test := range p.Tests.All() {
		width = max(width, len(test.Name))
	}
	return func(t verdict.Test) { PrintTest(w, width, t) }
}

// PrintTest prints a line for a test, with its name padded to width, and why it failed.
func PrintTest(w io.Writer, width int, t verdict.Test) {
	line := fmt.Sprintf("%-*s  %s %s  %s", width, printable(t.Name), paint(w, t.Verdict, fmt.Sprintf("%-3s", t.Verdict)),
		figures(t.TimeMS, t.MemoryKB), printable(t.Message))
	if t.Rerun != "" {
		line += " (run twice: " + t.Rerun + ")"
	}
	fmt.Fprintln(w, strings.TrimSpace(line))
	if t.Verdict != verdict.AC && t.Detail != "" {
		fmt.Fprintln(w, indent(t.Detail))
	}
}

func indent(text string) string { return "    " + strings.ReplaceAll(printable(text), "\n", "\n    ") }

// PrintResult prints what follows a submission's tests. The limits are zero if unknown.
func PrintResult(w io.Writer, limits problem.Limits, r verdict.Result) {
	if r.Message != "" {
		fmt.Fprintln(w, printable(r.Message))
	}
	for _, g := range r.Groups {
		if g.Verdict == "" {
			fmt.Fprintf(w, "group %s: skipped\n", printable(g.Name))
		} else {
			fmt.Fprintf(w, "group %s: %s, score %s\n", printable(g.Name), paint(w, g.Verdict, string(g.Verdict)), score(g.Score))
		}
	}
	line := paint(w, r.Verdict, string(r.Verdict))
	if len(r.Tests) > 0 {
		ofTime, ofMemory := "", ""
		if limits.Time > 0 {
			ofTime, ofMemory = fmt.Sprint(" of ", limits.Time.Milliseconds()), fmt.Sprint(" of ", limits.Memory>>20)
		}
		line += fmt.Sprintf("  score %s, %d ms%s, %.1f MiB%s", score(r.Score), r.TimeMS, ofTime, float64(r.MemoryKB)/1024, ofMemory)
	}
	fmt.Fprintln(w, line)
}

// showProgress replaces the last line of a terminal. Elsewhere it prints nothing.
func showProgress(format string, args ...any) {
	if isTerminal(os.Stderr) {
		fmt.Fprintf(os.Stderr, "\r\x1b[K"+format, args...)
	}
}
