package syntax

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestKinds(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.CPP", "#include <x> // \"\nint 数=1'000+'\\'';", `K#include M< Nx M> C// " ⏎` + "\n" + ` Kint N数 M= 91'000 M+ S'\'' M;`},
		{"a.c", `/* a */"//\""/* open`, `C/* a */ S"//\"" C/* open`},
		{"a.rs", "&'a T<'b>'c'", "M& M' Na NT M< M' Nb M> S'c'"},
		{"a.py", "'''x\n#'''#y", "S'''x\n#''' C#y"},
		{"a.pas", "BEGIN{x}X:='{'", "Kbegin C{x} Nx M: M= S'{'"},
		{"a.sh", "echo $# #x", "Necho M$ N# C#x"},
	} {
		var got []string
		for token := range Of(c.name).Tokens(c.text) {
			got = append(got, fmt.Sprintf("%c%s", []rune("MNK9SC⏎")[token.Kind], token.Text))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestTokensCoverAnyText(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom(append(strings.Fields(`" ' \ / * # { } ( ) R a 1 . 数 """ `+"` \xff"), " ", "\n")))
	rapid.Check(t, func(t *rapid.T) {
		text, end := strings.Join(pieces.Draw(t, "pieces"), ""), 0
		for token := range rapid.SampledFrom(table).Draw(t, "syntax").Tokens(text) {
			if token.End <= token.Start || strings.Trim(text[end:token.Start], " ") != "" {
				t.Fatalf("%+v follows offset %d", token, end)
			}
			end = token.End
		}
		if strings.Trim(text[end:], " ") != "" {
			t.Fatalf("%q is left over", text[end:])
		}
	})
}
