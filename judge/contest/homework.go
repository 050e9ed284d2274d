package contest

import (
	"math"
	"time"

	"gavel/judge/verdict"
)

// Schedule says when homework is open, and what lateness costs.
type Schedule struct {
	Start    time.Time `json:"start"`
	Deadline time.Time `json:"deadline"`
	// LateUntil is when late work stops being taken. If zero, none is.
	LateUntil time.Time `json:"late_until,omitzero"`
	// LatePenalty is the percentage that late work loses. With PerDay it is lost
	// again for each further day begun.
	LatePenalty float64 `json:"late_penalty,omitempty"`
	PerDay      bool    `json:"per_day,omitempty"`
}

// HomeworkPhase is where an instant falls in a Schedule.
type HomeworkPhase string

// The phases. The deadline's own instant is on time.
const (
	HomeworkUpcoming HomeworkPhase = "upcoming"
	HomeworkOpen     HomeworkPhase = "open"
	HomeworkLate     HomeworkPhase = "late"
	HomeworkClosed   HomeworkPhase = "closed"
)

// TakesWork reports whether a submission counts in this phase.
func (p HomeworkPhase) TakesWork() bool { return p == HomeworkOpen || p == HomeworkLate }

// Phase places an instant.
func (s Schedule) Phase(at time.Time) HomeworkPhase {
	switch {
	case at.Before(s.Start):
		return HomeworkUpcoming
	case !at.After(s.Deadline):
		return HomeworkOpen
	case !at.After(s.LateUntil):
		return HomeworkLate
	}
	return HomeworkClosed
}

// Extended is the schedule of a pupil with a later deadline. The time for late work moves with it.
func (s Schedule) Extended(deadline time.Time) Schedule {
	if !deadline.After(s.Deadline) {
		return s
	}
	if !s.LateUntil.IsZero() {
		s.LateUntil = s.LateUntil.Add(deadline.Sub(s.Deadline))
	}
	s.Deadline = deadline
	return s
}

// Shifted moves every date by whole days, keeping its time on the clocks of a zone.
func (s Schedule) Shifted(days int, zone *time.Location) Schedule {
	for _, date := range []*time.Time{&s.Start, &s.Deadline, &s.LateUntil} {
		if !date.IsZero() {
			*date = date.In(zone).AddDate(0, 0, days)
		}
	}
	return s
}

// worth is the share of its score that work arriving at an instant keeps.
func (s Schedule) worth(at time.Time) float64 {
	if !at.After(s.Deadline) {
		return 1
	}
	if at.After(s.LateUntil) {
		return 0
	}
	days := 1.0
	if s.PerDay {
		days = math.Ceil(at.Sub(s.Deadline).Hours() / 24)
	}
	return max(0, 1-days*s.LatePenalty/100)
}

// HomeworkTry is one submission to one problem.
type HomeworkTry struct {
	Submission uint64
	Arrived    time.Time
	// Verdict is empty until it is judged.
	Verdict verdict.Verdict
	// Score is out of MaxScore. Where that is 0, AC alone scores, and in full.
	Score, MaxScore float64
}

func (t HomeworkTry) share() float64 {
	switch {
	case t.MaxScore > 0:
		return min(max(t.Score/t.MaxScore, 0), 1)
	case t.Verdict == verdict.AC:
		return 1
	}
	return 0
}

// Mark is what a pupil's tries at one problem come to.
type Mark struct {
	// Score is in points, to two decimals, after any penalty.
	Score float64 `json:"score"`
	// Submission gave the score, with this Verdict. Before any verdict it is the newest.
	Submission uint64          `json:"submission,omitempty"`
	Verdict    verdict.Verdict `json:"verdict,omitempty"`
	Late       bool            `json:"late,omitempty"`
	// Solved means that some try earned the problem's full score, before any penalty.
	Solved bool `json:"solved,omitempty"`
	// Tries counts the judged submissions. Pending counts those without a verdict or with JE.
	Tries   int `json:"tries"`
	Pending int `json:"pending,omitempty"`
}

// stuckAfter is how many tries in vain show that a pupil needs help.
const stuckAfter = 3

// Stuck reports whether the pupil keeps failing.
func (m Mark) Stuck() bool { return !m.Solved && m.Tries >= stuckAfter }

// Mark takes the best of a pupil's tries, oldest first, at a problem worth points.
// So no later try lowers it. Between equal scores it shows the newest try, or the first solution.
func (s Schedule) Mark(points float64, tries []HomeworkTry) (m Mark) {
	shown := -1.0 // the share of the try that is shown
	for _, t := range tries {
		if t.Verdict == "" || t.Verdict == verdict.JE {
			if m.Pending++; m.Tries == 0 {
				m.Submission = t.Submission
			}
			continue
		}
		m.Tries++
		share := t.share()
		score := RoundScore(points * share * s.worth(t.Arrived))
		if score > m.Score || score == m.Score && share >= shown && shown < 1 {
			m.Score, m.Submission, m.Verdict, m.Late, shown = score, t.Submission, t.Verdict, t.Arrived.After(s.Deadline), share
		}
		m.Solved = m.Solved || share == 1
	}
	return m
}

// RoundScore rounds points to two decimals.
func RoundScore(points float64) float64 { return math.Round(points*100) / 100 }
