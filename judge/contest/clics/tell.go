package clics

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gavel/judge/contest"
	"gavel/judge/verdict"
)

// News is what a Log is told: all of a contest, or what has been added to it.
type News struct {
	*Contest
	// Setup makes the news whole: what it then lacks is deleted.
	Setup    *Setup
	Attempts []Attempt
	Threads  []Thread
	// Awards are always all of them, by team.
	Awards map[string][]contest.Award
}

// Setup is the part of a contest that seldom changes.
type Setup struct {
	Languages []Language
	Problems  []Problem
	Accounts  []Account
}

// teller turns news into revisions. It holds the rules of who sees what.
type teller struct {
	*Log
	News
}

// Tell brings the log up to date. The first news must be whole.
func (l *Log) Tell(n News) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := teller{l, n}
	l.round++
	if n.Setup != nil {
		t.setup()
	}
	state := n.State()
	if l.state.Started == (Time{}) { // the start comes before any submission
		l.putLocked(TheState, "", everyone, State{Started: state.Started})
	}
	for _, a := range n.Attempts {
		t.attempt(a)
	}
	for _, thread := range n.Threads {
		t.thread(thread)
	}
	t.awards()
	l.sweepLocked(Awards)
	if n.Setup != nil {
		for _, kind := range slices.Backward(Collections) {
			l.sweepLocked(kind)
		}
	}
	l.putLocked(TheState, "", everyone, state)
	l.state = state
}

func (t teller) setup() {
	t.putLocked(TheContest, "", everyone, t.Info())
	for _, j := range contest.JudgementTypes {
		free := j.Verdict == verdict.AC || j.Verdict == verdict.JE || j.Verdict == verdict.CE && !t.Rules.ChargeCE
		t.putLocked(JudgementTypes, j.ID, everyone, judgementType{j.ID, j.Name, !free, j.Verdict == verdict.AC})
	}
	for _, l := range t.Setup.Languages {
		t.putLocked(Languages, l.ID, everyone, l)
	}
	readers := audience{right: SeesProblems}
	t.labels = map[string]bool{}
	for _, p := range t.Setup.Problems {
		t.labels[p.ID] = true
		column := p
		column.Name, column.TimeLimit = p.Label, 0
		t.putTwoLocked(Problems, p.ID, readers.openIf(t.started()), column, readers, p)
	}
	t.roster()
	for _, a := range t.Setup.Accounts {
		t.putLocked(Accounts, a.ID, audience{right: Judges, account: a.ID}, a)
	}
}

func unranked(t *contest.Team) bool { return t.Hidden || t.Disqualified }

// roster keeps an unranked team from the public, and with it a group or organization that has no other.
func (t teller) roster() {
	staff := audience{right: SeesThrough}
	groups, organizations := map[string]bool{}, map[string]bool{}
	t.teams = map[string]*contest.Team{}
	for i, member := range t.Teams {
		t.teams[member.ID] = &t.Teams[i]
		for _, name := range member.Categories {
			groups[name] = groups[name] || !unranked(&member)
		}
		if name := member.Organization; name != "" {
			organizations[name] = organizations[name] || !unranked(&member)
		}
	}
	list := func(kind Kind, shown map[string]bool, imported map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(shown)) {
			id := idOf(name, imported)
			t.putLocked(kind, id, staff.openIf(shown[name]), named{id, name})
		}
	}
	list(Groups, groups, t.GroupIDs)
	list(Organizations, organizations, t.OrganizationIDs)
	for _, member := range t.Teams {
		bare := team{member.ID, member.ID, member.Name, unranked(&member), nil, []string{}}
		full := bare
		for _, name := range member.Categories {
			full.Groups = append(full.Groups, idOf(name, t.GroupIDs))
		}
		if member.Organization != "" {
			full.Organization = ref(idOf(member.Organization, t.OrganizationIDs))
		}
		t.putTwoLocked(Teams, member.ID, audience{right: SeesThrough, team: member.ID}.openIf(!bare.Hidden), bare, staff.openIf(!bare.Hidden), full)
	}
}

// attempt leaves out what no board counts: an attempt that is ignored, of no team, or outside its team's time.
func (t teller) attempt(a Attempt) {
	author := t.teams[a.Team]
	if author == nil || a.Problem == "" || a.Ignored || a.Time < 0 || a.Time >= t.Clock.Length+author.Extra {
		return
	}
	if id := LanguageID(a.Language); !t.keepLocked(Languages, id) { // one that is offered no longer
		t.putLocked(Languages, id, everyone, NewLanguage(id, id, nil))
	}
	full := t.Submission(a)
	bare, insiders := full, audience{right: SeesThrough, team: a.Team}
	bare.Files = []file{}
	t.putTwoLocked(Submissions, full.ID, insiders.openIf(!unranked(author)), bare, audience{right: Judges, team: a.Team}, full)
	if a.Verdict == "" {
		return
	}
	secret := t.Thawed.IsZero() && t.Clock.Freeze > 0 && a.Time >= t.Clock.Length-t.Clock.Freeze
	if t.Rules.Kind == contest.OI && !t.revealed() {
		secret, insiders.team = true, ""
	}
	plain := t.judgement(a, full)
	timed := plain
	if !a.Recorded {
		timed.MaxRunTime = new(seconds(a.RunTime))
	}
	t.putTwoLocked(Judgements, full.ID, insiders.openIf(!secret && !unranked(author)), plain, audience{right: SeesThrough}, timed)
}

// thread shows a question to all once an answer is, but not who asked.
func (t teller) thread(thread Thread) {
	privy := audience{right: Judges, team: thread.Team, needs: SeesMessages}
	shared := slices.ContainsFunc(thread.Answers, func(a Answer) bool { return a.Everyone })
	for _, m := range t.Messages(thread) {
		if m.Problem != nil && !t.labels[*m.Problem] {
			m.Problem = nil
		}
		nameless := m
		nameless.From = nil
		t.putTwoLocked(Clarifications, m.ID, privy.openIf(shared && m.To == nil), nameless, privy, m)
	}
}

func (t teller) awards() {
	winners := map[contest.Award][]string{}
	for id, awards := range t.Awards {
		for _, a := range awards {
			winners[a] = append(winners[a], id)
		}
	}
	order := func(x, y contest.Award) int { return cmp.Or(cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Of, y.Of)) }
	for _, a := range slices.SortedFunc(maps.Keys(winners), order) {
		id, citation := string(a.Kind), strings.ToUpper(string(a.Kind[:1]))+strings.ReplaceAll(string(a.Kind[1:]), "-", " ")
		switch a.Kind {
		case contest.FirstSolve:
			id, citation = id+"-"+a.Of, citation+" "+a.Of
		case contest.CategoryWinner:
			id, citation = id+"-"+idOf(a.Of, t.GroupIDs), "Winner of "+a.Of
		default:
		}
		t.putLocked(Awards, id, audience{right: SeesThrough}.openIf(t.revealed()), award{id, citation, slices.Sorted(slices.Values(winners[a]))})
	}
}
