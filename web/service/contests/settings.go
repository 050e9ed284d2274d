package contests

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

const (
	maxContestProblems = 100
	maxContestLength   = 366 * 24 * time.Hour
	maxContestName     = 200
	maxCompilerFlags   = 32
	maxTimeFactor      = 20
)

// ContestSettings are what a director sets.
type ContestSettings struct {
	Name string `json:"name"`
	// Rules are ICPC if empty.
	Rules contest.Kind `json:"rules"`
	// Start may stay zero, for a contest that is started by hand.
	Start  time.Time       `json:"start,omitzero"`
	Length contest.RelTime `json:"length"`
	// Freeze is the last part of Length, in which the public standings are frozen.
	Freeze contest.RelTime `json:"freeze"`
	// PenaltyMinutes is 20 if nil.
	PenaltyMinutes *int `json:"penalty_minutes"`
	ChargeCE       bool `json:"charge_ce"`
	BestSubmission bool `json:"best_submission"`
	// Problems without a label get letters.
	Problems []store.ContestProblem `json:"problems"`
	// Languages are all that are installed if empty.
	Languages []store.ContestLanguage `json:"languages"`
	// Medals are four of each if nil.
	Medals *contest.Medals `json:"medals"`
	// Public shows the contest and its standings to everyone, signed in or not.
	Public bool `json:"public"`
	// Lockdown is on if nil.
	Lockdown    *bool `json:"lockdown"`
	NoUpsolving bool  `json:"no_upsolving"`
	// PracticeFor makes a new contest a practice round with that one's teams and accounts. It never changes.
	PracticeFor uint64 `json:"practice_for,omitempty"`
}

func settingsOf(c *store.Contest) ContestSettings {
	settings := ContestSettings{
		Name: c.Name, Rules: c.Rules.Kind, Start: c.Clock.Start, Length: contest.RelTime(c.Clock.Length), Freeze: contest.RelTime(c.Clock.Freeze),
		ChargeCE: c.Rules.ChargeCE, BestSubmission: c.Rules.BestSubmission,
		Problems: append([]store.ContestProblem{}, c.Problems...), Languages: append([]store.ContestLanguage{}, c.Languages...), Medals: new(c.Medals),
		Public: c.Public, Lockdown: new(c.Lockdown), NoUpsolving: c.NoUpsolving, PracticeFor: c.PracticeFor,
	}
	if c.Rules.Kind == contest.ICPC {
		settings.PenaltyMinutes = new(int(c.Rules.Penalty / time.Minute))
	}
	return settings
}

func (s ContestSettings) applyTo(c *store.Contest, now time.Time) {
	c.Name, c.Problems, c.Languages, c.Medals = s.Name, s.Problems, s.Languages, *s.Medals
	c.Public, c.Lockdown, c.NoUpsolving = s.Public, *s.Lockdown, s.NoUpsolving
	c.Rules = contest.Rules{Kind: s.Rules, ChargeCE: s.ChargeCE, BestSubmission: s.BestSubmission}
	if s.Rules == contest.ICPC {
		c.Rules.Penalty = time.Duration(*s.PenaltyMinutes) * time.Minute
	}
	length, freeze := time.Duration(s.Length), time.Duration(s.Freeze)
	switch {
	case !s.Start.Equal(c.Clock.Start):
		c.Clock, c.Thawed, c.Finalized = contest.Clock{Start: s.Start, Length: length, Freeze: freeze}, time.Time{}, time.Time{}
	case freeze == c.Clock.Freeze:
		c.Clock = c.Clock.WithLength(length, now)
	default:
		c.Clock.Length, c.Clock.Freeze = length, freeze
	}
}

var (
	// contestID is what the Contest API allows as an id.
	contestID = regexp.MustCompile(`^\w([\w.-]{0,34}[\w-])?$`)
	rgbColor  = regexp.MustCompile(`^#([[:xdigit:]]{3}){1,2}$`)
)

// checkSettings refuses what a contest cannot have, and fills in the defaults.
func (s *Service) checkSettings(c service.Caller, n *ContestSettings, before *store.Contest) error {
	n.Name, n.Rules = strings.TrimSpace(n.Name), contest.Kind(strings.ToLower(string(cmp.Or(n.Rules, contest.ICPC))))
	n.PenaltyMinutes = cmp.Or(n.PenaltyMinutes, new(int(contest.DefaultPenalty/time.Minute)))
	n.Lockdown = cmp.Or(n.Lockdown, new(true))
	n.Medals = cmp.Or(n.Medals, &contest.Medals{Gold: 4, Silver: 4, Bronze: 4})
	switch m := n.Medals; {
	case n.Name == "":
		return service.Errorf(service.Invalid, "A contest needs a name.")
	case n.Rules != contest.ICPC && n.Rules != contest.IOI && n.Rules != contest.OI:
		return service.Errorf(service.Invalid, "The rules %.40q are none of icpc, ioi and oi.", n.Rules)
	case time.Duration(n.Length) < time.Second || time.Duration(n.Length) > maxContestLength:
		return service.Errorf(service.Invalid, "A contest needs a length, such as 5:00:00, of up to a year.")
	case n.Freeze < 0 || n.Freeze > n.Length:
		return service.Errorf(service.Invalid, "The freeze is the last part of the contest, so it cannot be longer than that.")
	case !n.Start.IsZero() && (n.Start.Year() < 1970 || n.Start.Year() > 2200):
		return service.Errorf(service.Invalid, "The start must lie between the years 1970 and 2200.")
	case *n.PenaltyMinutes < 0 || *n.PenaltyMinutes > 10_000:
		return service.Errorf(service.Invalid, "The penalty is from 0 to 10000 minutes.")
	case min(m.Gold, m.Silver, m.Bronze) < 0 || max(m.Gold, m.Silver, m.Bronze) > maxTeams:
		return service.Errorf(service.Invalid, "There can be from 0 to %d medals of each kind.", maxTeams)
	}
	after := *before
	n.applyTo(&after, time.Now())
	return cmp.Or(service.CheckLine("A contest's name", n.Name, maxContestName), s.checkProblems(c, n, before), s.checkLanguages(n), s.core.MustSpareHomework(&after, before))
}

func (s *Service) checkProblems(c service.Caller, n *ContestSettings, before *store.Contest) error {
	if len(n.Problems) > maxContestProblems {
		return service.Errorf(service.Invalid, "A contest can have up to %d problems.", maxContestProblems)
	}
	access := s.core.Access(c)
	n.Problems = slices.Clone(n.Problems)
	for i := range n.Problems {
		p := &n.Problems[i]
		p.Label = cmp.Or(strings.TrimSpace(p.Label), letter(i))
		switch record, known := s.store.Problem(p.ID); {
		case !service.HasProblem(before, p.ID) && (!known || !c.Manages(&record) && (!record.Published || !access.Practises(&record))):
			return service.Errorf(service.Invalid, "There is no problem %.100q that you may use. Import it first.", p.ID)
		case !contestID.MatchString(p.Label):
			return service.Errorf(service.Invalid, "%.40q cannot label a problem. Use letters and digits, such as A.", p.Label)
		case slices.ContainsFunc(n.Problems[:i], func(other store.ContestProblem) bool {
			return p.ID != "" && other.ID == p.ID || strings.EqualFold(other.Label, p.Label)
		}):
			return service.Errorf(service.Invalid, "The problem %q or its label %s comes twice.", p.ID, p.Label)
		case p.RGB != "" && !rgbColor.MatchString(p.RGB):
			return service.Errorf(service.Invalid, "%.40q is not a colour such as #ff0000.", p.RGB)
		}
		if err := service.CheckLine("A colour's name", p.Color, service.MaxNameLength); err != nil {
			return err
		}
	}
	return nil
}

// letter counts A to Z, then AA.
func letter(i int) string {
	if i < 26 {
		return string(rune('A' + i))
	}
	return letter(i/26-1) + letter(i%26)
}

func (s *Service) checkLanguages(n *ContestSettings) error {
	n.Languages = slices.Clone(n.Languages)
	for i := range n.Languages {
		offer := &n.Languages[i]
		l, err := s.judge.Language(offer.ID)
		if err != nil {
			return service.AsInvalid(err)
		}
		switch offer.ID = l.ID; {
		case slices.ContainsFunc(n.Languages[:i], func(other store.ContestLanguage) bool { return other.ID == l.ID }):
			return service.Errorf(service.Invalid, "The language %s comes twice.", l.ID)
		case offer.TimeFactor != 0 && (offer.TimeFactor < 0.1 || offer.TimeFactor > maxTimeFactor):
			return service.Errorf(service.Invalid, "A time factor is from 0.1 to %d.", maxTimeFactor)
		case len(offer.Flags) > 0 && l.Compiler == "":
			return service.Errorf(service.Invalid, "%s has no compiler, so it takes no flags.", l.Name)
		case len(offer.Flags) > maxCompilerFlags:
			return service.Errorf(service.Invalid, "A language takes up to %d flags.", maxCompilerFlags)
		}
		offer.Flags = strings.Fields(strings.Join(offer.Flags, " "))
		if err := service.CheckLine("A language's flags", strings.Join(offer.Flags, " "), 1000); err != nil {
			return err
		}
	}
	return nil
}
