package contest

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// Feed is a whole contest, as an event feed of the ICPC Contest API tells it.
type Feed struct {
	ID, Name string
	Rules    Rules
	Clock    Clock
	Problems []FeedProblem
	Teams    []Team
	Attempts []Attempt
}

// FeedProblem is a problem in a feed.
type FeedProblem struct {
	ID, Label, Name string
	Ordinal         int
	RGB, Color      string
}

// Setup is that of the final standings, with no freeze.
func (f *Feed) Setup() Setup {
	setup := Setup{Rules: f.Rules, Length: f.Clock.Length, Teams: f.Teams}
	for _, p := range f.Problems {
		setup.Problems = append(setup.Problems, p.ID)
	}
	return setup
}

// word is a JSON string, or the number or flag that some systems write in its place.
type word string

func (w *word) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || bytes.Equal(data, []byte("null")) {
		return json.Unmarshal(data, (*string)(w))
	}
	*w = word(data)
	return nil
}

func (w word) number() float64 {
	n, _ := strconv.ParseFloat(string(w), 64) // an absent number is 0
	return n
}
