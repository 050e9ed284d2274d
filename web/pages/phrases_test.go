package pages

import (
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// goSource is the text of the project's Go files below a folder, without tests.
func goSource(folder string) string {
	var all strings.Builder
	files := os.DirFS(folder)
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			all.Write(must(fs.ReadFile(files, name)))
		}
		return nil
	})
	return all.String()
}

func TestEveryRefusalHasAPhrase(t *testing.T) {
	// What is missing, malformed or unauthenticated is the API's business, or has a page's own words.
	refusal := regexp.MustCompile(`(?:Errorf\(|Error\{)(?:service\.)?(?:Invalid|Conflict|Forbidden|TooLarge|Unavailable), ("(?:\\.|[^"\\])*")`)
	for _, match := range refusal.FindAllStringSubmatch(goSource(".."), -1) {
		format := must(strconv.Unquote(match[1]))
		for _, l := range locales[1:] {
			if strings.Contains(format, " ") && !l.phrases().Has(format) {
				t.Errorf("%s lacks the phrase %s", l.Tag, match[1])
			}
		}
	}
}

func TestEveryAlertHasAPhrase(t *testing.T) {
	sentences := regexp.MustCompile(`"([A-Z][^"\n]*\.)"`).FindAllStringSubmatch(string(must(os.ReadFile("../../admit/monitor/alerts.go"))), -1)
	if len(sentences) == 0 {
		t.Fatal("found no alerts")
	}
	for _, match := range sentences {
		if !locales[1].phrases().Has(match[1]) {
			t.Errorf("%s lacks the phrase %s", locales[1].Tag, match[0])
		}
	}
}
