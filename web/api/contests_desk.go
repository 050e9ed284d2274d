package api

import (
	"context"
	"net/http"

	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
)

type clarificationList struct {
	Clarifications []contests.Clarification `json:"clarifications"`
}

type doneChange struct {
	Done bool `json:"done"`
}

type nameQuery struct {
	Name string `json:"name"`
}

// contestDeskRoutes are those of clarifications, balloons and prints.
func (a api) contestDeskRoutes() []route.Route {
	const ok, created, done = http.StatusOK, http.StatusCreated, http.StatusNoContent
	mark := func(what string, use func(context.Context, service.Caller, uint64, uint64, bool) error) handler[doneChange, none] {
		return inContest(what, func(r *route.Request, contest, id uint64, in doneChange) (none, error) {
			return none{}, use(r.Scope(), r.Caller, contest, id, in.Done)
		})
	}
	return []route.Route{
		endpoint("GET"+oneContest+"/clarifications", service.OpRead, ok, "List clarifications and announcements",
			get(aContest, func(c service.Caller, id uint64) (list clarificationList, err error) {
				list.Clarifications, err = a.Clarifications(c, id)
				return list, err
			})),
		endpoint("POST"+oneContest+"/clarifications", service.OpContestWrite, created, "Ask the jury, or as the jury announce", act(aContest, a.Clarify)),
		endpoint("POST"+oneContest+"/clarifications/:clarification/answers", service.OpContestWrite, created, "Answer a question",
			inContest("clarification", func(r *route.Request, contest, id uint64, in contests.NewAnswer) (contests.Clarification, error) {
				return a.Answer(r.Scope(), r.Caller, contest, id, in)
			})),

		endpoint("GET"+oneContest+"/balloons", service.OpRead, ok, "List the balloons", list(aContest, a.Balloons)),
		endpoint("PATCH"+oneContest+"/balloons/:balloon", service.OpWrite, done, "Mark a balloon as delivered", mark("balloon", a.DeliverBalloon)),

		endpoint("GET"+oneContest+"/prints", service.OpRead, ok, "List the print queue", list(aContest, a.Prints)),
		raw("POST"+oneContest+"/prints", service.OpContestWrite, created, "Have a text printed", "text/plain", "",
			numbered(aContest, func(r *route.Request, id uint64, q nameQuery) (contests.Print, error) {
				return a.RequestPrint(r.Scope(), r.Caller, id, q.Name, r.Request().Body())
			})),
		raw("GET"+oneContest+"/prints/:print", service.OpRead, ok, "Download a text to print", "", anyFile,
			inContest("print", func(r *route.Request, contest, id uint64, _ none) (none, error) {
				job, text, err := a.PrintText(r.Caller, contest, id)
				if err != nil {
					return none{}, err
				}
				r.Download(job.Name)
				return none{}, r.Send(text)
			})),
		endpoint("PATCH"+oneContest+"/prints/:print", service.OpWrite, done, "Mark a text as printed", mark("print", a.MarkPrinted)),
	}
}
