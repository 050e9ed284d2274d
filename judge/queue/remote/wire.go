// Package remote lets other nodes judge the queue's submissions.
//
// The [Hub], on the home node, turns each node's free slots into an outpost of the
// scheduler. When a job's turn comes there, it puts a ticket in that node's Redis
// stream. The node's [Worker] reads the ticket, claims the work and its test data
// from home, judges, and sends home the result.
//
// A ticket is only a random name, and all else goes over a connection on which
// both ends have proved themselves. So whoever can write to Redis can delay work,
// but can neither read a source, nor have one run, nor forge a verdict. And Redis
// holds nothing that is needed: work that is not claimed in time is judged at home.
package remote

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"time"

	"gavel/admit"
	"gavel/judge"
	"gavel/judge/problem"
	"gavel/judge/queue"
	"gavel/judge/verdict"
)

// beatEvery is how often a node reports, and home reviews its nodes.
const beatEvery = 500 * time.Millisecond

// Settings is the [cluster] table of the config file. The zero value gives the defaults.
type Settings struct {
	// TrustFlagged, on the home node, gives graded work to flagged nodes too.
	TrustFlagged bool `toml:"trust_flagged"`
	// TestDataMiB bounds the test data that a joined node keeps.
	TestDataMiB int64 `toml:"test_data_mib"`
}

// DefaultTestDataMiB is what a TestDataMiB of zero stands for.
const DefaultTestDataMiB = 4096

// Validate names the key whose value is wrong.
func (s Settings) Validate() error {
	if s.TestDataMiB < 0 || s.TestDataMiB > 1<<30 {
		return errors.New("cluster.test_data_mib: must be between 0 and 1073741824")
	}
	return nil
}

// State is where a node is in its life.
type State string

// The states. Only a Ready node is given work.
const (
	Warming  State = "warming"
	Ready    State = "ready"
	Draining State = "draining"
	Left     State = "left"
	// CutOff is a ready node that tickets cannot reach, and Lost one that has fallen silent.
	CutOff State = "cut-off"
	Lost   State = "lost"
)

// report is a node's heartbeat.
type report struct {
	Node    string
	Machine Machine
	State   State
	WarmUp  time.Duration
	// Held has each ticket from before its claim until its result is delivered.
	Held map[string]progress
}

type progress struct {
	Judging bool
	// Tests have ended, after the From that were reported before.
	From  int
	Tests []verdict.Test
}

// orders answer a report.
type orders struct {
	// Void lists the tickets whose results are no longer wanted.
	Void   []string
	Strain admit.Strain
	Policy admit.Settings
}

// claim asks for a ticket's work or, with a Hash, for one of its files.
type claim struct{ Node, Ticket, Hash string }

// work is a lease as it travels.
type work struct {
	ID      uint64
	Attempt int
	Problem problem.Problem
	Terms   map[string]problem.LanguageTerms
	Source  judge.Source
}

func workOf(l queue.Lease) *work {
	w := &work{ID: l.ID, Attempt: l.Attempt, Problem: *l.Problem, Terms: l.Problem.LanguageTerms, Source: l.Source}
	w.Problem.Statements, w.Problem.Samples, w.Problem.Attachments = nil, nil, nil // only shown
	return w
}

func (w *work) encode() []byte {
	data, _ := json.Marshal(w) // it has been stored as JSON
	return data
}

// digest, of encoded work, covers all that a result depends on.
func digest(encoded []byte) []byte {
	sum := sha256.Sum256(encoded)
	return sum[:]
}

// outcome is a result, or the Failure that prevented one.
type outcome struct {
	Ticket string
	// ID and Digest, of the work, let a home that has restarted use the result.
	ID      uint64
	Digest  []byte
	Result  verdict.Result
	CPU     time.Duration
	Failure string
}
