package phrases

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func read(t *testing.T, tag string) Book {
	t.Helper()
	book, err := Read(tag)
	if err != nil || len(book) == 0 {
		t.Fatalf("read %d phrases: %v", len(book), err)
	}
	return book
}

func TestPhrasesUseOnlyTheirValues(t *testing.T) {
	for _, p := range read(t, "") { // of every language
		for _, use := range regexp.MustCompile(`\{(\d+)\}`).FindAllStringSubmatch(p.translation, -1) {
			if n, _ := strconv.Atoi(use[1]); n > len(p.verbs) {
				t.Errorf("%q has no value %s", p.format, use[0])
			}
		}
	}
}

func TestPhrasesKeepWhatIsQuoted(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{`"`, `\`, ", found ", "{2}", "an empty line", "字", "\n"})), func(pieces []string) string {
		return strings.Join(pieces, "")
	})
	chinese := read(t, "zh-Hans")
	rapid.Check(t, func(t *rapid.T) {
		expected := text.Draw(t, "expected")
		got := chinese.Say(fmt.Sprintf("line 12: expected %q, found the end of the output", expected))
		if want := fmt.Sprintf("第 12 行：应为 %q，你的输出是 （输出结束）", expected); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
