package api

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/gofiber/fiber/v2"

	"gavel/judge"
	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
)

const (
	aContest   = "contest"
	oneContest = " /contests/:contest"
	eventFeed  = "application/x-ndjson"
)

type contestProblemList struct {
	Problems []contests.ContestProblem `json:"problems"`
}

type contestProblem struct {
	store.ContestProblem
	Problem problemDetails `json:"problem"`
}

type contestLanguageList struct {
	Languages []contests.ContestLanguage `json:"languages"`
}

type seenQuery struct {
	// Seen makes the request wait while that is the version.
	Seen uint64 `json:"seen"`
}

type nextStandingsQuery struct {
	contests.StandingsQuery
	seenQuery
}

// contestRoutes are those of taking part and of watching, and then the others'.
func (a api) contestRoutes() []route.Route {
	const ok = http.StatusOK
	return append([]route.Route{
		open(endpoint("GET /contests", service.OpRead, ok, "List contests", func(r *route.Request, page service.Page) (contests.ContestList, error) {
			return a.Contests(r.Caller, page), nil
		})),
		open(endpoint("GET"+oneContest, service.OpRead, ok, "Get a contest, with your role and clock", get(aContest, a.Contest))),
		open(endpoint("GET"+oneContest+"/news", service.OpWatch, ok, "Wait for the clock to change, or for the jury's messages",
			numbered(aContest, func(r *route.Request, id uint64, q seenQuery) (contests.ContestNews, error) {
				return a.ContestNews(r.Scope(), r.Caller, id, q.Seen)
			}))),
		open(endpoint("GET"+oneContest+"/languages", service.OpRead, ok, "List the languages, with versions and flags",
			get(aContest, func(c service.Caller, id uint64) (list contestLanguageList, err error) {
				list.Languages, err = a.ContestLanguages(c, id)
				return list, err
			}))),
		endpoint("GET"+oneContest+"/problems", service.OpRead, ok, "List a contest's problems",
			get(aContest, func(c service.Caller, id uint64) (list contestProblemList, err error) {
				list.Problems, err = a.ContestProblems(c, id)
				return list, err
			})),
		endpoint("GET"+oneContest+"/problems/:label", service.OpRead, ok, "Get a contest's problem",
			numbered(aContest, func(r *route.Request, id uint64, _ none) (contestProblem, error) {
				column, p, err := a.ContestProblem(r.Scope(), r.Caller, id, r.Params("label"))
				if err != nil {
					return contestProblem{}, err
				}
				return contestProblem{column, detailsOf(p)}, nil
			})),
		takingDraft(raw("POST"+oneContest+"/submissions", service.OpSubmit, http.StatusAccepted, "Submit to a contest", "", "", numbered(aContest, a.submitToContest))),
		endpoint("GET"+oneContest+"/submissions", service.OpRead, ok, "List your team's submissions, or for the jury all", list(aContest, a.ContestSubmissions)),
		endpoint("POST"+oneContest+"/virtual", service.OpWrite, http.StatusCreated, "Start a virtual run",
			numbered(aContest, func(r *route.Request, id uint64, _ none) (contests.Contest, error) {
				return a.StartVirtual(r.Scope(), r.Caller, id)
			})),

		givingStandings(raw("GET"+oneContest+"/standings", service.OpList, ok, "Get a page of the standings", "", "", numbered(aContest, a.standings))),
		givingStandings(raw("GET"+oneContest+"/standings/next", service.OpWatch, ok, "Wait for the standings to change", "", "",
			numbered(aContest, func(r *route.Request, id uint64, q nextStandingsQuery) (none, error) {
				if err := a.AwaitStandings(r.Scope(), r.Caller, id, q.Public, q.Seen); err != nil {
					return none{}, err
				}
				r.Caller.Fresh = true // it has waited for the change
				return a.standings(r, id, q.StandingsQuery)
			}))),
		open(endpoint("GET"+oneContest+"/ceremony", service.OpRead, ok, "Get the resolver's steps and the awards", get(aContest, a.Ceremony))),
	}, slices.Concat(a.contestDeskRoutes(), a.contestJuryRoutes(), a.contestDirectorRoutes())...)
}

func (a api) submitToContest(r *route.Request, id uint64, _ none) (service.Submission, error) {
	return submitDraft(r, func(ctx context.Context, c service.Caller, label string, source judge.Source) (service.Submission, error) {
		return a.SubmitToContest(ctx, c, id, label, source)
	})
}

// givingStandings describes a route that sends standings which are already encoded.
func givingStandings(r route.Route) route.Route {
	r.Contract = new(*r.Contract) // the handler keeps the one with no reply to encode
	r.Contract.Reply = typeOf[contests.Standings]()
	return open(r)
}

func (a api) standings(r *route.Request, id uint64, q contests.StandingsQuery) (none, error) {
	form := "json"
	packed := r.Request().Header.HasAcceptEncoding("gzip")
	if packed {
		form = "json+gzip"
	}
	body, asOf, err := a.RenderStandings(r.Caller, id, q, form, func(standings contests.Standings) ([]byte, error) {
		if !packed {
			return json.Marshal(standings)
		}
		var body bytes.Buffer
		w, _ := gzip.NewWriterLevel(&body, gzip.BestSpeed) // the level is valid
		err := errors.Join(json.NewEncoder(w).Encode(standings), w.Close())
		return body.Bytes(), err
	})
	if err != nil {
		return none{}, err
	}
	if r.Vary(fiber.HeaderAcceptEncoding); packed {
		r.Set(fiber.HeaderContentEncoding, "gzip")
	}
	r.Set(fiber.HeaderContentType, fiber.MIMEApplicationJSON)
	r.MarkAge(asOf)
	r.Response().SetBodyRaw(body)
	return none{}, nil
}

// inContest adapts a use case on a numbered thing of a contest's.
func inContest[In, Out any](what string, handle func(r *route.Request, contest, id uint64, in In) (Out, error)) handler[In, Out] {
	return numbered(aContest, func(r *route.Request, contest uint64, in In) (Out, error) {
		return numbered(what, func(r *route.Request, id uint64, in In) (Out, error) { return handle(r, contest, id, in) })(r, in)
	})
}
