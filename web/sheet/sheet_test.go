package sheet

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

var headings = Headings{"number": {"学号", "student no"}, "name": {"姓名", "name"}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(e encoding.Encoding, text string) string { return must(e.NewEncoder().String(text)) }

func pupils(table Table) (found []string) {
	records, _ := table.Records(headings)
	for _, r := range records {
		found = append(found, r.Get("number")+"="+r.Get("name"))
	}
	return found
}

func TestTextsAsTheyAreSaved(t *testing.T) {
	const clean = "学号,姓名\n007,张三\n008,\"Li, Si\"\n"
	for name, text := range map[string]string{
		"clean":      clean,
		"BOM, CRLF":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"GBK":        encode(simplifiedchinese.GBK, clean),
		"UTF-16":     encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "学号\t姓名\r\n007\t张三\r\n008\tLi, Si\r\n"),
		"semicolons": "Student No.;Name\n007;张三\n008;Li, Si",
		"stated":     "sep=;\n学号;姓名\n=\"007\";张三\n008;Li, Si",
		"title":      "高一(3)班, 名单\n\n,,\n序号,姓 名（必填）,学号\n1, 张三\u200b ,007\n,,\n序号,姓 名（必填）,学号\n2, \"Li, Si\",008\n",
	} {
		table, err := Read([]byte(text), "")
		if got := pupils(table); err != nil || !reflect.DeepEqual(got, []string{"007=张三", "008=Li, Si"}) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	table := must(Read([]byte(encode(traditionalchinese.Big5, "name\n陳大文")), "big5"))
	if got := pupils(table); !reflect.DeepEqual(got, []string{"=陳大文"}) {
		t.Errorf("a stated encoding gave %q", got)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for want, text := range map[string]string{
		"empty":           " \n,,\n",
		"old .xls":        "\xd0\xcf\x11\xe0\xa1\xb1",
		"not a readable":  "PK\x03\x04 cut short",
		"known encoding":  "\x89PNG\x00\x00",
		"row 2 opens":     "a,b\n1,\"Li\n2,Wang\n",
		"20000 rows":      strings.Repeat("a\n", MaxRows+1),
		"256 columns":     strings.Repeat("a,", maxColumns+1),
		"larger than 8 M": strings.Repeat("a", MaxSize+1),
	} {
		if _, err := Read([]byte(text), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWorkbookNumbersAndSheets(t *testing.T) {
	book := excelize.NewFile()
	for sheet, rows := range map[string][][]any{
		"Sheet1": {{"名单"}, {}, {"学号", "姓名"}, {7, "zeros"}, {202301010001, "long"}, {nil, "lost"}, {"110101200001011234", "text"}},
		"二班":     {{"姓名", "学号"}, {"李四", 12345}},
		"hidden": {{"学号", "姓名"}, {1, "old"}},
	} {
		must(book.NewSheet(sheet))
		for i, row := range rows {
			must(0, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
		}
	}
	must(0, book.SetCellDefault("Sheet1", "A6", "1.10101200001011E+17")) // as Excel stores it
	must(0, book.SetSheetVisible("hidden", false))
	must(0, book.SetCellStyle("Sheet1", "A4", "A4", must(book.NewStyle(&excelize.Style{CustomNumFmt: new("0000")}))))
	must(0, book.SetCellStyle("Sheet1", "A5", "A5", must(book.NewStyle(&excelize.Style{NumFmt: 11}))))
	must(0, book.SetCellStyle("二班", "B2", "B2", must(book.NewStyle(&excelize.Style{NumFmt: 4}))))
	table := must(Read(must(book.WriteToBuffer()).Bytes(), ""))
	want := []string{"0007=zeros", "202301010001=long", "1.10101200001011E+17=lost", "110101200001011234=text", "12345=李四"}
	if got := pupils(table); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	if got := table.Rows[2].String(); got != `row 4 of the sheet "Sheet1"` {
		t.Errorf("the first pupil is in %s", got)
	}
}

func TestCSVKeepsTextAsText(t *testing.T) {
	var out bytes.Buffer
	must(0, Write(&out, CSV, [][]any{{"=1+1", " @x", "007", "3-1", "42", "张,三", -5, 1e6, nil}}))
	if want := "\ufeff'=1+1,' @x,\"\t007\",\"\t3-1\",42,\"张,三\",-5,1000000,\r\n"; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}

func TestXLSXHasTypesAndNoFormulas(t *testing.T) {
	var out bytes.Buffer
	must(0, Write(&out, XLSX, [][]any{{"name", "score"}, {"=1+1", 12.5}}))
	book := must(excelize.OpenReader(&out))
	if must(book.GetCellFormula("Sheet1", "A2")) != "" || must(book.GetCellValue("Sheet1", "A2")) != "=1+1" {
		t.Error("the text did not stay text")
	}
	if must(book.GetCellType("Sheet1", "B2")) == must(book.GetCellType("Sheet1", "A2")) {
		t.Error("the score became text")
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	cell := rapid.StringMatching(`[0-9a张"]([0-9aE三 ,;"<&.\n-]{0,18}[0-9a"])?`)
	rapid.Check(t, func(t *rapid.T) {
		format := rapid.SampledFrom([]Format{CSV, XLSX}).Draw(t, "format")
		rows, want := [][]any{{"学号", "姓名"}}, []string(nil)
		for range rapid.IntRange(1, 3).Draw(t, "rows") {
			number, name := cell.Draw(t, "number"), cell.Draw(t, "name")
			rows, want = append(rows, []any{number, name}), append(want, number+"="+name)
		}
		var out bytes.Buffer
		must(0, Write(&out, format, rows))
		if got := pupils(must(Read(out.Bytes(), ""))); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
