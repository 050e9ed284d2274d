package clics

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gavel/judge/contest"
	"gavel/judge/verdict"
)

// Contest is what a contest is at one instant.
type Contest struct {
	ID, Name string
	Rules    contest.Rules
	Clock    contest.Clock
	Teams    []contest.Team
	// Extra lengthens the contest to its latest team's end, as the standard knows no extra time.
	Extra time.Duration
	// Thawed and Finalized are zero until that has happened.
	Now, Thawed, Finalized time.Time
	// GroupIDs and OrganizationIDs are those of imported files, by name.
	GroupIDs, OrganizationIDs map[string]string
}

// Attempt is a team's submission with its result, if it has one.
type Attempt struct {
	contest.Attempt
	// Judged is when its result came, and RunTime is that of its slowest test.
	Judged  time.Time
	RunTime time.Duration
	// Recorded means that it comes from another contest's feed, and has no source.
	Recorded bool
}

// Thread is a team's question with its answers, or what the jury said unasked.
type Thread struct {
	ID                      uint64
	Time                    time.Time
	Team, Problem, Question string
	Answers                 []Answer
}

// Answer is the jury's message to its thread's team, or to everyone.
type Answer struct {
	Time     time.Time
	Text     string
	Everyone bool
}

func (c *Contest) passFail() bool { return c.Rules.Kind == contest.ICPC }
func (c *Contest) started() bool  { return c.Clock.Phase(c.Now, 0) != contest.Before }
func (c *Contest) ended() bool    { return c.Clock.Phase(c.Now, c.Extra) == contest.Ended }

// revealed reports whether the final results are out.
func (c *Contest) revealed() bool {
	return c.ended() && (!c.Thawed.IsZero() || !c.Clock.FrozenAt(c.Now))
}

// Info returns the contest's own object.
func (c *Contest) Info() Info {
	info := Info{
		ID: c.ID, ShortName: c.ID, Name: c.Name, FormalName: c.Name, Start: Time(c.Clock.Start),
		Duration: contest.RelTime(c.Clock.Length + c.Extra), ScoreboardType: "score",
	}
	if c.Clock.Freeze > 0 {
		info.Freeze = contest.RelTime(c.Clock.Freeze + c.Extra)
	}
	if c.passFail() {
		info.ScoreboardType, info.Penalty = "pass-fail", new(int(c.Rules.Penalty/time.Minute))
	}
	return info
}

// State returns what has happened so far.
func (c *Contest) State() (state State) {
	if c.started() {
		state.Started = Time(c.Clock.Start)
	}
	if c.Clock.FrozenAt(c.Now) {
		state.Frozen, state.Thawed = Time(c.Clock.Instant(c.Clock.Length-c.Clock.Freeze)), Time(c.Thawed)
	}
	if c.ended() {
		state.Ended, state.Finalized = Time(c.Clock.Instant(c.Clock.Length+c.Extra)), Time(c.Finalized)
	}
	if c.revealed() && !c.Finalized.IsZero() {
		last := slices.MaxFunc([]time.Time{c.Finalized, c.Thawed}, time.Time.Compare)
		state.EndOfUpdates = Time(last.Add(time.Millisecond))
	}
	return state
}

// LanguageID is the standard's name for one of ours. An output-only problem's submissions have none.
func LanguageID(ours string) string {
	if ours == "python" {
		return "python3"
	}
	return strings.ReplaceAll(cmp.Or(ours, "none"), "+", "p")
}

// NewLanguage takes extensions with their dots.
func NewLanguage(ours, name string, dotted []string) Language {
	l := Language{ID: LanguageID(ours), Name: name}
	for _, extension := range dotted {
		if extension == strings.ToLower(extension) { // clients ignore case, and would send a.c as C++ for its .C
			l.Extensions = append(l.Extensions, strings.TrimPrefix(extension, "."))
		}
	}
	if l.Extensions == nil { // DOMjudge's client would give up on all languages
		l.Extensions = []string{l.ID}
	}
	return l
}

// NewAccount takes a role in the contest. A visitor's account has no type.
func NewAccount(user uint64, name, role, team string) Account {
	types := map[string]string{"team": "team", "jury": "judge", "director": "admin", "feed": "analyst", "balloon": "staff"}
	return Account{strconv.FormatUint(user, 10), name, ref(types[role]), ref(team)}
}

// plainName can serve as an id, with room for an award's prefix.
var plainName = regexp.MustCompile(`^[A-Za-z][\w-]{0,19}$`)

// idOf depends on no other team, so that ids last through changes to the roster.
func idOf(name string, imported map[string]string) string {
	if id := imported[name]; id != "" {
		return id
	}
	if len(imported) == 0 && plainName.MatchString(name) {
		return name
	}
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(name)))
}

// Submission returns an attempt as its team and the jury see it.
func (c *Contest) Submission(a Attempt) Submission {
	s := Submission{
		ID: strconv.FormatUint(a.ID, 10), Language: LanguageID(a.Language), Problem: a.Problem, Team: a.Team,
		Time: Time(c.Clock.Instant(a.Time)), ContestTime: contest.RelTime(a.Time), Files: []file{},
	}
	if !a.Recorded {
		s.Files = []file{{"contests/" + c.ID + "/submissions/" + s.ID + "/files", "files.zip", "application/zip"}}
	}
	return s
}

func typeOf(v verdict.Verdict) string {
	for _, t := range contest.JudgementTypes {
		if t.Verdict == v {
			return t.ID
		}
	}
	return string(verdict.JE)
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func (c *Contest) judgement(a Attempt, s Submission) judgement {
	if a.Free && !a.Pending() && a.Verdict != verdict.AC {
		a.Verdict = verdict.CE // the one rejection that is free here
	}
	j := judgement{
		ID: s.ID, Submission: s.ID, Type: typeOf(a.Verdict),
		Start: s.Time, StartContestTime: s.ContestTime, End: s.Time, EndContestTime: s.ContestTime,
	}
	if a.Judged.After(time.Time(s.Time)) {
		j.End, j.EndContestTime = Time(a.Judged), contest.RelTime(c.Clock.Elapsed(a.Judged))
	}
	if !c.passFail() {
		j.Score = new(max(a.Score, 0))
	}
	return j
}

func runID(judgement string, ordinal int) string { return judgement + "-" + strconv.Itoa(ordinal) }

// NewRuns lists the tests of a submission that was judged at an instant.
func NewRuns(submission uint64, tests []verdict.Test, judged time.Time, clock contest.Clock) []Run {
	id, runs := strconv.FormatUint(submission, 10), make([]Run, len(tests))
	for i, t := range tests {
		runs[i] = Run{runID(id, i+1), id, i + 1, typeOf(t.Verdict), Time(judged), contest.RelTime(clock.Elapsed(judged)), float64(t.TimeMS) / 1000}
	}
	return runs
}

// Messages lists a thread as its team and the jury see it. The first message has the thread's id.
func (c *Contest) Messages(t Thread) (messages []Clarification) {
	first := strconv.FormatUint(t.ID, 10)
	add := func(at time.Time, text string, from, to, replyTo Ref) {
		id := first
		if len(messages) > 0 {
			id = fmt.Sprint(first, "-", len(messages))
		}
		elapsed := contest.RelTime(c.Clock.Elapsed(at).Truncate(time.Millisecond))
		messages = append(messages, Clarification{id, from, to, replyTo, ref(t.Problem), text, Time(at), elapsed})
	}
	var question Ref
	if t.Question != "" {
		add(t.Time, t.Question, ref(t.Team), nil, nil)
		question = &first
	}
	for _, a := range t.Answers {
		if a.Everyone {
			add(a.Time, a.Text, nil, nil, question)
		} else {
			add(a.Time, a.Text, nil, ref(t.Team), question)
		}
	}
	return messages
}
