package api

import (
	"fmt"
	"io"
	"net/http"

	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
)

type holdChange struct {
	Held bool `json:"held"`
}

type ignoreChange struct {
	Ignored bool `json:"ignored"`
}

type outputQuery struct {
	Test string `json:"test"`
}

type contestRejudgeList struct {
	Rejudges []contests.ContestRejudge `json:"rejudges"`
}

type contestFilesQuery struct {
	nameQuery
	DryRun bool `json:"dry_run"`
}

func (a api) contestJuryRoutes() []route.Route {
	const ok, done, rejudge = http.StatusOK, http.StatusNoContent, oneContest + "/rejudges/:rejudge"
	closing := func(apply bool) handler[none, contests.ContestRejudge] {
		return inContest("rejudge", func(r *route.Request, contest, id uint64, _ none) (contests.ContestRejudge, error) {
			return a.CloseRejudge(r.Scope(), r.Caller, contest, id, apply)
		})
	}
	export := func(name string, use func(service.Caller, uint64) (func(io.Writer) error, error)) handler[none, none] {
		return download(get(aContest, func(c service.Caller, id uint64) (service.Package, error) {
			write, err := use(c, id)
			return service.Package{FileName: fmt.Sprintf("contest-%d-%s", id, name), Write: write}, err
		}))
	}
	return []route.Route{
		endpoint("GET"+oneContest+"/settings", service.OpRead, ok, "Get a contest's settings", get(aContest, a.ContestSettings)),
		endpoint("GET"+oneContest+"/checklist", service.OpRead, ok, "See what is not ready", get(aContest, a.ContestChecklist)),
		endpoint("GET"+oneContest+"/teams", service.OpRead, ok, "List the teams and the staff", get(aContest, a.ContestRoster)),
		endpoint("POST"+oneContest+"/actions", service.OpWrite, ok, "Start, pause, resume, extend, end, thaw, finalize or reopen", act(aContest, a.ControlContest)),
		endpoint("PATCH"+oneContest+"/teams/:team", service.OpContestWrite, done, "Give a team extra time, disqualify it, or correct it",
			numbered(aContest, func(r *route.Request, id uint64, in contests.TeamChange) (none, error) {
				return none{}, a.UpdateContestTeam(r.Scope(), r.Caller, id, r.Params("team"), in)
			})),
		endpoint("PATCH"+oneContest+"/problems/:label", service.OpWrite, done, "Hold a problem's judging, or release it",
			numbered(aContest, func(r *route.Request, id uint64, in holdChange) (none, error) {
				return none{}, a.HoldProblem(r.Scope(), r.Caller, id, r.Params("label"), in.Held)
			})),
		endpoint("PATCH"+oneContest+"/submissions/:submission", service.OpWrite, done, "Ignore a submission, or count it again",
			inContest("submission", func(r *route.Request, contest, id uint64, in ignoreChange) (none, error) {
				return none{}, a.IgnoreSubmission(r.Scope(), r.Caller, contest, id, in.Ignored)
			})),
		endpoint("GET"+oneContest+"/submissions/:submission/output", service.OpRun, ok, "Set a submission's output against the answer",
			inContest("submission", func(r *route.Request, contest, id uint64, q outputQuery) (contests.Comparison, error) {
				return a.CompareOutput(r.Scope(), r.Caller, contest, id, q.Test)
			})),

		endpoint("GET"+oneContest+"/rejudges", service.OpRead, ok, "List a contest's rejudges",
			get(aContest, func(c service.Caller, id uint64) (list contestRejudgeList, err error) {
				list.Rejudges, err = a.ContestRejudges(c, id)
				return list, err
			})),
		endpoint("POST"+oneContest+"/rejudges", service.OpWrite, http.StatusAccepted, "Judge submissions again, for a preview", act(aContest, a.StartRejudge)),
		endpoint("GET"+rejudge, service.OpRead, ok, "See what a rejudge changes",
			inContest("rejudge", func(r *route.Request, contest, id uint64, _ none) (contests.ContestRejudge, error) {
				return a.ContestRejudge(r.Caller, contest, id)
			})),
		endpoint("POST"+rejudge+"/apply", service.OpWrite, ok, "Apply all of a rejudge's changes at once", closing(true)),
		endpoint("POST"+rejudge+"/cancel", service.OpWrite, ok, "Cancel a rejudge", closing(false)),

		raw("GET"+oneContest+"/feed", service.OpContestExport, ok, "Download the event feed so far", "", eventFeed, export("event-feed.ndjson", a.ContestFeed)),
		raw("GET"+oneContest+"/sources", service.OpContestExport, ok, "Download every team's sources", "", zipFile, export("sources.zip", a.ContestSources)),
	}
}

func (a api) contestDirectorRoutes() []route.Route {
	const ok, created, done = http.StatusOK, http.StatusCreated, http.StatusNoContent
	return []route.Route{
		endpoint("POST /contests", service.OpManage, created, "Create a contest or a practice round", inScope(a.CreateContest)),
		raw("POST /contests/import", service.OpContestImport, created, "Create a contest from contest.yaml and the ICPC files", anyFile, "",
			func(r *route.Request, _ nameQuery) (contests.ContestImport, error) {
				files, err := contests.ReadContestFiles(r.Uploads)
				if err != nil {
					return contests.ContestImport{}, err
				}
				return a.ImportContest(r.Scope(), r.Caller, files)
			}),
		endpoint("PUT"+oneContest+"/settings", service.OpManage, ok, "Replace a contest's settings", act(aContest, a.UpdateContest)),
		endpoint("DELETE"+oneContest, service.OpManage, done, "Delete a contest in which no team has submitted",
			numbered(aContest, func(r *route.Request, id uint64, _ none) (none, error) {
				return none{}, a.DeleteContest(r.Scope(), r.Caller, id)
			})),
		raw("POST"+oneContest+"/import", service.OpContestImport, ok, "Import teams and accounts from a spreadsheet or the ICPC files", anyFile, "",
			numbered(aContest, func(r *route.Request, id uint64, q contestFilesQuery) (contests.ContestImport, error) {
				files, err := contests.ReadContestFiles(r.Uploads)
				if err != nil {
					return contests.ContestImport{}, err
				}
				return a.ImportContestFiles(r.Scope(), r.Caller, id, files, q.DryRun)
			})),
		raw("PUT"+oneContest+"/feed", service.OpContestImport, ok, "Take another contest's teams and results from its event feed", eventFeed, "",
			numbered(aContest, func(r *route.Request, id uint64, _ none) (contests.Contest, error) {
				_, feed, err := r.Upload()
				if err != nil {
					return contests.Contest{}, err
				}
				return a.ImportContestFeed(r.Scope(), r.Caller, id, feed)
			})),
		raw("POST"+oneContest+"/passwords", service.OpContestImport, ok, "Give one account, or all teams, new passwords", "", "",
			numbered(aContest, func(r *route.Request, id uint64, q nameQuery) (contests.ContestImport, error) {
				return a.ResetContestPasswords(r.Scope(), r.Caller, id, q.Name)
			})),
		endpoint("DELETE"+oneContest+"/teams/:team", service.OpManage, done, "Remove a team that has not submitted",
			numbered(aContest, func(r *route.Request, id uint64, _ none) (none, error) {
				return none{}, a.RemoveContestTeam(r.Scope(), r.Caller, id, r.Params("team"))
			})),
		endpoint("PUT"+oneContest+"/members/:name", service.OpManage, done, "Give an account a role, a team or a seat's address",
			numbered(aContest, func(r *route.Request, id uint64, in contests.MemberChange) (none, error) {
				return none{}, a.SetContestMember(r.Scope(), r.Caller, id, r.Params("name"), in)
			})),
		endpoint("DELETE"+oneContest+"/members/:name", service.OpManage, done, "Take an account out of a contest", onPupil(aContest, a.RemoveContestMember)),
	}
}
