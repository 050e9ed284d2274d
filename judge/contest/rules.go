// Package contest holds the rules of contests and homework as pure functions:
// nothing here reads a clock, a disk or a network.
//
// A Clock turns instants into contest time. A Board folds Attempts into ranked
// Rows, one attempt at a time, and its result depends only on the latest state
// of each attempt, never on the order in which they came. A Feed is a whole
// contest as read from an event feed, which package clics writes. docs/scoring.md has the rules.
package contest

import (
	"math"
	"time"

	"gavel/judge/verdict"
)

// Kind names a set of rules.
type Kind string

// The kinds of rules.
const (
	// ICPC ranks by problems solved, then penalty, then the last solve.
	ICPC Kind = "icpc"
	// IOI ranks by score, and a problem's best results count.
	IOI Kind = "ioi"
	// OI ranks by score, and a problem's last submission counts.
	OI Kind = "oi"
)

// Rules say how attempts are scored.
type Rules struct {
	Kind Kind `json:"kind"`
	// Penalty is what a rejection costs under ICPC rules, once its problem is solved.
	Penalty time.Duration `json:"penalty,omitempty"`
	// ChargeCE makes a compile error cost the penalty too.
	ChargeCE bool `json:"charge_ce,omitempty"`
	// BestSubmission takes an IOI problem's best single submission, not each subtask's best.
	BestSubmission bool `json:"best_submission,omitempty"`
}

// Attempt is a submission as the rules see it.
type Attempt struct {
	// ID is unique, and orders attempts that have the same Time.
	ID      uint64 `json:"id"`
	Team    string `json:"team"`
	Problem string `json:"problem"`
	// Time is the contest time of its arrival.
	Time time.Duration `json:"time,omitempty"`
	// Verdict is empty until it is judged.
	Verdict verdict.Verdict `json:"verdict,omitempty"`
	Score   float64         `json:"score,omitempty"`
	// Subtasks are the parts of Score by name, where it is their sum.
	Subtasks map[string]float64 `json:"subtasks,omitempty"`
	// Free means that a feed's judgement type waives the penalty.
	Free     bool   `json:"free,omitempty"`
	Ignored  bool   `json:"ignored,omitempty"`
	Language string `json:"language,omitempty"`
}

// Pending reports whether the attempt still lacks a verdict that counts.
func (a *Attempt) Pending() bool { return a.Verdict == "" || a.Verdict == verdict.JE }

// Cell is one team's result on one problem.
type Cell struct {
	// Tries counts the judged attempts, under ICPC rules up to the first accepted one.
	Tries   int  `json:"tries,omitempty"`
	Pending int  `json:"pending,omitempty"`
	Solved  bool `json:"solved,omitempty"`
	// Minute is when it was solved.
	Minute int     `json:"minute,omitempty"`
	Score  float64 `json:"score,omitempty"`
	// Improved is the minute in which Score last rose.
	Improved int `json:"-"`
	// First marks the first solve of the problem.
	First bool `json:"first,omitempty"`

	penalty time.Duration
	// lead is the earliest attempt that is accepted or pending, and so has a claim to First.
	lead *Attempt
}

// cell scores one team's attempts on one problem, which are in order and all count.
func (r Rules) cell(attempts []*Attempt) Cell {
	if r.Kind == ICPC {
		return r.icpcCell(attempts)
	}
	var c Cell
	if r.Kind == OI && len(attempts) > 0 {
		last := len(attempts) - 1
		for last > 0 && attempts[last].Verdict == verdict.JE { // our own failure voids no earlier work
			last--
		}
		c.Tries, attempts = last, attempts[last:]
	}
	var best map[string]float64
	for _, a := range attempts {
		if c.count(a); a.Pending() {
			continue
		}
		if a.Score > c.Score && (r.BestSubmission || a.Subtasks == nil) {
			c.Improved = int(a.Time / time.Minute)
		}
		if c.Score = max(c.Score, a.Score); r.BestSubmission {
			continue
		}
		for name, score := range a.Subtasks {
			if best == nil {
				best = make(map[string]float64, len(a.Subtasks))
			}
			if score > best[name] {
				best[name], c.Improved = score, int(a.Time/time.Minute)
			}
		}
	}
	var millionths int64 // whole numbers add up alike in any order
	for _, score := range best {
		millionths += int64(math.Round(score * 1e6))
	}
	c.Score = rounded(max(c.Score, float64(millionths)/1e6))
	return c
}

func (r Rules) icpcCell(attempts []*Attempt) (c Cell) {
	var cost time.Duration
	for _, a := range attempts {
		free := a.Free || a.Verdict == verdict.CE && !r.ChargeCE
		if free && !a.Pending() && a.Verdict != verdict.AC {
			continue
		}
		if c.count(a); c.Solved {
			c.penalty = a.Time.Truncate(time.Minute) + cost
			break
		}
		if !a.Pending() {
			cost += r.Penalty
		}
	}
	return c
}

func (c *Cell) count(a *Attempt) {
	if a.Pending() {
		c.Pending++
	} else {
		c.Tries++
	}
	if c.lead == nil && (a.Pending() || a.Verdict == verdict.AC) {
		c.lead = a
	}
	if a.Verdict == verdict.AC && !c.Solved {
		c.Solved, c.Minute = true, int(a.Time/time.Minute)
	}
}

// rounded keeps the two decimals that standings show, so that what looks equal is equal.
func rounded(score float64) float64 { return math.Round(score*100) / 100 }
