package contests

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

const (
	maxTeams           = 10_000
	maxContestAccounts = 4 * maxTeams
	maxCategories      = 20 // of one team
)

// ContestRoster is who takes part in a contest.
type ContestRoster struct {
	Teams []ContestTeam `json:"teams"`
	// Staff are the jury, the runners and the feed accounts.
	Staff []ContestMember `json:"staff"`
}

// ContestTeam is a team as the jury sees it.
type ContestTeam struct {
	ContestTeamName
	Organization string          `json:"organization,omitempty"`
	Categories   []string        `json:"categories,omitempty"`
	Hidden       bool            `json:"hidden,omitempty"`
	Extra        contest.RelTime `json:"extra,omitempty"`
	Adjustment   int             `json:"adjustment,omitempty"`
	Accounts     []ContestMember `json:"accounts"`
	// Submissions and Solved show, in a practice round, who has yet to get going.
	Submissions int `json:"submissions"`
	Solved      int `json:"solved"`
}

// ContestMember is an account in a contest.
type ContestMember struct {
	Name        string      `json:"name"`
	DisplayName string      `json:"display_name,omitempty"`
	Role        ContestRole `json:"role"`
	Address     string      `json:"address,omitempty"`
	// SignedIn means that it has a session or a token.
	SignedIn bool `json:"signed_in"`
}

// ContestRoster lists a contest's teams and staff, for the jury.
func (s *Service) ContestRoster(c service.Caller, id uint64) (ContestRoster, error) {
	roster := ContestRoster{Teams: []ContestTeam{}, Staff: []ContestMember{}}
	v, err := s.enter(c, id, ContestRole.Judges)
	if err != nil {
		return roster, err
	}
	err = v.inRoom(func(p *plan, r *room) {
		accounts, submissions := map[string][]ContestMember{}, map[string]int{}
		for _, m := range p.roster.Members {
			user := s.store.User(m.User)
			accounts[m.Team] = append(accounts[m.Team], ContestMember{user.Name, user.DisplayName, ContestRole(m.Role), m.Address, s.store.CredentialCount(m.User) > 0})
		}
		for i := range r.entries {
			submissions[r.attemptLocked(p, &r.entries[i]).Team]++
		}
		for _, t := range p.roster.Teams {
			row, _ := r.jury.Row(t.ID)
			roster.Teams = append(roster.Teams, ContestTeam{
				p.teamName(t.ID), t.Organization, t.Categories, t.Hidden, contest.RelTime(t.Extra), t.Adjustment,
				append([]ContestMember{}, accounts[t.ID]...), submissions[t.ID], row.Solved,
			})
		}
		roster.Staff = append(roster.Staff, accounts[""]...)
	})
	return roster, err
}

// enterRoster is enter for a change to the roster, which a practice round shares with its contest.
func (s *Service) enterRoster(c service.Caller, id uint64, allowed func(ContestRole) bool) (visit, error) {
	v, err := s.enter(c, id, allowed)
	if err == nil && v.PracticeFor != 0 {
		v, err = s.enter(c, v.PracticeFor, allowed)
	}
	return v, err
}

// TeamChange describes a change to a team. Nil fields stay as they are.
type TeamChange struct {
	Name         *string   `json:"name"`
	Organization *string   `json:"organization"`
	Categories   *[]string `json:"categories"`
	Seat         *string   `json:"seat"`
	Hidden       *bool     `json:"hidden"`
	Disqualified *bool     `json:"disqualified"`
	// Extra is all the time that the team has beyond the contest's length.
	Extra *contest.RelTime `json:"extra"`
	// Adjustment is minutes added to its penalty, and may be negative.
	Adjustment *int `json:"adjustment"`
}

func (change TeamChange) applyTo(t *contest.Team, roster *store.Roster) error {
	seat := roster.Seats[t.ID]
	service.Set(&t.Name, change.Name)
	service.Set(&t.Organization, change.Organization)
	service.Set(&t.Categories, change.Categories)
	service.Set(&seat, change.Seat)
	service.Set(&t.Hidden, change.Hidden)
	service.Set(&t.Disqualified, change.Disqualified)
	service.Set((*contest.RelTime)(&t.Extra), change.Extra)
	service.Set(&t.Adjustment, change.Adjustment)
	if roster.Seats == nil {
		roster.Seats = map[string]string{}
	}
	if roster.Seats[t.ID] = seat; seat == "" {
		delete(roster.Seats, t.ID)
	}
	switch {
	case strings.TrimSpace(t.Name) == "":
		return service.Errorf(service.Invalid, "A team needs a name.")
	case t.Extra < 0 || t.Extra > maxContestLength:
		return service.Errorf(service.Invalid, "Extra time is from nothing to a year.")
	case max(t.Adjustment, -t.Adjustment) > 1_000_000:
		return service.Errorf(service.Invalid, "An adjustment is at most a million minutes.")
	case len(t.Categories) > maxCategories || slices.Contains(t.Categories, ""):
		return service.Errorf(service.Invalid, "A team can be in up to %d categories, each with a name.", maxCategories)
	}
	for _, text := range append([]string{t.Name, t.Organization, seat}, t.Categories...) {
		if err := service.CheckLine("A team's name, organisation, category or seat", text, maxContestName); err != nil {
			return err
		}
	}
	return nil
}

// UpdateContestTeam changes a team, for the jury: gives it extra time, disqualifies it, or corrects it.
func (s *Service) UpdateContestTeam(ctx context.Context, c service.Caller, id uint64, team string, change TeamChange) error {
	v, err := s.enterRoster(c, id, ContestRole.Judges)
	if err != nil {
		return err
	}
	if v.ID != id && (change.Extra != nil || change.Disqualified != nil || change.Adjustment != nil) {
		return service.Errorf(service.Conflict, "A practice round shares its teams with its contest. Rule on a team there.")
	}
	detail, _ := json.Marshal(change) // plain values always encode
	return v.amend(ctx, "team", fmt.Sprintf("%s %s", team, detail), func(record *store.Contest) error {
		at := slices.IndexFunc(record.Roster.Teams, func(t contest.Team) bool { return t.ID == team })
		switch {
		case at < 0:
			return service.Missing("team", team)
		case !record.Finalized.IsZero():
			return errFinalized
		case change.Extra != nil && !record.Thawed.IsZero() && time.Duration(*change.Extra) != record.Roster.Teams[at].Extra:
			return errResultsOut
		case change.Extra != nil && showedOIResults(record, v.now) && time.Duration(*change.Extra) != record.Roster.Teams[at].Extra:
			return errOIResultsOut
		case change.Extra != nil && *change.Extra >= 0 && time.Duration(*change.Extra) < min(record.Roster.Teams[at].Extra, record.Clock.Elapsed(v.now)-record.Clock.Length):
			return errEndsInThePast
		}
		record.Roster.Revision++
		return change.applyTo(&record.Roster.Teams[at], &record.Roster)
	})
}

// competitors has the accounts that have submitted for a team.
func (p *plan) competitors() (map[uint64]bool, error) {
	users := map[uint64]bool{}
	return users, p.inRoom(func(p *plan, r *room) {
		for i := range r.entries {
			if e := &r.entries[i]; !users[e.user] && p.teams[r.attemptLocked(p, e).Team] != nil {
				users[e.user] = true
			}
		}
	})
}

var errHasCompeted = service.Errorf(service.Conflict, "An account that has submitted stays in its team. Hide or disqualify the team instead.")

// dropMembers takes members out of a contest, and the team with that id if there is one. The accounts stay.
func (v visit) dropMembers(ctx context.Context, action, detail, team string, doomed func(store.Member) bool) error {
	competitors, err := v.competitors()
	if err != nil {
		return err
	}
	return v.amend(ctx, action, detail, func(record *store.Contest) error {
		r := &record.Roster
		if slices.ContainsFunc(r.Members, func(m store.Member) bool { return doomed(m) && competitors[m.User] }) {
			return errHasCompeted
		}
		r.Members = slices.DeleteFunc(r.Members, doomed)
		r.Teams = slices.DeleteFunc(r.Teams, func(t contest.Team) bool { return t.ID == team })
		delete(r.Seats, team)
		r.Revision++
		return nil
	})
}

// RemoveContestTeam takes a team that has not submitted out of a contest, for its director.
func (s *Service) RemoveContestTeam(ctx context.Context, c service.Caller, id uint64, team string) error {
	v, err := s.enterRoster(c, id, ContestRole.Directs)
	if err != nil {
		return err
	}
	if v.teams[team] == nil {
		return service.Missing("team", team)
	}
	return v.dropMembers(ctx, "remove-team", team, team, func(m store.Member) bool { return m.Team == team })
}

// RemoveContestMember takes an account that has not competed out of a contest, for its director.
func (s *Service) RemoveContestMember(ctx context.Context, c service.Caller, id uint64, name string) error {
	v, err := s.enterRoster(c, id, ContestRole.Directs)
	if err != nil {
		return err
	}
	user := s.store.UserNamed(name)
	if user == nil || v.members[user.ID] == nil {
		return service.Missing("member", name)
	}
	return v.dropMembers(ctx, "remove-member", user.Name, "", func(m store.Member) bool { return m.User == user.ID })
}

// MemberChange gives an account a place in a contest. Empty and nil fields stay as they are.
type MemberChange struct {
	// Role is team for a new member. Without a Team, that gets a team of its own.
	Role ContestRole `json:"role"`
	Team string      `json:"team"`
	// Address binds the account to its seat, and an empty one frees it.
	Address *string `json:"address"`
}

// SetContestMember adds an existing account to a contest or changes its place, for the director.
func (s *Service) SetContestMember(ctx context.Context, c service.Caller, id uint64, name string, change MemberChange) error {
	v, err := s.enterRoster(c, id, ContestRole.Directs)
	if err != nil {
		return err
	}
	user := s.store.UserNamed(name)
	if user == nil {
		return service.Missing("user", name)
	}
	row := accountRow{where: user.Name, login: user.Name, role: change.Role, team: change.Team, address: change.Address}
	_, err = v.enrol(ctx, &enrolment{accounts: []accountRow{row}}, false)
	return err
}

func checkAddress(address string) (string, error) {
	if address == "" {
		return "", nil
	}
	parsed, err := netip.ParseAddr(address)
	if err != nil || !parsed.Unmap().Is4() { // callers are known by their IPv6 network, which a room shares
		return "", service.Errorf(service.Invalid, "%.60q is not an IPv4 address, such as 10.0.0.17.", address)
	}
	return parsed.Unmap().String(), nil
}

// ResetContestPasswords gives new passwords and ends the sessions of one account, or with no name of all
// that were made for the contest. It also makes accounts for teams that have none. It is for the director.
func (s *Service) ResetContestPasswords(ctx context.Context, c service.Caller, id uint64, name string) (ContestImport, error) {
	v, err := s.enterRoster(c, id, ContestRole.Directs)
	if err != nil {
		return ContestImport{}, err
	}
	var e enrolment
	served := map[string]bool{}
	for _, m := range v.Roster.Members {
		user := s.store.User(m.User)
		if served[m.Team] = true; name == "" && m.Made && m.Team != "" || strings.EqualFold(name, user.Name) {
			e.accounts = append(e.accounts, accountRow{where: user.Name, login: user.Name, password: service.RandomPassword()})
		}
	}
	for _, t := range v.Roster.Teams {
		if name == "" && !served[t.ID] {
			e.accounts = append(e.accounts, accountRow{where: t.Name, role: AsTeam, team: t.ID})
		}
	}
	if name != "" && len(e.accounts) == 0 {
		return ContestImport{}, service.Missing("member", name)
	}
	return v.enrol(ctx, &e, false)
}
