package sheet

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Headings lists, for each field, the headings that its column may have, the
// surest first. Letter case, blanks, marks and remarks in brackets do not count.
type Headings map[string][]string

// Record is a row below a row of headings.
type Record struct {
	Row
	columns map[string]int
}

// Get returns a field's cell, or "" if it has no column.
func (r Record) Get(field string) string {
	if column, ok := r.columns[field]; ok {
		return r.Cell(column)
	}
	return ""
}

// Has reports whether a field has a column.
func (r Record) Has(field string) bool {
	_, ok := r.columns[field]
	return ok
}

// titleRows is how many rows may stand above a sheet's headings.
const titleRows = 10

// Records returns the rows below each sheet's headings, which are the row near
// its top that names the most fields. Repeats of that row are left out. The rows
// of sheets without headings come back as unheaded.
func (t Table) Records(headings Headings) (records []Record, unheaded []Row) {
	headings = headings.reduced()
	for rows := t.Rows; len(rows) > 0; {
		end := slices.IndexFunc(rows, func(r Row) bool { return r.Sheet != rows[0].Sheet })
		if end < 0 {
			end = len(rows)
		}
		var columns map[string]int
		head := 0
		for i, row := range rows[:min(end, titleRows)] {
			if found := headings.columns(row); len(found) > len(columns) {
				head, columns = i, found
			}
		}
		if columns == nil {
			unheaded = append(unheaded, rows[:end]...)
			head = end - 1
		}
		for _, row := range rows[head+1 : end] {
			if !slices.Equal(row.Cells, rows[head].Cells) {
				records = append(records, Record{row, columns})
			}
		}
		rows = rows[end:]
	}
	return records, unheaded
}

func (h Headings) reduced() Headings {
	reduced := Headings{}
	for field, names := range h {
		for _, name := range names {
			reduced[field] = append(reduced[field], Heading(name))
		}
	}
	return reduced
}

// Has reports whether a cell is one of the headings.
func (h Headings) Has(cell string) bool {
	return len(h.reduced().columns(Row{Cells: []string{cell}})) > 0
}

// columns takes headings that are reduced.
func (h Headings) columns(row Row) map[string]int {
	cells := make([]string, len(row.Cells))
	for i, cell := range row.Cells {
		cells[i] = Heading(cell)
	}
	columns := map[string]int{}
	for field, names := range h {
		for _, name := range names {
			if column := slices.Index(cells, name); column >= 0 {
				columns[field] = column
				break
			}
		}
	}
	return columns
}

var notInHeading = regexp.MustCompile(`\(.*\)|\[.*\]|[^\pL\pN]`)

// Heading reduces a cell to what counts in a heading.
func Heading(cell string) string {
	return notInHeading.ReplaceAllString(strings.ToLower(norm.NFKC.String(cell)), "")
}
