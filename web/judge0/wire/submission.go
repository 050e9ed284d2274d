// Package wire is Judge0's vocabulary: a submission's attributes, how they are read,
// checked and written, and the ids of languages and statuses. It does no I/O.
package wire

import (
	"crypto/sha256"
	"fmt"
	"time"
)

// Version is the release of Judge0 that is followed. Clients choose language ids by it.
const Version = "1.13.1"

// Submission is one run of a program.
type Submission struct {
	Token   string
	Created time.Time
	Request
	Result
}

// Request is what a client asked for, with defaults filled in. A nil text is null.
type Request struct {
	Language                int
	Source, Stdin, Expected []byte
	Options, Arguments      []byte
	Zip                     []byte
	Callback                []byte
	Limits                  map[string]float64
	Switches                map[string]bool `json:",omitempty"`
}

// Program is equal for the requests that can share one compilation.
func (r *Request) Program() [sha256.Size]byte {
	hash := sha256.New()
	fmt.Fprintln(hash, r.Language)
	for _, part := range [][]byte{r.Source, r.Options, r.Zip} {
		fmt.Fprintln(hash, len(part))
		hash.Write(part)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// Result is how a submission ended. Until then it has only a Status.
type Result struct {
	Status                        Status
	Finished                      time.Time
	Stdout, Stderr, CompileOutput []byte `json:",omitempty"`
	Message                       string `json:",omitempty"`
	// Usage is nil unless the program ran.
	Usage *Usage `json:",omitempty"`
}

// Usage is what a run used, and how its program exited.
type Usage struct {
	CPU, Wall        time.Duration
	MemoryKB         int64
	ExitCode, Signal int
}

// Status is Judge0's id of a submission's state.
type Status int

// The statuses.
const (
	InQueue Status = iota + 1
	Processing
	Accepted
	WrongAnswer
	TimeLimitExceeded
	CompilationError
	SegmentationFault
	FileTooLarge
	ArithmeticError
	Aborted
	NonZeroExit
	OtherRuntimeError
	InternalError
	ExecFormatError
)

var descriptions = []string{
	"In Queue", "Processing", "Accepted", "Wrong Answer", "Time Limit Exceeded", "Compilation Error",
	"Runtime Error (SIGSEGV)", "Runtime Error (SIGXFSZ)", "Runtime Error (SIGFPE)", "Runtime Error (SIGABRT)",
	"Runtime Error (NZEC)", "Runtime Error (Other)", "Internal Error", "Exec Format Error",
}

func (s Status) String() string { return descriptions[s-InQueue] }

// Final reports whether the status will not change again.
func (s Status) Final() bool { return s > Processing }

// Described is a status as replies hold it.
type Described struct {
	ID          Status `json:"id"`
	Description string `json:"description"`
}

// Described adds the status's description.
func (s Status) Described() Described { return Described{s, s.String()} }
