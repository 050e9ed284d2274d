package store

import (
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"

	"gavel/judge/contest"
)

// ContestKind is the kind of event that a contest is.
const ContestKind = "contest"

// Contest is a contest's settings, its roster and the jury's standing decisions.
type Contest struct {
	ID   uint64 `json:"id"`
	Name string `json:"name"`
	// Owner is the teacher who directs it, or 0 for the admins.
	Owner uint64 `json:"owner,omitempty"`
	// PracticeFor is the contest whose Roster this one uses in place of its own.
	PracticeFor uint64 `json:"practice_for,omitempty"`

	Rules       contest.Rules     `json:"rules"`
	Clock       contest.Clock     `json:"clock"`
	Medals      contest.Medals    `json:"medals"`
	Problems    []ContestProblem  `json:"problems,omitempty"`
	Languages   []ContestLanguage `json:"languages,omitempty"`
	Public      bool              `json:"public,omitempty"`
	Lockdown    bool              `json:"lockdown,omitempty"`
	NoUpsolving bool              `json:"no_upsolving,omitempty"`

	Roster Roster `json:"roster"`

	// Held lists the problems, by id, whose judging waits.
	Held []string `json:"held,omitempty"`
	// Ignored lists submissions, in ascending order.
	Ignored   []uint64  `json:"ignored,omitempty"`
	Thawed    time.Time `json:"thawed,omitzero"`
	Finalized time.Time `json:"finalized,omitzero"`
}

func (s *Store) loadContests(tx *bolt.Tx) error {
	s.Papers.open(s)
	return s.Contests.load(s, tx, contestsBucket, func(c *Contest) *uint64 { return &c.ID })
}

// HasSeat reports whether any contest, however old, binds a user to an address.
func (s *Store) HasSeat(user uint64) bool {
	return len(s.bySeated.get(&s.Contests, user, func(c *Contest) (seated []uint64) {
		for _, m := range c.Roster.Members {
			if m.Address != "" {
				seated = append(seated, m.User)
			}
		}
		return seated
	})) > 0
}

// Event names the contest on its submissions.
func (c *Contest) Event() string { return fmt.Sprint(ContestKind, ":", c.ID) }

// ProblemIDs lists the ids of its problems.
func (c *Contest) ProblemIDs() (ids []string) {
	for _, p := range c.Problems {
		ids = append(ids, p.ID)
	}
	return ids
}

// ContestProblem is a column of the standings.
type ContestProblem struct {
	// ID is empty for a problem of an imported feed that this judge lacks.
	ID    string `json:"id"`
	Label string `json:"label"`
	// Color is the balloon's name, and RGB its shade, as in #ff0000.
	Color string `json:"color,omitempty"`
	RGB   string `json:"rgb,omitempty"`
}

// ContestLanguage is a language as one contest offers it.
type ContestLanguage struct {
	ID string `json:"id"`
	// Flags go to the compiler, after its usual ones.
	Flags []string `json:"flags,omitempty"`
	// TimeFactor multiplies the time limits. 0 leaves that to each problem.
	TimeFactor float64 `json:"time_factor,omitempty"`
}

// Roster is who takes part in a contest.
type Roster struct {
	// Revision rises with each change, so that a slow import cannot undo another change.
	Revision int            `json:"revision"`
	Teams    []contest.Team `json:"teams,omitempty"`
	// Seats say where teams sit, by team id.
	Seats   map[string]string `json:"seats,omitempty"`
	Members []Member          `json:"members,omitempty"`
	// Groups and Organizations are those of the ICPC files, by id, for teams to refer to.
	Groups        map[string]Group  `json:"groups,omitempty"`
	Organizations map[string]string `json:"organizations,omitempty"`
}

// Group is a category of teams.
type Group struct {
	Name   string `json:"name"`
	Hidden bool   `json:"hidden,omitempty"`
}

// Member is an account in a contest.
type Member struct {
	User uint64 `json:"user"`
	// Role is "team", which alone has a Team, or "jury", "balloon" or "feed".
	Role string `json:"role"`
	Team string `json:"team,omitempty"`
	// Address, if set, is the only one from which the account works until the contest ends.
	Address string `json:"address,omitempty"`
	// Made means that the account was created for this contest.
	Made bool `json:"made,omitempty"`
}

// Clarification is a team's question, the jury's answer to one, or an announcement.
type Clarification struct {
	ID   uint64    `json:"id"`
	Time time.Time `json:"time"`
	// Team asked the Question. Both are empty in an announcement.
	Team     string `json:"team,omitempty"`
	Problem  string `json:"problem,omitempty"` // a label
	Question string `json:"question,omitempty"`
	// Answers are the jury's words, oldest first. Later ones correct earlier ones.
	Answers []Answer `json:"answers,omitempty"`
}

// Answer is what the jury wrote to one team, or to everyone.
type Answer struct {
	Time     time.Time `json:"time"`
	Text     string    `json:"text"`
	Everyone bool      `json:"everyone,omitempty"`
}

// Print is a file that a team wants on paper. Its text has the same id.
type Print struct {
	ID   uint64    `json:"id"`
	Time time.Time `json:"time"`
	Team string    `json:"team"`
	Name string    `json:"name"`
	Size int       `json:"size"`
	Done bool      `json:"done"`
}

// Delivery says whether a team has had its balloon for a problem.
type Delivery struct {
	Team    string `json:"team"`
	Problem string `json:"problem"` // its id
	Done    bool   `json:"done"`
}

// VirtualRun is one account's replay of a contest that is over.
type VirtualRun struct {
	User  uint64    `json:"user"`
	Start time.Time `json:"start"`
}
