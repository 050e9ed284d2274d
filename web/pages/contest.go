package pages

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gavel/judge"
	"gavel/judge/contest"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
)

const inContest = "/contests/:contest"

func (p *Pages) contestRoutes() []route.Route {
	overview := p.contestTab("overview", p.contestOverview)
	return slices.Concat(p.contestSettingsRoutes(), p.teamRoutes(), p.deskRoutes(), p.juryRoutes(), []route.Route{
		public(at(get, "/contests", service.OpList, p.contests)),
		public(at(get, inContest, service.OpRead, overview.page)),
		public(at(get, inContest+"/news", service.OpWatch, p.contestNews)),
		public(at(get, inContest+"/languages", service.OpRead, p.contestTab("languages", p.contestLanguages).page)),
		at(post, inContest+"/virtual", service.OpWrite, overview.form(p.startVirtual)),
		at(get, inContest+"/problems/:label", service.OpRead, p.contestProblem),
		at(post, inContest+"/problems/:label"+submitEnding, service.OpSubmit, p.submitToContest),

		public(at(get, inContest+"/standings", service.OpList, p.standings)),
		public(at(get, inContest+"/standings/live", service.OpWatch, p.liveStandings)),
		at(get, inContest+"/standings/:format", service.OpContestExport, p.exportStandings),
		public(at(get, inContest+"/resolver", service.OpRead, p.resolver)),
	})
}

func contestPath(id uint64) string { return fmt.Sprint("/contests/", id) }

// contestID is 0, which is no contest's, for a damaged address.
func contestID(r *route.Request) uint64 {
	id, _ := numberNamed(r, "contest")
	return id
}

// tabPath is an address within the request's contest.
func tabPath(r *route.Request, tab string) string { return contestPath(contestID(r)) + "/" + tab }

// contestPage is a tab of a contest, under the contest's name and clock.
type contestPage struct {
	contests.Contest
	News contests.ContestNews
	Tab  string
	Body any
}

func (c contestPage) Path() string { return contestPath(c.ID) }

// Tabs are the contest's pages that the caller has a use for.
func (c contestPage) Tabs() []string {
	switch {
	case c.Role.Judges():
		return []string{"standings", "submissions", "clarifications", "balloons", "prints"}
	case c.Role == contests.AsTeam:
		return []string{"standings", "submissions", "clarifications", "prints"}
	case c.Role == contests.AsRunner:
		return []string{"standings", "balloons", "prints"}
	case c.Upsolving:
		return []string{"standings", "submissions", "clarifications"}
	}
	return []string{"standings"}
}

// contestTab shows the template contest-TAB, with what load returns as its Body.
func (p *Pages) contestTab(tab string, load func(*route.Request, contests.Contest) (any, error)) shower {
	return func(r *route.Request, refusal error) (err error) {
		page := contestPage{Tab: tab}
		// The news come first, so that whatever happens later changes their version.
		if page.News, err = p.service.ContestNews(r.Scope(), r.Caller, contestID(r), 0); err != nil {
			return err
		}
		if page.Contest, err = p.service.Contest(r.Caller, contestID(r)); err != nil {
			return err
		}
		if page.Body, err = load(r, page.Contest); err != nil {
			return err
		}
		return p.show(r, "contest-"+tab, page, refusal)
	}
}

func seenVersion(r *route.Request) uint64 {
	seen, _ := strconv.ParseUint(r.Query("seen"), 10, 64) // 0 is no version
	return seen
}

func (p *Pages) contestNews(r *route.Request) error {
	news, err := p.service.ContestNews(r.Scope(), r.Caller, contestID(r), seenVersion(r))
	if err != nil {
		return err
	}
	body, err := localeOf(r).execute(r.Prefix, "contest-overview", "contest-news", news)
	if err != nil {
		return err
	}
	return r.Type("html", "utf-8").Send(body)
}

type contestsPage struct {
	contests.ContestList
	Pager pager
}

func (p *Pages) contests(r *route.Request) error {
	list := p.service.Contests(r.Caller, askedPage(r, pageSize))
	return p.render(r, "contests", contestsPage{list, newPager(pageNumber(r), list.Total, "/contests")})
}

func (p *Pages) unfinishedContests(r *route.Request) []contests.Contest {
	return slices.DeleteFunc(p.service.Contests(r.Caller, service.Page{}).Contests, func(c contests.Contest) bool { return c.Clock.Phase == contest.Ended })
}

func (p *Pages) contestOverview(r *route.Request, _ contests.Contest) (any, error) {
	return p.readableProblems(r)
}

// contestLanguages is a page of its own, since compilers may take seconds to tell their versions.
func (p *Pages) contestLanguages(r *route.Request, c contests.Contest) (any, error) {
	return p.service.ContestLanguages(r.Caller, c.ID)
}

// readableProblems is empty for a caller who may not have them yet.
func (p *Pages) readableProblems(r *route.Request) ([]contests.ContestProblem, error) {
	problems, err := p.service.ContestProblems(r.Caller, contestID(r))
	if failedFor(err, service.Forbidden) || failedFor(err, service.Unauthenticated) {
		return nil, nil
	}
	return problems, err
}

func failedFor(err error, reason service.Reason) bool {
	return err != nil && route.Explain(err).Reason == string(reason)
}

func (p *Pages) startVirtual(r *route.Request) (string, error) {
	_, err := p.service.StartVirtual(r.Scope(), r.Caller, contestID(r))
	return contestPath(contestID(r)), err
}

func (p *Pages) contestProblem(r *route.Request) error {
	c, err := p.service.Contest(r.Caller, contestID(r))
	if err != nil {
		return err
	}
	column, offered, err := p.service.ContestProblem(r.Scope(), r.Caller, c.ID, r.Params("label"))
	if err != nil {
		return err
	}
	page, err := p.problemPage(r, column.ID)
	if err != nil {
		return err
	}
	// Tags would hint at the solution.
	page.Title, page.Tags, page.Within = column.Label+". "+page.Title, nil, &link{c.Name, contestPath(c.ID)}
	if c.Rules == contest.ICPC {
		unscored := *page.Content
		unscored.MaxScore, page.Content = 0, &unscored
	}
	if !c.Upsolving || c.Clock.Virtual {
		page.Form.Action, page.Form.Languages = tabPath(r, "problems/"+column.Label+submitEnding), offered.Languages
		page.Form.Draft = tabPath(r, column.ID) // not that of earlier practice
	}
	return p.render(r, "problem", page)
}

func (p *Pages) submitToContest(r *route.Request) error {
	return p.submitWith(r, func(source judge.Source) (service.Submission, error) {
		return p.service.SubmitToContest(r.Scope(), r.Caller, contestID(r), r.Params("label"), source)
	})
}

// span writes a length of time to the second, as in 5:00:00.
func span(length contest.RelTime) string {
	whole, _, _ := strings.Cut(length.String(), ".")
	return whole
}

func spanMS(ms int64) string { return span(contest.RelTime(time.Duration(ms) * time.Millisecond)) }

// formSpan reads a length of time. An empty field is 0.
func formSpan(r *route.Request, name string) (length contest.RelTime, err error) {
	if length.UnmarshalText([]byte(cmp.Or(formLine(r, name), "0:00"))) != nil {
		return 0, service.Errorf(service.Invalid, "Write %.40q as a length of time, such as 1:30:00 or 90m.", r.FormValue(name))
	}
	return length, nil
}

// inkOn is black or white, whichever can be read on a colour such as #fc0 or #ffcc00.
func inkOn(rgb string) string {
	digits := (len(rgb) - 1) / 3
	brightness := 0
	for i, weight := range []int{3, 6, 1} {
		high, _ := strconv.ParseInt(rgb[1+i*digits:][:1], 16, 0) // the service has checked it
		brightness += weight * int(high)
	}
	if brightness > 80 {
		return "#000"
	}
	return "#fff"
}
