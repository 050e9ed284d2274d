package pages

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"gavel/judge/language"
	"gavel/judge/problem"
	"gavel/judge/verdict"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
)

var verdicts = []verdict.Verdict{
	verdict.AC, verdict.Partial, verdict.WA, verdict.TLE, verdict.MLE, verdict.OLE, verdict.RE, verdict.CE, verdict.JE,
}

// languages are the installed ones.
type languages []*language.Language

// Name is what people call the language with an id.
func (all languages) Name(id string) string {
	if i := slices.IndexFunc(all, func(l *language.Language) bool { return l.ID == id }); i >= 0 {
		return all[i].Name
	}
	return id
}

type submissionsPage struct {
	service.SubmissionList
	Query     service.SubmissionQuery
	Verdicts  []verdict.Verdict
	Languages languages
	Pager     pager
	// Live is the address to poll while some are unfinished.
	Live string
}

func (p *Pages) submissions(r *route.Request) error {
	before, _ := strconv.ParseUint(r.Query("before"), 10, 64)
	q := service.SubmissionQuery{
		User: r.Query("user"), Problem: r.Query("problem"), Verdict: verdict.Verdict(r.Query("verdict")),
		Event: r.Query("event"), Before: before, Limit: pageSize,
	}
	link := func(more ...string) string {
		return withQuery("/submissions", append(more, "user", q.User, "problem", q.Problem, "verdict", string(q.Verdict), "event", q.Event)...)
	}
	list, err := p.service.Submissions(r.Scope(), r.Caller, q)
	if err != nil && route.Explain(err).Reason != string(service.NotFound) { // an unknown name matches nothing
		return err
	}
	r.MarkAge(list.AsOf)
	page := submissionsPage{SubmissionList: list, Query: q, Verdicts: verdicts, Languages: p.service.Languages()}
	if before != 0 {
		page.Pager.Previous = link()
	}
	if list.Next != 0 {
		page.Pager.Next = link("before", fmt.Sprint(list.Next))
	}
	if slices.ContainsFunc(list.Submissions, func(s service.Submission) bool { return s.Status != service.Done }) {
		page.Live = link("before", r.Query("before"), "live", "1")
	}
	return p.render(r, "submissions", page)
}

type submissionPage struct {
	service.Submission
	Title, LanguageName string
	// Scored means that the score says more than the verdict. MaxScore is 0 if unbounded.
	Scored   bool
	MaxScore float64
	Files    []sourceFile
	Marks    []lineMark
	// Back is the problem's page, within the submission's event.
	Back   string
	Review school.Review
}

// Unfinished reports whether the page will change.
func (s submissionPage) Unfinished() bool { return s.Status != service.Done || s.Rejudging }

// Untried counts the tests that are still to come, or were skipped.
func (s submissionPage) Untried() int { return max(s.TestCount-len(s.Tests), 0) }

// FirstFailure is the number of the test that gave the verdict, or 0.
func (s submissionPage) FirstFailure() int {
	return 1 + slices.IndexFunc(s.Tests, func(t verdict.Test) bool { return t.Verdict != verdict.AC && t.Verdict == s.Verdict })
}

// Failure is the test that gave the verdict, or nil.
func (s submissionPage) Failure() *verdict.Test {
	if s.Result == nil || s.FirstFailure() == 0 {
		return nil
	}
	return &s.Tests[s.FirstFailure()-1]
}

// Graded is the problem with its author's mark, if the submission is for an assignment.
func (s submissionPage) Graded() *school.AssignedProblem {
	if a := s.Review.Assignment; a != nil {
		if i := slices.IndexFunc(a.Problems, func(p school.AssignedProblem) bool { return p.ID == s.Problem }); i >= 0 {
			return &a.Problems[i]
		}
	}
	return nil
}

// SeesAll reports whether the reader may know the hidden tests.
func (s submissionPage) SeesAll() bool { return s.Sight == service.SeesAll }

// eventPath is the page of an assignment or a contest, or empty for practice.
func eventPath(event string) string {
	if kind, id, ok := strings.Cut(event, ":"); ok {
		return "/" + kind + "s/" + url.PathEscape(id)
	}
	return ""
}

// Subtasks are the innermost groups of a scored problem, without the folder that they share.
func (s submissionPage) Subtasks() (subtasks []verdict.Group) {
	for _, g := range s.Groups {
		if s.Scored && !slices.ContainsFunc(s.Groups, func(inner verdict.Group) bool { return strings.HasPrefix(inner.Name, g.Name+"/") }) {
			g.Name = strings.TrimPrefix(g.Name, "secret/")
			subtasks = append(subtasks, g)
		}
	}
	return subtasks
}

// WaitSeconds rounds the expected wait up.
func (s submissionPage) WaitSeconds() int64 { return *s.ExpectedWaitMS/1000 + 1 }

// watchWait is short, because a place in the queue changes without waking anyone.
const watchWait = 3 * time.Second

func (p *Pages) submission(r *route.Request, refusal error) error {
	id, err := numberInPath(r)
	if err != nil {
		return err
	}
	live, wait := r.Query("live") != "", time.Duration(0)
	if live {
		wait = watchWait
	}
	sub, err := p.service.Watch(r.Scope(), r.Caller, id, wait, r.QueryInt("seen"))
	if err != nil {
		return err
	}
	installed := languages(p.service.Languages())
	page := submissionPage{Submission: sub, Title: sub.Problem, LanguageName: installed.Name(sub.Language)}
	page.Back = eventPath(sub.Event) + problemPath(sub.Problem)
	// A submission outlives the hiding of its problem.
	found, err := p.service.Problem(r.Scope(), r.Caller, sub.Problem)
	if err == nil {
		page.Title, page.MaxScore, page.Scored = found.Title, found.Content.MaxScore, found.Content.Scoring != problem.PassFail
	}
	if live && page.Unfinished() {
		return p.render(r, "submission", page)
	}
	source, err := p.service.Source(r.Caller, id)
	if err != nil {
		return err
	}
	if len(source.Files) == 1 {
		page.Marks = sourceMarks(sub.Result, found, sub.Language, source.Files[0].Data)
	}
	if page.Review, err = p.service.Review(r.Caller, id); err != nil {
		return err
	}
	if !live {
		page.Files = showSource(source.Files, page.Marks...)
	}
	return p.show(r, "submission", page, refusal)
}

func (p *Pages) comment(r *route.Request) (string, error) {
	id, err := numberInPath(r)
	if err == nil {
		_, err = p.service.AddComment(r.Scope(), r.Caller, id, r.FormValue("text"))
	}
	return fmt.Sprintf("/submissions/%d#comments", id), err
}

func (p *Pages) deleteComment(r *route.Request) (string, error) {
	id, err := numberInPath(r)
	if err == nil {
		_, err = p.service.DeleteComment(r.Scope(), r.Caller, id, formID(r, "comment"))
	}
	return fmt.Sprintf("/submissions/%d#comments", id), err
}
