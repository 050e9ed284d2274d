package contests

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gavel/judge"
	"gavel/judge/contest"
	"gavel/judge/contest/clics"
	"gavel/store"
	"gavel/web/service"
)

// The use cases of the ICPC Contest API.

// reader says in the Contest API's terms what the pages would show the visitor.
func (v visit) reader() (r clics.Reader) {
	for right, has := range map[clics.Right]bool{
		clics.SeesProblems: v.knowsProblems(),
		clics.SeesMessages: v.readsClarifications() && v.mustBeUnconfined() == nil,
		clics.SeesThrough:  v.role.SeesThrough(),
		clics.Judges:       v.role.Judges(),
	} {
		if has {
			r.Rights |= right
		}
	}
	if v.role != AsVisitor {
		account := v.account()
		r.Account, r.Team = account.ID, *cmp.Or(account.Team, new(""))
	}
	return r
}

func (v visit) knowsProblems() bool {
	if v.role.SeesThrough() {
		return v.role.Judges() || v.phase() != contest.Before
	}
	if v.mustReadProblems() != nil {
		return false
	}
	access := v.room.service.core.AccessAt(v.caller, v.now)
	return !slices.ContainsFunc(v.Problems, func(p store.ContestProblem) bool {
		record, known := v.room.service.store.Problem(p.ID)
		return known && !access.Reads(&record)
	})
}

// ContestObjects is a contest's log, and who the caller is to it.
type ContestObjects struct {
	*clics.Log
	Reader clics.Reader
	Role   ContestRole
	// Account is nil for a caller who is not signed in.
	Account *clics.Account
}

// ContestObjects opens the objects of a contest that the caller may know of.
func (s *Service) ContestObjects(c service.Caller, id uint64) (ContestObjects, error) {
	v, err := s.enter(c, id, anyRole)
	if err != nil {
		return ContestObjects{}, err
	}
	return v.contestObjects()
}

func (v visit) contestObjects() (objects ContestObjects, err error) {
	objects.Reader, objects.Role = v.reader(), v.role
	if v.caller.User != nil {
		objects.Account = new(v.account())
	}
	objects.Log, err = v.objects()
	return objects, err
}

// ContestInfos lists the contests that the caller may know of, oldest first. With
// competing, it keeps to those in which the caller's team is at work, if there are any.
func (s *Service) ContestInfos(c service.Caller, competing bool) []clics.Info {
	visits := s.visits(c)
	if present := slices.DeleteFunc(slices.Clone(visits), func(v visit) bool { return !v.competing() }); competing && len(present) > 0 {
		visits = present
	}
	return service.Mapped(visits, func(v visit) clics.Info { return v.described(v.now).Info() })
}

// competing reports whether the visitor is of a team whose clock runs or is paused.
func (v visit) competing() bool {
	return v.team != nil && (v.phase() == contest.Running || v.phase() == contest.Paused)
}

// ContestScoreboard returns the pieces of the caller's scoreboard, or of one category's.
// Nobody may change them.
func (s *Service) ContestScoreboard(c service.Caller, id uint64, category string) ([][]byte, error) {
	v, err := s.enter(c, id, anyRole)
	if err != nil {
		return nil, err
	}
	w, err := s.viewer(c, id, !v.role.SeesThrough())
	if err != nil {
		return nil, err
	}
	described, form := w.described(w.now), "clics"
	columns := w.role.Judges() || w.phase() != contest.Before
	if !columns {
		form = "clics without problems"
	}
	w.caller.Fresh = true // the Contest API cannot state an age
	rows, _, err := w.rendered(category, 0, math.MaxInt, form, func(standings Standings) ([]byte, error) {
		var labels []string
		if columns {
			labels = service.Mapped(standings.Problems, func(c Column) string { return c.Label })
		}
		return clics.Rows(standings.Rules, standings.Rows, labels), nil
	})
	return described.Scoreboard(rows), err
}

// teamVisit admits a team's account, which may act for no other team.
func (s *Service) teamVisit(c service.Caller, id uint64, claimed string) (visit, error) {
	v, err := s.enter(c, id, func(r ContestRole) bool { return r == AsTeam })
	if err == nil && claimed != "" && claimed != v.team.ID {
		err = service.Errorf(service.Forbidden, "This account is of the team %q, and cannot act for another.", v.team.ID)
	}
	return v, err
}

// SubmitAsTeam is SubmitToContest for teams alone, with the language named as the Contest API does.
func (s *Service) SubmitAsTeam(ctx context.Context, c service.Caller, id uint64, team, label string, source judge.Source) (clics.Submission, error) {
	v, err := s.teamVisit(c, id, team)
	if err != nil {
		return clics.Submission{}, err
	}
	for _, l := range v.offered() {
		if clics.LanguageID(l.ID) == source.Language {
			source.Language = l.ID
		}
	}
	sub, err := s.SubmitToContest(ctx, c, id, label, source)
	if err != nil {
		return clics.Submission{}, err
	}
	attempt := contest.Attempt{ID: sub.ID, Team: v.team.ID, Problem: v.labels[sub.Problem], Time: v.Clock.Elapsed(sub.Time), Language: sub.Language}
	return v.described(v.now).Submission(clics.Attempt{Attempt: attempt}), nil
}

// ContestSource is Source, for a submission to this contest.
func (s *Service) ContestSource(c service.Caller, id, submission uint64) (store.Source, error) {
	v, err := s.enter(c, id, anyRole)
	if err = cmp.Or(err, c.MustBeSignedIn()); err != nil {
		return store.Source{}, err
	}
	if _, err := v.submission(submission); err != nil {
		return store.Source{}, service.Missing("submission", submission) // as for one that the caller may not see
	}
	return s.core.Source(c, submission)
}

// Message is a clarification in the Contest API's terms. Any of its ids may be empty.
type Message struct {
	From, To, ReplyTo, Problem, Text string
}

// SendMessage stores a team's question, or the jury's answer or announcement. The jury's is for everyone unless it names a team.
func (s *Service) SendMessage(ctx context.Context, c service.Caller, id uint64, m Message) (clics.Clarification, error) {
	v, err := s.enter(c, id, func(r ContestRole) bool { return r == AsTeam || r.Judges() })
	if err != nil {
		return clics.Clarification{}, err
	}
	if own := v.reader().Team; m.From != "" && m.From != own || own != "" && m.To != "" {
		return clics.Clarification{}, service.Errorf(service.Forbidden, "A team writes in its own name and to the jury, and the jury in no team's name.")
	}
	thread, err := v.threadOf(m.ReplyTo)
	if err != nil {
		return clics.Clarification{}, err
	}
	var stored Clarification
	switch {
	case v.team != nil || m.ReplyTo == "":
		stored, err = s.Clarify(ctx, c, id, NewClarification{Problem: m.Problem, Text: m.Text, Team: m.To})
	case m.To != "" && m.To != thread.Team:
		err = service.Errorf(service.Invalid, "An answer goes to the team that asked, or with no to_team_id to everyone.")
	default:
		stored, err = s.Answer(ctx, c, id, thread.ID, NewAnswer{Text: m.Text, Everyone: m.To == ""})
	}
	if err != nil {
		return clics.Clarification{}, err
	}
	team := cmp.Or(stored.Team, &ContestTeamName{}).ID
	messages := v.described(v.now).Messages(threadOf(store.Clarification{
		ID: stored.ID, Time: stored.Time, Team: team, Problem: stored.Problem, Question: stored.Question, Answers: stored.Answers,
	}))
	return messages[len(messages)-1], nil
}

// threadOf finds the clarification that a message is part of. It is zero for no message.
func (v visit) threadOf(message string) (store.Clarification, error) {
	if message == "" {
		return store.Clarification{}, nil
	}
	objects, err := v.contestObjects()
	if err != nil {
		return store.Clarification{}, err
	}
	if objects.Object(objects.Reader, clics.Clarifications, message) == nil {
		return store.Clarification{}, service.Missing("clarification", message)
	}
	first, _, _ := strings.Cut(message, "-")
	id, _ := strconv.ParseUint(first, 10, 64) // the log made it of a number
	return v.room.service.store.Papers.Clarifications.Get(v.ID, id)
}

// PrintAsTeam is RequestPrint in the newest contest in which the caller's team is at work.
func (s *Service) PrintAsTeam(ctx context.Context, c service.Caller, name string, text []byte) (Print, error) {
	for _, v := range slices.Backward(s.visits(c)) {
		if v.competing() {
			return s.RequestPrint(ctx, c, v.ID, name, text)
		}
	}
	return Print{}, cmp.Or(c.MustBeSignedIn(), service.Errorf(service.Forbidden, "Only a team can print, and only while its contest runs."))
}

// visits lists the contests that the caller may know of, oldest first.
func (s *Service) visits(c service.Caller) (visits []visit) {
	for p := range s.plans {
		if v := p.visitAt(c, time.Now()); v.role != AsVisitor || p.Public {
			visits = append(visits, v)
		}
	}
	return visits
}
