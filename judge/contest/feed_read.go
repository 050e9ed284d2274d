package contest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"gavel/judge/verdict"
)

// DefaultPenalty is what a rejection costs where a contest does not say.
const DefaultPenalty = 20 * time.Minute

// ReadFeed reads an event feed of any version of the Contest API, plain or gzipped.
func ReadFeed(r io.Reader) (*Feed, error) {
	o, err := readObjects(r)
	if err != nil {
		return nil, err
	}
	f := &Feed{}
	if err := f.readContest(o); err != nil {
		return nil, err
	}
	for _, p := range o.all("problems") {
		f.Problems = append(f.Problems, FeedProblem{
			ID: string(p.ID), Label: string(cmp.Or(p.Label, p.ID)), Name: string(p.Name),
			Ordinal: int(p.Ordinal.number()), RGB: string(p.RGB), Color: string(p.Color),
		})
	}
	slices.SortStableFunc(f.Problems, func(a, b FeedProblem) int { return a.Ordinal - b.Ordinal })
	for _, t := range o.all("teams") {
		f.Teams = append(f.Teams, o.team(t))
	}
	if err := f.readAttempts(o); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Feed) readContest(o *objects) (err error) {
	c := o.byType["contest"][""]
	if c == nil {
		return errors.New(`the feed has no event of the type "contest"`)
	}
	f.ID, f.Name, f.Rules = string(c.ID), string(cmp.Or(c.FormalName, c.Name)), Rules{Kind: ICPC}
	if c.ScoreboardType == "score" {
		f.Rules.Kind = IOI
	}
	var errs [3]error
	f.Rules.Penalty, errs[0] = ReadPenalty(string(c.PenaltyTime))
	f.Clock.Length, errs[1] = c.Duration.span()
	f.Clock.Freeze, errs[2] = cmp.Or(c.Freeze, "0").span()
	if err := cmp.Or(errs[:]...); err != nil {
		return fmt.Errorf("the contest's duration, freeze or penalty: %w", err)
	}
	_, free := meaning("CE", o.byType["judgement-types"]["CE"])
	f.Rules.ChargeCE = !free
	started := cmp.Or(o.byType["state"][""], &object{}).Started
	f.Clock.Start, _ = ReadInstant(string(cmp.Or(started, c.StartTime))) // standings need no start
	return nil
}

// ReadPenalty reads a penalty_time: minutes, or since 2026 a length of time.
func ReadPenalty(text string) (time.Duration, error) {
	if text == "" {
		return DefaultPenalty, nil
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "m"
	}
	return word(text).span()
}

// ReadInstant reads a time of the Contest API, which always has its zone.
func ReadInstant(text string) (time.Time, error) {
	for _, between := range []string{"T", " "} {
		for _, zone := range []string{"Z07:00", "Z07", "Z0700", " Z07:00"} {
			if at, err := time.Parse(time.DateOnly+between+time.TimeOnly+zone, text); err == nil {
				return at, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time with its zone, such as 2027-03-01T09:00:00+08:00", text)
}

func (w word) span() (time.Duration, error) {
	var r RelTime
	err := r.UnmarshalText([]byte(w))
	return time.Duration(r), err
}

func (x *object) hidden() bool { return x.Hidden == "true" || x.Visible == "false" }

func (o *objects) team(t *object) Team {
	team := Team{ID: string(t.ID), Name: string(cmp.Or(t.DisplayName, t.Name, t.ID)), Hidden: t.hidden()}
	if organization := o.byType["organizations"][t.Organization]; organization != nil {
		team.Organization = string(cmp.Or(organization.FormalName, organization.Name))
	}
	for _, id := range append(t.GroupIDs, t.GroupID) {
		if group := o.byType["groups"][id]; group != nil {
			team.Hidden = team.Hidden || group.hidden()
			if name := string(cmp.Or(group.Name, id)); !slices.Contains(team.Categories, name) {
				team.Categories = append(team.Categories, name)
			}
		}
	}
	return team
}

func (f *Feed) readAttempts(o *objects) error {
	// A submission's last finished judgement counts, unless one is marked as current.
	counting := map[word]*object{}
	for _, j := range o.all("judgements") {
		before := counting[j.Submission]
		if j.Type != "" && j.Valid != "false" && j.Current != "false" && (before == nil || before.Current != "true" || j.Current == "true") {
			counting[j.Submission] = j
		}
	}
	for i, s := range o.all("submissions") {
		a := Attempt{ID: uint64(i + 1), Team: string(s.Team), Problem: string(s.Problem), Language: string(s.Language)}
		var err error
		if a.Time, err = s.ContestTime.span(); err != nil {
			at, unreadable := ReadInstant(string(s.Time))
			if s.ContestTime != "" || unreadable != nil || f.Clock.Start.IsZero() {
				return fmt.Errorf("the contest_time of submission %.40q: %w", s.ID, err)
			}
			a.Time = at.Sub(f.Clock.Start)
		}
		if j := counting[s.ID]; j != nil {
			a.Score = j.Score.number()
			a.Verdict, a.Free = meaning(j.Type, o.byType["judgement-types"][j.Type])
		}
		f.Attempts = append(f.Attempts, a)
	}
	return nil
}

// JudgementTypes are our verdicts in a feed, whose "RE" means "rejected".
var JudgementTypes = []struct {
	Verdict  verdict.Verdict
	ID, Name string
}{
	{verdict.AC, "AC", "Accepted"}, {verdict.WA, "WA", "Wrong Answer"}, {verdict.TLE, "TLE", "Time Limit Exceeded"},
	{verdict.MLE, "MLE", "Memory Limit Exceeded"}, {verdict.OLE, "OLE", "Output Limit Exceeded"},
	{verdict.RE, "RTE", "Run-Time Error"}, {verdict.CE, "CE", "Compile Error"},
	{verdict.Partial, "RE", "Rejected"}, {verdict.JE, "JE", "Judging Error"},
}

// meaning follows what the feed declares of a judgement type, and otherwise its id.
func meaning(id word, declared *object) (v verdict.Verdict, free bool) {
	v, declared = verdict.WA, cmp.Or(declared, &object{})
	for _, t := range JudgementTypes {
		if t.ID == string(id) {
			v = t.Verdict
		}
	}
	switch {
	case declared.Solved == "true":
		return verdict.AC, false
	case declared.Solved == "false" && v == verdict.AC:
		v = verdict.WA
	}
	return v, declared.Penalty == "false" || declared.Penalty == "" && v == verdict.CE
}
