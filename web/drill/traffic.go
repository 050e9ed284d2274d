package drill

import (
	"encoding/json"
	"strconv"
	"time"

	"gavel/web/drill/load"
)

// page is a kind of read. Those in a contest are asked for by its teams.
type page struct {
	inContest, critical bool
	path                func(p *person, problem string) string
}

var (
	poll = page{path: func(p *person, _ string) string {
		return "/api/v1/submissions/" + strconv.FormatUint(p.latest.Load(), 10)
	}}
	standings        = page{true, false, func(p *person, _ string) string { return p.tenant.path + "/standings" }}
	statement        = page{true, true, func(p *person, label string) string { return p.tenant.path + "/problems/" + label }}
	overview         = page{true, true, func(p *person, _ string) string { return p.tenant.path }}
	clarifications   = page{true, true, func(p *person, _ string) string { return p.tenant.path + "/clarifications" }}
	problemList      = page{path: func(*person, string) string { return "/problems" }}
	submissionList   = page{path: func(*person, string) string { return "/submissions" }}
	practiceProblems = problemIDs("practice")
	practiceProblem  = page{path: func(p *person, _ string) string {
		return "/problems/" + practiceProblems[p.latest.Load()%problemsInSet]
	}}
)

// mixSize is how many requests come with each submission, itself included.
const mixSize = 50

// usualReads are 10 polls, 20 standings and 19 other pages.
func usualReads() *deck[page] {
	return newDeck([]share[page]{
		{poll, 10}, {standings, 20},
		{statement, 5}, {overview, 2}, {clarifications, 2}, {problemList, 4}, {submissionList, 3}, {practiceProblem, 3},
	}...)
}

// criticalReads make 45 requests of 50 critical, if the submission is.
func criticalReads() *deck[page] {
	return newDeck([]share[page]{{poll, 2}, {standings, 3}, {statement, 24}, {overview, 10}, {clarifications, 10}}...)
}

// traffic is what the regulars send.
type traffic struct {
	// requests and submissions are per second, and the first includes the second.
	requests, submissions float64
	critical              bool
	// stormy clients retry in step, send some submissions twice, and send some requests too late.
	stormy bool
}

func mixAt(rate float64) traffic { return traffic{requests: rate, submissions: rate / mixSize} }

const expiredOdds, repeatOdds = 20, 10

func (s *stage) streams(t traffic) []load.Stream {
	c := s.cast
	pages, programs := usualReads(), s.programs.deck(1)
	authors := deckOf(c.large.authors, c.small.authors, c.practice.authors)
	if t.critical {
		pages, authors = criticalReads(), deckOf(c.large.authors, c.small.authors)
	}
	if t.stormy {
		programs = s.programs.deck(dearness)
	}
	sent := 0
	send := func(c call, due time.Time) {
		sent++
		c.impatient, c.expired = t.stormy, t.stormy && sent%expiredOdds == 0
		s.send(c, due)
		if t.stormy && c.body != nil && c.serial%repeatOdds == 0 {
			c.attempts++
			s.send(c, due)
		}
	}
	read := reader(pages, deckOf(c.large.people, c.small.people), deckOf(c.large.people, c.small.people, c.practice.people))
	return []load.Stream{
		{PerSecond: t.requests - t.submissions, Fire: func(due time.Time) { send(read(), due) }},
		{PerSecond: t.submissions, Fire: func(due time.Time) { send(s.submission(authors.deal(), programs.deal()), due) }},
	}
}

// reader deals reads: those in a contest to the teams, and the rest to everyone.
func reader(pages *deck[page], teams, everyone *deck[*person]) func() call {
	return func() call {
		page, people := pages.deal(), everyone
		if page.inContest {
			people = teams
		}
		p := people.deal()
		problems := p.tenant.problems
		return call{by: p, path: page.path(p, problems[pages.dealt%len(problems)]), critical: page.critical}
	}
}

// lightWork has a tenant submit light programs.
func (s *stage) lightWork(t *tenant, perSecond float64) load.Stream {
	authors := deckOf(t.authors)
	return load.Stream{PerSecond: perSecond, Fire: func(due time.Time) { s.send(s.submission(authors.deal(), s.programs.light), due) }}
}

// submission enters a program in the ledger, and addresses it.
func (s *stage) submission(p *person, subject program) call {
	serial := s.ledger.enter(p.tenant, subject)
	return p.submit(serial, map[string]string{"problem": p.problemFor(subject, serial), "language": "c", "source": subject.source(serial)})
}

// problemFor keeps right programs to one problem, so that wrong ones go on changing the standings.
func (p *person) problemFor(subject program, serial int) string {
	switch problems := p.tenant.problems; {
	case subject.tight:
		return problems[0]
	case subject.wrong:
		return problems[2+serial%(len(problems)-2)]
	default:
		return problems[1]
	}
}

func (p *person) submit(serial int, draft any) call {
	body, _ := json.Marshal(draft) // a draft is plain data
	return call{by: p, path: "/api/v1" + p.tenant.path + "/submissions", body: body, serial: serial, critical: p.tenant.path != ""}
}
