package contest_test

import (
	"strings"
	"testing"

	"gavel/judge/contest"
)

func FuzzFeed(f *testing.F) {
	for _, seed := range []string{oldFeed, newFeed, gzipped(newFeed)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		feed, err := contest.ReadFeed(strings.NewReader(text))
		if err != nil {
			return
		}
		rank := 0
		for _, row := range contest.NewBoard(feed.Setup(), feed.Attempts).All() {
			if row.Rank != 0 && row.Rank < rank || row.Solved > len(row.Cells) {
				t.Errorf("after the rank %d comes %+v", rank, row)
			}
			rank = max(rank, row.Rank)
		}
	})
}

func FuzzRelTime(f *testing.F) {
	for _, seed := range []string{"5:00:00", "-0:00:01.500", "90m", "1:30", "9999999:00:00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var read, again contest.RelTime
		if read.UnmarshalText([]byte(text)) != nil {
			return
		}
		if err := again.UnmarshalText([]byte(read.String())); err != nil || again.String() != read.String() {
			t.Errorf("it is written as %s, and read back as %s: %v", read, again, err)
		}
	})
}
