// Package clics is a contest in the terms of the ICPC Contest API, version 2023-06.
//
// A Log is told the Contest as it stands, and keeps each object's revisions, each
// with its audience. Endpoints, event feeds and exports all read that one log, so
// the rules of who sees what are written once, in tell.go.
package clics

import (
	"reflect"
	"strings"
	"time"

	"gavel/judge/contest"
)

// Kind is a type of object, named as its endpoint is.
type Kind string

// The kinds.
const (
	TheContest     Kind = "contest"
	TheState       Kind = "state"
	JudgementTypes Kind = "judgement-types"
	Languages      Kind = "languages"
	Problems       Kind = "problems"
	Groups         Kind = "groups"
	Organizations  Kind = "organizations"
	Teams          Kind = "teams"
	Accounts       Kind = "accounts"
	Submissions    Kind = "submissions"
	Judgements     Kind = "judgements"
	Runs           Kind = "runs"
	Clarifications Kind = "clarifications"
	Awards         Kind = "awards"
)

// Collections are the kinds of which a Log holds many, parents first.
var Collections = []Kind{JudgementTypes, Languages, Problems, Groups, Organizations, Teams, Accounts, Submissions, Judgements, Clarifications, Awards}

// Properties lists all that an object of the kind can have.
func (k Kind) Properties() (names []string) {
	example := map[Kind]any{
		TheContest: Info{}, TheState: State{}, JudgementTypes: judgementType{}, Languages: Language{}, Problems: Problem{},
		Groups: named{}, Organizations: named{}, Teams: team{}, Accounts: Account{}, Submissions: Submission{},
		Judgements: judgement{}, Runs: Run{}, Clarifications: Clarification{}, Awards: award{},
	}[k]
	for field := range reflect.TypeOf(example).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return names
}

// Time is null while it is zero.
type Time time.Time

// MarshalJSON writes the zone in digits, since Python before 3.11 cannot read a Z.
func (t Time) MarshalJSON() ([]byte, error) { return t.appendTo(nil), nil }

func (t Time) appendTo(out text) text {
	if time.Time(t).IsZero() {
		return out.raw("null")
	}
	return time.Time(t).Local().AppendFormat(out, `"2006-01-02T15:04:05.000-07:00"`)
}

// Ref is another object's id, and null while it is empty.
type Ref = *string

func ref(id string) Ref {
	if id == "" {
		return nil
	}
	return &id
}

// Info is the object of the kind "contest".
type Info struct {
	ID string `json:"id"`
	// ShortName is DOMjudge's addition, without which its client knows no contest.
	ShortName      string          `json:"shortname"`
	Name           string          `json:"name"`
	FormalName     string          `json:"formal_name"`
	Start          Time            `json:"start_time"`
	Duration       contest.RelTime `json:"duration"`
	Freeze         contest.RelTime `json:"scoreboard_freeze_duration,omitempty"`
	ScoreboardType string          `json:"scoreboard_type"`
	Penalty        *int            `json:"penalty_time,omitempty"`
}

// State says what has happened to a contest.
type State struct {
	Started      Time `json:"started"`
	Frozen       Time `json:"frozen"`
	Ended        Time `json:"ended"`
	Thawed       Time `json:"thawed"`
	Finalized    Time `json:"finalized"`
	EndOfUpdates Time `json:"end_of_updates"`
}

type judgementType struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Penalty bool   `json:"penalty"`
	Solved  bool   `json:"solved"`
}

// Language is one that a contest offers, or that was used in it.
type Language struct {
	ID                 string   `json:"id"`
	Name               string   `json:"name"`
	EntryPointRequired bool     `json:"entry_point_required"`
	Extensions         []string `json:"extensions"` // without the dot
}

// Problem has its label as its id.
type Problem struct {
	ID        string   `json:"id"`
	Label     string   `json:"label"`
	Name      string   `json:"name"`
	Ordinal   int      `json:"ordinal"`
	RGB       string   `json:"rgb,omitempty"`
	Color     string   `json:"color,omitempty"`
	TimeLimit float64  `json:"time_limit,omitempty"` // in seconds
	Tests     int      `json:"test_data_count"`
	MaxScore  *float64 `json:"max_score,omitempty"`
}

// named is a group or an organization.
type named struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type team struct {
	ID           string   `json:"id"`
	Label        string   `json:"label"`
	Name         string   `json:"name"`
	Hidden       bool     `json:"hidden"`
	Organization Ref      `json:"organization_id"`
	Groups       []string `json:"group_ids"`
}

// Account is someone's place in a contest.
type Account struct {
	ID       string `json:"id"`
	Username string `json:"username"`
	Type     Ref    `json:"type"`
	Team     Ref    `json:"team_id"`
}

// Submission has no Files for those who may not read them.
type Submission struct {
	ID          string          `json:"id"`
	Language    string          `json:"language_id"`
	Problem     string          `json:"problem_id"`
	Team        string          `json:"team_id"`
	Time        Time            `json:"time"`
	ContestTime contest.RelTime `json:"contest_time"`
	EntryPoint  Ref             `json:"entry_point"`
	Files       []file          `json:"files"`
}

type file struct {
	Href string `json:"href"`
	Name string `json:"filename"`
	Mime string `json:"mime"`
}

// judgement has its submission's id, and a rejudge changes it in place.
type judgement struct {
	ID               string          `json:"id"`
	Submission       string          `json:"submission_id"`
	Type             string          `json:"judgement_type_id"`
	Score            *float64        `json:"score,omitempty"`
	Start            Time            `json:"start_time"`
	StartContestTime contest.RelTime `json:"start_contest_time"`
	End              Time            `json:"end_time"`
	EndContestTime   contest.RelTime `json:"end_contest_time"`
	MaxRunTime       *float64        `json:"max_run_time,omitempty"`
}

// Run is one test of a judgement.
type Run struct {
	ID          string          `json:"id"`
	Judgement   string          `json:"judgement_id"`
	Ordinal     int             `json:"ordinal"`
	Type        string          `json:"judgement_type_id"`
	Time        Time            `json:"time"`
	ContestTime contest.RelTime `json:"contest_time"`
	RunTime     float64         `json:"run_time"`
}

// Clarification is one message: a question, an answer or an announcement.
type Clarification struct {
	ID          string          `json:"id"`
	From        Ref             `json:"from_team_id"`
	To          Ref             `json:"to_team_id"`
	ReplyTo     Ref             `json:"reply_to_id"`
	Problem     Ref             `json:"problem_id"`
	Text        string          `json:"text"`
	Time        Time            `json:"time"`
	ContestTime contest.RelTime `json:"contest_time"`
}

type award struct {
	ID       string   `json:"id"`
	Citation string   `json:"citation"`
	Teams    []string `json:"team_ids"`
}
