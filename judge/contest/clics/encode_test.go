package clics

import (
	"encoding/json"
	"testing"
	"time"

	"pgregory.net/rapid"

	"gavel/judge/contest"
)

func TestNumerousObjectsEncodeAsTheirTagsSay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := func() string { return rapid.String().Draw(t, "word") }
		number := func() float64 { return float64(rapid.IntRange(0, 1e9).Draw(t, "number")) / 1000 }
		optional := func() *float64 { return rapid.SampledFrom([]*float64{nil, new(number())}).Draw(t, "optional") }
		instant := time.UnixMilli(rapid.Int64Range(0, 1<<42).Draw(t, "instant")).Local()
		at, elapsed := Time(instant), contest.RelTime(rapid.Int64().Draw(t, "elapsed"))
		files := []file{{word(), word(), word()}, {}}[:rapid.IntRange(0, 2).Draw(t, "files")]
		for _, object := range []numerous{
			Submission{word(), word(), word(), word(), at, elapsed, ref(word()), files},
			judgement{word(), word(), word(), optional(), Time{}, 0, at, elapsed, optional()},
			Run{word(), word(), int(number()), word(), at, elapsed, number()},
		} {
			if want, err := json.Marshal(object); err != nil || string(encode(object)) != string(want) {
				t.Fatalf("got %s, want %s, %v", encode(object), want, err)
			}
		}
	})
}
