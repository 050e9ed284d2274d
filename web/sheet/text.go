package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"gavel/judge/problem/tree"
)

const (
	// separators are in order of preference: the earlier are rarer within a cell.
	separators = "\t;,，|"
	// sampleSize is how much of a text chooses its separator.
	sampleSize = 32 << 10
)

var (
	// Excel takes a first line such as "sep=;" as an instruction.
	separatorLine = regexp.MustCompile(`^"?sep=(.)"?\n`)
	// Other programs write ="007" to make Excel keep the zeros.
	textFormula = regexp.MustCompile(`^="(.*)"$`)
)

func (t *Table) readText(data []byte, encoding string) error {
	if encoding != "" {
		stated, err := htmlindex.Get(encoding)
		if err != nil {
			return fmt.Errorf("the encoding %.40q is unknown", encoding)
		}
		if data, err = stated.NewDecoder().Bytes(data); err != nil {
			return err
		}
	}
	var text string
	if text, t.Guess = tree.Text(data); strings.ContainsRune(text, 0) {
		return errors.New("the file is neither XLSX nor text in a known encoding: save it as .xlsx, or as CSV in UTF-8")
	}
	var separator rune
	if stated := separatorLine.FindStringSubmatch(text); stated != nil {
		separator, text = []rune(stated[1])[0], text[len(stated[0]):]
	} else {
		separator = chooseSeparator(text[:min(len(text), sampleSize)])
	}
	for reader := newReader(text, separator); ; {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		row := Row{Cells: cells}
		row.Number, _ = reader.FieldPos(0)
		written := text[start:reader.InputOffset()]
		for i, cell := range cells {
			// A quotation mark that is left open would swallow the rows below it.
			if strings.Contains(cell, "\n") && !strings.Contains(written, strings.ReplaceAll(cell, `"`, `""`)+`"`) {
				return fmt.Errorf("%s opens a quotation mark that is not closed", row)
			}
			cells[i] = textFormula.ReplaceAllString(cell, "$1")
		}
		if err := t.add(row); err != nil {
			return err
		}
	}
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// chooseSeparator returns the one that splits the most rows.
func chooseSeparator(sample string) rune {
	best, most := ',', 0
	for _, separator := range separators {
		rows, _ := newReader(sample, separator).ReadAll() // lazy quotes let any text through
		split := 0
		for _, cells := range rows {
			if len(cells) > 1 {
				split++
			}
		}
		if split > most {
			best, most = separator, split
		}
	}
	return best
}
