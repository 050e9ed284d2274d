package pages

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"
	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"gavel/judge/problem"
	"gavel/judge/problem/tree"
	"gavel/judge/statement"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
)

type problemPage struct {
	service.Problem
	Statement problem.Statement
	renderedStatement
	Editions []edition
	Form     submitForm
	// Within is the assignment or contest that the page is part of.
	Within     *link
	Assignment *school.Assignment
}

// link is a text that leads somewhere.
type link struct{ Text, Path string }

// edition is one of a problem's statements, as the reader may choose it.
type edition struct {
	Name    string
	Current bool
}

func (p *Pages) problem(r *route.Request) error {
	page, err := p.problemPage(r, r.Params("id"))
	if err != nil {
		return err
	}
	return p.render(r, "problem", page)
}

func (p *Pages) problemPage(r *route.Request, id string) (page problemPage, err error) {
	if page.Problem, err = p.service.Problem(r.Scope(), r.Caller, id); err != nil {
		return page, err
	}
	page.Form = newSubmitForm(r, page.ID, page.Languages)
	page.Form.OutputOnly, page.Form.Starters = page.Content.OutputOnly, page.Content.Starters
	page.Form.Draft = strings.Join(slices.Concat(page.ConfinedTo, []string{page.ID}), "/") // an earlier draft is earlier code too
	if samples := page.Content.Samples; len(samples) > 0 && samples[0].Input.Size <= maxInputOffered {
		input, _ := os.ReadFile(samples[0].Input.Path) // a sample may have no input
		page.Form.Input, _ = tree.Text(input)
	}
	if from := r.QueryInt("from"); from > 0 {
		if err := p.takeUp(r, &page, uint64(from)); err != nil {
			return page, err
		}
	}
	chosen := chooseStatement(r, page.Content.Statements)
	for i, s := range page.Content.Statements {
		if page.Editions = append(page.Editions, edition{editionName(s), i == chosen}); i == chosen {
			page.Statement, page.Title = s, cmp.Or(s.Title, page.Title)
		}
	}
	page.renderedStatement, err = p.statements.render(page.Problem, chosen, page.Statement)
	return page, err
}

// maxInputOffered bounds the sample that the field for one's own input starts with.
const maxInputOffered = 1 << 10

// takeUp puts an earlier submission into the form, with the lines that it failed on.
func (p *Pages) takeUp(r *route.Request, page *problemPage, id uint64) error {
	sub, err := p.service.Submission(r.Caller, id)
	if err != nil {
		return err
	}
	source, err := p.service.Source(r.Caller, id)
	if err != nil || len(source.Files) != 1 || len(source.Files[0].Data) > maxShown {
		return err
	}
	page.Form.Code, _ = tree.Text(source.Files[0].Data)
	page.Form.Language = sub.Language
	if marks := sourceMarks(sub.Result, page.Problem, sub.Language, source.Files[0].Data); marks != nil {
		page.Form.Trial = &trial{Marks: marks}
	}
	return nil
}

// chooseStatement takes the one asked for, or else the one that the reader is likeliest to understand.
func chooseStatement(r *route.Request, statements []problem.Statement) int {
	if asked := r.QueryInt("statement", -1); asked >= 0 && asked < len(statements) {
		return asked
	}
	accepted, _, _ := language.ParseAcceptLanguage(r.Get(fiber.HeaderAcceptLanguage))
	site := language.Make(localeOf(r).Tag)
	if r.Cookies(localeCookie) != "" {
		accepted = slices.Insert(accepted, 0, site)
	}
	for _, wanted := range append(accepted, site, language.English) {
		base, _ := wanted.Base()
		if i := slices.IndexFunc(statements, func(s problem.Statement) bool {
			return strings.HasPrefix(s.Language+"-", base.String()+"-")
		}); i >= 0 {
			return i
		}
	}
	return 0
}

func editionName(s problem.Statement) string {
	name := cmp.Or(display.Self.Name(language.Make(s.Language)), s.Language)
	if s.Markup == problem.PDF {
		return strings.TrimSpace(name + " PDF")
	}
	return cmp.Or(name, string(s.Markup))
}

func filePath(id string, f problem.File) string {
	return problemPath(id) + "/files/" + f.Hash + "/" + url.PathEscape(path.Base(f.Name))
}

// shownTypes are the files that a browser may show. All others are downloads.
var shownTypes = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".pdf"}

func (p *Pages) problemFile(r *route.Request) error {
	found, err := p.service.Problem(r.Scope(), r.Caller, r.Params("id"))
	if err != nil {
		return err
	}
	f, ok := statement.Linked(found.Content, r.Params("hash"))
	if !ok {
		return fiber.ErrNotFound
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	r.Set(fiber.HeaderCacheControl, "private, max-age=3600")
	// Two samples with one content have one hash, so the address tells which name is meant.
	name := path.Base(cmp.Or(r.Params("*"), f.Name))
	switch extension := strings.ToLower(path.Ext(name)); {
	case r.Query("download") != "" || extension != ".svg" && !slices.Contains(shownTypes, extension):
		r.Download(name)
	case extension == ".svg":
		defer file.Close()
		return sendSVG(r, file)
	default:
		r.Set(fiber.HeaderContentSecurityPolicy, route.ViewerPolicy)
		r.Type(extension)
	}
	return r.SendStream(file, int(f.Size)) // which closes it
}

func sendSVG(r *route.Request, file *os.File) error {
	picture, err := statement.SafeSVG(file)
	if err != nil {
		return service.Errorf(service.Invalid, "%v", err)
	}
	r.Set(fiber.HeaderContentSecurityPolicy, "default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox")
	return r.Type("svg").Send(picture)
}
