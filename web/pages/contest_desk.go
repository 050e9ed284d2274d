package pages

import (
	"strings"

	"gavel/judge/problem/tree"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
)

// deskRoutes are the clarifications, and the queues of balloons and prints.
func (p *Pages) deskRoutes() []route.Route {
	clarifications := p.contestTab("clarifications", p.clarifications)
	balloons, prints := p.contestTab("balloons", p.balloons), p.contestTab("prints", p.prints)
	return []route.Route{
		at(get, inContest+"/clarifications", service.OpRead, clarifications.page),
		at(post, inContest+"/clarifications", service.OpContestWrite, clarifications.form(p.clarify)),
		at(post, inContest+"/clarifications/:id", service.OpContestWrite, clarifications.form(p.answer)),
		at(get, inContest+"/balloons", service.OpRead, balloons.page),
		at(post, inContest+"/balloons/:id", service.OpWrite, balloons.form(p.deliverBalloon)),
		at(get, inContest+"/prints", service.OpRead, prints.page),
		at(post, inContest+"/prints", service.OpContestWrite, prints.form(p.requestPrint)),
		at(get, inContest+"/prints/:id", service.OpRead, p.contestTab("print", p.printText).page),
		at(post, inContest+"/prints/:id", service.OpWrite, prints.form(p.markPrinted)),
	}
}

// pathID is 0, which is nothing's id, for a damaged address.
func pathID(r *route.Request) uint64 {
	id, _ := numberInPath(r)
	return id
}

type clarificationsBody struct {
	Clarifications []contests.Clarification
	Problems       []contests.ContestProblem
	Pager          pager
	// Answering is the clarification whose answer was refused.
	Answering uint64
}

func (p *Pages) clarifications(r *route.Request, c contests.Contest) (any, error) {
	all, err := p.service.Clarifications(r.Caller, c.ID)
	if err != nil {
		return nil, err
	}
	body := clarificationsBody{Answering: pathID(r)}
	body.Clarifications, body.Pager = pageOf(r, all, tabPath(r, "clarifications"))
	body.Problems, err = p.readableProblems(r)
	return body, err
}

func (p *Pages) clarify(r *route.Request) (string, error) {
	message := contests.NewClarification{Problem: r.FormValue("problem"), Text: r.FormValue("text"), Team: formLine(r, "team")}
	_, err := p.service.Clarify(r.Scope(), r.Caller, contestID(r), message)
	return tabPath(r, "clarifications"), err
}

func (p *Pages) answer(r *route.Request) (string, error) {
	text := strings.TrimSpace(r.FormValue("stock") + "\n" + r.FormValue("answer"))
	_, err := p.service.Answer(r.Scope(), r.Caller, contestID(r), pathID(r), contests.NewAnswer{Text: text, Everyone: r.FormValue("everyone") != ""})
	return tabPath(r, "clarifications"), err
}

// queueBody is a page of a list.
type queueBody[T any] struct {
	List  T
	Pager pager
}

func (p *Pages) balloons(r *route.Request, c contests.Contest) (any, error) {
	list, err := p.service.Balloons(r.Caller, c.ID, askedPage(r, pageSize))
	return queueBody[contests.BalloonList]{list, newPager(pageNumber(r), list.Total, tabPath(r, "balloons"))}, err
}

func (p *Pages) deliverBalloon(r *route.Request) (string, error) {
	return tabPath(r, "balloons"), p.service.DeliverBalloon(r.Scope(), r.Caller, contestID(r), pathID(r), r.FormValue("done") == "true")
}

func (p *Pages) prints(r *route.Request, c contests.Contest) (any, error) {
	list, err := p.service.Prints(r.Caller, c.ID, askedPage(r, pageSize))
	return queueBody[contests.PrintList]{list, newPager(pageNumber(r), list.Total, tabPath(r, "prints"))}, err
}

// requestPrint takes the chosen file, or else the typed text.
func (p *Pages) requestPrint(r *route.Request) (string, error) {
	name, text, err := r.FormBytes("files")
	if text == nil {
		text = []byte(r.FormValue("text"))
	}
	if err == nil {
		_, err = p.service.RequestPrint(r.Scope(), r.Caller, contestID(r), name, text)
	}
	return tabPath(r, "prints"), err
}

type printBody struct {
	contests.Print
	Text any
}

func (p *Pages) printText(r *route.Request, c contests.Contest) (any, error) {
	found, data, err := p.service.PrintText(r.Caller, c.ID, pathID(r))
	text, _ := tree.Text(data)
	return printBody{found, highlight(found.Name, text)}, err
}

func (p *Pages) markPrinted(r *route.Request) (string, error) {
	return tabPath(r, "prints"), p.service.MarkPrinted(r.Scope(), r.Caller, contestID(r), pathID(r), r.FormValue("done") == "true")
}
