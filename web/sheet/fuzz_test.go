package sheet

import (
	"archive/zip"
	"bytes"
	"io"
	"testing"
	"unicode/utf8"
)

func FuzzText(f *testing.F) {
	for _, seed := range []string{"name,id\r\n\"A, \"\"B\"\"\",=\"007\"\n", "sep=;\na;b", "\xd0\xd5\xc3\xfb\t1\n", "\xff\xfea\x00,\x00b\x00", "PK\x03\x04"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(checkRead)
}

// FuzzWorkbook varies the sheet inside a sound workbook.
func FuzzWorkbook(f *testing.F) {
	var written bytes.Buffer
	if err := Write(&written, XLSX, [][]any{{"name", "id"}, {"Ann", 20240001}}); err != nil {
		f.Fatal(err)
	}
	book := must(zip.NewReader(bytes.NewReader(written.Bytes()), int64(written.Len())))
	const part = "xl/worksheets/sheet1.xml"
	f.Add(must(io.ReadAll(must(book.Open(part)))))
	f.Add([]byte(`<worksheet><sheetData><row r="3"><c r="C3" t="s" s="1"><v>9</v></c><c><v>1E+20</v></c></row></sheetData></worksheet>`))
	f.Fuzz(func(t *testing.T, sheet []byte) {
		var varied bytes.Buffer
		w := zip.NewWriter(&varied)
		must(must(w.CreateHeader(&zip.FileHeader{Name: part})).Write(sheet))
		for _, file := range book.File {
			if file.Name != part {
				must(0, w.Copy(file))
			}
		}
		must(0, w.Close())
		checkRead(t, varied.Bytes())
	})
}

func checkRead(t *testing.T, data []byte) {
	table, err := Read(data, "")
	if err != nil {
		return
	}
	for _, row := range table.Rows {
		if len(row.Cells) == 0 || len(row.Cells) > maxColumns || row.Cells[len(row.Cells)-1] == "" || row.Number < 1 {
			t.Errorf("unfit %s: %q", row, row.Cells)
		}
		for _, cell := range row.Cells {
			if !utf8.ValidString(cell) {
				t.Errorf("%s has %q", row, cell)
			}
		}
	}
}
