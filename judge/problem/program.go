package problem

import "gavel/judge/verdict"

// Program is source code from a package.
type Program struct {
	Name string `json:"name"`
	// Language is a language id or family (c, cpp, java, python, go, rust,
	// javascript, kotlin, pascal, bash). When it is empty, files named "build"
	// or "run" make the program a scripted one; otherwise extensions decide.
	Language string `json:"language,omitempty"`
	Files    []File `json:"files"`
	// Entry names the file to start, where the package says so.
	Entry string `json:"entry,omitempty"`
}

// Checker is a jury program with the convention by which it is called.
type Checker struct {
	Program
	Protocol Protocol `json:"protocol"`
	// Percent means that a Polygon checker's points are a percentage of the test's.
	Percent bool `json:"percent,omitempty"`
}

// Protocol is a convention for a checker's arguments and its reply.
type Protocol string

// The protocols. Polygon and Hydro are the two readings of testlib's replies.
const (
	Kattis  Protocol = "kattis"
	Polygon Protocol = "polygon"
	Hydro   Protocol = "hydro"
	HUSTOJ  Protocol = "hustoj"
	QDUOJ   Protocol = "qduoj"
	Lemon   Protocol = "lemon"
	SYZOJ   Protocol = "syzoj"
)

// Include is code that the jury adds to every submission in a language.
type Include struct {
	// Files lie beside the submission when it is compiled and when it runs,
	// and replace its files of the same name.
	Files []File `json:"files,omitempty"`
	// Prepend and Append surround the submitted source, each on its own lines.
	Prepend string `json:"prepend,omitempty"`
	Append  string `json:"append,omitempty"`
}

// Solution is one of a package's own submissions. Its Name is its path in the package.
type Solution struct {
	Program
	// Label is the package's word for it, such as "accepted".
	Label string `json:"label"`
	// Expectations must all hold. With none, the label promises nothing.
	Expectations []Expectation `json:"expectations,omitempty"`
	// Main marks the solution that makes missing answers.
	Main bool `json:"main,omitempty"`
	// SetsLimit marks a solution that counts for the TimeRule.
	SetsLimit bool `json:"sets_limit,omitempty"`
}

// Expectation is a promise about a solution's result. Empty fields promise nothing.
type Expectation struct {
	// Overall lists the verdicts that the whole submission may get.
	Overall []verdict.Verdict `json:"overall,omitempty"`
	// Tests names the tests that Permitted, Required and Message cover; empty covers all.
	Tests []string `json:"tests,omitempty"`
	// Every covered test gets a Permitted verdict, and at least one a Required verdict.
	Permitted []verdict.Verdict `json:"permitted,omitempty"`
	Required  []verdict.Verdict `json:"required,omitempty"`
	// Message occurs in the checker's words on at least one covered test.
	Message string `json:"message,omitempty"`
	// Score bounds the score of Group, or of the submission when Group is empty.
	Score *[2]float64 `json:"score,omitempty"`
	Group string      `json:"group,omitempty"`
}
