package problem

import "iter"

// Test is one input with its answer.
type Test struct {
	Name   string `json:"name"` // unique in its problem
	Sample bool   `json:"sample,omitempty"`
	// Input is made by Generate while it is zero.
	Input File `json:"input,omitzero"`
	// Answer is made by the Main solution while it is zero.
	Answer File `json:"answer,omitzero"`
	// Generate is a generator's name and its arguments.
	Generate []string `json:"generate,omitempty"`
	// GeneratedFile names the file in which the generator leaves this input,
	// if it does not print it.
	GeneratedFile string `json:"generated_file,omitempty"`

	// Limits replace the problem's where they are not zero.
	Limits Limits `json:"limits,omitzero"`
	// Args and Files go to the submission's command line and work folder.
	Args  []string `json:"args,omitempty"`
	Files []File   `json:"files,omitempty"`

	Comparison  Comparison `json:"comparison"`
	CheckerArgs []string   `json:"checker_args,omitempty"`
	// ValidatorArgs go to input validators, by the program's name or "" for all.
	ValidatorArgs map[string][]string `json:"validator_args,omitempty"`

	// Points is the score for passing, and FailPoints the score for failing.
	Points     float64 `json:"points,omitempty"`
	FailPoints float64 `json:"fail_points,omitempty"`
	// CheckerScore says whether a Kattis checker gives the test's score.
	CheckerScore CheckerScore `json:"checker_score,omitempty"`
}

// CheckerScore says what a Kattis checker's score files mean for a test.
type CheckerScore string

const (
	// ScoreIgnored leaves the files unread.
	ScoreIgnored CheckerScore = ""
	// ScoreForbidden makes either file a judge error.
	ScoreForbidden CheckerScore = "forbidden"
	// ScoreOptional lets a file replace or scale Points, up to Points.
	ScoreOptional CheckerScore = "optional"
	// ScoreReplaces takes the score from score.txt if there is one, whatever Points is.
	ScoreReplaces CheckerScore = "replaces"
	// ScoreRequired takes the score from score.txt, whatever Points is.
	ScoreRequired CheckerScore = "required"
)

// Comparison is a built-in rule for comparing an output with its answer.
type Comparison struct {
	Rule Rule `json:"rule"`
	// The options of Tokens.
	IgnoreCase  bool `json:"ignore_case,omitempty"`
	StrictSpace bool `json:"strict_space,omitempty"`
	// Tolerances apply to every answer token that is a number; either suffices.
	AbsoluteTolerance *float64 `json:"absolute_tolerance,omitempty"`
	RelativeTolerance *float64 `json:"relative_tolerance,omitempty"`
}

// Rule names a built-in comparison. Beside the constants, each of testlib's
// standard checkers is a rule under its own name, such as "wcmp" or "rcmp6".
type Rule string

const (
	// Tokens compares words, as the Kattis default validator does.
	Tokens Rule = "tokens"
	// Lines ignores blanks at the end of a line and empty lines at the end.
	Lines Rule = "lines"
	// Exact ignores only CR at the end of a line and a missing last newline.
	Exact Rule = "exact"
)

// Group folds the results of its members into one verdict and score.
type Group struct {
	Name    string   `json:"name,omitempty"` // unique in its problem; empty at the root
	Members []Member `json:"members"`
	// Requires names earlier groups. Unless each passed every test, this group
	// is skipped and scores nothing.
	Requires []string `json:"requires,omitempty"`
	// StopAtFailure skips the members after the first that is not accepted.
	StopAtFailure bool `json:"stop_at_failure,omitempty"`
	// Ignored groups are run and shown, but their parent does not count them.
	Ignored bool `json:"ignored,omitempty"`

	Aggregation Aggregation `json:"aggregation,omitempty"`
	// Points is the score of an AllOrNothing group.
	Points      float64     `json:"points,omitempty"`
	VerdictRule VerdictRule `json:"verdict_rule,omitempty"`
	// AcceptIfAny accepts the group when any member is accepted.
	AcceptIfAny bool     `json:"accept_if_any,omitempty"`
	GraderArgs  []string `json:"grader_args,omitempty"`
}

// Member is either a test or a group.
type Member struct {
	Test  *Test  `json:"test,omitempty"`
	Group *Group `json:"group,omitempty"`
}

// Aggregation is how a group's score follows from its members' scores.
type Aggregation string

// The aggregations. Custom leaves both score and verdict to the problem's Grader.
const (
	Sum          Aggregation = ""
	Min          Aggregation = "min"
	Max          Aggregation = "max"
	Average      Aggregation = "average"
	AllOrNothing Aggregation = "all-or-nothing"
	Custom       Aggregation = "custom"
)

// VerdictRule is how a group's verdict follows from its members' verdicts.
type VerdictRule string

// The verdict rules. WorstError ranks RE, MLE, TLE, OLE, WA.
const (
	FirstError   VerdictRule = ""
	WorstError   VerdictRule = "worst-error"
	AlwaysAccept VerdictRule = "always-accept"
)

// All yields the group's tests, at any depth, in judging order.
func (g *Group) All() iter.Seq[*Test] {
	return func(yield func(*Test) bool) { g.walk(yield) }
}

func (g *Group) walk(yield func(*Test) bool) bool {
	for _, m := range g.Members {
		if m.Test != nil && !yield(m.Test) || m.Group != nil && !m.Group.walk(yield) {
			return false
		}
	}
	return true
}
