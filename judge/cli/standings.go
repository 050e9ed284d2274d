package cli

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"strconv"

	"gavel/judge/contest"
)

type standingsCommand struct {
	Feed *os.File `arg:"" help:"The event feed, or - for standard input."`
	JSON bool     `help:"Print whole rows as JSON, with names and each problem's cell."`
}

func (c *standingsCommand) Run() error {
	defer c.Feed.Close()
	feed, err := contest.ReadFeed(c.Feed)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Feed.Name(), err)
	}
	rows := contest.NewBoard(feed.Setup(), feed.Attempts).All()
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(map[string]any{"problems": feed.Problems, "rows": rows})
	}
	table := [][]string{{"team_id", "rank", "solved", "penalty"}}
	for _, row := range rows {
		table = append(table, []string{row.Team, strconv.Itoa(row.Rank), strconv.Itoa(row.Solved), strconv.Itoa(row.Penalty)})
	}
	if feed.Rules.Kind != contest.ICPC {
		table[0] = append(table[0], "score")
		for i, row := range rows {
			table[i+1] = append(table[i+1], strconv.FormatFloat(row.Score, 'f', -1, 64))
		}
	}
	out := csv.NewWriter(os.Stdout)
	out.Comma = '\t'
	return out.WriteAll(table)
}
