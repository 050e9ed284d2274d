package clics_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gavel/judge/contest"
	"gavel/judge/contest/clics"
	"gavel/judge/verdict"
)

var (
	start = time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)

	public  = clics.Reader{}
	teamA   = clics.Reader{Rights: clics.SeesProblems | clics.SeesMessages, Team: "a", Account: "1"}
	jury    = clics.Reader{Rights: clics.SeesProblems | clics.SeesMessages | clics.SeesThrough | clics.Judges}
	readers = []clics.Reader{public, teamA, jury}
)

func init() { time.Local = time.UTC }

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func same(t failer, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// story is a contest of ten minutes, and a log that hears of it.
type story struct {
	clics.Contest
	attempts []clics.Attempt
	threads  []clics.Thread
	log      *clics.Log
}

func newStory(kind contest.Kind) *story {
	s := &story{Contest: clics.Contest{
		ID: "1", Name: "Cup", Rules: contest.Rules{Kind: kind, Penalty: 20 * time.Minute, BestSubmission: true}, Now: start.Add(9 * time.Minute),
		Clock: contest.Clock{Start: start, Length: 10 * time.Minute, Freeze: 4 * time.Minute},
		Teams: []contest.Team{{ID: "a", Name: "Ay", Organization: "北大", Categories: []string{"Junior"}}, {ID: "b", Name: "Bee"}, {ID: "c", Name: "Sea"}},
	}}
	s.log = clics.NewLog(s.runs)
	return s
}

// runs gives an accepted attempt two tests, and any other one.
func (s *story) runs(judgement string) ([]clics.Run, error) {
	id, err := strconv.Atoi(judgement)
	a := s.attempts[id-1]
	tests := []verdict.Test{{Verdict: a.Verdict, TimeMS: 12}, {Verdict: a.Verdict}}
	if a.Verdict != verdict.AC {
		tests = tests[:1]
	}
	return clics.NewRuns(a.ID, tests, a.Judged, s.Clock), err
}

func (s *story) board() *contest.Board {
	var attempts []contest.Attempt
	for _, a := range s.attempts {
		attempts = append(attempts, a.Attempt)
	}
	return contest.NewBoard(contest.Setup{Rules: s.Rules, Length: s.Clock.Length, Problems: []string{"A", "B"}, Teams: s.Teams}, attempts)
}

func (s *story) tell() {
	now := s.Contest
	now.Teams = slices.Clone(now.Teams)
	news := clics.News{Contest: &now, Attempts: s.attempts, Threads: s.threads, Setup: &clics.Setup{
		Languages: []clics.Language{clics.NewLanguage("cpp", "C++17", []string{".cpp", ".C"})},
		Problems:  []clics.Problem{{ID: "A", Label: "A", Name: "Title", TimeLimit: 1.5, Tests: 2}, {ID: "B", Label: "B", Name: "Other", Ordinal: 1}},
		Accounts:  []clics.Account{clics.NewAccount(1, "ay", "team", "a"), clics.NewAccount(2, "judy", "jury", "")},
	}}
	if s.Clock.Phase(s.Now, 0) == contest.Ended {
		news.Awards = s.board().Awards(contest.Medals{})
	}
	s.log.Tell(news)
}

func (s *story) submit(team, problem string, at time.Duration, v verdict.Verdict) {
	s.attempts = append(s.attempts, clics.Attempt{Attempt: contest.Attempt{ID: uint64(len(s.attempts) + 1), Team: team, Problem: problem, Time: at, Language: "cpp"}})
	s.judge(len(s.attempts)-1, v)
}

func (s *story) judge(i int, v verdict.Verdict) {
	a := &s.attempts[i]
	a.Verdict, a.Score = v, map[verdict.Verdict]float64{verdict.AC: 100, verdict.Partial: 30}[v]
	a.Judged, a.RunTime = start.Add(a.Time+time.Duration(len(v))*time.Second), 12*time.Millisecond
}

func read(t failer, feed *clics.Feed) string {
	var out strings.Builder
	_, err := feed.WriteTo(&out)
	same(t, "writing the feed", err, nil)
	return out.String()
}

var tokens = regexp.MustCompile(`,"token":"[\w-]{22}"`)

func (s *story) feed(t failer, r clics.Reader) string {
	return tokens.ReplaceAllString(read(t, s.log.Feed(r, "")), "")
}

func anyVerdict(t *rapid.T) verdict.Verdict {
	return rapid.SampledFrom([]verdict.Verdict{"", verdict.AC, verdict.WA, verdict.CE, verdict.JE, verdict.Partial}).Draw(t, "verdict")
}

func anyStory(t *rapid.T) *story {
	s := newStory(rapid.SampledFrom([]contest.Kind{contest.ICPC, contest.IOI, contest.OI}).Draw(t, "rules"))
	for range rapid.IntRange(1, 12).Draw(t, "attempts") {
		at := time.Duration(rapid.IntRange(-1, 20).Draw(t, "time")) * 30 * time.Second
		s.submit(rapid.SampledFrom(s.Teams).Draw(t, "team").ID, rapid.SampledFrom([]string{"A", "B"}).Draw(t, "problem"), at, anyVerdict(t))
	}
	return s
}

func TestTheWireFormat(t *testing.T) {
	s := newStory(contest.ICPC)
	s.Teams = s.Teams[:1]
	s.submit("a", "A", 7*time.Minute+34*time.Millisecond, verdict.RE)
	s.submit("a", "A", 8*time.Minute, verdict.AC)
	s.threads = []clics.Thread{{ID: 4, Time: start, Team: "a", Problem: "A", Question: "Why?", Answers: []clics.Answer{{Time: start.Add(time.Minute), Text: "So."}}}}
	s.Now, s.Thawed, s.Finalized = start.Add(time.Hour), start.Add(20*time.Minute), start.Add(15*time.Minute)
	s.tell()
	lines := strings.Split(strings.ReplaceAll(s.feed(t, jury), "2030-01-01T", "…"), "\n")
	const state = `{"type":"state","id":null,"data":{"started":"…09:00:00.000+00:00",`
	at := 0
	for _, want := range []string{
		`{"type":"contest","id":null,"data":{"id":"1","shortname":"1","name":"Cup","formal_name":"Cup","start_time":"…09:00:00.000+00:00","duration":"0:10:00.000","scoreboard_freeze_duration":"0:04:00.000","scoreboard_type":"pass-fail","penalty_time":20}}`,
		`{"type":"judgement-types","id":"CE","data":{"id":"CE","name":"Compile Error","penalty":false,"solved":false}}`,
		`{"type":"languages","id":"cpp","data":{"id":"cpp","name":"C++17","entry_point_required":false,"extensions":["cpp"]}}`,
		`{"type":"problems","id":"A","data":{"id":"A","label":"A","name":"Title","ordinal":0,"time_limit":1.5,"test_data_count":2}}`,
		`{"type":"groups","id":"Junior","data":{"id":"Junior","name":"Junior"}}`,
		`{"type":"organizations","id":"e310bbf0e506","data":{"id":"e310bbf0e506","name":"北大"}}`,
		`{"type":"teams","id":"a","data":{"id":"a","label":"a","name":"Ay","hidden":false,"organization_id":"e310bbf0e506","group_ids":["Junior"]}}`,
		`{"type":"accounts","id":"2","data":{"id":"2","username":"judy","type":"judge","team_id":null}}`,
		state + `"frozen":null,"ended":null,"thawed":null,"finalized":null,"end_of_updates":null}}`,
		`{"type":"submissions","id":"1","data":{"id":"1","language_id":"cpp","problem_id":"A","team_id":"a","time":"…09:07:00.034+00:00","contest_time":"0:07:00.034","entry_point":null,"files":[{"href":"contests/1/submissions/1/files","filename":"files.zip","mime":"application/zip"}]}}`,
		`{"type":"judgements","id":"1","data":{"id":"1","submission_id":"1","judgement_type_id":"RTE","start_time":"…09:07:00.034+00:00","start_contest_time":"0:07:00.034","end_time":"…09:07:02.034+00:00","end_contest_time":"0:07:02.034","max_run_time":0.012}}`,
		`{"type":"runs","id":"1-1","data":{"id":"1-1","judgement_id":"1","ordinal":1,"judgement_type_id":"RTE","time":"…09:07:02.034+00:00","contest_time":"0:07:02.034","run_time":0.012}}`,
		`{"type":"clarifications","id":"4","data":{"id":"4","from_team_id":"a","to_team_id":null,"reply_to_id":null,"problem_id":"A","text":"Why?","time":"…09:00:00.000+00:00","contest_time":"0:00:00.000"}}`,
		`{"type":"clarifications","id":"4-1","data":{"id":"4-1","from_team_id":null,"to_team_id":"a","reply_to_id":"4","problem_id":"A","text":"So.","time":"…09:01:00.000+00:00","contest_time":"0:01:00.000"}}`,
		`{"type":"awards","id":"group-winner-Junior","data":{"id":"group-winner-Junior","citation":"Winner of Junior","team_ids":["a"]}}`,
		state + `"frozen":"…09:06:00.000+00:00","ended":"…09:10:00.000+00:00","thawed":"…09:20:00.000+00:00","finalized":"…09:15:00.000+00:00","end_of_updates":"…09:20:00.001+00:00"}}`,
	} {
		found := slices.Index(lines[at:], want)
		if found < 0 {
			t.Fatalf("the feed lacks %s\nin %s", want, strings.Join(lines[at:], "\n"))
		}
		at += found + 1
	}
	same(t, "what follows the end", lines[at:], []string{""})

	rows := func() string { return string(clics.Rows(s.Rules.Kind, s.board().All(), []string{"A", "B"})) }
	same(t, "pass-fail rows", rows(), `[{"rank":1,"team_id":"a","score":{"num_solved":1,"total_time":28,"time":8},"problems":[`+
		`{"problem_id":"A","num_judged":2,"num_pending":0,"solved":true,"time":8},{"problem_id":"B","num_judged":0,"num_pending":0,"solved":false}]}]`)
	s.Rules.Kind = contest.IOI
	s.judge(0, verdict.Partial)
	s.judge(1, verdict.Partial)
	same(t, "rows with scores", rows(), `[{"rank":1,"team_id":"a","score":{"score":30},"problems":[`+
		`{"problem_id":"A","num_judged":2,"num_pending":0,"score":30,"time":7},{"problem_id":"B","num_judged":0,"num_pending":0,"score":0}]}]`)
}

func TestAWrittenFeedGivesTheSameStandings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyStory(t)
		if s.Rules.Kind != contest.ICPC {
			s.Rules = contest.Rules{Kind: contest.IOI, BestSubmission: true} // a feed knows no other way to score
		}
		s.Extra, s.Teams[0].Extra, s.Teams[1].Hidden = time.Minute, time.Minute, rapid.Bool().Draw(t, "hidden")
		s.Rules.ChargeCE, s.attempts[0].Ignored = rapid.Bool().Draw(t, "charge"), rapid.Bool().Draw(t, "ignored")
		s.tell()
		feed, err := contest.ReadFeed(strings.NewReader(s.feed(t, jury)))
		same(t, "reading", err, nil)
		rows := func(b *contest.Board) string { return string(clics.Rows(s.Rules.Kind, b.All(), []string{"A", "B"})) }
		same(t, "rows", rows(contest.NewBoard(feed.Setup(), feed.Attempts)), rows(s.board()))
	})
}

// Whatever becomes of the verdicts that a reader may not know, it is sent not one byte.
func TestSecretVerdictsLeaveNoTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, reader := anyStory(t), rapid.SampledFrom([]clics.Reader{public, teamA}).Draw(t, "reader")
		s.Teams[2].Hidden, s.Now = true, start.Add(time.Duration(rapid.IntRange(9, 11).Draw(t, "now"))*time.Minute)
		s.tell()
		live := s.log.Feed(reader, "")
		before := read(t, live)
		for range 3 {
			for i, a := range s.attempts {
				if s.Rules.Kind == contest.OI || a.Team == "c" || a.Time >= 6*time.Minute && a.Team != reader.Team {
					s.judge(i, anyVerdict(t))
				}
			}
			s.tell()
			same(t, "the live feed", read(t, live), "")
			same(t, "the feed from its start", read(t, s.log.Feed(reader, "")), before)
		}
		s.log = clics.NewLog(s.runs)
		s.tell()
		same(t, "the feed after a restart", s.feed(t, reader), tokens.ReplaceAllString(before, ""))
	})
}

// mirror is what a consumer makes of a feed: each object by its kind and id.
type mirror map[string]string

func (m mirror) apply(t failer, lines []string) (token string) {
	for _, line := range lines {
		var event struct {
			Type, ID, Token string
			Data            json.RawMessage
		}
		same(t, line, json.Unmarshal([]byte(line), &event), nil)
		key := event.Type + "/" + event.ID
		if m[key], token = string(event.Data), event.Token; m[key] == "null" {
			delete(m, key)
		}
	}
	return token
}

func (s *story) endpoints(t failer, r clics.Reader) mirror {
	m := mirror{"contest/": string(s.log.Object(r, clics.TheContest, "")), "state/": string(s.log.Object(r, clics.TheState, ""))}
	var runs bytes.Buffer
	same(t, "runs", s.log.WriteRuns(&runs, r, nil), nil)
	lists := map[clics.Kind][]byte{clics.Runs: runs.Bytes()}
	for _, kind := range clics.Collections {
		lists[kind] = bytes.Join(s.log.List(r, kind, nil), nil)
	}
	for kind, list := range lists {
		var objects []json.RawMessage
		same(t, string(list), json.Unmarshal(list, &objects), nil)
		for _, o := range objects {
			m[fmt.Sprint(kind, "/", strings.Split(string(o), `"`)[3])] = string(o)
		}
	}
	return m
}

var references = regexp.MustCompile(`"(team|from_team|to_team|problem|language|submission|judgement|organization|reply_to)_id":"([^"]+)"`)

// However a contest changes and a connection breaks, a consumer ends up with what the endpoints show.
func TestAResumedFeedAgreesWithTheEndpoints(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, reader := anyStory(t), rapid.SampledFrom(readers).Draw(t, "reader")
		seen, token := mirror{}, ""
		resume := func() []string { return slices.Collect(strings.Lines(read(t, s.log.Feed(reader, token)))) }
		for range rapid.IntRange(1, 8).Draw(t, "changes") {
			i, team := rapid.IntRange(0, len(s.attempts)-1).Draw(t, "attempt"), &s.Teams[rapid.IntRange(0, 2).Draw(t, "team")]
			rapid.SampledFrom([]func(){
				func() { s.judge(i, anyVerdict(t)) },
				func() { s.attempts[i].Ignored = !s.attempts[i].Ignored },
				func() { s.submit(team.ID, "B", 7*time.Minute, anyVerdict(t)) },
				func() { team.Disqualified = !team.Disqualified },
				func() { team.Name, team.Organization = team.Name+"!", team.Name },
				func() { s.Clock.Freeze = time.Duration(i) * time.Minute },
				func() { s.Now = start.Add(time.Hour) },
				func() { s.Now, s.Thawed = start.Add(time.Hour), start.Add(time.Hour) },
				func() {
					answers := []clics.Answer{{Time: s.Now, Text: "No", Everyone: i%2 == 0}}
					s.threads = append(s.threads, clics.Thread{ID: uint64(len(s.threads)), Time: s.Now, Team: team.ID, Problem: "A", Question: "?", Answers: answers})
				},
			}).Draw(t, "change")()
			s.tell()
			if lines := resume(); len(lines) > 0 {
				token = seen.apply(t, lines[:rapid.IntRange(1, len(lines)).Draw(t, "received")])
			}
		}
		seen.apply(t, resume())
		same(t, "the resumed feed", seen, s.endpoints(t, reader))

		fresh := mirror{}
		token = ""
		for _, line := range resume() {
			fresh.apply(t, []string{line})
			for key := range maps.Keys(fresh) {
				same(t, "a new reader's right to "+key, seen[key] != "", true)
			}
		}
		same(t, "the feed from its start", fresh, seen)
		kinds := map[string]string{"from_team": "team", "to_team": "team", "reply_to": "clarification"}
		for key, object := range seen {
			for _, match := range references.FindAllStringSubmatch(object, -1) {
				kind := match[1]
				if kinds[kind] != "" {
					kind = kinds[kind]
				}
				same(t, key+" refers to "+match[0], seen[kind+"s/"+match[2]] != "", true)
			}
		}
	})
}

func TestATokenServesOnlyItsReaderAndLog(t *testing.T) {
	s, other := newStory(contest.ICPC), newStory(contest.ICPC)
	s.tell()
	other.tell()
	token := mirror{}.apply(t, slices.Collect(strings.Lines(read(t, s.log.Feed(teamA, "")))))
	same(t, "after the last event", read(t, s.log.Feed(teamA, token)), "")
	for _, feed := range []*clics.Feed{s.log.Feed(public, token), other.log.Feed(teamA, token), s.log.Feed(teamA, "1"), s.log.Feed(teamA, token+token)} {
		same(t, "a feed", feed == nil, true)
	}
}

func TestAFilterSeesOnlyWhatItsReaderDoes(t *testing.T) {
	s := newStory(contest.ICPC)
	s.threads = []clics.Thread{{ID: 1, Time: start, Team: "b", Question: `"from_team_id":"c"`, Answers: []clics.Answer{{Time: start, Text: "No", Everyone: true}}}}
	s.tell()
	count := func(r clics.Reader, from string) int {
		return bytes.Count(bytes.Join(s.log.List(r, clics.Clarifications, clics.Filter{"from_team_id": from}), nil), []byte(`{"id"`))
	}
	same(t, "counts", []int{count(jury, "b"), count(jury, "c"), count(jury, ""), count(teamA, "b"), count(teamA, ""), count(public, "")}, []int{1, 0, 1, 0, 2, 0})
}
