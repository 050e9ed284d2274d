package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gavel/judge"
	"gavel/judge/problem/tree"
	"gavel/judge/verdict"
)

// Reason is why an entry scores nothing.
type Reason string

// The reasons.
const (
	Missing        Reason = "missing"
	Misnamed       Reason = "misnamed"
	WrongCase      Reason = "wrong_case"
	WrongFolder    Reason = "wrong_folder"
	WrongExtension Reason = "wrong_extension"
	Refused        Reason = "refused"
	CompileError   Reason = "compile_error"
	NoFileIO       Reason = "no_file_io"
	UnwantedFileIO Reason = "unwanted_file_io"
	Failed         Reason = "failed"
	JudgeError     Reason = "judge_error"
)

var wording = map[Reason]string{
	Missing:        "no source has the problem's name",
	Misnamed:       "misnamed file",
	WrongCase:      "wrong letter case",
	WrongFolder:    "wrong folder",
	WrongExtension: "no installed language has this extension",
	Refused:        "the source cannot be judged",
	CompileError:   "compile error",
	NoFileIO:       "missing file I/O",
	UnwantedFileIO: "uses a file in place of standard input or output",
	Failed:         "no test earned points",
	JudgeError:     "the judge failed, so judge this again",
}

// Remark tells in one line why the entry scores nothing, and which sources were passed over.
func (e Entry) Remark() string {
	var remarks []string
	if e.Reason != "" {
		remarks = append(remarks, strings.TrimSuffix(wording[e.Reason]+": "+e.Detail, ": "))
	}
	if len(e.Passed) > 0 {
		remarks = append(remarks, fmt.Sprintf("%s was judged, not %s", e.Path, strings.Join(e.Passed, ", ")))
	}
	return strings.Join(remarks, "; ")
}

// Judge judges the entry, unless that has been done. An error is ctx's or a passing
// fault of the machine, and leaves the entry to be judged again.
func (e *Entry) Judge(ctx context.Context, j *judge.Judge, t Task, turns judge.Turns) error {
	if e.Unjudged == nil {
		return nil
	}
	source := judge.Source{Files: e.Unjudged}
	if err := j.Check(t.Problem, source); err != nil {
		e.Unjudged, e.Reason, e.Detail = nil, Refused, err.Error()
		return nil
	}
	result, err := j.Judge(ctx, judge.Job{Problem: t.Problem, Source: source, Turns: turns})
	if ctx.Err() != nil || errors.Is(err, judge.ErrTransient) {
		return cmp.Or(ctx.Err(), err)
	}
	if err != nil {
		e.GiveUp(err)
		return nil
	}
	e.Unjudged, e.Verdict, e.Score = nil, result.Verdict, result.Score
	for _, test := range result.Tests {
		e.Tests = append(e.Tests, test.Verdict)
	}
	if e.Score == 0 {
		code, _ := tree.Text(source.Files[0].Data)
		e.Reason, e.Detail = t.explain(result, code)
		e.Detail = fmt.Sprintf("%.300s", e.Detail)
	}
	return nil
}

// GiveUp ends the entry with JE.
func (e *Entry) GiveUp(cause error) {
	first, _, _ := strings.Cut(cause.Error(), "\n")
	e.Unjudged, e.Verdict, e.Reason, e.Detail = nil, verdict.JE, JudgeError, fmt.Sprintf("%.300s", first)
}

// explain gives the reason for a result that scores nothing.
func (t Task) explain(r verdict.Result, code string) (Reason, string) {
	if r.Verdict == verdict.CE || r.Verdict == verdict.JE {
		lines := strings.Split(strings.TrimSpace(r.Message), "\n")
		first := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "error") }))
		return map[verdict.Verdict]Reason{verdict.CE: CompileError, verdict.JE: JudgeError}[r.Verdict], lines[first]
	}
	// A program that got any test right reads and writes where it should.
	if !slices.ContainsFunc(r.Tests, func(test verdict.Test) bool { return test.Verdict == verdict.AC }) {
		for _, file := range [][2]string{{t.Problem.InputFile, t.Name + ".in"}, {t.Problem.OutputFile, t.Name + ".out"}} {
			switch wanted, usual := file[0], file[1]; {
			case wanted != "" && !names(code, wanted):
				return NoFileIO, "the code never names " + wanted
			case wanted == "" && names(code, usual):
				return UnwantedFileIO, usual
			}
		}
	}
	for _, test := range r.Tests {
		if test.Verdict == verdict.WA && t.Problem.OutputFile != "" && strings.HasSuffix(test.Message, "no file named "+t.Problem.OutputFile) {
			return NoFileIO, test.Message
		}
		if test.Verdict != verdict.AC {
			return Failed, strings.TrimSuffix(fmt.Sprintf("%s on test %s, %s", test.Verdict, test.Name, test.Message), ", ")
		}
	}
	return Failed, ""
}

// names reports whether a line of code, before any comment, holds a file's name
// or its extension as a string to add to a name.
func names(code, file string) bool {
	extension := `"` + strings.TrimPrefix(file, stem(file)) + `"`
	for line := range strings.Lines(code) {
		line, _, _ = strings.Cut(line, "//")
		if strings.Contains(line, file) || strings.Contains(line, extension) {
			return true
		}
	}
	return false
}
