package similarity

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// dialect is how a language writes a statement, a condition around one, and a comment.
type dialect struct{ file, assign, condition, comment string }

var dialects = []dialect{
	{"a.c", "%s = %s;", "if (%s) { %s }", "/* %s */"},
	{"a.cpp", "auto %s = %s;", "while (%s)\n%s", "// %s"},
	{"A.java", "long %s = %s;", "if (%s) %s", "/** %s */"},
	{"a.py", "%s = %s", "if %s:\n    %s", "# %s"},
	{"a.go", "%s := %s", "if %s {\n%s\n}", "// %s"},
	{"a.rs", "let %s = %s;", "if %s { %s }", "// %s"},
	{"a.js", "let %s = %s", "if (%s) %s", "// %s"},
	{"a.kt", "val %s = %s", "if (%s) %s", "// %s"},
	{"a.pas", "%s := %s;", "IF %s Then %s", "{ %s }"},
	{"a.sh", "%s=$((%s))", "if ((%s)); then %s; fi", "# %s"},
}

func expression(r *rand.Rand, depth int) string {
	name := fmt.Sprint("v", r.IntN(8))
	if depth == 0 {
		return []string{name, name, name + "[v9]", fmt.Sprint(r.IntN(3))}[r.IntN(4)]
	}
	inner := expression(r, depth-1) + " " + string("+-*/<"[r.IntN(5)]) + " " + expression(r, r.IntN(depth))
	return []string{inner, "(" + inner + ")", name + "(" + inner + ")"}[r.IntN(3)]
}

func (d dialect) program(r *rand.Rand, size int) (statements []string) {
	for range size {
		s := fmt.Sprintf(d.assign, fmt.Sprint("v", r.IntN(8)), expression(r, 1+r.IntN(2)))
		if r.IntN(3) == 0 {
			s = fmt.Sprintf(d.condition, expression(r, 1), s)
		}
		statements = append(statements, s)
	}
	return statements
}

var variable = regexp.MustCompile(`\bv(\d)`)

// disguise renames, reorders, comments and spaces out a program.
func (d dialect) disguise(r *rand.Rand, statements []string) (copied []string) {
	for _, i := range r.Perm(len(statements)) {
		renamed := variable.ReplaceAllString(statements[i], "my_${1}_own")
		copied = append(copied, fmt.Sprintf(d.comment, "it's "+expression(r, 1)), "", strings.ReplaceAll(renamed, " + ", "+"))
	}
	return copied
}

func (d dialect) work(statements ...[]string) Work {
	return Work{{d.file, strings.Join(slices.Concat(statements...), "\n")}}
}

func rank(t rapid.TB, works []Work, starter Work) []Pair {
	pairs, err := Rank(context.Background(), works, starter)
	if err != nil {
		t.Fatal(err)
	}
	return pairs
}

func TestADisguisedCopyIsTheOnlyPair(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, r := rapid.SampledFrom(dialects).Draw(t, "dialect"), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		original := d.program(r, 30)
		works := []Work{d.work(d.program(r, 30)), d.work(original), d.work(d.program(r, 30)), d.work(d.disguise(r, original))}
		if got := rank(t, works, nil); !slices.Equal(got, []Pair{{1, 3, 1}}) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestPaddingLowersAScoreButHidesNothing(t *testing.T) {
	d, r := dialects[1], rand.New(rand.NewPCG(1, 1))
	first, second := d.program(r, 30), d.program(r, 30)
	got := rank(t, []Work{d.work(first), d.work(first, d.program(r, 25)), d.work(second), d.work(second)}, nil)
	if len(got) != 2 || got[0] != (Pair{2, 3, 1}) || got[1].B != 1 || got[1].Score > 0.9 {
		t.Errorf("got %v", got)
	}
}

func TestStarterCodeIsIgnored(t *testing.T) {
	d, r := dialects[2], rand.New(rand.NewPCG(2, 2))
	starter := d.program(r, 80)
	works := []Work{d.work(starter, d.program(r, 10)), d.work(d.disguise(r, starter), d.program(r, 10)), d.work(starter), d.work(starter)}
	if len(rank(t, works, nil)) == 0 {
		t.Error("the works should be alike by their starter")
	}
	if got := rank(t, works, d.work(starter)); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestShortProgramsAreAlikeByNature(t *testing.T) {
	sum := Work{{"a.cpp", "#include <iostream>\nusing namespace std;\nint main() { long long a, b; cin >> a >> b; cout << a + b << endl; return 0; }"}}
	if got := rank(t, []Work{sum, sum, nil, {{"a.cpp", ""}}}, nil); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestAWholeClassOfCopiesShowsEveryone(t *testing.T) {
	d := dialects[3]
	works := slices.Repeat([]Work{d.work(d.program(rand.New(rand.NewPCG(3, 3)), 80))}, 45)
	pairs, named := rank(t, works, nil), map[int]bool{}
	for _, p := range pairs {
		named[p.A], named[p.B] = true, true
	}
	if len(named) != len(works) || len(pairs) > partners*len(works) {
		t.Errorf("%d pairs name %d works", len(pairs), len(named))
	}
}

func TestSharedLines(t *testing.T) {
	work := Work{{"a.py", "n = int(input())\n# why\nx = f(n,\n  2)\nprint(x ** 3)"}, {"b.py", "\nwhile x: pass"}}
	other := Work{{"c.py", "m = int(input())\nwhile y:\n  y = g(m, 2)"}}
	if got := SharedLines(work, other, Work{{"s.py", "k = int(input())"}}); !reflect.DeepEqual(got, [][]int{{3, 4}, {2}}) {
		t.Errorf("got %v", got)
	}
}

func TestRankStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Rank(ctx, []Work{nil}, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkRank compares 2,000 programs of about 4 KB for one problem. They share
// a taught part, which is what makes the comparison slow, and one in twenty is a copy.
func BenchmarkRank(b *testing.B) {
	const programs, target = 2000, 10 * time.Second
	d, r := dialects[1], rand.New(rand.NewPCG(4, 4))
	taught := d.program(r, 30)
	var works []Work
	for len(works) < programs {
		own := d.program(r, 70)
		if works = append(works, d.work(taught, own)); len(works)%20 == 1 {
			works = append(works, d.work(taught, d.disguise(r, own)))
		}
	}
	start := time.Now()
	pairs := rank(b, works, nil)
	took := time.Since(start)
	if len(pairs) != programs/20 {
		b.Fatalf("found %d pairs", len(pairs))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took.Seconds(), "s")
	b.ReportMetric(target.Seconds()/took.Seconds(), "x-target")
}
