package contest_test

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"gavel/judge/contest"
)

const (
	// oldFeed has an "op" and an id for each event, as up to 2020.
	oldFeed = `{"type":"contests","id":"e1","op":"create","data":{"id":"c","name":"Old","duration":"5:00:00","penalty_time":10}}
{"type":"judgement-types","id":"e2","op":"create","data":{"id":"OK","solved":true,"penalty":false}}
{"type":"judgement-types","id":"e3","op":"create","data":{"id":"RE","solved":false,"penalty":true}}
{"type":"judgement-types","id":"e4","op":"create","data":{"id":"PE","solved":false,"penalty":false}}
{"type":"problems","id":"e5","op":"create","data":{"id":"p","label":"A","ordinal":0}}
{"type":"groups","id":"e6","op":"create","data":{"id":"jury","name":"Jury","hidden":true}}
{"type":"teams","id":"e7","op":"create","data":{"id":1,"name":"One"}}
{"type":"teams","id":"e8","op":"create","data":{"id":"2","name":"Two","group_ids":["jury"]}}
{"type":"teams","id":"e9","op":"create","data":{"id":"3","name":"Three"}}
{"type":"teams","id":"e10","op":"delete","data":{"id":"3"}}

{"type":"submissions","id":"e11","op":"create","data":{"id":"10","team_id":"1","problem_id":"p","contest_time":"0:30:00"}}
{"type":"submissions","id":"e12","op":"create","data":{"id":"9","team_id":"1","problem_id":"p","contest_time":"0:30:00"}}
{"type":"submissions","id":"e13","op":"create","data":{"id":"8","team_id":"1","problem_id":"p","contest_time":"0:20:00"}}
{"type":"submissions","id":"e14","op":"create","data":{"id":"7","team_id":"2","problem_id":"p","contest_time":"0:01:00"}}
{"type":"runs","id":"e15","op":"create","data":{"id":"1","judgement_id":"1","group_ids":3}}
{"type":"judgements","id":"e16","op":"create","data":{"id":"1","submission_id":"10","judgement_type_id":null}}
{"type":"judgements","id":"e17","op":"update","data":{"id":"1","submission_id":"10","judgement_type_id":"OK"}}
{"type":"judgements","id":"e18","op":"create","data":{"id":"2","submission_id":"9","judgement_type_id":"RE"}}
{"type":"judgements","id":"e19","op":"create","data":{"id":"3","submission_id":"8","judgement_type_id":"PE"}}
{"type":"judgements","id":"e20","op":"create","data":{"id":"4","submission_id":"9","judgement_type_id":"OK","valid":false}}
{"type":"judgements","id":"e21","op":"create","data":{"id":"5","submission_id":"10"}}
`
	// newFeed has whole collections, deletions by null, and marks its current judgements.
	newFeed = `{"type":"judgements","id":"j1","data":{"id":"j1","submission_id":"s1","judgement_type_id":"AC","current":true}}
{"type":"judgements","id":"j2","data":{"id":"j2","submission_id":"s1","judgement_type_id":"WA","current":false}}
{"type":"judgements","id":"j3","data":{"id":"j3","submission_id":"s2","judgement_type_id":"AC"}}
{"type":"judgements","id":"j4","data":{"id":"j4","submission_id":"s3","judgement_type_id":"AC"}}
{"type":"judgements","id":"j5","data":{"id":"j5","submission_id":"s3","judgement_type_id":"TLE"}}
{"type":"judgements","id":"j6","data":{"id":"j6","submission_id":"s4","judgement_type_id":"CE"}}
{"type":"contest","id":null,"data":{"id":"c","name":"New","start_time":"2030-01-01T09:00:00+01","duration":"5:00:00.000","penalty_time":"0:15:00.000"}}
{"type":"teams","id":"gone","data":{"id":"gone","name":"Gone"}}
{"type":"teams","id":null,"data":[{"id":"a","name":"甲"},{"id":"b","name":"乙"},{"id":"h","name":"H","hidden":true}]}
{"type":"problems","id":null,"data":[{"id":"p","label":"A"}]}
{"type":"submissions","id":"s1","data":{"id":"s1","team_id":"a","problem_id":"p","time":"2030-01-01T09:00:59.999Z"}}
{"type":"submissions","id":"s2","data":{"id":"s2","team_id":"b","problem_id":"p","contest_time":"0:00:01.000"}}
{"type":"submissions","id":"s3","data":{"id":"s3","team_id":"a","problem_id":"p","contest_time":"0:00:02.000"}}
{"type":"submissions","id":"s4","data":{"id":"s4","team_id":"a","problem_id":"p","contest_time":"0:00:03.000"}}
{"type":"submissions","id":"s2","data":null}`
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestFeedsOfEveryVersionHoweverSaved(t *testing.T) {
	for text, want := range map[string][]string{oldFeed: {"1 1 1 40 +*2"}, newFeed: {"1 a 1 75 +*2", "2 b 0 0 -0"}} {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{text, gzipped(text), "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), wide} {
			feed, err := contest.ReadFeed(strings.NewReader(saved))
			same(t, "error", err, nil)
			same(t, feed.Name, drawn(contest.NewBoard(feed.Setup(), feed.Attempts).All()), want)
		}
	}
}

func TestABadFeedIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                        `no event of the type "contest"`,
		"team\trank\n":            "line 1 is not an event",
		"{}":                      `no "type"`,
		oldFeed[:len(oldFeed)-20]: "line 22 is not an event",
		gzipped(oldFeed)[:200]:    "breaks off",
		strings.Replace(oldFeed, "5:00:00", "long", 1): `"long" is not a length of time`,
		strings.Replace(oldFeed, "0:20:00", "soon", 1): `submission "8"`,
	} {
		if _, err := contest.ReadFeed(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
