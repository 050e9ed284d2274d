package pages

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gavel/judge/verdict"
)

// hints pair what a failed test says with the message that tells a beginner where to look.
var hints = [][2]string{
	{"(SIGSEGV)", "segv"}, {"(SIGBUS)", "segv"}, {"(SIGFPE)", "fpe"}, {"(SIGABRT)", "abrt"},
	{"(SIGILL)", "ill"}, {"(SIGTRAP)", "ill"}, {"(SIGSYS)", "sys"}, {"(SIGPIPE)", "pipe"},
	{"exit status", "exit"}, {"waiting, not computing", "waiting"},
}

// hint names the message that explains a failed test.
func hint(t verdict.Test) string {
	if i := slices.IndexFunc(hints, func(h [2]string) bool { return strings.Contains(t.Message, h[0]) }); i >= 0 {
		return "hint." + hints[i][1]
	}
	switch t.Verdict {
	case verdict.WA, verdict.Partial:
		if !t.Sample {
			return "hint.hidden"
		}
		return "hint.WA"
	case verdict.TLE, verdict.MLE, verdict.OLE:
		return "hint." + string(t.Verdict)
	}
	return "explanation." + string(t.Verdict)
}

// lineMark is a compiler's or an interpreter's remark on one line of a source.
type lineMark struct {
	Line    int
	Text    string
	Warning bool
}

// fullWidth matches the punctuation of a Chinese input method, as compilers quote it.
var fullWidth = regexp.MustCompile(`[；（），“”：]|U\+FF[01]|\\uff[01]|stray .\\357|\\U0000ff[01]`)

// Hint names a message that says more, if there is one.
func (m lineMark) Hint() string {
	if fullWidth.MatchString(m.Text) {
		return "hint.fullwidth"
	}
	return ""
}

const (
	maxMarks = 5
	// ownFile is what the judge names a lone source. Other files are the system's or the jury's.
	ownFile = `(?:[\w./]*/)??(?:(?:main|solution|submission)\.\w+|\w+\.java)`
)

// markPatterns have the groups line and text.
var markPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^` + ownFile + `(?::|: line |\()(?P<line>\d+)(?:[:,]\d+)?[:)] (?P<text>.+)`),
	regexp.MustCompile(`(?m)^(?P<text>(?:error|warning).+)\n\s*--> ` + ownFile + `:(?P<line>\d+)`),
	// A traceback's innermost line in the source, and the exception below it.
	regexp.MustCompile(`(?m)^(?s:.*)File "` + ownFile + `", line (?P<line>\d+).*\n(?:[ \t].*\n)*(?P<text>\S.*)`),
	regexp.MustCompile(`(?m)^` + ownFile + `:(?P<line>\d+)\n(?:.*\n){1,3}?(?P<text>\w*Error.*)`),
	regexp.MustCompile(`(?m)^Exception in thread "\w+" (?P<text>.+)\n(?:\tat java\..*\n)*\tat .*\(` + ownFile + `:(?P<line>\d+)\)`),
}

// lineMarks finds the lines that a result's compiler output or first crash names, errors first.
// prelude counts the lines that the problem puts before the source.
func lineMarks(result *verdict.Result, prelude int) (marks []lineMark) {
	if result == nil {
		return nil
	}
	output := result.Message
	if i := slices.IndexFunc(result.Tests, func(t verdict.Test) bool { return t.Verdict == verdict.RE && t.Detail != "" }); i >= 0 {
		output += "\n" + result.Tests[i].Detail
	}
	var warnings []lineMark
	for _, pattern := range markPatterns {
		for _, match := range pattern.FindAllStringSubmatch(output, 100) {
			line, _ := strconv.Atoi(match[pattern.SubexpIndex("line")])
			m := lineMark{Line: line - prelude, Text: strings.TrimSpace(match[pattern.SubexpIndex("text")])}
			kind := strings.ToLower(m.Text)
			switch m.Warning = strings.HasPrefix(kind, "warning"); {
			case m.Line < 1, strings.HasPrefix(kind, "note"), strings.HasPrefix(kind, "required "):
			case m.Warning:
				warnings = append(warnings, m)
			default:
				marks = append(marks, m)
			}
		}
	}
	marks = slices.Compact(append(marks, warnings...))
	return marks[:min(len(marks), maxMarks)]
}
