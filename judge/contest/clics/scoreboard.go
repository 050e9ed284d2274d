package clics

import (
	"fmt"

	"gavel/judge/contest"
)

// ScoreboardProperties are those of the scoreboard endpoint.
var ScoreboardProperties = []string{"time", "contest_time", "state", "rows"}

type row struct {
	Rank     int    `json:"rank"`
	Team     string `json:"team_id"`
	Score    total  `json:"score"`
	Problems []cell `json:"problems"`
}

type total struct {
	Solved  *int     `json:"num_solved,omitempty"`
	Penalty *int     `json:"total_time,omitempty"`
	Score   *float64 `json:"score,omitempty"`
	Time    *int     `json:"time,omitempty"`
}

type cell struct {
	Problem string   `json:"problem_id"`
	Judged  int      `json:"num_judged"`
	Pending int      `json:"num_pending"`
	Solved  *bool    `json:"solved,omitempty"`
	Score   *float64 `json:"score,omitempty"`
	Time    *int     `json:"time,omitempty"`
}

// Rows encodes standings for a Scoreboard, with a cell for each of the labels.
func Rows(rules contest.Kind, standings []contest.Row, labels []string) []byte {
	rows := make([]row, len(standings))
	for i := range standings {
		from := &standings[i]
		to := row{Rank: from.Rank, Team: from.Team, Score: total{Score: &from.Score}, Problems: make([]cell, len(labels))}
		if rules == contest.ICPC {
			if to.Score = (total{Solved: &from.Solved, Penalty: new(max(from.Penalty, 0))}); from.Solved > 0 {
				to.Score.Time = &from.LastSolve
			}
		}
		for p, label := range labels {
			to.Problems[p] = cellOf(rules, label, &from.Cells[p])
		}
		rows[i] = to
	}
	return encode(rows)
}

func cellOf(rules contest.Kind, label string, from *contest.Cell) cell {
	to := cell{Problem: label, Judged: from.Tries, Pending: from.Pending}
	if rules == contest.ICPC {
		if to.Solved = &from.Solved; from.Solved {
			to.Time = &from.Minute
		}
	} else if to.Score = &from.Score; from.Score > 0 {
		to.Time = &from.Improved
	}
	return to
}

// Scoreboard returns the pieces of the scoreboard that has those Rows.
func (c *Contest) Scoreboard(rows []byte) [][]byte {
	elapsed := contest.RelTime(c.Clock.Elapsed(c.Now))
	return [][]byte{fmt.Appendf(nil, `{"time":%s,"contest_time":"%s","state":%s,"rows":`, encode(Time(c.Now)), elapsed, encode(c.State())), rows, []byte("}")}
}
