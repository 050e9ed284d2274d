package school

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"gavel/store"
	"gavel/web/service"
	"gavel/web/sheet"
	"gavel/web/sheet/classlist"
)

// RosterOptions say how to import a roster.
type RosterOptions struct {
	// Course, unless 0, is the one to enrol the pupils in.
	Course uint64 `json:"course"`
	// Prefix starts every login, for classes that number their pupils alike.
	Prefix string `json:"prefix"`
	// Encoding is that of a text that is neither Unicode nor GBK, such as "big5".
	Encoding string `json:"encoding"`
}

// Roster is what importing a table does, or would do.
type Roster struct {
	Users []RosterUser `json:"users"`
	// Faults name the bad rows, any of which keeps the whole roster from being imported.
	Faults []string `json:"-"`
	// Encoding is the one assumed, where the text is not in Unicode.
	Encoding string `json:"encoding,omitempty"`
	// IgnoredSheets have no row of headings.
	IgnoredSheets []string `json:"ignored_sheets,omitempty"`
}

// RosterUser is one pupil of a roster.
type RosterUser struct {
	Name        string         `json:"name"` // the login
	DisplayName string         `json:"display_name"`
	Group       string         `json:"group,omitempty"`
	Change      service.Change `json:"change"`
	// Formerly is the display name that an update replaces.
	Formerly string `json:"formerly,omitempty"`
	// Password is a new account's. A preview has none.
	Password string `json:"password,omitempty"`
	Row      int    `json:"row"`

	id     uint64 // of an account that exists
	chosen string // the password in the table
}

// Count is the number of users with that change.
func (r Roster) Count(change service.Change) (count int) {
	for _, u := range r.Users {
		if u.Change == change {
			count++
		}
	}
	return count
}

// PreviewRoster says what importing a table would do, for a teacher. With bad rows
// it returns both the roster and an error that names them.
func (s *Service) PreviewRoster(c service.Caller, data []byte, options RosterOptions) (Roster, error) {
	if err := c.MustBeTeacher(); err != nil {
		return Roster{}, err
	}
	plan := rosterPlan{Service: s, caller: c, prefix: options.Prefix, seen: map[string]classlist.Pupil{}, namesakes: map[string]int{}, padded: s.paddedLogins()}
	if options.Course != 0 {
		var err error
		if plan.course, err = s.rosterCourse(c, options.Course); err != nil {
			return Roster{}, err
		}
	}
	table, err := sheet.Read(data, options.Encoding)
	if err != nil {
		return Roster{}, service.AsInvalid(err)
	}
	pupils, ignored, err := classlist.Read(table)
	if err != nil {
		return Roster{}, service.AsInvalid(err)
	}
	if len(pupils) == 0 {
		return Roster{}, service.Errorf(service.Invalid, "No pupil was found under headings such as Student number and Name, or 学号 and 姓名.")
	}
	plan.Encoding, plan.IgnoredSheets = table.Guess, ignored
	for _, p := range pupils {
		plan.add(p)
	}
	if faults := plan.Faults; len(faults) > 0 {
		const named = 20
		err = service.Errorf(service.Invalid, "Nothing was imported. Bad rows: %d.\n%s", len(faults), strings.Join(faults[:min(len(faults), named)], "\n"))
	}
	return plan.Roster, err
}

// RosterCourse names a course that the caller may import a roster into.
func (s *Service) RosterCourse(c service.Caller, id uint64) (string, error) {
	course, err := s.rosterCourse(c, id)
	if err != nil {
		return "", err
	}
	return course.Name, nil
}

func (s *Service) rosterCourse(c service.Caller, id uint64) (*store.Course, error) {
	course, err := s.taughtCourse(c, id)
	if err == nil && course.Archived {
		err = service.Errorf(service.Conflict, "An archived course takes no roster.")
	}
	return course, err
}

// rosterPlan matches the rows of a roster with the accounts.
type rosterPlan struct {
	*Service
	Roster
	caller    service.Caller
	course    *store.Course
	prefix    string
	seen      map[string]classlist.Pupil // by login in lower case
	namesakes map[string]int
	padded    map[[2]string]*store.User
}

// paddedLogins finds the accounts whose logins start with 0, by the rest and the
// display name. Saving a CSV again in Excel drops those zeros.
func (s *Service) paddedLogins() map[[2]string]*store.User {
	padded := map[[2]string]*store.User{}
	for _, u := range s.store.Users() {
		if bare := strings.TrimLeft(u.Name, "0"); bare != u.Name && u.DisplayName != "" {
			padded[[2]string{bare, u.DisplayName}] = u
		}
	}
	return padded
}

var (
	roundedNumber = regexp.MustCompile(`(?i)^\d([.,]\d+)?E\+\d+$`)
	// numberDress is what a spreadsheet or a script adds around a number: '007 or 2023001.0.
	numberDress = regexp.MustCompile(`^'?(\d+)(\.0+)?$`)
	// misread is a Western name whose accent passed for GBK, as in M黮ler.
	misread    = regexp.MustCompile(`[A-Za-z]\p{Han}|\p{Han}[a-z]{2}`)
	notInLogin = regexp.MustCompile(`[^\pL\pM\pN]+`)
)

func (r *rosterPlan) loginOf(p classlist.Pupil) string {
	if !p.Named {
		return numberDress.ReplaceAllString(norm.NFKC.String(p.Login), "$1")
	}
	login := strings.Trim(notInLogin.ReplaceAllString(strings.ToLower(p.Display), "."), ".")
	if r.namesakes[login]++; r.namesakes[login] > 1 {
		return fmt.Sprintf("%s-%d", login, r.namesakes[login])
	}
	return login
}

func (r *rosterPlan) add(p classlist.Pupil) {
	login := r.loginOf(p)
	user := RosterUser{Name: r.prefix + login, DisplayName: p.Display, Group: fmt.Sprintf("%.64s", p.Group), Change: service.Created, Row: p.Row.Number, chosen: p.Password}
	account := cmp.Or(r.store.UserNamed(user.Name), r.padded[[2]string{strings.TrimLeft(user.Name, "0"), p.Display}])
	if account != nil {
		user.id, user.Name, user.DisplayName, user.Change = account.ID, account.Name, cmp.Or(p.Display, account.DisplayName), service.Unchanged
		if user.DisplayName != account.DisplayName {
			user.Change, user.Formerly = service.Updated, account.DisplayName
		}
	}
	fault := func(format string, values ...any) {
		r.Faults = append(r.Faults, fmt.Sprintf(format, values...))
	}
	switch earlier, repeated := r.seen[strings.ToLower(user.Name)]; {
	case login == "":
		fault("%s: %.80q has no student number or login", p.Row, p.Display)
	case roundedNumber.MatchString(login):
		fault("%s: the spreadsheet has rounded the number %.80q; format the column as text and enter it again", p.Row, login)
	case p.Nameless:
		fault("%s: %.80q has no name beside it", p.Row, login)
	case service.CheckName(user.Name) != nil:
		fault("%s: %.80q is no login, which has up to %d letters, digits and the marks _ . @ -", p.Row, user.Name, service.MaxNameLength)
	case service.CheckDisplayName(p.Display) != nil || strings.ContainsRune(p.Display, utf8.RuneError) || r.Encoding == "GBK" && misread.MatchString(p.Display):
		fault("%s: the name %.80q is too long, or in another encoding", p.Row, p.Display)
	case utf8.RuneCountInString(p.Password) > service.MaxPasswordLength:
		fault("%s: the password has more than %d characters", p.Row, service.MaxPasswordLength)
	case repeated && earlier.Display == p.Display && earlier.Group == p.Group && earlier.Password == p.Password:
		// The same pupil is listed twice.
	case repeated:
		fault("%s: the login %q is also in %s", p.Row, user.Name, earlier.Row)
	case account != nil && (account.Role != store.Student || !r.core.ManagesAccount(r.caller, account)):
		fault("%s: the account %q is not a pupil of yours; use a prefix, or ask an admin to import the roster", p.Row, user.Name)
	case user.Formerly != "" && r.course != nil && !r.takes(account.ID, r.course):
		fault("%s: the login %q belongs to %q, who is not in this course; use a prefix", p.Row, user.Name, user.Formerly)
	default:
		r.seen[strings.ToLower(user.Name)], r.Users = p, append(r.Users, user)
	}
}
