package contests

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

const (
	maxClarification = 2000 // characters
	maxQuestions     = 200  // of one team
	maxAnswers       = 20   // to one question
)

// Clarification is a question with its answers, or an announcement, which has one answer and no question.
type Clarification struct {
	ID   uint64    `json:"id"`
	Time time.Time `json:"time"`
	// Team is told only to the jury and to that team.
	Team     *ContestTeamName `json:"team,omitempty"`
	Problem  string           `json:"problem,omitempty"` // a label
	Question string           `json:"question,omitempty"`
	// Answers are oldest first. Later ones correct earlier ones.
	Answers []store.Answer `json:"answers"`
}

// NewClarification is a team's question, or the jury's announcement.
type NewClarification struct {
	Problem string `json:"problem,omitempty"`
	Text    string `json:"text"`
	// Team addresses the jury's message to one team.
	Team string `json:"team,omitempty"`
}

// NewAnswer is the jury's reply. Everyone also shows the question to all, though not who asked.
type NewAnswer struct {
	Text     string `json:"text"`
	Everyone bool   `json:"everyone,omitempty"`
}

func unanswered(all []store.Clarification) (count int) {
	for i := range all {
		if len(all[i].Answers) == 0 {
			count++
		}
	}
	return count
}

// readsClarifications keeps them from outsiders until the end, since they speak of the problems.
func (v visit) readsClarifications() bool {
	return v.role == AsTeam || v.role.SeesThrough() || v.role == AsVisitor && v.upsolves()
}

func (v visit) privy(c *store.Clarification) bool {
	return v.role.Judges() || v.team != nil && c.Team == v.team.ID
}

func (v visit) clarification(c store.Clarification) (_ Clarification, visible bool) {
	view := Clarification{ID: c.ID, Time: c.Time, Problem: c.Problem, Question: c.Question, Answers: append([]store.Answer{}, c.Answers...)}
	if !v.privy(&c) {
		view.Answers = slices.DeleteFunc(view.Answers, func(a store.Answer) bool { return !a.Everyone })
		return view, len(view.Answers) > 0 && v.readsClarifications()
	}
	if c.Team != "" {
		view.Team = new(v.teamName(c.Team))
	}
	return view, true
}

// Clarifications lists those that the caller may read, the latest activity first. For the jury, open questions lead.
func (s *Service) Clarifications(c service.Caller, id uint64) ([]Clarification, error) {
	v, err := s.enter(c, id, anyRole)
	if err == nil {
		err = v.mustBeUnconfined()
	}
	if err != nil {
		return nil, err
	}
	all, err := s.store.Papers.Clarifications.All(id)
	list := []Clarification{}
	for _, record := range all {
		if view, visible := v.clarification(record); visible {
			list = append(list, view)
		}
	}
	latest := func(c Clarification) time.Time {
		switch {
		case len(c.Answers) > 0:
			return c.Answers[len(c.Answers)-1].Time
		case v.role.Judges():
			return c.Time.Add(maxContestLength)
		}
		return c.Time
	}
	slices.SortStableFunc(list, func(a, b Clarification) int { return latest(b).Compare(latest(a)) })
	return list, err
}

func checkMessage(text *string) error {
	*text = strings.TrimSpace(strings.ReplaceAll(*text, "\r\n", "\n"))
	if *text == "" || !utf8.ValidString(*text) || utf8.RuneCountInString(*text) > maxClarification {
		return service.Errorf(service.Invalid, "A message needs 1 to %d characters.", maxClarification)
	}
	return nil
}

// Clarify stores a team's question, or the jury's announcement.
func (s *Service) Clarify(ctx context.Context, c service.Caller, id uint64, n NewClarification) (Clarification, error) {
	v, err := s.enter(c, id, func(r ContestRole) bool { return r == AsTeam || r.Judges() })
	if err = cmp.Or(err, checkMessage(&n.Text)); err != nil {
		return Clarification{}, err
	}
	record := store.Clarification{Time: v.now, Team: n.Team}
	if n.Problem != "" {
		if err := v.mustReadProblems(); err != nil {
			return Clarification{}, err
		}
		column, err := v.problem(n.Problem)
		if err != nil {
			return Clarification{}, err
		}
		record.Problem = column.Label
	}
	if v.team != nil {
		record.Team, record.Question = v.team.ID, n.Text
		all, err := s.store.Papers.Clarifications.All(id)
		if err = cmp.Or(err, v.mayAsk(all)); err != nil {
			return Clarification{}, err
		}
	} else if record.Answers = []store.Answer{{Time: v.now, Text: n.Text, Everyone: n.Team == ""}}; n.Team != "" && v.teams[n.Team] == nil {
		return Clarification{}, service.Missing("team", n.Team)
	}
	if err := v.record(ctx, "announce", n.Text, func(st *store.Store) error { return st.Papers.Clarifications.Add(id, &record, &record.ID) }); err != nil {
		return Clarification{}, err
	}
	if v.announce(deskTopic); v.team == nil {
		v.announce(newsTopic)
	}
	view, _ := v.clarification(record)
	return view, nil
}

func (v visit) mayAsk(all []store.Clarification) error {
	asked := 0
	for i := range all {
		if all[i].Team == v.team.ID {
			asked++
		}
	}
	switch {
	case !v.Finalized.IsZero():
		return service.Errorf(service.Conflict, "The contest is finalized, and takes no more questions.")
	case asked >= maxQuestions:
		return service.Errorf(service.Conflict, "A team may ask up to %d questions.", maxQuestions)
	}
	return nil
}

// Answer adds the jury's answer to a clarification.
func (s *Service) Answer(ctx context.Context, c service.Caller, id, clarification uint64, n NewAnswer) (Clarification, error) {
	v, err := s.enter(c, id, ContestRole.Judges)
	if err = cmp.Or(err, checkMessage(&n.Text)); err != nil {
		return Clarification{}, err
	}
	var record store.Clarification
	err = v.record(ctx, "answer", fmt.Sprint(clarification, " ", n.Text), func(st *store.Store) (err error) {
		record, err = st.Papers.Clarifications.Update(id, clarification, func(record *store.Clarification) error {
			if len(record.Answers) >= maxAnswers {
				return service.Errorf(service.Conflict, "A question takes up to %d answers.", maxAnswers)
			}
			record.Answers = append(record.Answers, store.Answer{Time: v.now, Text: n.Text, Everyone: n.Everyone || record.Team == ""})
			return nil
		})
		return service.OrMissing(err, "clarification", clarification)
	})
	if err != nil {
		return Clarification{}, err
	}
	v.announce(newsTopic, deskTopic)
	view, _ := v.clarification(record)
	return view, nil
}

// ContestNews is what an open page keeps up with, besides the standings.
type ContestNews struct {
	Version uint64       `json:"version"`
	Clock   ContestClock `json:"clock"`
	// Answers counts the jury's messages that the caller may read, and Latest is the newest.
	Answers int           `json:"answers"`
	Latest  *store.Answer `json:"latest,omitempty"`
	// Unanswered is told to the jury.
	Unanswered int `json:"unanswered,omitempty"`
}

// ContestNews returns the caller's clock and messages, after waiting a while if seen is their version.
// For the jury and runners the version also changes with questions, balloons, prints, checks and rejudges.
func (s *Service) ContestNews(ctx context.Context, c service.Caller, id, seen uint64) (ContestNews, error) {
	v, err := s.enter(c, id, anyRole)
	if err != nil {
		return ContestNews{}, err
	}
	topic := v.topic(newsTopic)
	if v.role.Delivers() {
		topic = v.topic(deskTopic)
	}
	ctx, cancel := v.untilNextPhase(ctx)
	defer cancel()
	version := s.core.Await(ctx, topic, seen-v.clock().stage())
	if v, err = s.enter(c, id, anyRole); err != nil {
		return ContestNews{}, err
	}
	news := ContestNews{Clock: v.clock()}
	news.Version = version + news.Clock.stage()
	all, err := s.store.Papers.Clarifications.All(id)
	if v.role.Judges() {
		news.Unanswered = unanswered(all)
	}
	reads := v.readsClarifications()
	for i := range all {
		for j, answer := range all[i].Answers {
			if !v.privy(&all[i]) && (!answer.Everyone || !reads) {
				continue
			}
			if news.Answers++; news.Latest == nil || answer.Time.After(news.Latest.Time) {
				news.Latest = &all[i].Answers[j]
			}
		}
	}
	return news, err
}

// stage sets versions apart that differ only by the passing of time.
func (c ContestClock) stage() uint64 {
	stage := uint64(slices.Index([]contest.Phase{contest.Before, contest.Running, contest.Paused, contest.Ended}, c.Phase)) << 33
	if c.Frozen {
		stage += 1 << 32
	}
	return stage
}
