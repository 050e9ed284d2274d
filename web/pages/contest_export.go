package pages

import (
	"html/template"
	"io/fs"
	"slices"
	"strings"
	"time"

	"gavel/assets"
	"gavel/judge/contest"
	"gavel/web/route"
	"gavel/web/service/contests"
)

// staticBoard is a page that needs no other file.
type staticBoard struct {
	Name, Language string
	Style          template.CSS
	Made           time.Time
	Board          board
}

func (p *Pages) exportStandings(r *route.Request) error {
	c, err := p.service.Contest(r.Caller, contestID(r))
	if err != nil {
		return err
	}
	standings, err := p.service.AllStandings(r.Caller, c.ID, standingsQuery(r))
	if err != nil {
		return err
	}
	l := localeOf(r)
	if r.Params("format") != "html" {
		return downloadSheet(r, c.Name, standingsSheet(l, standings))
	}
	style := slices.Concat(must(fs.ReadFile(assets.Static, "style.css")), must(fs.ReadFile(assets.Static, "contest.css")))
	page := staticBoard{c.Name, l.Tag, template.CSS(style), time.Now(), newBoard(standings, rowWriter{scored: c.Rules != contest.ICPC})}
	body, err := l.execute(r.Prefix, "contest-standings", "static-board", page)
	if err != nil {
		return err
	}
	r.Download(c.Name + ".html")
	return r.Send(body)
}

func standingsSheet(l *locale, s contests.Standings) [][]any {
	word := func(name string) string { return l.term("board", name) }
	head := []any{word("rank"), word("teamid"), word("team"), word("organization"), word("categories")}
	if s.Rules == contest.ICPC {
		head = append(head, word("solved"), word("penalty"))
	} else {
		head = append(head, word("total"))
	}
	for _, problem := range s.Problems {
		if head = append(head, problem.Label); s.Rules == contest.ICPC {
			head = append(head, problem.Label+" "+word("tries"))
		}
	}
	rows := [][]any{head}
	for _, row := range s.Rows {
		line := []any{row.Rank, row.Team, row.Name, row.Organization, strings.Join(row.Categories, ", ")}
		if s.Rules == contest.ICPC {
			line = append(line, row.Solved, row.Penalty)
		} else {
			line = append(line, row.Score)
		}
		for _, cell := range row.Cells {
			if line = append(line, sheetCell(s.Rules, cell)); s.Rules == contest.ICPC {
				line = append(line, cell.Tries+cell.Pending)
			}
		}
		rows = append(rows, line)
	}
	return rows
}

// sheetCell is the minute of a solve, or a score.
func sheetCell(rules contest.Kind, cell contest.Cell) any {
	switch {
	case rules == contest.ICPC && cell.Solved:
		return cell.Minute
	case cell.Pending > 0:
		return "?"
	case rules != contest.ICPC && cell.Tries > 0:
		return cell.Score
	}
	return nil
}
