package contest_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"gavel/judge/contest"
	"gavel/judge/verdict"
)

var (
	due    = time.Date(2030, time.March, 1, 20, 0, 0, 0, time.UTC)
	weekly = contest.Schedule{Start: due.AddDate(0, 0, -7), Deadline: due, LateUntil: due.AddDate(0, 0, 5), LatePenalty: 30, PerDay: true}
)

func TestLateWorkLosesByItsArrival(t *testing.T) {
	const day = 24 * time.Hour
	flat := weekly
	flat.PerDay = false
	for _, c := range []struct {
		schedule contest.Schedule
		late     time.Duration
		want     float64
	}{
		{weekly, 0, 40}, {weekly, 1, 28}, {weekly, day, 28}, {weekly, day + time.Second, 16}, {weekly, 4 * day, 0},
		{flat, 5 * day, 28}, {flat, 5*day + 1, 0}, {contest.Schedule{Deadline: due}, 1, 0},
		{flat.Extended(due.Add(day)), day, 40}, {flat.Extended(due.Add(day)), 6 * day, 28}, {flat.Extended(due.Add(-day)), 0, 40},
	} {
		try := contest.HomeworkTry{Arrived: due.Add(c.late), Verdict: verdict.Partial, Score: 8, MaxScore: 10}
		if got := c.schedule.Mark(50, []contest.HomeworkTry{try}).Score; got != c.want {
			t.Errorf("%+v, %v late: got %v, want %v", c.schedule, c.late, got, c.want)
		}
	}
}

func TestMarkShowsTheFirstSolutionOrTheNewestFailure(t *testing.T) {
	for want, verdicts := range map[contest.Mark][]verdict.Verdict{
		{Submission: 2, Verdict: verdict.TLE, Tries: 2, Pending: 1}:             {verdict.WA, verdict.TLE, verdict.JE},
		{Score: 10, Submission: 2, Verdict: verdict.AC, Solved: true, Tries: 4}: {verdict.WA, verdict.AC, verdict.AC, verdict.CE},
		{Submission: 2, Pending: 2}:                                             {verdict.JE, ""},
	} {
		var tries []contest.HomeworkTry
		for i, v := range verdicts {
			tries = append(tries, contest.HomeworkTry{Submission: uint64(i + 1), Arrived: due, Verdict: v})
		}
		if got := weekly.Mark(10, tries); got != want {
			t.Errorf("%v: got %+v, want %+v", verdicts, got, want)
		}
	}
}

func TestNoTryOrExtensionLowersAMark(t *testing.T) {
	hours := rapid.Map(rapid.IntRange(-100, 200), func(h int) time.Time { return due.Add(time.Duration(h) * time.Hour) })
	try := rapid.Custom(func(t *rapid.T) contest.HomeworkTry {
		return contest.HomeworkTry{
			Arrived: hours.Draw(t, "arrived"), Score: rapid.Float64Range(-1, 8).Draw(t, "score"), MaxScore: 7,
			Verdict: rapid.SampledFrom([]verdict.Verdict{"", verdict.JE, verdict.WA, verdict.AC}).Draw(t, "verdict"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		tries := rapid.SliceOfN(try, 1, 8).Draw(t, "tries")
		before, after := weekly.Mark(100, tries[:len(tries)-1]).Score, weekly.Mark(100, tries).Score
		extended := weekly.Extended(hours.Draw(t, "extension")).Mark(100, tries).Score
		shuffled := weekly.Mark(100, rapid.Permutation(tries).Draw(t, "order")).Score
		if before < 0 || after < before || extended < after || extended > 100 || shuffled != after {
			t.Fatalf("%v, with one more try %v, extended %v, in another order %v", before, after, extended, shuffled)
		}
	})
}
