// Package problem holds the one model that every package format is read into.
//
// The model keeps what each format means (its comparison rule, checker protocol
// and scoring) and forgets how the format spelled it. It is plain data: the
// store keeps it as JSON, and nothing here runs a program.
package problem

import "time"

// Problem is everything needed to show and to judge one problem.
type Problem struct {
	// Name is the package's own short name or number, such as "hello" or "P1001".
	Name   string   `json:"name"`
	Format string   `json:"format"`
	Title  string   `json:"title"`
	Source string   `json:"source,omitempty"`
	Tags   []string `json:"tags,omitempty"`
	// Warnings tell the setter about oddities that do not prevent judging.
	Warnings []string `json:"warnings,omitempty"`

	Statements  []Statement `json:"statements,omitempty"`
	Samples     []Sample    `json:"samples,omitempty"`
	Attachments []File      `json:"attachments,omitempty"`
	// Starters is the code that a contestant begins with, by language family.
	Starters map[string]string `json:"starters,omitempty"`

	Limits Limits `json:"limits"`
	// TimeRule derives Limits.Time from the solutions while that is zero.
	TimeRule *TimeRule `json:"time_rule,omitempty"`
	// Languages lists the allowed language families; empty allows all.
	Languages []string `json:"languages,omitempty"`
	// TimeFactors and MemoryFactors scale the limits, by language family.
	TimeFactors   map[string]float64 `json:"time_factors,omitempty"`
	MemoryFactors map[string]float64 `json:"memory_factors,omitempty"`
	// LanguageTerms are a contest's, by language id. They are never stored with the problem.
	LanguageTerms map[string]LanguageTerms `json:"-"`

	// InputFile and OutputFile replace the standard streams when set.
	InputFile  string `json:"input_file,omitempty"`
	OutputFile string `json:"output_file,omitempty"`
	// OutputOnly means that the submitted files are the outputs, one per test.
	OutputOnly bool `json:"output_only,omitempty"`
	// Passes is the most times that a submission runs on one test; 0 means once.
	Passes int `json:"passes,omitempty"`
	// Includes is the jury's code around a submission, by language family.
	// The key "" serves every family that has no entry.
	Includes map[string]Include `json:"includes,omitempty"`

	// Checker replaces the tests' own Comparison when set.
	Checker *Checker `json:"checker,omitempty"`
	// Interactor talks to the submission. After a Polygon interactor accepts,
	// its log is checked as the output; the other protocols decide alone.
	Interactor *Checker `json:"interactor,omitempty"`
	// Grader folds the results of groups whose Aggregation is Custom.
	Grader *Program `json:"grader,omitempty"`

	Tests Group `json:"tests"`
	// FirstComparison is the rule that was chosen before there was a test to hold it.
	FirstComparison Comparison `json:"first_comparison,omitzero"`
	// MaxScore is the full score, or 0 where scores are unbounded.
	MaxScore float64 `json:"max_score"`
	// Scoring says how the verdict and the score relate.
	Scoring Scoring `json:"scoring"`

	Solutions []Solution `json:"solutions,omitempty"`
	// InputValidators accept or reject a test's input, given on standard input.
	InputValidators []Checker `json:"input_validators,omitempty"`
	// Generators make the inputs that a package leaves out, by name.
	Generators map[string]*Program `json:"generators,omitempty"`
}

// LanguageTerms change how submissions in one language are judged.
type LanguageTerms struct {
	// Flags go to the compiler, after its usual ones.
	Flags []string
	// TimeFactor replaces the problem's own unless it is 0.
	TimeFactor float64
}

// Scoring is how a problem turns the result of its tests into a verdict.
type Scoring string

const (
	// PassFail gives MaxScore for AC and nothing otherwise.
	PassFail Scoring = "pass-fail"
	// PerTest keeps the points of passed tests beside a failed test's verdict.
	PerTest Scoring = "per-test"
	// Subtasks calls a score above 0 and below MaxScore PARTIAL.
	Subtasks Scoring = "subtasks"
)

// Limits bound one run of a submission. Sizes are in bytes.
type Limits struct {
	Time   time.Duration `json:"time,omitempty"` // CPU time
	Memory int64         `json:"memory,omitempty"`
	Output int64         `json:"output,omitempty"`
	Source int64         `json:"source,omitempty"` // 0 leaves it to the server
}

// TimeRule makes a time limit: the slowest test of the solutions that SetsLimit
// marks, times Multiplier, rounded up to a positive multiple of Resolution.
type TimeRule struct {
	Multiplier float64       `json:"multiplier"`
	Resolution time.Duration `json:"resolution"`
}

// Markup is the language that a statement is written in.
type Markup string

// The markups of statements.
const (
	Markdown Markup = "markdown"
	HTML     Markup = "html"
	LaTeX    Markup = "latex"
	PDF      Markup = "pdf"
)

// Statement is the problem's text in one human language.
type Statement struct {
	Language string `json:"language,omitempty"` // a BCP 47 tag, or empty if unknown
	Title    string `json:"title,omitempty"`
	Markup   Markup `json:"markup"`
	Text     File   `json:"text"` // UTF-8, unless it is a PDF
	// Images are named as the text refers to them.
	Images []File `json:"images,omitempty"`
	// HasSamples means that the text shows the samples itself.
	HasSamples bool `json:"has_samples,omitempty"`
}

// Sample is a public example: an input with its output, or an interaction log.
type Sample struct {
	Input       File `json:"input,omitzero"`
	Output      File `json:"output,omitzero"`
	Interaction File `json:"interaction,omitzero"`
}
