package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/xuri/excelize/v2"
)

const (
	maxUnpacked = 64 << 20
	// A spreadsheet keeps 15 digits of a number, and turns the rest into zeros.
	exactBelow = 1e15
)

var (
	plainDigits = regexp.MustCompile(`^\d+$`)
	// dressedNumber is a number shown with an exponent, decimals or separators.
	dressedNumber = regexp.MustCompile(`^\d[\d,. ]*(E\+\d+)?$`)
)

func (t *Table) readWorkbook(data []byte) (err error) {
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked})
	if err != nil {
		return fmt.Errorf("the file is not a readable XLSX workbook of up to %d MiB unpacked: %w", maxUnpacked>>20, err)
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	names := slices.DeleteFunc(book.GetSheetList(), func(name string) bool {
		visible, _ := book.GetSheetVisible(name) // fails only on a name that is not in the list
		return !visible
	})
	if len(names) == 0 {
		return errors.New("the file is not an XLSX workbook: save it as .xlsx or .csv")
	}
	for _, name := range names {
		if err := t.readSheet(book, name); err != nil {
			return err
		}
	}
	if len(t.Rows) > 0 && t.Rows[0].Sheet == t.Rows[len(t.Rows)-1].Sheet {
		for i := range t.Rows {
			t.Rows[i].Sheet = ""
		}
	}
	return nil
}

// readSheet reads each cell both as shown, which has the leading zeros of a
// number format, and as stored, which has all the digits of a long number.
func (t *Table) readSheet(book *excelize.File, name string) (err error) {
	shown, err := book.Rows(name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, shown.Close()) }()
	stored, err := book.Rows(name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stored.Close()) }()
	for number := 1; shown.Next() && stored.Next(); number++ {
		row := Row{Sheet: name, Number: number}
		values, err := stored.Columns(excelize.Options{RawCellValue: true})
		if err == nil {
			row.Cells, err = shown.Columns()
		}
		if err != nil {
			return fmt.Errorf("%s is damaged: %w", row, err)
		}
		for i := range min(len(values), len(row.Cells)) {
			row.Cells[i] = wholeNumber(row.Cells[i], values[i])
		}
		if err := t.add(row); err != nil {
			return err
		}
	}
	return shown.Error()
}

// wholeNumber spells out a whole number that a cell shows in another way. One
// whose last digits are lost keeps its exponent, so that nobody takes it for exact.
func wholeNumber(shown, stored string) string {
	value, err := strconv.ParseFloat(stored, 64)
	switch {
	case shown == stored || err != nil || value != math.Trunc(value) || !dressedNumber.MatchString(shown):
		return shown
	case value >= exactBelow:
		return strconv.FormatFloat(value, 'E', -1, 64)
	case plainDigits.MatchString(shown):
		return shown
	}
	return strconv.FormatFloat(value, 'f', 0, 64)
}
