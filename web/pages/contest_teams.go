package pages

import (
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gofiber/fiber/v2"

	"gavel/judge/contest"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/contests"
)

func (p *Pages) teamRoutes() []route.Route {
	teams, team := p.contestTab("teams", p.teams), p.contestTab("team", p.team)
	return []route.Route{
		at(get, inContest+"/teams", service.OpRead, teams.page),
		at(post, inContest+"/import", service.OpRoster, p.enrolling(teams, p.importTeams)),
		at(post, inContest+"/passwords", service.OpContestImport, p.enrolling(teams, p.resetPasswords)),
		at(post, inContest+"/members", service.OpContestWrite, teams.form(p.setMember)),
		at(get, inContest+"/teams/:team", service.OpRead, team.page),
		at(post, inContest+"/teams/:team", service.OpContestWrite, team.form(p.changeTeam)),
		at(post, inContest+"/teams/:team/members", service.OpContestWrite, team.form(p.setMember)),
		at(post, inContest+"/teams/:team/remove", service.OpContestWrite, team.form(p.removeTeam)),
	}
}

type teamsBody struct {
	contests.ContestRoster
	Search string
	Total  int
	Pager  pager
}

func (p *Pages) teams(r *route.Request, c contests.Contest) (any, error) {
	roster, err := p.service.ContestRoster(r.Caller, c.ID)
	body := teamsBody{ContestRoster: roster, Search: strings.TrimSpace(r.Query("search")), Total: len(roster.Teams)}
	found := slices.DeleteFunc(roster.Teams, func(t contests.ContestTeam) bool {
		text := []string{t.ID, t.Name, t.Organization, t.Seat}
		for _, account := range t.Accounts {
			text = append(text, account.Name)
		}
		return !strings.Contains(strings.ToLower(strings.Join(text, "\n")), strings.ToLower(body.Search))
	})
	body.Teams, _ = pageOf(r, found, "")
	body.Pager = newPager(pageNumber(r), len(found), tabPath(r, "teams"), "search", body.Search)
	return body, err
}

func (p *Pages) teamsByName(r *route.Request) ([]contests.ContestTeam, error) {
	roster, err := p.service.ContestRoster(r.Caller, contestID(r))
	slices.SortFunc(roster.Teams, func(a, b contests.ContestTeam) int { return cmp.Compare(a.Name, b.Name) })
	return roster.Teams, err
}

// enrolled is what an import did, or would do if its Files were sent again.
type enrolled struct {
	contests.ContestImport
	Files []carriedFile
}

type carriedFile struct{ Name, Base64 string }

// enrolling answers a form with its report and not a redirect, since passwords are told only once.
func (p *Pages) enrolling(refused shower, act func(*route.Request) (enrolled, error)) func(*route.Request) error {
	return func(r *route.Request) error {
		report, err := act(r)
		if err != nil {
			return refused(r, err)
		}
		if slips := report.Slips(); len(slips) > 0 {
			c, _ := p.service.Contest(r.Caller, report.Contest) // the passwords must be shown, even with no title
			return p.sendSlips(r, c.Name, contestPath(report.Contest)+"/teams", slips, report.Notes...)
		}
		r.Set(fiber.HeaderCacheControl, "no-store") // the carried files may hold passwords
		return p.render(r, "contest-enrolled", report)
	}
}

// sentFiles are those that a form's reader chose or pasted, or that a preview carried.
func sentFiles(r *route.Request) (files []contests.ContestFile, previewed bool, err error) {
	names, carried := formValues(r, "carried-name"), formValues(r, "carried")
	for i := range min(len(names), len(carried)) {
		data, err := base64.RawURLEncoding.DecodeString(carried[i])
		if err != nil {
			return nil, false, service.Errorf(service.Malformed, "The form holds no file.")
		}
		files = append(files, contests.ContestFile{Name: names[i], Data: data})
	}
	for _, header := range chosenFiles(r) {
		file, err := header.Open()
		if err != nil {
			return nil, false, err
		}
		data, err := io.ReadAll(file)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, false, err
		}
		files = append(files, contests.ContestFile{Name: header.Filename, Data: data})
	}
	if pasted := r.FormValue("text"); strings.TrimSpace(pasted) != "" {
		files = append(files, contests.ContestFile{Data: []byte(pasted)})
	}
	if len(files) == 0 {
		err = service.Errorf(service.Invalid, "The form holds no file.")
	}
	return files, len(carried) > 0, err
}

func (p *Pages) importContest(r *route.Request) (report enrolled, err error) {
	files, _, err := sentFiles(r)
	if err == nil {
		report.ContestImport, err = p.service.ImportContest(r.Scope(), r.Caller, files)
	}
	return report, err
}

func (p *Pages) importTeams(r *route.Request) (report enrolled, err error) {
	files, previewed, err := sentFiles(r)
	if err == nil {
		report.ContestImport, err = p.service.ImportContestFiles(r.Scope(), r.Caller, contestID(r), files, !previewed)
	}
	for _, f := range files {
		report.Files = append(report.Files, carriedFile{f.Name, base64.RawURLEncoding.EncodeToString(f.Data)})
	}
	report.Contest = contestID(r) // the report names the main contest of a practice round
	return report, err
}

func (p *Pages) resetPasswords(r *route.Request) (report enrolled, err error) {
	report.ContestImport, err = p.service.ResetContestPasswords(r.Scope(), r.Caller, contestID(r), r.Query("account"))
	return report, err
}

func (p *Pages) setMember(r *route.Request) (string, error) {
	name, next := formLine(r, "account"), tabPath(r, "teams")
	if r.FormValue("remove") != "" {
		return next, p.service.RemoveContestMember(r.Scope(), r.Caller, contestID(r), name)
	}
	change := contests.MemberChange{Role: contests.ContestRole(r.FormValue("role")), Team: r.FormValue("team")}
	if r.Context().PostArgs().Has("address") {
		change.Address = new(formLine(r, "address"))
	}
	return next, p.service.SetContestMember(r.Scope(), r.Caller, contestID(r), name, change)
}

func (p *Pages) team(r *route.Request, c contests.Contest) (any, error) {
	roster, err := p.service.ContestRoster(r.Caller, c.ID)
	if i := slices.IndexFunc(roster.Teams, func(t contests.ContestTeam) bool { return t.ID == r.Params("team") }); i >= 0 {
		return roster.Teams[i], nil
	}
	return nil, cmp.Or[error](err, fiber.ErrNotFound)
}

func (p *Pages) changeTeam(r *route.Request) (string, error) {
	var categories []string
	for name := range strings.FieldsFuncSeq(r.FormValue("categories"), func(c rune) bool { return c == ';' || c == '；' }) {
		if name = strings.TrimSpace(name); name != "" {
			categories = append(categories, name)
		}
	}
	change := contests.TeamChange{
		Name: new(formLine(r, "name")), Organization: new(formLine(r, "organization")), Seat: new(formLine(r, "seat")),
		Categories: &categories, Hidden: new(r.FormValue("hidden") != ""),
	}
	if r.Context().PostArgs().Has("extra") { // a practice round's form has no rulings
		var extra contest.RelTime
		adjustment, err := formWhole(r, "adjustment")
		if err == nil {
			extra, err = formSpan(r, "extra")
		}
		if err != nil {
			return "", err
		}
		change.Extra, change.Adjustment, change.Disqualified = &extra, &adjustment, new(r.FormValue("disqualified") != "")
	}
	return tabPath(r, "teams"), p.service.UpdateContestTeam(r.Scope(), r.Caller, contestID(r), r.Params("team"), change)
}

// formWhole is 0 for an empty field.
func formWhole(r *route.Request, name string) (int, error) {
	n, err := strconv.Atoi(cmp.Or(formLine(r, name), "0"))
	if err != nil {
		return 0, service.Errorf(service.Invalid, "%.40q is not a number.", r.FormValue(name))
	}
	return n, nil
}

func (p *Pages) removeTeam(r *route.Request) (string, error) {
	return tabPath(r, "teams"), p.service.RemoveContestTeam(r.Scope(), r.Caller, contestID(r), r.Params("team"))
}
