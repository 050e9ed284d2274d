package contests

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gavel/judge/contest"
	"gavel/store"
	"gavel/web/service"
)

// merger works an enrolment into a copy of a roster.
type merger struct {
	visit
	roster      store.Roster
	competitors map[uint64]bool
	report      ContestImport
	// users and places are the account and the membership of each of report.Accounts.
	users  []*store.User
	places []store.Member

	teamAt   map[string]int    // by id
	byName   map[string]string // team ids, by name and organisation
	served   map[string]bool   // teams that have an account
	taken    map[string]string // logins and team ids that rows have used, and where
	lastTeam int
}

func (v visit) merge(e *enrolment, competitors map[uint64]bool) (*merger, error) {
	r := v.roster
	m := &merger{
		visit: v, competitors: competitors, teamAt: map[string]int{}, byName: map[string]string{}, served: map[string]bool{}, taken: map[string]string{},
		roster: store.Roster{Teams: slices.Clone(r.Teams), Seats: maps.Clone(r.Seats), Groups: merged(r.Groups, e.groups), Organizations: merged(r.Organizations, e.organizations)},
		report: ContestImport{Contest: v.ID, Teams: []ImportedTeam{}, Accounts: []ImportedAccount{}, Notes: e.notes},
	}
	for i, t := range r.Teams {
		m.teamAt[t.ID], m.byName[t.Name+"\n"+t.Organization] = i, t.ID
	}
	for _, member := range r.Members {
		m.served[member.Team] = true
	}
	for _, row := range e.teams {
		if n, err := strconv.Atoi(row.id); err == nil && n < 1e9 {
			m.lastTeam = max(m.lastTeam, n) // so that a made-up id is none that a later row states
		}
	}
	for _, row := range e.teams {
		if err := m.addTeam(row); err != nil {
			return nil, placed(row.where, err)
		}
	}
	for _, row := range e.accounts {
		if err := m.addAccount(row); err != nil {
			return nil, placed(row.where, err)
		}
	}
	if len(m.roster.Teams) > maxTeams || len(r.Members)+len(m.places) > maxContestAccounts {
		return nil, service.Errorf(service.TooLarge, "A contest can have up to %d teams and %d accounts.", maxTeams, maxContestAccounts)
	}
	return m, nil
}

func merged[V any](old, added map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, old)
	maps.Copy(all, added)
	return all
}

// placed names the place of a mistake.
func placed(where string, err error) error {
	if refusal, ok := errors.AsType[*service.Error](err); ok {
		return service.Errorf(refusal.Reason, "%s: %s Nothing was changed.", where, refusal.Message)
	}
	return err
}

// once refuses a second row about the same thing.
func (m *merger) once(what, name, where string) error {
	key := what + strings.ToLower(name)
	if first, repeated := m.taken[key]; repeated {
		return service.Errorf(service.Invalid, "The %s %q is in %s too.", what, name, first)
	}
	m.taken[key] = where
	return nil
}

// findTeam gives a row's team: by its id, its account, or its name and organisation; or else a new id.
func (m *merger) findTeam(row teamRow) (id string, err error) {
	if row.id != "" {
		return row.id, nil
	}
	if a := row.account; a != nil && a.login != "" {
		if user := m.room.service.store.UserNamed(a.login); user != nil && m.members[user.ID] != nil {
			id = m.members[user.ID].Team
		}
	} else {
		name := *row.Name + "\n" + *cmp.Or(row.Organization, new(""))
		if id = m.byName[name]; m.once("name", name, row.where) != nil {
			return "", service.Errorf(service.Invalid, "The name %q is in an earlier row too. Add a column of ids or logins to tell them apart.", *row.Name)
		}
	}
	for id == "" {
		m.lastTeam++
		if _, used := m.teamAt[strconv.Itoa(m.lastTeam)]; !used {
			id = strconv.Itoa(m.lastTeam)
		}
	}
	return id, nil
}

func (m *merger) addTeam(row teamRow) error {
	id, err := m.findTeam(row)
	if err != nil {
		return err
	}
	if !contestID.MatchString(id) {
		return service.Errorf(service.Invalid, "%.60q cannot be a team's id. Use up to 36 Latin letters and digits.", id)
	}
	// In a spreadsheet, rows with one id and different logins are the members of one team.
	repeated := m.once("team", id, row.where)
	if repeated != nil && (row.account == nil || row.account.login == "" || m.roster.Teams[m.teamAt[id]].Name != *row.Name) {
		return repeated
	}
	if err := m.resolve(&row); err != nil {
		return err
	}
	index, known := m.teamAt[id]
	if !known {
		index, m.teamAt[id], m.roster.Teams = len(m.roster.Teams), len(m.roster.Teams), append(m.roster.Teams, contest.Team{ID: id})
	}
	t := &m.roster.Teams[index]
	if err := row.applyTo(t, &m.roster); err != nil {
		return err
	}
	if repeated == nil {
		m.report.Teams = append(m.report.Teams, ImportedTeam{m.named(id), t.Organization, t.Categories, !known})
	}
	if row.account == nil {
		return nil
	}
	account := *row.account
	if account.team = id; account.login == "" && m.served[id] {
		first := slices.IndexFunc(m.plan.roster.Members, func(member store.Member) bool { return member.Team == id })
		account.login = m.room.service.store.User(m.plan.roster.Members[first].User).Name
	}
	return m.addAccount(account)
}

// resolve turns a row's references to groups and an organisation into names.
func (m *merger) resolve(row *teamRow) error {
	if row.groupIDs != nil {
		row.Categories, row.Hidden = &[]string{}, cmp.Or(row.Hidden, new(false))
	}
	for _, id := range row.groupIDs {
		group, known := m.roster.Groups[id]
		if !known {
			return service.Errorf(service.Invalid, "There is no group %.60q. Import the groups first, or in one zip with the teams.", id)
		}
		*row.Categories, row.Hidden = append(*row.Categories, group.Name), new(*row.Hidden || group.Hidden)
	}
	if row.organizationID != "" {
		name, known := m.roster.Organizations[row.organizationID]
		if !known {
			return service.Errorf(service.Invalid, "There is no organisation %.60q. Import the organisations first, or in one zip with the teams.", row.organizationID)
		}
		row.Organization = &name
	}
	return nil
}

func (m *merger) named(id string) ContestTeamName {
	t := &m.roster.Teams[m.teamAt[id]]
	return ContestTeamName{id, t.Name, m.roster.Seats[id], t.Disqualified}
}

// loginFor makes up a login that is free.
func (m *merger) loginFor(team string) string {
	login := "team" + strings.Repeat("0", max(0, 3-len(team))) + team
	for candidate, n := login, 0; ; n++ {
		if _, used := m.taken["login"+strings.ToLower(candidate)]; !used && m.room.service.store.UserNamed(candidate) == nil {
			return candidate
		}
		candidate = fmt.Sprintf("c%d-%s%s", m.ID, login, strings.Repeat("x", n))
	}
}

func (m *merger) addAccount(row accountRow) (err error) {
	if row.login == "" && row.team != "" {
		row.login = m.loginFor(row.team)
	}
	if err := cmp.Or(service.CheckName(row.login), service.CheckDisplayName(row.displayName), m.once("login", row.login, row.where)); err != nil {
		return err
	}
	if utf8.RuneCountInString(row.password) > service.MaxPasswordLength {
		return service.Errorf(service.Invalid, "A password has up to %d characters.", service.MaxPasswordLength)
	}
	user := &store.User{Name: row.login, Role: store.Student, Creator: m.Owner, Created: m.now}
	place := store.Member{Made: true}
	if existing := m.room.service.store.UserNamed(row.login); existing == nil {
		row.password = cmp.Or(row.password, service.RandomPassword())
	} else if existing.Role == store.Admin && row.role != AsTeam {
		m.report.Notes = append(m.report.Notes, fmt.Sprintf("%s: %s is an admin, who directs every contest, and was left as it is.", row.where, existing.Name))
		return nil
	} else {
		user, place = new(*existing), *cmp.Or(m.members[existing.ID], &store.Member{User: existing.ID})
		user.PasswordHash = ""
	}
	before := place
	if err := m.seat(&place, row, user); err != nil {
		return err
	}
	if user.ID != 0 {
		if err := m.mayChange(user, before, place, row.password != ""); err != nil {
			return err
		}
	}
	user.DisplayName = cmp.Or(user.DisplayName, row.displayName)
	account := ImportedAccount{
		Name: user.Name, DisplayName: user.DisplayName, Role: ContestRole(place.Role), Address: place.Address,
		New: user.ID == 0, Password: row.password, SetsPassword: row.password != "",
	}
	if place.Team != "" {
		account.Team = new(m.named(place.Team))
	}
	m.report.Accounts, m.users, m.places = append(m.report.Accounts, account), append(m.users, user), append(m.places, place)
	return nil
}

// seat gives a member the role, team and address that a row states.
func (m *merger) seat(place *store.Member, row accountRow, user *store.User) (err error) {
	if row.address != nil {
		if place.Address, err = checkAddress(*row.address); err != nil {
			return err
		}
	}
	if row.team != "" {
		row.role = cmp.Or(row.role, AsTeam)
	}
	switch place.Role = cmp.Or(string(row.role), place.Role, string(AsTeam)); ContestRole(place.Role) {
	case AsJury, AsRunner, AsFeed:
		place.Team = ""
		return nil
	case AsTeam:
		place.Team = cmp.Or(row.team, place.Team)
	default:
		return service.Errorf(service.Invalid, "The role %.40q is none of team, jury, balloon and feed.", place.Role)
	}
	if place.Team == "" {
		name := cmp.Or(row.displayName, user.DisplayName, user.Name)
		place.Team, _ = m.findTeam(teamRow{account: &row}) // a row with a login always has one
		return m.addTeam(teamRow{where: row.where, id: place.Team, TeamChange: TeamChange{Name: &name}})
	}
	if _, known := m.teamAt[place.Team]; !known {
		return service.Errorf(service.Invalid, "There is no team %.60q. Import the teams first, or in one zip with the accounts.", place.Team)
	}
	return nil
}

// mayChange guards an account that exists. Anyone may be asked onto the staff, which takes nothing from them.
func (m *merger) mayChange(user *store.User, before, after store.Member, password bool) error {
	binds := password || after.Team != before.Team && after.Team != "" || after.Address != before.Address && after.Address != ""
	switch {
	case m.competitors[user.ID] && after.Team != before.Team:
		return errHasCompeted
	case after.Team != "" && (user.Role == store.Admin || user.ID == m.Owner):
		return service.Errorf(service.Invalid, "%s directs this contest, and cannot be in a team.", user.Name)
	case binds && !m.room.service.core.ManagesAccount(m.caller, user), password && user.Role != store.Student:
		return service.Errorf(service.Conflict, "The login %q belongs to someone else. Choose another.", user.Name)
	case password:
		return steward{m.room.service}.MustGainNoPlace(m.caller, user)
	}
	return nil
}
