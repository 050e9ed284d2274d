// Package check decides whether an output is right: by a built-in comparison,
// or by reading what a jury's checker or interactor replied. It runs nothing.
package check

import (
	"fmt"
	"path"
	"strconv"

	"gavel/judge/problem"
)

// The names of a jury program's files, in its work folder. SYZOJ fixes the first three.
const (
	InputName  = "input"
	OutputName = "user_out" // for an interactor, the log that it may write
	AnswerName = "answer"
	// FeedbackDir exists from the start.
	FeedbackDir = "feedback/"
)

// HydroState is what a Hydro jury program may leave for both sides of the next pass.
const HydroState = "state.txt"

// SourceName names the file in which a jury program finds the submitted source.
func SourceName(protocol problem.Protocol) string {
	if protocol == problem.Hydro {
		return "user_code"
	}
	return "code"
}

// Call is how to start a checker or an interactor.
type Call struct {
	Args []string
	// OutputOnStdin gives a checker the output on standard input, not as a file.
	OutputOnStdin bool
}

// NewCall returns the call for one test, whose files are in dir.
func NewCall(protocol problem.Protocol, interactor bool, test *problem.Test, dir string) (Call, error) {
	in, out, answer := path.Join(dir, InputName), path.Join(dir, OutputName), path.Join(dir, AnswerName)
	feedback := dir + "/" + FeedbackDir
	var args []string
	switch {
	case protocol == problem.Kattis:
		return Call{Args: append([]string{in, answer, feedback}, test.CheckerArgs...), OutputOnStdin: true}, nil
	case protocol == problem.Polygon, protocol == problem.Hydro, interactor:
		args = []string{in, out, answer}
	case protocol == problem.HUSTOJ:
		args = []string{in, answer, out}
	case protocol == problem.QDUOJ:
		args = []string{in, out}
	case protocol == problem.Lemon:
		args = []string{in, out, answer, strconv.FormatFloat(lemonPoints(test), 'f', -1, 64), feedback + scoreFile, feedback + judgeMessageFile}
	case protocol != problem.SYZOJ:
		return Call{}, fmt.Errorf("unknown checker protocol %q", protocol)
	}
	return Call{Args: append(args, test.CheckerArgs...)}, nil
}

// lemonPoints is the full score that a Lemon checker is told, which must not be zero.
func lemonPoints(test *problem.Test) float64 {
	if test.Points > 0 {
		return test.Points
	}
	return 100
}

// NextInput names the file in which a jury program leaves the input of a further pass.
func NextInput(protocol problem.Protocol) string {
	switch protocol {
	case problem.Kattis:
		return FeedbackDir + "nextpass.in"
	case problem.Polygon:
		return OutputName
	default:
		return "nextpass.in"
	}
}

// AcceptsInput reports whether an input validator's exit status means that the input is valid.
func AcceptsInput(protocol problem.Protocol, exitCode int) bool {
	if protocol == problem.Kattis {
		return exitCode == kattisAccepted
	}
	return exitCode == 0
}
