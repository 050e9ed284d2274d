// Package sheet reads the tables that people paste or save from a spreadsheet,
// and writes tables that a spreadsheet opens with every text unchanged.
// Its errors are worded for users.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// The limits of a table that is read.
const (
	MaxSize    = 8 << 20
	MaxRows    = 20_000
	maxColumns = 256
)

// Table is what a file holds.
type Table struct {
	// Rows are those of every visible sheet, without the empty ones.
	Rows []Row
	// Guess names the encoding that was assumed for a text that is not Unicode.
	Guess string
}

// Row is a row that is not empty. Its cells are trimmed, and the last is not empty.
type Row struct {
	// Sheet is set in a workbook of several sheets.
	Sheet string
	// Number counts from 1, as a spreadsheet shows it.
	Number int
	Cells  []string
}

// String names the row, for a message.
func (r Row) String() string {
	if r.Sheet == "" {
		return fmt.Sprintf("row %d", r.Number)
	}
	return fmt.Sprintf("row %d of the sheet %q", r.Number, r.Sheet)
}

// Cell is the cell in a column counted from 0, or "" past the row's ends.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Read reads an XLSX workbook, or a text whose cells are set apart by tabs, commas
// or semicolons. encoding is the text's, such as "big5", and is usually left empty.
func Read(data []byte, encoding string) (Table, error) {
	var t Table
	var err error
	switch {
	case len(data) > MaxSize:
		err = fmt.Errorf("the table is larger than %d MiB", MaxSize>>20)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		err = errors.New("this is an old .xls workbook, or one with a password: save it as .xlsx or .csv, without a password")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		err = t.readWorkbook(data)
	default:
		err = t.readText(data, encoding)
	}
	if err == nil && len(t.Rows) == 0 {
		err = errors.New("the table is empty")
	}
	return t, err
}

func (t *Table) add(row Row) error {
	for i, cell := range row.Cells {
		row.Cells[i] = strings.TrimFunc(cell, isBlank)
	}
	for len(row.Cells) > 0 && row.Cells[len(row.Cells)-1] == "" {
		row.Cells = row.Cells[:len(row.Cells)-1]
	}
	switch {
	case len(row.Cells) == 0:
		return nil
	case len(row.Cells) > maxColumns:
		return fmt.Errorf("%s has more than %d columns", row, maxColumns)
	case len(t.Rows) == MaxRows:
		return fmt.Errorf("the table has more than %d rows", MaxRows)
	}
	row.Cells = slices.Clone(row.Cells)
	t.Rows = append(t.Rows, row)
	return nil
}

// isBlank includes the invisible marks that come along with text copied from the web.
func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
