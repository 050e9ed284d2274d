package similarity

import (
	"strings"
	"testing"
)

func FuzzSimilarity(f *testing.F) {
	for _, extension := range strings.Fields(".cpp .py .pas .txt") {
		f.Add(extension, "for (i = 0; i < n; i++) { s += a[i]; }\nif x: print('''y\n''', 1) /* z", "s += b[j];\n")
	}
	f.Fuzz(func(t *testing.T, extension, one, other string) {
		a, b := Work{{"a" + extension, one}}, Work{{"b" + extension, other}, {"c" + extension, one}}
		pairs, err := Rank(t.Context(), []Work{a, b, a}, nil)
		for _, p := range pairs {
			if inRange := p.Score >= MinScore && p.Score <= 1+1e-9; !inRange || p.A >= p.B || err != nil {
				t.Errorf("%+v, %v", p, err)
			}
		}
		for i, lines := range SharedLines(b, a, nil) {
			for _, line := range lines {
				if line < 1 || line > 1+strings.Count(b[i].Text, "\n") {
					t.Errorf("the file %d has no line %d", i, line)
				}
			}
		}
	})
}
