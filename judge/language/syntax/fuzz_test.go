package syntax

import (
	"strings"
	"testing"
)

func FuzzTokens(f *testing.F) {
	for _, extension := range strings.Fields(".cpp .java .kt .js .go .rs .py .sh .pas .txt") {
		f.Add(extension, "int a = 0x1p-3; // 字\n/* b */ '\\'' \"c\\\" `d` '''e''' # f\n{ g } (* h \xff")
	}
	f.Fuzz(func(t *testing.T, extension, text string) {
		end := 0
		for token := range Of("a" + extension).Tokens(text) {
			if token.Start < end || token.End <= token.Start || strings.TrimSpace(text[end:token.Start]) != "" {
				t.Fatalf("%+v follows the offset %d", token, end)
			}
			end = token.End
		}
		if strings.TrimSpace(text[end:]) != "" {
			t.Errorf("%q is left over", text[end:])
		}
	})
}
