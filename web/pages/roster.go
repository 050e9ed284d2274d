package pages

import (
	"crypto/rand"
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/gofiber/fiber/v2"

	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
	"gavel/web/sheet"
)

func (p *Pages) rosterRoutes() []route.Route {
	return []route.Route{
		at(get, "/roster", service.OpOperate, p.rosterForm),
		at(post, "/roster", service.OpRoster, p.sendRoster),
		at(get, "/rosters/:id", service.OpOperate, p.rosterImport),
		at(get, "/rosters/:id/slips", service.OpOperate, p.rosterSlips),
	}
}

type rosterPage struct {
	school.RosterOptions
	CourseName string
	// Text is what was pasted. File is an upload in base64, kept in the form from the preview on.
	Text, File, FileName string
	Key                  string
	Preview              school.Roster
	Recent               []school.RosterImport
}

func coursePathOr(course uint64, otherwise string) string {
	if course == 0 {
		return otherwise
	}
	return "/courses/" + strconv.FormatUint(course, 10)
}

// Back is where the roster was asked for.
func (p rosterPage) Back() string { return coursePathOr(p.Course, "/admin/accounts") }

func (p *Pages) newRosterPage(r *route.Request) (page rosterPage, err error) {
	page.Key = rand.Text()
	if page.Recent, err = p.service.RosterImports(r.Caller); err != nil || r.Query("course") == "" {
		return page, err
	}
	if page.Course, err = strconv.ParseUint(r.Query("course"), 10, 64); err != nil {
		return page, fiber.ErrNotFound
	}
	page.CourseName, err = p.service.RosterCourse(r.Caller, page.Course)
	return page, err
}

func (p *Pages) rosterForm(r *route.Request) error {
	page, err := p.newRosterPage(r)
	if err != nil {
		return err
	}
	return p.render(r, "roster", page)
}

// sendRoster previews a table, or imports one that comes back from its preview.
func (p *Pages) sendRoster(r *route.Request) error {
	page, err := p.newRosterPage(r)
	if err != nil {
		return err
	}
	page.Text, page.Prefix, page.Encoding = r.FormValue("text"), strings.TrimSpace(r.FormValue("prefix")), r.FormValue("encoding")
	table, err := page.readTable(r)
	if err != nil {
		return err
	}
	options := page.RosterOptions
	if page.File == "" {
		options.Encoding = "" // what is pasted is Unicode
	}
	if r.Caller.Key != "" {
		var started school.RosterImport
		if started, err = p.service.ImportRoster(r.Scope(), r.Caller, table, options); err == nil {
			return seeOther(r, "/rosters/"+started.ID)
		}
		page.Preview = started.Roster
	} else {
		page.Preview, err = p.service.PreviewRoster(r.Caller, table, options)
	}
	if err != nil {
		return p.refuse(r, "roster", page, err)
	}
	return p.render(r, "roster", page)
}

// readTable prefers a file that was just chosen, then a text, then the file of the preview.
func (p *rosterPage) readTable(r *route.Request) (table []byte, err error) {
	if p.FileName, table, err = r.FormBytes("table"); err != nil {
		return nil, err
	}
	switch {
	case p.FileName != "":
		p.Text = ""
	case strings.TrimSpace(p.Text) != "":
		return []byte(p.Text), nil
	default:
		p.FileName = r.FormValue("file-name")
		if table, err = base64.StdEncoding.DecodeString(r.FormValue("file")); err != nil {
			return nil, fiber.ErrBadRequest
		}
	}
	if len(table) <= sheet.MaxSize {
		p.File = base64.StdEncoding.EncodeToString(table)
	}
	return table, nil
}

type rosterImportPage struct {
	school.RosterImport
	Back string
}

func (p *Pages) rosterImport(r *route.Request) error {
	found, err := p.service.RosterImport(r.Scope(), r.Caller, r.Params("id"), 0)
	if err != nil {
		return err
	}
	r.Set(fiber.HeaderCacheControl, "no-store")
	return p.render(r, "roster-import", rosterImportPage{found, coursePathOr(found.Course, "/admin/accounts")})
}

func (p *Pages) rosterSlips(r *route.Request) error {
	found, err := p.service.RosterImport(r.Scope(), r.Caller, r.Params("id"), 0)
	if err != nil {
		return err
	}
	title, _ := p.service.RosterCourse(r.Caller, found.Course) // without a course the slips have no title
	return p.sendSlips(r, title, "/rosters/"+found.ID, found.Slips())
}
