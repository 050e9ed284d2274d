package contests

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"gavel/judge"
	"gavel/judge/contest"
	"gavel/judge/problem"
	"gavel/judge/verdict"
	"gavel/store"
	"gavel/web/service"
)

// unjudged stands for no verdict in a Selection.
const unjudged verdict.Verdict = "PENDING"

// Selection picks among a contest's submissions. Zero fields select all.
type Selection struct {
	Submission uint64 `json:"submission,omitempty"`
	Team       string `json:"team,omitempty"`
	// Problem is a label.
	Problem  string `json:"problem,omitempty"`
	Language string `json:"language,omitempty"`
	// Verdict may also be PENDING.
	Verdict verdict.Verdict `json:"verdict,omitempty"`
	// From and Until bound the contest time.
	From  *contest.RelTime `json:"from,omitempty"`
	Until *contest.RelTime `json:"until,omitempty"`
}

func (q Selection) matches(a *contest.Attempt) bool {
	among := func(wanted, value string) bool { return wanted == "" || strings.EqualFold(wanted, value) }
	return (q.Submission == 0 || q.Submission == a.ID) && (q.Team == "" || q.Team == a.Team) &&
		among(q.Problem, a.Problem) && among(q.Language, a.Language) && among(string(q.Verdict), string(cmp.Or(a.Verdict, unjudged))) &&
		(q.From == nil || a.Time >= time.Duration(*q.From)) && (q.Until == nil || a.Time <= time.Duration(*q.Until))
}

// ContestSubmission is a line in a contest's list. Its ID works with the routes for submissions.
type ContestSubmission struct {
	ID uint64 `json:"id"`
	// Team has no ID for the jury's own submissions.
	Team        ContestTeamName `json:"team"`
	User        string          `json:"user"`
	Problem     string          `json:"problem"` // the label
	Language    string          `json:"language,omitempty"`
	Time        time.Time       `json:"time"`
	ContestTime contest.RelTime `json:"contest_time"`
	// Verdict is empty until it is judged, and while Withheld. Score is nil where the caller may not see it.
	Verdict  verdict.Verdict `json:"verdict,omitempty"`
	Score    *float64        `json:"score,omitempty"`
	Withheld bool            `json:"withheld,omitempty"`
	Ignored  bool            `json:"ignored,omitempty"`
}

// ContestSubmissionQuery selects a page of submissions.
type ContestSubmissionQuery struct {
	Selection
	service.Page
}

// ContestSubmissionList is a page of submissions, newest first.
type ContestSubmissionList struct {
	Submissions []ContestSubmission `json:"submissions"`
	Total       int                 `json:"total"`
}

// ContestSubmissions lists all of a contest's submissions for the jury, and for others their team's own.
func (s *Service) ContestSubmissions(c service.Caller, id uint64, q ContestSubmissionQuery) (ContestSubmissionList, error) {
	list := ContestSubmissionList{Submissions: []ContestSubmission{}}
	v, err := s.enter(c, id, anyRole)
	if err = cmp.Or(err, c.MustBeSignedIn()); err != nil {
		return list, err
	}
	sight := service.SeesAll
	if !v.role.Judges() {
		sight = v.ownSight()
	}
	err = v.inRoom(func(p *plan, r *room) {
		authors := map[uint64]bool{c.User.ID: true}
		for _, m := range p.roster.Members {
			if v.team != nil && m.Team == v.team.ID {
				authors[m.User] = true
			}
		}
		for i := range slices.Backward(r.entries) {
			e := &r.entries[i]
			if sight < service.SeesAll && !authors[e.user] {
				continue
			}
			a := r.attemptLocked(p, e)
			if sight < service.SeesVerdict {
				a.Verdict = ""
			}
			if !q.matches(&a) {
				continue
			}
			if list.Total++; list.Total > q.Offset && len(list.Submissions) < q.Size() {
				list.Submissions = append(list.Submissions, p.submissionLine(e, a, sight))
			}
		}
	})
	return list, err
}

func (p *plan) submissionLine(e *entry, a contest.Attempt, sight service.Sight) ContestSubmission {
	line := ContestSubmission{
		ID: e.id, Team: p.teamName(a.Team), User: p.room.service.store.User(e.user).Name, Problem: a.Problem, Language: e.language,
		Time: e.time, ContestTime: contest.RelTime(a.Time), Verdict: a.Verdict, Withheld: sight < service.SeesVerdict, Ignored: a.Ignored,
	}
	if p.teams[a.Team] == nil {
		line.Team.Name = line.User
	}
	if sight >= service.SeesTests && !a.Pending() && p.Rules.Kind != contest.ICPC {
		line.Score = &a.Score
	}
	return line
}

// submission finds one of the contest's submissions.
func (p *plan) submission(id uint64) (store.Submission, error) {
	sub, err := p.room.service.store.Summary(id)
	if err == nil && sub.Event != p.Event() {
		err = store.ErrNotFound
	}
	return sub, service.OrMissing(err, "submission in this contest numbered", id)
}

// job is a stored submission as the contest would judge it now, with the problem's version.
func (p *plan) job(id uint64) (judge.Job, uint64, error) {
	s := p.room.service
	sub, err := p.submission(id)
	if err != nil {
		return judge.Job{}, 0, err
	}
	record, _ := s.store.Problem(sub.Problem)
	content, source, err := s.core.StoredWork(sub, record.Version)
	return judge.Job{Problem: content, Source: source}, record.Version, err
}

// excerptSize is how much of an input, an answer or an output the jury is shown.
const excerptSize = 32 << 10

// Comparison sets a submission's output on one test against the answer.
type Comparison struct {
	Test   string  `json:"test"`
	Input  Excerpt `json:"input"`
	Answer Excerpt `json:"answer"`
	Output Excerpt `json:"output"`
	// Line is the first that differs, apart from blanks at its end. It is 0 if none does.
	Line int `json:"line"`
	// Message and Stderr say how the run ended.
	Message string `json:"message,omitempty"`
	Stderr  string `json:"stderr,omitempty"`
}

// Excerpt is part of a text.
type Excerpt struct {
	Text      string `json:"text"`
	FirstLine int    `json:"first_line"`
	// Cut means that more follows.
	Cut bool `json:"cut,omitempty"`
}

// CompareOutput runs a submission again on one test, by default the first that it failed, for the jury.
func (s *Service) CompareOutput(ctx context.Context, c service.Caller, id, submission uint64, test string) (Comparison, error) {
	v, err := s.enter(c, id, ContestRole.Judges)
	if err != nil {
		return Comparison{}, err
	}
	job, _, err := v.job(submission)
	if err != nil {
		return Comparison{}, err
	}
	sub, result, err := s.store.Submission(submission)
	if err != nil {
		return Comparison{}, err
	}
	if record, _ := s.store.Problem(sub.Problem); !s.core.Access(c).SeesTests(&record) {
		return Comparison{}, service.Errorf(service.Forbidden, "The tests of this problem belong to someone else.")
	}
	if job.Problem.Interactor != nil || job.Problem.OutputOnly {
		return Comparison{}, service.Errorf(service.Conflict, "An interactive or output-only problem has no output to compare. The submission's page has the checker's words.")
	}
	if test == "" && result != nil && len(result.Tests) > 0 {
		test = result.Tests[max(0, slices.IndexFunc(result.Tests, func(t verdict.Test) bool { return t.Verdict != verdict.AC }))].Name
	}
	for t := range job.Problem.Tests.All() {
		if t.Name == test || test == "" {
			return s.compareOn(ctx, job, t)
		}
	}
	return Comparison{}, service.Missing("test", test)
}

func (s *Service) compareOn(ctx context.Context, job judge.Job, test *problem.Test) (Comparison, error) {
	turns := s.queue.Turns(ctx)
	defer turns.Close()
	job.Turns = turns
	out, err := s.judge.Inspect(ctx, job, test)
	input, inputErr := readStart(test.Input, excerptSize+1)
	answer, answerErr := readStart(test.Answer, int64(len(out.Stdout))*2+excerptSize+1)
	if err = errors.Join(err, inputErr, answerErr); err != nil {
		return Comparison{}, err
	}
	const linesBefore = 5
	line := firstDifference(answer, out.Stdout)
	from := max(1, line-linesBefore)
	return Comparison{
		Test: test.Name, Input: excerpt(input, 1), Answer: excerpt(answer, from), Output: excerpt(out.Stdout, from),
		Line: line, Message: out.Message, Stderr: excerpt(out.Stderr, 1).Text,
	}, nil
}

func readStart(f problem.File, size int64) ([]byte, error) {
	if f.IsZero() {
		return nil, nil
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, size))
}

func firstDifference(a, b []byte) int {
	for line := 1; len(a)+len(b) > 0; line++ {
		var x, y []byte
		x, a, _ = bytes.Cut(a, []byte("\n"))
		y, b, _ = bytes.Cut(b, []byte("\n"))
		if !bytes.Equal(bytes.TrimRight(x, " \t\r"), bytes.TrimRight(y, " \t\r")) {
			return line
		}
	}
	return 0
}

func excerpt(text []byte, firstLine int) Excerpt {
	for range firstLine - 1 {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return Excerpt{strings.ToValidUTF8(string(text[:min(len(text), excerptSize)]), "\uFFFD"), firstLine, len(text) > excerptSize}
}
