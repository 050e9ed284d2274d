// Package verdict holds the plain results of judging, as they are stored and served.
package verdict

// Verdict says how a test or a submission ended.
type Verdict string

// The verdicts. JE is the judge's own failure and never counts against the author.
const (
	AC      Verdict = "AC"
	WA      Verdict = "WA"
	TLE     Verdict = "TLE"
	MLE     Verdict = "MLE"
	OLE     Verdict = "OLE"
	RE      Verdict = "RE"
	CE      Verdict = "CE"
	Partial Verdict = "PARTIAL"
	JE      Verdict = "JE"
)

// Result is the outcome of one submission.
type Result struct {
	Verdict  Verdict `json:"verdict"`
	Score    float64 `json:"score"`
	TimeMS   int64   `json:"time_ms"`   // CPU time of the slowest test
	MemoryKB int64   `json:"memory_kb"` // peak of the largest test
	Language string  `json:"language,omitempty"`
	// Message holds the compiler's output, or for JE the cause, which is for staff.
	Message string `json:"message,omitempty"`
	// Tests lists the tests that counted, in order. Skipped ones are left out.
	Tests  []Test  `json:"tests"`
	Groups []Group `json:"groups,omitempty"`
}

// Test is the outcome of one test.
type Test struct {
	Name     string  `json:"name"`
	Verdict  Verdict `json:"verdict"`
	Score    float64 `json:"score"`
	TimeMS   int64   `json:"time_ms"`
	MemoryKB int64   `json:"memory_kb"`
	Sample   bool    `json:"sample,omitempty"`
	// Message explains the verdict and is safe to show to the author.
	Message string `json:"message,omitempty"`
	// Detail may quote the test's data: the first difference, a checker's
	// words, the program's standard error. Authors see it on samples only.
	Detail string `json:"detail,omitempty"`
	// Rerun says why the test was run a second time, if it was.
	Rerun string `json:"rerun,omitempty"`
}

// Group is the outcome of one named group of tests.
type Group struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict,omitempty"` // empty when a required group failed
	Score   float64 `json:"score"`
}
