package contest

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"
)

// Feed is a whole contest, as an event feed of the ICPC Contest API tells it.
type Feed struct {
	ID, Name string
	Rules    Rules
	Clock    Clock
	Problems []FeedProblem
	Teams    []Team
	Attempts []Attempt

	// The rest is written and not read.
	Languages []FeedLanguage
	Medals    Medals
	// Thawed and Finalized are zero until that has happened.
	Thawed, Finalized time.Time
}

// FeedProblem is a problem in a feed.
type FeedProblem struct {
	ID        string  `json:"id"`
	Label     string  `json:"label"`
	Name      string  `json:"name"`
	Ordinal   int     `json:"ordinal"`
	RGB       string  `json:"rgb,omitempty"`
	Color     string  `json:"color,omitempty"`
	TimeLimit float64 `json:"time_limit,omitempty"` // in seconds
	Tests     int     `json:"test_data_count"`
	MaxScore  float64 `json:"max_score,omitempty"`
}

// FeedLanguage is a language in a feed.
type FeedLanguage struct {
	ID                 string   `json:"id"`
	Name               string   `json:"name"`
	EntryPointRequired bool     `json:"entry_point_required"`
	Extensions         []string `json:"extensions"` // without the dot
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
