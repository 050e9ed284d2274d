package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"github.com/mattn/go-runewidth"
	"github.com/xuri/excelize/v2"
)

// Format is a kind of file to write. It is also the file name's extension.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// Write writes rows, of which the first holds the headings. A cell is a string,
// which stays text whatever it looks like, an integer, a float64, or nil.
func Write(w io.Writer, format Format, rows [][]any) error {
	switch format {
	case CSV:
		return writeCSV(w, rows)
	case XLSX:
		return writeXLSX(w, rows)
	}
	return fmt.Errorf("the format %.20q is neither %s nor %s", format, CSV, XLSX)
}

var (
	formula = regexp.MustCompile(`^\s*[=+@＝＋＠－-]`)
	// Excel would drop these texts' zeros, round them, or make dates of them.
	mangled = regexp.MustCompile(`^(0\d+|\d{12,}|\d+[eE]\d+|\d+([-/:.]\d+)+)$`)
)

func writeCSV(w io.Writer, rows [][]any) error {
	// Without the byte order mark, Chinese Excel reads the file as GBK.
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = csvCell(cell)
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// csvCell marks text that a spreadsheet would take for something else, since CSV has no types.
func csvCell(cell any) string {
	switch value := cell.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case string:
		if formula.MatchString(value) {
			return "'" + value
		}
		if mangled.MatchString(value) {
			return "\t" + value
		}
	}
	return fmt.Sprint(cell)
}

func writeXLSX(w io.Writer, rows [][]any) (err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	out, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	// The format "Text" keeps a cell from becoming a number or a formula when it is edited.
	const textFormat = 49
	text, textErr := book.NewStyle(&excelize.Style{NumFmt: textFormat})
	heading, headingErr := book.NewStyle(&excelize.Style{NumFmt: textFormat, Font: &excelize.Font{Bold: true}})
	err = errors.Join(textErr, headingErr, out.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
	for i, width := range widths(rows) {
		err = errors.Join(err, out.SetColWidth(i+1, i+1, float64(width)))
	}
	if err != nil {
		return err
	}
	for i, row := range rows {
		style := text
		if i == 0 {
			style = heading
		}
		cells := make([]any, len(row))
		for j, cell := range row {
			if _, isText := cell.(string); isText {
				cell = excelize.Cell{StyleID: style, Value: cell}
			}
			cells[j] = cell
		}
		if err := out.SetRow("A"+strconv.Itoa(i+1), cells); err != nil {
			return err
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}

func widths(rows [][]any) (widths []int) {
	const narrowest, widest, margin = 8, 40, 2
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, narrowest)
			}
			text, _ := cell.(string)
			widths[i] = min(max(widths[i], runewidth.StringWidth(text)+margin), widest)
		}
	}
	return widths
}
