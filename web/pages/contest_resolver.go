package pages

import (
	"fmt"
	"html/template"
	"strings"

	"gavel/judge/contest"
	"gavel/web/route"
	"gavel/web/service/contests"
)

type resolverPage struct {
	contests.Contest
	Language string
	Board    board
	Steps    []resolverStep
	Unjudged int
}

type resolverStep struct {
	contest.Step
	HTML template.HTML
	// Medal is the kind of the team's medal, if it has one.
	Medal contest.AwardKind
}

func (p *Pages) resolver(r *route.Request) error {
	c, err := p.service.Contest(r.Caller, contestID(r))
	if err != nil {
		return err
	}
	ceremony, err := p.service.Ceremony(r.Caller, c.ID)
	if err != nil {
		return err
	}
	rows := rowWriter{scored: c.Rules != contest.ICPC}
	// The script numbers the rows anew after each step. Rows with the same tie share a rank.
	write := func(out []byte, row *contest.Row, medal contest.AwardKind) []byte {
		return rows.append(out, row, fmt.Sprintf(` class="%s" data-tie="%s"`, medal, tie(c.Rules, row)))
	}
	var body []byte
	for i := range ceremony.Rows {
		body = write(body, &ceremony.Rows[i], "")
	}
	page := resolverPage{Contest: c, Language: localeOf(r).Tag, Unjudged: ceremony.Unjudged}
	page.Board = board{Standings: contests.Standings{Rules: c.Rules, Problems: ceremony.Problems}, Body: template.HTML(body)}
	for _, step := range ceremony.Steps {
		shown := resolverStep{Step: step}
		for _, award := range step.Awards {
			if strings.HasSuffix(string(award.Kind), "-medal") {
				shown.Medal = award.Kind
			}
		}
		shown.HTML = template.HTML(write(nil, &step.Row, shown.Medal))
		page.Steps = append(page.Steps, shown)
	}
	if body, err = localeOf(r).execute(r.Prefix, "contest-resolver", "resolver", page); err != nil {
		return err
	}
	return r.Type("html", "utf-8").Send(body)
}

func tie(rules contest.Kind, row *contest.Row) string {
	if rules == contest.ICPC {
		return fmt.Sprint(row.Solved, row.Penalty, row.LastSolve)
	}
	return fmt.Sprint(row.Score)
}
