package pages

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gavel/judge/contest"
	"gavel/judge/verdict"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
)

func (p *Pages) juryRoutes() []route.Route {
	submissions, control := p.contestTab("submissions", p.contestSubmissions), p.contestTab("control", p.contestControl)
	rejudge := p.contestTab("rejudge", p.contestRejudge)
	return []route.Route{
		at(get, inContest+"/submissions", service.OpRead, submissions.page),
		at(post, inContest+"/submissions/:id/ignore", service.OpWrite, submissions.form(p.ignoreSubmission)),
		at(get, inContest+"/submissions/:id/output", service.OpRun, p.contestTab("output", p.compareOutput).page),
		at(post, inContest+"/rejudges", service.OpWrite, submissions.form(p.startRejudge)),
		at(get, inContest+"/rejudges/:id", service.OpRead, rejudge.page),
		at(post, inContest+"/rejudges/:id", service.OpWrite, rejudge.form(p.closeRejudge)),
		at(get, inContest+"/control", service.OpRead, control.page),
		at(post, inContest+"/control", service.OpWrite, control.form(p.controlContest)),
		at(post, inContest+"/problems/:label/hold", service.OpWrite, control.form(p.holdProblem)),
	}
}

type contestSubmissionsBody struct {
	contests.ContestSubmissionList
	// Filter is the selection as it was typed, by field.
	Filter    map[string]string
	Problems  []contests.ContestProblem
	Teams     []contests.ContestTeam
	Languages languages
	Verdicts  []verdict.Verdict
	Pager     pager
	// Here is the address of this page of the list, and Live that of its live part.
	Here, Live string
}

var selectionFields = []string{"submission", "team", "problem", "language", "verdict", "from", "until"}

func readSelection(r *route.Request) (s contests.Selection, err error) {
	s = contests.Selection{
		Submission: formID(r, "submission"), Team: r.FormValue("team"), Problem: r.FormValue("problem"),
		Language: r.FormValue("language"), Verdict: verdict.Verdict(r.FormValue("verdict")),
	}
	bound := func(name string) *contest.RelTime {
		if formLine(r, name) == "" {
			return nil
		}
		at, failure := formSpan(r, name)
		err = errors.Join(err, failure)
		return &at
	}
	s.From, s.Until = bound("from"), bound("until")
	return s, err
}

func (p *Pages) contestSubmissions(r *route.Request, c contests.Contest) (any, error) {
	selection, err := readSelection(r)
	if err != nil {
		return nil, err
	}
	body := contestSubmissionsBody{Filter: map[string]string{}, Languages: p.service.Languages(), Verdicts: verdicts}
	query := contests.ContestSubmissionQuery{Selection: selection, Page: askedPage(r, pageSize)}
	if body.ContestSubmissionList, err = p.service.ContestSubmissions(r.Caller, c.ID, query); err != nil {
		return nil, err
	}
	var filter []string
	for _, name := range selectionFields {
		body.Filter[name] = r.FormValue(name)
		filter = append(filter, name, body.Filter[name])
	}
	path := tabPath(r, "submissions")
	body.Pager = newPager(pageNumber(r), body.Total, path, filter...)
	body.Here = withQuery(path, append(filter, "page", fmt.Sprint(pageNumber(r)))...)
	if c.Role.Judges() || slices.ContainsFunc(body.Submissions, func(s contests.ContestSubmission) bool { return s.Verdict == "" && !s.Withheld }) {
		body.Live = body.Here + "&live=1"
	}
	if c.Role.Judges() && r.Query("live") == "" {
		if body.Teams, err = p.teamsByName(r); err != nil {
			return nil, err
		}
	}
	body.Problems, err = p.readableProblems(r)
	return body, err
}

func (p *Pages) ignoreSubmission(r *route.Request) (string, error) {
	return nextPath(r), p.service.IgnoreSubmission(r.Scope(), r.Caller, contestID(r), pathID(r), r.FormValue("ignored") == "true")
}

type outputBody struct {
	contests.Comparison
	Submission uint64
	Tests      []verdict.Test
}

// numberedLine is a line of an excerpt.
type numberedLine struct {
	Number int
	Text   string
}

// Lines numbers an excerpt as its file does.
func (outputBody) Lines(e contests.Excerpt) (lines []numberedLine) {
	for line := range strings.Lines(e.Text) {
		lines = append(lines, numberedLine{e.FirstLine + len(lines), strings.TrimRight(line, "\r\n")})
	}
	return lines
}

func (p *Pages) compareOutput(r *route.Request, c contests.Contest) (_ any, err error) {
	body := outputBody{Submission: pathID(r)}
	if body.Comparison, err = p.service.CompareOutput(r.Scope(), r.Caller, c.ID, body.Submission, r.Query("test")); err != nil {
		return nil, err
	}
	sub, err := p.service.Watch(r.Scope(), r.Caller, body.Submission, 0, 0)
	if err == nil && sub.Result != nil {
		body.Tests = sub.Tests
	}
	return body, err
}

func (p *Pages) startRejudge(r *route.Request) (string, error) {
	selection, err := readSelection(r)
	if err != nil {
		return "", err
	}
	started, err := p.service.StartRejudge(r.Scope(), r.Caller, contestID(r), contests.NewRejudge{Selection: selection, Reason: formLine(r, "reason")})
	return tabPath(r, fmt.Sprint("rejudges/", started.ID)), err
}

func (p *Pages) contestRejudge(r *route.Request, c contests.Contest) (any, error) {
	return p.service.ContestRejudge(r.Caller, c.ID, pathID(r))
}

func (p *Pages) closeRejudge(r *route.Request) (string, error) {
	_, err := p.service.CloseRejudge(r.Scope(), r.Caller, contestID(r), pathID(r), r.FormValue("apply") == "true")
	return tabPath(r, fmt.Sprint("rejudges/", pathID(r))), err
}

type controlBody struct {
	contests.Checklist
	Problems []contests.ContestProblem
	Rejudges []contests.ContestRejudge
}

func (p *Pages) contestControl(r *route.Request, c contests.Contest) (_ any, err error) {
	var body controlBody
	if body.Checklist, err = p.service.ContestChecklist(r.Caller, c.ID); err != nil {
		return nil, err
	}
	if body.Problems, err = p.service.ContestProblems(r.Caller, c.ID); err != nil {
		return nil, err
	}
	body.Rejudges, err = p.service.ContestRejudges(r.Caller, c.ID)
	return body, err
}

func (p *Pages) controlContest(r *route.Request) (string, error) {
	by, err := formSpan(r, "by")
	if err == nil {
		_, err = p.service.ControlContest(r.Scope(), r.Caller, contestID(r), contests.ContestControl{Action: contests.ContestAction(r.FormValue("do")), By: by})
	}
	return tabPath(r, "control"), err
}

func (p *Pages) holdProblem(r *route.Request) (string, error) {
	return tabPath(r, "control"), p.service.HoldProblem(r.Scope(), r.Caller, contestID(r), r.Params("label"), r.FormValue("held") == "true")
}
