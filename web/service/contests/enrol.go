package contests

import (
	"context"
	"errors"
	"fmt"

	"gavel/store"
	"gavel/web/service"
)

// enrolment is what files or a form say about a contest's people.
type enrolment struct {
	groups        map[string]store.Group
	organizations map[string]string
	teams         []teamRow
	accounts      []accountRow
	notes         []string
}

// teamRow adds or changes a team. where names its place in a file.
type teamRow struct {
	where, id string
	TeamChange
	// The ICPC files refer to these by id.
	groupIDs       []string
	organizationID string
	// account is that of a spreadsheet's row.
	account *accountRow
}

// accountRow adds or changes a member. Empty fields stay, or are made up for a new one.
type accountRow struct {
	where, login, password, displayName, team string
	role                                      ContestRole
	address                                   *string
}

// ContestImport says what an import did, or would do.
type ContestImport struct {
	Contest  uint64            `json:"contest"`
	DryRun   bool              `json:"dry_run,omitempty"`
	Teams    []ImportedTeam    `json:"teams"`
	Accounts []ImportedAccount `json:"accounts"`
	// Notes tell what was passed over or assumed.
	Notes []string `json:"notes,omitempty"`
}

// ImportedTeam is a team as an import leaves it.
type ImportedTeam struct {
	ContestTeamName
	Organization string   `json:"organization,omitempty"`
	Categories   []string `json:"categories,omitempty"`
	New          bool     `json:"new"`
}

// ImportedAccount is an account as an import leaves it.
type ImportedAccount struct {
	Name        string           `json:"name"`
	DisplayName string           `json:"display_name,omitempty"`
	Role        ContestRole      `json:"role"`
	Team        *ContestTeamName `json:"team,omitempty"`
	Address     string           `json:"address,omitempty"`
	New         bool             `json:"new"`
	// Password is told this once, if it was set. A dry run only says that it would be.
	Password     string `json:"password,omitempty"`
	SetsPassword bool   `json:"sets_password"`
}

// Slips has a slip for each account whose password was set.
func (i ContestImport) Slips() (slips []service.Slip) {
	for _, a := range i.Accounts {
		slip := service.Slip{Name: a.Name, DisplayName: a.DisplayName, Password: a.Password, Note: string(a.Role)}
		if a.Team != nil {
			slip.DisplayName, slip.Note = a.Team.Name, a.Team.Seat
		}
		if a.Password != "" {
			slips = append(slips, slip)
		}
	}
	return slips
}

// enrol stores an enrolment's teams and accounts, all or none.
func (v visit) enrol(ctx context.Context, e *enrolment, dryRun bool) (ContestImport, error) {
	s := v.room.service
	competitors, err := v.competitors()
	if err != nil {
		return ContestImport{}, err
	}
	m, err := v.merge(e, competitors)
	if err != nil {
		return ContestImport{}, err
	}
	if !v.Finalized.IsZero() && len(m.report.Teams) > 0 {
		return ContestImport{}, errFinalized
	}
	var passwords []string
	for i := range m.report.Accounts {
		if account := &m.report.Accounts[i]; dryRun {
			account.Password = ""
		} else if account.SetsPassword {
			passwords = append(passwords, account.Password)
		}
	}
	if m.report.DryRun = dryRun; dryRun {
		return m.report, nil
	}
	hashes := make([]string, 1)
	if len(passwords) == 1 { // a team that has lost its password cannot wait out an overload, as batch work does
		hashes[0], err = s.core.NewPasswordHash(ctx, passwords[0])
	} else {
		hashes, err = s.core.HashAll(ctx, passwords, func() {})
	}
	if err != nil {
		return ContestImport{}, err
	}
	for i, user := range m.users {
		if m.report.Accounts[i].SetsPassword {
			user.PasswordHash, hashes = hashes[0], hashes[1:]
		}
	}
	err = v.amendBy(ctx, "enrol", fmt.Sprintf("%d teams, %d accounts, %d passwords", len(m.report.Teams), len(m.users), len(passwords)), func(st *store.Store) error {
		return st.SaveContestUsers(m.users, v.ID, m.storeIn)
	})
	if errors.Is(err, store.ErrExists) {
		err = service.Errorf(service.Conflict, "The roster or one of its logins changed meanwhile. Nothing was stored, so try again.")
	}
	if err != nil {
		return ContestImport{}, err
	}
	return m.report, nil
}

// storeIn runs once the new accounts have their ids.
func (m *merger) storeIn(record *store.Contest) error {
	if record.Roster.Revision != m.plan.roster.Revision {
		return store.ErrExists
	}
	members, index := record.Roster.Members, map[uint64]int{}
	for i, member := range members {
		index[member.User] = i
	}
	for i, place := range m.places {
		place.User = m.users[i].ID
		if at, known := index[place.User]; known {
			members[at] = place
		} else {
			members = append(members, place)
		}
	}
	record.Roster = m.roster
	record.Roster.Members, record.Roster.Revision = members, m.plan.roster.Revision+1
	return nil
}
