package contest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gavel/judge/verdict"
)

type properties = map[string]any

// feedWriter keeps its first error in out.
type feedWriter struct {
	*Feed
	out *bufio.Writer
	// groups and organizations give ids to names.
	groups, organizations map[string]string
	// extra lengthens the contest to its latest team's end, as the standard knows no extra time.
	extra time.Duration
}

// Write writes the contest as it stands at now, as an event feed of version 2023-06.
// It holds every verdict, frozen or not. Ignored attempts are left out, as are
// those of no team, or after their team's end.
func (f *Feed) Write(out io.Writer, now time.Time) error {
	w := feedWriter{f, bufio.NewWriter(out), map[string]string{}, map[string]string{}, MostExtra(f.Teams)}
	w.contest()
	for _, l := range f.Languages {
		w.event("languages", l.ID, l)
	}
	for _, p := range f.Problems {
		w.event("problems", p.ID, p)
	}
	w.teams()
	state := properties{"started": nil, "frozen": nil, "ended": nil, "thawed": instant(f.Thawed), "finalized": instant(f.Finalized), "end_of_updates": nil}
	if f.Clock.Phase(now, 0) != Before {
		state["started"] = instant(f.Clock.Start)
		w.event("state", nil, properties{"started": state["started"], "frozen": nil, "ended": nil, "thawed": nil, "finalized": nil, "end_of_updates": nil})
	}
	ends := map[string]time.Duration{}
	for _, t := range f.Teams {
		ends[t.ID] = f.Clock.Length + t.Extra
	}
	for _, a := range f.Attempts {
		if end, known := ends[a.Team]; known && !a.Ignored && a.Time < end {
			w.attempt(a)
		}
	}
	if f.Clock.FrozenAt(now) {
		state["frozen"] = instant(f.Clock.Instant(f.Clock.Length - f.Clock.Freeze))
	} else {
		state["thawed"] = nil
	}
	if f.Clock.Phase(now, w.extra) == Ended {
		state["ended"] = instant(f.Clock.Instant(f.Clock.Length + w.extra))
		w.awards()
	}
	w.event("state", nil, state)
	return w.out.Flush()
}

func (w feedWriter) event(kind string, id, data any) {
	line, _ := json.Marshal(struct { // these values always encode
		Type string `json:"type"`
		ID   any    `json:"id"`
		Data any    `json:"data"`
	}{kind, id, data})
	_, _ = w.out.Write(append(line, '\n'))
}

func (w feedWriter) object(kind, id string, data properties) {
	data["id"] = id
	w.event(kind, id, data)
}

func instant(at time.Time) any {
	if at.IsZero() {
		return nil
	}
	return at.Format("2006-01-02T15:04:05.000Z07:00")
}

func (w feedWriter) contest() {
	c := properties{"id": w.ID, "name": w.Name, "start_time": instant(w.Clock.Start), "duration": RelTime(w.Clock.Length + w.extra), "scoreboard_type": "score"}
	if w.Clock.Freeze > 0 {
		c["scoreboard_freeze_duration"] = RelTime(w.Clock.Freeze + w.extra)
	}
	if w.Rules.Kind == ICPC {
		c["scoreboard_type"], c["penalty_time"] = "pass-fail", int(w.Rules.Penalty/time.Minute)
	}
	w.event("contest", nil, c)
	for _, t := range judgementTypes {
		free := t.verdict == verdict.AC || t.verdict == verdict.JE || t.verdict == verdict.CE && !w.Rules.ChargeCE
		w.object("judgement-types", t.id, properties{"name": t.name, "solved": t.verdict == verdict.AC, "penalty": !free})
	}
}

func (w feedWriter) teams() {
	named := func(kind string, ids map[string]string, name string) string {
		if ids[name] == "" {
			ids[name] = strconv.Itoa(len(ids) + 1)
			w.object(kind, ids[name], properties{"name": name})
		}
		return ids[name]
	}
	for _, t := range w.Teams {
		groups := []string{}
		for _, name := range t.Categories {
			groups = append(groups, named("groups", w.groups, name))
		}
		team := properties{"label": t.ID, "name": t.Name, "group_ids": groups, "hidden": t.Hidden || t.Disqualified}
		if t.Organization != "" {
			team["organization_id"] = named("organizations", w.organizations, t.Organization)
		}
		w.object("teams", t.ID, team)
	}
}

func (w feedWriter) attempt(a Attempt) {
	id, at, elapsed := strconv.FormatUint(a.ID, 10), instant(w.Clock.Instant(a.Time)), RelTime(a.Time)
	w.object("submissions", id, properties{
		"team_id": a.Team, "problem_id": a.Problem, "language_id": a.Language, "time": at, "contest_time": elapsed, "files": []string{},
	})
	if a.Free && !a.Pending() && a.Verdict != verdict.AC {
		a.Verdict = verdict.CE // the one rejection that is free here
	}
	for _, t := range judgementTypes {
		if t.verdict != a.Verdict {
			continue
		}
		j := properties{"submission_id": id, "judgement_type_id": t.id, "start_time": at, "start_contest_time": elapsed, "end_time": at, "end_contest_time": elapsed}
		if w.Rules.Kind != ICPC {
			j["score"] = a.Score
		}
		w.object("judgements", id, j)
	}
}

func (w feedWriter) awards() {
	winners := map[Award][]string{}
	for team, awards := range NewBoard(w.Setup(), w.Attempts).Awards(w.Medals) {
		for _, a := range awards {
			winners[a] = append(winners[a], team)
		}
	}
	for _, a := range slices.SortedFunc(maps.Keys(winners), func(x, y Award) int { return cmp.Or(cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Of, y.Of)) }) {
		id, citation := string(a.Kind), strings.ToUpper(string(a.Kind[:1]))+strings.ReplaceAll(string(a.Kind[1:]), "-", " ")
		switch a.Kind {
		case FirstSolve:
			id, citation = id+"-"+a.Of, citation+" "+a.Of
		case CategoryWinner:
			id, citation = id+"-"+w.groups[a.Of], "Winner of "+a.Of
		default:
		}
		w.object("awards", id, properties{"citation": citation, "team_ids": slices.Sorted(slices.Values(winners[a]))})
	}
}
