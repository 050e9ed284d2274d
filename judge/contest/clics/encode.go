package clics

import (
	"encoding/json"
	"strconv"
	"strings"

	"gavel/judge/contest"
)

// numerous are the objects of which a contest has hundreds of thousands. Each writes
// itself as encoding/json would, which takes several times as long.
type numerous interface{ appendTo(text) text }

func encode(value any) []byte { return text(nil).value(value) }

// text is JSON in the making. Each method adds what comes before a value, and the value.
type text []byte

func (t text) value(value any) text {
	if object, ok := value.(numerous); ok {
		return object.appendTo(t)
	}
	data, _ := json.Marshal(value) // this package's objects always encode
	return append(t, data...)
}

func (t text) raw(s string) text { return append(t, s...) }

func (t text) quoted(before, s string) text {
	if strings.ContainsFunc(s, func(c rune) bool {
		return c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&'
	}) {
		return t.raw(before).value(s)
	}
	return t.raw(before).raw(`"`).raw(s).raw(`"`)
}

func (t text) ref(before string, id Ref) text {
	if id == nil {
		return t.raw(before).raw("null")
	}
	return t.quoted(before, *id)
}

// number adds nothing for nil.
func (t text) number(before string, n *float64) text {
	if n == nil {
		return t
	}
	return strconv.AppendFloat(t.raw(before), *n, 'f', -1, 64)
}

func (t text) instant(before string, at Time) text { return at.appendTo(t.raw(before)) }

func (t text) elapsed(before string, d contest.RelTime) text {
	return append(d.Append(t.raw(before).raw(`"`)), '"')
}

func (s Submission) appendTo(t text) text {
	t = t.quoted(`{"id":`, s.ID).quoted(`,"language_id":`, s.Language).quoted(`,"problem_id":`, s.Problem).quoted(`,"team_id":`, s.Team).
		instant(`,"time":`, s.Time).elapsed(`,"contest_time":`, s.ContestTime).ref(`,"entry_point":`, s.EntryPoint).raw(`,"files":[`)
	for i, f := range s.Files {
		if i > 0 {
			t = t.raw(",")
		}
		t = t.quoted(`{"href":`, f.Href).quoted(`,"filename":`, f.Name).quoted(`,"mime":`, f.Mime).raw("}")
	}
	return t.raw("]}")
}

func (j judgement) appendTo(t text) text {
	return t.quoted(`{"id":`, j.ID).quoted(`,"submission_id":`, j.Submission).quoted(`,"judgement_type_id":`, j.Type).number(`,"score":`, j.Score).
		instant(`,"start_time":`, j.Start).elapsed(`,"start_contest_time":`, j.StartContestTime).
		instant(`,"end_time":`, j.End).elapsed(`,"end_contest_time":`, j.EndContestTime).number(`,"max_run_time":`, j.MaxRunTime).raw("}")
}

func (r Run) appendTo(t text) text {
	return t.quoted(`{"id":`, r.ID).quoted(`,"judgement_id":`, r.Judgement).number(`,"ordinal":`, new(float64(r.Ordinal))).
		quoted(`,"judgement_type_id":`, r.Type).instant(`,"time":`, r.Time).elapsed(`,"contest_time":`, r.ContestTime).number(`,"run_time":`, &r.RunTime).raw("}")
}
