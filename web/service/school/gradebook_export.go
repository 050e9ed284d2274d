package school

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"gavel/web/service"
	"gavel/web/sheet"
)

// SheetQuery says how to write a table: as xlsx, the default, or csv, with headings in English or, for "zh", Chinese.
type SheetQuery struct {
	Format   sheet.Format `json:"format"`
	Language string       `json:"language"`
}

// gradeSheet has a row for each pupil, with the given columns between the names and the total.
func gradeSheet(q SheetQuery, name string, columns []any, rows [][]any) (service.Package, error) {
	format := cmp.Or(q.Format, sheet.XLSX)
	if format != sheet.XLSX && format != sheet.CSV {
		return service.Package{}, service.Errorf(service.Invalid, "The format is xlsx or csv, not %.40q.", format)
	}
	headings, sum := []any{"Account", "Name"}, "Total"
	if strings.HasPrefix(q.Language, "zh") {
		headings, sum = []any{"账号", "姓名"}, "总分"
	}
	rows = append([][]any{append(append(headings, columns...), sum)}, rows...)
	return service.Package{FileName: service.Slug(name) + "." + string(format), Write: func(w io.Writer) error { return sheet.Write(w, format, rows) }}, nil
}

func outOf(title string, points float64) any { return fmt.Sprintf("%s (%g)", title, points) }

// ExportGradebook returns an assignment's whole grid as a file. A problem that a pupil never tried is left empty.
func (s *Service) ExportGradebook(c service.Caller, id uint64, q SheetQuery) (service.Package, error) {
	book, err := s.gradebook(c, id)
	if err != nil {
		return service.Package{}, err
	}
	columns := service.Mapped(book.Problems, func(p ProblemProgress) any { return outOf(p.Title, p.Points) })
	return gradeSheet(q, book.Assignment.Course.Name+" "+book.Assignment.Title, columns, service.Mapped(book.Rows, func(row GradebookRow) []any {
		return cells(row.Person, row.Score, service.Mapped(row.Grades, func(g Grade) any {
			if !g.Counts() {
				return nil
			}
			return g.Score
		}))
	}))
}

// ExportCourseGradebook returns a term's whole grid as a file.
func (s *Service) ExportCourseGradebook(c service.Caller, id uint64, q SheetQuery) (service.Package, error) {
	book, err := s.courseGradebook(c, id, func(members []uint64) []uint64 { return members })
	if err != nil {
		return service.Package{}, err
	}
	columns := service.Mapped(book.Assignments, func(a GradedAssignment) any { return outOf(a.Title, a.Points) })
	return gradeSheet(q, book.Course.Name+" "+book.Course.Term, columns, service.Mapped(book.Rows, func(row CourseRow) []any {
		return cells(row.Person, row.Score, service.Mapped(row.Scores, func(score *float64) any {
			if score == nil {
				return nil
			}
			return *score
		}))
	}))
}

func cells(p service.Person, sum float64, scores []any) []any {
	return append(append([]any{p.Name, p.DisplayName}, scores...), sum)
}
