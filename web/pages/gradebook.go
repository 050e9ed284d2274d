package pages

import (
	"fmt"
	"html/template"
	"net/url"
	"strconv"
	"strings"

	"gavel/store"
	"gavel/web/route"
	"gavel/web/service"
	"gavel/web/service/school"
)

// classSize is the length of a page of pupils, so that a whole class fits on one.
const classSize = 100

// liveBook is what both gradebooks have beside their grid.
type liveBook struct {
	// Live is the address that answers when the grid has changed.
	Live  string
	Pager pager
}

func gradebookQuery(r *route.Request) school.GradebookQuery {
	seen, _ := strconv.ParseUint(r.Query("seen"), 10, 64)
	return school.GradebookQuery{Seen: seen, Page: askedPage(r, classSize)}
}

func newLiveBook(r *route.Request, total int, version uint64) liveBook {
	return liveBook{
		withQuery(r.Path(), "live", "1", "seen", fmt.Sprint(version), "page", r.Query("page")),
		sizedPager(classSize, pageNumber(r), total, r.Path()),
	}
}

func (p *Pages) gradebook(r *route.Request) error {
	book, err := p.service.Gradebook(r.Scope(), r.Caller, assignmentID(r), gradebookQuery(r))
	if err != nil {
		return err
	}
	return p.render(r, "assignment-gradebook", struct {
		school.Gradebook
		liveBook
	}{book, newLiveBook(r, book.Total, book.Version)})
}

func (p *Pages) courseGradebook(r *route.Request) error {
	book, err := p.service.CourseGradebook(r.Scope(), r.Caller, courseID(r), gradebookQuery(r))
	if err != nil {
		return err
	}
	return p.render(r, "course-gradebook", struct {
		school.CourseGradebook
		liveBook
	}{book, newLiveBook(r, book.Total, book.Version)})
}

// tone is the class that colours a score.
func tone(score, points float64) string {
	switch {
	case score >= points:
		return "good"
	case score > 0:
		return "is-PARTIAL"
	}
	return "bad"
}

// grid writes a gradebook's cells, of which a template would take too long over a thousand.
type grid struct{ strings.Builder }

func (g *grid) cell(class, path, text, remark string) {
	escape := template.HTMLEscapeString
	fmt.Fprintf(g, `<td><a class="cell %s" href="%s">%s<small>%s</small></a></td>`, escape(class), escape(path), escape(text), escape(remark))
}

func (g *grid) blank() { g.WriteString(`<td><span class="cell">·</span></td>`) }

func (g *grid) html() template.HTML { return template.HTML(g.String()) } //nolint:gosec // cell escapes its values.

// gradeCells leads each of a pupil's marks to its code, or without any to the pupil's page.
func gradeCells(grades []school.Grade, columns []school.ProblemProgress, pupil, late string) template.HTML {
	var row grid
	for i, g := range grades {
		class, path, text, remarks := tone(g.Score, columns[i].Points), pupil, number(g.Score), []string{}
		if g.Submission != 0 {
			path = fmt.Sprint("/submissions/", g.Submission)
		}
		if g.Tries > 1 {
			remarks = append(remarks, fmt.Sprint("×", g.Tries))
		}
		if g.Late {
			remarks = append(remarks, late)
		}
		switch {
		case g.Override != nil:
			text += "*"
		case g.Stuck():
			class += " stuck"
		case g.Tries == 0 && g.Pending == 0:
			row.blank()
			continue
		case g.Tries == 0:
			class, text = "is-judging", ""
		}
		if g.Pending > 0 {
			text += "…"
		}
		row.cell(class, path, text, strings.Join(remarks, " "))
	}
	return row.html()
}

func termCells(pupil school.CourseRow, columns []school.GradedAssignment) template.HTML {
	var row grid
	for i, score := range pupil.Scores {
		if score == nil {
			row.blank()
		} else {
			row.cell(tone(*score, columns[i].Points), pupilPath(columns[i].ID, pupil.Name), number(*score), "")
		}
	}
	return row.html()
}

func pupilPath(assignment uint64, name string) string {
	return assignmentPath(assignment) + "/pupils/" + url.PathEscape(name)
}

// assignmentPupilPage has the assignment with one pupil's dates and marks.
type assignmentPupilPage struct {
	school.Assignment
	Pupil       service.Person
	Path        string
	Submissions []service.Submission
}

func (p *Pages) assignmentPupil(r *route.Request, refusal error) error {
	a, pupil, err := p.service.AssignmentFor(r.Caller, assignmentID(r), r.Params("name"))
	if err != nil {
		return err
	}
	list, err := p.service.Submissions(r.Scope(), r.Caller, service.SubmissionQuery{User: pupil.Name, Event: a.Event})
	if err != nil {
		return err
	}
	return p.show(r, "assignment-pupil", assignmentPupilPage{a, pupil, pupilPath(a.ID, pupil.Name), list.Submissions}, refusal)
}

// backToPupil is where a form about a pupil leads, unless it came from elsewhere.
func backToPupil(r *route.Request) string {
	if r.Query("next") != "" {
		return done(nextPath(r), "saved")
	}
	return done(pupilPath(assignmentID(r), r.Params("name")), "saved")
}

func (p *Pages) extend(r *route.Request) (string, error) {
	a, err := p.service.Assignment(r.Caller, assignmentID(r))
	if err != nil {
		return "", err
	}
	deadline, err := formTime(r, "deadline", a.Course.Location())
	if err != nil {
		return "", err
	}
	return backToPupil(r), p.service.Extend(r.Scope(), r.Caller, a.ID, r.Params("name"), deadline)
}

// override takes an empty score to mean the judge's own.
func (p *Pages) override(r *route.Request) (string, error) {
	score, err := formNumber(r, "score")
	if err != nil {
		return "", err
	}
	var override *store.Override
	if formLine(r, "score") != "" {
		override = &store.Override{Score: score, Note: formLine(r, "note")}
	}
	return backToPupil(r), p.service.Override(r.Scope(), r.Caller, assignmentID(r), r.Params("name"), r.FormValue("problem"), override)
}

func (p *Pages) freeSeat(r *route.Request) (string, error) {
	return backToPupil(r), p.service.FreeSeat(r.Scope(), r.Caller, assignmentID(r), r.Params("name"))
}
