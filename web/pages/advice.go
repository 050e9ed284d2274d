package pages

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gavel/judge/language"
	"gavel/judge/language/syntax"
	"gavel/judge/problem/tree"
	"gavel/judge/verdict"
	"gavel/web/service"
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

// fullWidthMarks are what a Chinese input method types for punctuation.
const fullWidthMarks = "；，。：（）【】｛｝“”‘’！？《》＝\u3000"

// sourceMarks are a result's marks on a source of one file. Compilers take full-width punctuation
// for part of a name and blame another line, so its own line comes first, without a Text.
func sourceMarks(result *verdict.Result, p service.Problem, languageID string, data []byte) []lineMark {
	marks := lineMarks(result, p.Prelude(languageID))
	i := slices.IndexFunc(p.Languages, func(l *language.Language) bool { return l.ID == languageID })
	if len(marks) == 0 || marks[0].Warning || i < 0 || len(data) > maxShown {
		return marks
	}
	text, _ := tree.Text(data)
	for token := range syntax.Of("main" + p.Languages[i].Extensions[0]).Tokens(text) {
		if token.Kind != syntax.Comment && token.Kind != syntax.String && strings.ContainsAny(text[token.Start:token.End], fullWidthMarks) {
			return slices.Insert(marks, 0, lineMark{Line: 1 + strings.Count(text[:token.Start], "\n")})
		}
	}
	return marks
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
