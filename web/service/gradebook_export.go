package service

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"gavel/web/sheet"
)

// SheetQuery says how to write a table: as xlsx, the default, or csv, with headings in English or, for "zh", Chinese.
type SheetQuery struct {
	Format   sheet.Format `json:"format"`
	Language string       `json:"language"`
}

// gradeSheet has a row for each pupil, with the given columns between the names and the total.
func gradeSheet(q SheetQuery, name string, columns []any, rows [][]any) (Package, error) {
	format := cmp.Or(q.Format, sheet.XLSX)
	if format != sheet.XLSX && format != sheet.CSV {
		return Package{}, Errorf(Invalid, "The format is xlsx or csv, not %.40q.", format)
	}
	headings, sum := []any{"Account", "Name"}, "Total"
	if strings.HasPrefix(q.Language, "zh") {
		headings, sum = []any{"账号", "姓名"}, "总分"
	}
	rows = append([][]any{append(append(headings, columns...), sum)}, rows...)
	return Package{slug(name) + "." + string(format), func(w io.Writer) error { return sheet.Write(w, format, rows) }}, nil
}

func outOf(title string, points float64) any { return fmt.Sprintf("%s (%g)", title, points) }

// ExportGradebook returns an assignment's whole grid as a file. A problem that a pupil never tried is left empty.
func (s *Service) ExportGradebook(c Caller, id uint64, q SheetQuery) (Package, error) {
	book, err := s.gradebook(c, id)
	if err != nil {
		return Package{}, err
	}
	columns := mapped(book.Problems, func(p ProblemProgress) any { return outOf(p.Title, p.Points) })
	return gradeSheet(q, book.Assignment.Course.Name+" "+book.Assignment.Title, columns, mapped(book.Rows, func(row GradebookRow) []any {
		return row.cells(row.Score, mapped(row.Grades, func(g Grade) any {
			if !g.Counts() {
				return nil
			}
			return g.Score
		}))
	}))
}

// ExportCourseGradebook returns a term's whole grid as a file.
func (s *Service) ExportCourseGradebook(c Caller, id uint64, q SheetQuery) (Package, error) {
	book, err := s.courseGradebook(c, id, func(members []uint64) []uint64 { return members })
	if err != nil {
		return Package{}, err
	}
	columns := mapped(book.Assignments, func(a GradedAssignment) any { return outOf(a.Title, a.Points) })
	return gradeSheet(q, book.Course.Name+" "+book.Course.Term, columns, mapped(book.Rows, func(row CourseRow) []any {
		return row.cells(row.Score, mapped(row.Scores, func(score *float64) any {
			if score == nil {
				return nil
			}
			return *score
		}))
	}))
}

func (p Person) cells(sum float64, scores []any) []any {
	return append(append([]any{p.Name, p.DisplayName}, scores...), sum)
}
